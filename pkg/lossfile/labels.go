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
// Unnamed says that the file has a header, which gives this column no name.
func (j *job) numbersAreLabels(column int, name string, unnamed bool, values []float64) (bool, error) {
	whole := !slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })
	outside := slices.ContainsFunc(values, func(x float64) bool { return !j.scale.holds(x) })
	named, counts := labelName.MatchString(name), len(values) >= 3 && counting(values)
	switch {
	case leftoverIndex.MatchString(name), unnamed && whole && (outside || distinct(values) || slices.Max(values) > 1), named && whole && outside && distinct(values):
		return true, nil
	case counts && outside:
		j.warn("column %d counts the rows, so it is no hypothesis (--index confirms that)", column+1)
		return true, nil
	case unnamed, counts, named && whole && distinct(values):
		return false, fmt.Errorf("column %d could hold losses or row labels; say which with --no-index or --index", column+1)
	}
	return false, nil
}

func (j *job) warnText(column int, name string) {
	j.warn("column %d (%s) holds text, so it is no hypothesis", column+1, excerpt(name))
}

// A role is what a column of a text file is for.
type role int

const (
	hypothesis role = iota
	label           // it may hold anything
	remark          // it must hold no number
	blank           // it must hold nothing
)

// findRoles tells each column's role from a sample of its cells. Names is nil if there is no header.
func (t *textTable) findRoles(names []string, data []row) ([]role, error) {
	roles := make([]role, t.width)
	used := 0
	for _, r := range data {
		used = max(used, min(t.width, len(trimEmpty(r.cells))))
	}
	leading := t.Index != Absent
	for column := range roles {
		var name string
		if names != nil {
			name = names[column]
		}
		cells := cellsOf(data, column)
		if !leading && len(cells) > 0 && kindOf(cells[0]) == number {
			continue
		}
		counts := countKinds(cells)
		text := counts[word] > 0 && counts[number] == 0
		switch {
		case column == 0 && t.Index == Present:
			roles[column] = label
		case name == "" && counts[empty] == len(cells) && (names != nil || column >= used && used > 0):
			roles[column] = blank
			continue
		case leading && column < used-1 && (text && counts[word] > counts[damaged] || names != nil && name == "" && counts[word] > 0):
			roles[column] = label
		case text && counts[damaged] == 0 && name != "" && (len(cells) > 1 || t.scale.weights):
			roles[column] = remark
			t.warnText(column, name)
		case leading && column < used-1 && counts[number] == len(cells):
			values := make([]float64, len(cells))
			for i, cell := range cells {
				values[i], _ = parseNumber(cell)
			}
			isLabel, err := t.numbersAreLabels(column, name, names != nil && name == "", values)
			if err != nil {
				return nil, err
			}
			if isLabel {
				roles[column] = label
			}
		}
		if column > 0 && roles[column] == label && name != "" && text {
			roles[column] = remark
			t.warnText(column, name)
		}
		leading = leading && roles[column] != hypothesis
	}
	return roles, nil
}
