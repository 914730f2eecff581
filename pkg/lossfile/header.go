package lossfile

import (
	"fmt"
	"slices"
	"strings"
)

// A row is a line with its cells.
type row struct {
	line
	reading
}

// findHeader splits a sample into its header, which has no cells if there is none, and its data.
func (t *textTable) findHeader(rows []row) (header row, data []row, err error) {
	if t.Header == Absent {
		return row{}, rows, nil
	}
	if t.weights != nil && len(rows) == 2 && t.weights.isHeader(rows[0].cells, rows[1].cells) {
		return rows[0], rows[1:], nil
	}
	start := slices.IndexFunc(rows, t.looksLikeData)
	if start < 0 {
		return row{}, nil, errEmpty
	}
	at := start - 1
	for at >= 0 && !t.looksLikeHeader(rows[at], rows[start]) {
		at--
	}
	if at < 0 {
		return t.findNumericHeader(rows[:start], rows[start:])
	}
	for _, above := range rows[:at] {
		if t.looksLikeHeader(above, rows[start]) {
			t.warn("line %d is taken for a title, and line %d for the header", above.number, rows[at].number)
		}
	}
	if only := rows[at].cells[0]; t.width == 1 && t.Header == Detect && endsInNumber.MatchString(only) {
		t.warn("line %d (%s) is taken for the header; if it is a loss, mend it%s",
			rows[at].number, excerpt(only), t.advice(" (Options{Header: Present} confirms that it is not)"))
	}
	return rows[at], rows[at+1:], nil
}

// looksLikeData is true of damaged and ragged rows too, so that they are reported and not skipped.
func (t *textTable) looksLikeData(r row) bool {
	return r.values() > r.counts[word] || r.counts[number] > 0 && len(r.cells) == t.width ||
		r.values() > 0 && r.counts[word] == 1 && len(r.cells) == t.width
}

// looksLikeHeader reports whether r names the columns that hold numbers in the first row of data.
// R leaves out the name of the first column, and a row of data may end in a separator.
func (t *textTable) looksLikeHeader(r, first row) bool {
	names := t.alignNames(r.cells, first.cells)
	if names == nil || r.counts[word] == 0 {
		return false
	}
	firstName := slices.IndexFunc(names, func(name string) bool { return name != "" })
	for column, cell := range first.cells[:min(len(first.cells), t.width)] {
		if column > firstName && names[column] == "" && kindOf(cell) == number {
			return false
		}
	}
	return true
}

// alignNames returns one name for each column, or nil if the header's cells do not fit.
func (t *textTable) alignNames(header, first []string) []string {
	names, used := trimEmpty(header), len(trimEmpty(first))
	if len(header) == used-1 && len(header) == t.width-1 {
		if _, whole := bareInteger(first[0]); !whole && kindOf(first[0]) != word {
			return nil
		}
		return append([]string{""}, header...)
	}
	if len(names) > t.width || len(names) < used && len(header) != t.width {
		return nil
	}
	return append(slices.Clone(names), make([]string, t.width-len(names))...)
}

func misfit(header, first row) error {
	return fmt.Errorf("line %d has %d cells, but the header in line %d has %d names; name every column, "+
		"or start a title with #",
		first.number, len(first.cells), header.number, len(header.cells)-header.counts[empty])
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// findNumericHeader decides whether the first row of numbers is a header, such as pandas' 0,1,2.
func (t *textTable) findNumericHeader(titles, rows []row) (header row, data []row, err error) {
	isHeader := t.Header == Present
	if !isHeader {
		if isHeader, err = t.numbersAreNames(rows[0], rows[1:]); err != nil {
			return row{}, nil, err
		}
	}
	if isHeader {
		return rows[0], rows[1:], nil
	}
	for _, title := range titles {
		switch {
		case len(titles) == 1 && title.counts[empty] == len(title.cells),
			len(title.cells) == t.width && title.counts[word] == 1 && kindOf(rows[0].cells[0]) == word && title.cells[0] != "":
			return row{}, append([]row{title}, rows...), nil // a row with no losses, which must be reported
		case title.counts[word] > 1 && t.dialect != spaces && title.number == rows[0].number-1:
			return row{}, nil, misfit(title, rows[0])
		}
	}
	return row{}, rows, nil
}

// numericNames reports whether a row could be names that are whole numbers: counted from 0 or 1, or else
// distinct and after an empty cell. Outside says that one of them could not be a loss.
func (j *job) numericNames(r reading) (could, outside bool) {
	cells := trimEmpty(r.cells)
	skipped := slices.IndexFunc(cells, func(cell string) bool { return kindOf(cell) == number })
	if skipped < 0 {
		return false, false
	}
	names := make([]float64, len(cells)-skipped)
	for i, cell := range cells[skipped:] {
		var whole bool
		if names[i], whole = bareInteger(cell); !whole {
			return false, false
		}
		outside = outside || !j.scale.holds(names[i])
	}
	return counting(names) && (names[0] == 0 || len(names) > 1) || cells[0] == "" && distinct(names), outside
}

func (t *textTable) numbersAreNames(first row, later []row) (bool, error) {
	could, outside := t.numericNames(first.reading)
	switch {
	case !could:
		return false, nil
	case len(later) == 0 && !t.live:
		return outside && len(first.cells) > 2, nil
	case outside:
		return true, nil
	case first.cells[0] == "": // above row labels, or else a missing loss
		labels := cellsOf(later, 0)
		return len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels) || countKinds(labels)[word] > 0, nil
	case kindOf(first.cells[0]) == word && len(later) > 0 && countKinds(cellsOf(later, 0))[word] == 0:
		return true, nil
	case kindOf(first.cells[0]) == number && first.cells[0] != "0":
		return false, nil
	}
	return t.settleZeroOne(first, later)
}

// settleZeroOne decides on a first row such as 0 or 0,1, which is in the range, by how later rows spell their numbers.
func (t *textTable) settleZeroOne(first row, later []row) (isHeader bool, err error) {
	allWhole := true
	for column, name := range first.cells {
		if kindOf(name) != number {
			continue
		}
		var whole, truths, others int
		for _, cell := range cellsOf(later, column) {
			if _, ok := bareInteger(cell); ok {
				whole++
			} else if strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") {
				truths++
			} else if kindOf(cell) == number {
				others++
			} else {
				return false, nil // the bad cell is reported either way
			}
		}
		switch {
		case truths > 0 && whole == 0:
			return true, nil
		case whole > 0 && others > 0: // pandas spells every number of a column of floats with a point
			return false, nil
		}
		allWhole = allWhole && others == 0
	}
	text := excerpt(strings.TrimSpace(first.text))
	switch {
	case t.weights != nil:
		return t.weights.doubtfulIsHeader, nil
	case !allWhole:
		return false, fmt.Errorf("line %d: %s could be a row of losses or pandas' numeric header; "+
			"say which with Options{Header: Absent} or Options{Header: Present}", first.number, text)
	}
	t.warn("line %d (%s) is read as losses; if it is pandas' numeric header, "+
		"give Options{Header: Present} (Options{Header: Absent} confirms that it is not)", first.number, text)
	return false, nil
}

// cellsOf returns a column's cells, without those of rows that have no content.
func cellsOf(rows []row, column int) []string {
	var cells []string
	for _, r := range rows {
		if column < len(r.cells) && r.counts[empty] < len(r.cells) {
			cells = append(cells, r.cells[column])
		}
	}
	return cells
}
