package coinbet

import (
	"cmp"
	"context"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/proof"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// A logSource feeds one end's logarithms, and returns the total count that each column received.
type logSource func(ctx context.Context, losses *Losses, upper bool, logs *proof.Logs) (float64, error)

// checkEnds makes a Check that evaluates each end's certificate on the rows that the end came from.
func checkEnds(feed logSource) func(context.Context, Claim, Proof) (Proof, error) {
	return func(ctx context.Context, c Claim, p Proof) (Proof, error) {
		p.spend(c)
		var errs [2]error
		ends := [2]func(){
			func() { p.Lower, errs[0] = provenEnd(ctx, c, feed, false, p.LowerCertificate, p.LowerN) },
			func() { p.Upper, errs[1] = provenEnd(ctx, c, feed, true, p.UpperCertificate, p.UpperN) },
		}
		if c.Losses != nil && len(c.Losses.values) > 1<<16 { // a Scanner may not be called twice at once
			parallel.For(len(ends), func(side int) { ends[side]() })
		} else {
			ends[0]()
			ends[1]()
		}
		return p, cmp.Or(errs[:]...)
	}
}

// provenEnd returns the end that a certificate proves on the first n rows. Without one it is the end of the range.
func provenEnd(ctx context.Context, c Claim, feed logSource, upper bool, certificate *Certificate, n int) (float64, error) {
	switch {
	case certificate == nil && upper:
		return 1, nil
	case certificate == nil:
		return 0, nil
	}
	head, err := c.head(n)
	if err != nil {
		return 0, err
	}
	logs, err := proof.New(upper, certificate.T, c.M)
	if err != nil {
		return 0, err
	}
	count := 1.0
	if head.Losses == nil {
		addCoin(logs, 0, c.Empirical)
	} else {
		count, err = feed(ctx, head.Losses, upper, logs)
	}
	weights := c.Request.Posterior.Weights
	if weights == nil {
		weights = Uniform(c.M)
	}
	return logs.End(weights, count, theorem.Budget(n, c.KL, c.Delta)/float64(n)), err
}

func addLosses(ctx context.Context, losses *Losses, _ bool, logs *proof.Logs) (float64, error) {
	return float64(losses.n), losses.each(ctx, logs.Add)
}

// addCoins replaces each column by the 0/1 column of the same mean, rounded outward.
func addCoins(ctx context.Context, losses *Losses, upper bool, logs *proof.Logs) (float64, error) {
	sums := make([]exact.Sum, losses.m)
	err := losses.each(ctx, func(j int, x, count float64) { sums[j].Add(count * x) })
	for j, c := range losses.table.Columns {
		mean := sums[j].Value() / float64(losses.n)
		if upper {
			addCoin(logs, j, min(c.Max, exact.Up(mean, 3)))
		} else {
			addCoin(logs, j, max(c.Min, exact.Down(mean, 3)))
		}
	}
	return 1, err
}

func addCoin(logs *proof.Logs, j int, mean float64) {
	logs.Add(j, 1, mean)
	logs.Add(j, 0, 1-mean)
}
