package lossfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

var (
	// attributeName matches names of what an example has, and not of what it is. Structure alone cannot tell
	// 100 balanced classes from 100 questions that were each asked ten times, so there the name decides.
	attributeName = regexp.MustCompile(`(?i)(^|[^a-z])(class|label|target|category|split|fold|y|gold|pred(ict\w+)?|answer|` +
		`time\w*|ms|secs?|seconds|latency|duration|tokens|length)($|[^a-z])`)
	looksLikeTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d|\d\d:\d\d|^1\d{9}(\d{3})?$`)
)

// A field with up to fewGroups values is usually a class or a task. On a pipe, no structure is judged on fewer groups.
const fewGroups = 10

// namesExamples reports whether a field with this structure says which example a row is of.
func (w *witness) namesExamples(s structure) bool {
	values := float64(s.values)
	many, small, alike := s.values > 2*fewGroups, s.size <= values, s.surprise > 4 && s.size <= 200
	switch {
	case s.values < 2 || s.size < 1.02:
		return false
	case attributeName.MatchString(w.Name) || w.times:
		return many && s.even && alike && s.likeness >= 0.5
	case (idName.MatchString(w.Name) || w.Index || w.leads && !hasName(w.Name) && !w.words) && (many || small):
		return true
	case w.leads && small && (many && 10*s.repeated >= s.values || s.even && s.likeness >= 0.5):
		return true
	case s.values <= fewGroups:
		return s.values >= 5 && s.even && alike && s.likeness >= 0.2 && s.size <= 64 && !strings.EqualFold(w.Name, "task")
	case s.even:
		return s.size <= 20 || small && s.surprise > 2 || alike && s.likeness >= 0.3
	}
	return alike && (small || s.likeness >= 0.3)
}

// judge refuses rows that are not separate examples, and groups that blend different things.
func (p *part) judge() error {
	e, s := p.evidence, p.s
	if s.Group != "" {
		if splitters := p.splitters(e.labels); splitters != nil {
			var m message
			m.add("%s would blend the values of %s, which the groups share: ", optionGroup,
				notice.Named("field", splitters[0].place))
			if p.startsAnew(e.labels) {
				m.add("they are different examples, so give %s", optionGroup.Is(splitters[0].spelling+","+p.key.spelling))
			} else if p.adviseTasks(&m, splitters[0], e.labels, p.key.spelling) {
				p.adviseSplit(&m, splitters, e.labels, "")
			} else {
				p.adviseSplit(&m, splitters, e.labels, "")
				m.add(". If they are different tasks, give %s", optionBy.Is(splitters[0].spelling))
			}
			return m.refusal("groups-blend")
		}
	}
	if s.Independent {
		return nil
	}
	if p.repeated != "" && p.key.sure {
		return p.refuseRepeats(p.key.place, p.key.spelling, e.labels)
	}
	var suspect *witness
	likeness, losses := 0.0, e.centred(e.groups)
	for _, w := range e.fields {
		named := slices.Contains(s.named, w.at)
		if named && e.groups == nil || s.where[w.at] != nil {
			continue
		}
		marks, _ := e.ofExamples(w)
		own := structureOf(marks, losses)
		if !w.namesExamples(own) {
			continue
		}
		if e.groups != nil && (named || !w.namesExamples(structureOf(within(e.groups, marks), losses))) {
			// Ids may start anew in each group, but then their losses have nothing in common.
			if own.surprise > 3 || exampleName.MatchString(w.Name) && w.words && own.even {
				return notice.Refuse("groups-share-examples", "by %s, the groups of %s hold the same examples, so they are no "+
					"separate samples: make each a model with %s. If every row is a separate example, say so with %s",
					notice.Named("field", w.place), optionBy, optionModel.Is(s.spelling(s.by)), optionIndependent)
			}
		} else if suspect == nil || own.likeness > likeness {
			suspect, likeness = w, own.likeness
		}
	}
	if suspect == nil {
		return cmp.Or(p.judgeKey(), p.judgeFiles())
	}
	return p.refuseRepeats(suspect.place, suspect.spelling, within(e.groups, suspect.marks))
}

// judgeKey refuses a key of several fields, if the rows that differ in just one of them have alike losses. That field then
// names a model, a seed or a scoring rule, and no task. The field with the most values is the id, and is not tried.
func (p *part) judgeKey() error {
	var fields []*witness
	for _, w := range p.evidence.fields {
		if slices.Contains(p.s.named, w.at) {
			fields = append(fields, w)
		}
	}
	if len(fields) < 2 {
		return nil
	}
	slices.SortStableFunc(fields, func(a, b *witness) int { return len(runs(b.marks)) - len(runs(a.marks)) })
	cells := p.evidence.groups // and all the other fields
	for _, w := range fields[1:] {
		cells = within(cells, w.marks)
	}
	losses := p.evidence.centred(cells)
	for _, w := range fields[1:] {
		rest, _ := p.evidence.ofExamples(fields[0])
		names := []string{fields[0].spelling}
		for _, other := range fields[1:] {
			if other != w {
				rest, names = within(other.marks, rest), append(names, other.spelling)
			}
		}
		if structureOf(within(p.evidence.groups, rest), losses).surprise > 4 {
			return notice.Refuse("repeated-rows", "rows that differ only in %s have alike losses, so they are one example: "+
				"average them with %s %s, or keep one with %s. If every row is a separate example, say so with %s",
				notice.Named("field", w.place), optionGroup.Is(strings.Join(names, ",")), optionAcross.Is(w.spelling),
				optionWhere.Is(w.spelling+"="+w.first), optionIndependent)
		}
	}
	return nil
}

// judgeFiles refuses joined files without labels whose losses agree row by row, as two models' do on one test set.
func (p *part) judgeFiles() error {
	e, files := p.evidence, p.evidence.groups
	at := slices.IndexFunc(e.fields, func(w *witness) bool { return w.Added && strings.HasSuffix(w.Name, "file") })
	if at >= 0 {
		files = e.fields[at].marks
	}
	if files == nil || p.key.sure {
		return nil
	}
	positions := make([]mark, len(files))
	for _, rows := range runs(files) {
		for position, row := range rows {
			positions[row] = mark(position + 1)
		}
	}
	if structureOf(positions, e.centred(files)).surprise > 4 {
		return notice.Refuse("repeated-rows", "the losses of its files or groups agree row by row, so they are the "+
			"same examples again: give each row an id, or compare them as models. If every row is a separate example, "+
			"say so with %s", optionIndependent)
	}
	return nil
}

// splitters returns the text fields that split the groups of these marks alike, unless Across names them.
func (p *part) splitters(marks []mark) (found []*witness) {
	groups, least := runs(marks), 2
	if p.emit != nil {
		least = fewGroups
	}
	for _, w := range p.evidence.fields {
		if !slices.Contains(p.s.across, w.at) && (w.splits(groups, least) || w.nests(groups, least)) {
			found = append(found, w)
		}
	}
	return found
}

func (p *part) refuseRepeats(place, spelling string, marks []mark) error {
	var m message
	m.add("%s repeats, and rows that share an example make the interval too narrow. ", notice.Named("field", place))
	if splitters := p.splitters(marks); splitters == nil {
		m.add("Average each example's rows with %s", optionGroup.Is(spelling))
	} else if w := splitters[0]; p.startsAnew(marks) {
		m.add("It starts anew with %s: make each a group with %s, or pool them with %s",
			w.place, optionBy.Is(w.spelling), optionLabel.Is(w.spelling+","+spelling))
	} else {
		m.add("They differ in %s: ", w.place)
		advised := p.adviseTasks(&m, w, marks, spelling)
		if p.adviseSplit(&m, splitters, marks, spelling); !advised {
			m.add(". If it starts anew for each, give %s or %s", optionBy.Is(w.spelling), optionLabel.Is(w.spelling+","+spelling))
		}
	}
	m.add(". If every row is a separate example, say so with %s", optionIndependent)
	return m.refusal("repeated-rows")
}

// adviseTasks puts tasks first among the advice, if the field's values have different numbers of examples.
func (p *part) adviseTasks(m *message, w *witness, marks []mark, id string) (advised bool) {
	if advised = w.nests(runs(marks), 2); advised {
		m.add("if those are tasks, whose ids start anew, make each a group with %s, or pool them with %s. Otherwise ",
			optionBy.Is(w.spelling), optionGroup.Is(w.spelling+","+id))
	}
	return advised
}

// startsAnew reports whether rows that share a mark differ in a field that says which example they are.
func (p *part) startsAnew(marks []mark) bool {
	groups := runs(marks)
	return slices.ContainsFunc(p.evidence.fields, func(w *witness) bool {
		return exampleName.MatchString(w.Name) && slices.ContainsFunc(groups, func(rows []int32) bool {
			return slices.ContainsFunc(rows, func(row int32) bool { return w.marks[row] != w.marks[rows[0]] })
		})
	})
}

// adviseSplit names the three ways to deal with a field that splits the groups. Group is to be named too, unless
// it is empty.
func (p *part) adviseSplit(m *message, splitters []*witness, marks []mark, group string) {
	w, kept := splitters[0], slices.Clone(marks)
	for row := range kept {
		if w.marks[row] != markOf(w.first) {
			kept[row] = 0
		}
	}
	alsoGroup := func(needed bool) {
		if needed && group != "" {
			m.add(" %s", optionGroup.Is(group))
		}
	}
	stillRepeats := structureOf(kept, p.evidence.losses).size > 1
	m.add("keep one with %s", optionWhere.Is(w.spelling+"="+w.first))
	if alsoGroup(stillRepeats); p.s.Model == "" {
		m.add(", make each a model with %s", optionModel.Is(w.spelling))
		alsoGroup(stillRepeats)
	}
	m.add(", or average over them with")
	alsoGroup(true)
	for _, w := range splitters {
		m.add(" %s", optionAcross.Is(w.spelling))
	}
}
