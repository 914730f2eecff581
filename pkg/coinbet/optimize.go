package coinbet

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/gibbs"
	"github.com/coinbet/coinbet/internal/numeric/mixture"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Optimize finds the posterior with the lowest coin-betting upper end, and returns its interval.
// The weights, w_j ∝ prior_j · exp(−n g_j(η)/η), are the result's Weights. The bound holds for
// all posteriors at once, so fitting them to these losses costs only their KL.
func Optimize(losses *Losses, prior []float64, delta float64) (Result, error) {
	return CoinBetting.Optimize(context.Background(), losses, prior, delta, Both)
}

// Optimize is the function Optimize for this method, which must be CoinBetting or Mixture. Where the table's description
// says that higher is better, it finds the highest lower end instead. The side is Both or that of the end in question;
// with the latter, Mixture spends all of δ on it.
//
// The weights are rounded, in about their fourth digit, so that every processor finds the same ones.
// The end is within 1e-9 of the best.
func (m Method) Optimize(
	ctx context.Context, losses *Losses, prior []float64, delta float64, side Side,
) (Result, error) {
	return m.OptimizeInput(ctx, losses.Input(), Request{Delta: delta, Side: side, Posterior: WithPrior(nil, prior)})
}

// OptimizeInput is Optimize for a whole request. It keeps the request's prior, and replaces its weights.
func (m Method) OptimizeInput(ctx context.Context, in Input, req Request) (Result, error) {
	start := time.Now()
	ctx, release := host.Attach(ctx)
	defer release()
	higher, err := in.Description.Higher()
	end, other, prior := Upper, Lower, req.Posterior.Prior
	if higher {
		end, other = Lower, Upper
	}
	switch {
	case err != nil:
		return Result{}, err
	case m.optimum == nil:
		return Result{}, notice.Refuse("no-optimum", "%q has no known optimal posterior: use coinbet or mixture", m)
	case req.Side == other:
		return Result{}, notice.Refuse("wrong-side", "the optimal posterior is that of the %s end, so %s must be both or %[1]s",
			end, optionSide)
	case !in.InRows():
		return Result{}, errNoLosses
	case len(prior) == 0:
		return Result{}, errors.New("the optimal posterior needs a prior: coinbet.Uniform(m) gives equal weights")
	}
	req.Posterior = WithKL(Uniform(in.M), 0)
	c, err := m.guarded(in, req)
	if err != nil {
		return Result{}, err
	}
	if err := checkDistribution("prior", prior, max(c.M, c.Description.Pool)); err != nil {
		return Result{}, err
	}
	picked := c.Description.pick(normalized(prior))
	if slices.Max(picked) == 0 {
		return Result{}, errors.New("the prior has no mass on any of the picked columns")
	}
	problem, err := m.optimum(ctx, c, end)
	if err != nil {
		return Result{}, err
	}
	problem.Prior, problem.N = picked, float64(c.N)
	weights, err := searchWithProgress(ctx, problem)
	if err != nil {
		return Result{}, err
	}
	req.Posterior = WithPrior(weights, prior)
	r, err := m.BoundInput(ctx, in, req)
	if err != nil {
		return Result{}, err
	}
	r.Elapsed = time.Since(start)
	return r, nil
}

func optimumOfBets(ctx context.Context, c Claim, side Side) (gibbs.Problem, error) {
	gammas := func(eta float64) ([]float64, error) {
		var etas [2]float64
		etas[side.index()] = eta
		bets, err := dual.SolveBets(ctx, c.Losses.table, etas)
		return bets[side.index()].Gamma, err
	}
	// Above √n, the price ηB/n alone exceeds any half-width.
	largest := 2 * math.Sqrt(float64(c.N))
	return gibbs.Problem{Gammas: gammas, Constant: theorem.Budget(c.N, 0, c.Delta), MaxEta: largest}, nil
}

func optimumOfMixture(ctx context.Context, c Claim, side Side) (gibbs.Problem, error) {
	tables, err := mixtureTables(ctx, c, side.wanted())
	gammas := func(eta float64) ([]float64, error) { return tables[side.index()].Gammas(eta), ctx.Err() }
	return gibbs.Problem{Gammas: gammas, Constant: mixtureBudget(c), MaxEta: mixture.MaxEta}, err
}

func searchWithProgress(ctx context.Context, problem gibbs.Problem) ([]float64, error) {
	const usualSteps = 64 // how many η a search tries is not known in advance
	bar, steps, gammas := host.Start(ctx, "optimal posterior", usualSteps), 0, problem.Gammas
	defer bar.Finish()
	problem.Gammas = func(eta float64) ([]float64, error) {
		if steps++; steps < usualSteps {
			bar.Add(1)
		}
		return gammas(eta)
	}
	return problem.Weights()
}
