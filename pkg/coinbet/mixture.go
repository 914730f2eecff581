package coinbet

import (
	"context"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/mixture"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Mixture has CoinBetting's guarantee, for all n and all posteriors at once, and is usually narrower. Where Theorem 1
// pays for the worst case of a mixture of bets, it evaluates one: the ends are the extremes of Σ w μ subject to
// Σ w ln M(μ) ≤ A, with M the mixture's wealth. Each end gets δ/2, or all of δ if it alone is asked for.
//
// The result's Budget is A = KL + ln(1/that share). A certificate holds Eta and Means, and no T.
var Mixture = orOneDraw(Method{
	Name: "mixture", Version: 1, Guarantee: Anytime,
	Source:  "the proof of Theorem 1 in " + paper + ", with a mixture of bets in place of its regret bound",
	Accepts: tableOrSummary, Deterministic: true, Follow: followMixture, optimum: optimumOfMixture,
	Compute: proveMixture, Check: checkEnds(mixtureBudget, provenByWealth),
})

// mixtureBudget returns each end's A.
func mixtureBudget(c Claim) float64 {
	ends := 1
	if c.Request.Side == Both {
		ends = 2
	}
	return theorem.MixtureBudget(c.KL, c.Delta, ends)
}

func proveMixture(ctx context.Context, c Claim) (Proof, error) {
	tables, err := mixtureTables(ctx, c, c.Request.Side.wanted())
	if err != nil {
		return Proof{}, err
	}
	solutions, err := mixture.Solve(ctx, tables, c.Weights(), mixtureBudget(c))
	return proofOf(solutions, mixtureBudget(c)), err
}

// mixtureTables passes over the losses only if they are neither counted nor all 0 or 1.
func mixtureTables(ctx context.Context, c Claim, wanted [2]bool) ([2]*mixture.Table, error) {
	n, counts := float64(c.N), make([][]mixture.Count, c.M)
	switch {
	case c.Losses == nil: // of all tables with this empirical loss, a 0/1 column gives the widest interval
		counts[0] = []mixture.Count{{Loss: 0, Count: n * (1 - c.Empirical)}, {Loss: 1, Count: n * c.Empirical}}
	case c.Losses.counts != nil:
		for j, column := range c.Losses.counts {
			for _, count := range column {
				counts[j] = append(counts[j], mixture.Count{Loss: count.Loss, Count: float64(count.Count)})
			}
		}
	default:
		return mixture.FromTable(ctx, c.Losses.table, c.N, c.Losses.Scan, wanted)
	}
	return mixture.FromCounts(counts, n, wanted), nil
}

func followMixture(c Claim) Follower {
	var streams [2]*mixture.Stream
	budget := mixtureBudget(c)
	for side, wanted := range c.Request.Side.wanted() {
		if wanted {
			streams[side] = mixture.NewStream(side, c.Weights(), budget)
		}
	}
	solve := func(row []float64, _ int) (solutions [2]*dual.Solution) {
		for side, stream := range streams {
			if stream != nil {
				solutions[side] = stream.Add(row)
			}
		}
		return solutions
	}
	return &solverFollower{solve: solve, budget: func(int) float64 { return budget }}
}
