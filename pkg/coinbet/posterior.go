package coinbet

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A Posterior is a distribution over the table's columns, with its distance
// from the prior. Build one with WithPrior, WithKL or Draws. The zero value
// stands for a single hypothesis that was chosen before the data were seen.
type Posterior struct {
	// Weights has one entry for each column; nil means equal weights. A sum
	// within 1e-3 of 1 is divided out.
	Weights []float64
	// Prior, if given, is what KL is computed from. It has one entry for each
	// column, or for each hypothesis of the pool where columns were picked.
	Prior []float64
	// KL is the user's own figure if Asserted is set. Nobody can check it.
	KL       float64
	Asserted bool
	// Draws says that the columns are independent draws from a larger posterior.
	Draws bool
}

// WithPrior returns the posterior whose KL is computed from a prior that has not
// seen the data. Nil weights are equal weights.
func WithPrior(weights, prior []float64) Posterior {
	return Posterior{Weights: weights, Prior: prior}
}

// WithKL returns the posterior whose KL the caller asserts. For a table, the weights say that its columns are the whole
// posterior, and not draws from it: Uniform gives equal ones. They are nil for a Summary.
func WithKL(weights []float64, kl float64) Posterior {
	return Posterior{Weights: weights, KL: kl, Asserted: true}
}

// Draws says that the columns are independent draws from a posterior at the given KL from its prior.
func Draws(kl float64) Posterior {
	return Posterior{KL: kl, Asserted: true, Draws: true}
}

// Uniform returns m equal weights.
func Uniform(m int) []float64 {
	return slices.Repeat([]float64{1 / float64(m)}, max(m, 0))
}

// weightSumTolerance admits weights saved as float32 or with six decimals.
const weightSumTolerance = 1e-3

// shares returns the weights of m columns divided by their sum, or equal ones if none were given.
func (p Posterior) shares(m int) []float64 {
	if p.Weights == nil {
		return Uniform(m)
	}
	return normalized(p.Weights)
}

// resolve checks p against an input. It returns a copy, and an upper bound on KL.
func (p Posterior) resolve(in Input, kind Kind) (Posterior, float64, error) {
	m, d := in.M, in.Description
	pool := max(m, d.Pool)
	switch {
	case in.Terms != nil:
		return p, math.NaN(), p.absent("each run of a sum has its own posterior")
	case !kind.weighed() && in.Losses == nil && (p.Prior != nil || p.Weights != nil):
		return p, 0, notice.Refuse("no-columns", "%s has no columns to weigh: give the posterior's KL with %s",
			kindWords(in.Kind), optionKL)
	case p.Draws && (p.Prior != nil || p.Weights != nil):
		return p, 0, notice.Refuse("weighted-draws", "draws have equal weights and no prior over the columns: "+
			"give only the posterior's KL, with %s", optionKL)
	case p.Draws && !p.Asserted:
		return p, 0, notice.Refuse("needs-kl", "draws need the KL of the posterior that they came from: give it with %s",
			optionKL)
	case p.Draws && pool > m:
		return p, 0, notice.Refuse("picked-draws", "draws that were picked from a larger table are no longer independent "+
			"draws from the posterior: use all columns")
	case p.Asserted && p.Prior != nil:
		return p, 0, errors.New("give either KL or a prior, not both")
	case !p.Asserted && p.KL != 0:
		return p, 0, errors.New("the posterior's KL is set but not Asserted: build it with coinbet.WithKL")
	case !(p.KL >= 0):
		return p, 0, fmt.Errorf("KL is %v; it must be 0 or more", p.KL)
	case !p.Asserted && p.Prior == nil && pool > 1:
		return p, 0, notice.Refuse("needs-prior", "the table has %d columns, so the bound needs a prior (%s) or the "+
			"posterior's KL from it (%s); if only one column is a loss, name it with %s",
			pool, optionPrior.Is("uniform"), optionKL, optionLoss)
	case p.Draws:
		return p, p.KL, nil
	}
	p.Weights, p.Prior = slices.Clone(p.Weights), slices.Clone(p.Prior)
	weights := p.Weights
	if weights == nil {
		weights = Uniform(m)
	}
	if err := checkDistribution("posterior", weights, m); err != nil {
		return p, 0, err
	}
	if p.Prior == nil {
		return p, p.KL, nil
	}
	if err := checkDistribution("prior", p.Prior, pool); err != nil {
		return p, 0, err
	}
	kl, err := divergence(normalized(weights), d.pick(normalized(p.Prior)))
	return p, kl, err
}

// absent returns an error, with the given reason, unless p is the zero value.
func (p Posterior) absent(reason string) error {
	if p.Weights != nil || p.Prior != nil || p.KL != 0 || p.Asserted || p.Draws {
		return notice.Refuse("takes-no-posterior", "%s, so the request takes no weights, prior or KL", reason)
	}
	return nil
}

// pick returns the entries of the pool that belong to the table's columns.
func (d Description) pick(pool []float64) []float64 {
	if d.Picked == nil {
		return pool
	}
	picked := make([]float64, len(d.Picked))
	for j, position := range d.Picked {
		picked[j] = pool[position]
	}
	return picked
}

func checkDistribution(name string, weights []float64, m int) error {
	if len(weights) != m {
		return fmt.Errorf("the %s has %d weights for %d hypotheses", name, len(weights), m)
	}
	for j, w := range weights {
		if !(w >= 0) || math.IsInf(w, 0) {
			return fmt.Errorf("weight %d of the %s is %v; weights must be finite and not negative", j+1, name, w)
		}
	}
	if sum := exact.Total(weights); !(math.Abs(sum-1) <= weightSumTolerance) {
		return fmt.Errorf("the %s's weights sum to %v; they must sum to 1, within %v", name, sum, weightSumTolerance)
	}
	return nil
}

// normalized divides by the sum. Each result is within three roundings of the exact quotient.
func normalized(weights []float64) []float64 {
	sum := exact.Total(weights)
	shares := make([]float64, len(weights))
	for j, w := range weights {
		shares[j] = w / sum
	}
	return shares
}

// divergence returns Σ w ln(w/p), rounded up. It is exactly 0 where w equals p.
func divergence(w, p []float64) (float64, error) {
	if slices.Equal(w, p) {
		return 0, nil // the true value is below 1e-30, far inside the budget's own margin
	}
	var sum exact.Sum
	size := 1.0
	for j := range w {
		if w[j] == 0 {
			continue
		}
		if p[j] == 0 {
			return 0, fmt.Errorf("the posterior has mass on hypothesis %d, where the prior has none, so KL is infinite", j+1)
		}
		logW, logP := exact.Log(w[j]), exact.Log(p[j])
		sum.Add(w[j] * (logW - logP))
		size -= w[j] * (logW + logP)
	}
	return max(0, sum.Value()+8*unit*size), nil
}
