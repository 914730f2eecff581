package joint

import "golang.org/x/sys/cpu"

func fastestKernels() kernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return plain
	}
	return kernels{
		sumPowers: func(into, column []float64, stride int) {
			quads := rowsOf(column, stride) / 4
			if quads == 0 {
				sumPowers(into, column, stride)
				return
			}
			sumPowersAVX2((*[degree]float64)(into), &column[0], stride, quads)
			if taken := 4 * quads * stride; taken < len(column) {
				var rest [degree]float64
				sumPowers(rest[:], column[taken:], stride)
				for i, sum := range rest {
					into[i] += sum
				}
			}
		},
		multiplyOut: func(products, offsets *[groupShifts]float64, _ int, column []float64, stride int) {
			multiplyOutAVX2(products, offsets, &column[0], stride, rowsOf(column, stride))
		},
		evaluate: func(scores [][2]float64, coefficients *[degree + 1]float64, sums []float64) {
			evaluateAVX2(&scores[0], coefficients, &sums[:len(scores)*degree][0], len(scores))
		},
	}
}
