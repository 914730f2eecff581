package audit

import (
	"cmp"
	"fmt"
	"html"
	"slices"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/notice"
)

// A Report is the outcome of Verify or Replay. Every selected run is counted in Passed,
// or is listed in Failed, Unchecked or Recorded.
type Report struct {
	// Check is "verify" or "replay".
	Check  string
	Passed int
	// Failed lists the runs that were altered, or whose figures are not confirmed.
	Failed []finding
	// Unchecked lists the runs whose losses or method were not at hand.
	Unchecked []finding
	// Asserted lists those of the passed runs that rest on what the user asserted, such as a KL, and no check can confirm.
	Asserted []finding
	// Recorded lists the figures that were computed elsewhere. They cannot be checked, and fail no archive.
	Recorded []finding
}

// A finding names a run.
type finding struct {
	ID, Experiment, Method string
	N                      int
	// Reason says why the run is listed. Err is nil unless it failed or could not be checked.
	Reason string
	Err    error

	recorded bool
}

func (r *Report) add(findings []finding) {
	for _, f := range findings {
		switch {
		case f.recorded:
			r.Recorded = append(r.Recorded, f)
		case isUnchecked(f.Err):
			r.Unchecked = append(r.Unchecked, f)
		case f.Err != nil:
			r.Failed = append(r.Failed, f)
		case f.Reason != "":
			r.Asserted = append(r.Asserted, f)
			fallthrough
		default:
			r.Passed++
		}
	}
}

func (r *Report) sort() {
	for _, list := range [][]finding{r.Failed, r.Unchecked, r.Asserted, r.Recorded} {
		slices.SortFunc(list, func(a, b finding) int {
			return cmp.Or(cmp.Compare(a.Experiment, b.Experiment), cmp.Compare(a.Method, b.Method), cmp.Compare(a.N, b.N),
				cmp.Compare(a.ID, b.ID))
		})
	}
}

func (r Report) verdict() error {
	for _, list := range [][]finding{r.Failed, r.Unchecked} {
		if len(list) > 0 {
			return notice.Refuse("not-passed", "not every run passed (%s); run %s: %w", r.counts(), list[0].ID, list[0].Err)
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
func (r Report) table(d notice.Dialect) texttable.Table {
	t := texttable.Table{Header: []string{"outcome", "id", "experiment", "method", "n", "note"}}
	for _, group := range []struct {
		outcome string
		list    []finding
	}{{"passed", r.Asserted}, {"not checkable", r.Recorded}, {"NOT CHECKED", r.Unchecked}, {"FAILED", r.Failed}} {
		for _, f := range group.list {
			if f.Err != nil {
				f.Reason = notice.Words(f.Err, d)
			}
			t.Add(group.outcome, f.ID, f.Experiment, f.Method, texttable.Count(f.N), f.Reason)
		}
	}
	return t
}

// String lists the runs that did not pass or that rest on an asserted KL, and then the counts.
func (r Report) String() string { return r.In(notice.Go) }

// In is String, with options spelled in a dialect.
func (r Report) In(d notice.Dialect) string {
	if t := r.table(d); len(t.Rows) > 0 {
		return t.String() + "\n" + r.summary()
	}
	return r.summary()
}

// HTML returns what String does, for a notebook.
func (r Report) HTML() string {
	page := "<p>" + html.EscapeString(r.summary()) + ".</p>\n"
	if t := r.table(notice.Go); len(t.Rows) > 0 {
		return t.HTML() + page
	}
	return page
}
