package coverage

import (
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/methods"
)

// Settings returns the study. Its methods come from the registry, so a new method joins by itself.
func Settings() []Setting {
	const one, fitted, draws, everyN = "One hypothesis", "Fitted posteriors", "Draws from a posterior", "Every n"
	anyLoss := where(func(m coinbet.Method) bool { return finiteSample(m) && !m.Needs.Draws && !m.Needs.Binary })
	binary := where(func(m coinbet.Method) bool { return finiteSample(m) && !m.Needs.Draws })
	pacBayes := where(func(m coinbet.Method) bool { return finiteSample(m) && m.Needs == coinbet.Needs{} })
	monteCarlo := where(func(m coinbet.Method) bool { return finiteSample(m) && m.Needs.Draws })
	anytime := where(func(m coinbet.Method) bool { return m.Guarantee == coinbet.Anytime })
	bootstraps := where(func(m coinbet.Method) bool { return m.Guarantee == coinbet.Asymptotic })
	beliefs := where(func(m coinbet.Method) bool { return !finiteSample(m) && !m.Special })

	var gibbsLaws, rareLaws []law
	for j := range 30 {
		gibbsLaws, rareLaws = append(gibbsLaws, power(4+float64(j)/15)), append(rareLaws, coin(0.02+float64(j)/1000))
	}
	return []Setting{
		{Group: one, Name: "coin", Valid: binary, Unpromising: beliefs, draw: single(coin(0.5), 100, false)},
		{Group: one, Name: "rare", Valid: binary, Unpromising: beliefs, draw: single(coin(0.01), 250, false)},
		{Group: one, Name: "skewed", Valid: anyLoss, Unpromising: bootstraps, draw: single(power(8), 30, false)},
		{Group: one, Name: "spike", Valid: anyLoss, Unpromising: bootstraps, draw: single(spike, 100, false)},

		{Group: fitted, Name: "best of 1,000", Valid: pacBayes, Invalid: []coinbet.Method{withoutKL}, draw: fit(slices.Repeat([]law{coin(0.5)}, 1000), 32, best)},
		{Group: fitted, Name: "Gibbs, skewed", Valid: pacBayes, draw: fit(gibbsLaws, 50, gibbs)},
		{Group: fitted, Name: "optimal, rare", Valid: pacBayes, draw: fit(rareLaws, 200, optimal)},

		{Group: draws, Name: "16 skewed draws", Valid: monteCarlo, Invalid: []coinbet.Method{withoutStep3}, draw: mostlyGood(16, 0.1, 1000)},
		{Group: draws, Name: "64 draws, rare bad ones", Valid: monteCarlo, Invalid: []coinbet.Method{withoutStep3}, draw: mostlyGood(64, 0.02, 20000)},
		{Group: draws, Name: "fitted Gaussian", Valid: monteCarlo, draw: fittedGaussian},

		{Group: everyN, Name: "running coin", Valid: anytime, draw: single(coin(0.5), 256, true)},
		{Group: everyN, Name: "running spike", Valid: anytime, draw: single(spike, 256, true)},
		{Group: everyN, Name: "refitted, skewed", Valid: anytime, Invalid: []coinbet.Method{withoutKL}, draw: refit(slices.Repeat([]law{power(2)}, 100), 40)},
	}
}

func finiteSample(m coinbet.Method) bool {
	return m.Guarantee == coinbet.Anytime || m.Guarantee == coinbet.FixedN
}

func where(keep func(coinbet.Method) bool) []coinbet.Method {
	return slices.DeleteFunc(methods.All(), func(m coinbet.Method) bool { return !keep(m) })
}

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
func table(stream *pinned.Stream, laws []law, n int) (*coinbet.Losses, error) {
	values := make([]float64, 0, n*len(laws))
	for range n {
		for _, l := range laws {
			values = append(values, l.loss(stream.Uniform()))
		}
	}
	return coinbet.FromMatrix(n, len(laws), values)
}

func single(l law, n int, running bool) func(*pinned.Stream) ([]look, error) {
	return func(stream *pinned.Stream) ([]look, error) {
		losses, err := table(stream, []law{l}, n)
		return []look{{losses: losses, running: running, truth: l.mean}}, err
	}
}

