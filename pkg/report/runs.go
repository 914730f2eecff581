package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/wording"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
)

// The Go names that messages use, each with the flag that the command line prints in its place.
var (
	optionTruth      = wording.Option("Runs.WithTruth", "--truth")
	optionPool       = wording.Option("Runs.Pooling", "--pool")
	optionRaw        = wording.Option("Runs.WriteRaw", "--raw")
	optionDigitsOf   = wording.Option("TableOptions.DigitsOf", "--digits")
	optionPercentOf  = wording.Option("TableOptions.PercentOf", "--percent=VALUES")
	optionBold       = wording.Option("TableOptions.Bold", "--bold")
	optionNoNotes    = wording.Option("TableOptions.NoNotes", "--no-notes")
	optionTableNames = wording.Option("TableOptions.Names", "--name")
	optionTableOrder = wording.Option("TableOptions.Order", "--order")
	optionPlotNames  = wording.Option("PlotOptions.Names", "--name")
	optionPlotOrder  = wording.Option("PlotOptions.Order", "--order")
)

var (
	errNoRuns = errors.New("there are no runs to report: " +
		"give FromResults at least one result, or FromStore an open archive")
	errNoTruth = errors.New("coverage needs the true mean, which some of these runs lack: " +
		"select the runs of a sweep that knows it, or give it with " + optionTruth)
)

// A run is a summary whose scenario and true mean can be read whether it has them or not.
type run struct {
	store.Run
	scenario store.Scenario
	// request holds the seed and the options, as far as the method reads them.
	request coinbet.Request
	// unstored says that no archive knows the run's id.
	unstored bool
}

// Runs is a selection of runs. It reads nothing until a table or figure is asked of it.
type Runs struct {
	// walk visits the runs in the order of Store.Each.
	walk      func(ctx context.Context, visit func(store.Run) error) error
	count     func() (int, error)
	inventory func() (store.Inventory, error)
	unstored  bool

	ctx    context.Context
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
		walk: func(_ context.Context, visit func(store.Run) error) error { return archive.Each(filter, visit) },
		count: func() (int, error) {
			count, err := archive.Count(filter)
			if err == nil && count == 0 {
				err = archive.Require(filter)
			}
			return count, err
		},
		inventory: func() (store.Inventory, error) { return archive.Inventory(filter) },
	}
}

// FromResults selects results that need not be stored, so they have no ids. Results of
// different loss tables get rows or lines of their own, unless "input" is pooled.
func FromResults(results coinbet.Results) Runs {
	results = slices.Clone(results)
	summarize := func(ctx context.Context) (store.Summaries, error) {
		summaries := make(store.Summaries, len(results))
		for i, r := range results {
			summary, err := store.Run{Result: r}.Summary()
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, fmt.Errorf("result %d: %w", i+1, err)
			}
			summaries[i], summaries[i].Experiment = summary, ""
		}
		slices.SortFunc(summaries, func(a, b store.Run) int {
			return cmp.Or(cmp.Compare(a.Method, b.Method), cmp.Compare(a.N, b.N), cmp.Compare(a.M, b.M),
				cmp.Compare(a.Request.Delta, b.Request.Delta), cmp.Compare(a.ID, b.ID))
		})
		return summaries, nil
	}
	return Runs{
		walk: func(ctx context.Context, visit func(store.Run) error) error {
			summaries, err := summarize(ctx)
			for i := 0; i < len(summaries) && err == nil; i++ {
				err = visit(summaries[i])
			}
			return err
		},
		count: func() (int, error) { return len(results), nil },
		inventory: func() (has store.Inventory, _ error) {
			for _, r := range results {
				has.Targets = has.Targets || !r.Description.Target.IsZero()
				has.Kinds = has.Kinds || r.Kind != coinbet.TableInput.Name
			}
			return has, nil
		},
		unstored: true,
	}
}

// Pooling lets runs that differ in the named keys share a cell or a point, with a note that says so.
// Repetitions are always pooled, and for coverage so is "input". "seed" also pools sweeps of different seeds.
func (runs Runs) Pooling(keys ...string) Runs {
	runs.pooled = slices.Concat(runs.pooled, keys)
	return runs
}

