package sweep_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

func TestParametersAndMetricsReachEveryRun(t *testing.T) {
	spec := must(decode(clean + "[params]\n\"data set\" = '<b>\"δ\" 5%'\nlr = 1e-3\nseed = 3\nwarm = " +
		"true\n[metrics]\ntest_error = 0.25"))
	spec.Repetitions = 1
	want := map[string]string{"data set": `<b>"δ" 5%`, "lr": "0.001", "seed": "3", "warm": "true"}
	archive, runs := ran(t, must(decode(spec.String())))
	for _, run := range runs {
		if !maps.Equal(run.Params, want) || run.Metrics["test_error"] != 0.25 {
			t.Errorf("a run has %v and %v", run.Params, run.Metrics)
		}
	}

	spec.Metrics = map[string]float64{"test_error": 0.5}
	o := must(sweep.Run(archive, spec))
	for _, run := range must(archive.List(o.Filter())) {
		if o.Reused != 8 || len(o.Notices) > 0 || run.Metrics["test_error"] != 0.5 {
			t.Errorf("a corrected metric gave %v and %v", o, run.Metrics)
		}
	}
	verifyAll(t, archive)

	spec.Params["seed"] = "4"
	if _, err := sweep.Run(archive, spec); !refused(err, "same-data-twice own seed") || must(archive.Count(store.Filter{})) != 8 {
		t.Errorf("another seed parameter on the same data gave %v", err)
	}
	spec.Params["seed"], spec.Seed = "5", 5
	if o := must(sweep.Run(archive, spec)); o.Computed != 8 || len(o.Notices) > 0 {
		t.Errorf("another seed parameter on other data gave %v", o)
	}
}

func TestEveryOptionHasAKey(t *testing.T) {
	if len(methods.Options()) < 4 {
		t.Fatalf("the options are %v", methods.Options())
	}
	for _, option := range methods.Options() {
		spec := must(decode("scenario = 'pi'\nn = 5\n[tuning]\n" + option.Name + " = 3"))
		if got := must(decode(spec.String())).Tuning.Get(option.Name); got != 3 {
			t.Errorf("%s is read back as %v", option.Name, got)
		}
		if _, notices, _ := spec.Check(t.Context(), nil); said(notices, "unread-option").Facts["option"] != option.Name {
			t.Errorf("coinbet does not read %s, and the notices are %v", option.Name, notices)
		}
	}
}

func TestAnOptionRecomputesOnlyTheMethodsThatReadIt(t *testing.T) {
	archive, runs := ran(t, small)
	tuned := small
	tuned.Tuning.Pilot = 3
	if o := must(sweep.Run(archive, tuned)); o.Reused != len(runs)/2 || o.Computed != len(runs)/2 {
		t.Errorf("the sweep says %v", o)
	}
}

func TestASpecReadsOneLossOfALog(t *testing.T) {
	archive, runs := ran(t, must(loadFiles(t, map[string]string{
		"log.csv":   "task,note,error\nq1,x,0\nq1,y,1\nq2,z,0.25\n",
		"spec.toml": "n = 2\n[scenario]\nfile = 'log.csv'\nloss = 'error'\ngroup = 'task'",
	})))
	near(t, "the mean of the two tasks", runs[0].Empirical, 0.375, 1e-15)
	if reading := must(archive.Get(runs[0].ID)).Description.Reading.String(); reading != "group=task loss=error" {
		t.Errorf("the file was read with %q", reading)
	}
}

func TestMessagesNameKeysToASpecAndOptionsToGo(t *testing.T) {
	_, err := loadFiles(t, map[string]string{"l.csv": "loss\n3\n7\n", "spec.toml": "n = 2\nscenario.file = 'l.csv'"})
	if err == nil || !strings.Contains(err.Error(), "scenario.range") || strings.Contains(err.Error(), "Options.") {
		t.Errorf("losses out of range gave %v", err)
	}
	spec := must(loadFiles(t, map[string]string{
		"l.csv": "loss\n0\n1\n", "spec.toml": "n = 2\nmethods = 'dual-mc'\nscenario.file = 'l.csv'",
	}))
	if _, err := count(spec); err == nil || !strings.Contains(err.Error(), "scenario.draws") {
		t.Errorf("the spec gave %v", err)
	}
	spec.Scenario = sweep.Func("mine", uniform)
	if _, err := count(spec); err == nil || !strings.Contains(err.Error(), "coinbet.Draws") {
		t.Errorf("Go gave %v", err)
	}
}

type countingBar struct{ steps, finished atomic.Int64 }

func (b *countingBar) Add(steps int64) { b.steps.Add(steps) }
func (b *countingBar) Finish()         { b.finished.Add(1) }

