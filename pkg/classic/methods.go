package classic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

const lecture = "Krauth (2022), lecture 9"

// Methods returns this package's intervals as methods for the mean of one column of losses.
// For the Bayesian ones a loss of 1 is a hit, and the mean takes the place of π/4.
func Methods() []coinbet.Method {
	return []coinbet.Method{
		method("chebyshev", coinbet.FixedN, lecture, concentration(chebyshevRadius)),
		method("hoeffding", coinbet.FixedN, "Hoeffding (1963)", concentration(hoeffdingRadius)),
		binary(method("clopper-pearson", coinbet.FixedN, "Clopper and Pearson (1934)", exactBinomial)),
		method("dkw", coinbet.FixedN, "Dvoretzky, Kiefer and Wolfowitz (1956); Massart (1990)", meanInCorridor),
		bayesian("bayes-uniform", UniformPi),
		bayesian("bayes-square", UniformPiSquared),
		bayesian("bayes-root", UniformRootPi),
		special(bayesian("bayes-archimedes", Archimedes)),
		method("bootstrap-percentile", coinbet.Asymptotic, "Efron (1979)", bootstrapped(Resampling.percentile)),
		method("bootstrap-basic", coinbet.Asymptotic, "Davison and Hinkley (1997)", bootstrapped(Resampling.basic)),
		method("bootstrap-bca", coinbet.Asymptotic, "Efron (1987)", bootstrapped(Resampling.bca)),
	}
}

// A column is the losses of one hypothesis, as their distinct values in rising order.
type column struct {
	counts []coinbet.Count
	n      int
	req    coinbet.Request
}

type formula func(ctx context.Context, c column, l level) (Interval, error)

func method(name string, guarantee coinbet.Guarantee, source string, f formula) coinbet.Method {
	return coinbet.Method{
		Name: name, Version: 1, Guarantee: guarantee, Source: source, Needs: coinbet.Needs{OneHypothesis: true},
		Compute: func(ctx context.Context, r *coinbet.Result) error {
			counts, err := countsOf(r.Losses)
			if err != nil {
				return err
			}
			i, err := f(ctx, column{counts, r.N, r.Request}, level{r.Delta, r.Request.Side})
			r.Lower, r.Upper, r.Warnings = i.Lower, i.Upper, append(r.Warnings, i.Warnings...)
			return err
		},
	}
}

func binary(m coinbet.Method) coinbet.Method {
	m.Needs.Binary = true
	return m
}

func special(m coinbet.Method) coinbet.Method {
	m.Special = true
	return m
}

func countsOf(losses *coinbet.Losses) (counts []coinbet.Count, err error) {
	var given []coinbet.Count
	switch all := losses.Counts(); {
	case all != nil:
		given = all[0]
		slices.SortFunc(given, func(a, b coinbet.Count) int { return cmp.Compare(a.Loss, b.Loss) })
	case losses.Binary():
		ones := int(math.Round(losses.Means()[0] * float64(losses.N())))
		given = []coinbet.Count{{Loss: 0, Count: losses.N() - ones}, {Loss: 1, Count: ones}}
	default:
		values, err := losses.Column(0)
		return tally(values), err
	}
	for _, c := range given {
		counts = addCount(counts, c)
	}
	return counts, nil
}

func (c column) mean() float64 {
	var sum exact.Sum
	for _, count := range c.counts {
		sum.Add(count.Loss * float64(count.Count))
	}
	return sum.Value() / float64(c.n)
}

// game counts the losses of 1 as hits.
func (c column) game() Game {
	if last := c.counts[len(c.counts)-1]; last.Loss == 1 {
		return Game{Hits: last.Count, Throws: c.n}
	}
	return Game{Throws: c.n}
}

func concentration(r radius) formula {
	return func(_ context.Context, c column, l level) (Interval, error) { return around(c.mean(), c.n, l, r), nil }
}

func exactBinomial(_ context.Context, c column, l level) (Interval, error) {
	return clopperPearson(float64(c.game().Hits), float64(c.n), l), nil
}

func meanInCorridor(_ context.Context, c column, l level) (Interval, error) {
	lower, upper := corridor(c.counts, c.n, l).meanEnds()
	return l.interval(lower, upper, coinbet.FixedN), nil
}

func bayesian(name string, prior Prior) coinbet.Method {
	return binary(method(name, coinbet.Bayesian, lecture, func(_ context.Context, c column, l level) (Interval, error) {
		posterior, err := Bayes(c.game(), prior)
		if err != nil {
			return Interval{}, err
		}
		i := posterior.credible(l)
		if prior.Low > 0 {
			i.Warnings = []string{name + " is for the π game alone: its prior puts the mean between 0.7852 and 0.7858, whatever the losses are"}
		}
		return i, nil
	}))
}

const defaultResamples = 9999

func bootstrapped(r rule) formula {
	return func(ctx context.Context, c column, l level) (Interval, error) {
		mean, draws := c.resampler()
		// A value's influence on the mean is the value itself, so BCa needs no jackknife.
		b := Resampling{Estimate: mean, acceleration: func() (float64, error) { return acceleration(c.counts, mean), nil }}
		if err := b.replicate(ctx, cmp.Or(c.req.Tuning.Resamples, defaultResamples), c.req.Seed, draws); err != nil {
			return Interval{}, err
		}
		i, err := r(b, l)
		if errors.Is(err, errOneSided) {
			return Interval{Upper: 1, Warnings: []string{err.Error()}}, nil
		}
		return i, err
	}
}

// rowsPerBinomial is how many rows can be drawn in the time of one binomial number.
const rowsPerBinomial = 64

// resampler also returns the sample's mean, summed as a resample's is, so that equal ones tie.
// Where the values are few it draws their counts, and the work does not grow with n.
func (c column) resampler() (mean float64, r resampler) {
	if len(c.counts)*rowsPerBinomial <= c.n {
		return c.mean(), resampler{len(c.counts) * rowsPerBinomial, parallel.For, c.drawCounts}
	}
	rows := make([]float64, 0, c.n)
	for _, count := range c.counts {
		for range count.Count {
			rows = append(rows, count.Loss)
		}
	}
	return exact.Total(rows) / float64(c.n), resampler{c.n, parallel.For, func(stream *pinned.Stream) float64 {
		var sum exact.Sum
		for range rows {
			sum.Add(rows[stream.Index(len(rows))])
		}
		return sum.Value() / float64(c.n)
	}}
}

// drawCounts returns the mean of a multinomial resample, which it draws as a chain of binomials.
func (c column) drawCounts(stream *pinned.Stream) float64 {
	var sum exact.Sum
	toDraw, rest := c.n, c.n
	for _, count := range c.counts {
		taken := toDraw
		if count.Count < rest && toDraw > 0 {
			taken = int(distuv.Binomial{N: float64(toDraw), P: float64(count.Count) / float64(rest), Src: stream}.Rand())
		}
		sum.Add(count.Loss * float64(taken))
		toDraw, rest = toDraw-taken, rest-count.Count
	}
	return sum.Value() / float64(c.n)
}
