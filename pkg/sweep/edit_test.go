package sweep_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// cells returns the number of runs and the mean value of each cell of the default table, sorted.
func cells(t *testing.T, archive *store.Store, filter store.Filter, value report.Value) (found []string) {
	t.Helper()
	var text strings.Builder
	table := must(report.FromStore(archive, filter).Table(report.TableOptions{Value: value}))
	if err := table.Write(&text, "csv"); err != nil {
		t.Fatal(err)
	}
	rows := must(csv.NewReader(strings.NewReader(text.String())).ReadAll())
	for _, row := range rows[1:] {
		for i, heading := range rows[0] {
			if column, isCount := strings.CutSuffix(heading, "runs"); isCount && row[i] != "" {
				found = append(found, row[i]+" "+row[slices.Index(rows[0], column+string(value))])
			}
		}
	}
	slices.Sort(found)
	return found
}

func older(o sweep.Outcome) string { return said(o.Notices, "scenario-changed").Facts["older"] }

// A study holds all that a user may edit between two sweeps.
type study struct {
	level, weight, kl, trueMean float64
	// late is added to the losses from row 150 on, and so shows in large samples alone.
	late float64
	seed uint64
}

func (s study) rows(rng *rand.Rand, n int) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = []float64{s.level * rng.Float64(), rng.Float64() / 2}
		if i >= 150 {
			rows[i][1] += s.late
		}
	}
	return rows
}

func (s study) function(*testing.T) sweep.Scenario {
	return sweep.Func("mine", func(rng *rand.Rand, n, _ int) (sweep.Sample, error) {
		losses, err := coinbet.FromRows(s.rows(rng, n))
		posterior := coinbet.WithKL([]float64{s.weight, 1 - s.weight}, s.kl)
		return sweep.Sample{Losses: losses, Posterior: posterior, TrueMean: s.trueMean, HasTrueMean: true}, err
	})
}

func (s study) file(t *testing.T) sweep.Scenario {
	losses := "a,b\n"
	for _, row := range s.rows(rand.New(rand.NewPCG(1, 2)), 300) {
		losses += fmt.Sprintf("%v,%v\n", row[0], row[1])
	}
	return must(loadFiles(t, map[string]string{
		"mine.csv": losses, "w.txt": fmt.Sprintf("%v\n%v\n", s.weight, 1-s.weight),
		"spec.toml": fmt.Sprintf("n = 1\n[scenario]\nfile = 'mine.csv'\nweights = 'w.txt'\nkl = %v", s.kl),
	})).Scenario
}

func (s study) builtIn(*testing.T) sweep.Scenario {
	return sweep.Binomial.With("posterior", s.weight)
}

// loadFiles writes the files into a new folder, and loads its spec.toml.
func loadFiles(t *testing.T, files map[string]string) (sweep.Spec, error) {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return sweep.Load(filepath.Join(folder, "spec.toml"))
}

// After one edit, the table of the whole archive must hold just the cells that each sweep gives by itself.
func TestNoCellMixesASweepWithItsEditedSelf(t *testing.T) {
	edits := map[string]func(s *study, by float64){
		"losses":    func(s *study, by float64) { s.level += by },
		"late rows": func(s *study, by float64) { s.late += by },
		"weights":   func(s *study, by float64) { s.weight += by },
		"KL":        func(s *study, by float64) { s.kl += by },
		"true mean": func(s *study, by float64) { s.trueMean += by },
		"seed":      func(s *study, _ float64) { s.seed++ },
	}
	rng := rand.New(rand.NewPCG(10, 1))
	for _, kind := range []struct {
		name     string
		scenario func(study, *testing.T) sweep.Scenario
		edits    []string
	}{
		{"function", study.function, []string{"losses", "late rows", "weights", "KL", "true mean", "seed"}},
		{"file", study.file, []string{"losses", "late rows", "weights", "KL", "seed"}},
		{"built-in", study.builtIn, []string{"seed"}},
	} {
		for _, edit := range kind.edits {
			for _, size := range []float64{0.3, 1e-8} {
				old := study{
					level: 0.1 + rng.Float64()/2, weight: 0.1 + rng.Float64()/2, kl: 3 * rng.Float64(),
					trueMean: rng.Float64() / 2, seed: rng.Uint64N(5),
				}
				edited, repetitions := old, []int{2 + rng.IntN(3), 2 + rng.IntN(3)}
				edits[edit](&edited, size)
				t.Run(fmt.Sprint(kind.name, "/", edit, "/", size), func(t *testing.T) {
					both, want := newArchive(t), []string(nil)
					var specs []sweep.Spec
					for i, s := range []study{old, edited} {
						spec := sweep.Spec{
							Scenario: kind.scenario(s, t), Seed: s.seed, N: []int{20, 200}, Repetitions: repetitions[i],
						}
						alone, _ := ran(t, spec)
						own, o := cells(t, alone, store.Filter{}, report.UpperEnd), must(sweep.Run(both, spec))
						if got := cells(t, both, o.Filter(), report.UpperEnd); !slices.Equal(got, own) {
							t.Errorf("sweep %d selects %q, want %q", i+1, got, own)
						}
						if warns(o, "scenario-changed") != (i == 1) {
							t.Errorf("sweep %d says %v", i+1, o)
						}
						want, specs = append(want, own...), append(specs, spec)
					}
					for _, spec := range specs {
						if o := must(sweep.Run(both, spec)); o.Computed != 0 {
							t.Errorf("running a version again gave %v", o)
						}
					}
					slices.Sort(want)
					if got := cells(t, both, store.Filter{}, report.UpperEnd); !slices.Equal(got, want) {
						t.Errorf("the table has the cells %q, want %q", got, want)
					}
				})
			}
		}
	}
}

