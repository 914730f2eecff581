package coinbet

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/notice"
)

const shownDecimals = 6

var shownColumns = []string{"method", "n", "m", "δ", "KL", "empirical", "lower", "upper", "guarantee"}

// cells returns one row of the table, with the ends rounded outward.
func (r Result) cells() []string {
	guarantee := string(r.Guarantee)
	if r.Request.Running {
		guarantee += ", running intersection"
	}
	if r.Delta != r.Request.Delta {
		guarantee += fmt.Sprintf(", as printed for δ = %g", r.Request.Delta)
	}
	if !r.Description.Target.IsZero() {
		guarantee += ", for " + r.Description.Target.String()
	}
	lower, upper := texttable.Ends(r.Lower, r.Upper, shownDecimals, r.Guarantee == Unchecked)
	return []string{
		r.Method, texttable.Count(r.N), strconv.Itoa(r.M), fmt.Sprintf("%.12g", r.Delta), texttable.Figure(r.KL),
		texttable.Figure(r.Empirical), lower, upper, guarantee,
	}
}

// String returns the result as a table of one row, followed by its notices.
func (r Result) String() string { return Results{r}.String() }

// HTML returns what String does, for a notebook.
func (r Result) HTML() string { return Results{r}.HTML() }

// Notices returns each of the results' notices once.
func (results Results) Notices() (notices []Notice) {
	for _, r := range results {
		notices = notice.Distinct(notices, r.Notices)
	}
	return notices
}

// A block is a table, with the lines that follow it.
type block struct {
	table texttable.Table
	lines []string
}

// blocks returns one table of all plain intervals, and then one for each family.
func (results Results) blocks() []block {
	plain, families := block{table: texttable.Table{Header: shownColumns}}, []block(nil)
	for _, r := range results {
		switch {
		case r.Method == "":
			plain.lines = append(plain.lines, "no result: it was never computed, or its call failed")
		case r.Question == "":
			plain.table.Add(r.cells()...)
		default:
			families = append(families, r.familyBlock())
		}
	}
	if families != nil && len(plain.table.Rows)+len(plain.lines) == 0 {
		return families
	}
	return append([]block{plain}, families...)
}

func (r Result) familyBlock() (b block) {
	for _, m := range r.Members {
		keys, conclusions := slices.Sorted(maps.Keys(m.Keys)), slices.Sorted(maps.Keys(m.Conclusions))
		b.table.Header = slices.Concat(keys, []string{"n", "empirical", "lower", "upper"}, conclusions)
		var cells []string
		for _, key := range keys {
			cells = append(cells, m.Keys[key])
		}
		lower, upper := texttable.Ends(m.Lower, m.Upper, shownDecimals, false)
		cells = append(cells, texttable.Count(m.N), texttable.Figure(m.Empirical), lower, upper)
		for _, name := range conclusions {
			cells = append(cells, m.Conclusions[name])
		}
		b.table.Add(cells...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Conclusions)) {
		b.lines = append(b.lines, name+": "+r.Conclusions[name])
	}
	b.lines = append(b.lines, fmt.Sprintf("Method %s (%s). All of this holds together at δ = %.12g.", r.Method, r.Guarantee, r.Delta))
	return b
}

// Text returns the tables alone, with the ends rounded outward.
func (results Results) Text() string {
	var lines []string
	for _, b := range results.blocks() {
		if len(b.table.Rows) > 0 {
			lines = append(lines, b.table.String())
		}
		lines = append(lines, b.lines...)
	}
	return strings.Join(lines, "\n")
}

// String returns the tables, followed by the notices.
func (results Results) String() string { return results.Text() + notice.Text(results.Notices()) }

// HTML returns what String does, for a notebook.
func (results Results) HTML() (page string) {
	for _, b := range results.blocks() {
		if len(b.table.Rows) > 0 {
			page += b.table.HTML()
		}
		page += paragraphs(b.lines)
	}
	return page + notice.HTML(results.Notices())
}

func paragraphs(lines []string) (page string) {
	for _, line := range lines {
		page += "<p>" + html.EscapeString(line) + "</p>\n"
	}
	return page
}
