package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	rootHalfBits = 0x3fe6a09e667f3bcd // √½
	// Adding this rounds a number to a whole one, which is then in the low bits of the sum.
	roundingShift = 3 << 51
	// exp treats a lower argument as this one, so that nothing becomes subnormal.
	leastExponent = -600
)

// logSeries holds the coefficients of ln((1+s)/(1−s))/s in powers of s². For |s| < 0.172 the rest is below 2^−60.
func logSeries() (c []float64) {
	for k := 1.0; k <= 21; k += 2 {
		c = append(c, 2/k)
	}
	return c
}

// expSeries holds the coefficients of exp(r). For |r| < 0.347 the rest is below 2^−57.
func expSeries() []float64 {
	c := []float64{1}
	for k, factorial := 1.0, 1.0; k <= 13; k++ {
		factorial *= k
		c = append(c, 1/factorial)
	}
	return c
}

// polynomial returns Σ c_k x^k. Its even and odd terms are summed apart, which halves the wait for the result.
func (set isa) polynomial(c []float64, x reg.VecVirtual) reg.VecVirtual {
	square := set.vector()
	asm.VMULPD(x, x, square)
	var halves [2]reg.VecVirtual
	for k := len(c) - 1; k >= 0; k-- {
		if coefficient := set.number(c[k]); halves[k%2] == nil {
			halves[k%2] = coefficient
		} else {
			asm.VFMADD213PD(coefficient, square, halves[k%2])
		}
	}
	asm.VFMADD231PD(x, halves[1], halves[0])
	return halves[0]
}

// log returns ln z for a positive normal z, within 2 + 3|ln z| roundings.
// With z = 2^e m and √½ ≤ m < √2, it is e ln 2 + ln((1+s)/(1−s)) at s = (m−1)/(m+1).
func (set isa) log(z reg.VecVirtual) reg.VecVirtual {
	m, e, s, square := set.vector(), set.vector(), set.vector(), set.vector()
	asm.VPADDQ(set.literal(oneBits-rootHalfBits), z, m)
	asm.VPSRLQ(operand.U8(52), m, e)
	asm.VORPD(set.number(1<<52), e, e)
	asm.VSUBPD(set.number(1<<52+1023), e, e)
	asm.VANDPD(set.literal(fractionBits), m, m)
	asm.VPADDQ(set.literal(rootHalfBits), m, m)
	one := set.number(1)
	asm.VSUBPD(one, m, s)
	asm.VADDPD(one, m, m)
	asm.VDIVPD(m, s, s)
	asm.VMULPD(s, s, square)
	asm.VMULPD(set.polynomial(logSeries(), square), s, s)
	asm.VFMADD231PD(set.number(math.Ln2), e, s)
	return s
}

// exp returns e^x for x ≤ 0, within 5 + |x| roundings, as 2^k exp(x − k ln 2). It overwrites x.
func (set isa) exp(x reg.VecVirtual) reg.VecVirtual {
	asm.VMAXPD(set.number(leastExponent), x, x)
	shift, shifted, k := set.number(roundingShift), set.number(math.Log2E), set.vector()
	asm.VFMADD213PD(shift, x, shifted)
	asm.VSUBPD(shift, shifted, k)
	asm.VFNMADD231PD(set.number(math.Ln2), k, x)
	asm.VPSLLQ(operand.U8(52), shifted, shifted)
	result := set.polynomial(expSeries(), x)
	asm.VPADDQ(shifted, result, result)
	return result
}
