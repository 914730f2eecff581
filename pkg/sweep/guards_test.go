package sweep_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// sweepFile runs a spec, to which keys under [scenario] may be appended, on the file l.csv.
func sweepFile(t *testing.T, archive *store.Store, losses, top, keys string) (sweep.Outcome, error) {
	spec, err := loadFiles(t, map[string]string{"l.csv": losses, "spec.toml": top + "\n[scenario]\nfile = 'l.csv'\n" + keys})
	if err != nil {
		return sweep.Outcome{}, err
	}
	return sweep.Run(archive, spec)
}

func TestARefusalsAdviceSettlesIt(t *testing.T) {
	sharedDraw := "a,b,c,d\n" + strings.Repeat("0,1,0,1\n", 400)
	for _, c := range []struct {
		losses, top, keys, code, advice string
		empirical                       float64
	}{
		{"a,b\n0.1,0.3\n0.2,0.4\n", "n = 2", "kl = 1", "columns-unexplained", `weights = "uniform"`, 0.25},
		{"a,b\n0.1,0.3\n0.2,0.4\n", "n = 2", "kl = 1", "columns-unexplained", "draws = true", 0.25},
		{"mean_loss\n0.1\n0.2\n", "n = 2", "kl = 1", "columns-unexplained", "draw_means = true", 0.15},
		{"a,b\n0.1,0.3\n0.2,0.4\n", "n = 2", "", "needs-prior", `prior = "uniform"`, 0.25},
		{"loss\n0.1\n3.71\n", "n = 2", "range = [0, 3.71]", "range-from-data", "known_range = true", 1.905},
		{"loss\n0.1\n3.71\n", "n = 2\nmethods = 'gaffke'", "range = [0.1, 3.71]", "range-from-data", "known_range = true", 1.905},
	} {
		archive := newArchive(t)
		if _, err := sweepFile(t, archive, c.losses, c.top, c.keys); !refused(err, c.code+" scenario."+c.advice) {
			t.Errorf("%q gave %v, want %s and the advice %s", c.keys, err, c.code, c.advice)
		}
		runs := must(archive.List(must(sweepFile(t, archive, c.losses, c.top, c.keys+"\nscenario."+c.advice)).Filter()))
		near(t, "the empirical loss with "+c.advice, runs[0].Empirical, c.empirical, 1e-12)
		verifyAll(t, archive)
	}
	_, err := sweepFile(t, newArchive(t), "id,a,b\nx,0,1\nmean,1,1\ny,1,0\n", "n = 2", "kl = 1\ndraw_every = 1\nskip_rows = 'mean'")
	if !refused(err, "blocks-moved scenario.skip_rows") {
		t.Errorf("passes with rows left out gave %v", err)
	}
	// One pass contradicts nothing, so the whole file must be judged.
	_, err = sweepFile(t, newArchive(t), sharedDraw, "n = 400\ndraws = 1", "kl = 1\ndraw_every = 1")
	if !refused(err, "blocks-contradicted scenario.draw_every") {
		t.Errorf("passes with one draw each gave %v", err)
	}
}

// The file scores 60 examples by two rules, which pass 29 and 50 of them.
func TestASpecChoosesAmongALogsRecords(t *testing.T) {
	log := strings.ReplaceAll(string(must(os.ReadFile("testdata/two_filters.jsonl"))), "tight", "tight, too")
	const grouped = "loss = 'exact_match'\ngroup = 'doc_id'\n"
	archive := newArchive(t)
	if _, err := sweepFile(t, archive, log, "n = 60", "loss = 'exact_match'"); !refused(err, `- scenario.group = "doc_id"`) {
		t.Errorf("repeated examples gave %v", err)
	}
	if _, err := sweepFile(t, archive, log, "n = 60", grouped); !refused(err, `- scenario.where = "filter=tight, too"`) {
		t.Errorf("a blend of two rules gave %v", err)
	}
	for keys, want := range map[string]float64{
		`where = "filter=tight, too"`: 29.0 / 60, "across = 'filter'": 79.0 / 120, "model = 'filter'\nprior = 'uniform'": 79.0 / 120,
	} {
		run := must(archive.List(must(sweepFile(t, archive, log, "n = 60", grouped+keys)).Filter()))[0]
		if near(t, "the mean with "+keys, run.Empirical, want, 1e-12); run.Description.Reading[strings.Fields(keys)[0]] == "" {
			t.Errorf("with %s the run was read with %v", keys, run.Description.Reading)
		}
	}
	verifyAll(t, archive)
}

func TestTheReadersNoticesReachEveryRunAndEverySweep(t *testing.T) {
	archive := newArchive(t)
	for range 2 {
		o := must(sweepFile(t, archive, "a,b\n1.0000001,0\n0.5,1\n", "n = [1, 2]\ndraws = 1", "kl = 1\ndraws = true\nclip = true"))
		for _, run := range must(archive.List(o.Filter())) {
			if said(run.Notices, "clipped").Note == "" || !warns(o, "clipped") {
				t.Errorf("the sweep says %v, and a run %v", o, run.Notices)
			}
		}
	}
}

