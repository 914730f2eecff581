package coinbet

import (
	"cmp"
	"context"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/proof"
)

// An endChecker returns the end that a certificate proves for a claim, by its formula and without the solver.
type endChecker func(ctx context.Context, c Claim, upper bool, certificate *Certificate, weights []float64) (float64, error)

// checkEnds makes a Check that evaluates each end's certificate on the rows that the end came from.
// An end without one is the end of the range.
func checkEnds(budget func(Claim) float64, proven endChecker) func(context.Context, Claim, Proof) (Proof, error) {
	return func(ctx context.Context, c Claim, p Proof) (Proof, error) {
		weights := c.Request.Posterior.Weights
		if weights == nil {
			weights = Uniform(c.M)
		}
		certificates, sizes := [2]*Certificate{p.LowerCertificate, p.UpperCertificate}, [2]int{p.LowerN, p.UpperN}
		ends, errs := [2]float64{0, 1}, [2]error{}
		check := func(side int) {
			if certificates[side] == nil {
				return
			}
			head := c
			if head.Input, errs[side] = c.head(sizes[side]); errs[side] == nil {
				ends[side], errs[side] = proven(ctx, head, side == 1, certificates[side], weights)
			}
		}
		if c.Losses != nil && len(c.Losses.values) > 1<<16 { // a Scanner may not be called twice at once
			parallel.For(len(ends), check)
		} else {
			check(0)
			check(1)
		}
		p.Lower, p.Upper, p.Budget = ends[0], ends[1], budget(c)
		return p, cmp.Or(errs[:]...)
	}
}

// provenByWealth checks an end of Mixture.
func provenByWealth(ctx context.Context, c Claim, upper bool, certificate *Certificate, weights []float64) (float64, error) {
	wealth, err := proof.NewWealth(upper, certificate.Eta, certificate.Means, c.M)
	if err != nil {
		return 0, err
	}
	n := float64(c.N)
	if c.Losses == nil {
		wealth.Add(0, 1, n*c.Empirical)
		wealth.Add(0, 0, n*(1-c.Empirical))
	} else if err := c.Losses.each(ctx, wealth.Add); err != nil {
		return 0, err
	}
	return wealth.End(weights, n, mixtureBudget(c)), nil
}

// A logSource feeds one end's logarithms, and returns the total count that each column received.
type logSource func(ctx context.Context, losses *Losses, upper bool, logs *proof.Logs) (float64, error)

// provenByLogs checks an end of Proposition 5.
func provenByLogs(feed logSource) endChecker {
	return func(ctx context.Context, c Claim, upper bool, certificate *Certificate, weights []float64) (float64, error) {
		logs, err := proof.New(upper, certificate.T, c.M)
		if err != nil {
			return 0, err
		}
		count := 1.0
		if c.Losses == nil {
			addCoin(logs, 0, c.Empirical)
		} else {
			count, err = feed(ctx, c.Losses, upper, logs)
		}
		return logs.End(weights, count, theoremBudget(c)/float64(c.N)), err
	}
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
