package notes

import (
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

var (
	optionNames = notice.Option{Go: "Names", Flag: "name"}
	optionOrder = notice.Option{Go: "Order", Flag: "order"}
)

// mostExamples is how many runs are named in advice of one kind.
const mostExamples = 6

// Advice returns what the author should know, and a reader need not.
func (w Words) Advice() (advice []notice.Notice) {
	advise := func(code, format string, args ...any) {
		advice = append(advice, notice.ForAuthor(code, format, args...))
	}
	if w.Repeated > 0 {
		advise("counted-once", "not counted, for repeating another's computation on the same data: %s",
			markup.Plural(w.Repeated, "run"))
	}
	if w.Twins > 0 {
		advise("equal-repetitions", "counted as repetitions, although another seed has the very same losses and posterior: %s",
			markup.Plural(w.Twins, "run"))
	}
	for _, edit := range w.Edits[:min(len(w.Edits), mostExamples)] {
		advice = append(advice, EditAdvice(edit))
	}
	for _, c := range w.Homeless[:min(len(w.Homeless), mostExamples)] {
		open := cells.Without(w.Shown(), func(k cells.Key) bool { return !c.LeavesOpen(k) })
		advise("record-apart", "a recorded run of %s could stand beside several computed ones, so it stands apart: "+
			"it does not state their %s", c.At[cells.Method].Text, notice.Named("keys", markup.Listed(open, "or")))
	}
	printed := map[string]bool{}
	for _, m := range w.Measures {
		printed[m.Value] = true
	}
	for _, k := range w.Keys() {
		all, owners := w.LevelsOf(k), map[string]string{}
		printed[string(k)] = printed[string(k)] || len(all) > 0 || k.IsParam()
		for i, l := range all {
			for _, old := range w.oldNames(k, l) {
				printed[old] = true
			}
			label, _ := w.Label(k, l)
			if other, taken := owners[label]; taken && other != w.Plain(k, l) {
				advise("same-name", "%s prints both %q and %q as %q", optionNames, other, w.Plain(k, l), label)
			}
			if owners[label] = w.Plain(k, l); i > 0 && l.Numeric && all[i-1].Numeric && all[i-1].Number == l.Number {
				advise("two-spellings", "%s = %s and %[1]s = %[3]s are spelt differently, so they stand apart", k, all[i-1].Text, l.Text)
			}
		}
	}
	for _, old := range slices.Sorted(maps.Keys(w.Names)) {
		if !printed[old] {
			advise("unused-name", "%s renames %q, which matches nothing here", optionNames, notice.Named("name", old))
		}
	}
	for _, k := range slices.Sorted(maps.Keys(w.Order)) {
		present := w.LevelsOf(k)
		missing := slices.DeleteFunc(slices.Clone(w.Order[k]), func(text string) bool {
			return slices.ContainsFunc(present, func(l cells.Level) bool { return l.Is(text) })
		})
		if len(missing) > 0 {
			advise("unused-order", "%s lists %s=%s, which matches nothing here", optionOrder, k,
				notice.Named("levels", strings.Join(missing, ",")))
		}
	}
	return advice
}

// EditAdvice says why two runs that look like repetitions stand apart, and how to mend that.
func EditAdvice(e cells.Edit) notice.Notice {
	cause, remedy := "the scenario was edited between them", "delete the outdated runs"
	if e.Marked {
		cause, remedy = "they have one seed", "delete the outdated run, tell the two apart by a parameter"
	}
	return notice.ForAuthor("edited", "runs %.12s and %.12s differ in %s, and %s, so such runs are not averaged: %s, or use %s",
		e.IDs[0], e.IDs[1], notice.Named("key", e.Key), cause, remedy, cells.OptionPool.Is(string(e.Key)))
}
