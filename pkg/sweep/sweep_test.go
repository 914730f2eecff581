package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newArchive(t testing.TB) *store.Store {
	archive := must(store.Open(filepath.Join(t.TempDir(), "results.db")))
	t.Cleanup(func() { _ = archive.Close() })
	return archive
}

// ran returns the runs of a sweep into a new archive.
func ran(t *testing.T, spec sweep.Spec) (*store.Store, store.Summaries) {
	archive := newArchive(t)
	return archive, must(archive.List(must(sweep.Run(archive, spec)).Filter()))
}

func count(spec sweep.Spec) (int, error) {
	runs, _, err := spec.Check(context.Background(), nil)
	return runs, err
}

func regenerate(s store.Scenario, n, m int) (sweep.Sample, error) {
	run := store.Run{Scenario: &s}
	s.Regenerable, run.N, run.M = true, n, m
	return sweep.Redraw(run, nil)
}

// said returns the notice of that code, or the zero value.
func said(notices []coinbet.Notice, code string) coinbet.Notice {
	if i := slices.IndexFunc(notices, func(n coinbet.Notice) bool { return n.Code == code }); i >= 0 {
		return notices[i]
	}
	return coinbet.Notice{}
}

func warns(o sweep.Outcome, code string) bool { return said(o.Notices, code).Code != "" }

// refused reports whether the error has the code that want begins with, and holds the rest of want.
// A leading "-" stands for a fault that has no code.
func refused(err error, want string) bool {
	code, value, _ := strings.Cut(want, " ")
	return err != nil && (code == "-" || notice.Of(err).Code == code) && strings.Contains(err.Error(), value)
}

// figures lists every run's id and the bits of its results.
func figures(archives ...*store.Store) (lines []string) {
	for _, archive := range archives {
		for _, s := range must(archive.List(store.Filter{})) {
			lines = append(lines, fmt.Sprintf("%s %x %x %x", s.ID, s.Empirical, s.Lower, s.Upper))
		}
	}
	slices.Sort(lines)
	return lines
}

var small = sweep.Spec{
	Scenario: sweep.Gaussian, Methods: []string{"dual-mc", "algorithm-1"},
	N: []int{4, 30}, Draws: []int{16, 40}, Delta: []float64{0.05, 0.2}, Repetitions: 3, Seed: 9,
}

func TestACellDependsOnTheSeedAndOnItselfAlone(t *testing.T) {
	whole, _ := ran(t, small)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	part := small
	part.Methods, part.N, part.Draws, part.Delta, part.Repetitions = []string{"algorithm-1"}, []int{30}, []int{40}, []float64{0.2}, 2
	grown, _ := ran(t, part)
	if o := must(sweep.Run(grown, small)); o.Computed != 46 || o.Reused != 2 {
		t.Errorf("growing the sweep gave %v", o)
	}
	if !slices.Equal(figures(grown), figures(whole)) {
		t.Error("a sweep that was grown, on seven threads, differs from a whole one")
	}

	part.Seed++
	if o := must(sweep.Run(grown, part)); o.Reused != 0 {
		t.Errorf("another seed gave %v", o)
	}
}

func TestShardsPartitionTheSweep(t *testing.T) {
	whole, _ := ran(t, small)
	for _, count := range []int{1, 4, 5, 13} {
		var shards []*store.Store
		for index := 1; index <= count; index++ {
			shards = append(shards, newArchive(t))
			o := must(sweep.RunContext(t.Context(), shards[index-1], small, sweep.Shard{Index: index, Count: count}))
			if math.Abs(float64(o.Computed)-48/float64(count)) >= 4 {
				t.Errorf("shard %d of %d has %d of 48 runs", index, count, o.Computed)
			}
		}
		if !slices.Equal(figures(shards...), figures(whole)) {
			t.Errorf("%d shards differ from the whole sweep", count)
		}
	}
}

func TestMethodsOfARepetitionSeeTheSameData(t *testing.T) {
	_, runs := ran(t, sweep.Spec{Scenario: sweep.Binomial, Methods: []string{"all"}, N: []int{50},
		Delta: []float64{0.1, 0.01}, Repetitions: 4})
	byMean := map[float64]int{}
	for _, r := range runs {
		byMean[r.Empirical]++
	}
	if len(byMean) != 4 || len(runs) != 4*2*14 || byMean[runs[0].Empirical] != 2*14 {
		t.Errorf("%d runs have the empirical losses %v", len(runs), byMean)
	}
}

