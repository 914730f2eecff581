package joint

import (
	"context"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// degree is that of the polynomials that stand in for the scores. The kernels spell it out.
const degree = 12

// A polynomial in s = 2y − 1 approximates one shift's score of y. So twelve sums over a block give its
// score at every shift and on both sides. The error is 3e-11 at t = 1, 5e-7 at t = 1/4, and 0.05 at the least shift.
type polynomial struct {
	coefficients [degree + 1]float64
	truncation   float64 // bounds the error in exact arithmetic
	size         float64 // bounds the sum of the absolute values of all terms
}

// polynomials cuts off the Chebyshev series
//
//	ln(1 + y/t) = ln(ρ/(4t)) − 2 Σ_{j ≥ 1} (−1/ρ)^j T_j(s)/j,    ρ = 1 + 2t + 2√(t(1 + t)).
var polynomials = func() (all [shifts]polynomial) {
	var chebyshev [degree + 1][degree + 1]float64
	chebyshev[0][0], chebyshev[1][1] = 1, 1
	for j := 2; j <= degree; j++ {
		for i := range j {
			chebyshev[j][i+1] += 2 * chebyshev[j-1][i]
			chebyshev[j][i] -= chebyshev[j-2][i]
		}
	}
	for k, s := range grid {
		p, rho := &all[k], 1+2*s.t+2*math.Sqrt(s.t*(1+s.t))
		p.coefficients[0] = 2 * math.Log1p(1/(2*s.t*(1+math.Sqrt(1+1/s.t)))) / s.span
		p.size = p.coefficients[0]
		term := -2 / s.span
		for j := 1; j <= degree; j++ {
			term /= -rho
			for i, c := range chebyshev[j] {
				p.coefficients[i] += term / float64(j) * c
				p.size += math.Abs(term / float64(j) * c)
			}
		}
		p.truncation = math.Abs(term) / (degree + 1) / (rho - 1)
	}
	return all
}()

// scoreBlocks adds each block's score, less the truncation error, to the histograms of the sides that are not nil.
// The sums are those of the powers of s/2.
func (p *polynomial) scoreBlocks(sums []float64, size int, lower, upper *histogram) {
	c := p.coefficients
	for j := 1; j <= degree; j++ {
		c[j] *= float64(int(1)<<j) / float64(size)
	}
	c[0] -= p.truncation
	buffer := make([][2]float64, min(128, len(sums)/degree))
	for some := range slices.Chunk(sums, len(buffer)*degree) {
		scores := buffer[:len(some)/degree]
		active.evaluate(scores, &c, some)
		lower.addEach(scores, Lower)
		upper.addEach(scores, Upper)
	}
}

// approximate scores the table's blocks at every shift, by the polynomials.
func (t table) approximate(ctx context.Context, s *scores) error {
	roundings, err := t.reduce(ctx, reduction{width: degree, sum: active.sumPowers, take: func(class int, sums []float64) {
		parallel.For(shifts, func(k int) {
			polynomials[k].scoreBlocks(sums, t.sizes()[class], s.histogram(Lower, k, class), s.histogram(Upper, k, class))
		})
	}})
	s.count(t.blocks())
	s.eachShift(func(_, k int, at *shiftScores) {
		p := &polynomials[k]
		at.shortfall, at.slack = 2*p.truncation, (roundings+256)*unit*p.size
	})
	return err
}
