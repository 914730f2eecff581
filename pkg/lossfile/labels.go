package lossfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
)

var (
	// leftoverIndex matches the names that pandas and R give an unnamed index that they read back.
	leftoverIndex = regexp.MustCompile(`^(Unnamed: \d+(\.\d+)*|level_\d+|__index_level_\d+__|\.\.\.\d+)$`)
	labelName     = regexp.MustCompile(`^(?i:X|#|n|i|no\.?|(.*[ _.])?(id|idx|index)|row|example|sample|step|epoch|hypothesis)$`)
)

// counting reports whether values go up in steps of one from 0 or 1.
func counting(values []float64) bool {
	for i, x := range values {
		if x != values[0]+float64(i) {
			return false
		}
	}
	return len(values) > 0 && (values[0] == 0 || values[0] == 1)
}

func distinct(values []float64) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
}

// numbersAreLabels decides whether a leading column of numbers labels the rows.
func (j *job) numbersAreLabels(s schema, at int, values []float64) (bool, error) {
	name := s.columns[at].name
	unnamed, named, counts := s.named && name == "", labelName.MatchString(name), len(values) >= 3 && counting(values)
	whole := allWhole(values)
	outside := slices.ContainsFunc(values, func(x float64) bool { return !j.scale.holds(x) })
	switch {
	case leftoverIndex.MatchString(name),
		unnamed && whole && (outside || distinct(values) || slices.Max(values) > 1),
		named && whole && outside && distinct(values),
		idName.MatchString(name) && whole && outside:
		return true, nil
	case j.Loss != "" && !j.Transpose: // it is no hypothesis either way
		return whole && (unnamed || counts || named && distinct(values)), nil
	case counts && outside:
		j.warn("column %d counts the rows, so it is no hypothesis%s", at+1, j.advice(" (Options{Index: Present} confirms that)"))
		return true, nil
	case (unnamed || counts || named && whole && distinct(values)) && j.weights != nil:
		return false, fmt.Errorf("column %d could hold weights or their labels; name it, or leave it out", at+1)
	case unnamed, counts, named && whole && distinct(values):
		return false, fmt.Errorf("column %d could hold losses or row labels; say which with Options{Index: "+
			"Absent} or Options{Index: Present}", at+1)
	}
	return false, nil
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })
}

// warnText reports a column that is left out, unless the user has said which to read.
func (j *job) warnText(s schema, at int) {
	if j.Loss == "" && j.weights == nil {
		j.warn("%s holds text, so it is no hypothesis", s.place(at))
	}
}

// warnID reports a column that is read as losses only because the range holds its numbers.
func (j *job) warnID(s schema, at int, values []float64) {
	if j.Loss == "" && j.Columns == nil && j.Index == Detect && j.weights == nil &&
		len(values) > 0 && allWhole(values) && slices.Max(values) > 1 && j.scale.holds(slices.Max(values)) {
		j.warn("%s is named like an id, but is read as a hypothesis; if it labels the rows, name it with Options.Label",
			s.place(at))
	}
}

// numbersOf reads cells that are all numbers.
func numbersOf(cells []string) []float64 {
	values := make([]float64, len(cells))
	for i, cell := range cells {
		values[i], _ = parseNumber(cell)
	}
	return values
}

// withoutSummaries leaves out the last rows if they are labelled like "mean", and the rows of SkipRows.
// Their labels would make a column of numbered rows look damaged.
func (j *job) withoutSummaries(data []row) []row {
	end := len(data)
	for end > 1 && isSummary(data[end-1].cells[0]) {
		end--
	}
	kept := slices.DeleteFunc(slices.Clone(data[:end]), func(r row) bool {
		_, skip := j.skips(r.cells[0])
		return skip
	})
	if j.Transpose || len(kept) == 0 || kindOf(kept[0].cells[0]) != number {
		return data
	}
	return kept
}

// findRoles tells each column's role from a sample of its cells.
func (t *textTable) findRoles(s schema, named namedColumns, data []row) error {
	data = t.withoutSummaries(data)
	used := 0
	for _, r := range data {
		used = max(used, min(t.width, len(trimEmpty(r.cells))))
	}
	leading := t.Index != Absent
	for at := range s.columns {
		c, cells := &s.columns[at], cellsOf(data, at)
		if named.labels(at) {
			c.role = label
			continue
		}
		if at == named.loss || !leading && len(cells) > 0 && isNumber(cells[0]) && !idName.MatchString(c.name) &&
			t.weights == nil {
			leading = false
			continue
		}
		counts := countKinds(cells)
		c.text = counts[word] > 0 && counts[number] == 0
		numbers := counts[number] == len(cells)
		switch {
		case at == 0 && t.Index == Present:
			c.role = label
		case c.name == "" && counts[empty] == len(cells) && (s.named || at >= used && used > 0):
			c.role = blank
			continue
		case t.weights != nil && t.weights.labelColumn(cells, s.columns[:at],
			slices.ContainsFunc(after(data[0].cells, at), isNumber)),
			t.weights != nil && c.text && counts[damaged] == 0:
			c.role = label
		case leading && at < used-1 && (c.text && counts[word] > counts[damaged] || s.named && c.name == "" && counts[word] > 0):
			if c.role = label; at > 0 && c.name != "" && c.text {
				c.role = remark
				t.warnText(s, at)
			}
		case c.text && counts[damaged] == 0 && c.name != "" && len(cells) > 1:
			c.role = remark
			t.warnText(s, at)
		case leading && at < used-1 && numbers && len(cells) > 0:
			isLabel, err := t.numbersAreLabels(s, at, numbersOf(cells))
			if err != nil {
				return err
			}
			if isLabel {
				c.role = label
			}
		case leading && named.loss >= 0 && counts[word] > 0: // free text, some of which may be numbers
			c.role, c.text = remark, true
		}
		if c.role == hypothesis && numbers && idName.MatchString(c.name) {
			t.warnID(s, at, numbersOf(cells))
		}
		leading = leading && c.role != hypothesis
	}
	return nil
}

func after(cells []string, at int) []string { return cells[min(at+1, len(cells)):] }
