package record

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// Columns are records that are stored in groups, and within a group one field after another.
type Columns struct {
	Fields []Field
	Groups []int // the number of records in each
	// Numbers and Texts fill out with a field's first cells in a group. They are called from several goroutines.
	Numbers func(group, field int, out []float64) error
	Texts   func(group, field int, out []string) error

	values []float64 // of the present group, by rows
	tiles  sync.Pool
}

// Source turns the columns into records.
func (c *Columns) Source() *Source {
	s := &Source{Fields: c.Fields, Named: true, Whole: len(c.Groups) == 1, Sample: c.sample, Read: c.read}
	for _, size := range c.Groups {
		s.Records += size
	}
	c.tiles.New = func() any { return new([]float64) }
	return s
}

func (c *Columns) sample(field int) (cells []string) {
	for group, size := range c.Groups {
		more := make([]string, min(size, SampleSize-len(cells)))
		if len(more) > 0 && c.Texts(group, field, more) != nil { // read reports it
			break
		}
		cells = append(cells, more...)
	}
	return cells
}

func (c *Columns) holdsNumbers(field int) bool { return field >= 0 && c.Fields[field].Type == Numbers }

func (c *Columns) read(numbers, texts []int, visit func(*Record) error) error {
	m, row, asTexts := len(numbers), 0, slices.Clone(texts)
	var spelled []int // the positions of the numbers that are stored as text
	for k, field := range numbers {
		if !c.holdsNumbers(field) {
			spelled, asTexts = append(spelled, k), append(asTexts, field)
		}
	}
	r := &Record{Place: func() string { return fmt.Sprint("row ", row) }}
	for group, size := range c.Groups {
		cells, err := c.load(group, numbers, asTexts)
		for i := 0; i < size && err == nil; i++ {
			row++
			r.Numbers = c.values[i*m:][:m]
			r.Reset(numbers, texts)
			for k := range texts {
				r.Texts[k] = cells[k][i]
			}
			for j, k := range spelled {
				r.Parse(k, cells[len(texts)+j][i])
			}
			err = visit(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tileColumns are read together, so that they fill whole cache lines of the rows.
const tileColumns = 8

// load reads a group on all cores. It puts the numbers into values, and returns the texts by columns.
func (c *Columns) load(group int, numbers, texts []int) (cells [][]string, err error) {
	m, size := len(numbers), c.Groups[group]
	if size == 0 {
		return nil, nil
	} else if size > MaxCells/max(1, m+len(texts)) {
		return nil, ErrTooLarge
	}
	c.values, cells = Resize(c.values, size*m), make([][]string, len(texts))
	tiles := (m + tileColumns - 1) / tileColumns
	errs := make([]error, tiles+len(texts))
	parallel.For(len(errs), func(task int) {
		if k := task - tiles; k >= 0 {
			if cells[k] = make([]string, size); texts[k] >= 0 {
				errs[task] = c.Texts(group, texts[k], cells[k])
			}
			return
		}
		left, tile := task*tileColumns, c.tiles.Get().(*[]float64)
		defer c.tiles.Put(tile)
		width := min(tileColumns, m-left)
		*tile = Resize(*tile, width*size)
		for k, field := range numbers[left:][:width] {
			if c.holdsNumbers(field) {
				errs[task] = cmp.Or(errs[task], c.Numbers(group, field, (*tile)[k*size:][:size]))
			}
		}
		Transpose(c.values[left:], m, *tile, size)
	})
	return cells, cmp.Or(errs...)
}

// Transpose copies columns of the given length into the first cells of rows of m.
func Transpose(rows []float64, m int, columns []float64, length int) {
	const tile = 16 // rows at a time, so that each cache line is loaded once
	for top := 0; top < length; top += tile {
		for k := range len(columns) / length {
			for i, x := range columns[k*length:][top:min(top+tile, length)] {
				rows[(top+i)*m+k] = x
			}
		}
	}
}
