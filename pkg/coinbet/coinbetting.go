package coinbet

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

const paper = "Jang, Jun, Kuzborskij and Orabona (2023)"

// CoinBetting is the paper's Proposition 5: the extremes of Σ w μ subject to Σ w ψ*(μ) ≤ B.
var CoinBetting = orOneDraw(Method{
	Name: "coinbet", Version: 1, Guarantee: Anytime, Source: paper + ", Proposition 5",
	Accepts: tableOrSummary, Deterministic: true, Follow: followBets, optimum: optimumOfBets,
	Compute: func(ctx context.Context, c Claim) (Proof, error) {
		if c.Losses == nil { // on a 0/1 column, ψ* is n·kl
			return proveOnCoins(ctx, c)
		}
		budget := theoremBudget(c)
		solutions, err := dual.Solve(ctx, c.Losses.table, c.Weights(), theorem.Epsilon(budget, c.N), c.Request.Side.wanted())
		return proofOf(solutions, budget), err
	},
	Check: checkEnds(theoremBudget, provenByLogs(addLosses)),
})

// KLVer is Proposition 5 with n·kl(mean, μ) in place of ψ*. It uses only each column's mean.
var KLVer = Method{
	Name: "kl-ver", Version: 1, Guarantee: Anytime, Source: paper + ", section 6",
	Accepts: tableOrSummary, Deterministic: true, Follow: followMoments(proveOnCoins),
	Compute: proveOnCoins, Check: checkEnds(theoremBudget, provenByLogs(addCoins)),
}

// proveOnCoins replaces each column by the 0/1 column of the same mean, rounded outward.
func proveOnCoins(ctx context.Context, c Claim) (Proof, error) {
	var solutions [2]*dual.Solution
	budget := theoremBudget(c)
	for side, wanted := range c.Request.Side.wanted() {
		if !wanted {
			continue
		}
		means := make([]float64, c.M)
		for j, column := range c.columns() {
			low, high := column.MeanBounds()
			means[j] = [2]float64{low, high}[side]
		}
		coins := dual.FromAtoms(dual.Coins(means))
		solved, err := dual.Solve(ctx, coins, c.Weights(), theorem.Epsilon(budget, c.N), [2]bool{side == vec.Lower, side == vec.Upper})
		if err != nil {
			return Proof{}, err
		}
		solutions[side] = solved[side]
	}
	return proofOf(solutions, budget), nil
}

// theoremBudget returns Theorem 1's B.
func theoremBudget(c Claim) float64 { return theorem.Budget(c.N, c.KL, c.Delta) }

// spend records Theorem 1's budget B, and returns ε = B/n, rounded up.
func (p *Proof) spend(c Claim) float64 {
	p.Budget = theoremBudget(c)
	return theorem.Epsilon(p.Budget, c.N)
}

// proofOf returns the ends and the certificates of the solutions that are not nil.
func proofOf(solutions [2]*dual.Solution, budget float64) Proof {
	p := Proof{Upper: 1, Budget: budget}
	if s := solutions[vec.Lower]; s != nil {
		p.Lower, p.LowerCertificate = dual.End(vec.Lower, s.Value), certificateOf(vec.Lower, s)
	}
	if s := solutions[vec.Upper]; s != nil {
		p.Upper, p.UpperCertificate = dual.End(vec.Upper, s.Value), certificateOf(vec.Upper, s)
	}
	return p
}

// certificateOf takes over s's slices.
func certificateOf(side int, s *dual.Solution) *Certificate {
	c := &Certificate{T: s.T, Means: s.Means, Eta: s.Eta, Stop: s.Stop(s.Converged && s.Value == 0), Trace: make([]Iteration, len(s.Trace))}
	for j, mean := range c.Means {
		c.Means[j] = dual.Mirror(side, mean)
	}
	for i, step := range s.Trace {
		end, primal := dual.End(side, step.Value), dual.Mirror(side, step.Primal)
		c.Gap = math.Abs(end - primal)
		c.Trace[i] = Iteration{Dual: end, Primal: primal, Gap: c.Gap, Eta: step.Eta}
	}
	return c
}