func TestAGeneratorsRangeIsNotReadOffItsSample(t *testing.T) {
	spec := sweep.Spec{N: []int{2}, Scenario: sweep.Func("mine", func(rng *rand.Rand, _, _ int) (sweep.Sample, error) {
		losses, err := coinbet.FromScaled([][]float64{{rng.Float64()}, {3.71}}, 0, 3.71)
		return sweep.Sample{Losses: losses}, err
	})}
	if _, err := count(spec); !refused(err, "range-from-data KnownRange") {
		t.Errorf("got %v", err)
	}
	spec.KnownRange = true
	archive, _ := ran(t, spec)
	verifyAll(t, archive)
}

func TestASortedFileGivesFairSamples(t *testing.T) {
	archive := newArchive(t)
	sorted := "loss\n" + strings.Repeat("0\n", 700) + strings.Repeat("1\n", 300)
	var means []float64
	misses := 0
	for _, run := range must(archive.List(must(sweepFile(t, archive, sorted, "n = 100\nrepetitions = 200", "")).Filter())) {
		if means = append(means, run.Empirical); run.Lower > 0.3 || run.Upper < 0.3 {
			misses++
		}
	}
	if near(t, "the mean of the samples", stat.Mean(means, nil), 0.3, 0.015); misses > 10 {
		t.Errorf("%d of 200 intervals miss the file's mean", misses)
	}
}

func TestTheDirectionReachesEveryRun(t *testing.T) {
	archive := newArchive(t)
	const scores, top = "acc_a,acc_b\n0.1,0.3\n0.2,0.4\n", "n = [1, 2]\ndraws = [1, 2]\nmethods = 'nested-kl'"
	must(sweepFile(t, archive, scores, top, "kl = 1\ndraws = true"))
	o := must(sweepFile(t, archive, scores, top, "kl = 1\ndraws = true\nhigher_is_better = true"))
	for _, run := range must(archive.List(o.Filter())) {
		if !must(run.Description.Higher()) || o.Computed != 4 || !warns(o, "scenario-changed") {
			t.Errorf("the sweep says %v, and a run has %+v", o, run.Description)
		}
	}
	verifyAll(t, archive)
}

func TestAStoredSpecNamesNoFolder(t *testing.T) {
	path := must(filepath.Abs("../datasets/data/breast_cancer_brier.csv"))
	spec := must(decode(fmt.Sprintf("n = 9\n[scenario]\nfile = '%s'\nprior = 'uniform'", path)))
	archive, runs := ran(t, spec)
	stored := must(archive.Get(runs[0].ID)).Scenario.Spec
	if !strings.Contains(stored, "'breast_cancer_brier.csv'") || !strings.Contains(spec.String(), path) {
		t.Errorf("%v\nis stored as\n%s", spec, stored)
	}
}

func TestASpecsMetricKeepsWhatWasMeasuredForEachRun(t *testing.T) {
	spec := sweep.Spec{Scenario: sweep.Pi, N: []int{5, 9}}
	archive, runs := ran(t, spec)
	values := func() (all []float64) {
		for _, run := range must(archive.List(store.Filter{})) {
			all = append(all, run.Metrics["error"])
		}
		return all
	}
	for i, run := range runs {
		must(archive.SetMetrics(store.Filter{IDs: []string{run.ID}}, map[string]float64{"error": float64(i + 1)}))
	}
	spec.Metrics = map[string]float64{"error": 7}
	if _, err := sweep.Run(archive, spec); !refused(err, "metric-differs") || !slices.Equal(values(), []float64{1, 2}) {
		t.Errorf("got %v, and the runs hold %v", err, values())
	}
	spec.Force = true
	if must(sweep.Run(archive, spec)); !slices.Equal(values(), []float64{7, 7}) {
		t.Errorf("with Force the runs hold %v", values())
	}
}

func TestATableTooLargeToKeepIsRefusedBeforeTheWork(t *testing.T) {
	const m = 64
	block := make([]float64, 1024*m)
	large := must(coinbet.FromScanner(m, func(visit func([]float64) error) (err error) {
		for i := 0; i <= limits.MaxKept/len(block) && err == nil; i++ {
			err = visit(block)
		}
		return err
	}))
	spec := sweep.Spec{N: []int{10}, Scenario: sweep.Func("mine", func(_ *rand.Rand, n, _ int) (sweep.Sample, error) {
		head, err := large.Head(n)
		return sweep.Sample{Losses: head, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(m))}, err
	})}
	if _, err := count(spec); !refused(err, "too-large-to-keep HashOnly") {
		t.Errorf("got %v", err)
	}
	spec.HashOnly = true
	if _, runs := ran(t, spec); !runs[0].HashOnly {
		t.Errorf("the run is %+v", runs[0])
	}
}