func TestRunningAgainAddsTags(t *testing.T) {
	archive, runs := ran(t, small)
	tagged := small
	tagged.Tags = []string{"final"}
	must(sweep.Run(archive, tagged))
	if count := must(archive.Count(store.Filter{Tags: tagged.Tags})); count != len(runs) ||
		len(figures(archive)) != len(runs) {
		t.Errorf("%d of %d runs have the tag", count, len(runs))
	}
}

func uniform(rng *rand.Rand, n, _ int) (sweep.Sample, error) {
	column := make([]float64, n)
	for i := range column {
		column[i] = rng.Float64()
	}
	losses, err := coinbet.FromColumns(column)
	return sweep.Sample{Losses: losses, TrueMean: 0.5, HasTrueMean: true}, err
}

// after returns a sweep of 200 runs that calls act at its generator's 50th call for one of its sizes.
func after(act func() error) sweep.Spec {
	var calls atomic.Int64
	return sweep.Spec{N: []int{10, 20}, Repetitions: 100,
		Scenario: sweep.Func("uniform", func(rng *rand.Rand, n, draws int) (sweep.Sample, error) {
			if n <= 20 && calls.Add(1) == 50 {
				if err := act(); err != nil {
					return sweep.Sample{}, err
				}
			}
			return uniform(rng, n, draws)
		})}
}

func TestFinishedRunsSurviveAnErrorAnInterruptAndAPanic(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	undisturbed := after(func() error { return nil })
	whole, _ := ran(t, undisturbed)
	interrupt, stop := context.WithCancel(t.Context())
	interruptNow := func() error {
		stop()
		return nil
	}
	for cause, act := range map[string]func() error{
		"out of coffee":    func() error { return errors.New("out of coffee") },
		"context canceled": interruptNow,
		"in the generator": func() error { panic("in the generator") },
	} {
		archive := newArchive(t)
		err := func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("%v", cause)
				}
			}()
			ctx := t.Context()
			if cause == "context canceled" {
				ctx = interrupt
			}
			_, err = sweep.RunContext(ctx, archive, after(act), sweep.Shard{})
			return err
		}()
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		if o := must(sweep.Run(archive, undisturbed)); o.Reused < 48 || o.Computed == 0 ||
			!slices.Equal(figures(archive), figures(whole)) {
			t.Errorf("after %q, resuming gave %v", cause, o)
		}
	}
}

func TestTheProcessesInterruptEndsRun(t *testing.T) {
	interrupt, stop := context.WithCancel(t.Context())
	stop()
	archive := newArchive(t)
	defer host.Set(host.Host{Interrupt: interrupt})()
	if o, err := sweep.Run(archive, small); !errors.Is(err, context.Canceled) || o.Computed != 0 {
		t.Errorf("got %v and %v", o, err)
	}
}

func TestAClosedArchiveFailsTheSweep(t *testing.T) {
	archive := newArchive(t)
	if o, err := sweep.Run(archive, after(archive.Close)); err == nil || o.Computed == 200 {
		t.Errorf("got %v and %v", o, err)
	}
}

