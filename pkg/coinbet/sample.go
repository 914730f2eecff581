package coinbet

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A sample holds what the closed forms need, each figure rounded to the safe side.
type sample struct {
	n, kl     float64
	low, high float64 // on either side of the posterior's empirical loss L
	spread    float64 // at most the mean of x(1−x)
	variance  float64 // at least Σ w mean(x − mean)²
}

func sampleOf(r *Result) sample {
	var low, high, spread, variance exact.Sum
	for j, w := range r.Weights() {
		c := r.Losses.table.Columns[j]
		below, above := c.MeanBounds()
		least := exact.Down(c.Spread, dual.MeanRoundings)
		low.Add(w * below)
		high.Add(w * above)
		spread.Add(w * least)
		// The variance is mean·(1 − mean) − spread, and at most a quarter of the squared range.
		variance.Add(w * min(exact.Up(above*(1-below), 2)-least, (c.Max-c.Min)*(c.Max-c.Min)/4))
	}
	return sample{
		n: float64(r.N), kl: r.KL,
		low: exact.Down(low.Value(), 8), high: min(1, exact.Up(high.Value(), 8)),
		spread: exact.Down(spread.Value(), 8), variance: exact.Up(variance.Value(), 12),
	}
}

// mirrored returns the sample of the losses 1 − x.
func (s sample) mirrored() sample {
	s.low, s.high = exact.Down(1-s.high, 1), min(1, exact.Up(1-s.low, 1))
	return s
}

// complexity returns KL + ln(factor/δ), rounded up, for a factor of at least 1.
func (s sample) complexity(factor, delta float64) float64 {
	return exact.Up(s.kl+math.Log(factor)-exact.Log(delta), 8) + 4*unit
}

// formulaRoundings covers the few operations, all on positive terms, of any closed form here.
const formulaRoundings = 64

// around sets the interval L ± radius.
func (r *Result) around(s sample, radius float64) {
	if radius >= 0 { // not NaN, which a formula gives where it is undefined
		radius = exact.Up(radius, formulaRoundings)
		r.Lower, r.Upper = exact.Down(s.low-radius, 1), exact.Up(s.high+radius, 1)
	}
}

// withinKL sets the interval of all q with kl(L, q) ≤ epsilon.
func (r *Result) withinKL(s sample, epsilon float64) {
	epsilon = exact.Up(epsilon, 2)
	r.Lower, r.Upper = KLLower(s.low, epsilon), KLUpper(s.high, epsilon)
}

// twoSided makes a method's Compute from a formula that gives both ends at δ.
func twoSided(formula func(r *Result, s sample)) func(context.Context, *Result) error {
	return func(_ context.Context, r *Result) error {
		formula(r, sampleOf(r))
		return nil
	}
}

// oneSided makes a method's Compute from a formula for the upper end.
func oneSided(formula func(s sample, delta float64) float64) func(context.Context, *Result) error {
	return twoSided(func(r *Result, s sample) {
		r.eachEnd(
			func(delta float64) float64 { return formula(s, delta) },
			func(delta float64) float64 { return formula(s.mirrored(), delta) },
		)
	})
}

// eachEnd applies upper bounds on the means of x and of 1 − x: at δ/2 each, or at δ if one end is asked for.
// Where a formula is undefined it gives NaN, and the end stays open.
func (r *Result) eachEnd(ofLosses, ofMirrored func(delta float64) float64) {
	delta := r.Delta
	if r.Request.Side == Both {
		delta /= 2
	}
	if end := exact.Up(ofLosses(delta), formulaRoundings); end < 1 {
		r.Upper = end
	}
	if end := exact.Up(ofMirrored(delta), formulaRoundings); end < 1 {
		r.Lower = exact.Down(1-end, 1)
	}
}
