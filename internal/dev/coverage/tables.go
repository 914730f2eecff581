package coverage

import (
	"context"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A law is the distribution of one hypothesis's loss, as a function of a uniform number.
type law struct {
	loss func(u float64) float64
	mean float64
}

// step is high with probability p, and otherwise low.
func step(low, high, p float64) law {
	return law{func(u float64) float64 {
		if u < p {
			return high
		}
		return low
	}, low + p*(high-low)}
}

func coin(p float64) law  { return step(0, 1, p) }
func power(k float64) law { return law{func(u float64) float64 { return math.Pow(u, k) }, 1 / (k + 1)} }

// spike often shows no variance at all, which tempts a bound that estimates it.
var spike = step(0.1, 1, 0.02)

// table draws n rows. The columns are independent, which gives a fitted posterior the most to overfit.
func table(stream *pinned.Stream, laws []law, n int) *coinbet.Losses {
	values := make([]float64, 0, n*len(laws))
	for range n {
		for _, l := range laws {
			values = append(values, l.loss(stream.Uniform()))
		}
	}
	return must(coinbet.FromMatrix(n, len(laws), values))
}

func single(l law, n int, running bool) source {
	return func(stream *pinned.Stream) []look {
		return []look{{input: table(stream, []law{l}, n).Input(), running: running, truth: l.mean}}
	}
}

// A learner fits a posterior to the losses, under a uniform prior. It may narrow the table to the columns that it uses.
type learner func(losses *coinbet.Losses, laws []law) look

func best(losses *coinbet.Losses, laws []law) look {
	means := losses.Means()
	j := slices.Index(means, slices.Min(means))
	prior := coinbet.WithPrior(nil, coinbet.Uniform(len(laws)))
	return look{input: must(losses.Select(j)).Input(), posterior: prior, truth: laws[j].mean}
}

// gibbs weighs by exp(−2n·mean).
func gibbs(losses *coinbet.Losses, laws []law) look {
	weights, total := losses.Means(), 0.0
	for j, mean := range weights {
		weights[j] = math.Exp(-2 * float64(losses.N()) * mean)
		total += weights[j]
	}
	for j := range weights {
		weights[j] /= total
	}
	return weighted(losses, laws, weights)
}

// optimal is the posterior that gives a method its lowest upper end.
func optimal(m coinbet.Method) learner {
	return func(losses *coinbet.Losses, laws []law) look {
		r := must(m.Optimize(context.Background(), losses, coinbet.Uniform(len(laws)), 0.05, coinbet.Upper))
		return weighted(losses, laws, r.Weights())
	}
}

// fixed ignores the losses: its prior is the posterior itself.
func fixed(weights ...float64) learner {
	return func(losses *coinbet.Losses, laws []law) look {
		l := weighted(losses, laws, weights)
		l.posterior.Prior = weights
		return l
	}
}

// summarized keeps only the empirical loss, KL and n of what a learner fits.
func summarized(learn learner) learner {
	return func(losses *coinbet.Losses, laws []law) look {
		l := learn(losses, laws)
		r := l.exact()
		return look{input: coinbet.Summary(r.Empirical, r.N), posterior: coinbet.WithKL(nil, r.KL), truth: l.truth}
	}
}

// exact returns a result that holds the empirical loss and the KL of a finite posterior.
func (l look) exact() coinbet.Result {
	return must(coinbet.Maurer.Bound(l.input.Losses, coinbet.Request{Delta: 0.05, Posterior: l.posterior}))
}

func weighted(losses *coinbet.Losses, laws []law, weights []float64) look {
	l := look{input: losses.Input(), posterior: coinbet.WithPrior(weights, coinbet.Uniform(len(laws)))}
	for j, w := range weights {
		l.truth += w * laws[j].mean
	}
	return l
}

func fit(laws []law, n int, learn learner) source {
	return func(stream *pinned.Stream) []look { return []look{learn(table(stream, laws, n), laws)} }
}

// refit picks the best hypothesis anew after each of n rows.
func refit(laws []law, n int) source {
	return func(stream *pinned.Stream) []look {
		losses, looks := table(stream, laws, n), make([]look, n)
		for i := range looks {
			looks[i] = best(must(losses.Head(i+1)), laws)
		}
		return looks
	}
}
