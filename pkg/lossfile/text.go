package lossfile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A textTable reads delimited text, line by line.
type textTable struct {
	*job
	dialect
	lines *lineReader
	queue []line // read, but not yet returned

	width       int // cells in a row
	roles       []role
	hypotheses  []int    // the columns that are read
	names       []string // of all hypotheses, or nil
	description coinbet.Description
	unsureLine  int // a first row that may be a header after all

	cells    []string
	values   []float64
	hollowed int // the first of the latest lines that had separators and nothing else
	clipped  int
}

func (t *textTable) shape() (int, coinbet.Description) { return len(t.hypotheses), t.description }

func (t *textTable) losses() (*coinbet.Losses, error) { return collect(t, 0) }

func (t *textTable) next() ([]float64, error) {
	if err := t.nextRow(); err != nil {
		if errors.Is(err, io.EOF) {
			t.warnClipped(t.clipped)
		}
		return nil, err
	}
	clipped, _ := t.scale.toUnit(t.values) // nextRow has checked them
	if t.live && clipped > 0 && t.clipped == 0 {
		t.warn("--clip moves losses onto an end of the range, first in line %d", t.lines.number)
	}
	t.clipped += clipped
	return t.values, host.Interrupted()
}

func (t *textTable) nextLine() (line, error) {
	if len(t.queue) == 0 {
		return t.lines.next()
	}
	l := t.queue[0]
	t.queue = t.queue[1:]
	return l, nil
}

// nextRow fills cells and values, on the file's own scale.
func (t *textTable) nextRow() error {
	for {
		l, err := t.nextLine()
		if errors.Is(err, io.EOF) && t.hollowed > 0 {
			t.warn("from line %d on there are only separators, which are not read as examples", t.hollowed)
		}
		if err != nil {
			return err
		}
		t.cells = t.split(t.cells[:0], l.text)
		used := len(trimEmpty(t.cells))
		switch {
		case l.isComment() && (t.roles[0] != label || len(t.cells) != t.width || kindOf(t.cells[t.hypotheses[0]]) != number):
		case used == 0 && l.text != `""` && len(t.cells) < max(2, t.width): // only white space
		case used == 0 && t.width > 1: // a spreadsheet's last rows, unless more follow
			if t.hollowed == 0 {
				t.hollowed = l.number
			}
		case t.hollowed > 0:
			return fmt.Errorf("line %d, column %d: the whole row is empty; every cell needs a number", t.hollowed, t.hypotheses[0]+1)
		default:
			return t.parseRow(l, used)
		}
	}
}

func (t *textTable) parseRow(l line, used int) error {
	short := len(t.cells) < t.width && slices.ContainsFunc(t.roles[len(t.cells):], func(r role) bool { return r != blank })
	if short || used > t.width {
		return fmt.Errorf("line %d has %d cell(s) where the table has %d; every row needs the same cells", l.number, len(t.cells), t.width)
	}
	t.values = t.values[:0]
	for _, column := range t.hypotheses {
		x, err := t.loss(t.cells[column])
		if err != nil {
			return fmt.Errorf("line %d, column %d: %w%s", l.number, column+1, err, t.hint(l, column))
		}
		t.values = append(t.values, x)
	}
	if len(t.hypotheses) == t.width {
		return nil
	}
	for column, cell := range t.cells[:used] {
		if role := t.roles[column]; role == blank && cell != "" || role == remark && kindOf(cell) == number {
			return fmt.Errorf("line %d, column %d: %q stands in a column that has no losses in earlier lines; fill the column or remove it", l.number, column+1, excerpt(cell))
		}
	}
	return nil
}

// hint names the flag that helps if a refused cell was never meant as a loss.
func (t *textTable) hint(l line, column int) (hint string) {
	cell := t.cells[column]
	if _, whole := bareInteger(cell); !whole && kindOf(cell) != word || t.scale.weights {
		return ""
	}
	if l.number == t.unsureLine {
		hint = "; if this line is a header, give --header, and if a title, start it with #"
	}
	if column == 0 && t.width > 1 && t.Index == Detect {
		hint += "; if this column labels the rows, give --index"
	}
	return hint
}

// toArray reads all rows, with their labels. It has checked every value, so the array needs no places.
func (t *textTable) toArray() (*array, error) {
	a := &array{number: npy.Float64, columns: len(t.hypotheses), names: t.names}
	labels := slices.Index(t.roles, label)
	var numbers []byte
	for {
		err := t.nextRow()
		if errors.Is(err, io.EOF) {
			a.data = memory(numbers)
			return a, nil
		}
		if err == nil {
			err = host.Interrupted()
		}
		if err != nil {
			return nil, err
		}
		if a.rows++; a.rows*a.columns > maxCells {
			return nil, errTooManyCells
		}
		if numbers = appendFloats(numbers, t.values); labels >= 0 {
			a.labels = append(a.labels, cleanName(t.cells[labels]))
		}
	}
}
