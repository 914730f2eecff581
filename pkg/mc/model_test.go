package mc

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

func TestEveryMethodVerifiesAndRefusesAnInwardEnd(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(rounds(100)) {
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
			r := must(m.Replay(t.Context(), coinbet.Result{Input: losses.Input(), Request: req})) // archives hold δ = 1
			if err := m.Verify(t.Context(), r); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, m, err)
			}
			spent := 0.0
			for _, part := range r.Parts {
				spent += part.Delta
			}
			near(t, m.Name+"'s parts' δ", min(1, spent), r.Delta, 1e-15*r.Delta+1e-322)
			for _, c := range []*coinbet.Certificate{r.LowerCertificate, r.UpperCertificate} {
				if c != nil && (c.Stop == "stalled" || math.IsNaN(c.Eta+c.Gap+c.Outer)) {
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
	for _, m := range []coinbet.Method{Dual, algorithm1} {
		r := must(m.Bound(must(coinbet.FromCounts(counts...)), coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(0)}))
		if err := m.Verify(t.Context(), r); err != nil || !r.Contains(0.1) || r.Width() > 0.25 {
			t.Error(r, err)
		}
	}
}

// rounds is more in CI.
func rounds(short int) int {
	if os.Getenv("CI") != "" {
		return 5 * short
	}
	return short
}

// tooLargeToKeep has just over maxKeptLosses losses, which are quick to compute.
func tooLargeToKeep() Model {
	model := appendixB(3, 1030, 4100)
	model.Loss = EachExample(func(theta, x []float64) float64 { return 1 / (1 + (theta[0]-x[0])*(theta[0]-x[0])) })
	return model
}

func TestOneDrawAtATimeGivesTheTablesInterval(t *testing.T) {
	model := tooLargeToKeep()
	losses := must(model.Losses(7))
	for _, m := range []coinbet.Method{Dual, Joint, NestedKL, algorithm2} {
		streamed := must(model.Bound(m, coinbet.Request{Delta: 0.05, Seed: 7}))
		whole := must(m.Bound(losses, streamed.Request))
		near(t, m.Name+"'s lower end", streamed.Lower, whole.Lower, 1e-9)
		near(t, m.Name+"'s upper end", streamed.Upper, whole.Upper, 1e-9)
		near(t, m.Name+"'s empirical loss", streamed.Empirical, whole.Empirical, 1e-14)
		if streamed.Losses != nil || streamed.Fingerprint == "" || streamed.Kind != "model" || streamed.Request.Seed != 7 {
			t.Errorf("%s: %#v", m, streamed)
		}
		if m.Verify(t.Context(), streamed) == nil {
			t.Errorf("%s: a result passed without its model", m)
		}
	}
}

// Verify draws one at a time whatever the size, so a small model tests it.
func TestAModelVerifiesItsOwnResultsAlone(t *testing.T) {
	model := appendixB(3, 70, 90)
	for _, m := range Methods() {
		r := must(model.Bound(m, coinbet.Request{Delta: 0.05, Seed: 7}))
		if err := model.Verify(r); err != nil {
			t.Errorf("%s: %v", m, err)
		}
		format1 := r // it has neither a kind nor parts
		format1.Losses, format1.Fingerprint, format1.Parts = nil, r.Losses.Hash(), nil
		if err := model.Verify(format1); err != nil && m.Name != Joint.Name {
			t.Errorf("%s, as format 1 stores it: %v", m, err)
		}
		inward, reseeded, fresher := r, r, model
		inward.Lower += 1e-8
		reseeded.Request.Seed++
		fresher.DrawEvery = 7
		if model.Verify(inward) == nil || model.Verify(reseeded) == nil || fresher.Verify(r) == nil {
			t.Errorf("%s: an inward end, another seed or another model passed", m)
		}
	}
}

// The ends and the fingerprint are what commit db4287d returns. The losses and their means are exact,
// so the fingerprint is the same on every processor.
func TestAStreamedModelKeepsItsReleasedResults(t *testing.T) {
	model := Model{KL: 2, Draws: 4100, Sampler: func(rng *rand.Rand) []float64 { return []float64{float64(rng.IntN(9))} }}
	model.Loss = EachExample(func(theta, x []float64) float64 { return float64(int(theta[0]*x[0])%5) / 4 })
	for i := range 1024 {
		model.Data = append(model.Data, []float64{float64(i)})
	}
	for _, c := range []struct {
		method       coinbet.Method
		lower, upper float64
	}{
		{Dual, 0.32282566397360174, 0.43679229680439813},
		{NestedKL, 0.29057633693817797, 0.472073518950679},
		{algorithm2, 0.2917830963489596, 0.47038090219478357},
	} {
		r := must(model.Bound(c.method, coinbet.Request{Delta: 0.05, Seed: 7}))
		near(t, c.method.Name+"'s lower end", r.Lower, c.lower, 1e-9)
		near(t, c.method.Name+"'s upper end", r.Upper, c.upper, 1e-9)
		if r.Fingerprint != "45650e178186bf17780c7cb12249d7a20cd0060f97ed53adc1ce5c6b1d91cf63" {
			t.Errorf("%s: the fingerprint is %s", c.method, r.Fingerprint)
		}
	}
}

