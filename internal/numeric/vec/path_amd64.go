package vec

import "golang.org/x/sys/cpu"

type assembly func(panel *float64, stride, rows, groups int, lanes *float64)

func vectorPaths() []path {
	var found []path
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		found = append(found, assemblyPath("avx512", momentsAVX512, powersAVX512))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		found = append(found, assemblyPath("avx2", momentsAVX2, powersAVX2))
	}
	return found
}

// assemblyPath always computes both sides: the second hides behind the wait for memory.
func assemblyPath(name string, moments, powers assembly) path {
	return path{
		name: name,
		moments: func(panel []float64, stride, rows int, lanes []momentLanes) {
			moments(&panel[0], stride, rows, len(lanes), &lanes[0].sum[0])
		},
		powers: func(panel []float64, stride, rows int, lanes [][2]powerLanes, _ [2]bool) {
			powers(&panel[0], stride, rows, len(lanes), &lanes[0][0].t[0])
		},
	}
}
