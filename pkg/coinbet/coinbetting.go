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
		p := Proof{Upper: 1}
		err := p.solve(ctx, c, c.Losses.table, c.Request.Side.wanted())
		return p, err
	},
	Check: checkEnds(addLosses),
})

// KLVer is Proposition 5 with n·kl(mean, μ) in place of ψ*. It uses only each column's mean.
var KLVer = Method{
	Name: "kl-ver", Version: 1, Guarantee: Anytime, Source: paper + ", section 6",
	Accepts: tableOrSummary, Deterministic: true, Follow: followMoments(proveOnCoins),
	Compute: proveOnCoins, Check: checkEnds(addCoins),
}

// proveOnCoins replaces each column by the 0/1 column of the same mean, rounded outward.
func proveOnCoins(ctx context.Context, c Claim) (Proof, error) {
	p := Proof{Upper: 1}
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
		if err := p.solve(ctx, c, coins, [2]bool{side == vec.Lower, side == vec.Upper}); err != nil {
			return p, err
		}
	}
	return p, nil
}

// spend records Theorem 1's budget B, and returns ε = B/n, rounded up.
func (p *Proof) spend(c Claim) float64 {
	p.Budget = theorem.Budget(c.N, c.KL, c.Request.Delta)
	return theorem.Epsilon(p.Budget, c.N)
}

// solve sets the wanted ends and their certificates.
func (p *Proof) solve(ctx context.Context, c Claim, table *dual.Table, wanted [2]bool) error {
	solutions, err := dual.Solve(ctx, table, c.Weights(), p.spend(c), wanted)
	if err != nil {
		return err
	}
	if s := solutions[vec.Lower]; s != nil {
		p.Lower, p.LowerCertificate = dual.End(vec.Lower, s.Value), certificateOf(vec.Lower, s)
	}
	if s := solutions[vec.Upper]; s != nil {
		p.Upper, p.UpperCertificate = dual.End(vec.Upper, s.Value), certificateOf(vec.Upper, s)
	}
	return nil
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
