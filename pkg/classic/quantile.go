package classic

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/binomial"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Quantile returns the interval for a quantile of one column, such as the level 0.95 of a latency. Its ends are order
// statistics, or ends of the range where the sample is too small. The range may have no upper limit.
func Quantile(losses *coinbet.Losses, level float64, req coinbet.Request) (coinbet.Result, error) {
	return orderStatistics.BoundInput(context.Background(), OfQuantile(losses.Input(), level), req)
}

// OfQuantile returns the input with a quantile as its target, which the method order-statistics proves.
func OfQuantile(in coinbet.Input, level float64) coinbet.Input {
	in.Description.Target = coinbet.Target{Name: "quantile", Parameters: coinbet.Facts{}.With("level", level)}
	return in
}

var orderStatistics = coinbet.Method{
	Name: "order-statistics", Version: 1, Guarantee: coinbet.FixedN, Source: "Thompson (1936)",
	Needs: coinbet.Needs{OneHypothesis: true}, Deterministic: true, Unbounded: true,
	Proves: []coinbet.Target{{Name: "quantile", Words: "{level}-quantile", Parameters: coinbet.Facts{"level": "in (0, 1)"}}},
	Admit: func(c coinbet.Claim) error {
		if q, err := c.Description.Target.Parameters.Number("level"); err != nil || q > 0 && q < 1 {
			return err
		}
		return notice.Refuse("bad-level", "the level of a quantile must lie between 0 and 1: write the 95th percentile as %s",
			notice.Option{Go: "the level", Flag: "quantile"}.Is("0.95"))
	},
	Compute: proveQuantile,
}

// proveQuantile counts the losses from 1, with the range's ends as numbers 0 and n + 1. With B ~ Bin(n, q), the k-th lies
// above the quantile with probability at most P(B ≤ k − 1), and below it with at most P(B ≥ k). Ties only lessen both.
func proveQuantile(_ context.Context, claim coinbet.Claim) (coinbet.Proof, error) {
	q, _ := claim.Description.Target.Parameters.Number("level") // Admit read it
	c, err := columnOf(claim.Losses)
	if err != nil {
		return coinbet.Proof{}, err
	}
	logTail := -levelOf(claim).surprise()
	return coinbet.Proof{
		Lower:     c.ranked(binomial.MostUnlikely(c.n, q, 1-q, logTail) + 1),
		Upper:     c.ranked(c.n - binomial.MostUnlikely(c.n, 1-q, q, logTail)),
		Empirical: new(c.ranked(max(1, int(math.Ceil(q*float64(c.n)*(1-1e-15)))))),
	}, nil
}

// ranked returns the k-th smallest loss, or the range's end for k = 0 and k = n + 1.
func (c column) ranked(k int) float64 {
	if k == 0 {
		return 0
	}
	for _, count := range c.counts {
		if k -= count.Count; k <= 0 {
			return count.Loss
		}
	}
	return 1
}
