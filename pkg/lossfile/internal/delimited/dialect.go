package delimited

import (
	"bufio"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A dialect says how a line splits into cells.
type dialect struct{ separator rune }

var (
	commas    = dialect{','}
	spaces    = dialect{' '}
	pipes     = dialect{'|'}
	oneColumn = dialect{'\x1f'} // a separator that no text has
	dialects  = []dialect{{'\t'}, {';'}, commas, spaces, pipes}
)

// separators are those of the dialects, but for the space.
const separators = ",;\t|"

// quotedBuffers spares each quoted line the buffer that a csv.Reader would allocate.
var quotedBuffers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// split appends a line's cells, without their quotes and surrounding space.
func (d dialect) split(cells []string, text string) []string {
	switch {
	case strings.Contains(text, `"`):
		if d == spaces {
			text = strings.TrimSpace(text)
		}
		buffer := quotedBuffers.Get().(*bufio.Reader)
		defer quotedBuffers.Put(buffer)
		buffer.Reset(strings.NewReader(text))
		quoted := csv.NewReader(buffer)
		quoted.Comma, quoted.LazyQuotes, quoted.TrimLeadingSpace = d.separator, true, d.separator != '\t'
		cells, _ = quoted.Read() // with lazy quotes, every line is a record
	case d == spaces:
		cells = slices.AppendSeq(cells, strings.FieldsSeq(text))
	default:
		cells = slices.AppendSeq(cells, strings.SplitSeq(text, string(d.separator)))
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// Splits returns a line's cells in every dialect.
func Splits(text string) (splits [][]string) {
	for _, d := range dialects {
		splits = append(splits, d.split(nil, text))
	}
	return splits
}

// A reading is one line under one dialect.
type reading struct {
	dialect
	cells  []string
	counts record.Counts
}

func (t *table) read(d dialect, text string) reading {
	r := reading{dialect: d, cells: d.split(nil, text)}
	for _, cell := range r.cells {
		if t.IsGrade(cell) {
			r.counts[record.Number]++
		} else {
			r.counts[record.KindOf(cell)]++
		}
	}
	return r
}

func (r reading) values() int { return r.counts[record.Number] + r.counts[record.Damaged] }

// bestReading splits a line in the way that gives most numbers and least else.
func (t *table) bestReading(text string) reading {
	var best reading
	score := func(r reading) int { return r.counts[record.Number] - r.counts[record.Damaged] - r.counts[record.Word] }
	for _, d := range dialects {
		if !strings.ContainsRune(text, d.separator) || d == commas && t.DecimalComma {
			continue
		}
		if d == pipes && best.dialect != spaces && best.counts[record.Number] > 0 { // then the pipes are part of a label
			continue
		}
		if r := t.read(d, text); len(r.cells) > 1 && (best.cells == nil || score(r) > score(best)) {
			best = r
		}
	}
	if best.cells == nil {
		return t.read(oneColumn, text)
	}
	return best
}

// votingCells bounds the work of telling the dialect.
const votingCells = 1 << 12

// findDialect returns the dialect and the width that most lines of numbers have.
func (t *table) findDialect(sample []line) (dialect, int, error) {
	type form struct {
		dialect
		width int
	}
	if width := t.pipedWidth(sample); width > 1 {
		return pipes, width, nil
	}
	var best form
	votes, seen := map[form]int{}, 0
	for _, l := range sample {
		if seen > votingCells && votes[best] > 4 {
			break
		}
		r := t.bestReading(l.text)
		if r.values() == 0 {
			continue
		}
		seen += len(r.cells)
		f := form{r.dialect, len(r.cells)}
		if votes[f]++; r.counts[record.Word] == 0 {
			votes[f]++ // a title with a number in it counts for less
		}
		if votes[f] > votes[best] {
			best = f
		}
	}
	if best.width == 0 {
		return dialect{}, 0, record.ErrEmpty
	}
	if !t.DecimalComma && (best == form{commas, 2} || best.dialect == oneColumn) {
		decimal, err := t.commaIsDecimal(sample)
		if decimal || err != nil {
			return oneColumn, 1, err
		}
	}
	return best.dialect, best.width, nil
}

// pipedWidth returns the width of a table whose header has pipes and no other separator, or 0.
// Its rows alone could pass for commas, as a|0,5 does.
func (t *table) pipedWidth(sample []line) int {
	if len(sample) < 2 || strings.ContainsAny(sample[0].text, ",;\t") {
		return 0
	}
	header, first := t.read(pipes, sample[0].text), t.read(pipes, sample[1].text)
	if header.values() > 0 || first.counts[record.Number] == 0 || len(header.cells) != len(first.cells) {
		return 0
	}
	return len(header.cells)
}

var decimalWithComma = regexp.MustCompile(`^-?\d+(?:,(\d+(?:[eE][-+]?\d+)?))?$`)

// commaIsDecimal tells one column of numbers such as 0,25 from two columns of whole numbers.
func (t *table) commaIsDecimal(sample []line) (bool, error) {
	var (
		names   int  // in the last line above the numbers
		first   line // with a comma
		decimal bool // some part after a comma is written as no number of its own is
		pairs   = true
	)
	for _, l := range sample {
		text := strings.TrimSpace(l.text)
		match := decimalWithComma.FindStringSubmatch(text)
		if match == nil {
			if r := t.read(commas, text); r.counts[record.Word] > 0 && first.number == 0 {
				names = len(r.cells)
			} else if r.counts[record.Number] > 1 {
				return false, nil
			}
			continue
		}
		fraction := match[1]
		if fraction == "" {
			continue
		}
		if x, _ := record.Parse(text); !t.expects(x) {
			return false, nil
		}
		if first.number == 0 {
			first = l
		}
		second, _ := record.Parse(fraction)
		pairs = pairs && t.expects(second)
		decimal = decimal || len(fraction) > 1 && (fraction[0] == '0' || !t.expects(second))
	}
	switch {
	case first.number == 0, names == 2:
		return false, nil
	case decimal, names == 1 && !pairs:
		return true, nil
	case names == 1, !pairs:
		return false, notice.Refuse("comma-unclear", "line %d: %s could be one number with a decimal comma, or two numbers; "+
			"give %s, or a header that names both columns", first.number, strings.TrimSpace(first.text), optionDecimalComma)
	}
	return false, nil
}
