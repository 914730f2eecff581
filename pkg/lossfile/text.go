package lossfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// A textTable reads delimited text. It takes many lines at a time, and parses them on all cores.
type textTable struct {
	*job
	dialect
	plan
	lines *lineReader
	queue []line // read, but not yet parsed

	width      int  // cells in a row
	namedAt    int  // the line that holds the name in Loss, or 0
	unsureLine int  // a first row that may be a header after all
	withCommas bool // the first rows have decimal commas

	parsed   []parsedLine
	rows     batch
	err      error // it follows the rows that were returned last
	hollowed int   // the first of the latest lines that had separators and nothing else
	clipped  int
	gaps     gaps
}

// A parsedLine is a line, and what it turned out to be.
type parsedLine struct {
	line
	kind    lineKind
	clipped int
	skipped string // the label for which it is left out
	err     error
}

type lineKind int

const (
	rowOfLosses lineKind = iota
	noRow                // a comment, or white space
	hollowRow            // separators and nothing else
	skippedRow
)

// A batch of lines ends at one of these sizes, and is shared out in parts of about partBytes.
const batchBytes, batchLines, partBytes = 1 << 21, 1 << 14, 1 << 16

func (t *textTable) next() (batch, error) {
	for t.err == nil {
		size, readErr := t.readLines()
		t.parseLines(size)
		rows := t.keepRows()
		if t.err == nil {
			t.err = readErr
		}
		if errors.Is(t.err, io.EOF) {
			t.finish()
		}
		if rows > 0 {
			return batch{values: t.rows.values[:rows*t.m], labels: t.rows.labels[:rows*len(t.tags)]}, host.Interrupted()
		}
	}
	return batch{}, t.err
}

// readLines fills parsed. From a pipe it takes one line, since the next may be long in coming.
func (t *textTable) readLines() (size int, err error) {
	t.parsed = t.parsed[:0]
	for len(t.parsed) == 0 || !t.live && size < batchBytes && len(t.parsed) < min(batchLines, batchBytes/t.m) {
		var l line
		if len(t.queue) > 0 {
			l, t.queue = t.queue[0], t.queue[1:]
		} else if l, err = t.lines.next(); err != nil {
			break
		}
		t.parsed, size = append(t.parsed, parsedLine{line: l}), size+len(l.text)
	}
	return size, err
}

// parseLines gives each line a row, whatever it holds.
func (t *textTable) parseLines(size int) {
	count, parts, tags := len(t.parsed), size/partBytes+1, len(t.tags)
	t.rows.values, t.rows.labels = resize(t.rows.values, count*t.m), resize(t.rows.labels, count*tags)
	parallel.For(parts, func(part int) {
		var cells []string
		for i := part * count / parts; i < (part+1)*count/parts; i++ {
			cells = t.split(cells[:0], t.parsed[i].text)
			t.parseLine(&t.parsed[i], cells, t.rows.values[i*t.m:][:t.m], t.rows.labels[i*tags:][:tags])
		}
	})
}

// keepRows moves the rows of losses to the front, up to the first error, and returns their number.
func (t *textTable) keepRows() (kept int) {
	tags := len(t.tags)
	for i := range t.parsed {
		l := &t.parsed[i]
		t.gaps.add(l)
		switch {
		case l.kind == noRow:
		case l.kind == skippedRow:
			t.skipped[l.skipped]++
		case l.kind == hollowRow: // a spreadsheet's last rows, unless more follow
			if t.hollowed == 0 {
				t.hollowed = l.number
			}
		case t.hollowed > 0:
			t.err = fmt.Errorf("line %d, column %d: the whole row is empty; every cell needs a number", t.hollowed, t.losses[0]+1)
			return kept
		case l.err != nil:
			t.err = l.err
			return kept
		default:
			if t.live && l.clipped > 0 && t.clipped == 0 {
				t.warn("Options.Clip moves losses onto an end of the range, first in line %d", l.number)
			}
			if kept < i {
				copy(t.rows.values[kept*t.m:], t.rows.values[i*t.m:][:t.m])
				copy(t.rows.labels[kept*tags:], t.rows.labels[i*tags:][:tags])
			}
			kept, t.clipped = kept+1, t.clipped+l.clipped
		}
	}
	return kept
}

func (t *textTable) finish() {
	if t.hollowed > 0 && len(t.skipped) == 0 {
		t.warn("from line %d on there are only separators, which are not read as examples", t.hollowed)
	}
	if g := t.gaps; t.width == 1 && g.count > 0 && g.count < g.rows-1 {
		t.warn("line %d is blank, and is skipped; if blank lines stand for missing losses, the rest are no fair sample", g.first)
	}
	t.warnClipped(t.clipped)
}

