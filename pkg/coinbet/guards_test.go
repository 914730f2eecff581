package coinbet_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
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
		wantError(t, failure(coinbet.Bound(losses, coinbet.Request{Delta: delta, Posterior: uniform})), "must lie in (0, 0.5]")
	}
	wantError(t, failure(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: uniform, Side: "top"})),
		"both, upper or lower")
	wantCode(t, failure(coinbet.Maurer.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: uniform, Running: true})),
		"fixed-n")
	wantError(t, failure(coinbet.Grid(losses, coinbet.Request{Delta: 0.05, Posterior: uniform}, []int{3})), "only 2 rows")
}

func TestAPickedColumnPaysForThePool(t *testing.T) {
	picked := must(datasets.BreastCancerBrier().Select(3))
	wantCode(t, failure(coinbet.Bound(picked, coinbet.Request{Delta: 0.05})), "needs-prior")
	r := must(coinbet.Bound(picked, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}))
	if !(r.KL >= math.Log(20) && r.KL < math.Log(20)+1e-12) {
		t.Errorf("KL = %v, want ln 20", r.KL)
	}
}

func TestLikelyMistakesAreRefusedUntilSettled(t *testing.T) {
	pair, one := must(coinbet.FromRows([][]float64{{0, 0.5}, {0.2, 1}})), must(coinbet.FromColumns([]float64{0.1, 0.2}))
	bound := func(losses *coinbet.Losses, req coinbet.Request) error {
		req.Delta = cmp.Or(req.Delta, 0.05)
		return failure(coinbet.Bound(losses, req))
	}
	for _, losses := range []*coinbet.Losses{pair, one} {
		wantCode(t, bound(losses, coinbet.Request{Posterior: coinbet.WithKL(nil, 1)}), "columns-unexplained")
		wantCode(t, bound(losses, coinbet.Request{Posterior: coinbet.WithKL(coinbet.Uniform(losses.M()), 1)}), "")
	}
	wantCode(t, bound(one, coinbet.Request{Delta: 0.95}), "delta-too-large")
	wantCode(t, bound(one, coinbet.Request{Delta: 0.5}), "")
	wantCode(t, failure(coinbet.Recorded(coinbet.Record{Method: "m", Source: "s", Delta: 0.95, Upper: new(0.1)})),
		"delta-too-large")
	for end, code := range map[float64]string{
		3.25: "range-from-data", 437: "range-from-data", math.Ln10: "range-from-data", -0.37: "range-from-data",
		-1: "", 5: "", 10: "", 0.5: "", 2.5: "", 12: "", 100: "", 255: "", 1024: "",
	} {
		low, high := min(0, end), max(0, end)
		reached := must(coinbet.FromScaled([][]float64{{end / 2}, {end}}, low, high))
		wantCode(t, bound(reached, coinbet.Request{}), code)
		wantCode(t, bound(reached, coinbet.Request{KnownRange: true}), "")
		wantCode(t, bound(must(coinbet.FromScaled([][]float64{{end / 2}}, low, high)), coinbet.Request{}), "")
		s := must(coinbet.NewSequence(coinbet.Mixture, 1, reached.Description(), atFivePercent))
		wantCode(t, s.Add(reached.Description().Range.Unit(end)), code)
	}
}

// What the release computed under a warning must still verify and replay.
func TestGuardsLeaveStoredRunsAlone(t *testing.T) {
	old := coinbet.Result{
		Input:   must(coinbet.FromScaled([][]float64{{1, 2}, {3.25, 0}}, 0, 3.25)).Input(),
		Request: coinbet.Request{Delta: 1, Posterior: coinbet.WithKL(nil, 1)},
	}
	if err := coinbet.Verify(must(coinbet.CoinBetting.Replay(t.Context(), old))); err != nil {
		t.Error(err)
	}
}

