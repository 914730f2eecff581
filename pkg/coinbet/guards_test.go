package coinbet_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

func wantError(t *testing.T, err error, fragment string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), fragment) {
		t.Errorf("got the error %v, want one that says %q", err, fragment)
	}
}

func failure[T any](_ T, err error) error { return err }

func TestABadLossIsNamedWhereverItLies(t *testing.T) {
	const n, m = 77, 13
	vec.EachPath(func(path string) {
		for _, bad := range []float64{math.NaN(), -1e-300, math.Nextafter(1, 2), math.Inf(1), math.Inf(-1)} {
			for at := range n * m {
				values := slices.Repeat([]float64{0.5}, n*m)
				values[at] = bad
				found, ok := errors.AsType[*coinbet.LossError](failure(coinbet.FromMatrix(n, m, values)))
				if !ok || found.Row != at/m+1 || found.Column != at%m+1 {
					t.Fatalf("%s: %v at %d gave %v", path, bad, at, found)
				}
			}
		}
	})
}

func TestBadTables(t *testing.T) {
	wantError(t, failure(coinbet.FromRows(nil)), "empty")
	wantError(t, failure(coinbet.FromRows([][]float64{{}})), "empty")
	wantError(t, failure(coinbet.FromRows([][]float64{{0, 1}, {0}})), "ragged: row 2")
	wantError(t, failure(coinbet.FromMatrix(2, 2, make([]float64, 5))), "do not make")
	wantError(t, failure(coinbet.FromCounts([]coinbet.Count{{Count: 2}}, []coinbet.Count{{Count: 3}})), "ragged")
	wantError(t, failure(coinbet.FromCounts([]coinbet.Count{{Count: -2}})), "count 1")
	wantError(t, failure(coinbet.FromScaled([][]float64{{3}}, 0, 2)), "row 1, column 1")
	wantError(t, failure(coinbet.FromScaled([][]float64{{3}}, 4, 2)), "no range")
	wantError(t, failure(coinbet.Bound(nil, coinbet.Request{Delta: 0.05})), "no losses")
}

func TestBadRequests(t *testing.T) {
	losses, half := must(coinbet.FromRows([][]float64{{0, 0.5}, {0.2, 1}})), []float64{0.5, 0.5}
	for fragment, posterior := range map[string]coinbet.Posterior{
		"needs a prior":            {},
		"not negative":             coinbet.WithKL([]float64{1.5, -0.5}, 1),
		"sum to 1.002":             coinbet.WithKL([]float64{0.502, 0.5}, 1),
		"1 weights for 2":          coinbet.WithKL([]float64{1}, 1),
		"KL is -1":                 coinbet.WithKL(nil, -1),
		"KL is NaN":                coinbet.WithKL(nil, math.NaN()),
		"where the prior has none": coinbet.WithPrior(half, []float64{1, 0}),
		"not both":                 {Prior: half, Asserted: true},
		"not Asserted":             {Prior: half, KL: 3},
		"not valid on draws":       coinbet.Draws(1),
		"no prior over":            {Draws: true, Prior: half},
		"draws need the KL":        {Draws: true},
	} {
		wantError(t, failure(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: posterior})), fragment)
	}
	uniform := coinbet.WithPrior(nil, half)
	for _, delta := range []float64{0, -0.1, 1.01, 95, math.NaN()} {
		wantError(t, failure(coinbet.Bound(losses, coinbet.Request{Delta: delta, Posterior: uniform})), "must lie in (0, 1]")
	}
	wantError(t, failure(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: uniform, Side: "top"})),
		"both, upper or lower")
	wantError(t, failure(coinbet.Maurer.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: uniform, Running: true})),
		"not uniform over n")
	wantError(t, failure(coinbet.Grid(losses, coinbet.Request{Delta: 0.05, Posterior: uniform}, []int{3})), "only 2 rows")
}

func TestAPickedColumnPaysForThePool(t *testing.T) {
	picked := must(datasets.BreastCancerBrier().Select(3))
	wantError(t, failure(coinbet.Bound(picked, coinbet.Request{Delta: 0.05})), "20 columns")
	r := must(coinbet.Bound(picked, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}))
	if !(r.KL >= math.Log(20) && r.KL < math.Log(20)+1e-12) {
		t.Errorf("KL = %v, want ln 20", r.KL)
	}
}

