package lossfile

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A role is what a field is for.
type role int

const (
	hypothesis role = iota
	label           // it may say which example a record is
	remark          // it must hold no number
	unread          // it may hold anything
)

var (
	// idName matches the name of a field that tells examples apart, such as id, doc_id or questionId.
	idName = regexp.MustCompile(`^((?i:(.*[ _.-])?(q?id|idx|uid|uuid)|.+[ _.-]index)|.*\p{Ll}(I[dD]|Idx))$`)
	// leftoverIndex matches the names that pandas and R give an index that has none.
	leftoverIndex = regexp.MustCompile(`^(Unnamed: \d+(\.\d+)*|level_\d+|__index_level_\d+__|\.\.\.\d+)$`)
	counterName   = regexp.MustCompile(`^(?i:X|#|n|i|no\.?|(.*[ _.])?(id|idx|index)|row|example|sample|step|epoch|hypothesis)$`)
	// notLossName matches what stands beside losses and may lie in their range: the truth, a split, a timing.
	notLossName = regexp.MustCompile(`^(?i:((true|gold|class|pred|predicted)[ _.])?(labels?|class|targets?)|y|y[ _.]?(true|test|` +
		`pred|hat)|gold|(ground[ _.]?)?truth|pred|prediction|split|fold|seed|time|seconds|(latency|duration)([ _.]\w+)?)$`)
)

// hasName reports whether the user named a column, and not pandas or R.
func hasName(name string) bool { return name != "" && !leftoverIndex.MatchString(name) }

func isFraction(x float64) bool { return x != math.Trunc(x) && !math.IsNaN(x) }

// findRoles tells the role of each field that no option names.
func (p *plan) findRoles(r *reading) (err error) {
	// Only the leading columns, before the first hypothesis, can be labels without a name that says so.
	leading, last := r.Index != Absent, len(p.Fields)-1
	for last > 0 && (p.Fields[last].Added || p.Fields[last].Name == "" && p.Fields[last].Type == record.Untyped &&
		p.isEmpty(last)) {
		last--
	}
	for at, f := range p.Fields {
		switch {
		case p.roles[at] != hypothesis || at == p.loss:
		case f.Index, strings.HasPrefix(f.Name, "__index_level_"), at == 0 && r.Index == Present && f.Type != record.Unreadable:
			p.roles[at] = label
		case f.Place != "": // a row of a transposed file
		case r.Map != nil && p.loss < 0 && r.isGraded(p.codes(at)):
		case p.Keyed:
			p.roles[at] = p.roleOfKey(at)
		case f.Type == record.Numbers && !f.Nested, f.Type == record.Untyped, f.Type == record.Text:
			p.roles[at], err = p.roleOfColumn(r, at, leading && at < last && !f.Nested, at > last)
		case f.Type == record.Other && leading && at < last:
			p.roles[at] = label
		case r.Loss == "" && r.Columns == nil:
			err = p.unfit(at)
		case f.Type != record.Numbers:
			p.roles[at] = unread
		}
		if leading = leading && p.roles[at] != hypothesis; err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) isEmpty(at int) bool {
	return !slices.ContainsFunc(p.sample(at), func(cell string) bool { return cell != "" })
}

func (p *plan) unfit(at int) error {
	return notice.Refuse("unfit-column", "%s has type %s, or lies in a record; to read a column of numbers, name "+
		"it with %s or %s", p.Place(at), p.Fields[at].TypeName, optionLoss, optionColumns)
}

// roleOfKey judges a field of JSON by its name and its first value.
func (p *plan) roleOfKey(at int) role {
	f := p.Fields[at]
	if !f.Nested && (idName.MatchString(f.Name) || f.Name == "index") {
		return label
	}
	if p.loss >= 0 && (f.Nested || at > p.firstFree) {
		return unread
	}
	switch kind := record.KindOf(firstOf(p.sample(at))); {
	case kind == record.Number:
		return hypothesis
	case kind != record.Empty && at == p.firstFree && !f.Nested:
		return label
	}
	return unread
}

func firstOf(cells []string) string {
	if len(cells) == 0 {
		return ""
	}
	return cells[0]
}

// roleOfColumn judges a column by a sample of its cells. A trailing one has no name and no cells.
func (p *plan) roleOfColumn(r *reading, at int, leads, trails bool) (role, error) {
	f := p.Fields[at]
	if f.Type == record.Numbers && !leads && !idName.MatchString(f.Name) {
		return hypothesis, nil
	}
	cells := p.sample(at)
	if !leads && record.KindOf(firstOf(cells)) == record.Number && !idName.MatchString(f.Name) && f.Type != record.Text {
		return hypothesis, nil
	}
	counts := record.Count(cells)
	text := counts[record.Word] > 0 && counts[record.Number] == 0 || f.Type == record.Text
	switch {
	case trails, f.Name == "" && p.Named && counts[record.Empty] == len(cells):
		return remark, nil
	case leads && (f.Type == record.Text || text && counts[record.Word] > counts[record.Damaged] ||
		counts[record.Word] > 0 && (p.Named && f.Name == "" || p.loss >= 0)):
		return label, nil
	case text && (f.Type == record.Text || counts[record.Damaged] == 0 && f.Name != "" && len(cells) > 1):
		return remark, nil
	case counts[record.Number] == len(cells) && len(cells) > 0 && (leads || idName.MatchString(f.Name)):
		return p.roleOfNumbers(r, at, record.ParseAll(cells))
	}
	return hypothesis, nil
}

// roleOfNumbers decides whether a column of numbers that leads, or is named like an id, labels the rows.
func (p *plan) roleOfNumbers(r *reading, at int, values []float64) (role, error) {
	name := p.Fields[at].Name
	unnamed, counts := p.Named && name == "", len(values) >= 3 && record.Counting(values)
	whole, distinct := !slices.ContainsFunc(values, isFraction), record.Distinct(values)
	outside := slices.ContainsFunc(values, func(x float64) bool { return !r.scale.holds(x) })
	numbered, id := counterName.MatchString(name) && whole && distinct, idName.MatchString(name) && whole
	switch {
	case leftoverIndex.MatchString(name), unnamed && whole && (outside || distinct || slices.Max(values) > 1),
		(numbered || id || counts) && outside, p.loss >= 0 && whole && (unnamed || counts || numbered || id):
		return label, nil
	case p.loss >= 0, r.Index == Absent:
	case unnamed || counts || numbered || id && slices.Max(values) > 1 && r.Columns == nil:
		asLabels := optionIndex
		if at > 0 {
			asLabels = optionLabel.Is(p.spelling(at))
		}
		return 0, notice.Refuse("index-unclear", "%s could hold losses or row labels; say which with %s or %s",
			p.Place(at), optionNoIndex, asLabels)
	}
	return hypothesis, nil
}
