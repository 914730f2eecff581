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

// table has a row for each interval. A member's id is its family's, followed by its position.
func (list Summaries) table() texttable.Table {
	t := texttable.Table{Header: []string{"id", "experiment", "method", "n", "m", "δ", "KL", "empirical", "lower",
		"upper", "notes"}}
	for _, r := range list {
		add := func(id string, one coinbet.Result, lower, upper, notes string) {
			t.Add(r.ID[:min(len(r.ID), shortID)]+id, r.Experiment, r.Method, texttable.Count(one.N), strconv.Itoa(one.M),
				fmt.Sprintf("%.12g", r.Delta), texttable.Figure(r.KL), texttable.Figure(one.Empirical), lower, upper, notes)
		}
		if r.Question != "" {
			add("", r.Result, "", "", r.notes())
		}
		for i, one := range r.Intervals() {
			lower, upper := texttable.Ends(one.Lower, one.Upper, 6, r.Guarantee == coinbet.Unchecked)
			if r.Question == "" {
				add("", one, lower, upper, r.notes())
			} else {
				add("/"+strconv.Itoa(i+1), one, lower, upper, joined(r.Members[i].Keys, one.Conclusions))
			}
		}
	}
	return t
}

func joined(a, b coinbet.Facts) string { return strings.TrimSpace(a.String() + " " + b.String()) }

// notes names what sets a run apart from a plain two-sided one.
func (r Run) notes() string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, strings.TrimSpace(fmt.Sprintf(format, args...)))
		}
	}
	note(r.Question != "", "%s %s", r.Question, joined(r.Request.Settings, r.Conclusions))
	note(len(r.Params) > 0, "%s", coinbet.Facts(r.Params))
	note(!r.Description.Target.IsZero(), "for %s", r.Description.Target)
	note(r.Description.HigherIsBetter, "higher is better")
	note(r.Kind != coinbet.TableInput.Name, "%s %s", r.Kind, r.Settings)
	note(r.Guarantee == coinbet.Unchecked, "%s", r.Guarantee)
	if r.Scenario != nil {
		note(true, "%s, repetition %d", r.Scenario.Name, r.Scenario.Repetition)
	}
	note(r.Request.Side != coinbet.Both, "%s end only", r.Request.Side)
	note(r.Request.Running, "running intersection")
	note(r.Delta != r.Request.Delta, "as printed for δ = %g", r.Request.Delta)
	note(r.Request.Posterior.Asserted && !r.Scenario.regenerable(), "KL asserted")
	note(len(r.Notices) > 0, "has a note")
	note(len(r.Tags) > 0, "tags: %s", strings.Join(r.Tags, ", "))
	return strings.Join(notes, "; ")
}

// String returns the list as a table, with the ends rounded outward.
func (list Summaries) String() string { return list.table().String() }

// HTML returns the first 200 rows of what String does, for a notebook.
func (list Summaries) HTML() string { return firstRows(list.table()) }

func firstRows(t texttable.Table) string {
	more := len(t.Rows) - shownRows
	if more <= 0 {
		return t.HTML()
	}
	t.Rows = t.Rows[:shownRows]
	return t.HTML() + fmt.Sprintf("<p>… and %d more rows.</p>\n", more)
}

func (r queryRows) table() texttable.Table {
	t := texttable.Table{Header: r.Columns}
	for _, values := range r.Values {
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
func (r queryRows) String() string { return r.table().String() }

// HTML returns the first 200 rows of what String does, for a notebook.
func (r queryRows) HTML() string { return firstRows(r.table()) }
