package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// dash stands for a number or level that does not exist.
const dash = "–"

// A labeller turns keys, levels and values into the words that a reader sees.
type labeller struct {
	names       map[string]string
	powersOfTwo bool
	// precise holds the keys with two levels that a short label would not tell apart.
	precise map[key]bool
	// versionFacts names the facts in which two versions of one scenario differ.
	versionFacts []string
	otherTargets bool
}

func (p *pivot) labeller(names map[string]string, powersOfTwo bool) labeller {
	w := labeller{names: names, powersOfTwo: powersOfTwo, precise: map[key]bool{}, versionFacts: p.versionFacts()}
	w.otherTargets = p.all.common(keyTarget) != level{text: expectedLoss}
	for _, k := range []key{keyDelta, keyKL, keyInput, keyPosterior} {
		seen := map[string]level{}
		for _, l := range slices.Concat(p.rows, p.columns) {
			label := labeller{}.plain(k, l[k])
			if other, ok := seen[label]; ok && other != l[k] {
				w.precise[k] = true
			}
			seen[label] = l[k]
		}
	}
	return w
}

// factsOf reads a text such as "seed=1 kl=0.5".
func factsOf(text string) map[string]string {
	facts := map[string]string{}
	for word := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(word, "=")
		facts[name] = value
	}
	return facts
}

// versionFacts returns the names of the facts in which two versions of one scenario differ.
func (p *pivot) versionFacts() []string {
	firsts, differing, given := map[string]map[string]string{}, map[string]bool{}, p.scenarioKeys()
	for _, g := range p.groups {
		version := g.at[keyScenarioVersion]
		if version.absent() || version.text == unversioned {
			continue
		}
		scenario, own := g.at.place(given), factsOf(version.text)
		if firsts[scenario] == nil {
			firsts[scenario] = own
		}
		for _, facts := range []map[string]string{own, firsts[scenario]} {
			for name := range facts {
				if own[name] != firsts[scenario][name] {
					differing[name] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(differing))
}

// plain returns a level as it stands under its key's heading, before the user renames it.
func (w labeller) plain(k key, l level) string {
	fraction, exponent := math.Frexp(l.number)
	switch {
	case l.absent():
		return ""
	case (k == keyInput || k == keyPosterior) && !w.precise[k]:
		return l.text[:min(len(l.text), 8)]
	case k == keyScenarioVersion && l.text != unversioned && len(w.versionFacts) > 0:
		facts, words := factsOf(l.text), []string(nil)
		for _, name := range w.versionFacts {
			if value, ok := facts[name]; ok {
				words = append(words, name+"="+value)
			} else {
				words = append(words, "no "+name)
			}
		}
		return strings.Join(words, " ")
	case l.text != "":
		return l.text
	case w.precise[k]:
		return full(l.number)
	case k == keyDelta:
		return short(l.number)
	case k == keyKL:
		return strconv.FormatFloat(l.number, 'g', 6, 64)
	case w.powersOfTwo && (k == keyN || k == keyM) && fraction == 0.5:
		return markup.Power(2, exponent-1)
	}
	return strconv.FormatFloat(l.number, 'f', 0, 64)
}

// oldNames returns the names by which the user can rename a level: lr:0.1 for that key's alone, or else 0.1.
// A built-in number has none.
func (w labeller) oldNames(k key, l level) []string {
	if l.text == "" {
		return nil
	}
	return []string{string(k) + ":" + w.plain(k, l), w.plain(k, l)}
}

func (w labeller) renamed(k key, l level) (string, bool) {
	for _, old := range w.oldNames(k, l) {
		if name, ok := w.names[old]; ok {
			return name, true
		}
	}
	return "", false
}

// label returns a level as it stands under its key's heading.
func (w labeller) label(k key, l level) string {
	if name, ok := w.renamed(k, l); ok {
		return name
	}
	return w.plain(k, l)
}

// entry returns a level for a table's side.
func (w labeller) entry(k key, l level) sheet.Entry {
	if l.absent() {
		return sheet.Entry{Text: dash}
	}
	return sheet.Entry{Text: w.label(k, l), Numeric: k == keyDelta || k == keyKL}
}

func (w labeller) heading(k key) string { return cmp.Or(w.names[string(k)], k.heading()) }

// phrase returns a level in words that need no heading, or nothing for an absent one.
func (w labeller) phrase(k key, l level) string {
	label := w.label(k, l)
	_, renamed := w.renamed(k, l)
	_, keyRenamed := w.names[string(k)]
	if math.IsInf(l.number, 1) {
		label = "∞"
	}
	switch {
	case label == "" || renamed && (k == keyInput || k == keyPosterior || k.isParam()):
		return label
	case k.isParam() || keyRenamed && keyTraits[k].numeric:
		return w.heading(k) + " = " + label
	case k == keyRange && w.otherTargets:
		return "range " + label
	}
	return fmt.Sprintf(keyTraits[k].pattern, label)
}

func (w labeller) phrases(order []key, at levels) (words []string) {
	for _, k := range order {
		if phrase := w.phrase(k, at[k]); phrase != "" {
			words = append(words, phrase)
		}
	}
	return words
}

// valueHeading returns what stands over a value's column.
func (w labeller) valueHeading(m measure) string {
	heading := string(m.value)
	if m.value == KL {
		heading = m.title
	}
	return cmp.Or(w.names[string(m.value)], heading) + m.unit()
}

func (m measure) unit() string {
	if m.percent {
		return " (%)"
	}
	return ""
}