// gaps counts the places where a blank line parts two rows. In a file of one column, it could be a missing loss.
type gaps struct {
	rows, count, first int
	previous           int // the line of the latest row, or 0 if something else followed it
}

func (g *gaps) add(l *parsedLine) {
	if l.kind != rowOfLosses {
		g.previous = 0
		return
	}
	if g.previous > 0 && l.number > g.previous+1 {
		if g.count++; g.count == 1 {
			g.first = g.previous + 1
		}
	}
	g.rows, g.previous = g.rows+1, l.number
}

// parseLine fills values and labels. It changes nothing in t.
func (t *textTable) parseLine(l *parsedLine, cells []string, values []float64, labels []string) {
	used := len(trimEmpty(cells))
	switch {
	case l.isComment() && !t.fitsAsRow(cells), used == 0 && l.text != `""` && len(cells) < max(2, t.width):
		l.kind = noRow
		return
	case used == 0 && t.width > 1:
		l.kind = hollowRow
		return
	}
	for k, column := range t.tagged {
		if labels[k] = ""; column < len(cells) {
			labels[k] = cleanLabel(cells[column])
		}
	}
	if t.SkipRows != nil && !t.Transpose {
		var skip bool
		if l.skipped, skip = t.skips(labels...); !skip && kindOf(cells[0]) == word {
			l.skipped, skip = t.skips(cells[0]) // a spreadsheet's "Total" may stand in a column of losses
		}
		if skip {
			l.kind = skippedRow
			return
		}
	}
	if l.err = t.parseRow(l.line, cells, used, values); l.err == nil && !t.Transpose {
		l.clipped, _ = t.scale.toUnit(values) // parseRow has checked them
	}
}

// fitsAsRow reports whether a line that starts with # is a row whose first cell does.
func (t *textTable) fitsAsRow(cells []string) bool {
	first := t.columns[0].role
	return (first == label || first == unread) && len(cells) == t.width && kindOf(cells[t.losses[0]]) == number
}

func (t *textTable) parseRow(l line, cells []string, used int, values []float64) error {
	filled := func(c column) bool { return c.role != blank }
	if len(cells) < t.width && slices.ContainsFunc(t.columns[len(cells):], filled) || used > t.width {
		return fmt.Errorf("line %d has %d cell(s) where the table has %d; every row needs the same cells%s",
			l.number, len(cells), t.width, t.summaryHint(cells))
	}
	plain := !t.DecimalComma && !t.scale.large()
	for k, column := range t.losses {
		x, ok := shortDecimal(cells[column])
		if !ok || !plain || !t.scale.holds(x) {
			var err error
			if x, err = t.loss(cells[column]); err != nil {
				return fmt.Errorf("line %d, column %d: %w%s", l.number, column+1, err, t.hint(l, cells, column))
			}
		}
		values[k] = x
	}
	if t.m == t.width {
		return nil
	}
	for column, cell := range cells[:used] {
		if role := t.columns[column].role; role == blank && cell != "" || role == remark && isNumber(cell) {
			return fmt.Errorf("line %d, column %d: %q stands in a column that has no losses in earlier lines; "+
				"fill the column or remove it%s", l.number, column+1, excerpt(cell), t.lossHint())
		}
	}
	return nil
}

// hint names the option that helps if a refused cell was never meant as a loss.
func (t *textTable) hint(l line, cells []string, column int) (hint string) {
	if t.weights != nil {
		return ""
	}
	if hint = t.summaryHint(cells); hint != "" {
		return hint
	}
	if _, whole := bareInteger(cells[column]); whole || kindOf(cells[column]) == word {
		if l.number == t.unsureLine {
			hint = "; if this line is a header, give Options{Header: Present}, and if a title, start it with #"
		}
		if column == 0 && t.width > 1 && t.Index == Detect && t.Loss == "" {
			hint += "; if this column labels the rows, give Options{Index: Present}"
		}
	}
	if x, _ := parseNumber(cells[column]); math.IsNaN(x) || missingValue.MatchString(cells[column]) ||
		t.scale.nearly(x) && x != 0 {
		return hint // it was meant as a loss
	}
	return hint + t.lossHint()
}

func (t *textTable) lossHint() string {
	if !t.named || t.width == 1 || t.Loss != "" || t.Columns != nil || t.Transpose || t.m == 1 && t.losses[0] == t.width-1 {
		return ""
	}
	return "; if only one column holds losses, name it with Options.Loss"
}

func (t *textTable) summaryHint(cells []string) string {
	for _, column := range append([]int{0}, t.tagged...) {
		if column < len(cells) && isSummary(cells[column]) && !t.Transpose {
			return fmt.Sprintf("; if this row is a summary, leave it out with Options.SkipRows %q", cells[column])
		}
	}
	return ""
}
