package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// title names a value, and for an interval the target that all runs share.
func (p *pivot) title(w labeller, m measure) string {
	switch target := p.all.common(keyTarget); {
	case m.isMetric():
		return cmp.Or(w.names[string(m.value)], m.title)
	case m.value == Interval && !w.otherTargets:
		return "interval for the " + w.label(keyTarget, target)
	case m.value == Interval && !target.absent():
		return "interval for " + w.label(keyTarget, target)
	case m.value == Empirical && w.otherTargets:
		return "empirical value"
	}
	return m.title
}

// setting names what all runs share and no heading shows.
func (p *pivot) setting(w labeller) (facts []string) {
	order := slices.Concat(p.scenarioKeys(),
		[]key{keyTarget, keyMethod, keyRunning, keyRange, keyDelta, keySide, keyN, keyM, keyKL})
	for _, k := range order {
		l := p.all.common(k)
		switch phrase := w.phrase(k, l); {
		case phrase == "" || p.shows(k) || k == keyKL && p.showsValue(KL) || k == keyM && !p.hasColumns:
		case k == keyRange && l.text == unitRange, k == keySide && l.text == string(coinbet.Both):
		case k == keyTarget && (!w.otherTargets || p.showsValue(Interval)):
		case k == keySide:
			facts = append(facts, "one-sided, with only the "+l.text+" end bounded")
		case k == keyExperiment || k == keyScenario || k == keyTarget:
			facts = append(facts, string(k)+" "+phrase)
		default:
			facts = append(facts, phrase)
		}
	}
	return facts
}

func (p *pivot) showsValue(value Value) bool {
	return slices.ContainsFunc(p.measures, func(m measure) bool { return m.value == value })
}

// summary says what a cell or point is, and in which setting. Of several values, it explains the rounded ones.
func (p *pivot) summary(w labeller, rounded bool) []string {
	var facts []string
	for _, m := range p.measures {
		what := p.title(w, m)
		if len(p.measures) > 1 && m.rounded == "" {
			continue
		}
		if name := w.names[string(m.value)]; name != "" && !m.isMetric() {
			what = name + ": " + what
		} else if first, size := utf8.DecodeRuneInString(what); len(facts) == 0 && !m.isMetric() {
			what = string(unicode.ToUpper(first)) + what[size:]
		}
		if m.percent {
			what += " in percent"
		}
		if rounded {
			what += m.rounded
		}
		facts = append(facts, what)
	}
	if facts = append(facts, p.setting(w)...); len(facts) == 0 {
		return nil
	}
	return []string{strings.Join(facts, "; ") + "."}
}

func countRange(least, most int64) string {
	if least < most {
		return fmt.Sprintf("%d to %d", least, most)
	}
	return strconv.FormatInt(most, 10)
}

// poolingNotes say which runs share a place, a cell or a point, and how the places differ.
func (p *pivot) poolingNotes(w labeller, place string) (notes []string) {
	if p.most > 1 {
		each := place
		if slices.ContainsFunc(p.groups, func(g *group) bool { return g.recorded && g.runs == 1 }) {
			each = "computed " + place
		}
		note := fmt.Sprintf("Each %s is the mean of %s runs", each, countRange(p.least, p.most))
		if note += spreadPhrases[p.spread] + "."; p.bound() {
			note += " A mean of ends is no bound."
		}
		notes = append(notes, note)
	}
	for _, m := range p.measures {
		lacking := false
		p.each(func(_, _ int, c *cell) { lacking = lacking || c.has(m) && c.stats[m.first].count < c.runs })
		if lacking {
			notes = append(notes, fmt.Sprintf("Some runs lack %s; its mean is of the others.", p.title(w, m)))
		}
	}
	if len(p.pooled) > 0 {
		notes = append(notes, fmt.Sprintf("A %s pools runs that differ in %s.", place, w.headings(p.pooled)))
	}
	if hidden := without(p.keys(), func(k key) bool { return !p.hidden(k) }); len(hidden) > 0 {
		notes = append(notes, fmt.Sprintf("From %s to %[1]s the runs also differ in %s.", place, w.headings(hidden)))
	}
	return append(notes, p.versionNotes(w)...)
}

// hidden reports whether the cells differ in k in a way that a reader can neither see nor expect.
func (p *pivot) hidden(k key) bool {
	if !p.all.varied(k) || p.shows(k) || slices.Contains(p.pooled, k) || k == keyM && !p.hasColumns {
		return false
	}
	// A reader expects these to differ between experiments, scenarios, inputs and data sets.
	labels := without(p.shown(), func(s key) bool {
		return !p.all.varied(s) || !s.isParam() && s != keyInput && s != keyTarget && !slices.Contains(studyKeys, s)
	})
	switch k {
	case keyM, keyKL, keyInput, keyPosterior:
		expected := len(labels) > 0 || p.marked && k != keyM || k == keyKL && p.showsValue(KL)
		return !expected
	case keyDelta, keySide, keyMethod, keyRunning, keyTarget:
		return true
	case keyExperiment, keyScenario, keyRange, keyN:
	default:
		if !k.isParam() {
			return false
		}
	}
	wasPooled := !slices.ContainsFunc(p.groups, func(g *group) bool { return !g.at[k].absent() })
	return wasPooled || p.varies(k, labels)
}

// versionNotes say why runs of one scenario, or of one seed, stand apart.
func (p *pivot) versionNotes(w labeller) (notes []string) {
	if p.shows(keyScenarioVersion) && p.all.varied(keyScenarioVersion) {
		if len(w.versionFacts) > 0 {
			notes = append(notes, "The scenario's versions differ in "+listed(w.versionFacts, "and")+".")
		}
		if slices.ContainsFunc(p.groups, func(g *group) bool { return g.at[keyScenarioVersion].text == unversioned }) {
			notes = append(notes, "Unversioned runs come from an earlier release, which drew other data from a seed.")
		}
	}
	differing := without(dataKeys[1:], func(k key) bool {
		return !slices.ContainsFunc(p.conflicts, func(c conflict) bool { return c.key == k })
	})
	if len(differing) > 0 {
		notes = append(notes, "Some runs of one seed differ in "+w.headings(differing)+", so they stand apart.")
	}
	return notes
}

func (w labeller) headings(of []key) string {
	var names []string
	for _, k := range of {
		names = append(names, w.heading(k))
	}
	return listed(names, "and")
}

func (p *pivot) selectionNotes() []string {
	if p.bound() && p.all.varied(keyMethod) {
		return []string{"The best of several methods, picked after seeing them, is no bound at this δ."}
	}
	return nil
}
