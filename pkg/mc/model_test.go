package mc

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

func TestEveryMethodVerifiesAndRefusesAnInwardEnd(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(300) {
		n, draws, power := 1+rng.IntN(80), 1+rng.IntN(70), math.Exp(8*rng.Float64()-4)
		values := make([]float64, n*draws)
		for i := range values {
			if values[i] = math.Pow(rng.Float64(), power); seed%3 == 0 {
				values[i] = math.Round(values[i])
			}
		}
		losses := must(coinbet.FromMatrix(n, draws, values))
		req := coinbet.Request{
			Seed: seed, Delta: []float64{0.05, 0.05, 1, 1e-300, 5e-324}[rng.IntN(5)],
			Posterior: coinbet.Draws([]float64{0, 2, 50, math.Inf(1)}[rng.IntN(4)]),
			Side:      []coinbet.Side{coinbet.Both, coinbet.Upper, coinbet.Lower}[rng.IntN(3)],
		}
		for _, m := range Methods() {
			r := must(m.Bound(losses, req))
			if err := m.Verify(t.Context(), r); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, m, err)
			}
			for _, c := range []*coinbet.Certificate{r.LowerCertificate, r.UpperCertificate} {
				if c != nil && (c.Stop == coinbet.Stalled || math.IsNaN(c.Eta+c.Gap+c.Outer)) {
					t.Fatalf("seed %d, %s: %+v", seed, m, c)
				}
			}
			if r.Upper -= 1e-8; m.Verify(t.Context(), r) == nil {
				t.Fatalf("seed %d, %s: an inward end passed", seed, m)
			}
		}
	}
}

func TestVerifyRefusesAnotherPilotOrSplit(t *testing.T) {
	for name, forge := range map[string]func(*coinbet.Result){
		"pilot": func(r *coinbet.Result) { r.MonteCarlo.Pilot[0]++ },
		"split": func(r *coinbet.Result) { r.MonteCarlo.DeltaData = 0.05 },
		"η":     func(r *coinbet.Result) { r.UpperCertificate.Eta = -1 },
	} {
		r := must(appendixB(1, 32, 256).Bound(Dual, coinbet.Request{Delta: 0.05}))
		if forge(&r); Dual.Verify(t.Context(), r) == nil {
			t.Errorf("a forged %s passed", name)
		}
	}
}

// With the first columns as the pilot, or as a block, a table sorted by loss would miss every time.
func TestColumnsSortedByLossStillCover(t *testing.T) {
	const n, draws = 2000, 2048
	rng := rand.New(rand.NewPCG(2, 2))
	means := make([]float64, draws)
	for j := range means {
		means[j] = math.Pow(rng.Float64(), 9) // the mean is 0.1
	}
	slices.Sort(means)
	slices.Reverse(means)
	counts := make([][]coinbet.Count, draws)
	for j, mean := range means {
		counts[j] = []coinbet.Count{{Loss: mean, Count: n}}
	}
	for _, m := range []coinbet.Method{Dual, Algorithm1} {
		r := must(m.Bound(must(coinbet.FromCounts(counts...)), coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(0)}))
		if err := m.Verify(t.Context(), r); err != nil || !r.Contains(0.1) || r.Width() > 0.25 {
			t.Error(r, err)
		}
	}
}

func TestOneDrawAtATimeGivesTheTablesInterval(t *testing.T) {
	model := appendixB(3, 1030, 4100)
	losses := must(model.Losses(7))
	for _, m := range []coinbet.Method{Dual, NestedKL, Algorithm2} {
		streamed := must(model.Bound(m, coinbet.Request{Delta: 0.05, Seed: 7}))
		whole := must(m.Bound(losses, streamed.Request))
		near(t, m.Name+"'s lower end", streamed.Lower, whole.Lower, 1e-9)
		near(t, m.Name+"'s upper end", streamed.Upper, whole.Upper, 1e-9)
		if err := model.Verify(streamed); err != nil || streamed.Losses != nil || streamed.Fingerprint == "" {
			t.Errorf("%s: %v; losses %v, fingerprint %q", m, err, streamed.Losses, streamed.Fingerprint)
		}
		if streamed.Lower += 1e-8; model.Verify(streamed) == nil {
			t.Errorf("%s: an inward end passed", m)
		}
	}
}

func TestSameBitsAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []coinbet.Result
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		r := must(appendixB(4, 1030, 4100).Bound(Dual, coinbet.Request{Delta: 0.05, Seed: 1}))
		r.Elapsed = 0
		results = append(results, r)
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Errorf("%v\n%v", results[0], results[1])
	}
}

func TestCancellingStopsTheDraws(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	model := appendixB(5, 10_000, 1_000_000)
	model.Sampler = func(*rand.Rand) []float64 { cancel(); return []float64{0} }
	if _, err := model.BoundContext(ctx, Dual, coinbet.Request{Delta: 0.05}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadModelsAndRequests(t *testing.T) {
	for fragment, spoil := range map[string]func(*Model, *coinbet.Method, *coinbet.Request){
		"needs a Sampler":    func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.Sampler = nil },
		"Draws is 0":         func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.Draws = 0 },
		"KL is -1":           func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.KL = -1 },
		"row 1, column 1":    func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.Loss = ZeroOne },
		"not valid on draws": func(_ *Model, m *coinbet.Method, _ *coinbet.Request) { *m = coinbet.CoinBetting },
		"its own posterior":  func(_ *Model, _ *coinbet.Method, r *coinbet.Request) { r.Posterior = coinbet.Draws(9) },
		"pilot of 64":        func(_ *Model, _ *coinbet.Method, r *coinbet.Request) { r.Tuning.Pilot = 64 },
		"share of δ is 1":    func(_ *Model, _ *coinbet.Method, r *coinbet.Request) { r.Tuning.MonteCarloShare = 1 },
		"not uniform over n": func(_ *Model, _ *coinbet.Method, r *coinbet.Request) { r.Running = true },
	} {
		model, method, req := appendixB(6, 8, 64), Dual, coinbet.Request{Delta: 0.05}
		spoil(&model, &method, &req)
		if _, err := model.Bound(method, req); err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got %v, want %q", err, fragment)
		}
	}
}

func TestCompiledLosses(t *testing.T) {
	data, losses := [][]float64{{math.Log(3), 1}, {math.Log(3), 0}, {0, -1}}, make([]float64, 3)
	if ZeroOne([]float64{1}, data, losses); !slices.Equal(losses, []float64{0, 1, 1}) {
		t.Errorf("ZeroOne gave %v", losses)
	}
	Brier([]float64{1}, data, losses)
	for i, want := range []float64{1.0 / 16, 9.0 / 16, 1.0 / 4} {
		near(t, "a Brier loss", losses[i], want, 1e-15)
	}
	EachExample(func(theta, example []float64) float64 { return theta[0] * example[1] })([]float64{2}, data, losses)
	if !slices.Equal(losses, []float64{2, 0, -2}) {
		t.Errorf("EachExample gave %v", losses)
	}
}
