package delimited

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A row is a line with its cells.
type row struct {
	line
	reading
}

// findHeader splits a sample into its header, which has no cells if there is none, and its data.
func (t *table) findHeader(rows []row) (header row, data []row, err error) {
	if t.NoHeader {
		return row{}, rows, nil
	}
	start := slices.IndexFunc(rows, t.looksLikeData)
	if start < 0 {
		return row{}, nil, record.ErrEmpty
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
			t.Warn(notice.ForAuthor("title-or-header", "line %d is taken for a title, and line %d for the header",
				above.number, rows[at].number))
		}
	}
	if only := rows[at].cells[0]; t.width == 1 && !t.Header && mistypedNumber.MatchString(only) {
		return row{}, nil, notice.Refuse("header-unclear", "line %d (%s) looks like a mistyped number; mend it, "+
			"or say with %s that it is the header", rows[at].number, record.Excerpt(only), optionHeader)
	}
	return rows[at], rows[at+1:], nil
}

// mistypedNumber matches O.5 and "about 0.5", but not "lr=0.1" or "model 1".
var mistypedNumber = regexp.MustCompile(`(^[OoIl]|\s\d*)[.,]\d+$`)

// looksLikeData is true of damaged and ragged rows too, so that they are reported and not skipped.
func (t *table) looksLikeData(r row) bool {
	return r.values() > r.counts[record.Word] || r.counts[record.Number] > 0 && len(r.cells) == t.width ||
		r.values() > 0 && r.counts[record.Word] == 1 && len(r.cells) == t.width
}

// looksLikeHeader reports whether r names the columns that hold numbers in the first row of data.
// R leaves out the name of the first column, and a row of data may end in a separator.
func (t *table) looksLikeHeader(r, first row) bool {
	names := t.alignNames(r.cells, first.cells)
	if names == nil || r.counts[record.Word] == 0 {
		return false
	}
	firstName := slices.IndexFunc(names, func(name string) bool { return name != "" })
	for column, cell := range first.cells[:min(len(first.cells), t.width)] {
		if column > firstName && names[column] == "" && record.KindOf(cell) == record.Number {
			return false
		}
	}
	return true
}

