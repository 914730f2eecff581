package classic

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Resampling is a statistic's bootstrap distribution. Bootstrap makes one.
// Its intervals are asymptotic: at a finite n they may miss far more often than δ.
type Resampling struct {
	// Estimate is the statistic of the sample itself.
	Estimate float64
	// Replicates holds the statistic of each resample, in rising order.
	Replicates []float64

	// acceleration is BCa's a. It is NaN where the jackknife values are all equal.
	acceleration func() (float64, error)
}

// Bootstrap computes a statistic on that many resamples.
// Each is as long as the sample, and drawn from it with replacement. The statistic may reorder its sample, but must
// not keep it. Mean, Median and StandardDeviation come compiled, which is far quicker than a function of a notebook cell.
func Bootstrap(sample []float64, statistic func(sample []float64) float64, resamples int, seed uint64) (Resampling, error) {
	if err := checkSample(sample); err != nil {
		return Resampling{}, err
	}
	if statistic == nil {
		return Resampling{}, errors.New("the statistic is nil: give one such as classic.Mean")
	}
	sample = slices.Clone(sample)
	scratch := slices.Clone(sample)
	b := Resampling{Estimate: statistic(scratch)}
	b.acceleration = func() (float64, error) { return jackknife(sample, statistic) }
	if !finite(b.Estimate) {
		return Resampling{}, fmt.Errorf("the statistic of the sample is %v; it must be a finite number", b.Estimate)
	}
	ctx, release := host.Attach(context.Background())
	defer release()
	inTurn := func(count int, task func(int)) { // a user's statistic need not be safe for concurrent use
		for i := range count {
			task(i)
		}
	}
	err := b.replicate(ctx, resamples, seed, resampler{len(sample), inTurn, func(stream *pinned.Stream) float64 {
		for i := range scratch {
			scratch[i] = sample[stream.Index(len(sample))]
		}
		return statistic(scratch)
	}})
	if err != nil {
		return Resampling{}, err
	}
	return b, nil
}

// A resampler gives the statistic of one resample with draw, in about that many steps. loop runs the resamples.
type resampler struct {
	steps int
	loop  func(count int, task func(int))
	draw  func(*pinned.Stream) float64
}

// shownSteps is the work from which a bootstrap shows its progress.
const shownSteps = 1e9

// replicate gives each resample its own stream, so that their order does not matter.
//
// Under one seed the streams all differ, which is all that an interval needs. Two small seeds i and j share one:
// resample i of seed j is resample j of seed i. pinned.Child would avoid that, but change every stored run's ends.
func (b *Resampling) replicate(ctx context.Context, resamples int, seed uint64, r resampler) error {
	if err := checkListed(resamples, "resamples"); err != nil {
		return err
	}
	advance := func(int64) {}
	if float64(resamples)*float64(r.steps) >= shownSteps {
		bar := host.Start(ctx, "resamples", int64(resamples))
		defer bar.Finish()
		advance = bar.Add
	}
	b.Replicates = make([]float64, resamples)
	r.loop(resamples, func(i int) {
		if ctx.Err() == nil {
			b.Replicates[i] = r.draw(pinned.New(seed, uint64(i)))
			advance(1)
		}
	})
	if i := slices.IndexFunc(b.Replicates, func(x float64) bool { return !finite(x) }); i >= 0 {
		return fmt.Errorf("the statistic of resample %d is %v; it must be a finite number, also where values repeat",
			i+1, b.Replicates[i])
	}
	slices.Sort(b.Replicates)
	return ctx.Err()
}

// jackknife returns the acceleration from the statistic of the sample less each value in turn.
func jackknife(sample []float64, statistic func(sample []float64) float64) (float64, error) {
	ctx, release := host.Attach(context.Background())
	defer release()
	values, scratch := make([]float64, len(sample)), make([]float64, 0, len(sample))
	for i := range sample {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if values[i] = -statistic(append(append(scratch[:0], sample[:i]...), sample[i+1:]...)); !finite(values[i]) {
			return 0, fmt.Errorf("BCa needs the statistic of the sample without value %d, which is not finite: "+
				"use the percentile interval", i+1)
		}
	}
	return acceleration(tally(values), Mean(values)), nil
}

// acceleration returns Σ d³ / (6 (Σ d²)^1.5), with d the influence values less their mean.
func acceleration(influence []coinbet.Count, mean float64) float64 {
	if len(influence) == 1 {
		return math.NaN()
	}
	scale := influence[len(influence)-1].Loss - influence[0].Loss // keeps the cubes in range
	var squares, cubes float64
	for _, c := range influence {
		d := (c.Loss - mean) / scale
		squares += float64(c.Count) * d * d
		cubes += float64(c.Count) * d * d * d
	}
	return cubes / (6 * math.Pow(squares, 1.5))
}

