package lossfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// candidates lists the fields that could hold losses. First come those in the range, then grades, and among
// each those near the top of a record. likeliest are those that tie for the first place, in the file's order.
func (p *plan) candidates(r *reading) (names, likeliest []string) {
	rank := map[string]int{}
	for at, f := range p.Fields[:min(len(p.Fields), 32*maxWatched)] {
		if p.roles[at] != hypothesis || idName.MatchString(f.Name) || !hasName(f.Name) {
			continue
		}
		cells := p.sample(at)
		counts, outside := record.Count(cells), func(x float64) bool { return !math.IsNaN(x) && !r.scale.holds(x) }
		switch rank[f.Name] = strings.Count(f.Name, "."); {
		case counts[record.Number] <= counts[record.Word]:
			if rank[f.Name] += 100; !slices.ContainsFunc(p.codes(at),
				func(c string) bool { return usualGrades[strings.ToLower(c)] != "" }) {
				continue
			}
		case slices.ContainsFunc(record.ParseAll(cells), outside), notLossName.MatchString(f.Name),
			counterName.MatchString(f.Name):
			rank[f.Name] += 200
		}
		names = append(names, f.Name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank[a] - rank[b] })
	return names, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rank[name] > rank[names[0]] })
}

// lossNeeded refuses to choose among a record's fields: a log's numbers are ids and timings as well as scores.
func (p *plan) lossNeeded(r *reading) error {
	var m message
	p.loss = -1
	names, likeliest := p.candidates(r)
	if path, loss := innerRecords(names, r.Loss); path != "" && len(p.sample(0)) == 1 && !r.live && r.Records == "" {
		m.add("it is one document, so say where its examples are, as in %s %s", optionRecords.Is(path), optionLoss.Is(loss))
		return m.refusal("records-needed")
	}
	if r.Loss != "" {
		m.add("its records have no number in a field %q; ", r.Loss)
	}
	if names == nil {
		m.add("no field holds a number, true or false, for %s (the fields are %s)", optionLoss, record.List(p.Names()))
	} else {
		m.add("name the field of the losses, as in %s; these could serve: %s", optionLoss.Is(names[0]),
			notice.Named("fields", record.List(names)))
	}
	if 1 < len(likeliest) && len(likeliest) <= maxWatched && r.Loss == "" && r.Model == "" {
		m.add("; or, if each field is a model, give %s", optionColumns.Is(strings.Join(likeliest, ",")))
	}
	return m.refusal("loss-needed")
}

// innerRecords finds the place in a document whose entries repeat one field most often: cases and dice,
// from cases.0.dice, cases.1.dice and so on. A field with the wanted name goes first.
func innerRecords(names []string, wanted string) (path, field string) {
	type pattern struct{ path, field string }
	counts, most := map[pattern]int{}, 0
	for _, name := range names {
		parts := strings.Split(name, ".")
		for i := range parts {
			own := pattern{strings.Join(parts[:i], "."), strings.Join(parts[i+1:], ".")}
			counts[own]++
			score := counts[own]
			if wanted != "" && strings.EqualFold(own.field, wanted) {
				score += len(names)
			}
			// A few numbers side by side are the fields of one record.
			if score > most && counts[own] > 1 && (own.field != "" || counts[own] > 8) {
				most, path, field = score, cmp.Or(own.path, "."), cmp.Or(own.field, "value")
			}
		}
	}
	return path, field
}

// describeFault returns a function that words the fault of a record's k-th loss, once those like it have been counted.
func (s *selection) describeFault(r *record.Record, k int) func() error {
	place, flaw, row := r.Place(), r.Flaw, s.kept
	if flaw != nil {
		return func() error { return fmt.Errorf("%s: %w", place, flaw) }
	}
	field, x, word := s.losses[k], r.Numbers[k], r.Words[k]
	return func() error { return fmt.Errorf("%s, %s: %w", place, s.Place(field), s.badCell(row, field, x, word)) }
}

// badCell says why a cell is no loss, how many are like it, and which options would help.
func (s *selection) badCell(row, field int, x float64, word string) error {
	m, code := s.scale.fault(x, word)
	m.add(" (%d such value(s) in %d rows)", notice.Named("count", s.faults[code]), s.kept)
	switch code {
	case "missing-loss":
		if where := s.scoredKind(field); where != "" {
			m.add("; if only some records are examples, keep them with %s", optionWhere.Is(where))
		}
		m.add("; if examples were not scored, %s allows any loss for them, or give it the number that they count as",
			optionMissing.Is(worst))
		return m.refusal(code)
	case "just-outside":
		m.add("; %s mends that", optionClip)
		return m.refusal(code)
	}
	if names, _ := s.candidates(s.reading); s.Loss == "" && s.Columns == nil && names != nil && len(s.losses) > 1 &&
		names[0] != s.Fields[field].Name {
		m.add("; if only one column holds losses, name it, as in %s", optionLoss.Is(names[0]))
	}
	if s.Guessed && row == 1 && !isFraction(x) {
		m.add("; if this line is a header, give %s, and if a title, start it with #", optionHeader)
	}
	if field == 0 && len(s.Fields) > 1 && s.Index+s.Loss == "" && !s.Keyed && !s.Transpose && !isFraction(x) {
		m.add("; if this column labels the rows, give %s", optionIndex)
	}
	codes := s.codes(field)
	if code == "not-a-number" {
		codes = slices.DeleteFunc(append(codes, word), func(c string) bool { return record.KindOf(c) == record.Number })
	}
	m.add("; if the values are grades or codes, say what each means with %s", s.mapFor(codes))
	if code == "out-of-range" {
		m.add("; if they are measured on another scale, give its two ends in %s", optionRange)
	}
	return m.refusal(code)
}

// scoredKind returns a condition on a text that holds in just those records of the sample that have a loss.
// At least half must lack one, as in a log of events: a few are more likely to have failed.
func (p *plan) scoredKind(loss int) string {
	losses := p.sample(loss)
	first := slices.IndexFunc(losses, func(cell string) bool { return !record.IsMissing(cell) })
	for _, at := range p.watched {
		cells, unscored := p.sample(at), 0
		if first < 0 || len(cells) != len(losses) || record.KindOf(cells[first]) != record.Word {
			continue
		}
		separates := true
		for i, cell := range cells {
			if separates = separates && (cell == cells[first]) != record.IsMissing(losses[i]); cell != cells[first] {
				unscored++
			}
		}
		if separates && 2*unscored >= len(cells) {
			return p.spelling(at) + "=" + cells[first]
		}
	}
	return ""
}
