package notes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// Title names a value, and for an interval the target that all runs share.
func (w Words) Title(m cells.Measure) string {
	target, renamed := w.Label(cells.Target, w.All.Common(cells.Target))
	switch {
	case m.Metric || m.Conclusion:
		return cmp.Or(w.Names[m.Value], m.Title)
	case m.Value == "interval" && target != "":
		if !renamed && w.All.Common(cells.Target).Generic() {
			target = "the " + target
		}
		return "interval for " + target
	case m.Value == "empirical" && w.OtherTargets:
		return "empirical value"
	}
	return m.Title
}

// Comments returns what a file records: the command, if any, the digest and the Details.
func (w Words) Comments(command string) []string {
	lines := append([]string{command, markup.Plural(w.Count, "run") + ", digest " + w.Digest.String()}, w.Details()...)
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Details returns what all runs share and a reader does not need. It goes into a file's comments.
func (w Words) Details() []string {
	facts := w.setting(cells.Experiment, cells.InputKind, cells.Settings, cells.M)
	if len(facts) == 0 {
		return nil
	}
	return []string{"Of all runs: " + strings.Join(facts, "; ") + "."}
}

// setting names the levels of these keys that all runs share and no heading shows.
func (w Words) setting(keys ...cells.Key) (facts []string) {
	for _, k := range keys {
		l := w.All.Common(k)
		switch phrase := w.Phrase(k, l); {
		case phrase == "" || w.Shows(k) || k == cells.M && !w.HasColumns:
		case k == cells.KL && w.ShowsValue("kl"), k == cells.InputKind && l.Text == coinbet.TableInput.Name:
		case k == cells.Range && l.Text == cells.UnitRange, k == cells.Side && l.Text == string(coinbet.Both):
		case k == cells.Target && (!w.OtherTargets || w.ShowsValue("interval")):
		case k == cells.Side:
			facts = append(facts, "one-sided, with only the "+l.Text+" end bounded")
		case k == cells.Experiment || k == cells.Scenario || k == cells.Target:
			facts = append(facts, string(k)+" "+phrase)
		default:
			facts = append(facts, phrase)
		}
	}
	return facts
}

// Summary says what a cell or point is, and in which setting. Of several values, it explains the rounded ones.
func (w Words) Summary(rounded bool) []string {
	var facts []string
	for _, m := range w.Measures {
		if len(w.Measures) > 1 && m.Rounded == "" {
			continue
		}
		what, builtIn := w.Title(m), !m.Metric && !m.Conclusion
		if name := w.Names[m.Value]; name != "" && builtIn {
			what = name + ": " + what
		} else if len(facts) == 0 && builtIn {
			what = strings.ToUpper(what[:1]) + what[1:]
		}
		if m.Percent {
			what += " in percent"
		}
		if rounded && m.Rounded != "" {
			what += ", rounded " + m.Rounded
		}
		facts = append(facts, what)
	}
	keys := append(w.ScenarioKeys()[1:],
		cells.Target, cells.Method, cells.Running, cells.Range, cells.Delta, cells.Side, cells.N)
	if w.All.Common(cells.KL).Number > 0 {
		keys = append(keys, cells.KL)
	}
	if facts = append(facts, w.setting(keys...)...); len(facts) == 0 {
		return nil
	}
	return []string{strings.Join(facts, "; ") + "."}
}

var spreadPhrases = map[string]string{"se": ", ± its standard error", "sd": ", ± their standard deviation"}

// Pooling says which runs share a place, a cell or a point, and how the places differ.
func (w Words) Pooling(place string) (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	some := func(condition func(*cells.Cell) bool) bool { return slices.ContainsFunc(w.Cells, condition) }
	each, count := place, fmt.Sprint(w.Most)
	if some(func(c *cells.Cell) bool { return c.Recorded && c.Runs == 1 }) {
		each = "computed " + place
	}
	if w.Least < w.Most {
		count = fmt.Sprint(w.Least, " to ", w.Most)
	}
	note(w.Most > 1, "Each %s is the mean of %s runs%s.", each, count, spreadPhrases[w.Spread])
	note(w.Most > 1 && w.showsBound(), "A mean of ends is no bound.")
	for _, m := range w.Measures {
		q := m.Quantities[0]
		note(!m.Conclusion && some(func(c *cells.Cell) bool { return c.Has(m) && c.Stat(q).Count < c.Runs }),
			"Some runs lack %s; its mean is of the others.", w.Title(m))
		note(m.Conclusion && some(func(c *cells.Cell) bool { text, stated := c.Conclusions[q.Name]; return stated && text == "" }),
			"No %s is given where the runs disagree.", w.Title(m))
	}
	hidden := cells.Without(w.Keys(), func(k cells.Key) bool { return w.Listing || !w.hidden(k) })
	edited := cells.Without(cells.DataKeys[1:], func(k cells.Key) bool {
		return !slices.ContainsFunc(w.Edits, func(e cells.Edit) bool { return e.Key == k })
	})
	versions := w.Shows(cells.ScenarioVersion) && w.All.Varied(cells.ScenarioVersion)
	note(len(w.Mixed) > 0, "A %s pools runs that differ in %s.", place, w.Headings(w.Mixed))
	note(len(hidden) > 0, "From %s to %[1]s the runs also differ in %s.", place, w.Headings(hidden))
	note(versions && len(w.versionFacts) > 0, "The scenario's versions differ in %s.", markup.Listed(w.versionFacts, "and"))
	note(versions && some(func(c *cells.Cell) bool { return c.At[cells.ScenarioVersion].Text == cells.Unversioned }),
		"Unversioned runs come from an earlier release, which drew other data from a seed.")
	note(len(edited) > 0, "Some runs of one seed differ in %s, so they stand apart.", w.Headings(edited))
	return notes
}

// hidden reports whether the cells differ in k in a way that a reader can neither see nor expect.
func (w Words) hidden(k cells.Key) bool {
	if !w.All.Varied(k) || w.Shows(k) || slices.Contains(w.Mixed, k) || k == cells.M && !w.HasColumns {
		return false
	}
	// A reader expects much to differ between experiments, scenarios, inputs and data sets.
	labels := cells.Without(w.Shown(), func(s cells.Key) bool {
		return !w.All.Varied(s) || !s.IsParam() && s != cells.Input && s != cells.Target && !slices.Contains(cells.StudyKeys, s)
	})
	switch k {
	case cells.M, cells.KL, cells.Input, cells.Posterior:
		expected := len(labels) > 0 || w.Marked && k != cells.M || k == cells.KL && w.ShowsValue("kl")
		return !expected
	case cells.Delta, cells.Side, cells.Method, cells.Running, cells.Target:
		return true
	}
	wasPooled := !slices.ContainsFunc(w.Cells, func(c *cells.Cell) bool { return !c.At[k].Absent() })
	matters := k.IsParam() || k == cells.Experiment || k == cells.Scenario || k == cells.Range || k == cells.N
	return matters && (wasPooled || w.Varies(k, labels))
}

func (w Words) showsBound() bool {
	return slices.ContainsFunc(w.Measures, func(m cells.Measure) bool { return m.Bound })
}

// Selection warns against picking the best of several bounds.
func (w Words) Selection() []string {
	const note = "The best of several %s, picked after seeing them, is no bound at this δ."
	switch {
	case w.showsBound() && w.All.Varied(cells.Method):
		return []string{fmt.Sprintf(note, "methods")}
	case len(w.PickedOver) > 0:
		return []string{fmt.Sprintf(note, "values of "+w.Headings(w.PickedOver))}
	}
	return nil
}
