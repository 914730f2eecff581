package lossfile

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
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

// split appends a line's cells, without their quotes and surrounding space.
func (d dialect) split(cells []string, text string) []string {
	switch {
	case strings.Contains(text, `"`):
		if d == spaces {
			text = strings.TrimSpace(text)
		}
		quoted := csv.NewReader(strings.NewReader(text))
		quoted.Comma, quoted.LazyQuotes, quoted.TrimLeadingSpace = d.separator, true, d.separator != '\t'
		record, _ := quoted.Read() // with lazy quotes, every line is a record
		cells = append(cells, record...)
	case d == spaces:
		return slices.AppendSeq(cells, strings.FieldsSeq(text))
	default:
		for {
			end := strings.IndexByte(text, byte(d.separator))
			if end < 0 {
				return append(cells, trim(text))
			}
			cells, text = append(cells, trim(text[:end])), text[end+1:]
		}
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// trim is strings.TrimSpace, with a test for the usual case that is short enough to be inlined.
func trim(cell string) string {
	if cell != "" && cell[0]-'!' <= '~'-'!' && cell[len(cell)-1]-'!' <= '~'-'!' {
		return cell
	}
	return strings.TrimSpace(cell)
}

// A reading is one line under one dialect.
type reading struct {
	dialect
	cells  []string
	counts [kinds]int
}

func (d dialect) read(text string) reading {
	cells := d.split(nil, text)
	return reading{d, cells, countKinds(cells)}
}

func (r reading) values() int { return r.counts[number] + r.counts[damaged] }

// bestReading splits a line in the way that gives most numbers and least else.
func (j *job) bestReading(text string) reading {
	var best reading
	score := func(r reading) int { return r.counts[number] - r.counts[damaged] - r.counts[word] }
	for _, d := range dialects {
		if !strings.ContainsRune(text, d.separator) || d == commas && j.DecimalComma {
			continue
		}
		if d == pipes && best.dialect != spaces && best.counts[number] > 0 { // then the pipes are part of a label
			continue
		}
		if r := d.read(text); len(r.cells) > 1 && (best.cells == nil || score(r) > score(best)) {
			best = r
		}
	}
	if best.cells == nil {
		return oneColumn.read(text)
	}
	return best
}

// votingCells bounds the work of telling the dialect.
const votingCells = 1 << 12

// findDialect returns the dialect and the width that most lines of numbers have.
func (j *job) findDialect(sample []line) (dialect, int, error) {
	type form struct {
		dialect
		width int
	}
	if width := pipedWidth(sample); width > 1 {
		return pipes, width, nil
	}
	var best form
	votes, seen := map[form]int{}, 0
	for _, l := range sample {
		if seen > votingCells && votes[best] > 4 {
			break
		}
		r := j.bestReading(l.text)
		if r.values() == 0 {
			continue
		}
		seen += len(r.cells)
		f := form{r.dialect, len(r.cells)}
		if votes[f]++; r.counts[word] == 0 {
			votes[f]++ // a title with a number in it counts for less
		}
		if votes[f] > votes[best] {
			best = f
		}
	}
	if best.width == 0 {
		return dialect{}, 0, errEmpty
	}
	if !j.DecimalComma && (best == form{commas, 2} || best.dialect == oneColumn) {
		decimal, err := j.commaIsDecimal(sample)
		if decimal || err != nil {
			return oneColumn, 1, err
		}
	}
	return best.dialect, best.width, nil
}

// pipedWidth returns the width of a table whose header has pipes and no other separator, or 0.
// Its rows alone could pass for commas, as a|0,5 does.
func pipedWidth(sample []line) int {
	if len(sample) < 2 || strings.ContainsAny(sample[0].text, ",;\t") {
		return 0
	}
	header, first := pipes.read(sample[0].text), pipes.read(sample[1].text)
	if header.values() > 0 || first.counts[number] == 0 || len(header.cells) != len(first.cells) {
		return 0
	}
	return len(header.cells)
}

var decimalWithComma = regexp.MustCompile(`^-?\d+(?:,(\d+(?:[eE][-+]?\d+)?))?$`)

// commaIsDecimal tells one column of numbers such as 0,25 from two columns of whole numbers.
func (j *job) commaIsDecimal(sample []line) (bool, error) {
	var (
		names   int  // in the last line above the numbers
		first   line // with a comma
		decimal bool // some part after a comma is written as no loss is
		pairs   = true
	)
	for _, l := range sample {
		text := strings.TrimSpace(l.text)
		match := decimalWithComma.FindStringSubmatch(text)
		if match == nil {
			if r := commas.read(text); r.counts[word] > 0 && first.number == 0 {
				names = len(r.cells)
			} else if r.counts[number] > 1 {
				return false, nil
			}
			continue
		}
		fraction := match[1]
		if fraction == "" {
			continue
		}
		if x, _ := parseNumber(text); !j.scale.nearly(x) {
			return false, nil
		}
		if first.number == 0 {
			first = l
		}
		second, _ := parseNumber(fraction)
		pairs = pairs && j.scale.holds(second)
		decimal = decimal || len(fraction) > 1 && (fraction[0] == '0' || !j.scale.holds(second))
	}
	switch {
	case first.number == 0, names == 2:
		return false, nil
	case decimal, names == 1 && !pairs:
		return true, nil
	case names == 1, !pairs:
		return false, fmt.Errorf("line %d: %s could be one loss with a decimal comma, or two losses; "+
			"give %sa header that names both columns",
			first.number, strings.TrimSpace(first.text), j.advice("Options.DecimalComma, or "))
	}
	return false, nil
}
