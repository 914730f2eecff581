package coinbet

import (
	"context"
	"math"
	"math/bits"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// Maurer gives all q with kl(L, q) ≤ (KL + ln(2√n/δ))/n.
var Maurer = orOneDraw(twoSided("maurer", FixedN, "Maurer (2004)", func(p *Proof, c Claim, s sample) {
	p.withinKL(s, s.complexity(2*math.Sqrt(s.n), c.Delta)/s.n)
}))

// McAllester gives L ± √((KL + ln((n+2)/δ)) / (2(n−1))).
var McAllester = twoSided("mcallester", FixedN, "McAllester (1999)", func(p *Proof, c Claim, s sample) {
	p.around(s, math.Sqrt(s.complexity(s.n+2, c.Delta)/(2*(s.n-1))))
})

// londonSandler gives L ± (√(aL) + a), with a = 2(KL + ln(n/δ))/(n−1).
var londonSandler = twoSided("london-sandler", FixedN, "London and Sandler (2019)", func(p *Proof, c Claim, s sample) {
	a := 2 * s.complexity(s.n, c.Delta) / (s.n - 1)
	p.around(s, math.Sqrt(a*s.high)+a)
})

// pacBayesLambda bounds from above by L/(1−λ/2) + C/(λ(1−λ/2)n) at the best λ, with C = KL + ln(2√n/δ).
var pacBayesLambda = oneSided("pac-bayes-lambda", "Thiemann, Igel, Wintenberger and Seldin (2017)",
	func(s sample, delta float64) float64 {
		c := s.complexity(2*math.Sqrt(s.n), delta)
		lambda := 2 / (math.Sqrt(2*s.n*s.high/c+1) + 1)
		return (s.high + c/(lambda*s.n)) / (1 - lambda/2)
	})

// Catoni bounds from above by (1 − exp(−cL − (KL + ln(G/δ))/n)) / (1 − exp(−c)), at the best of G values of c.
var Catoni = oneSided("catoni", "Catoni (2007)",
	func(s sample, delta float64) float64 {
		grid := bits.Len64(uint64(s.n)-1) + 6 // ⌈log2 n⌉ + 6
		epsilon := s.complexity(float64(grid), delta) / s.n
		best := 1.0
		for k := 1; k <= grid; k++ {
			c := math.Exp2(3 - float64(k)/2)
			best = min(best, math.Expm1(-c*s.high-epsilon)/math.Expm1(-c))
		}
		return best
	})

// splitKL applies the kl bound to the parts of the loss above and below ½.
var splitKL = Method{
	Name: "split-kl", Version: 1, Guarantee: FixedN, Source: "Wu and Seldin (2022)",
	Deterministic: true,
	Compute: func(ctx context.Context, c Claim) (Proof, error) {
		var above, below exact.Sum
		weights := c.Weights()
		err := c.Losses.each(ctx, func(j int, x, count float64) {
			above.Add(weights[j] * count * max(0, 2*x-1))
			below.Add(weights[j] * count * max(0, 1-2*x))
		})
		s := sampleOf(c)
		split := func(plus, minus exact.Sum) func(float64) float64 {
			return func(delta float64) float64 {
				epsilon := exact.Up(s.complexity(4*math.Sqrt(s.n), delta)/s.n, 2)
				high, low := min(1, exact.Up(plus.Value()/s.n, 12)), exact.Down(minus.Value()/s.n, 12)
				return (1 - bernoulli.Lower(low, epsilon) + bernoulli.Upper(high, epsilon)) / 2
			}
		}
		p := Proof{Upper: 1}
		p.eachEnd(c, split(above, below), split(below, above))
		return p, err
	},
}

// unexpectedBernstein bounds from above by L + S(−ln(1−h) − h)/h + (KL + ln(G/δ))/(hn), at the best
// of h = 2^−1 … 2^−G, with S the mean squared loss.
var unexpectedBernstein = oneSided("unexpected-bernstein", "Mhammedi, Grünwald and Guedj (2019)",
	func(s sample, delta float64) float64 {
		grid := math.Ceil(math.Log2(math.Sqrt(s.n/math.Abs(exact.Log(delta))) / 2))
		if grid < 1 || math.IsInf(grid, 0) {
			return 1
		}
		c, square := s.complexity(grid, delta), s.high-s.spread
		best := 1.0
		for k := 1.0; k <= grid; k++ {
			h := math.Exp2(-k)
			best = min(best, s.high+square*(exact.Up(-math.Log1p(-h), 2)-h)/h+c/(h*s.n))
		}
		return best
	})

// TolstikhinSeldin is the PAC-Bayes empirical Bernstein bound: it bounds the variance first, and then the loss.
var TolstikhinSeldin = oneSided("tolstikhin-seldin", "Tolstikhin and Seldin (2013)",
	func(s sample, delta float64) float64 {
		const c, e2 = 1.15, math.E - 2
		logTerm := math.Ln2 - exact.Log(delta)
		nu1 := math.Ceil(math.Log(e2*s.n/(4*logTerm))/2/math.Log(c)) + 1
		nu2 := math.Ceil(math.Log(math.Sqrt((s.n-1)/logTerm+1)/2+0.5) / math.Log(c))
		if !(nu1 >= 1 && nu2 >= 1) {
			return 1
		}
		a1, a2 := s.complexity(2*nu1, delta), s.complexity(2*nu2, delta)
		unbiased := s.variance * s.n / (s.n - 1)
		variance := min(0.25, unbiased+(1+c)*math.Sqrt(unbiased*a2/(2*(s.n-1)))+2*c*a2/(s.n-1))
		// The first branch is the larger where they meet, so a tie in rounding goes to it.
		if a1 <= e2*variance*s.n*(1+1e-12) {
			return s.high + (1+c)*math.Sqrt(e2*variance*a1/s.n)
		}
		return s.high + 2*a1/s.n
	})
