package coinbet

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// Optimize finds the posterior with the lowest coin-betting upper end, and returns its interval.
// The weights, w_j ∝ prior_j · exp(−n g_j(η)/η), are the result's Weights. The bound holds for
// all posteriors at once, so fitting them to these losses costs only their KL.
func Optimize(losses *Losses, prior []float64, delta float64) (Result, error) {
	start := time.Now()
	ctx, cancel := host.Interruptible(context.Background())
	defer cancel()
	if len(prior) == 0 {
		return Result{}, errors.New("the optimal posterior needs a prior: coinbet.Uniform(m) gives equal weights")
	}
	checked, err := CoinBetting.admitted(losses.Input(), Request{Delta: delta, Posterior: WithKL(nil, 0)})
	if err != nil {
		return Result{}, err
	}
	if err := checkDistribution("prior", prior, max(losses.m, checked.Description.Pool)); err != nil {
		return Result{}, err
	}
	g := gibbs{ctx: ctx, losses: losses, prior: checked.Description.pick(normalized(prior)), constant: theorem.Budget(losses.n, 0, delta), best: math.Inf(-1)}
	g.search()
	if g.err != nil {
		return Result{}, g.err
	}
	if g.weights == nil {
		return Result{}, errors.New("the prior has no mass on any of the picked columns")
	}
	r, err := CoinBetting.BoundContext(ctx, losses, Request{Delta: delta, Posterior: WithPrior(g.weights, prior)})
	r.Elapsed = time.Since(start)
	return r, err
}

// gibbs searches η for the largest V = (η/n)(ln Σ prior·exp(nγ/η) − constant), and keeps the best weights.
type gibbs struct {
	ctx      context.Context
	losses   *Losses
	prior    []float64
	constant float64 // B − KL

	best    float64
	weights []float64
	err     error
}

// search scans ln η, because V need not be concave in it, and refines every peak.
func (g *gibbs) search() {
	const step = math.Ln2 / 2
	// Above √n the price ηB/n alone exceeds any half-width; below 2^−30 the upper end is within 1e-9 of its limit.
	first := -30 * math.Ln2
	values := make([]float64, int((math.Log(float64(g.losses.n))/2-first)/step)+3)
	bar := host.Progress("optimal posterior", int64(len(values)))
	defer bar.Finish()
	for i := range values {
		values[i] = g.try(first + float64(i)*step)
		bar.Add(1)
	}
	for i := 1; i < len(values)-1; i++ {
		if values[i] > max(0, values[i-1]) && values[i] >= values[i+1] {
			g.refine(first+float64(i-1)*step, first+float64(i+1)*step)
		}
	}
}

// refine is a golden-section search.
func (g *gibbs) refine(low, high float64) {
	const shrink = math.Phi - 1
	left, right := high-shrink*(high-low), low+shrink*(high-low)
	atLeft, atRight := g.try(left), g.try(right)
	for high-low > 1e-5 {
		if atLeft > atRight {
			high, right, atRight = right, left, atLeft
			left = high - shrink*(high-low)
			atLeft = g.try(left)
		} else {
			low, left, atLeft = left, right, atRight
			right = low + shrink*(high-low)
			atRight = g.try(right)
		}
	}
}

// try returns V at the given ln η.
func (g *gibbs) try(logEta float64) float64 {
	if g.err != nil {
		return 0
	}
	eta := math.Exp(logEta)
	bets, err := dual.SolveBets(g.ctx, g.losses.table, [2]float64{vec.Upper: eta})
	if g.err = err; err != nil {
		return 0
	}
	gamma, temperature := bets[vec.Upper].Gamma, eta/float64(g.losses.n)
	top := math.Inf(-1)
	for j, p := range g.prior {
		if p > 0 {
			top = max(top, gamma[j])
		}
	}
	weights, total := make([]float64, len(gamma)), 0.0
	for j, p := range g.prior {
		if p > 0 {
			weights[j] = p * math.Exp((gamma[j]-top)/temperature)
			total += weights[j]
		}
	}
	value := top + temperature*(math.Log(total)-g.constant)
	if value > g.best {
		g.best, g.weights = value, normalized(weights)
	}
	return value
}
