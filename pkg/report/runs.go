package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

var (
	errNoRuns  = errors.New("there are no runs to report: give FromResults at least one result, or FromStore an open archive")
	errNoTruth = errors.New("coverage needs the true mean, which some of these runs lack: select the runs of a sweep that knows it, or give it with --truth (WithTruth)")
)

// A run is a summary whose scenario and true mean can be read whether it has them or not.
type run struct {
	store.Summary
	scenario store.Scenario
}

// Runs is a selection of runs. It reads nothing until a table or figure is asked of it.
type Runs struct {
	walk   func(visit func(store.Summary) error) error
	count  func() (int, error)
	pooled []string
	truth  *float64
}

// FromStore selects runs of an archive. They are streamed, and never all held in
// memory. An empty selection gives an error that lists what the archive holds.
func FromStore(archive *store.Store, filter store.Filter) Runs {
	if archive == nil {
		return Runs{}
	}
	return Runs{
		walk: func(visit func(store.Summary) error) error { return archive.Each(filter, visit) },
		count: func() (int, error) {
			count, err := archive.Count(filter)
			if err == nil && count == 0 {
				err = archive.Require(filter)
			}
			return count, err
		},
	}
}

// FromResults selects results that need not be stored. Results of different
// loss tables get rows or lines of their own, unless "input" is pooled.
func FromResults(results coinbet.Results) Runs {
	results = slices.Clone(results)
	walk := func(visit func(store.Summary) error) error {
		summaries := make([]store.Summary, len(results))
		for i, r := range results {
			summary, err := store.Summarize(store.Run{Result: r})
			if err = cmp.Or(err, host.Interrupted()); err != nil {
				return fmt.Errorf("result %d: %w", i+1, err)
			}
			summaries[i], summaries[i].Experiment = summary, ""
		}
		slices.SortFunc(summaries, func(a, b store.Summary) int {
			return cmp.Or(cmp.Compare(a.Method, b.Method), cmp.Compare(a.N, b.N), cmp.Compare(a.M, b.M), cmp.Compare(a.RequestedDelta, b.RequestedDelta), cmp.Compare(a.ID, b.ID))
		})
		for _, summary := range summaries {
			if err := visit(summary); err != nil {
				return err
			}
		}
		return nil
	}
	return Runs{walk: walk, count: func() (int, error) { return len(results), nil }}
}

// Pooling lets runs that differ in the named keys share a cell or a point, with a note that
// says so. Repetitions and seeds are always pooled, and for coverage so is "input".
func (runs Runs) Pooling(keys ...string) Runs {
	runs.pooled = slices.Concat(runs.pooled, keys)
	return runs
}

// WithTruth gives all runs this true mean, for their coverage and as a line in figures of their ends.
func (runs Runs) WithTruth(mean float64) Runs {
	runs.truth = &mean
	return runs
}

// each visits at least one run, in an order that does not depend on how they came. visit must not keep the run.
func (runs Runs) each(visit func(*run) error) error {
	if runs.walk == nil {
		return errNoRuns
	}
	if runs.truth != nil && !finite(*runs.truth) {
		return fmt.Errorf("the true mean cannot be %v: give a finite number", *runs.truth)
	}
	count, err := runs.count()
	if err != nil {
		return err
	}
	bar := host.Progress("reading runs", int64(count))
	defer bar.Finish()
	var r run
	seen := 0
	err = runs.walk(func(summary store.Summary) error {
		if r = (run{Summary: summary}); summary.Scenario != nil {
			r.scenario = *summary.Scenario
		}
		r.scenario.TrueMean = cmp.Or(runs.truth, r.scenario.TrueMean)
		if seen++; seen%1024 == 0 {
			bar.Add(1024)
			if err := host.Interrupted(); err != nil {
				return err
			}
		}
		return visit(&r)
	})
	if err == nil && seen == 0 {
		return errNoRuns
	}
	return err
}

// trueMean returns NaN if it is unknown.
func (r *run) trueMean() float64 {
	if r.scenario.TrueMean == nil {
		return math.NaN()
	}
	return *r.scenario.TrueMean
}
