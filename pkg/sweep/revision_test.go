package sweep_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// levels says what a function is: its losses at n lie within 0.01 above levels(n). A negative level makes it fail.
type levels func(n int) float64

func (l levels) scenario() sweep.Scenario {
	return sweep.Func("mine", func(rng *rand.Rand, n, _ int) (sweep.Sample, error) {
		if l(n) < 0 {
			return sweep.Sample{}, errors.New("too many rows")
		}
		column := make([]float64, n)
		for i := range column {
			column[i] = l(n) + rng.Float64()/100
		}
		losses, err := coinbet.FromColumns(column)
		return sweep.Sample{Losses: losses}, err
	})
}

// edited returns the function with another level from n = low to high.
func (l levels) edited(low, high int, level float64) levels {
	return func(n int) float64 {
		if n >= low && n <= high {
			return level
		}
		return l(n)
	}
}

// gave reports whether a run can have come from the function.
func (l levels) gave(run store.Run) bool {
	return run.Empirical >= l(run.N) && run.Empirical <= l(run.N)+0.01
}

func TestAnEditOffTheNewGridStartsARevision(t *testing.T) {
	old := levels(func(int) float64 { return 0.39 })
	large, failing := old.edited(501, 1e6, 0.045), old.edited(501, 1500, -1)
	archive := newArchive(t)
	for _, step := range []struct {
		function levels
		seed     uint64
		n        []int
		revision string
	}{
		{old, 0, []int{50, 1000}, ""},
		{large, 0, []int{50, 2000}, " revision=2"},
		{large, 0, []int{4000}, " revision=2"},
		{large, 1, []int{3000}, " revision=2"},
		{old, 0, []int{700}, ""},
		{failing, 0, []int{60}, " revision=3"},
	} {
		o := must(sweep.Run(archive, sweep.Spec{Scenario: step.function.scenario(), N: step.n, Seed: step.seed, Repetitions: 2}))
		for _, run := range must(archive.List(o.Filter())) {
			if got := run.Scenario.Version[len("seed=0 losses=12345678"):]; got != step.revision || !step.function.gave(run) {
				t.Errorf("n = %d has the loss %v under %q, want%s", run.N, run.Empirical, run.Scenario.Version, step.revision)
			}
		}
	}
	// Each size of each sweep has a cell of its own, though two of them are at n = 50.
	if got := cells(t, archive, store.Filter{}, report.UpperEnd); len(got) != 8 || got[7][0] != '2' {
		t.Errorf("the table has the cells %q", got)
	}
}

// Tables keep versions apart, and may pool their seeds. So all runs that share a version, whatever their seeds,
// must be what the function gives that last added to them.
func TestNoVersionMixesEditedFunctions(t *testing.T) {
	rng := rand.New(rand.NewPCG(23, 1))
	sizes := []int{3, 10, 32, 50, 150, 200, 400, 600}
	for trial := range 25 {
		archive, functions := newArchive(t), []levels{func(int) float64 { return 0 }}
		hashOnly, label := rng.IntN(3) == 0, []string{"", "", "v1"}[rng.IntN(3)]
		for step := range 7 {
			function := functions[rng.IntN(len(functions))]
			if rng.IntN(3) > 0 {
				low := rng.IntN(600)
				function = function.edited(low, low+rng.IntN(600), float64(step+1)/10)
				functions = append(functions, function)
			}
			spec := sweep.Spec{
				Scenario: function.scenario().Versioned(label), Methods: []string{"hoeffding"}, HashOnly: hashOnly,
				N: []int{sizes[rng.IntN(8)], sizes[rng.IntN(8)]}, Repetitions: 1 + rng.IntN(3), Seed: rng.Uint64N(2),
			}
			version := must(archive.List(must(sweep.Run(archive, spec)).Filter()))[0].Scenario.Version[len("seed=0"):]
			var samples []string
			for _, run := range must(archive.List(store.Filter{})) {
				sample := fmt.Sprint(run.Scenario.Version, run.N, run.Scenario.Repetition)
				if run.Scenario.Version[len("seed=0"):] == version && !function.gave(run) || slices.Contains(samples, sample) {
					t.Fatalf("trial %d, sweep %d: %s has the loss %v, where the function gives %v",
						trial, step, sample, run.Empirical, function(run.N))
				}
				samples = append(samples, sample)
			}
			if o := must(sweep.Run(archive, spec)); o.Computed != 0 {
				t.Fatalf("trial %d, sweep %d: the unchanged function gave %v", trial, step, o)
			}
		}
	}
}
