package coinbet

import "math"

// RelaxedMcAllester is the paper's Proposition 2: L ± 2√(B/n).
var RelaxedMcAllester = Method{
	Name: "relaxed-mcallester", Version: 1, Guarantee: Anytime, Source: paper + ", Proposition 2",
	Compute: twoSided(func(r *Result, s sample) { r.around(s, 2*math.Sqrt(r.spend())) }),
}

// RelaxedKL is the paper's Proposition 3: all q with kl(L, q) ≤ B/n.
var RelaxedKL = Method{
	Name: "relaxed-kl", Version: 1, Guarantee: Anytime, Source: paper + ", Proposition 3",
	Compute: twoSided(func(r *Result, s sample) { r.withinKL(s, r.spend()) }),
}

// RelaxedBernstein is the paper's Proposition 4: L ± (√(2εV) + 2ε)/(1 − 2ε), with ε = B/n
// and V the posterior's mean empirical variance.
var RelaxedBernstein = Method{
	Name: "relaxed-bernstein", Version: 1, Guarantee: Anytime, Source: paper + ", Proposition 4",
	Compute: twoSided(func(r *Result, s sample) {
		if epsilon := r.spend(); epsilon < 0.5 {
			r.around(s, (math.Sqrt(2*epsilon*s.variance)+2*epsilon)/(1-2*epsilon))
		}
	}),
}
