// Package notes puts a grid into words: the labels of its rows and columns, the notes for a paper's reader,
// and the advice for its author.
package notes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/store"
)

// Words is a grid with the choices by which it is labelled.
type Words struct {
	*cells.Grid
	// Names maps a name to the one to print.
	Names       map[string]string
	PowersOfTwo bool
	// Precise holds the keys with two levels that a short label would not tell apart.
	Precise map[cells.Key]bool
	// OtherTargets says that some interval is not for the expected loss.
	OtherTargets bool
	// versionFacts names the facts in which two versions of one scenario differ.
	versionFacts []string
}

// For returns the words for a grid.
func For(g *cells.Grid, names map[string]string) Words {
	w := Words{Grid: g, Names: maps.Clone(names), Precise: map[cells.Key]bool{}, versionFacts: versionFacts(g)}
	w.OtherTargets = g.All.Common(cells.Target).Text != cells.ExpectedLoss
	for _, k := range []cells.Key{cells.Delta, cells.KL, cells.Input, cells.Posterior} {
		all, labels := g.LevelsOf(k), map[string]bool{}
		for _, l := range all {
			labels[Words{}.Plain(k, l)] = true
		}
		w.Precise[k] = len(labels) < len(all)
	}
	return w
}

func factsOf(version cells.Level) coinbet.Facts {
	return store.Scenario{Version: version.Text}.VersionFacts()
}

func versionFacts(g *cells.Grid) (differing []string) {
	firsts, given := map[string]cells.Level{}, g.ScenarioKeys()
	for _, c := range g.Cells {
		if version := c.At[cells.ScenarioVersion]; !version.Absent() && version.Text != cells.Unversioned {
			scenario := c.At.Place(given)
			firsts[scenario] = cmp.Or(firsts[scenario], version)
			differing = append(differing, cells.Differing(factsOf(version), factsOf(firsts[scenario]))...)
		}
	}
	slices.Sort(differing)
	return slices.Compact(differing)
}

// Plain returns a level as it stands under its key's heading, before the user renames it.
func (w Words) Plain(k cells.Key, l cells.Level) string {
	fraction, exponent := math.Frexp(l.Number)
	switch {
	case l.Absent():
		return ""
	case (k == cells.Input || k == cells.Posterior) && !w.Precise[k]:
		return l.Text[:min(len(l.Text), 8)]
	case k == cells.ScenarioVersion && l.Text != cells.Unversioned && len(w.versionFacts) > 0:
		facts, words := factsOf(l), []string(nil)
		for _, name := range w.versionFacts {
			if value, ok := facts[name]; ok {
				words = append(words, name+"="+value)
			} else {
				words = append(words, "no "+name)
			}
		}
		return strings.Join(words, " ")
	case l.Text != "":
		return l.Text
	case w.Precise[k]:
		return markup.Full(l.Number)
	case k == cells.Delta:
		return markup.Short(l.Number)
	case k == cells.KL:
		return strconv.FormatFloat(l.Number, 'g', 6, 64)
	case w.PowersOfTwo && (k == cells.N || k == cells.M) && fraction == 0.5:
		return markup.Power(2, exponent-1)
	}
	return strconv.FormatFloat(l.Number, 'f', 0, 64)
}

// oldNames returns the names by which the user can rename a level: lr:0.1 for that key's alone, or else 0.1.
// A built-in number has none.
func (w Words) oldNames(k cells.Key, l cells.Level) []string {
	if l.Text == "" {
		return nil
	}
	return []string{string(k) + ":" + w.Plain(k, l), w.Plain(k, l)}
}

// Label returns a level as it stands under its key's heading, and whether the user has renamed it.
func (w Words) Label(k cells.Key, l cells.Level) (label string, renamed bool) {
	for _, old := range w.oldNames(k, l) {
		if name, ok := w.Names[old]; ok {
			return name, true
		}
	}
	return w.Plain(k, l), false
}

// Some built-in keys have a heading other than their name, or a prefix with which a level needs no heading.
var (
	headings = map[cells.Key]string{
		cells.ScenarioVersion: "scenario version", cells.Delta: "δ", cells.InputKind: "kind of input", cells.KL: "KL",
	}
	prefixes = map[cells.Key]string{
		cells.Delta: "δ = ", cells.N: "n = ", cells.M: "m = ", cells.KL: "KL = ",
		cells.Range: "losses in ", cells.Side: "side ", cells.InputKind: "from ", cells.Version: "version ",
		cells.Input: "input ", cells.Posterior: "posterior ", cells.Repetition: "repetition ", cells.Seed: "seed ",
	}
)

// Heading returns what stands over a key's levels.
func (w Words) Heading(k cells.Key) string { return cmp.Or(w.Names[string(k)], headings[k], string(k)) }

// Headings lists the headings of some keys.
func (w Words) Headings(keys []cells.Key) string {
	var names []string
	for _, k := range keys {
		names = append(names, w.Heading(k))
	}
	return markup.Listed(names, "and")
}

// Phrase returns a level in words that need no heading, or nothing for an absent one.
func (w Words) Phrase(k cells.Key, l cells.Level) string {
	label, renamed := w.Label(k, l)
	if math.IsInf(l.Number, 1) {
		label = "∞"
	}
	switch {
	case label == "" || renamed && (k == cells.Input || k == cells.Posterior || k.IsParam()):
		return label
	case k.IsParam() || w.Names[string(k)] != "" && k.Numeric():
		return w.Heading(k) + " = " + label
	case k == cells.Range && w.OtherTargets:
		return "range " + label
	}
	return prefixes[k] + label
}

// Phrases returns the phrase of each level that is not absent.
func (w Words) Phrases(keys []cells.Key, at cells.Levels) (phrases []string) {
	for _, k := range keys {
		if phrase := w.Phrase(k, at[k]); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
