package coinbet

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

const (
	paper           = "Jang, Jun, Kuzborskij and Orabona (2023)"
	coinBettingName = "coinbet"
)

// CoinBetting is the paper's Proposition 5: the extremes of Σ w μ subject to Σ w ψ*(μ) ≤ B.
var CoinBetting = Method{
	Name: coinBettingName, Version: 1, Guarantee: Anytime, Source: paper + ", Proposition 5",
	Compute: func(ctx context.Context, r *Result) error {
		return r.solve(ctx, r.Losses.table, r.Request.Side.wanted())
	},
	Check: func(ctx context.Context, r *Result) error { return checkEnds(ctx, r, addLosses) },
}

// KLVer is Proposition 5 with n·kl(mean, μ) in place of ψ*. It uses only each column's mean.
var KLVer = Method{
	Name: "kl-ver", Version: 1, Guarantee: Anytime, Source: paper + ", section 6",
	Compute: func(ctx context.Context, r *Result) error {
		for side, wanted := range r.Request.Side.wanted() {
			if !wanted {
				continue
			}
			means := make([]float64, r.M)
			for j, c := range r.Losses.table.Columns {
				low, high := c.MeanBounds()
				means[j] = [2]float64{low, high}[side]
			}
			if err := r.solve(ctx, dual.FromAtoms(dual.Coins(means)), [2]bool{side == vec.Lower, side == vec.Upper}); err != nil {
				return err
			}
		}
		return nil
	},
	Check: func(ctx context.Context, r *Result) error { return checkEnds(ctx, r, addCoins) },
}

// wanted is indexed by vec.Lower and vec.Upper.
func (s Side) wanted() [2]bool { return [2]bool{s != Upper, s != Lower} }

// spend records the budget and returns ε = B/n, rounded up.
func (r *Result) spend() float64 {
	r.Budget = theorem.Budget(r.N, r.KL, r.Request.Delta)
	return theorem.Epsilon(r.Budget, r.N)
}

func (r *Result) solve(ctx context.Context, table *dual.Table, wanted [2]bool) error {
	solutions, err := dual.Solve(ctx, table, r.Weights(), r.spend(), wanted)
	if err != nil {
		return err
	}
	if s := solutions[vec.Lower]; s != nil {
		r.Lower, r.LowerCertificate = dual.End(vec.Lower, s.Value), certificateOf(vec.Lower, s)
	}
	if s := solutions[vec.Upper]; s != nil {
		r.Upper, r.UpperCertificate = dual.End(vec.Upper, s.Value), certificateOf(vec.Upper, s)
	}
	return nil
}

// certificateOf takes over s's slices.
func certificateOf(side int, s *dual.Solution) *Certificate {
	c := &Certificate{T: s.T, Means: s.Means, Eta: s.Eta, Stop: Stalled, Trace: make([]Iteration, len(s.Trace))}
	for j, mean := range c.Means {
		c.Means[j] = dual.Mirror(side, mean)
	}
	for i, step := range s.Trace {
		end, primal := dual.End(side, step.Value), dual.Mirror(side, step.Primal)
		c.Gap = math.Abs(end - primal)
		c.Trace[i] = Iteration{Dual: end, Primal: primal, Gap: c.Gap, Eta: step.Eta}
	}
	switch {
	case s.Converged && s.Value == 0:
		c.Stop = Vacuous
	case s.Converged:
		c.Stop = Converged
	}
	return c
}
