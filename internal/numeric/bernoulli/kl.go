// Package bernoulli computes the KL divergence of two coins, and inverts it with outward rounding.
package bernoulli

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// KL returns kl(p, q) = p ln(p/q) + (1−p) ln((1−p)/(1−q)), which may be +Inf.
// It is NaN unless p and q lie in [0, 1].
func KL(p, q float64) float64 {
	if !(p >= 0 && p <= 1 && q >= 0 && q <= 1) {
		return math.NaN()
	}
	kl, _ := klWithError(p, q)
	return max(0, kl)
}

// klWithError also returns a bound on its rounding error.
func klWithError(p, q float64) (kl, bound float64) {
	ones, onesBound := klTerm(p, q, q-p)
	zeros, zerosBound := klTerm(1-p, 1-q, p-q)
	return ones + zeros, onesBound + zerosBound
}

// klTerm returns a ln(a/b), given b − a, so that nothing cancels where a and b are close.
func klTerm(a, b, difference float64) (term, bound float64) {
	switch {
	case a == 0:
		return 0, 0
	case b == 0:
		return math.Inf(1), 0
	case -a/2 < difference && difference < a:
		term = -a * math.Log1p(difference/a)
		return term, 12 * exact.Unit * math.Abs(term)
	}
	logA, logB := exact.Log(a), exact.Log(b)
	return a * (logA - logB), 8 * exact.Unit * a * (1 - logA - logB)
}

// Upper returns the largest q with kl(p, q) ≤ epsilon, rounded up.
// It is NaN unless p lies in [0, 1] and epsilon ≥ 0.
func Upper(p, epsilon float64) float64 { return invertKL(p, epsilon, 1) }

// Lower returns the smallest q with kl(p, q) ≤ epsilon, rounded down.
// It is NaN unless p lies in [0, 1] and epsilon ≥ 0.
func Lower(p, epsilon float64) float64 { return invertKL(p, epsilon, 0) }

// invertKL searches between p and edge, and returns the outer end of the last bracket.
func invertKL(p, epsilon, edge float64) float64 {
	if !(p >= 0 && p <= 1 && epsilon >= 0) {
		return math.NaN()
	}
	if epsilon == 0 {
		return p
	}
	return exact.Outermost(p, edge, func(q float64) bool {
		kl, bound := klWithError(p, q)
		return kl-bound > epsilon
	})
}