func TestACorrectedTrueMeanCorrectsTheCoverage(t *testing.T) {
	archive, s := newArchive(t), study{level: 0.5, weight: 0.5}
	for _, c := range []struct {
		trueMean float64
		want     string
	}{{0.9, "5 0"}, {0.25, "5 1"}} {
		s.trueMean = c.trueMean
		o := must(sweep.Run(archive, sweep.Spec{Scenario: s.function(t), N: []int{100}, Repetitions: 5}))
		if got := cells(t, archive, o.Filter(), "coverage"); !slices.Equal(got, []string{c.want}) {
			t.Errorf("with the true mean %v the runs and their coverage are %q", c.trueMean, got)
		}
		if c.trueMean == 0.25 && !strings.Contains(older(o), "true_mean=0.9") {
			t.Errorf("the sweep says %v", o)
		}
	}
}

func TestAnOutcomeSelectsItsOwnRuns(t *testing.T) {
	archive := newArchive(t)
	base := sweep.Spec{
		Scenario: sweep.Gaussian, Methods: []string{"dual-mc"}, N: []int{8}, Draws: []int{32}, Repetitions: 5,
	}
	for _, other := range []func(*sweep.Spec){
		func(s *sweep.Spec) { s.Repetitions = 20 },
		func(s *sweep.Spec) { s.Seed = 1 },
		func(s *sweep.Spec) { s.Draws = []int{64} },
		func(s *sweep.Spec) { s.Side = coinbet.Upper },
		func(s *sweep.Spec) { s.Tuning.Pilot = 3 },
		func(s *sweep.Spec) { s.Scenario = sweep.Gaussian.With("mean", 1) },
	} {
		spec := base
		other(&spec)
		must(sweep.Run(archive, spec))
	}
	alone, _ := ran(t, base)
	want := must(alone.IDs(store.Filter{}))
	if got := must(archive.IDs(must(sweep.Run(archive, base)).Filter())); len(want) != 5 || !slices.Equal(got, want) {
		t.Errorf("a sweep of 5 runs selects %d", len(got))
	}
	for shard, want := range map[sweep.Shard]int{{Index: 1, Count: 2}: 3, {Index: 6, Count: 6}: 0} {
		if got := must(archive.Count(must(sweep.RunContext(t.Context(), archive, base, shard)).Filter())); got != want {
			t.Errorf("shard %v selects %d runs, want %d", shard, got, want)
		}
	}
}

func TestAFailedSweepSelectsNothing(t *testing.T) {
	archive, _ := ran(t, small)
	ended, end := context.WithCancel(t.Context())
	end()
	for name, run := range map[string]func() (sweep.Outcome, error){
		"a faulty spec": func() (sweep.Outcome, error) { return sweep.Run(archive, sweep.Spec{}) },
		"an interrupt":  func() (sweep.Outcome, error) { return sweep.RunContext(ended, archive, small, sweep.Shard{}) },
		"a late error": func() (sweep.Outcome, error) {
			return sweep.Run(archive, after(func() error { return errors.New("no more data") }))
		},
	} {
		o, err := run()
		if count := must(archive.Count(o.Filter())); err == nil || count != 0 {
			t.Errorf("%s gave %v, and selects %d runs", name, err, count)
		}
		if _, err := report.FromStore(archive, o.Filter()).Widths(); notice.Of(err).Code != "no-runs" {
			t.Errorf("after %s the figure gave %v", name, err)
		}
	}
}