// Sorted either way, the first rows of a sample are no sample.
func TestSortedRowsMissAtMostDelta(t *testing.T) {
	const trials, n, mean = 100, 600, 0.3
	rng, misses := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	count := func(way string, missed bool) {
		if missed {
			misses[way]++
		}
	}
	for trial := range trials {
		rows := make([][]float64, n)
		for i := range rows {
			rows[i] = []float64{math.Floor(rng.Float64() + mean), math.Floor(rng.Float64() + mean)}
		}
		slices.SortFunc(rows, func(a, b []float64) int { return slices.Compare(a, b) * (trial%2*2 - 1) })
		both := must(coinbet.FromRows(rows))
		first := must(coinbet.FromColumns(must(both.Column(0))))
		for _, inOrder := range []bool{false, true} {
			req := coinbet.Request{Delta: 0.05, InOrder: inOrder}
			grid, err := coinbet.Grid(first, req, []int{50, 100})
			count(fmt.Sprint("grid ", inOrder), err != nil || !grid[0].Contains(mean) || !grid[1].Contains(mean))
			req.Running = true
			r, err := coinbet.Bound(first, req)
			count(fmt.Sprint("sequence ", inOrder), err != nil || !r.Contains(mean))
			if err == nil && (r.Description.Shuffle == nil) != notes(r, "in-order") {
				t.Fatalf("the order is not recorded: %+v", r)
			}
			c, err := coinbet.Compare(both, req)
			count(fmt.Sprint("compare ", inOrder), err != nil || c[0].Verdict != coinbet.Undecided)
		}
	}
	for _, way := range []string{"grid", "sequence", "compare"} {
		if byDefault, inOrder := misses[way+" false"], misses[way+" true"]; byDefault > 5 || inOrder < 50 {
			t.Errorf("%s missed %d of %d times by default, and %d times in order", way, byDefault, trials, inOrder)
		}
	}
	sorted := must(coinbet.FromColumns(append(make([]float64, 500), slices.Repeat([]float64{1}, 500)...)))
	wantCode(t, failure(coinbet.Grid(sorted, coinbet.Request{Delta: 0.05, InOrder: true}, []int{250, 1000})), "sorted-rows")
}

func TestAMeansIntervalCannotBeCalledAMedian(t *testing.T) {
	losses := must(coinbet.FromCounts([]coinbet.Count{{Loss: 0, Count: 900}, {Loss: 1, Count: 100}}))
	for _, target := range []coinbet.Target{
		{Name: "median"}, {Words: "median"}, {Name: "difference", Words: "median"}, {Parameters: coinbet.Facts{"level": "0.5"}},
	} {
		wantCode(t, failure(coinbet.Bound(must(losses.Described(coinbet.Description{Target: target})), atFivePercent)),
			"target-not-proven")
		r := must(coinbet.Bound(losses, atFivePercent))
		r.Description.Target = target
		wantCode(t, coinbet.Verify(r), "target-not-proven")
	}
}

func TestScoresNeedTheirDirection(t *testing.T) {
	for name, code := range map[string]string{
		"acc_good": "direction-needed", "metrics.exactMatch": "direction-needed", "F1": "direction-needed",
		"top1 Accuracy": "direction-needed", "pass@1": "direction-needed", "ndcg10": "direction-needed",
		"brier_score": "", "val_loss": "", "is_incorrect": "", "resnet50": "", "accelerated": "", "C=0.1": "",
	} {
		_, err := coinbet.Description{Names: []string{"a", name}}.Higher()
		wantCode(t, err, code)
		_, err = coinbet.Description{Reading: coinbet.Facts{"loss": name}}.Higher()
		wantCode(t, err, code)
		if higher, err := (coinbet.Description{Names: []string{name}, LowerIsBetter: true}).Higher(); higher || err != nil {
			t.Error(name, higher, err)
		}
	}
}

// The best posterior for the scores 1 − x is the best one for the losses x.
func TestOptimizeHonoursTheDirection(t *testing.T) {
	losses := datasets.BreastCancerErrors()
	var columns [][]float64
	for j := range losses.M() {
		columns = append(columns, must(losses.Column(j)))
		for i, x := range columns[j] {
			columns[j][i] = 1 - x
		}
	}
	scores := must(must(coinbet.FromColumns(columns...)).Described(coinbet.Description{HigherIsBetter: true}))
	for _, m := range []coinbet.Method{coinbet.CoinBetting, coinbet.Mixture} {
		want := must(m.Optimize(t.Context(), losses, coinbet.Uniform(20), 0.05, coinbet.Upper))
		if got := must(m.Optimize(t.Context(), scores, coinbet.Uniform(20), 0.05, coinbet.Lower)); math.Abs(1-got.Lower-want.Upper) > 2e-9 {
			t.Errorf("%s: got %v, want %v", m, got.Lower, 1-want.Upper)
		}
		wantCode(t, failure(m.Optimize(t.Context(), scores, coinbet.Uniform(20), 0.05, coinbet.Upper)), "wrong-side")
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
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(50), 1)}
	if _, err := coinbet.CoinBetting.BoundInput(ctx, datasets.DigitsBrier().Input(), req); !errors.Is(err, context.Canceled) {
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

func TestAnIgnoredRefusalGivesNoFigure(t *testing.T) {
	losses, _ := coinbet.Errors(3, 10)
	if r, _ := coinbet.Bound(losses, coinbet.Request{Delta: 0.95}); !math.IsNaN(r.Upper) || !math.IsNaN(r.Lower) {
		t.Errorf("got [%v, %v]", r.Lower, r.Upper)
	}
}
