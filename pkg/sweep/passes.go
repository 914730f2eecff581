package sweep

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// The keys, and the parameters of Gaussian, that give a layout.
const (
	drawEvery = "draw_every"
	drawMeans = "draw_means"
)

// A layout says how posterior draws were spread over the examples. The zero value is an ordinary table.
type layout struct {
	// every is the number of rows that one draw scores, or 0 for all.
	every int
	// means says that only each draw's mean loss is known.
	means bool
}

func layoutOf(in coinbet.Input) (l layout, err error) {
	l.means = in.Kind == mc.BlockMeans(in.Losses, 1, 1).Kind
	if in.Losses == nil || !l.means && in.Kind != mc.Passes(in.Losses, 1).Kind {
		return l, refuseScenario("the input is not from mc.Passes or mc.BlockMeans")
	}
	l.every, err = in.Settings.Whole(drawEvery)
	return l, err
}

// kindOf returns the kind of a sample's input. Joint Monte Carlo accepts every layout.
func kindOf(s Sample) coinbet.Kind {
	return mc.Joint.Accepts[slices.IndexFunc(mc.Joint.Accepts, func(k coinbet.Kind) bool { return k.Name == s.input().Kind })]
}

// blocks returns the number of draws in one pass over n examples.
func (l layout) blocks(n int) int { return (n-1)/cmp.Or(l.every, n) + 1 }

// sample returns the sample of losses in this layout, on n examples.
func (l layout) sample(s Sample, n int) Sample {
	if l.means {
		s.Input = mc.BlockMeans(s.Losses, n, l.every)
	} else if l.every != 0 {
		s.Input = mc.Passes(s.Losses, l.every)
	}
	return s
}

// Passes returns a scenario on a result of mc.Passes or mc.BlockMeans, drawn from a posterior at the given KL.
// A repetition takes as many of its passes, at random, as the sweep's Draws say. The sweep's N must be the input's.
func Passes(name string, in coinbet.Input, kl float64) Scenario {
	t := &table{losses: in.Losses, posterior: coinbet.Draws(kl), examples: in.N}
	t.layout, t.fault = layoutOf(in)
	return Scenario{name: name, table: t}
}

// openPasses keeps all rows in their order. Rows that share a draw must stay together, and since passes may
// order the examples differently, the first rows of two passes need not be the same examples.
func (t *table) openPasses(src source, smallest, largest size) (source, error) {
	n := cmp.Or(t.examples, largest.n)
	if !t.layout.means {
		n = t.losses.N()
	}
	if smallest.n != n || largest.n != n {
		return source{}, notice.Refuse("pass-cut", "a pass covers all its examples, so n must be the one number %d; "+
			"to vary the number of passes, set draws", n)
	}
	whole := t.layout.sample(Sample{Losses: t.losses, Posterior: t.posterior}, n)
	if _, err := kindOf(whole).Inspect(whole.Input); err != nil {
		return source{}, err
	}
	if largest.draws > whole.Input.M {
		return source{}, beyond(largest.draws, whole.Input.M, "passes")
	}
	src.probe, src.facts = whole, append(describe(everyBit, whole), whole.Input.Settings.String())
	src.repetition = func(seed uint64) sampler {
		return func(_ context.Context, at size) (sample Sample, err error) {
			sample = Sample{Losses: t.losses, Posterior: t.posterior}
			if at.draws > 0 && t.layout.means {
				sample.Losses, err = someMeans(t.losses, t.layout.blocks(n), at.draws, seed)
			} else if at.draws > 0 {
				sample.Losses, err = someDraws(t.losses, at.draws, seed)
			}
			return t.layout.sample(sample, n), err
		}
	}
	return src, nil
}

// someMeans takes passes at random from one column that holds the given number of means for each.
func someMeans(means *coinbet.Losses, perPass, passes int, seed uint64) (*coinbet.Losses, error) {
	all, err := valuesOf(means)
	if err != nil {
		return nil, err
	}
	var values []float64
	for _, pass := range rand.New(pinned.New(seed, 1)).Perm(len(all) / perPass)[:passes] {
		values = append(values, all[pass*perPass:][:perPass]...)
	}
	return described(values, 1, means.Description())
}
