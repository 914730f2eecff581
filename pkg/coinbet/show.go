package coinbet

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/texttable"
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
	if r.Description.Target != (Target{}) {
		guarantee += ", for " + r.Description.Target.String()
	}
	lower, upper := texttable.Ends(r.Lower, r.Upper, shownDecimals, r.Guarantee == Unchecked)
	return []string{
		r.Method, texttable.Count(r.N), strconv.Itoa(r.M), fmt.Sprintf("%.12g", r.Delta), texttable.Figure(r.KL),
		texttable.Figure(r.Empirical), lower, upper, guarantee,
	}
}

// String returns the result as a table of one row, followed by its warnings.
func (r Result) String() string { return Results{r}.String() }

// HTML returns what String does, for a notebook.
func (r Result) HTML() string { return Results{r}.HTML() }

// Warnings returns each of the results' warnings once.
func (results Results) Warnings() []string {
	var warnings []string
	for _, r := range results {
		for _, w := range r.Warnings {
			if !slices.Contains(warnings, w) {
				warnings = append(warnings, w)
			}
		}
	}
	return warnings
}

func (results Results) table() texttable.Table {
	table := texttable.Table{Header: shownColumns}
	for _, r := range results {
		table.Add(r.cells()...)
	}
	return table
}

// Text returns the table alone, with the ends rounded outward.
func (results Results) Text() string { return results.table().String() }

// String returns the table, followed by the warnings.
func (results Results) String() string {
	return strings.Join(append([]string{results.Text()}, results.Warnings()...), "\nwarning: ")
}

// HTML returns what String does, for a notebook.
func (results Results) HTML() string {
	var page strings.Builder
	page.WriteString(results.table().HTML())
	for _, warning := range results.Warnings() {
		fmt.Fprintf(&page, "<p><strong>Warning:</strong> %s.</p>\n", html.EscapeString(warning))
	}
	return page.String()
}