func TestDrawEveryGivesEachBlockADrawOfItsOwn(t *testing.T) {
	const n, passes = 1000, 3
	model := Model{Data: make([][]float64, n), Draws: passes}
	model.Sampler = func(rng *rand.Rand) []float64 { return []float64{rng.Float64()} }
	model.Loss = EachExample(func(theta, _ []float64) float64 { return theta[0] })
	for _, every := range []int{1, 7, 300, n} {
		model.DrawEvery = every
		losses, draws := must(model.Losses(1)), map[float64]bool{}
		for pass := range passes {
			for block := range slices.Chunk(must(losses.Column(pass)), every) {
				if slices.Min(block) != slices.Max(block) || draws[block[0]] {
					t.Fatalf("B = %d: a block has several draws, or an earlier block's", every)
				}
				draws[block[0]] = true
			}
		}
		for _, m := range []coinbet.Method{Joint, NestedKL} {
			r := must(model.Bound(m, coinbet.Request{Delta: 0.05, Seed: 1}))
			if err := errors.Join(model.Verify(r), m.Verify(t.Context(), r)); err != nil || !r.Contains(0.5) {
				t.Errorf("B = %d: %v, %v", every, r, err)
			}
			if r.Losses.Hash() != losses.Hash() || r.Kind != passesInput.Name || r.Settings["draw_every"] != strconv.Itoa(every) {
				t.Errorf("B = %d: the result is of %q with %s", every, r.Kind, r.Settings)
			}
		}
	}
}

func TestPassesTooLargeToKeepGiveTheTablesInterval(t *testing.T) {
	model := tooLargeToKeep()
	model.DrawEvery, model.KL = 400, 300 // this KL makes the solver read the losses twice
	streamed := must(model.Bound(Joint, coinbet.Request{Delta: 0.05, Seed: 2, Side: coinbet.Upper}))
	whole := must(Joint.BoundInput(t.Context(), Passes(must(model.Losses(2)), 400), streamed.Request))
	near(t, "the upper end", streamed.Upper, whole.Upper, 1e-9)
	if err := model.Verify(streamed); err != nil || streamed.Losses != nil || streamed.Settings["draw_every"] != "400" {
		t.Errorf("%v; %#v", err, streamed)
	}
}

func TestSameBitsAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for every, m := range map[int]coinbet.Method{0: Dual, 100: Joint} {
		model := tooLargeToKeep()
		model.DrawEvery = every
		var results []coinbet.Result
		for _, threads := range []int{1, 3} {
			runtime.GOMAXPROCS(threads)
			r := must(model.Bound(m, coinbet.Request{Delta: 0.05, Seed: 1}))
			r.Elapsed = 0
			results = append(results, r)
		}
		if !reflect.DeepEqual(results[0], results[1]) {
			t.Errorf("%v\n%v", results[0], results[1])
		}
	}
}

func TestCancellingStopsTheDraws(t *testing.T) {
	for _, c := range []struct {
		method coinbet.Method
		every  int
	}{{Dual, 0}, {Joint, 0}, {Joint, 1}, {NestedKL, 10}} {
		ctx, cancel := context.WithCancel(t.Context())
		model := appendixB(5, 10_000, 100_000)
		model.DrawEvery, model.Sampler = c.every, func(*rand.Rand) []float64 { cancel(); return []float64{0} }
		if _, err := c.method.BoundInput(ctx, model.streamed(0), coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(1)}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, every %d: got %v", c.method, c.every, err)
		}
	}
}

func TestBadModelsAndRequests(t *testing.T) {
	for fragment, spoil := range map[string]func(*Model, *coinbet.Method, *coinbet.Request){
		"needs a Sampler":    func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.Sampler = nil },
		"Draws is 0":         func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.Draws = 0 },
		"DrawEvery is 9":     func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.DrawEvery = 9 },
		"does not hold":      func(m *Model, _ *coinbet.Method, _ *coinbet.Request) { m.DrawEvery = 2 },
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