// Percentile returns the replicates' quantiles at δ/2 and 1 − δ/2.
// Quantiles interpolate linearly, as NumPy's do by default.
func (b Resampling) Percentile(delta float64) (Interval, error) {
	return b.checked(delta, Resampling.percentile)
}

// Basic returns the percentile interval, reflected about the estimate.
func (b Resampling) Basic(delta float64) (Interval, error) { return b.checked(delta, Resampling.basic) }

// BCa returns the percentile interval at levels that are corrected for bias and for skew. It computes
// the statistic once more for each value of the sample. It is an error if the replicates lie on one
// side of the estimate, as those of a minimum do.
func (b Resampling) BCa(delta float64) (Interval, error) { return b.checked(delta, Resampling.bca) }

// A rule makes an interval from a bootstrap distribution.
type rule func(Resampling, level) (Interval, error)

func (b Resampling) checked(delta float64, r rule) (Interval, error) {
	if b.acceleration == nil || len(b.Replicates) == 0 {
		return Interval{}, errors.New("there are no resamples: make them with classic.Bootstrap")
	}
	l, err := bothEnds(delta)
	if err != nil {
		return Interval{}, err
	}
	return r(b, l)
}

func (b Resampling) constant() bool { return b.Replicates[0] == b.Replicates[len(b.Replicates)-1] }

// between returns the interval between two quantiles.
func (b Resampling) between(low, high float64, l level) (Interval, error) {
	i, count := l.interval(quantile(b.Replicates, low), quantile(b.Replicates, high), coinbet.Asymptotic), float64(len(b.Replicates))
	switch {
	case l.tail()*count < 1:
		return i, notice.Refuse("too-few-resamples", "%v resamples cannot reach δ = %v, so the bootstrap interval would be too "+
			"narrow: %s must be at least 2/δ, or 1/δ for one end", count, l.delta, optionResamples)
	case b.constant():
		i.Notices = []coinbet.Notice{notice.ForReader("constant-resamples",
			"every resample gave the same value, so the bootstrap interval is a point and says nothing of the error")}
	case min(low, 1-high)*count < 1:
		i.Notices = []coinbet.Notice{notice.ForReader("extreme-resample",
			"BCa's correction reaches past the most extreme resample, which stands in for that end")}
	}
	return i, nil
}

var optionResamples = notice.Option{Go: "the number of resamples", Flag: "resamples"}

func (b Resampling) percentile(l level) (Interval, error) { return b.between(l.tail(), 1-l.tail(), l) }

func (b Resampling) basic(l level) (Interval, error) {
	i, err := b.percentile(l)
	i.Lower, i.Upper = 2*b.Estimate-i.Upper, 2*b.Estimate-i.Lower
	return i, err
}

var errOneSided = errors.New("BCa is undefined here: the resamples' statistics lie on one side of the sample's, " +
	"as those of a minimum or maximum do, or of too few resamples")

func (b Resampling) bca(l level) (Interval, error) {
	if b.constant() {
		return b.percentile(l)
	}
	count := len(b.Replicates)
	below := sort.SearchFloat64s(b.Replicates, b.Estimate)
	notAbove := sort.Search(count, func(i int) bool { return b.Replicates[i] > b.Estimate })
	if below == 0 || notAbove == count {
		return Interval{}, errOneSided
	}
	a, err := b.acceleration()
	if err != nil {
		return Interval{}, err
	}
	var notices []coinbet.Notice
	if math.IsNaN(a) {
		a, notices = 0, []coinbet.Notice{notice.ForReader("no-skew",
			"leaving out one value never changes the statistic, so BCa makes no correction for skew")}
	}
	bias := distuv.UnitNormal.Quantile(float64(below+notAbove) / float64(2*count)) // ties count half
	corrected := func(z float64) float64 {
		if z += bias; a*z < 1 && finite(z) {
			z = bias + z/(1-a*z)
		} else { // at or past the formula's pole
			z *= math.Inf(1)
		}
		return distuv.UnitNormal.CDF(z)
	}
	z := distuv.UnitNormal.Quantile(l.tail())
	i, err := b.between(corrected(z), corrected(-z), l)
	i.Notices = append(i.Notices, notices...)
	return i, err
}

// String gives the estimate and its bootstrap standard error.
func (b Resampling) String() string {
	return fmt.Sprintf("%.6g, with a standard error of %.3g from %d resamples",
		b.Estimate, StandardDeviation(b.Replicates), len(b.Replicates))
}
