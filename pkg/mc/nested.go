package mc

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// NestedKL is the usual certificate of a stochastic network. One kl inversion, at ln(1/δ_draws)/M for
// each end, bounds the empirical loss from the draws. Maurer's bound at δ_data is applied to that.
//
// R passes with a fresh draw every B rows count as M = R·n/B draws, so a short block weighs by its size.
var NestedKL = coinbet.Method{
	Name: "nested-kl", Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws,
	Source:  "Langford and Caruana (2001), with Maurer (2004)",
	Accepts: anyDraws, Options: []coinbet.Option{shareOption}, Deterministic: true,
	Compute: onEmpiricalLoss(proveNested),
}

const empiricalLoss = "the empirical loss"

func proveNested(c coinbet.Claim, sampled interval) (p coinbet.Proof, err error) {
	spent, err := split(c.Request)
	if err != nil {
		return p, err
	}
	every, err := everyOf(c.Input)
	if err != nil {
		return p, err
	}
	n, draws := float64(c.N), float64(c.M)
	if every < c.N {
		draws = exact.Down(draws*n/float64(every), 2)
	}
	inner := exact.Up(logOver(1, perEnd(spent.DeltaDraws, c.Request.Side))/draws, 1)
	outer := exact.Up((c.KL+logOver(2*math.Sqrt(n), spent.DeltaData))/n, 2)
	empirical := sampled.widened(inner)
	return inTwoSteps(spent, empiricalLoss, empirical, empirical.widened(outer)), nil
}

// widened moves each end outward by kl inversion.
func (i interval) widened(radius float64) interval {
	return interval{bernoulli.Lower(i[lower], radius), bernoulli.Upper(i[upper], radius)}
}

// algorithm2 is the paper's Algorithm 2, corrected so that it misses with probability δ. Hoeffding's
// inequality at δ/2 bounds the empirical loss from the draws, and Proposition 3 at δ/2 is applied to that.
var algorithm2 = newAlgorithm2("algorithm-2", false)

// algorithm2AsPrinted spends all of δ on Hoeffding's inequality, as in the paper. What it proves is 1.5δ.
var algorithm2AsPrinted = newAlgorithm2("algorithm-2-as-printed", true)

func newAlgorithm2(name string, asPrinted bool) coinbet.Method {
	prove := func(c coinbet.Claim, sampled interval) (coinbet.Proof, error) {
		spent, proven := &coinbet.MonteCarlo{DeltaData: c.Delta / 2, DeltaDraws: c.Delta / 2}, 0.0
		if asPrinted {
			spent.DeltaDraws, proven = c.Delta, min(1, 1.5*c.Delta)
		}
		radius := exact.Up(math.Sqrt(logOver(2, spent.DeltaDraws)/(2*float64(c.M))), 2)
		empirical := interval{max(0, exact.Down(sampled[lower]-radius, 1)), min(1, exact.Up(sampled[upper]+radius, 1))}
		budget := theorem.Budget(c.N, c.KL, spent.DeltaData)
		p := inTwoSteps(spent, empiricalLoss, empirical, empirical.widened(theorem.Epsilon(budget, c.N)))
		p.Delta, p.Budget = proven, budget
		return p, nil
	}
	return coinbet.Method{
		Name: name, Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws,
		Source: paper + ", Algorithm 2", AsPrinted: asPrinted,
		Accepts: []coinbet.Kind{coinbet.TableInput, drawSummary, modelDraws}, Deterministic: true,
		Compute: onEmpiricalLoss(prove),
	}
}

// onEmpiricalLoss makes a prover from one that needs only numbers on either side of the draws' mean loss.
func onEmpiricalLoss(
	prove func(c coinbet.Claim, sampled interval) (coinbet.Proof, error),
) func(context.Context, coinbet.Claim) (coinbet.Proof, error) {
	return func(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
		seen, err := streamOf(c).observed(ctx, coinbet.Proof{Empirical: &c.Empirical})
		if err != nil {
			return seen, err
		}
		const roundings = dual.MeanRoundings + 16
		p, err := prove(c, interval{exact.Down(*seen.Empirical, roundings), min(1, exact.Up(*seen.Empirical, roundings))})
		p.Fingerprint, p.Empirical = seen.Fingerprint, seen.Empirical
		return p, err
	}
}
