package mc

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Dual is dual Monte Carlo. For every η, the posterior's expected loss is at most ηB/n + E g_θ(η),
// and g lies in [0, 1]. A pilot of the draws chooses η, and coin-betting bounds the mean of g on the
// others. With more draws it tends to the exact interval at the examples' share of δ.
//
// By default a tenth of δ covers the draws, and the pilot is a sixteenth of them, at most 256, picked by the request's seed.
var Dual = coinbet.Method{
	Name: "dual-mc", Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws, Source: "this project, from " + paper + ", Theorem 1",
	Compute: computeDual,
	Check: func(ctx context.Context, r *coinbet.Result) error {
		return checkDual(r, func(side int, c *coinbet.Certificate) ([]float64, error) { return provenGains(ctx, r.Losses, side, c) })
	},
}

// A plan is what dual Monte Carlo fixes before it looks at the draws.
type plan struct {
	*coinbet.MonteCarlo
	wanted  [2]bool
	budget  float64 // B, at the examples' share of δ
	epsilon float64 // B/n
	others  int     // draws outside the pilot
	outer   float64 // B/n of the bound on their mean
}

const (
	pilotShare     = 16
	maxPilot       = 256     // η hardly improves beyond this
	maxPilotLosses = 1 << 23 // a model's pilot is held in memory
)

func newPlan(req coinbet.Request, n, draws int) (p plan, err error) {
	if p.MonteCarlo, err = split(req); err != nil {
		return p, err
	}
	size := req.Tuning.Pilot
	if size < 0 || size > 0 && size >= draws {
		return p, fmt.Errorf("a pilot of %d draws must be at least 1, and leave some of the %d draws over", size, draws)
	}
	if size == 0 {
		size = max(1, min(draws/pilotShare, maxPilot, maxPilotLosses/n))
	}
	// The first columns would do only if the table's order said nothing of the losses.
	p.Pilot = slices.Sorted(slices.Values(rand.New(rand.NewPCG(req.Seed, 0x70696c6f74)).Perm(draws)[:size]))
	p.wanted, p.others = wanted(req.Side), draws-size
	p.budget = theorem.Budget(n, req.Posterior.KL, p.DeltaData)
	p.epsilon = theorem.Epsilon(p.budget, n)
	p.outer = theorem.Epsilon(theorem.Budget(p.others, 0, perEnd(p.DeltaDraws, req.Side)), p.others)
	return p, nil
}

// wanted is indexed by vec.Lower and vec.Upper.
func wanted(side coinbet.Side) [2]bool { return [2]bool{side != coinbet.Upper, side != coinbet.Lower} }

// chooseEta returns the η of the pilot's own interval, or 0 for a side that is not wanted.
// It rounds to a power of 2^(1/16), so that every processor makes the same choice.
func (p plan) chooseEta(ctx context.Context, pilot *dual.Table) (eta [2]float64, err error) {
	solutions, err := dual.Solve(ctx, pilot, coinbet.Uniform(len(p.Pilot)), p.epsilon, p.wanted)
	for side, s := range solutions {
		if s != nil {
			eta[side] = math.Exp2(math.Round(16*math.Log2(max(s.Eta, 0x1p-60))) / 16)
		}
	}
	return eta, err
}

// withoutPilot returns the values of the other draws.
func (p plan) withoutPilot(values []float64) []float64 {
	others, from := make([]float64, 0, p.others), 0
	for _, j := range p.Pilot {
		others, from = append(others, values[from:j]...), j+1
	}
	return append(others, values[from:]...)
}

// charged takes ηB/n from a lower bound on the mean of γ, and returns that side's end.
func (p plan) charged(side int, mean, eta float64) float64 {
	return dual.End(side, max(0, exact.Down(mean-exact.Up(eta*p.epsilon, 1), 1)))
}

func computeDual(ctx context.Context, r *coinbet.Result) error {
	p, err := newPlan(r.Request, r.N, r.M)
	if err != nil {
		return err
	}
	pilot, err := tableOf(r.Losses, p.Pilot)
	if err != nil {
		return err
	}
	eta, err := p.chooseEta(ctx, pilot)
	if err != nil {
		return err
	}
	table, err := tableOf(r.Losses, nil)
	if err != nil {
		return err
	}
	bets, err := dual.SolveBets(ctx, table, eta)
	if err != nil {
		return err
	}
	return p.conclude(ctx, r, eta, bets)
}

// conclude bounds the mean of γ from below on the draws outside the pilot.
func (p plan) conclude(ctx context.Context, r *coinbet.Result, eta [2]float64, bets [2]dual.Bet) error {
	r.MonteCarlo, r.Budget = p.MonteCarlo, p.budget
	if p.others == 0 {
		tooFewDraws(r, 2)
		return nil
	}
	for side, e := range endsOf(r) {
		if !p.wanted[side] {
			continue
		}
		gammas := dual.FromMatrix(p.withoutPilot(bets[side].Gamma), 1)
		solutions, err := dual.Solve(ctx, gammas, []float64{1}, p.outer, [2]bool{vec.Lower: true})
		if err != nil {
			return err
		}
		s := solutions[vec.Lower]
		end := func(mean float64) float64 { return p.charged(side, mean, eta[side]) }
		c := certificateOf(s, end)
		c.T, c.Eta, c.Outer = bets[side].T, eta[side], s.T[0]
		for i := range c.Trace {
			c.Trace[i].Eta = c.Eta
		}
		*e.end, *e.certificate = end(s.Value), c
	}
	return nil
}

// An endOf points to one side of a result.
type endOf struct {
	end         *float64
	certificate **coinbet.Certificate
}

func endsOf(r *coinbet.Result) [2]endOf {
	return [2]endOf{vec.Lower: {&r.Lower, &r.LowerCertificate}, vec.Upper: {&r.Upper, &r.UpperCertificate}}
}

// certificateOf records a solution's course, where end maps its values to the reported end.
func certificateOf(s *dual.Solution, end func(value float64) float64) *coinbet.Certificate {
	c := &coinbet.Certificate{Eta: s.Eta, Stop: coinbet.Stalled}
	for _, step := range s.Trace {
		valid, reached := end(step.Value), end(step.Primal)
		c.Gap = math.Abs(valid - reached)
		c.Trace = append(c.Trace, coinbet.Iteration{Dual: valid, Primal: reached, Gap: c.Gap, Eta: step.Eta})
	}
	if s.Converged {
		c.Stop = coinbet.Converged
	}
	if end(s.Primal) == end(0) {
		c.Stop = coinbet.Vacuous
	}
	return c
}
