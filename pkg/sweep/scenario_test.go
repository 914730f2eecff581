package sweep_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
	"github.com/coinbet/coinbet/specs"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", what, got, want, tolerance)
	}
}

type pinnedTable struct {
	Seed         uint64
	First, Means []float64
}

func pinnedData(t *testing.T) (tables map[string]pinnedTable) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/pinned.json")), &tables); err != nil {
		t.Fatal(err)
	}
	return tables
}

// Archives hold a seed in place of these data. If this test fails, mend the code: never the figures.
func TestBuiltInDataNeverChange(t *testing.T) {
	pinned := pinnedData(t)
	for _, c := range []struct {
		scenario       sweep.Scenario
		draws          []int
		parameters, id string
		trueMean, kl   float64
	}{
		{sweep.Bernoulli, nil, "p=0.5 posterior=0.9 prior=0.8", "eedec67c097c", 0.45, 0.036690014},
		{sweep.Binomial, nil, "posterior=0.8 prior=0.7 trials=6", "2e173ddd1f1d", 0.5, 0.154392555},
		{sweep.Gaussian, []int{3}, "mean=0 prior_mean=0 prior_variance=1 variance=0.25", "76a55949be70", 0.5, 0.318147181},
		{sweep.Pi, nil, "", "30cec5510cca", math.Pi / 4, 0},
	} {
		archive, runs := ran(t, sweep.Spec{Scenario: c.scenario, N: []int{5000}, Draws: c.draws, Repetitions: 3, Seed: 7})
		run, want := must(archive.Get(runs[2].ID)), pinned[c.scenario.String()]
		if s := run.Scenario; s.Seed != pinned["sweep"].Seed || s.Parameters != c.parameters || *s.TrueMean != c.trueMean ||
			run.Losses != nil || len(run.Notices) > 0 {
			t.Errorf("%s is stored as %+v", c.scenario, s)
		}
		if run.MethodVersion == 1 && !strings.HasPrefix(run.ID, c.id) {
			t.Errorf("%s has the id %s, so older sweeps would not resume", c.scenario, run.ID)
		}
		near(t, "KL", run.KL, c.kl, 2e-9)
		run.Losses = must(regenerate(*run.Scenario, run.N, run.M)).Losses
		run.Scenario.Seed = want.Seed
		first := must(regenerate(*run.Scenario, 1, run.M)).Losses.Means()
		means := must(regenerate(*run.Scenario, run.N, run.M)).Losses.Means()
		for j := range run.M {
			near(t, c.scenario.String()+": the first row", first[j], want.First[j], 1e-13)
			near(t, c.scenario.String()+": a mean", means[j], want.Means[j], 1e-13)
		}
		if err := must(methods.Lookup(run.Method)).Verify(t.Context(), run.Result); err != nil {
			t.Errorf("%s: %v", c.scenario, err)
		}
	}
}

func TestAPiTableTooLargeToHoldIsStillTheGame(t *testing.T) {
	const n = 1<<22 + 1000
	losses := must(regenerate(store.Scenario{Name: "pi", Seed: 3}, n, 1)).Losses
	near(t, "the share of hits", losses.Means()[0], must(classic.Play(n, 3)).Mean(), 1e-12)
}

func TestRegenerateRefusesAnAlteredScenario(t *testing.T) {
	for _, s := range []store.Scenario{{Name: "nothing"}, {Name: "binomial"}, {Name: "bernoulli", Parameters: "p"},
		{Name: "bernoulli", Parameters: "p=2"}} {
		if _, err := regenerate(s, 10, 2); err == nil {
			t.Errorf("%+v gave data", s)
		}
	}
}

func shipped(name string) sweep.Spec {
	return must(decodeIn(string(must(specs.Files.ReadFile(name))), "."))
}

func TestShippedSpecs(t *testing.T) {
	want := map[string]int{"figure1.toml": 1800, "figure2.toml": 1800, "figure3.toml": 1200, "figure4.toml": 480,
		"pi.toml": 9600}
	for _, name := range must(fs.Glob(specs.Files, "*")) {
		if spec := shipped(name); must(count(spec)) != want[name] || spec.Experiment+".toml" != name {
			t.Errorf("%s has %d runs of %s", name, must(count(spec)), spec.Experiment)
		}
	}
}

// wantWidth compares 20 repetitions with a mean from an independent implementation, which is given
// to halfDigit. That has sampling noise of its own, so the tolerance is three standard errors of a difference.
func wantWidth(t *testing.T, runs store.Summaries, method string, n, m int, want, halfDigit float64) {
	t.Helper()
	var widths []float64
	for _, r := range runs {
		if r.Method == method && r.N == n && r.M == m {
			widths = append(widths, r.Upper-r.Lower)
		}
	}
	mean, deviation := stat.MeanStdDev(widths, nil)
	near(t, fmt.Sprintf("%s on %d × %d", method, n, m), mean, want, halfDigit+3*deviation*math.Sqrt(2.0/20))
}

