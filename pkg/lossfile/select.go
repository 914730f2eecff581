package lossfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/numpy"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// tables takes an open file through the stages. It returns a table for each model in it.
func (r *reading) tables(source *record.Source, array *numpy.Array) (_ []*table, err error) {
	switch {
	case array != nil:
		t, err := r.arrayTable(array)
		return []*table{t}, err
	case r.Transpose:
		if source, err = r.transposed(source); err != nil {
			return nil, err
		}
	}
	p, err := r.makePlan(source)
	if err != nil {
		return nil, err
	}
	s := newSelection(r, p)
	if r.live {
		part := s.part("")
		part.each = func(visit func(example) error) error {
			part.emit = visit
			err := s.run()
			part.description.Notices = r.notices
			return r.failed(err)
		}
		return []*table{&part.table}, nil
	}
	if err := s.run(); err != nil {
		return nil, err
	}
	var tables []*table
	for _, part := range s.parts {
		part.description.Notices = r.notices
		tables, err = append(tables, &part.table), cmp.Or(err, part.holdValues(part.values))
	}
	return tables, err
}

// A selection keeps some of a file's records, and hands their losses to the part for their model.
type selection struct {
	*reading
	*plan
	texts     []int // the fields that are read as texts
	slot      []int // for each of those, where it is among them
	checked   []int // the remarks, which must hold no number
	required  []int // the fields that need a value in every row
	summaries []summaries

	parts   []*part
	byModel map[string]*part

	kept, unmatched, clipped, unscored int

	fault      func() error     // words the first one, or is nil
	faults     map[string]int   // the cells that hold no loss, by the code of their fault
	seen       map[int][]string // some values of each field of Where
	skipped    map[string]int
	lost       map[string]string // for each group of By: kept, or a condition of Where that would keep a row of it
	blanks     int               // the latest blank rows, which count only if a row follows
	firstBlank *record.Record
}

func newSelection(r *reading, p *plan) *selection {
	s := &selection{reading: r, plan: p, slot: make([]int, len(p.Fields)), summaries: make([]summaries, len(p.captions)),
		byModel: map[string]*part{}, seen: map[int][]string{}, skipped: map[string]int{}}
	s.faults, s.lost = map[string]int{}, map[string]string{}
	for at, role := range p.roles {
		if role == remark && p.loss < 0 && p.Fields[at].Type == record.Untyped {
			s.checked = append(s.checked, at)
		}
	}
	s.texts = slices.Concat(p.key.fields, p.watched, p.captions, s.checked, slices.Collect(maps.Keys(p.where)),
		[]int{p.model, p.by})
	s.texts = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(s.texts))), func(at int) bool {
		return at < 0 || p.Fields[at].Type == record.Numbers && slices.Contains(p.losses, at)
	})
	s.captions = slices.DeleteFunc(s.captions, func(at int) bool { return !slices.Contains(s.texts, at) })
	if s.required = slices.DeleteFunc([]int{p.model, p.by}, func(at int) bool { return at < 0 }); r.Group != "" {
		s.required = append(s.required, p.key.fields...)
	}
	for k, at := range s.texts {
		s.slot[at] = k
	}
	return s
}

func (s *selection) part(model string) *part {
	if s.byModel[model] == nil {
		s.parts = append(s.parts, newPart(s, strings.Clone(model)))
		s.byModel[s.parts[len(s.parts)-1].name] = s.parts[len(s.parts)-1]
	}
	return s.byModel[model]
}

func (s *selection) run() error {
	err := s.Source.Read(s.losses, s.texts, func(r *record.Record) error { return cmp.Or(s.take(r), s.ctx.Err()) })
	if err == nil && !s.Independent {
		err = s.refuseSummaries()
	}
	if err != nil {
		return err
	}
	if s.fault != nil {
		return s.fault()
	}
	if s.kept == 0 {
		return s.noneKept()
	}
	for _, group := range slices.Sorted(maps.Keys(s.lost)) {
		if s.lost[group] != kept {
			return notice.Refuse("group-lost", "%s leaves no row of the group %q, so the mean would be over fewer groups: "+
				"also give %s, or name the groups to keep with %s", optionWhere, record.Excerpt(group),
				optionWhere.Is(s.lost[group]), optionWhere.Is(s.spelling(s.by)+"=NAME"))
		}
	}
	for _, part := range s.parts {
		if err := part.finish(); err != nil {
			return err
		}
	}
	s.warnLeftOut()
	if !s.live {
		s.warnClipped(s.clipped)
	}
	s.warnUnscored(s.unscored)
	return nil
}

// text returns a record's cell in one of the fields that are read as texts. The field −1 is empty.
func (s *selection) text(r *record.Record, field int) string {
	if field < 0 {
		return ""
	}
	return r.Texts[s.slot[field]]
}

var noValues = []string{"", "NA", "<NA>", "NaN", "nan", "None", "null"}