func TestProgressTravelsInTheContext(t *testing.T) {
	spec := sweep.Spec{Scenario: sweep.Func("mine", uniform), N: []int{5, 9}, Repetitions: 2}
	archive, _ := ran(t, spec)
	spec.Repetitions = 3
	var bar countingBar
	ctx := host.With(context.Background(), host.Host{NewBar: func(_ string, total int64) host.Bar {
		bar.steps.Add(-total)
		return &bar
	}})
	must(sweep.RunContext(ctx, archive, spec, sweep.Shard{}))
	if bar.steps.Load() != 0 || bar.finished.Load() != 2 { // one is for the stored samples
		t.Errorf("the bar ends %d steps from its total, and finished %d times", bar.steps.Load(), bar.finished.Load())
	}
}

func versionOf(t *testing.T, spec sweep.Spec, shard sweep.Shard) string {
	archive := newArchive(t)
	return must(archive.List(must(sweep.RunContext(t.Context(), archive, spec, shard)).Filter()))[0].Scenario.Version
}

func TestAVersionIgnoresTheGridAndTheShard(t *testing.T) {
	s := study{level: 0.5, weight: 0.25, kl: 1.5, trueMean: 0.25}
	for _, scenario := range []sweep.Scenario{s.function(t), s.file(t), s.builtIn(t)} {
		want := versionOf(t, sweep.Spec{Scenario: scenario, N: []int{50}}, sweep.Shard{})
		grown := sweep.Spec{Scenario: scenario, N: []int{3, 250}, Delta: []float64{0.1}, Methods: []string{"mixture"},
			Repetitions: 4}
		if got := versionOf(t, grown, sweep.Shard{Index: 3, Count: 3}); got != want || !strings.HasPrefix(got, "seed=0") {
			t.Errorf("%s has the versions %q and %q", scenario, want, got)
		}
	}
}

// Archives hold versions, so a sweep resumes only while these texts stay.
func TestVersionsNeverChange(t *testing.T) {
	table := must(coinbet.FromScaled([][]float64{{1, 5}, {3, 9}}, 0, 10))
	for want, scenario := range map[string]sweep.Scenario{
		"seed=7":                               sweep.Pi,
		"seed=7 kl=0.1 range=0,10":             sweep.Shuffled("mine", table, coinbet.Draws(0.1)),
		"seed=7 prior=uniform range=0,10":      sweep.Resampled("mine", table, coinbet.WithPrior(nil, coinbet.Uniform(2))),
		"seed=7 label=v2":                      sweep.Func("mine", uniform).Versioned("v2"),
		"seed=7 losses=8af7cbdf true_mean=0.5": sweep.Func("mine", uniform),
	} {
		if got := versionOf(t, sweep.Spec{Scenario: scenario, N: []int{2}, Seed: 7}, sweep.Shard{}); got != want {
			t.Errorf("the version is %q, want %q", got, want)
		}
	}
}

// The generator panics at the sizes of the probes, so only its stored samples show an edit.
func TestAnEditThatNoProbeShows(t *testing.T) {
	var calls atomic.Int64
	constant := func(loss float64) sweep.Spec {
		return sweep.Spec{N: []int{3}, Repetitions: 4,
			Scenario: sweep.Func("mine", func(_ *rand.Rand, n, _ int) (sweep.Sample, error) {
				losses, err := coinbet.FromColumns([]float64{loss, loss, loss}[:n])
				calls.Add(1)
				return sweep.Sample{Losses: losses}, err
			})}
	}
	archive, _ := ran(t, constant(0.1))
	calls.Store(0)
	if o := must(sweep.Run(archive, constant(0.1))); o.Reused != 4 || calls.Load() != 5 { // one call picks the methods
		t.Errorf("resuming gave %v in %d calls", o, calls.Load())
	}
	_, err := sweep.RunContext(t.Context(), archive, constant(0.9), sweep.Shard{Index: 1, Count: 2})
	if !refused(err, "version-needed") || must(archive.Count(store.Filter{})) != 4 {
		t.Errorf("a shard gave %v", err)
	}
	for _, step := range []struct {
		loss    float64
		version string
	}{{0.9, "seed=0 revision=2"}, {0.5, "seed=0 revision=3"}, {0.9, "seed=0 revision=2"}, {0.1, "seed=0"}} {
		run := must(archive.List(must(sweep.Run(archive, constant(step.loss))).Filter()))[0]
		if near(t, "the loss", run.Empirical, step.loss, 1e-15); run.Scenario.Version != step.version {
			t.Errorf("the loss %v has the version %q", step.loss, run.Scenario.Version)
		}
	}
}

func TestSweepsOfMixtureAndGaffkeVerify(t *testing.T) {
	picked := must(must(coinbet.FromRows([][]float64{{0.1, 0.5}, {0.3, 0.9}, {0.2, 0.4}})).Select(0))
	for _, scenario := range []sweep.Scenario{
		sweep.Pi, sweep.Func("mine", uniform), sweep.Resampled("mine", picked, coinbet.WithPrior(nil, coinbet.Uniform(2))),
	} {
		archive, runs := ran(t, sweep.Spec{Scenario: scenario, Methods: []string{"mixture", "gaffke"}, N: []int{5, 200},
			Repetitions: 2})
		if verifyAll(t, archive); len(runs) != 8 {
			t.Errorf("%s gave %d runs", scenario, len(runs))
		}
	}
}