func TestFaultySpecsNameTheirCause(t *testing.T) {
	n := []int{10}
	giving := func(s sweep.Sample) sweep.Scenario {
		return sweep.Func("mine", func(*rand.Rand, int, int) (sweep.Sample, error) { return s, nil })
	}
	ten, asserted := must(coinbet.FromColumns(make([]float64, 10))), coinbet.WithKL(nil, 1)
	for want, spec := range map[string]sweep.Spec{
		"no-sizes Spec.N":                {Scenario: sweep.Pi},
		"wrong-scenario sweep.Bernoulli": {N: n},
		`- "a\nb"`:                       {Scenario: sweep.Pi, N: n, Tags: []string{"a\nb"}},
		"wrong-value [0 5]":              {Scenario: sweep.Pi, N: []int{5, 0}},
		"wrong-value -1":                 {Scenario: sweep.Pi, N: n, Repetitions: -1},
		"too-many-runs 10000000":         {Scenario: sweep.Pi, N: []int{1, 2}, Repetitions: math.MaxInt},
		"wrong-scenario 1e10":            {Scenario: sweep.Binomial, N: []int{math.MaxInt}},
		"- 95":                           {Scenario: sweep.Pi, N: n, Delta: []float64{0.05, 95}},
		"- NaN":                          {Scenario: sweep.Pi, N: n, Delta: []float64{math.NaN()}},
		"delta-too-large 0.95":           {Scenario: sweep.Pi, N: n, Delta: []float64{0.05, 0.95}},
		"no-such-method mauer":           {Scenario: sweep.Pi, N: n, Methods: []string{"mauer"}},
		"- hoeffding ignores KL":         {Scenario: sweep.Bernoulli, N: n, Methods: []string{"hoeffding"}},
		"- not valid on draws":           {Scenario: sweep.Gaussian, N: n, Draws: n, Methods: []string{"coinbet"}},
		"wrong-scenario set draws":       {Scenario: sweep.Gaussian, N: n},
		"wrong-scenario leave draws out": {Scenario: sweep.Binomial, N: n, Draws: n},
		`wrong-scenario "q"`:             {Scenario: sweep.Bernoulli.With("q", 1), N: n},
		"wrong-scenario p is NaN":        {Scenario: sweep.Bernoulli.With("p", math.NaN()), N: n},
		"wrong-scenario prior is 1":      {Scenario: sweep.Bernoulli.With("prior", 1), N: n},
		"wrong-scenario trials is 2.5":   {Scenario: sweep.Binomial.With("trials", 2.5), N: n},
		"wrong-scenario variances":       {Scenario: sweep.Gaussian.With("variance", 0), N: n, Draws: n},
		`wrong-scenario "pi"`:            {Scenario: sweep.Func("pi", uniform), N: n},
		`wrong-scenario "a b"`:           {Scenario: sweep.Func("mine", uniform).Versioned("a b"), N: n},
		"wrong-scenario sweep.Func":      {Scenario: sweep.Pi.Versioned("a"), N: n},
		"- my_n":                         {Scenario: sweep.Pi, N: n, Params: map[string]string{"n": "3"}},
		"wrong-scenario mc.Passes":       {Scenario: sweep.Passes("mine", ten.Input(), 0), N: n},
		"wrong-sample Losses and Input":  {Scenario: giving(sweep.Sample{Losses: ten, Input: mc.Passes(ten, 1)}), N: n},
		"not-draws coinbet.Draws":        {Scenario: giving(sweep.Sample{Input: mc.Passes(ten, 1), Posterior: asserted}), N: n},
		"columns-unexplained mc.Passes":  {Scenario: giving(sweep.Sample{Losses: ten, Posterior: asserted}), N: n},
		"- nil":                          {Scenario: sweep.Func("mine", nil), N: n},
		"wrong-sample no losses":         {Scenario: giving(sweep.Sample{}), N: n},
		"wrong-sample n = 11":            {Scenario: giving(sweep.Sample{Losses: ten}), N: []int{11}},
		"wrong-sample HasTrueMean":       {Scenario: giving(sweep.Sample{Losses: ten, TrueMean: 0.1}), N: n},
		"wrong-sample true mean 3":       {Scenario: giving(sweep.Sample{Losses: ten, TrueMean: 3, HasTrueMean: true}), N: n},
		"wrong-scenario no losses":       {Scenario: sweep.Shuffled("mine", nil, coinbet.Posterior{}), N: n},
		"beyond-the-table 11 rows":       {Scenario: sweep.Shuffled("mine", ten, coinbet.Posterior{}), N: []int{11}},
		"too-large-to-hold 2^28":         {Scenario: sweep.Resampled("mine", ten, coinbet.Posterior{}), N: []int{1 << 30}},
		"beyond-the-table 10 columns":    {Scenario: sweep.Shuffled("mine", ten, coinbet.Draws(1)), N: n, Draws: n},
	} {
		if _, err := count(spec); !refused(err, want) {
			t.Errorf("got %v (%s), want %s", err, notice.Of(err).Code, want)
		}
	}
}

// BenchmarkSweep computes and stores coin-betting runs, each with two certificates and their traces.
func BenchmarkSweep(b *testing.B) {
	spec := sweep.Spec{Scenario: sweep.Binomial, N: coinbet.PowersOfTwo(4, 7), Repetitions: 5000}
	runs := 0
	for b.Loop() {
		runs += must(sweep.Run(newArchive(b), spec)).Computed
	}
	b.ReportMetric(float64(runs)/b.Elapsed().Seconds(), "runs/s")
}
