package classic_test

import (
	"encoding/json"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", what, got, want, tolerance)
	}
}

// references holds figures from mpmath, which testdata/reference.py writes.
type references struct {
	ClopperPearson []struct {
		Hits, N      int
		Delta        float64
		Lower, Upper *big.Rat
	}
	Bayes []struct {
		Hits, N, Prior            int
		Delta, Lower, Upper, Mean float64
	}
}

func reference(t *testing.T) (r references) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &r); err != nil || len(r.Bayes) == 0 {
		t.Fatalf("no reference figures: %v", err)
	}
	return r
}

func TestChebyshevGivesTheLecturesInterval(t *testing.T) {
	i := must(classic.Chebyshev(classic.Game{Hits: 4, Throws: 6}.Mean(), 6, 0.32))
	half := 4.0/6 - i.Lower
	near(t, "the half-width", half, 0.360844, 5e-7)
	near(t, "the lower end for π", i.Pi().Lower, 1.2233, 5e-5)
	near(t, "the upper end before clipping", 4*(4.0/6+half), 4.1100, 5e-5)
	near(t, "the upper end for π", i.Pi().Upper, 4, 0)
}

func TestHoeffding(t *testing.T) {
	i := must(classic.Hoeffding(0.4, 1000, 0.05))
	near(t, "the lower end", i.Lower, 0.4-0.04294694083467375, 1e-14)
	near(t, "the upper end", i.Upper, 0.4+0.04294694083467375, 1e-14)
}

func TestClopperPearsonGivesPublishedFigures(t *testing.T) {
	for _, c := range []struct {
		hits, n                        int
		delta, lower, upper, tolerance float64
	}{
		{20, 100, 0.05, 0.1266555521019559, 0.2918426890886281, 1e-13},
		{5, 5, 0.05, 0.4781762498950185, 1, 1e-14},
		{0, 18, 0.01, 0, 0.25498502848277477, 1e-14},
		{18, 18, 0.01, 1 - 0.25498502848277477, 1, 1e-14},
		{0, 1000, 1e-7, 0, 0.0166707224, 1e-10},
		{0, 1000, 1e-6, 0, 0.0144, 5e-5}, // a tail of 5e-7, where gonum's inverse gives about 1
	} {
		i := must(classic.ClopperPearson(c.hits, c.n, c.delta))
		near(t, "the lower end", i.Lower, c.lower, c.tolerance)
		near(t, "the upper end", i.Upper, c.upper, c.tolerance)
	}
}

func TestClopperPearsonLiesJustOutsideTheExactEnds(t *testing.T) {
	for _, c := range reference(t).ClopperPearson {
		// A new request cannot have the reference's δ = 1, but a stored one can.
		stored := coinbet.Result{Input: counted(c.Hits, c.N).Input(), Request: coinbet.Request{Delta: c.Delta}}
		i := must(must(methods.Lookup("clopper-pearson")).Replay(t.Context(), stored))
		if new(big.Rat).SetFloat64(i.Lower).Cmp(c.Lower) > 0 || new(big.Rat).SetFloat64(i.Upper).Cmp(c.Upper) < 0 {
			t.Errorf("%d of %d at δ = %g: [%v, %v] is too narrow", c.Hits, c.N, c.Delta, i.Lower, i.Upper)
		}
		lower, _ := c.Lower.Float64()
		upper, _ := c.Upper.Float64()
		near(t, "the lower end", i.Lower, lower, 1e-10*lower+1e-320)
		near(t, "the upper end", i.Upper, upper, 1e-10*upper)
	}
}

// At half of n the normal approximation is good to 1/n. gonum's incomplete beta function fails here.
func TestClopperPearsonAtHugeN(t *testing.T) {
	for n, excess := range map[int]float64{1e7: 1e-3, 1e9: 1e-4, 1 << 53: 0.05} {
		i := must(classic.ClopperPearson(n/2, n, 0.05))
		if ratio := i.Width() / (1.959963984540054 / math.Sqrt(float64(n))); !(ratio >= 1 && ratio <= 1+excess) {
			t.Errorf("at n = %d the width is %v times the normal one", n, ratio)
		}
	}
}

func TestClopperPearsonRisesWithTheHits(t *testing.T) {
	var previous classic.Interval
	for _, hits := range []int{0, 10, 100, 1000} {
		i := must(classic.ClopperPearson(hits, 1e5, 1e-11))
		if i.Upper <= previous.Upper || hits > 0 && i.Lower <= previous.Lower {
			t.Errorf("%d hits give %v, after %v", hits, i, previous)
		}
		previous = i
	}
}

