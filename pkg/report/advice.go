package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A warningSet holds the first of the runs' stored warnings, in sorted order, and one more if there are others.
type warningSet []string

func (set *warningSet) add(warnings []string) {
	for _, warning := range warnings {
		if i, found := slices.BinarySearch(*set, warning); !found {
			*set = slices.Insert(*set, i, warning)
			*set = (*set)[:min(len(*set), 2*mostWarnings+1)]
		}
	}
}

// advice returns the warnings that the notes do not print in full.
func (set warningSet) advice(printed caveats) (advice []string) {
	for i, warning := range set {
		if i == 2*mostWarnings {
			advice = append(advice, "the runs hold further warnings, which "+optionRaw+" lists as CSV")
		} else if !slices.Contains(printed, caveat{warned, warning}) {
			advice = append(advice, "stored with some runs: "+warning)
		}
	}
	return advice
}

// advice returns what the author should know, and a reader need not. names and order are those options' Go names.
func (p *pivot) advice(w labeller, names, order string) (advice []string) {
	advice = p.warnings.advice(p.caveats)
	if p.repeated > 0 {
		advice = append(advice, fmt.Sprintf("not counted, for repeating another's computation on the same data: %s",
			plural(p.repeated, "run")))
	}
	if p.twins > 0 {
		advice = append(advice, "counted as repetitions, although another seed has the very same losses and posterior: "+
			plural(p.twins, "run"))
	}
	for i, c := range p.conflicts {
		if i == mostWarnings {
			advice = append(advice, fmt.Sprintf("%d more pairs of runs are like those", len(p.conflicts)-i))
			break
		}
		advice = append(advice, c.advice())
	}
	for _, g := range p.homeless[:min(len(p.homeless), mostWarnings)] {
		open := without(p.shown(), func(k key) bool { return !g.leavesOpen(k) })
		advice = append(advice, fmt.Sprintf("a recorded run of %s could stand beside several computed ones, "+
			"so it stands apart: it does not state their %s", g.at[keyMethod].text, listed(keyNames(open), "or")))
	}
	return slices.Concat(advice, p.spellingAdvice(), p.nameAdvice(w, names), p.orderAdvice(order))
}

func (c conflict) advice() string {
	cause, remedy := "the scenario was edited between them", "delete the outdated runs"
	if c.marked {
		cause, remedy = "they have one seed", "delete the outdated run, tell the two apart by a parameter"
	}
	return fmt.Sprintf("runs %.12s and %.12s differ in %s, and %s, so such runs are not averaged: %s, or pool %[3]s (%[6]s)",
		c.ids[0], c.ids[1], c.key, cause, remedy, optionPool)
}

// levelsOf returns the levels of a key that a table prints: in its rows or columns, or as all runs' setting.
func (p *pivot) levelsOf(k key) []level {
	found := map[level]bool{p.all.common(k): true}
	for _, at := range slices.Concat(p.rows, p.columns) {
		found[at[k]] = true
	}
	delete(found, level{})
	return slices.SortedFunc(maps.Keys(found), func(a, b level) int { return compareLevels(k, a, b) })
}

// spellingAdvice points to one number in two spellings, which are two levels of a parameter.
func (p *pivot) spellingAdvice() (advice []string) {
	for _, k := range p.shown() {
		all := p.levelsOf(k)
		for i := 1; i < len(all) && k.isParam(); i++ {
			if a, b := all[i-1], all[i]; a.numeric && b.numeric && a.number == b.number {
				advice = append(advice, fmt.Sprintf("%s = %s and %s = %s are spelt differently, so they stand apart",
					k, a.text, k, b.text))
			}
		}
	}
	return advice
}

// nameAdvice points to new names that rename nothing, or that make two rows or columns read alike.
func (p *pivot) nameAdvice(w labeller, option string) (advice []string) {
	if len(w.names) == 0 {
		return nil
	}
	printed := map[string]bool{}
	for _, m := range p.measures {
		printed[string(m.value)] = true
	}
	for _, k := range p.keys() {
		printed[string(k)] = printed[string(k)] || p.shows(k) || k.isParam() || !p.all.common(k).absent()
		owners := map[string]level{}
		for _, l := range p.levelsOf(k) {
			for _, old := range w.oldNames(k, l) {
				printed[old] = true
			}
			label := w.label(k, l)
			if other, taken := owners[label]; taken && w.plain(k, other) != w.plain(k, l) {
				advice = append(advice, fmt.Sprintf("%s prints both %q and %q as %q",
					option, w.plain(k, other), w.plain(k, l), label))
			}
			owners[label] = l
		}
	}
	return append(advice, unusedNames(w.names, printed, option)...)
}

func unusedNames(names map[string]string, printed map[string]bool, option string) (advice []string) {
	for _, old := range slices.Sorted(maps.Keys(names)) {
		if !printed[old] {
			advice = append(advice, fmt.Sprintf("%s renames %q, which matches nothing here", option, old))
		}
	}
	return advice
}

func (p *pivot) orderAdvice(option string) (advice []string) {
	for _, k := range slices.Sorted(maps.Keys(p.order)) {
		present := p.levelsOf(k)
		missing := slices.DeleteFunc(slices.Clone(p.order[k]), func(text string) bool {
			return slices.ContainsFunc(present, func(l level) bool { return l.is(text) })
		})
		if len(missing) > 0 {
			advice = append(advice, fmt.Sprintf("%s lists %s=%s, which matches nothing here",
				option, k, strings.Join(missing, ",")))
		}
	}
	return advice
}

func percentAdvice(noShares []string) []string {
	if len(noShares) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("not in percent, for lying outside [−1, 1]: %s (%s names the values to scale)",
		listed(noShares, "and"), optionPercentOf)}
}
