package coinbet

import (
	"fmt"
	"html"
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

// table has a row for each interval, and a last column for members' keys and conclusions if there are any.
func (results Results) table() texttable.Table {
	table := texttable.Table{Header: shownColumns}
	if slices.ContainsFunc(results, func(r Result) bool { return r.Question != "" }) {
		table.Header = append(slices.Clip(shownColumns), "member")
	}
	for _, r := range results {
		if r.Method == "" {
			table.Add(append([]string{"no result"}, make([]string, len(table.Header)-1)...)...)
			continue
		}
		for i, interval := range r.Intervals() {
			var member string
			if r.Question != "" {
				member = strings.TrimSpace(r.Members[i].Keys.String() + " " + interval.Conclusions.String())
			}
			table.Add(append(interval.cells(), member)[:len(table.Header)]...)
		}
	}
	return table
}

// conclusions returns a line for each family that has conclusions of its own.
func (results Results) conclusions() (lines []string) {
	for _, r := range results {
		if len(r.Conclusions) > 0 {
			lines = append(lines, fmt.Sprintf("At δ = %.12g: %s", r.Delta, r.Conclusions))
		}
	}
	return lines
}

// Text returns the table alone, with the ends rounded outward.
func (results Results) Text() string {
	return strings.Join(append([]string{results.table().String()}, results.conclusions()...), "\n")
}

// String returns the table, followed by the notices.
func (results Results) String() string { return results.Text() + notice.Text(results.Notices()) }

// HTML returns what String does, for a notebook.
func (results Results) HTML() string {
	return results.table().HTML() + paragraphs(results.conclusions()) + notice.HTML(results.Notices())
}

func paragraphs(lines []string) (page string) {
	for _, line := range lines {
		page += "<p>" + html.EscapeString(line) + "</p>\n"
	}
	return page
}