func TestWarnings(t *testing.T) {
	pair, req := must(coinbet.FromRows([][]float64{{0, 0.5}, {0.2, 1}})), coinbet.Request{Delta: 0.05}
	sorted := must(coinbet.FromColumns(append(make([]float64, 500), slices.Repeat([]float64{1}, 500)...)))
	grid := func(losses *coinbet.Losses) coinbet.Results { return must(coinbet.Grid(losses, req, []int{250, 1000})) }
	bound := func(losses *coinbet.Losses, posterior coinbet.Posterior) coinbet.Results {
		return coinbet.Results{must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: posterior}))}
	}
	scaled := func(high float64) coinbet.Results {
		return bound(must(coinbet.FromScaled([][]float64{{0}, {3.25}}, 0, high)), coinbet.Posterior{})
	}
	for fragment, c := range map[string]struct{ warned, quiet coinbet.Results }{
		"coinbet.Draws":     {bound(pair, coinbet.WithKL(nil, 1)), bound(pair, coinbet.WithKL([]float64{0.5, 0.5}, 1))},
		"chosen before":     {grid(sorted), bound(pair, coinbet.WithPrior(nil, coinbet.Uniform(2)))},
		"Losses.Shuffled":   {grid(sorted), grid(must(sorted.Shuffled(1)))},
		"Description.Range": {scaled(3.25), scaled(4)},
	} {
		if !strings.Contains(c.warned.String(), fragment) || strings.Contains(c.quiet.String(), fragment) {
			t.Errorf("only the first should mention %q:\n%v\n%v", fragment, c.warned, c.quiet)
		}
	}
}

func TestTheCallersSlicesAreLeftAlone(t *testing.T) {
	weights := []float64{0.3004, 0.7}
	r := must(coinbet.Bound(must(coinbet.FromRows([][]float64{{0, 0.5}})),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(weights, 1)}))
	if weights[0] != 0.3004 || math.Abs(r.Weights()[0]-0.3004/1.0004) > 1e-15 {
		t.Errorf("the caller has %v, and the result %v", weights, r.Weights())
	}
}

func TestARangeScalesTheInterval(t *testing.T) {
	req := coinbet.Request{Delta: 0.05}
	unit := must(coinbet.Bound(must(coinbet.FromColumns([]float64{0.25, 0.5, 0.75, 0.5})), req))
	scaled := must(coinbet.Bound(must(coinbet.FromScaled([][]float64{{0}, {2}, {4}, {2}}, -2, 6)), req))
	if err := errors.Join(sameEnds(scaled, 8*unit.Lower-2, 8*unit.Upper-2, 1e-12), coinbet.Verify(scaled)); err != nil ||
		scaled.Empirical != 2 {
		t.Error(scaled, err)
	}
}

func TestACancelledContextEndsTheSolver(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 1)}
	if _, err := coinbet.CoinBetting.BoundContext(ctx, datasets.DigitsBrier(), req); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestVerifyRefusesWhatTheLossesDoNotProve(t *testing.T) {
	losses := datasets.BreastCancerBrier()
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}
	for _, m := range tableMethods() {
		for name, forge := range map[string]func(r *coinbet.Result){
			"upper end": func(r *coinbet.Result) { r.Upper -= 1e-9 },
			"lower end": func(r *coinbet.Result) { r.Lower += 1e-9 },
			"NaN end":   func(r *coinbet.Result) { r.Upper = math.NaN() },
			"δ":         func(r *coinbet.Result) { r.Delta, r.Request.Delta = 0.01, 0.01 },
			"KL":        func(r *coinbet.Result) { r.KL = 0.5 },
			"n":         func(r *coinbet.Result) { r.N++ },
			"weights":   func(r *coinbet.Result) { r.Request.Posterior.Weights = append(make([]float64, 19), 1) },
			"losses":    func(r *coinbet.Result) { r.Losses = datasets.BreastCancerErrors() },
		} {
			r := must(m.Bound(losses, req))
			if forge(&r); coinbet.Verify(r) == nil {
				t.Errorf("%s: a forged %s passed", m, name)
			}
		}
	}
	r := must(coinbet.Bound(losses, req))
	r.UpperCertificate.T[4] = -1e-3
	wantError(t, coinbet.Verify(r), "not negative")
	r.UpperCertificate = nil
	wantError(t, coinbet.Verify(r), "lies inside 1")
}
