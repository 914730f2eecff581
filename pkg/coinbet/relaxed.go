package coinbet

import "math"

// RelaxedMcAllester is the paper's Proposition 2: L ± 2√(B/n).
var RelaxedMcAllester = twoSided("relaxed-mcallester", Anytime, paper+", Proposition 2", func(p *Proof, c Claim, s sample) {
	p.around(s, 2*math.Sqrt(p.spend(c)))
})

// RelaxedKL is the paper's Proposition 3: all q with kl(L, q) ≤ B/n.
var RelaxedKL = twoSided("relaxed-kl", Anytime, paper+", Proposition 3", func(p *Proof, c Claim, s sample) {
	p.withinKL(s, p.spend(c))
})

// RelaxedBernstein is the paper's Proposition 4: L ± (√(2εV) + 2ε)/(1 − 2ε), with ε = B/n
// and V the posterior's mean empirical variance.
var RelaxedBernstein = twoSided("relaxed-bernstein", Anytime, paper+", Proposition 4", func(p *Proof, c Claim, s sample) {
	if epsilon := p.spend(c); epsilon < 0.5 {
		p.around(s, (math.Sqrt(2*epsilon*s.variance)+2*epsilon)/(1-2*epsilon))
	}
})
