package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// shortID is the number of characters of an id that lists show.
const shortID = 12

// shownRows is the number of rows that a notebook shows of a list.
const shownRows = 200

func (list Summaries) table() texttable.Table {
	t := texttable.Table{Header: []string{"id", "experiment", "method", "n", "m", "δ", "KL", "empirical", "lower",
		"upper", "notes"}}
	for _, s := range list {
		lower, upper := texttable.Ends(s.Lower, s.Upper, 6, s.Guarantee == coinbet.Unchecked)
		t.Add(s.ID[:min(len(s.ID), shortID)], s.Experiment, s.Method, texttable.Count(s.N), strconv.Itoa(s.M),
			fmt.Sprintf("%.12g", s.Delta),
			texttable.Figure(s.KL), texttable.Figure(s.Empirical), lower, upper, s.notes())
	}
	return t
}

// notes names what sets a run apart from a plain two-sided one.
func (s Summary) notes() string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(len(s.Params) > 0, "%s", coinbet.Facts(s.Params))
	note(!s.Target.IsZero(), "for %s", s.Target)
	note(s.Kind != coinbet.TableInput.Name, "%s", strings.TrimSpace(s.Kind+" "+s.Settings.String()))
	note(s.Guarantee == coinbet.Unchecked, "%s", s.Guarantee)
	if s.Scenario != nil {
		note(true, "%s, repetition %d", s.Scenario.Name, s.Scenario.Repetition)
	}
	note(s.Side != "both", "%s end only", s.Side)
	note(s.Running, "running intersection")
	note(s.Delta != s.RequestedDelta, "as printed for δ = %g", s.RequestedDelta)
	note(s.KLAsserted && !s.Scenario.regenerable(), "KL asserted")
	note(len(s.Notices) > 0, "has a warning")
	note(len(s.Tags) > 0, "tags: %s", strings.Join(s.Tags, ", "))
	return strings.Join(notes, "; ")
}

// String returns the list as a table, with the ends rounded outward.
func (list Summaries) String() string { return list.table().String() }

// HTML returns the first 200 rows of what String does, for a notebook.
func (list Summaries) HTML() string {
	return list[:min(len(list), shownRows)].table().HTML() + more(len(list))
}

func more(rows int) string {
	if rows <= shownRows {
		return ""
	}
	return fmt.Sprintf("<p>… and %d more rows.</p>\n", rows-shownRows)
}

func (r Rows) table(rows int) texttable.Table {
	t := texttable.Table{Header: r.Columns}
	for _, values := range r.Values[:min(len(r.Values), rows)] {
		cells := make([]string, len(values))
		for i, value := range values {
			switch v := value.(type) {
			case nil:
				cells[i] = "NULL"
			case []byte:
				cells[i] = fmt.Sprintf("(%d bytes)", len(v))
			default:
				cells[i] = fmt.Sprint(v)
			}
		}
		t.Add(cells...)
	}
	return t
}

// String returns the rows as a table, with numbers at full precision.
func (r Rows) String() string { return r.table(len(r.Values)).String() }

// HTML returns the first 200 rows of what String does, for a notebook.
func (r Rows) HTML() string { return r.table(shownRows).HTML() + more(len(r.Values)) }