// A learner fits a posterior to the losses, under a uniform prior. It may narrow the table to the columns that it uses.
type learner func(losses *coinbet.Losses, laws []law) (look, error)

func best(losses *coinbet.Losses, laws []law) (look, error) {
	means := losses.Means()
	j := slices.Index(means, slices.Min(means))
	picked, err := losses.Select(j)
	return look{losses: picked, posterior: coinbet.WithPrior(nil, coinbet.Uniform(len(laws))), truth: laws[j].mean}, err
}

// gibbs weighs by exp(−2n·mean).
func gibbs(losses *coinbet.Losses, laws []law) (look, error) {
	weights, total := losses.Means(), 0.0
	for j, mean := range weights {
		weights[j] = math.Exp(-2 * float64(losses.N()) * mean)
		total += weights[j]
	}
	for j := range weights {
		weights[j] /= total
	}
	return weighted(losses, laws, weights), nil
}

func optimal(losses *coinbet.Losses, laws []law) (look, error) {
	r, err := coinbet.Optimize(losses, coinbet.Uniform(len(laws)), 0.05)
	return weighted(losses, laws, r.Weights()), err
}

func weighted(losses *coinbet.Losses, laws []law, weights []float64) look {
	l := look{losses: losses, posterior: coinbet.WithPrior(weights, coinbet.Uniform(len(laws)))}
	for j, w := range weights {
		l.truth += w * laws[j].mean
	}
	return l
}

func fit(laws []law, n int, learn learner) func(*pinned.Stream) ([]look, error) {
	return func(stream *pinned.Stream) ([]look, error) {
		losses, err := table(stream, laws, n)
		if err != nil {
			return nil, err
		}
		l, err := learn(losses, laws)
		return []look{l}, err
	}
}

// refit picks the best hypothesis anew after each of n rows.
func refit(laws []law, n int) func(*pinned.Stream) ([]look, error) {
	return func(stream *pinned.Stream) ([]look, error) {
		losses, err := table(stream, laws, n)
		looks := make([]look, n)
		for i := 0; i < n && err == nil; i++ {
			var head *coinbet.Losses
			if head, err = losses.Head(i + 1); err == nil {
				looks[i], err = best(head, laws)
			}
		}
		return looks, err
	}
}

// mostlyGood draws from a posterior, equal to its prior, whose classifiers err on 2% of the
// examples, except for a share that errs on 95%. A few draws often include none of those.
func mostlyGood(draws int, badShare float64, n int) func(*pinned.Stream) ([]look, error) {
	const goodRate, badRate = 0.02, 0.95
	return func(stream *pinned.Stream) ([]look, error) {
		var goodErrors, badErrors int
		for range n {
			u := stream.Uniform()
			if u < goodRate {
				goodErrors++
			}
			if u < badRate {
				badErrors++
			}
		}
		columns := make([][]coinbet.Count, draws)
		for j := range columns {
			wrong := goodErrors
			if stream.Uniform() < badShare {
				wrong = badErrors
			}
			columns[j] = []coinbet.Count{{Loss: 0, Count: n - wrong}, {Loss: 1, Count: wrong}}
		}
		losses, err := coinbet.FromCounts(columns...)
		return []look{{losses: losses, posterior: coinbet.Draws(0), truth: step(goodRate, badRate, badShare).mean}}, err
	}
}

// fittedGaussian is the paper's Appendix B, with the posterior's mean moved to where the
// empirical loss is low. By symmetry every θ has a true loss of ½.
func fittedGaussian(stream *pinned.Stream) ([]look, error) {
	const n, draws, variance = 32, 64, 0.25
	data, sum := make([][]float64, n), 0.0
	for i := range data {
		data[i] = []float64{stream.Normal()}
		sum += data[i][0]
	}
	centre := -sum / math.Sqrt(n)
	kl, err := mc.GaussianKL(centre, variance, 0, 1)
	if err != nil {
		return nil, err
	}
	losses, err := mc.Model{Sampler: mc.Normal(centre, variance), KL: kl, Data: data, Loss: mc.Erf, Draws: draws}.Losses(stream.Uint64())
	return []look{{losses: losses, posterior: coinbet.Draws(kl), truth: 0.5}}, err
}
