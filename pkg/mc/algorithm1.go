package mc

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// algorithm1 is the paper's Algorithm 1, corrected so that it misses with probability δ. With δ' = δ/3,
// it solves Proposition 5 on each of K blocks of m draws with the budget C·B, where C^−K = δ', and widens the
// outermost end by kl inversion at ln(2K/δ')/m. K is ⌈ln(1/δ')⌉ unless Tuning.Blocks says otherwise.
var algorithm1 = newAlgorithm1("algorithm-1", false)

// algorithm1AsPrinted has δ' = δ and ln(K/(2δ))/m, as in the paper. What it proves is 6δ.
var algorithm1AsPrinted = newAlgorithm1("algorithm-1-as-printed", true)

var blocksOption = coinbet.Option{
	Name: "blocks", Whole: true, Help: "the `number` of blocks of Algorithm 1 (default: from δ)",
}

func newAlgorithm1(name string, asPrinted bool) coinbet.Method {
	return coinbet.Method{
		Name: name, Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws,
		Source: paper + ", Algorithm 1", AsPrinted: asPrinted, Options: []coinbet.Option{blocksOption},
		Compute: func(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
			b, err := newBlocks(c, asPrinted)
			if err != nil {
				return coinbet.Proof{}, err
			}
			p, err := b.prove(ctx, c)
			if b.members == nil {
				p.Notices = tooFewDraws(name, fmt.Sprint(b.Blocks, " or more"))
			}
			return p, err
		},
		Check: func(ctx context.Context, c coinbet.Claim, stated coinbet.Proof) (coinbet.Proof, error) {
			b, err := newBlocks(c, asPrinted)
			if err != nil {
				return coinbet.Proof{}, err
			}
			return b.check(ctx, c, stated)
		},
	}
}

// blocks is Algorithm 1's division of δ and of the draws.
type blocks struct {
	*coinbet.MonteCarlo
	members [][]int // each block's draws; none if there are too few
	proven  float64 // the δ that it proves, if that is more than was asked for
	budget  float64 // B
	epsilon float64 // C·B/n
	radius  float64 // of the kl inversion
}

func newBlocks(c coinbet.Claim, asPrinted bool) (b blocks, err error) {
	delta, unionOfSides, spentOnDraws := c.Request.Delta/3, 2.0, 2.0
	if asPrinted {
		delta, unionOfSides, spentOnDraws = c.Request.Delta, 0.5, 5
		b.proven = min(1, 6*delta)
	}
	count := c.Request.Tuning.Blocks
	if count < 0 {
		return b, fmt.Errorf("the number of blocks is %d; it must be at least 1", count)
	}
	if count == 0 {
		count = int(max(1, min(math.Ceil(-exact.Log(delta)), 1000)))
	}
	multiplier := min(math.MaxFloat64, exact.Up(math.Exp(logOver(1, delta)/float64(count)), 1000))
	size := c.M / count
	b.MonteCarlo = &coinbet.MonteCarlo{
		DeltaData: delta, DeltaDraws: spentOnDraws * delta, Blocks: count, Multiplier: multiplier,
	}
	b.budget = theorem.Budget(c.N, c.KL, delta)
	b.epsilon = exact.Up(multiplier*b.budget/float64(c.N), 2)
	b.radius = exact.Up(logOver(unionOfSides*float64(count), delta)/float64(size), 1)
	// Blocks of neighbouring columns would not be independent in a sorted table.
	order := rand.New(rand.NewPCG(c.Request.Seed, 0x626c6f636b73)).Perm(c.M)
	for k := 0; k < count && size > 0; k++ {
		b.members = append(b.members, order[k*size:(k+1)*size])
	}
	return b, nil
}

// widened turns a lower bound on a block's mean of y into that side's end.
func (b blocks) widened(side int, value float64) float64 {
	return dual.End(side, bernoulli.Lower(min(1, value), b.radius))
}

// proof follows from each side's least bound on a block's mean of y. Theorem 1 and the choice of C, at δ' each,
// put some block's expected loss within those bounds. The rest of δ is the inversion's.
func (b blocks) proof(least [2]float64) coinbet.Proof {
	block, ends := wholeRange, wholeRange
	for side, value := range least {
		if value > 0 {
			block[side], ends[side] = dual.End(side, value), b.widened(side, value)
		}
	}
	return coinbet.Proof{
		Lower: ends[lower], Upper: ends[upper], MonteCarlo: b.MonteCarlo, Budget: b.budget, Delta: b.proven,
		Parts: []coinbet.Part{
			part("the expected loss of some block of draws", 2*b.DeltaData, block),
			part("the expected loss, given that", b.DeltaDraws-b.DeltaData, ends),
		},
	}
}

func (b blocks) prove(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
	var outermost [2]*dual.Solution
	shifts := [2][]float64{make([]float64, c.M), make([]float64, c.M)}
	for _, members := range b.members {
		table, err := tableOf(c.Losses, members)
		if err != nil {
			return coinbet.Proof{}, err
		}
		solutions, err := dual.Solve(ctx, table, coinbet.Uniform(len(members)), b.epsilon, wanted(c.Request.Side))
		if err != nil {
			return coinbet.Proof{}, err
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
	var (
		least [2]float64
		found [2]*coinbet.Certificate
	)
	for side, s := range outermost {
		if s != nil {
			found[side] = certificateOf(s, func(value float64) float64 { return b.widened(side, value) })
			found[side].T, least[side] = shifts[side], exact.Down(s.Value, inversionRoundings)
		}
	}
	p := b.proof(least)
	p.LowerCertificate, p.UpperCertificate = found[lower], found[upper]
	return p, nil
}

// inversionRoundings keeps a computed end outside the verifier's, although kl's last bits are not monotone.
const inversionRoundings = 1024

func (b blocks) check(ctx context.Context, c coinbet.Claim, stated coinbet.Proof) (coinbet.Proof, error) {
	var least [2]float64
	if err := sameRecord(stated.MonteCarlo, b.MonteCarlo); err != nil || b.members == nil {
		return b.proof(least), err
	}
	logs, err := logsOf(ctx, c, nil, certificatesOf(stated))
	if err != nil {
		return coinbet.Proof{}, err
	}
	for side, sums := range logs {
		if sums == nil {
			continue
		}
		least[side] = 1
		for _, members := range b.members {
			weights := make([]float64, c.M)
			for _, j := range members {
				weights[j] = 1
			}
			least[side] = min(least[side], sums.Value(weights, float64(c.N), b.epsilon))
		}
	}
	return b.proof(least), nil
}
