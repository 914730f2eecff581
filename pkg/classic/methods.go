package classic

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/internal/notice"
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
		concentration("chebyshev", lecture, chebyshevRadius),
		concentration("hoeffding", "Hoeffding (1963)", hoeffdingRadius),
		binary(method("clopper-pearson", coinbet.FixedN, "Clopper and Pearson (1934)", onColumn(exactBinomial))),
		Gaffke,
		orderStatistics,
		method("dkw", coinbet.FixedN, "Dvoretzky, Kiefer and Wolfowitz (1956); Massart (1990)", onColumn(meanInCorridor)),
		bayesian("bayes-uniform", UniformPi),
		bayesian("bayes-square", UniformPiSquared),
		bayesian("bayes-root", UniformRootPi),
		special(bayesian("bayes-archimedes", Archimedes)),
		bootstrap("bootstrap-percentile", "Efron (1979)", Resampling.percentile),
		bootstrap("bootstrap-basic", "Davison and Hinkley (1997)", Resampling.basic),
		bootstrap("bootstrap-bca", "Efron (1987)", Resampling.bca),
	}
}

// A formula gives a claim's interval.
type formula func(ctx context.Context, c coinbet.Claim) (Interval, error)

func method(name string, guarantee coinbet.Guarantee, source string, f formula) coinbet.Method {
	return coinbet.Method{
		Name: name, Version: 1, Guarantee: guarantee, Source: source,
		Needs: coinbet.Needs{OneHypothesis: true}, Deterministic: true,
		Compute: func(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
			i, err := f(ctx, c)
			return coinbet.Proof{Lower: i.Lower, Upper: i.Upper, Notices: i.Notices}, err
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

func levelOf(c coinbet.Claim) level { return level{c.Delta, c.Request.Side} }

// A column is the losses of one hypothesis, as their distinct values in rising order.
type column struct {
	counts []coinbet.Count
	n      int
}

func columnOf(losses *coinbet.Losses) (column, error) {
	c, given := column{n: losses.N()}, knownCounts(losses, 0)
	if given == nil {
		values, err := losses.Column(0)
		c.counts = tally(values)
		return c, err
	}
	slices.SortFunc(given, func(a, b coinbet.Count) int { return cmp.Compare(a.Loss, b.Loss) })
	for _, count := range given {
		c.counts = addCount(c.counts, count)
	}
	return c, nil
}

// onColumn makes a formula of one that needs only the losses and the level.
func onColumn(f func(column, level) (Interval, error)) formula {
	return func(_ context.Context, claim coinbet.Claim) (Interval, error) {
		c, err := columnOf(claim.Losses)
		if err != nil {
			return Interval{}, err
		}
		return f(c, levelOf(claim))
	}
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

// concentration makes a method that reads only the mean and n, so that it holds on a summary too.
func concentration(name, source string, r radius) coinbet.Method {
	onTable := onColumn(func(c column, l level) (Interval, error) { return around(c.mean(), c.n, l, r), nil })
	m := method(name, coinbet.FixedN, source, func(ctx context.Context, c coinbet.Claim) (Interval, error) {
		if c.Losses == nil {
			return around(c.Empirical, c.N, levelOf(c), r), nil
		}
		return onTable(ctx, c) // a table's Empirical has more roundings than around allows
	})
	m.Accepts = []coinbet.Kind{coinbet.TableInput, coinbet.SummaryInput}
	return m
}

func exactBinomial(c column, l level) (Interval, error) {
	return clopperPearson(float64(c.game().Hits), float64(c.n), l), nil
}

func meanInCorridor(c column, l level) (Interval, error) {
	lower, upper := corridor(c.counts, c.n, l).meanEnds()
	return l.interval(lower, upper, coinbet.FixedN), nil
}

func bayesian(name string, prior Prior) coinbet.Method {
	return binary(method(name, coinbet.Bayesian, lecture, onColumn(func(c column, l level) (Interval, error) {
		posterior, err := Bayes(c.game(), prior)
		if err != nil {
			return Interval{}, err
		}
		i := posterior.credible(l)
		if prior.Low > 0 {
			i.Notices = []coinbet.Notice{notice.ForReader("pi-prior", "%s is for the π game alone: "+
				"its prior puts the mean between 0.7852 and 0.7858, whatever the losses are", name)}
		}
		return i, nil
	})))
}

const defaultResamples = 9999

var resamplesOption = coinbet.Option{
	Name: "resamples", Help: "the `number` of bootstrap resamples (default 9999)", Whole: true,
}

func bootstrap(name, source string, r rule) coinbet.Method {
	m := method(name, coinbet.Asymptotic, source, func(ctx context.Context, claim coinbet.Claim) (Interval, error) {
		c, err := columnOf(claim.Losses)
		if err != nil {
			return Interval{}, err
		}
		mean, draws := c.resampler()
		// A value's influence on the mean is the value itself, so BCa needs no jackknife.
		b := Resampling{Estimate: mean, acceleration: func() (float64, error) { return acceleration(c.counts, mean), nil }}
		req := claim.Request
		if err := b.replicate(ctx, cmp.Or(req.Tuning.Resamples, defaultResamples), req.Seed, draws); err != nil {
			return Interval{}, err
		}
		i, err := r(b, levelOf(claim))
		if errors.Is(err, errOneSided) {
			return Interval{Upper: 1, Notices: []coinbet.Notice{notice.ForReader("bca-undefined", "%v", err)}}, nil
		}
		return i, err
	})
	m.Deterministic, m.Options = false, []coinbet.Option{resamplesOption}
	return m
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
