package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// A wording turns levels into labels.
type wording struct {
	names       map[string]string
	powersOfTwo bool
	// precise holds the keys with two levels that a short label would not tell apart.
	precise [keyCount]bool
}

func (p *pivot) wording(names map[string]string, powersOfTwo bool) wording {
	w := wording{names: names, powersOfTwo: powersOfTwo}
	for _, k := range []key{keyDelta, keyKL} {
		seen := map[string]level{}
		for _, l := range slices.Concat(p.rows, p.columns) {
			label := w.label(k, l[k])
			if other, ok := seen[label]; ok && other != l[k] {
				w.precise[k] = true
			}
			seen[label] = l[k]
		}
	}
	return w
}

// label returns a level as it stands under its key's heading.
func (w wording) label(k key, l level) string {
	fraction, exponent := math.Frexp(l.number)
	switch {
	case w.precise[k]:
		return full(l.number)
	case k == keyDelta:
		return short(l.number)
	case k == keyKL:
		return strconv.FormatFloat(l.number, 'g', 6, 64)
	case w.powersOfTwo && (k == keyN || k == keyM) && fraction == 0.5:
		return markup.Power(2, exponent-1)
	case keys[k].numeric:
		return strconv.FormatFloat(l.number, 'f', 0, 64)
	case k == keyInput || k == keyPosterior:
		l.text = l.text[:min(len(l.text), 8)]
	}
	if name, ok := w.names[l.text]; ok {
		return name
	}
	return l.text
}

// phrase returns a level in words that need no heading, or nothing for a blank one.
func (w wording) phrase(k key, l level) string {
	label := w.label(k, l)
	if _, renamed := w.names[l.text[:min(len(l.text), 8)]]; label == "" || renamed && keys[k].ofData {
		return label
	}
	if math.IsInf(l.number, 1) {
		label = "∞"
	}
	return fmt.Sprintf(keys[k].pattern, label)
}

func (w wording) phrases(order []key, at *levels) (words []string) {
	for _, k := range order {
		if phrase := w.phrase(k, at[k]); phrase != "" {
			words = append(words, phrase)
		}
	}
	return words
}

// setting names what all runs share and no heading shows.
func (p *pivot) setting(w wording) string {
	var facts []string
	for _, k := range []key{keyExperiment, keyScenario, keyParameters, keyMethod, keyRunning, keyRange, keyDelta, keySide, keyN, keyM, keyKL} {
		l := p.all.first[k]
		phrase := w.phrase(k, l)
		switch {
		case phrase == "" || p.all.varied[k] || slices.Contains(p.shown(), k):
		case k == keyRange && l.text == unitRange, k == keySide && l.text == string(coinbet.Both):
		case k == keySide:
			facts = append(facts, "one-sided, with only the "+l.text+" end bounded")
		case k == keyExperiment || k == keyScenario:
			facts = append(facts, keys[k].name+" "+phrase)
		default:
			facts = append(facts, phrase)
		}
	}
	return strings.Join(facts, "; ")
}

// summary says what a cell or point is, and in which setting.
func (p *pivot) summary(w wording, rounded string) string {
	what := strings.ToUpper(p.title[:1]) + p.title[1:] + rounded
	return strings.TrimSuffix(what+"; "+p.setting(w), "; ") + "."
}

// poolingNotes say which runs share a place, a cell or a point, and what that is not.
func (p *pivot) poolingNotes(place string) (notes []string) {
	if p.most > 1 {
		count := strconv.FormatInt(p.most, 10)
		if p.least < p.most {
			count = fmt.Sprintf("%d to %d", p.least, p.most)
		}
		note := fmt.Sprintf("Each %s is the mean of %s runs", place, count)
		if note += spreadPhrases[p.spread] + "."; p.bound {
			note += " A mean of ends is no bound."
		}
		notes = append(notes, note)
	}
	if len(p.pooled) > 0 {
		notes = append(notes, fmt.Sprintf("A %s pools runs that differ in %s.", place, headings(p.pooled)))
	}
	var hidden []key
	for _, k := range []key{keyExperiment, keyScenario, keyRange, keyDelta, keySide, keyMethod, keyRunning, keyN, keyM, keyKL, keyInput, keyPosterior} {
		if p.all.varied[k] && !slices.Contains(p.shown(), k) && !slices.Contains(p.pooled, k) && !p.explained(k) {
			hidden = append(hidden, k)
		}
	}
	if len(hidden) > 0 {
		notes = append(notes, fmt.Sprintf("From %s to %[1]s the runs also differ in %s.", place, headings(hidden)))
	}
	return notes
}

// explained reports whether a reader expects k to vary, since the table shows several experiments or scenarios.
func (p *pivot) explained(k key) bool {
	return keys[k].policy == whenItCollides && slices.ContainsFunc(p.shown(), func(s key) bool {
		return (s == keyExperiment || s == keyScenario || s == keyInput) && p.all.varied[s]
	})
}

func headings(of []key) string {
	var names []string
	for _, k := range of {
		names = append(names, k.heading())
	}
	return listed(names, "and")
}

func (p *pivot) selectionNotes() []string {
	if p.bound && p.all.varied[keyMethod] {
		return []string{"The best of several methods, picked after seeing them, is no bound at this δ."}
	}
	return nil
}

// marks holds the superscripts that refer to caveats. Each stands once, as far out as it can.
type marks struct {
	rows, columns []string
	cells         map[*cell]string
	notes         []string
}

// marks gives no mark to a caveat of all cells. With onlyColumns a column is marked for any of its cells.
func (p *pivot) marks(onlyColumns bool) marks {
	m := marks{rows: make([]string, len(p.rows)), columns: make([]string, len(p.columns)), cells: map[*cell]string{}}
	used := 0
	for _, caveat := range p.caveats {
		inRow, inColumn := make([]share, len(p.rows)), make([]share, len(p.columns))
		p.each(func(i, j int, _ *levels, c *cell) {
			has := c.caveats.has(caveat, p.caveats)
			inRow[i].add(has)
			inColumn[j].add(has)
		})
		if !slices.ContainsFunc(inColumn, func(s share) bool { return s.lack }) {
			m.notes = slices.Insert(m.notes, len(m.notes)-used, caveat.String())
			continue
		}
		mark, note := markup.Raise(footnote(used)), caveat.String()
		used++
		switch partly := func(s share) bool { return s.have && s.lack }; {
		case !slices.ContainsFunc(inColumn, partly):
			markAll(m.columns, inColumn, mark)
		case onlyColumns:
			markAll(m.columns, inColumn, mark)
			note = "At some points: " + note
		case !slices.ContainsFunc(inRow, partly):
			markAll(m.rows, inRow, mark)
		default:
			p.each(func(_, _ int, _ *levels, c *cell) {
				if c.caveats.has(caveat, p.caveats) {
					m.cells[c] += mark
				}
			})
		}
		m.notes = append(m.notes, mark+" "+note)
	}
	return m
}

// footnote returns a to o, and then p1, p2 and so on: Unicode has no raised q.
func footnote(i int) string {
	if i < 15 {
		return string(rune('a' + i))
	}
	return "p" + strconv.Itoa(i-14)
}

// A share says whether some cells have a caveat, and whether some lack it.
type share struct{ have, lack bool }

func (s *share) add(has bool) { s.have, s.lack = s.have || has, s.lack || !has }

func markAll(marks []string, shares []share, mark string) {
	for i, s := range shares {
		if s.have {
			marks[i] += mark
		}
	}
}