func (s *selection) take(r *record.Record) error {
	if r.Blank && (s.Missing == "" || s.SkipBlank || len(s.Fields) > 1) {
		if s.blanks == 0 {
			s.firstBlank = r.Clone()
		}
		if !s.SkipBlank {
			s.blanks++
		}
		return nil
	}
	if !s.keeps(r) {
		return nil
	}
	if s.blanks > 0 && (s.key.fields != nil || len(s.where) > 0) {
		return notice.Refuse("blank-row", "%s is blank, so nothing says whether it is an example: fill in all but its "+
			"losses, or if blank rows mean nothing, give %s", s.firstBlank.Place(), optionSkipBlank)
	} else if s.blanks > 0 && s.Missing == "" {
		return notice.Refuse("blank-row", "%s is blank, and may be a missing loss: without those, the rest are no "+
			"fair sample. Count such losses with %s; or if blank rows mean nothing, give %s",
			s.firstBlank.Place(), optionMissing, optionSkipBlank)
	}
	for ; s.blanks > 0; s.blanks-- {
		if err := s.add(s.firstBlank.Clone()); err != nil {
			return err
		}
	}
	return s.add(r)
}

// add hands a record that is kept to its model's part.
func (s *selection) add(r *record.Record) error {
	if s.kept++; s.by >= 0 && s.where != nil && s.lost[s.text(r, s.by)] != kept {
		s.lost[strings.Clone(s.text(r, s.by))] = kept
	}
	for k, at := range s.captions {
		s.summaries[k].add(s.text(r, at), r.Numbers[0])
	}
	for _, at := range s.required {
		if slices.Contains(noValues, s.text(r, at)) && (s.text(r, at) == "" || at != s.model) && r.Flaw == nil {
			r.Flaw = notice.Refuse("no-value", "it has no value in %s, which says where a row belongs", s.Place(at))
		}
	}
	if !s.convert(r) {
		if s.live {
			return cmp.Or(s.refuseSummaries(), s.fault())
		}
		return nil // the file is read to its end, to count the faults
	}
	return s.part(s.text(r, s.model)).add(r)
}

// keeps applies Where and SkipRows.
func (s *selection) keeps(r *record.Record) bool {
	for at, values := range s.where {
		// A ragged row's cells are out of place, so it is kept to be refused.
		if cell := s.text(r, at); !isAmong(cell, values) && (r.Flaw == nil || s.Keyed) {
			if s.unmatched++; len(s.seen[at]) < 8 && !slices.Contains(s.seen[at], cell) {
				s.seen[at] = append(s.seen[at], strings.Clone(cell))
			}
			if group := s.text(r, s.by); s.where[s.by] == nil && s.lost[group] == "" && !slices.Contains(noValues, group) {
				s.lost[strings.Clone(group)] = s.spelling(at) + "=" + cell
			}
			return false
		}
	}
	for _, label := range s.SkipRows {
		if slices.ContainsFunc(s.captions, func(at int) bool { return cmp.Or(s.text(r, at), noLabel) == record.Clean(label) }) {
			s.skipped[label]++
			return false
		}
	}
	return true
}

const kept = "kept"

// isAmong compares numbers by their value, so that 1 is 1.0 and true is True. Long ones may be ids, and would be rounded.
func isAmong(cell string, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		x, isNumber := record.Parse(value)
		if cell == value || !isNumber || x >= 1<<53 {
			return cell == value
		}
		y, _ := record.Parse(cell)
		return x == y
	})
}

func (s *selection) noneKept() error {
	if len(s.seen) == 0 {
		return record.ErrEmpty
	}
	at := slices.Min(slices.Collect(maps.Keys(s.seen)))
	return notice.Refuse("none-kept", "%s keeps no record; %s has values such as %s", optionWhere, s.Place(at),
		record.List(s.seen[at]))
}

// warnLeftOut tells of the rows that were left out and are no summary: they could have been chosen by their loss.
func (s *selection) warnLeftOut() {
	count := s.unmatched
	for _, label := range s.SkipRows {
		if s.skipped[label] == 0 {
			s.warn(notice.ForAuthor("no-such-row", "no row is labelled %q, so %s leaves none out for it", label, optionSkipRows))
		} else if !isSummary(label) {
			count += s.skipped[label]
		}
	}
	if count > 0 {
		s.warn(notice.ForReader("rows-left-out", "%d of %d rows were left out by a field's value; the interval holds only if "+
			"their losses had no part in that choice", notice.Named("count", count), count+s.kept))
	}
	// Where rows have labels, one that lacks even its label is no example.
	if s.blanks > 0 && len(s.skipped) == 0 && s.key.fields == nil {
		s.warn(notice.ForReader("empty-last-rows", "%d empty row(s) at the end were not counted as examples",
			notice.Named("count", s.blanks)).Advising("%s, from %s on; %s confirms that they are no missing losses",
			s.name, s.firstBlank.Place(), optionSkipBlank))
	}
}
