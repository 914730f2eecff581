package audit_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

type check = func(*store.Store, audit.Options) (audit.Report, error)

var checks = []check{audit.Verify, audit.Replay}

// wantCounts runs both checks, and returns Verify's report.
func wantCounts(t *testing.T, db *store.Store, options audit.Options, passed, failed, unchecked int) (report audit.Report) {
	t.Helper()
	for _, check := range slices.Backward(checks) {
		var err error
		report, err = check(db, options)
		if report.Passed != passed || len(report.Failed) != failed || len(report.Unchecked) != unchecked ||
			(notice.Of(err).Code == "not-passed") != (failed+unchecked > 0) {
			t.Fatalf("want %d passed, %d failed, %d not checked; got %v\n%v", passed, failed, unchecked, err, report)
		}
	}
	return report
}

// sweepScenarios stores runs of each built-in scenario.
func sweepScenarios(db *store.Store, repetitions int) (count int) {
	for _, spec := range []sweep.Spec{
		{Scenario: sweep.Bernoulli.With("p", 0.3)}, {Scenario: sweep.Binomial}, {Scenario: sweep.Pi}, {Scenario: sweep.Gaussian, Draws: []int{32}},
	} {
		spec.N, spec.Repetitions, spec.Seed = []int{2, 50}, repetitions, 5
		count += must(sweep.Run(db, spec)).Computed
	}
	return count
}

func TestEveryKindOfRunPasses(t *testing.T) {
	runs := storetest.Kinds()
	db, ids := storetest.New(t, runs...)
	report := wantCounts(t, db, audit.Options{}, len(runs)+sweepScenarios(db, 40), 0, 0)

	// A scenario's KL is computed again, so only the user's own count as asserted.
	var asserted, listed []string
	for i, r := range runs {
		if r.Request.Posterior.Asserted {
			asserted = append(asserted, ids[i])
		}
	}
	for _, finding := range report.Asserted {
		if strings.Contains(report.String(), finding.ID) && strings.Contains(report.HTML(), finding.ID) {
			listed = append(listed, finding.ID)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(asserted))) {
		t.Errorf("%d runs rest on an asserted KL, but the report says\n%v", len(asserted), report)
	}
	wantCounts(t, db, audit.Options{Filter: store.Filter{Experiment: "head"}}, 2, 0, 0)
}

func TestCheckingNothingIsNoSuccess(t *testing.T) {
	db, _ := storetest.New(t)
	for _, check := range checks {
		if _, err := check(db, audit.Options{}); notice.Of(err).Code != "no-runs" {
			t.Error(err)
		}
	}
}

func TestRunsKeptByHashNeedTheirTable(t *testing.T) {
	table := storetest.Table()
	picked := must(must(table.Select(2, 0)).Shuffled(9))
	var runs []store.Run
	inOrder := storetest.Request()
	inOrder.InOrder = true
	for _, r := range must(coinbet.Grid(table, inOrder, []int{5, 60}, coinbet.CoinBetting, coinbet.Maurer)) {
		runs = append(runs, store.Run{Result: r, HashOnly: true, File: "losses.csv"})
	}
	for _, r := range must(coinbet.Grid(picked, coinbet.Request{Delta: 0.05,
		Posterior: coinbet.WithPrior(nil, coinbet.Uniform(4))}, []int{5, 60})) {
		runs = append(runs, store.Run{Result: r, HashOnly: true, File: "losses.csv"})
	}
	db, _ := storetest.New(t, runs...)
	given := func(tables ...*coinbet.Losses) audit.Options { return audit.Options{Tables: tables} }
	other := must(table.Shuffled(1))

	for want, options := range map[string]audit.Options{"table-needed": given(), "table-differs": given(other, nil)} {
		if found := wantCounts(t, db, options, 0, 0, 6).Unchecked[0]; notice.Of(found.Err).Code != want ||
			!strings.Contains(found.Reason, "losses.csv") {
			t.Errorf("got %q, want the code %s and the file's name", found.Reason, want)
		}
	}
	wantCounts(t, db, given(must(table.Head(10))), 2, 0, 4)
	wantCounts(t, db, given(picked), 2, 0, 4)
	wantCounts(t, db, given(must(table.Select(2, 0))), 2, 0, 4)
	wantCounts(t, db, given(other, table), 6, 0, 0)
}

func TestEveryKindOfRunPassesByHash(t *testing.T) {
	runs := storetest.Kinds()
	var options audit.Options
	for i := range runs {
		runs[i].HashOnly = true
		options.Tables = append(options.Tables, runs[i].Losses.Whole())
	}
	db, _ := storetest.New(t, runs...)
	wantCounts(t, db, audit.Options{}, 0, 0, len(runs))
	wantCounts(t, db, options, len(runs), 0, 0)
}

func TestARunOfAModelNeedsItsModel(t *testing.T) {
	model := storetest.Model()
	result := must(model.Bound(mc.Dual, coinbet.Request{Delta: 0.05, Seed: 4}))
	result.Losses, result.Fingerprint = nil, result.Losses.Hash() // as when the draws are too many to hold
	db, _ := storetest.New(t, store.Run{Result: result})
	other := model
	other.Sampler = mc.Normal(1, 1)
	wantCounts(t, db, audit.Options{}, 0, 0, 1)
	wantCounts(t, db, audit.Options{Models: []mc.Model{other}}, 0, 1, 0)
	wantCounts(t, db, audit.Options{Models: []mc.Model{other, model}}, 1, 0, 0)
}

func TestWhatThisVersionLacksIsNotChecked(t *testing.T) {
	method, version, scenario := storetest.Run(), storetest.Run(), storetest.Run()
	method.Method = "of-the-future"
	version.MethodVersion, version.Upper = 99, version.Upper-0.01
	scenario.Scenario = &store.Scenario{Name: "of-the-future", Regenerable: true}
	db, _ := storetest.New(t, method, version, scenario)
	wantCounts(t, db, audit.Options{}, 0, 0, 3)
}

func TestAnInterruptIsNoVerdict(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	ctx, cancel := context.WithCancel(context.Background())
	db = db.WithContext(host.With(ctx, host.Host{NewBar: func(string, int64) host.Bar { return cancelling(cancel) }}))
	defer cancel()
	if report, err := audit.Verify(db, audit.Options{}); !errors.Is(err, context.Canceled) || report.Passed != 0 {
		t.Error(report, err)
	}
}

// cancelling is a progress bar that interrupts at the first step.
type cancelling func()

func (c cancelling) Add(int64) { c() }
func (cancelling) Finish()     {}
