package lossfile

import (
	"hash/maphash"
	"slices"
	"strings"
	"unique"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A part turns the records of one model into examples. Groups come in the order of their first rows.
//
// A file is read to its end first. A pipe may never end, so there a group is complete when another begins.
type part struct {
	table
	s      *selection
	values []float64           // the losses, or a group's sums, of the examples that were not yet emitted
	emit   func(example) error // nil unless the file is live

	number map[string]int // of each group
	sizes  []int

	seen      map[uint64]struct{} // the hashes of the first labels
	rows      int
	nextCheck int
}

func newPart(s *selection, model string) *part {
	p := &part{s: s, number: map[string]int{}, seen: map[uint64]struct{}{}, nextCheck: 2 * fewGroups}
	p.table = table{name: model, source: s.name, m: len(s.losses), description: s.description, key: s.key,
		evidence: newEvidence(s.plan)}
	if model != "" {
		p.source = "the model " + record.Excerpt(model)
	}
	return p
}

var labelSeed = maphash.MakeSeed()

func (p *part) add(r *record.Record) error {
	s, label, number := p.s, "", p.rows
	group := s.text(r, s.by)
	for k, at := range p.key.fields {
		if k > 0 {
			label += "/"
		} else if group != "" { // labels may start anew in each group
			label = group + "/"
		}
		label += s.text(r, at)
	}
	known := false
	if s.Group != "" {
		if number, known = p.number[label]; !known {
			number, label = len(p.sizes), strings.Clone(label)
			p.number[label], p.sizes = number, append(p.sizes, 0)
		}
		p.sizes[number]++
	} else if label != "" && p.repeated == "" {
		hash := maphash.String(labelSeed, label)
		if _, seen := p.seen[hash]; seen {
			p.repeated = strings.Clone(label)
		} else if len(p.seen) < maxEvidence {
			p.seen[hash] = struct{}{}
		}
	}
	p.evidence.add(s, r, label, group, number)
	if p.rows++; p.emit != nil && (p.rows >= p.nextCheck && p.rows <= maxEvidence || p.repeated != "" && p.key.sure) {
		p.nextCheck = p.rows + p.rows/4
		if err := p.judge(); err != nil {
			return err
		}
	}
	switch {
	case known && p.emit != nil && number < len(p.sizes)-1:
		return notice.Refuse("group-returns", "%s belongs to %q, which was complete; on a pipe a group's rows must follow "+
			"one another, so sort them or name a file", r.Place(), record.Excerpt(label))
	case known:
		sums := p.values[len(p.values)-(len(p.sizes)-number)*p.m:]
		for k, x := range r.Numbers {
			sums[k] += x
		}
		return nil
	case p.emit != nil && s.Group == "":
		return p.emit(example{label, r.Numbers})
	case p.emit != nil && number > 0:
		if err := p.complete(number - 1); err != nil {
			return err
		}
	case len(p.values)+p.m > record.MaxCells:
		return record.ErrTooLarge
	case p.values == nil && s.Whole && s.model < 0: // rows only move towards the start
		p.values = r.Numbers[:0]
	case p.values == nil && s.Group+s.Model == "" && len(s.where) == 0:
		p.values = make([]float64, 0, min(s.Source.Records, record.MaxCells/p.m)*p.m)
	}
	if p.values = append(p.values, r.Numbers...); s.labelled && p.key.fields != nil {
		p.labels = append(p.labels, strings.Clone(label))
	}
	if group != "" {
		p.groups = append(p.groups, unique.Make(group).Value())
	}
	return nil
}

// complete turns the sums at hand, which are those of the groups from the first on, into means, and emits that of a pipe.
// A rounded sum of k losses is at most k, so each stays in [0, 1].
func (p *part) complete(first int) (err error) {
	for i := range p.values {
		p.values[i] /= float64(p.sizes[first+i/p.m])
	}
	if p.emit != nil {
		err = p.emit(example{p.labels[0], p.values})
		p.values, p.labels = p.values[:0], p.labels[:0]
	}
	return err
}

func (p *part) finish() error {
	if err := p.judge(); err != nil || p.sizes == nil {
		return err
	}
	if least, most := slices.Min(p.sizes), slices.Max(p.sizes); least < most {
		p.s.warn(notice.ForReader("uneven-groups", "the groups have from %d to %d rows and each counts once, so the interval "+
			"is for the mean loss of a group, not of a row", notice.Named("least", least), notice.Named("most", most)))
	}
	return p.complete(len(p.sizes) - len(p.values)/p.m)
}
