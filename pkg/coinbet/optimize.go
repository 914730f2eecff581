package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/gibbs"
	"github.com/coinbet/coinbet/internal/numeric/mixture"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// Optimize finds the posterior with the lowest coin-betting upper end, and returns its interval.
// The weights, w_j ∝ prior_j · exp(−n g_j(η)/η), are the result's Weights. The bound holds for
// all posteriors at once, so fitting them to these losses costs only their KL.
func Optimize(losses *Losses, prior []float64, delta float64) (Result, error) {
	return CoinBetting.Optimize(context.Background(), losses, prior, delta, Both)
}

// Optimize is the function Optimize for this method, which must be CoinBetting or Mixture. The side is Both or Upper;
// with Upper, Mixture spends all of δ on that end.
//
// The weights are rounded, in about their fourth digit, so that every processor finds the same ones.
// The upper end is within 1e-9 of the lowest.
func (m Method) Optimize(
	ctx context.Context, losses *Losses, prior []float64, delta float64, side Side,
) (Result, error) {
	start := time.Now()
	ctx, release := host.Attach(ctx)
	defer release()
	pose, known := posteriorProblems[m.Name]
	switch {
	case !known:
		return Result{}, fmt.Errorf("the optimal posterior is known for coinbet and mixture, not for %q", m)
	case side == Lower:
		return Result{}, errors.New("the optimal posterior is that of the upper end, so the side must be both or upper")
	case losses == nil:
		return Result{}, errNoLosses
	case len(prior) == 0:
		return Result{}, errors.New("the optimal posterior needs a prior: coinbet.Uniform(m) gives equal weights")
	}
	checked, err := m.admitted(losses.Input(), Request{Delta: delta, Side: side, Posterior: WithKL(nil, 0)})
	if err != nil {
		return Result{}, err
	}
	if err := checkDistribution("prior", prior, max(losses.m, checked.Description.Pool)); err != nil {
		return Result{}, err
	}
	picked := checked.Description.pick(normalized(prior))
	if slices.Max(picked) == 0 {
		return Result{}, errors.New("the prior has no mass on any of the picked columns")
	}
	problem, err := pose(ctx, checked.claim())
	if err != nil {
		return Result{}, err
	}
	problem.Prior, problem.N = picked, float64(losses.n)
	weights, err := searchWithProgress(ctx, problem)
	if err != nil {
		return Result{}, err
	}
	r, err := m.BoundContext(ctx, losses, Request{Delta: delta, Side: side, Posterior: WithPrior(weights, prior)})
	if err != nil {
		return Result{}, err
	}
	r.Elapsed = time.Since(start)
	return r, nil
}

// posteriorProblems gives, by a method's name, the γ of its upper end and its budget for a claim with KL = 0.
var posteriorProblems = map[string]func(context.Context, Claim) (gibbs.Problem, error){
	CoinBetting.Name: func(ctx context.Context, c Claim) (gibbs.Problem, error) {
		gammas := func(eta float64) ([]float64, error) {
			bets, err := dual.SolveBets(ctx, c.Losses.table, [2]float64{vec.Upper: eta})
			return bets[vec.Upper].Gamma, err
		}
		// Above √n, the price ηB/n alone exceeds any half-width.
		largest := 2 * math.Sqrt(float64(c.N))
		return gibbs.Problem{Gammas: gammas, Constant: theorem.Budget(c.N, 0, c.Delta), MaxEta: largest}, nil
	},
	Mixture.Name: func(ctx context.Context, c Claim) (gibbs.Problem, error) {
		tables, err := mixtureTables(ctx, c, Upper.wanted())
		gammas := func(eta float64) ([]float64, error) { return tables[vec.Upper].Gammas(eta), ctx.Err() }
		return gibbs.Problem{Gammas: gammas, Constant: mixtureBudget(c), MaxEta: mixture.MaxEta}, err
	},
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
