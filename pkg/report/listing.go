package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A listing sets one row for each run, for readers.
type listing struct {
	labels  labeller
	withIDs bool
	keys    []key
	values  []measure

	body [][]sheet.Entry
	// ofRow holds each row's caveats, and caveats those of all rows.
	ofRow    []caveats
	caveats  caveats
	warnings warningSet
	// printed holds the names that the user could rename.
	printed map[string]bool
	provenance
}

func (runs Runs) listingSheet(o TableOptions, has store.Inventory, format Format) (sheet.Sheet, error) {
	list := newListing(o, has)
	list.withIDs = !runs.unstored
	if err := o.checkValues(list.values); err != nil {
		return sheet.Sheet{}, err
	}
	err := runs.each(func(r *run) error {
		if list.add(r); list.count > mostCells {
			return fmt.Errorf("more than %d runs are too many to set as %s: select fewer, or use csv or json",
				mostCells, format)
		}
		return nil
	})
	if err != nil {
		return sheet.Sheet{}, err
	}
	s := list.sheet(o.Siunitx && format == LaTeX)
	s.Comments = list.comments(o.Command)
	ctx, cancel := runs.attach()
	defer cancel()
	for _, line := range append(list.warnings.advice(list.caveats), unusedNames(o.Names, list.printed, optionTableNames)...) {
		host.Warn(ctx, notice.ForAuthor("advice", "%s", line))
	}
	return s, nil
}

func newListing(o TableOptions, has store.Inventory) *listing {
	list := &listing{
		labels: labeller{names: o.Names, powersOfTwo: o.PowersOfTwo}, keys: []key{keyExperiment},
		printed: map[string]bool{},
	}
	for _, name := range has.Params {
		list.keys = append(list.keys, paramKey(name))
	}
	if has.Targets {
		list.keys = append(list.keys, keyTarget)
	}
	list.keys = append(list.keys, keyMethod, keySide, keyN, keyM, keyDelta, keyKL)
	values := []Value{Empirical, LowerEnd, UpperEnd}
	if slices.Contains(o.Values, Time) {
		values = append(values, Time)
	}
	for _, name := range has.Metrics {
		values = append(values, metricValue(name))
	}
	for _, value := range values {
		m := measureOf(value)
		m.digits = o.digitsOf(m)
		list.values = append(list.values, m)
	}
	return list
}

func (list *listing) add(r *run) {
	l := levels{}
	c, _ := r.computation(l, l.read(r), nil)
	list.addRun(r.Experiment, c)
	l[keyDelta] = numberLevel(r.Delta)
	var row []sheet.Entry
	if list.withIDs {
		row = append(row, sheet.Entry{Text: r.ID[:min(len(r.ID), 12)]})
	}
	for _, k := range list.keys {
		if _, own := r.Params[string(k)]; !own && keyTraits[k].policy == never {
			l[k] = level{} // the column is for the user's seed, and not the method's
		}
		for _, old := range list.labels.oldNames(k, l[k]) {
			list.printed[old] = true
		}
		row = append(row, list.labels.entry(k, l[k]))
	}
	for _, m := range list.values {
		e, q := sheet.Entry{Text: dash}, m.quantities[0]
		if x := q.of(r); !math.IsNaN(x) {
			e = sheet.Entry{Text: q.text(x, m.digits, false, r.recorded()), Numeric: true}
			list.addNumber(q, x)
		}
		row = append(row, e)
	}
	var own caveats
	own.addRun(r)
	own.addWarnings(r.notes())
	for _, c := range own {
		list.caveats.add(c)
	}
	list.warnings.add(r.notes())
	list.body, list.ofRow = append(list.body, row), append(list.ofRow, own)
}

func (list *listing) sheet(siunitx bool) sheet.Sheet {
	var head []sheet.Heading
	if list.withIDs {
		head = append(head, sheet.Heading{Text: "id", Span: 1, Align: sheet.Left})
	}
	methodColumn, align := len(head)+slices.Index(list.keys, keyMethod), sheet.Right
	if siunitx {
		align = sheet.Decimal
	}
	for _, k := range list.keys {
		head = append(head, sheet.Heading{Text: list.labels.heading(k), Span: 1, Align: k.align()})
		list.printed[string(k)] = true
	}
	for _, m := range list.values {
		m.value = Value(m.quantities[0].name) // a time is headed by its unit
		head = append(head, sheet.Heading{Text: list.labels.valueHeading(m), Span: 1, Align: align})
		list.printed[string(m.value)] = true
	}
	s := sheet.Sheet{Head: [][]sheet.Heading{head}, Body: list.body, Notes: []string{"The ends are rounded outward."}}
	for i, c := range list.caveats {
		mark := markup.Raise(footnote(i))
		s.Notes = append(s.Notes, mark+" "+c.String())
		for row, own := range list.ofRow {
			if own.has(c, list.caveats) {
				s.Body[row][methodColumn].Marks += mark
			}
		}
	}
	return s
}
