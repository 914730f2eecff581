package mc

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Algorithm1 is the paper's Algorithm 1, corrected so that it misses with probability δ. With δ' = δ/3,
// it solves Proposition 5 on each of K blocks of m draws with the budget C·B, where C^−K = δ', and widens the
// outermost end by kl inversion at ln(2K/δ')/m. K is ⌈ln(1/δ')⌉ unless Tuning.Blocks says otherwise.
var Algorithm1 = algorithm1("algorithm-1", false)

// Algorithm1AsPrinted has δ' = δ and ln(K/(2δ))/m, as in the paper. What it proves is 6δ.
var Algorithm1AsPrinted = algorithm1("algorithm-1-as-printed", true)

func algorithm1(name string, asPrinted bool) coinbet.Method {
	run := func(step func(blocks, context.Context, *coinbet.Result) error) func(context.Context, *coinbet.Result) error {
		return func(ctx context.Context, r *coinbet.Result) error {
			b, err := newBlocks(r, asPrinted)
			if err != nil {
				return err
			}
			return step(b, ctx, r)
		}
	}
	return coinbet.Method{
		Name: name, Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws, Source: paper + ", Algorithm 1", AsPrinted: asPrinted,
		Compute: run(blocks.compute), Check: run(blocks.check),
	}
}

// blocks is Algorithm 1's division of δ and of the draws.
type blocks struct {
	*coinbet.MonteCarlo
	members [][]int // each block's draws; none if there are too few
	epsilon float64 // C·B/n
	radius  float64 // of the kl inversion
}

// newBlocks also sets r's proven δ and its budget.
func newBlocks(r *coinbet.Result, asPrinted bool) (blocks, error) {
	delta, unionOfSides, spentOnDraws := r.Request.Delta/3, 2.0, 2.0
	if asPrinted {
		delta, unionOfSides, spentOnDraws = r.Request.Delta, 0.5, 5
		r.Delta = min(1, 6*delta)
	}
	count := r.Request.Tuning.Blocks
	if count < 0 {
		return blocks{}, fmt.Errorf("the number of blocks is %d; it must be at least 1", count)
	}
	if count == 0 {
		count = int(max(1, min(math.Ceil(-exact.Log(delta)), 1000)))
	}
	multiplier := min(math.MaxFloat64, exact.Up(math.Exp(logOver(1, delta)/float64(count)), 1000))
	r.Budget = theorem.Budget(r.N, r.KL, delta)
	size := r.M / count
	b := blocks{
		MonteCarlo: &coinbet.MonteCarlo{DeltaData: delta, DeltaDraws: spentOnDraws * delta, Blocks: count, Multiplier: multiplier},
		epsilon:    exact.Up(multiplier*r.Budget/float64(r.N), 2),
		radius:     exact.Up(logOver(unionOfSides*float64(count), delta)/float64(size), 1),
	}
	// Blocks of neighbouring columns would not be independent in a sorted table.
	order := rand.New(rand.NewPCG(r.Request.Seed, 0x626c6f636b73)).Perm(r.M)
	for k := 0; k < count && size > 0; k++ {
		b.members = append(b.members, order[k*size:(k+1)*size])
	}
	return b, nil
}

// widened turns a lower bound on a block's mean of y into that side's end.
func (b blocks) widened(side int, value float64) float64 {
	return dual.End(side, coinbet.KLLower(min(1, value), b.radius))
}

func (b blocks) compute(ctx context.Context, r *coinbet.Result) error {
	r.MonteCarlo = b.MonteCarlo
	if b.members == nil {
		tooFewDraws(r, b.Blocks)
		return nil
	}
	var outermost [2]*dual.Solution
	shifts := [2][]float64{make([]float64, r.M), make([]float64, r.M)}
	for _, members := range b.members {
		table, err := tableOf(r.Losses, members)
		if err != nil {
			return err
		}
		solutions, err := dual.Solve(ctx, table, coinbet.Uniform(len(members)), b.epsilon, wanted(r.Request.Side))
		if err != nil {
			return err
		}
		for side, s := range solutions {
			if s == nil {
				continue
			}
			for i, j := range members {
				shifts[side][j] = s.T[i]
			}
			if outermost[side] == nil || s.Value < outermost[side].Value {
				outermost[side] = s
			}
		}
	}
	for side, e := range endsOf(r) {
		if s := outermost[side]; s != nil {
			c := certificateOf(s, func(value float64) float64 { return b.widened(side, value) })
			c.T = shifts[side]
			*e.end, *e.certificate = b.widened(side, exact.Down(s.Value, inversionRoundings)), c
		}
	}
	return nil
}

// inversionRoundings keeps a computed end outside the verifier's, although kl's last bits are not monotone.
const inversionRoundings = 1024

func (b blocks) check(ctx context.Context, r *coinbet.Result) error {
	if err := sameRecord(r.MonteCarlo, b.MonteCarlo); err != nil || b.members == nil {
		return err
	}
	for side, e := range endsOf(r) {
		if *e.certificate == nil {
			continue
		}
		logs, err := logsOf(ctx, r.Losses, side, (*e.certificate).T)
		if err != nil {
			return err
		}
		least := 1.0
		for _, members := range b.members {
			weights := make([]float64, r.M)
			for _, j := range members {
				weights[j] = 1
			}
			least = min(least, logs.Value(weights, float64(r.N), b.epsilon))
		}
		*e.end = b.widened(side, least)
	}
	return nil
}