func TestFigures1And2HaveTheExpectedWidths(t *testing.T) {
	sizes, halfDigit := []int{2, 32, 1024, 32768}, []float64{5e-3, 5e-3, 5e-4, 5e-5}
	for name, byMethod := range map[string]map[string][]float64{
		"figure1.toml": {"coinbet": {0.94, 0.50, 0.111, 0.0220}, "maurer": {0.95, 0.53, 0.118, 0.0232}},
		"figure2.toml": {"coinbet": {0.89, 0.26, 0.053, 0.0103}, "maurer": {0.99, 0.54, 0.119, 0.0235}},
	} {
		_, runs := ran(t, shipped(name))
		for method, want := range byMethod {
			for i, n := range sizes {
				wantWidth(t, runs, method, n, runs[0].M, want[i], halfDigit[i])
			}
		}
	}
}

func TestFigure3HasTheExpectedWidths(t *testing.T) {
	_, runs := ran(t, shipped("figure3.toml"))
	for method, want := range map[string][2]float64{
		"algorithm-1-as-printed": {0.672, 0.541}, "algorithm-2-as-printed": {0.694, 0.634}, "dual-mc": {0.286, 0.261},
	} {
		wantWidth(t, runs, method, 32, 256, want[0], 5e-4)
		wantWidth(t, runs, method, 32, 1024, want[1], 5e-4)
	}
}

func TestFigure4PassesItsChecks(t *testing.T) {
	spec := shipped("figure4.toml")
	spec.Repetitions = 2
	archive, _ := ran(t, spec)
	verifyAll(t, archive)
}

func verifyAll(t *testing.T, archive *store.Store) {
	t.Helper()
	_, verified := audit.Verify(archive, audit.Options{})
	_, replayed := audit.Replay(archive, audit.Options{})
	if verified != nil || replayed != nil {
		t.Errorf("verify gave %v, and replay %v", verified, replayed)
	}
}

func TestAShuffledTableEndsAtItsOwnInterval(t *testing.T) {
	scenario := sweep.Shuffled("cancer", datasets.BreastCancerBrier(), coinbet.WithPrior(nil, coinbet.Uniform(20)))
	archive, runs := ran(t, sweep.Spec{Scenario: scenario, N: []int{50, 342}, Repetitions: 2})
	if runs[0].Empirical == runs[1].Empirical || runs[0].Scenario.TrueMean != nil {
		t.Errorf("the first 50 rows give %+v and %+v", runs[0], runs[1])
	}
	if said(runs[1].Notices, "shared-rows").Note == "" {
		t.Errorf("a second repetition on the same rows has the notices %v", runs[1].Notices)
	}
	for _, r := range runs[2:] {
		near(t, "the lower end", r.Lower, 0.027222521, 1e-9)
		near(t, "the upper end", r.Upper, 0.071999236, 1e-9)
	}
	verifyAll(t, archive)
}

func TestAResampledTableIsThePopulation(t *testing.T) {
	losses := must(coinbet.FromScaled([][]float64{{1, 5}, {3, 9}}, 0, 10))
	spec := sweep.Spec{Scenario: sweep.Resampled("two rows", losses,
		coinbet.WithPrior([]float64{0.75, 0.25}, coinbet.Uniform(2))), N: []int{4000}}
	archive, runs := ran(t, spec)
	near(t, "the true mean", *runs[0].Scenario.TrueMean, 3.25, 1e-14)
	near(t, "the empirical loss", runs[0].Empirical, 3.25, 0.07)
	if said(runs[0].Notices, "resampled").Note == "" {
		t.Errorf("the notices are %v", runs[0].Notices)
	}
	spec.N = []int{4000, 8000}
	if o := must(sweep.Run(archive, spec)); o.Reused != 1 {
		t.Errorf("a larger n gave %v", o)
	}
	verifyAll(t, archive)
}

func TestSomeOfATablesDraws(t *testing.T) {
	archive, runs := ran(t, sweep.Spec{Scenario: sweep.Shuffled("digits", datasets.DigitsBrier(), coinbet.Draws(1)),
		N: []int{1079}, Draws: []int{8, 50}, Repetitions: 2})
	if runs[0].Method != "dual-mc" || runs[0].M != 8 || runs[0].Empirical == runs[1].Empirical {
		t.Errorf("eight draws give %+v and %+v", runs[0], runs[1])
	}
	near(t, "the mean of all draws", runs[2].Empirical, stat.Mean(datasets.DigitsBrier().Means(), nil), 1e-14)
	verifyAll(t, archive)
}

// An archive's text reaches Regenerate, and an archive may come from anyone.
func FuzzRegenerate(f *testing.F) {
	f.Add("bernoulli", "p=0.5 posterior=0.9 prior=0.8", 2)
	f.Add("binomial", "posterior=1 prior=1e-300 trials=6", 7)
	f.Add("gaussian", "mean=-3 prior_mean=0 prior_variance=1 variance=0.25", 3)
	f.Fuzz(func(t *testing.T, name, parameters string, m int) {
		m %= 300
		sample, err := regenerate(store.Scenario{Name: name, Parameters: parameters}, 3, m)
		if err == nil && (sample.Losses.N() != 3 || sample.Losses.M() != m || !(sample.TrueMean >= 0 && sample.TrueMean <= 1)) {
			t.Errorf("for 3 × %d it gave %+v", m, sample)
		}
	})
}
