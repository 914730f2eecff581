package coinbet

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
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

func sampleOf(claim Claim) sample {
	var low, high, spread, variance exact.Sum
	columns := claim.columns()
	for j, w := range claim.Weights() {
		c := columns[j]
		below, above := c.MeanBounds()
		least := exact.Down(c.Spread, dual.MeanRoundings)
		low.Add(w * below)
		high.Add(w * above)
		spread.Add(w * least)
		// The variance is mean·(1 − mean) − spread, and at most a quarter of the squared range.
		variance.Add(w * min(exact.Up(above*(1-below), 2)-least, (c.Max-c.Min)*(c.Max-c.Min)/4))
	}
	return sample{
		n: float64(claim.N), kl: claim.KL,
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
func (p *Proof) around(s sample, radius float64) {
	if radius >= 0 { // not NaN, which a formula gives where it is undefined
		radius = exact.Up(radius, formulaRoundings)
		p.Lower, p.Upper = exact.Down(s.low-radius, 1), exact.Up(s.high+radius, 1)
	}
}

// withinKL sets the interval of all q with kl(L, q) ≤ epsilon.
func (p *Proof) withinKL(s sample, epsilon float64) {
	epsilon = exact.Up(epsilon, 2)
	p.Lower, p.Upper = bernoulli.Lower(s.low, epsilon), bernoulli.Upper(s.high, epsilon)
}

// twoSided makes a method from a formula that gives both ends at δ. The formula must not narrow as the variance
// or the mean squared loss grows, so that a 0/1 column is its worst case and it holds on a summary.
func twoSided(name string, guarantee Guarantee, source string, formula func(p *Proof, c Claim, s sample)) Method {
	prove := func(_ context.Context, c Claim) (Proof, error) {
		p := Proof{Upper: 1}
		formula(&p, c, sampleOf(c))
		return p, nil
	}
	return Method{
		Name: name, Version: 1, Guarantee: guarantee, Source: source,
		Accepts: tableOrSummary, Deterministic: true, Follow: followMoments(prove), Compute: prove,
	}
}

// oneSided is twoSided for a formula that gives the upper end at a fixed n.
func oneSided(name, source string, formula func(s sample, delta float64) float64) Method {
	return twoSided(name, FixedN, source, func(p *Proof, c Claim, s sample) {
		p.eachEnd(c,
			func(delta float64) float64 { return formula(s, delta) },
			func(delta float64) float64 { return formula(s.mirrored(), delta) },
		)
	})
}

// eachEnd applies upper bounds on the means of x and of 1 − x: at δ/2 each, or at δ if one end is asked for.
// Where a formula is undefined it gives NaN, and the end stays open.
func (p *Proof) eachEnd(c Claim, ofLosses, ofMirrored func(delta float64) float64) {
	delta := c.Delta
	if c.Request.Side == Both {
		delta /= 2
	}
	if end := exact.Up(ofLosses(delta), formulaRoundings); end < 1 {
		p.Upper = end
	}
	if end := exact.Up(ofMirrored(delta), formulaRoundings); end < 1 {
		p.Lower = exact.Down(1-end, 1)
	}
}
