package vec

import "golang.org/x/sys/cpu"

// assembly lists the kernels of one instruction set.
type assembly struct {
	moments, powers func(panel *float64, stride, rows, groups int, lanes *float64)
	products        func(panel *float64, stride, rows int, lanes, shifts *float64)
	logs            func(sums, shifts *float64, y, count float64)
	wealth          func(logs, bets *float64, n, v float64) (largest, total, first, second float64)
}

func vectorPaths() []path {
	var found []path
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		kernels := assembly{momentsAVX512, powersAVX512, productsAVX512, logsAVX512, wealthAVX512}
		found = append(found, kernels.path("avx512"))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		kernels := assembly{momentsAVX2, powersAVX2, productsAVX2, logsAVX2, wealthAVX2}
		found = append(found, kernels.path("avx2"))
	}
	return found
}

// path adapts the kernels. Its powers always computes both sides: the second hides behind the wait for memory.
func (a assembly) path(name string) path {
	return path{
		name: name,
		moments: func(panel []float64, stride, rows int, lanes []momentLanes) {
			a.moments(&panel[0], stride, rows, len(lanes), &lanes[0].sum[0])
		},
		powers: func(panel []float64, stride, rows int, lanes [][2]powerLanes, _ [2]bool) {
			a.powers(&panel[0], stride, rows, len(lanes), &lanes[0][0].t[0])
		},
		products: func(panel []float64, stride, rows int, lanes *productLanes) {
			a.products(&panel[0], stride, rows, &lanes.chebyshev[0][0], &bets.shift[0])
		},
		logs: func(sums *LogSums, y, count float64) { a.logs(&sums.Sum[0], &bets.shift[0], y, count) },
		wealth: func(logs *Terms, n, v float64) (largest, total, first, second float64) {
			return a.wealth(&logs[0], &bets.shift[0], n, v)
		},
	}
}
