package mc

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// NestedKL is the usual certificate of a stochastic network. One kl inversion, at ln(1/δ_draws)/M for
// each end, bounds the empirical loss from the draws. Maurer's bound at δ_data is applied to that.
var NestedKL = coinbet.Method{
	Name: "nested-kl", Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws, Source: "Langford and Caruana (2001), with Maurer (2004)",
	Compute: func(_ context.Context, r *coinbet.Result) (err error) {
		if r.MonteCarlo, err = split(r.Request); err != nil {
			return err
		}
		n := float64(r.N)
		inner := exact.Up(logOver(1, perEnd(r.MonteCarlo.DeltaDraws, r.Request.Side))/float64(r.M), 1)
		outer := exact.Up((r.KL+logOver(2*math.Sqrt(n), r.MonteCarlo.DeltaData))/n, 2)
		low, high := empiricalBounds(r)
		r.Lower = coinbet.KLLower(coinbet.KLLower(low, inner), outer)
		r.Upper = coinbet.KLUpper(coinbet.KLUpper(high, inner), outer)
		return nil
	},
}

// Algorithm2 is the paper's Algorithm 2, corrected so that it misses with probability δ. Hoeffding's
// inequality at δ/2 bounds the empirical loss from the draws, and Proposition 3 at δ/2 is applied to that.
var Algorithm2 = algorithm2("algorithm-2", false)

// Algorithm2AsPrinted spends all of δ on Hoeffding's inequality, as in the paper. What it proves is 1.5δ.
var Algorithm2AsPrinted = algorithm2("algorithm-2-as-printed", true)

func algorithm2(name string, asPrinted bool) coinbet.Method {
	return coinbet.Method{
		Name: name, Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws, Source: paper + ", Algorithm 2", AsPrinted: asPrinted,
		Compute: func(_ context.Context, r *coinbet.Result) error {
			delta := r.Request.Delta
			spent := &coinbet.MonteCarlo{DeltaData: delta / 2, DeltaDraws: delta / 2}
			if asPrinted {
				spent.DeltaDraws, r.Delta = delta, min(1, 1.5*delta)
			}
			r.MonteCarlo, r.Budget = spent, theorem.Budget(r.N, r.KL, spent.DeltaData)
			radius := exact.Up(math.Sqrt(logOver(2, spent.DeltaDraws)/(2*float64(r.M))), 2)
			epsilon := theorem.Epsilon(r.Budget, r.N)
			low, high := empiricalBounds(r)
			r.Lower = coinbet.KLLower(max(0, exact.Down(low-radius, 1)), epsilon)
			r.Upper = coinbet.KLUpper(min(1, exact.Up(high+radius, 1)), epsilon)
			return nil
		},
	}
}

// empiricalBounds returns numbers on either side of the draws' mean loss.
func empiricalBounds(r *coinbet.Result) (low, high float64) {
	const roundings = dual.MeanRoundings + 16
	return exact.Down(r.Empirical, roundings), min(1, exact.Up(r.Empirical, roundings))
}
