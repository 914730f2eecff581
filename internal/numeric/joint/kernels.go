package joint

//go:generate go run ./gen -out kernels_amd64.s -stubs kernels_amd64.go -pkg joint

// kernels are the inner loops on blocks of moderate size. A column is column[0], column[stride], … to the slice's end.
type kernels struct {
	// sumPowers sets into to the sums of s, s², …, s¹² with s = x − ½.
	sumPowers func(into, column []float64, stride int)
	// multiplyOut multiplies at least the first used products by their offset + x, for every x of the column.
	multiplyOut func(products, offsets *[groupShifts]float64, used int, column []float64, stride int)
	// evaluate sets each block's scores from its sums: to the polynomial at s for Lower, and at −s for Upper.
	evaluate func(scores [][2]float64, coefficients *[degree + 1]float64, sums []float64)
}

var (
	plain  = kernels{sumPowers, multiplyOut, evaluate}
	active = fastestKernels()
)

func rowsOf(column []float64, stride int) int { return (len(column)-1)/stride + 1 }

// sumPowers has two loops, because one would run out of registers.
func sumPowers(into, column []float64, stride int) {
	var p1, p2, p3, p4, p5, p6 float64
	for i := 0; i < len(column); i += stride {
		s := column[i] - 0.5
		s2 := s * s
		s3 := s2 * s
		p1, p2, p3, p4, p5, p6 = p1+s, p2+s2, p3+s3, p4+s2*s2, p5+s2*s3, p6+s3*s3
	}
	copy(into, []float64{p1, p2, p3, p4, p5, p6})
	var p7, p8, p9, p10, p11, p12 float64
	for i := 0; i < len(column); i += stride {
		s := column[i] - 0.5
		s2 := s * s
		s4 := s2 * s2
		s7, s8 := s2*s*s4, s4*s4
		p7, p8, p9, p10, p11, p12 = p7+s7, p8+s8, p9+s8*s, p10+s8*s2, p11+s7*s4, p12+s8*s4
	}
	copy(into[6:], []float64{p7, p8, p9, p10, p11, p12})
}

func multiplyOut(products, offsets *[groupShifts]float64, used int, column []float64, stride int) {
	for k := 0; k < used; k += 6 {
		p, t := (*[6]float64)(products[k:]), (*[6]float64)(offsets[k:])
		p0, p1, p2, p3, p4, p5 := p[0], p[1], p[2], p[3], p[4], p[5]
		for i := 0; i < len(column); i += stride {
			x := column[i]
			p0, p1, p2, p3, p4, p5 = p0*(t[0]+x), p1*(t[1]+x), p2*(t[2]+x), p3*(t[3]+x), p4*(t[4]+x), p5*(t[5]+x)
		}
		*p = [6]float64{p0, p1, p2, p3, p4, p5}
	}
}

func evaluate(scores [][2]float64, c *[degree + 1]float64, sums []float64) {
	for i := range scores {
		s := (*[degree]float64)(sums[i*degree:])
		odd := c[1]*s[0] + c[3]*s[2] + c[5]*s[4] + (c[7]*s[6] + c[9]*s[8] + c[11]*s[10])
		even := c[2]*s[1] + c[4]*s[3] + c[6]*s[5] + (c[8]*s[7] + c[10]*s[9] + c[12]*s[11]) + c[0]
		scores[i] = [2]float64{Lower: even + odd, Upper: even - odd}
	}
}
