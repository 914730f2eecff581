package cells

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// A Caveat is a sentence that a paper's reader must know about a run.
type Caveat struct {
	Text string
	kind caveatKind
	// code is that of the notice which the caveat comes from.
	code string
}

type caveatKind int

// The kinds, in the order of the notes. Those up to asPrinted are of intervals that do not prove their δ.
const (
	bayesian caveatKind = iota
	asymptotic
	asPrinted
	joint
	unchecked
	statesNoN
	asserted
	tuned
	noticed
)

// Caveats is a sorted set.
type Caveats []Caveat

func (set *Caveats) add(caveats ...Caveat) {
	for _, c := range caveats {
		i, found := slices.BinarySearchFunc(*set, c, func(a, b Caveat) int {
			return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.Text, b.Text), cmp.Compare(a.code, b.code))
		})
		if !found {
			*set = slices.Insert(*set, i, c)
		}
	}
}

// Proven reports whether the runs hold with the δ that they were asked for.
func (set Caveats) Proven() bool { return len(set) == 0 || set[0].kind > asPrinted }

// Sentences returns the caveats' texts.
func (set Caveats) Sentences() (texts []string) {
	for _, c := range set {
		texts = append(texts, c.Text)
	}
	return texts
}

func (i *Interval) caveats(tuning coinbet.Tuning) (set Caveats) {
	add := func(kind caveatKind, applies bool, text ...string) {
		if applies {
			set.add(Caveat{Text: markup.Sentence(strings.Join(text, "")), kind: kind})
		}
	}
	add(bayesian, i.Guarantee == coinbet.Bayesian,
		"Bayesian: a credible interval under its prior, with no guarantee of coverage")
	add(asymptotic, i.Guarantee == coinbet.Asymptotic, "Asymptotic: it holds only in the limit of large n")
	if i.Delta != i.Request.Delta {
		add(asPrinted, true, fmt.Sprintf("As printed in the paper: it proves only δ = %.12g, not %.12g", i.Delta, i.Request.Delta))
	}
	add(joint, len(i.Members) > 1, "All intervals and conclusions of a run hold together, at this joint δ")
	switch {
	case i.Recorded():
		add(unchecked, true, "Recorded, and not checked: ", i.recordedSource())
	case !i.Sweep.Regenerable: // a built-in scenario computes its own KL
		// A question's settings are what was asked, and no assertion.
		kl, facts := i.Request.Posterior.Asserted, i.Question == "" && len(i.Settings)+len(i.Figures) > 0
		add(asserted, kl && facts, "KL and the input's description are asserted, not checked")
		add(asserted, kl && !facts, "KL is asserted, not checked")
		add(asserted, facts && !kl, "The input's description is asserted, not checked")
	}
	add(tuned, !tuning.IsZero(), "Tuned: ", tuning.String())
	for _, n := range i.Notices {
		if n.Audience == notice.Reader {
			set.add(Caveat{Text: markup.Sentence(n.Note), kind: noticed, code: n.Code})
		}
	}
	return set
}

// recordedSource says where a recorded run's figures stand, and if it states one end only.
func (i *Interval) recordedSource() string {
	var facts []string
	for _, name := range slices.Sorted(maps.Keys(i.Settings)) {
		facts = append(facts, strings.TrimSuffix(i.Settings[name], "."))
	}
	if i.Request.Side != coinbet.Both {
		facts = append(facts, string(i.Request.Side)+" end only")
	}
	return strings.Join(facts, "; ")
}

// mergeNotices lets the first note of a code stand for all, where its figures make more than six different ones.
func mergeNotices(profiles []*profile) {
	notes, first := map[string]map[string]bool{}, map[string]string{}
	for _, p := range profiles {
		for _, c := range p.caveats {
			if notes[c.code] == nil {
				notes[c.code], first[c.code] = map[string]bool{}, c.Text
			}
			notes[c.code][c.Text] = true
		}
	}
	for _, p := range profiles {
		for k, c := range p.caveats {
			if c.kind == noticed && len(notes[c.code]) > 6 {
				p.caveats[k].Text = strings.TrimSuffix(first[c.code], ".") + " (in one run; the details differ in others)."
			}
		}
	}
}
