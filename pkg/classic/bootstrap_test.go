package classic_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// The data and the figures are those of R's boot, as SciPy's tests quote them.
var skewed = []float64{10, 12, 12.5, 12.5, 13.9, 15, 21, 22, 23, 34, 50, 81, 89, 121, 134, 213}

func TestBootstrapAgreesWithR(t *testing.T) {
	b := must(classic.Bootstrap(skewed, classic.Mean, 1e6, 1))
	var rows [][]float64
	for _, x := range skewed {
		rows = append(rows, []float64{x})
	}
	losses := must(coinbet.FromScaled(rows, 0, 256))
	for name, c := range map[string]struct {
		plain        classic.Interval
		lower, upper float64
	}{
		"bootstrap-basic":      {must(b.Basic(0.05)), 23.77, 79.12},
		"bootstrap-percentile": {must(b.Percentile(0.05)), 28.86, 84.21},
		"bootstrap-bca":        {must(b.BCa(0.05)), 32.31, 91.43},
	} {
		near(t, name+" lower", c.plain.Lower, c.lower, 0.005*c.lower)
		near(t, name+" upper", c.plain.Upper, c.upper, 0.005*c.upper)
		r := must(must(methods.Lookup(name)).Bound(losses,
			coinbet.Request{Delta: 0.05, Seed: 1, Tuning: coinbet.Tuning{Resamples: 1e6}}))
		near(t, name+" as a method, lower", r.Lower, c.plain.Lower, 1e-9)
		near(t, name+" as a method, upper", r.Upper, c.plain.Upper, 1e-9)
	}
}

func TestQuantilesAreNumPysDefault(t *testing.T) {
	b := must(classic.Bootstrap(skewed, classic.Mean, 4, 1))
	b.Replicates = []float64{1, 2, 4, 8}
	i := must(b.Percentile(0.5))
	near(t, "the first quartile", i.Lower, 1.75, 0)
	near(t, "the third quartile", i.Upper, 5, 0)
	near(t, "the median", classic.Median([]float64{8, 1, 4, 2}), 3, 0)
}

func warns(i classic.Interval, code string) bool {
	return slices.ContainsFunc(i.Notices, func(n coinbet.Notice) bool { return n.Code == code })
}

func TestDegenerateBootstraps(t *testing.T) {
	equal := must(must(classic.Bootstrap(slices.Repeat([]float64{0.1}, 35), classic.Mean, 999, 1)).BCa(0.05))
	if equal.Width() != 0 || !warns(equal, "constant-resamples") {
		t.Errorf("35 equal values give %v", equal)
	}
	if _, err := must(classic.Bootstrap(skewed, slices.Min, 999, 1)).BCa(0.05); err == nil ||
		!strings.Contains(err.Error(), "minimum") {
		t.Errorf("BCa of a minimum gives %v", err)
	}
	tied := must(must(classic.Bootstrap([]float64{1, 2, 3, 3, 3, 4, 5}, classic.Median, 999, 1)).BCa(0.05))
	if !tied.Contains(3) || !warns(tied, "no-skew") {
		t.Errorf("a median among ties gives %v", tied)
	}
	for _, delta := range []float64{1e-4, 1e-300, 5e-324} {
		b := must(classic.Bootstrap(skewed, classic.Mean, 999, 1))
		if _, err := b.BCa(delta); notice.Of(err).Code != "too-few-resamples" {
			t.Errorf("δ = %g gives %v", delta, err)
		}
	}
}

func TestAStatisticMayReorderItsArgument(t *testing.T) {
	sample := []float64{5, 3, 9, 1, 7, 2, 8}
	inPlace := must(classic.Bootstrap(sample, func(x []float64) float64 { slices.Sort(x); return x[len(x)/2] }, 500, 3))
	if sample[0] != 5 || !slices.Equal(inPlace.Replicates,
		must(classic.Bootstrap(sample, classic.Median, 500, 3)).Replicates) {
		t.Errorf("sorting in place changed the sample to %v, or the replicates", sample)
	}
}