func TestSeedsShareNoData(t *testing.T) {
	archive, means := newArchive(t), map[float64]bool{}
	for seed := range uint64(10) {
		must(sweep.Run(archive, sweep.Spec{Scenario: sweep.Binomial, N: []int{5}, Repetitions: 10, Seed: seed}))
	}
	for _, run := range must(archive.List(store.Filter{})) {
		means[run.Empirical] = true
	}
	if len(means) != 100 {
		t.Errorf("100 runs have %d data sets", len(means))
	}
	if o := must(sweep.Run(archive, sweep.Spec{Scenario: sweep.Binomial, N: []int{5}})); !strings.Contains(older(o), "seed=1") {
		t.Errorf("the sweep says %v", o)
	}
}

// testdata/README.md says how the released program made this archive.
func TestReleasedRunsStayApartFromNewOnes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	if err := os.WriteFile(path, must(os.ReadFile("testdata/released.db")), 0o666); err != nil {
		t.Fatal(err)
	}
	archive := must(store.Open(path))
	defer func() { _ = archive.Close() }()
	spec := must(sweep.Load("testdata/released.toml"))
	alone, _ := ran(t, spec)
	want := append(cells(t, archive, store.Filter{}, report.UpperEnd), cells(t, alone, store.Filter{}, report.UpperEnd)...)
	slices.Sort(want)
	if o := must(sweep.Run(archive, spec)); o.Computed != 3 || older(o) != `3 of "none"` {
		t.Errorf("the sweep says %v", o)
	}
	if got := cells(t, archive, store.Filter{}, report.UpperEnd); !slices.Equal(got, want) {
		t.Errorf("the table has the cells %q, want %q", got, want)
	}
	verifyAll(t, archive)
}

// A last bit stands for what another processor's exp or fused multiply-add changes.
func TestAnotherProcessorResumesTheSameVersion(t *testing.T) {
	on := func(nudge func(float64) float64) sweep.Scenario {
		return sweep.Func("mine", func(rng *rand.Rand, n, _ int) (sweep.Sample, error) {
			rows := make([][]float64, n)
			for i := range rows {
				rows[i] = []float64{nudge(rng.Float64()), nudge(0.5)}
			}
			losses, err := coinbet.FromRows(rows)
			posterior := coinbet.WithKL([]float64{nudge(0.25), 0.75}, nudge(2))
			return sweep.Sample{Losses: losses, Posterior: posterior, TrueMean: nudge(0.5), HasTrueMean: true}, err
		})
	}
	spec := sweep.Spec{Scenario: on(func(x float64) float64 { return x }), N: []int{30}, Repetitions: 3}
	archive, _ := ran(t, spec)
	spec.Scenario, spec.Repetitions = on(func(x float64) float64 { return math.Nextafter(x, 0) }), 4
	spec.Methods = []string{"coinbet", "maurer"}
	if o := must(sweep.Run(archive, spec)); o.Reused != 3 || o.Computed != 5 || warns(o, "scenario-changed") {
		t.Errorf("the sweep says %v", o)
	}
	if got := cells(t, archive, store.Filter{}, report.UpperEnd); len(got) != 2 || got[0][0] != '4' || got[1][0] != '4' {
		t.Errorf("the table has the cells %q", got)
	}
}

func TestARunGainsTheLossesThatItLacked(t *testing.T) {
	s := study{level: 0.5, weight: 0.5}
	for _, scenario := range []sweep.Scenario{s.function(t), s.file(t)} {
		spec := sweep.Spec{
			Scenario: scenario, Methods: []string{"coinbet", "maurer"}, N: []int{5, 9}, Repetitions: 2, HashOnly: true,
		}
		archive, _ := ran(t, spec)
		spec.HashOnly = false
		if o := must(sweep.Run(archive, spec)); o.Computed != 0 || o.Reused != 8 {
			t.Errorf("the sweep says %v", o)
		}
		verifyAll(t, archive)
	}
}