// alignNames returns one name for each column, or nil if the header's cells do not fit.
func (t *table) alignNames(header, first []string) []string {
	names, used := trimEmpty(header), len(trimEmpty(first))
	if len(header) == used-1 && len(header) == t.width-1 {
		if _, whole := bareInteger(first[0]); !whole && record.KindOf(first[0]) != record.Word {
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
	return notice.Refuse("header-misfit", "line %d has %d cells, but the header in line %d has %d names; "+
		"name every column, or start a title with #",
		first.number, len(first.cells), header.number, len(header.cells)-header.counts[record.Empty])
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// findNumericHeader decides whether the first row of numbers is a header, such as pandas' 0,1,2.
func (t *table) findNumericHeader(titles, rows []row) (header row, data []row, err error) {
	isHeader := t.Header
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
		case len(titles) == 1 && title.counts[record.Empty] == len(title.cells),
			len(title.cells) == t.width && title.counts[record.Word] == 1 && record.KindOf(rows[0].cells[0]) == record.Word &&
				title.cells[0] != "":
			return row{}, append([]row{title}, rows...), nil // a row with no numbers, which must be reported
		case title.counts[record.Word] > 1 && t.dialect != spaces && title.number == rows[0].number-1:
			return row{}, nil, misfit(title, rows[0])
		}
	}
	return row{}, rows, nil
}

// numericNames reports whether a row could be names that are whole numbers: counted from 0 or 1, or else
// distinct and after an empty cell. Outside says that one of them is not expected in a record.
func (t *table) numericNames(r reading) (could, outside bool) {
	cells := trimEmpty(r.cells)
	skipped := slices.IndexFunc(cells, func(cell string) bool { return record.KindOf(cell) == record.Number })
	if skipped < 0 {
		return false, false
	}
	names := make([]float64, len(cells)-skipped)
	for i, cell := range cells[skipped:] {
		var whole bool
		if names[i], whole = bareInteger(cell); !whole {
			return false, false
		}
		outside = outside || !t.expects(names[i]) && !t.IsGrade(cell)
	}
	return record.Counting(names) && (names[0] == 0 || len(names) > 1) || cells[0] == "" && record.Distinct(names), outside
}

func (t *table) numbersAreNames(first row, later []row) (bool, error) {
	could, outside := t.numericNames(first.reading)
	switch {
	case !could && standsApart(first, later):
		return false, unclearHeader(first)
	case !could:
		return false, nil
	case len(later) == 0 && !t.Live:
		return outside && len(first.cells) > 2, nil
	case outside:
		return true, nil
	case first.cells[0] == "": // above names of rows, or else a missing number
		labels := cellsOf(later, 0)
		return record.Distinct(labels) || record.Count(labels)[record.Word] > 0, nil
	case record.KindOf(first.cells[0]) == record.Word && len(later) > 0 && record.Count(cellsOf(later, 0))[record.Word] == 0:
		return true, nil
	case record.KindOf(first.cells[0]) == record.Number && first.cells[0] != "0":
		return false, nil
	}
	return t.settleZeroOne(first, later)
}

// settleZeroOne decides on a first row such as 0 or 0,1, which is in the range, by how later rows spell their numbers.
func (t *table) settleZeroOne(first row, later []row) (isHeader bool, err error) {
	allWhole := true
	for column, name := range first.cells {
		if record.KindOf(name) != record.Number {
			continue
		}
		var whole, truths, others int
		for _, cell := range cellsOf(later, column) {
			if _, ok := bareInteger(cell); ok {
				whole++
			} else if strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") {
				truths++
			} else if record.KindOf(cell) == record.Number {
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
	if !allWhole {
		return false, unclearHeader(first)
	}
	t.Warn(notice.ForAuthor("zero-row", "line %d (%s) is read as a row; if it is pandas' numeric header, give %s "+
		"(%s confirms that it is not)", first.number, record.Excerpt(strings.TrimSpace(first.text)), optionHeader,
		optionNoHeader))
	return false, nil
}

func unclearHeader(first row) error {
	return notice.Refuse("header-unclear", "line %d: %s could be a header of numbers, or the first row; say which "+
		"with %s or %s", first.number, record.Excerpt(strings.TrimSpace(first.text)), optionHeader, optionNoHeader)
}

// standsApart reports whether a row of numbers looks typed, as settings such as 0.01,0.1 are, above rows that do not.
// If rows come in no special order, the first is the only one of its kind with a probability below 1/n.
func standsApart(first row, later []row) bool {
	under := func(r row) (cells []string) { // a row's cells in the columns where the first has numbers
		for at, cell := range first.cells {
			if _, isNumber := record.Parse(cell); isNumber {
				cells = append(cells, cellAt(r.cells, at))
			}
		}
		return cells
	}
	cells := under(first)
	values, digits := record.ParseAll(cells), mostDigits(cells)
	if len(later) < 10 || len(cells) == 0 || !record.Distinct(values) || digits > 3 {
		return false
	}
	fraction := func(cell string) bool { x, ok := record.Parse(cell); return ok && x != math.Trunc(x) }
	fractions, alike, longer, largest := 0, 0, 0, 0.0
	for _, r := range later {
		numbers := under(r)
		if slices.ContainsFunc(numbers, fraction) {
			fractions++
		}
		if own := mostDigits(numbers); own <= digits && inOrder(record.ParseAll(numbers)) {
			alike++
		} else if own >= digits+2 {
			longer++
		}
		for _, x := range record.ParseAll(numbers) {
			largest = max(largest, math.Abs(x))
		}
	}
	if fractions == 0 {
		return slices.ContainsFunc(cells, fraction)
	}
	return len(cells) > 1 && inOrder(values) && (alike == 0 && 2*longer > len(later) || slices.Min(values) > 2*largest)
}

// inOrder reports whether values rise or fall throughout.
func inOrder(values []float64) bool {
	return record.Distinct(values) &&
		(slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }))
}

// mostDigits returns the largest number of significant digits among the cells.
func mostDigits(cells []string) (most int) {
	for _, x := range record.ParseAll(cells) {
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
		most = max(most, 1, len(mantissa)-1)
	}
	return most
}

// bareInteger reads digits with no sign, point or exponent.
func bareInteger(cell string) (float64, bool) {
	n, err := strconv.ParseUint(cell, 10, 53)
	return float64(n), err == nil
}

// cellsOf returns a column's cells, without those of rows that have no content.
func cellsOf(rows []row, column int) []string {
	var cells []string
	for _, r := range rows {
		if column < len(r.cells) && r.counts[record.Empty] < len(r.cells) {
			cells = append(cells, r.cells[column])
		}
	}
	return cells
}