// WithTruth gives all runs this true mean, for their coverage and as a line in figures of their ends.
func (runs Runs) WithTruth(mean float64) Runs {
	runs.truth = &mean
	return runs
}

// WithContext makes the reading of the runs stop when ctx ends.
func (runs Runs) WithContext(ctx context.Context) Runs {
	runs.ctx = ctx
	return runs
}

// String says how many runs are selected, and what can be made of them.
func (runs Runs) String() string {
	if runs.count == nil {
		return errNoRuns.Error()
	}
	count, err := runs.count()
	if err != nil {
		return err.Error()
	}
	text := plural(count, "stored run")
	if runs.unstored {
		text = plural(count, "result")
	}
	if len(runs.pooled) > 0 {
		text += ", pooling " + listed(runs.pooled, "and")
	}
	if runs.truth != nil {
		text += ", with the true mean " + short(*runs.truth)
	}
	return text + ". Table, Intervals, Widths, Coverage and Plot show them."
}

// attach returns the runs' context, with the host that shows progress and warnings.
func (runs Runs) attach() (context.Context, context.CancelFunc) {
	return host.Attach(cmp.Or(runs.ctx, context.Background()))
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
	ctx, cancel := runs.attach()
	defer cancel()
	bar := host.Start(ctx, "reading runs", int64(count))
	defer bar.Finish()
	const step = 256
	var r run
	seen := 0
	err = runs.walk(ctx, func(summary store.Run) error {
		r = run{Run: summary, request: whatMethodReads(&summary), unstored: runs.unstored}
		if summary.Scenario != nil {
			r.scenario = *summary.Scenario
		}
		r.scenario.TrueMean = cmp.Or(runs.truth, r.scenario.TrueMean)
		if seen++; seen%step == 0 {
			bar.Add(step)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return visit(&r)
	})
	bar.Add(int64(seen % step))
	if err == nil && seen == 0 {
		return errNoRuns
	}
	return err
}

// listedMethods holds the methods of package methods, and their places in its list.
var listedMethods = sync.OnceValues(func() ([]coinbet.Method, map[string]int) {
	all, places := methods.All(), map[string]int{}
	for i, m := range all {
		places[m.Name] = i
	}
	return all, places
})

// methodRank puts a method that is not listed last.
func methodRank(name string) int {
	all, places := listedMethods()
	if i, ok := places[name]; ok {
		return i
	}
	return len(all)
}

// whatMethodReads drops a seed and options that changed nothing, which archives of format 1 hold.
// Of a method or version that is not listed, nothing is known, so nothing is dropped.
func whatMethodReads(s *store.Run) coinbet.Request {
	request := coinbet.Request{Seed: s.Request.Seed, Tuning: s.Request.Tuning}
	if all, _ := listedMethods(); methodRank(s.Method) < len(all) {
		if m := &all[methodRank(s.Method)]; m.Version == s.MethodVersion {
			return m.Reads(request)
		}
	}
	return request
}

// trueMean returns NaN if it is unknown.
func (r *run) trueMean() float64 {
	if r.scenario.TrueMean == nil {
		return math.NaN()
	}
	return *r.scenario.TrueMean
}

// recorded reports whether the run's figures were copied from elsewhere.
func (r *run) recorded() bool { return r.Guarantee == coinbet.Unchecked }

// kind returns the name of the input's kind.
func (r *run) kind() string { return r.Kind }

func (r *run) notes() (notes []string) {
	for _, n := range r.Notices {
		notes = append(notes, n.String())
	}
	return notes
}

// marked reports whether the user has marked the run as a repetition, by a parameter seed or repetition.
func (r *run) marked() bool {
	_, seed := r.Params[string(keySeed)]
	_, repetition := r.Params[string(keyRepetition)]
	return seed || repetition
}

// storedID returns the id that an archive knows the run by, or nothing.
func (r *run) storedID() string {
	if r.unstored {
		return ""
	}
	return r.ID
}

// tolerance is how far the run's ends may differ between two processors.
func (r *run) tolerance() float64 {
	low, high := r.Description.Range.Ends()
	return store.Tolerance * (high - low)
}
