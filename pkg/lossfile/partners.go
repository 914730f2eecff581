package lossfile

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// Two models may differ in a field of any structure, such as their answers, so here only a name can tell what it is.
var (
	exampleName = regexp.MustCompile(`(?i)^((doc|question|query|input|example|problem|item|target|content)[ _.]?(hash|text)?|` +
		`hash|doc\..+|(true|gold)[ _.]?(label|class|answer)|(task|dataset|subject)(_name)?)$`)
	resultName = regexp.MustCompile(`(?i)pred|output|resp|rank|order|position|reason|status`)
)

// judge refuses a pairing that the models' other fields speak against.
func (p *pairing) judge(cursors []*cursor) error {
	if p.ByPosition {
		return nil
	}
	lead := cursors[0]
	for _, c := range cursors[1:] {
		positional := !p.byLabel || !lead.key.given && lead.countsRows() && c.countsRows()
		for _, w := range lead.evidence.fields {
			own, other := lead.paired(w.Name), c.paired(w.Name)
			if own == nil || other == nil || slices.Equal(own, other) {
				continue
			}
			distinct, shared := record.Distinct(own) && record.Distinct(other), overlap(own, other)
			isScore := !w.words && slices.Max(own) <= markOf("1") && !attributeName.MatchString(w.Name)
			switch {
			case positional && !resultName.MatchString(w.Name) && !isScore && (shared == len(own) || distinct &&
				2*shared > len(own)):
				advice := optionLabel
				if distinct {
					advice = advice.Is(w.spelling)
				}
				return notice.Refuse("other-order", "%s and %s have the values of %s in different orders, so their rows do not "+
					"meet by position: pair them with %s. If they do list the examples in one order, say so with %s",
					lead.source, c.source, notice.Named("field", w.Name), advice, optionByPosition)
			case exampleName.MatchString(w.Name) && !p.SameExamples:
				return notice.Refuse("other-examples", "%s and %s differ in %s on rows that would be paired, so these are not "+
					"the same examples. If they are, say so with %s", lead.source, c.source, notice.Named("field", w.Name),
					optionSameExamples)
			}
		}
		if positional && lead.isSorted() && c.isSorted() {
			return notice.Refuse("sorted-by-loss", "%s and %s are each sorted by their losses, so their rows do not meet "+
				"by position: pair them with %s. If they do list the examples in one order, say so with %s",
				lead.source, c.source, optionLabel.Is(commonKey(lead, c)), optionByPosition)
		}
	}
	return nil
}

// countsRows reports whether the labels only number the rows.
func (c *cursor) countsRows() bool {
	for row, label := range c.evidence.labels {
		if label != c.evidence.labels[0]+mark(row) {
			return false
		}
	}
	return true
}

// described returns a field's mark for each example, or nil if it has no field of that name that describes them.
func (c *cursor) described(name string) (marks []mark) {
	if at := slices.IndexFunc(c.evidence.fields, func(w *witness) bool { return w.Name == name }); at >= 0 && hasName(name) {
		_, marks = c.evidence.ofExamples(c.evidence.fields[at])
	}
	return marks
}

// paired returns the marks of described in the order of the pairs so far.
func (c *cursor) paired(name string) (marks []mark) {
	all := c.described(name)
	for _, t := range c.order {
		if t.number >= len(all) {
			return nil
		}
		marks = append(marks, all[t.number])
	}
	return marks
}

// overlap returns how many of the marks in a can be matched with one in b.
func overlap(a, b []mark) (shared int) {
	left := map[mark]int{}
	for _, m := range a {
		left[m]++
	}
	for _, m := range b {
		if left[m]--; left[m] >= 0 {
			shared++
		}
	}
	return shared
}

// commonKey returns a field that tells the same examples apart in both models, or "".
func commonKey(a, b *cursor) string {
	for _, w := range a.evidence.fields {
		own, other := a.described(w.Name), b.described(w.Name)
		if len(own) > 1 && len(own) == len(other) && record.Distinct(own) && overlap(own, other) == len(own) &&
			!resultName.MatchString(w.Name) {
			return w.spelling
		}
	}
	return ""
}

// isSorted reports whether the losses rise or fall throughout, with too many of each size for that to be chance.
func (c *cursor) isSorted() bool {
	n := len(c.order)
	rising := func(a, b taken) int { return cmp.Compare(a.loss, b.loss) }
	return n >= 2*fewGroups && c.order[2].loss != c.order[n-3].loss &&
		(slices.IsSortedFunc(c.order, rising) || slices.IsSortedFunc(c.order, func(a, b taken) int { return rising(b, a) }))
}