func TestEachEndMissesAtMostItsShareOfDelta(t *testing.T) {
	const n, delta = 25, 0.1
	var intervals []classic.Interval
	for hits := range n + 1 {
		intervals = append(intervals, must(classic.ClopperPearson(hits, n, delta)))
	}
	for _, at := range intervals[:n] {
		p, missed := math.Nextafter(at.Upper, 1), 0.0 // just past an end, where misses peak
		for hits, i := range intervals {
			if i.Upper < p {
				missed += distuv.Binomial{N: n, P: p}.Prob(float64(hits))
			}
		}
		if missed > delta/2 || missed < delta/2-1e-9 {
			t.Errorf("at p = %v the upper end misses with probability %v", p, missed)
		}
	}
}

func TestCorridor(t *testing.T) {
	sample := []float64{3, 1, 2, 2, 5, 4, 2, 3}
	c := must(classic.DKW(sample, 0.5))
	epsilon := math.Sqrt(math.Log(4) / 16)
	for x, want := range map[float64]float64{0.9: 0, 1: 0.125, 2: 0.5, 2.5: 0.5, 5: 1, 9: 1} {
		cdf, lower, upper := c.At(x)
		near(t, "the CDF", cdf, want, 0)
		near(t, "the lower edge", lower, max(0, want-epsilon), 1e-14)
		near(t, "the upper edge", upper, min(1, want+epsilon), 1e-14)
	}
	if len(c.X) != 5 || sample[0] != 3 {
		t.Errorf("X = %v, and the sample is now %v", c.X, sample)
	}
}

// For a continuous CDF the inequality is nearly sharp: SciPy's kstwo.sf(ε, 100) is 0.0918.
func TestCorridorMissesAsKolmogorovSays(t *testing.T) {
	const repetitions = 10000
	stream, sample, misses := pinned.New(1), make([]float64, 100), 0.0
	for range repetitions {
		for i := range sample {
			sample[i] = stream.Normal()
		}
		if !must(classic.DKW(sample, 0.1)).Contains(distuv.UnitNormal.CDF) {
			misses++
		}
	}
	near(t, "the miss rate", misses/repetitions, 0.0918, 0.0087)
}

func TestGame(t *testing.T) {
	near(t, "π", 4*must(classic.Play(1e6, 7)).Mean(), math.Pi, 0.006)
	hits := 0
	for _, p := range must(classic.Pebbles(1000, 7)) {
		if p.Hit != (math.Hypot(p.X, p.Y) < 1) {
			t.Fatalf("%+v is scored wrongly", p)
		}
		if p.Hit {
			hits++
		}
	}
	if game := must(classic.Play(1000, 7)); game.Hits != hits {
		t.Errorf("%v, but its pebbles show %d hits", game, hits)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadInputNamesItsCause(t *testing.T) {
	game := classic.Game{Hits: 4, Throws: 6}
	for want, err := range map[string]error{
		"δ (delta) is 0":           errorOf(classic.Hoeffding(0.5, 10, 0)),
		"δ (delta) is NaN":         errorOf(classic.ClopperPearson(1, 2, math.NaN())),
		"the mean is 3.14":         errorOf(classic.Chebyshev(3.14, 10, 0.1)),
		"n is 0":                   errorOf(classic.Chebyshev(0.5, 0, 0.1)),
		"7 hits in 6":              errorOf(classic.ClopperPearson(7, 6, 0.1)),
		"value 2 of the sample":    errorOf(classic.DKW([]float64{1, math.NaN()}, 0.1)),
		"the sample is empty":      errorOf(classic.Bootstrap(nil, classic.Mean, 10, 1)),
		"the statistic is nil":     errorOf(classic.Bootstrap([]float64{1}, nil, 10, 1)),
		"resamples is -1":          errorOf(classic.Bootstrap([]float64{1}, classic.Mean, -1, 1)),
		"statistic of the sample":  errorOf(classic.Bootstrap([]float64{1}, classic.StandardDeviation, 10, 1)),
		"there are no resamples":   errorOf(classic.Resampling{}.BCa(0.1)),
		"a game of 0 throws":       errorOf(classic.Play(0, 1)),
		"a prior needs":            errorOf(classic.Bayes(game, classic.Prior{})),
		"as classic.UniformPi has": errorOf(classic.Posterior{}.Interval(0.1)),
		"would take too long":      errorOf(classic.RejectionSample(classic.Game{Throws: 100}, classic.Archimedes, 1, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
