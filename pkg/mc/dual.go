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
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Dual is dual Monte Carlo. For every η, the posterior's expected loss is at most ηB/n + E g_θ(η),
// and g lies in [0, 1]. A pilot of the draws chooses η, and coin-betting bounds the mean of g on the
// others. With more draws it tends to the exact interval at the examples' share of δ.
//
// By default a tenth of δ covers the draws, and the pilot is a sixteenth of them, at most 256,
// picked by the request's seed.
var Dual = coinbet.Method{
	Name: dualName, Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws,
	Source:  "this project, from " + paper + ", Theorem 1",
	Accepts: []coinbet.Kind{coinbet.TableInput, modelDraws}, Options: []coinbet.Option{shareOption, pilotOption},
	Compute: proveDual, Check: checkDual,
}

const dualName = "dual-mc"

var pilotOption = coinbet.Option{
	Name: "pilot", Whole: true,
	Help: "the `number` of draws on which dual-mc chooses η (default: a sixteenth, at most 256)",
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

// chooseEta returns the η of the pilot's own interval, from the given columns, or 0 for a side that is not wanted.
// It rounds to a power of 2^(1/16), so that every processor makes the same choice.
func (p plan) chooseEta(ctx context.Context, losses *coinbet.Losses, columns []int) (eta [2]float64, err error) {
	pilot, err := tableOf(losses, columns)
	if err != nil {
		return eta, err
	}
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

// proof follows from lower bounds on each side's mean of γ. A side whose η is 0 is left open.
func (p plan) proof(means, eta [2]float64) coinbet.Proof {
	gains, ends := wholeRange, wholeRange
	for side := range ends {
		if eta[side] > 0 {
			gains[side], ends[side] = dual.End(side, means[side]), p.charged(side, means[side], eta[side])
		}
	}
	proof := inTwoSteps(p.MonteCarlo, "the means of γ and g", gains, ends)
	proof.Budget = p.budget
	return proof
}

func proveDual(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
	p, err := newPlan(c.Request, c.N, c.M)
	if err != nil {
		return coinbet.Proof{}, err
	}
	var (
		eta   [2]float64
		bets  [2]dual.Bet
		drawn = streamOf(c)
	)
	if drawn != nil {
		eta, bets, err = p.betOnStream(ctx, drawn)
	} else {
		eta, bets, err = p.betOnTable(ctx, c.Losses)
	}
	if err != nil {
		return coinbet.Proof{}, err
	}
	proof, err := p.conclude(ctx, eta, bets)
	if err != nil {
		return proof, err
	}
	return drawn.observed(ctx, proof)
}

// betOnTable chooses η, and finds every draw's γ.
func (p plan) betOnTable(ctx context.Context, losses *coinbet.Losses) (eta [2]float64, bets [2]dual.Bet, err error) {
	if eta, err = p.chooseEta(ctx, losses, p.Pilot); err != nil {
		return eta, bets, err
	}
	table, err := tableOf(losses, nil)
	if err == nil {
		bets, err = dual.SolveBets(ctx, table, eta)
	}
	return eta, bets, err
}

// betOnStream is betOnTable for draws that come one at a time. Only the pilot is held.
func (p plan) betOnStream(ctx context.Context, drawn *stream) (eta [2]float64, bets [2]dual.Bet, err error) {
	pilot, err := drawn.table(ctx, p.Pilot)
	if err == nil {
		eta, err = p.chooseEta(ctx, pilot, nil)
	}
	if err != nil {
		return eta, bets, err
	}
	for side := range bets {
		bets[side] = dual.Bet{Gamma: make([]float64, len(drawn.means)), T: make([]float64, len(drawn.means))}
	}
	err = drawn.each(ctx, func(j int, _ []float64, column *dual.Table) error {
		own, err := dual.SolveBets(ctx, column, eta)
		for side, bet := range own {
			copy(bets[side].Gamma[j:], bet.Gamma)
			copy(bets[side].T[j:], bet.T)
		}
		return err
	})
	return eta, bets, err
}

// conclude bounds the mean of γ from below on the draws outside the pilot.
func (p plan) conclude(ctx context.Context, eta [2]float64, bets [2]dual.Bet) (coinbet.Proof, error) {
	var means [2]float64
	if p.others == 0 {
		proof := p.proof(means, [2]float64{})
		proof.Notices = tooFewDraws(dualName, "2 or more")
		return proof, nil
	}
	var found [2]*coinbet.Certificate
	for side, asked := range p.wanted {
		if !asked {
			continue
		}
		gammas := dual.FromMatrix(p.withoutPilot(bets[side].Gamma), 1)
		solutions, err := dual.Solve(ctx, gammas, []float64{1}, p.outer, [2]bool{lower: true})
		if err != nil {
			return coinbet.Proof{}, err
		}
		s := solutions[lower]
		certificate := certificateOf(s, func(mean float64) float64 { return p.charged(side, mean, eta[side]) })
		certificate.T, certificate.Eta, certificate.Outer = bets[side].T, eta[side], s.T[0]
		for i := range certificate.Trace {
			certificate.Trace[i].Eta = certificate.Eta
		}
		means[side], found[side] = s.Value, certificate
	}
	proof := p.proof(means, eta)
	proof.LowerCertificate, proof.UpperCertificate = found[lower], found[upper]
	return proof, nil
}

// certificateOf records a solution's course, where end maps its values to the reported end.
func certificateOf(s *dual.Solution, end func(value float64) float64) *coinbet.Certificate {
	c := &coinbet.Certificate{Eta: s.Eta, Stop: s.Stop(end(s.Primal) == end(0))}
	for _, step := range s.Trace {
		valid, reached := end(step.Value), end(step.Primal)
		c.Gap = math.Abs(valid - reached)
		c.Trace = append(c.Trace, coinbet.Iteration{Dual: valid, Primal: reached, Gap: c.Gap, Eta: step.Eta})
	}
	return c
}
