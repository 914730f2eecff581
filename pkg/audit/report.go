package audit

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"slices"

	"github.com/coinbet/coinbet/internal/format/texttable"
)

// A Report is the outcome of Verify or Replay. Every selected run is counted in Passed,
// or is listed in Failed, Unchecked or Recorded.
type Report struct {
	// Check is "verify" or "replay".
	Check  string
	Passed int
	// Failed lists the runs that were altered, or whose figures are not confirmed.
	Failed []Finding
	// Unchecked lists the runs whose losses or method were not at hand.
	Unchecked []Finding
	// Asserted lists those of the passed runs that rest on what the user asserted, such as a KL, and no check can confirm.
	Asserted []Finding
	// Recorded lists the figures that were computed elsewhere. They cannot be checked, and fail no archive.
	Recorded []Finding
}

// A Finding names a run.
type Finding struct {
	ID, Experiment, Method string
	N                      int
	KL                     float64
	// Reason says why the run did not pass.
	Reason string

	asserted            string
	unchecked, recorded bool
}

// ErrNotPassed says that a check ran to its end, and that its Report lists runs that failed or could not be checked.
var ErrNotPassed = errors.New("not every run passed")

func (r *Report) add(findings []Finding) {
	for _, f := range findings {
		switch {
		case f.recorded:
			r.Recorded = append(r.Recorded, f)
		case f.unchecked:
			r.Unchecked = append(r.Unchecked, f)
		case f.Reason != "":
			r.Failed = append(r.Failed, f)
		case f.asserted != "":
			r.Asserted = append(r.Asserted, f)
			fallthrough
		default:
			r.Passed++
		}
	}
}

func (r *Report) sort() {
	for _, list := range [][]Finding{r.Failed, r.Unchecked, r.Asserted, r.Recorded} {
		slices.SortFunc(list, func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.Experiment, b.Experiment), cmp.Compare(a.Method, b.Method), cmp.Compare(a.N, b.N),
				cmp.Compare(a.ID, b.ID))
		})
	}
}

func (r Report) verdict() error {
	for _, list := range [][]Finding{r.Failed, r.Unchecked} {
		if len(list) > 0 {
			return fmt.Errorf("%w (%s); run %s: %s", ErrNotPassed, r.counts(), list[0].ID, list[0].Reason)
		}
	}
	return nil
}

func (r Report) counts() string {
	return fmt.Sprintf("%d passed, %d failed, %d not checked", r.Passed, len(r.Failed), len(r.Unchecked))
}

func (r Report) summary() string {
	text := r.Check + ": " + r.counts()
	if len(r.Asserted) > 0 {
		text += fmt.Sprintf("; in %d of those that passed, KL or another figure was asserted by the user and cannot be checked",
			len(r.Asserted))
	}
	if len(r.Recorded) > 0 {
		text += fmt.Sprintf("; %d recorded from elsewhere, and not checkable", len(r.Recorded))
	}
	return text
}

// table lists the worst last, next to the summary.
func (r Report) table() texttable.Table {
	t := texttable.Table{Header: []string{"outcome", "id", "experiment", "method", "n", "note"}}
	for _, group := range []struct {
		outcome string
		list    []Finding
	}{{"passed", r.Asserted}, {"not checkable", r.Recorded}, {"NOT CHECKED", r.Unchecked}, {"FAILED", r.Failed}} {
		for _, f := range group.list {
			t.Add(group.outcome, f.ID, f.Experiment, f.Method, texttable.Count(f.N),
				cmp.Or(f.Reason, "rests on the asserted "+f.asserted))
		}
	}
	return t
}

// String lists the runs that did not pass or that rest on an asserted KL, and then the counts.
func (r Report) String() string {
	if t := r.table(); len(t.Rows) > 0 {
		return t.String() + "\n" + r.summary()
	}
	return r.summary()
}

// HTML returns what String does, for a notebook.
func (r Report) HTML() string {
	page := "<p>" + html.EscapeString(r.summary()) + ".</p>\n"
	if t := r.table(); len(t.Rows) > 0 {
		return t.HTML() + page
	}
	return page
}
