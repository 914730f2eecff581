package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/layout"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/store"
)

var errNoRuns = notice.Refuse("no-runs", "there are no runs to report: give FromResults at least one result, "+
	"or FromStore an open archive")

// Runs is a selection of runs. It reads nothing until a table or figure is asked of it.
type Runs struct {
	// The runs are those of the archive, if there is one, or else the results.
	archive *store.Store
	filter  store.Filter
	results coinbet.Results

	ctx    context.Context
	pooled []string
	truth  *float64
}

// FromStore selects runs of an archive. An empty selection gives an error that lists what the archive holds,
// and so does a run that no longer matches its checksum, or a Stale one. A Replaced run is left out.
func FromStore(archive *store.Store, filter store.Filter) Runs {
	return Runs{archive: archive, filter: filter}
}

// FromResults selects results that need not be stored, so they have no ids. Results of
// different loss tables get rows or lines of their own, unless "input" is pooled.
func FromResults(results coinbet.Results) Runs { return Runs{results: slices.Clone(results)} }

// Keys returns the built-in names by which runs can be laid out or pooled. The name of any parameter serves too,
// and so do the keys of a family's members.
func Keys() (names []string) {
	for _, k := range cells.BuiltInKeys {
		names = append(names, string(k))
	}
	return names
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
	count, err := runs.count()
	if err != nil {
		return err.Error()
	}
	text := markup.Plural(count, "stored run")
	if runs.archive == nil {
		text = markup.Plural(count, "result")
	}
	if len(runs.pooled) > 0 {
		text += ", pooling " + markup.Listed(runs.pooled, "and")
	}
	if runs.truth != nil {
		text += ", with the true mean " + markup.Short(*runs.truth)
	}
	return text + ". Table, Intervals, Widths, Coverage and Plot show them."
}

// count returns the number of runs, which is at least 1.
func (runs Runs) count() (count int, err error) {
	if count = len(runs.results); runs.archive != nil {
		if count, err = runs.archive.Count(runs.filter); err == nil && count == 0 {
			err = runs.archive.Require(runs.filter)
		}
	}
	if count == 0 {
		err = cmp.Or(err, errNoRuns)
	}
	return count, err
}

// attach returns the context of the runs or else of their archive, with the host that shows progress and advice.
func (runs Runs) attach() (context.Context, context.CancelFunc) {
	if runs.ctx == nil && runs.archive != nil {
		runs.ctx = runs.archive.Context()
	}
	return host.Attach(cmp.Or(runs.ctx, context.Background()))
}

// each is the runs' cells.Source.
func (runs Runs) each(visit func(*store.Run) error) error {
	if runs.truth != nil && (math.IsNaN(*runs.truth) || math.IsInf(*runs.truth, 0)) {
		return fmt.Errorf("the true mean cannot be %v: give a finite number", *runs.truth)
	}
	count, err := runs.count()
	if err != nil {
		return err
	}
	ctx, release := runs.attach()
	defer release()
	bar, seen := host.Start(ctx, "reading runs", int64(count)), 0
	defer bar.Finish()
	var current store.Run
	each := func(r store.Run) error {
		if bar.Add(1); r.Replaced {
			return nil
		} else if r.Stale {
			return notice.Refuse("stale", "run %.12s is the best of a search that has since gained a try, so it no longer "+
				"holds: run coinbet best again, or select other runs", notice.Named("id", r.ID))
		}
		current, seen = r, seen+1
		return cmp.Or(ctx.Err(), visit(&current))
	}
	if runs.archive == nil {
		return runs.eachResult(each)
	}
	if err = runs.archive.Each(runs.filter, each); err == nil && seen == 0 {
		return notice.Refuse("no-runs", "the selected runs have all been deleted, or replaced by the best of a larger search")
	}
	return err
}

// eachResult visits the results as an archive would give them back, but without an id or an experiment.
func (runs Runs) eachResult(visit func(store.Run) error) (err error) {
	list := make([]store.Run, len(runs.results))
	for i, r := range runs.results {
		if list[i], err = (store.Run{Result: r}).Summary(); err != nil {
			return fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	slices.SortFunc(list, func(a, b store.Run) int {
		return cmp.Or(cmp.Compare(a.Method, b.Method), cmp.Compare(a.N, b.N), cmp.Compare(a.M, b.M),
			cmp.Compare(a.Request.Delta, b.Request.Delta), cmp.Compare(a.ID, b.ID))
	})
	for i := 0; i < len(list) && err == nil; i++ {
		list[i].ID, list[i].Experiment = "", ""
		err = visit(list[i])
	}
	return err
}

func (runs Runs) source() cells.Source { return cells.Source{Each: runs.each, Truth: runs.truth} }

// request holds what tables and figures have in common.
func (runs Runs) request(values []Value, order map[string][]string, spread string) cells.Request {
	r := cells.Request{Values: namesOf(values), Pooled: keysOf(runs.pooled), Spread: cmp.Or(spread, "se")}
	r.Order = cells.Ordering{}
	for _, name := range slices.Sorted(maps.Keys(order)) {
		k := cells.ParseKey(name)
		r.Order[k] = append(r.Order[k], order[name]...)
	}
	return r
}

// WriteRaw writes one row for each interval, with a column for each parameter, metric, member's key and conclusion.
// CSV and JSON, with one object a line, are streamed at full precision; LaTeX, Markdown, HTML and text are styled as
// a Table is. A run's time differs from one computation to the next, so it is written only if the options' Value is "time".
func (runs Runs) WriteRaw(w io.Writer, format string, o TableOptions) (err error) {
	if o.Percent || len(o.PercentOf) > 0 || o.Bold {
		return notice.Refuse("idle-option", "a list of runs has no percentages and no best: make a Table")
	}
	raw := layout.Raw{Timed: o.Value == "time" || slices.Contains(o.Values, "time")}
	if runs.archive != nil {
		if raw.Inventory, err = runs.archive.Inventory(runs.filter); err != nil {
			return err
		}
	}
	if format == "csv" || format == "json" {
		if runs.archive == nil || raw.Families {
			if err := raw.Survey(runs.source()); err != nil {
				return err
			}
		}
		return raw.Write(w, format, runs.source())
	}
	o.Rows, o.Columns, o.Value, o.Values = []string{}, []string{}, "", []Value{"empirical", "lower", UpperEnd}
	if raw.Timed {
		o.Values = append(o.Values, "time")
	}
	for _, name := range raw.Metrics {
		o.Values = append(o.Values, Value(cells.MetricValue(name)))
	}
	runs.pooled = nil
	table, err := runs.table(o, true)
	if err != nil {
		return err
	}
	ctx, release := runs.attach()
	defer release()
	for _, n := range table.advice {
		host.Warn(ctx, n)
	}
	return table.Write(w, format)
}

// SaveRaw writes what WriteRaw does to a file, in the format of its extension. It replaces only what Table.Save would.
func (runs Runs) SaveRaw(path string, o TableOptions) error {
	return save(runs.archive, path, "", o.Force, func(w io.Writer, format string) error { return runs.WriteRaw(w, format, o) })
}
