package record

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// Columns are records that are stored one field after another.
type Columns struct {
	Fields     []Field
	First, Len int
	// Numbers and Texts fill out with a field's first cells. They are called from several goroutines.
	Numbers func(field int, out []float64) error
	Texts   func(field int, out []string) error
}

// tileColumns are read together, so that they fill whole cache lines of the batch.
const tileColumns = 8

// Batch reads the given fields on all cores.
func (c Columns) Batch(numbers, texts []int) (Batch, error) {
	m := len(numbers)
	if c.Len > MaxCells/max(1, m+len(texts)) {
		return Batch{}, ErrTooLarge
	}
	b := Batch{Len: c.Len, Numbers: make([]float64, c.Len*m), Texts: make([]string, c.Len*len(texts)),
		Place: func(i int) string { return fmt.Sprint("row ", c.First+i+1) }}
	tiles := (m + tileColumns - 1) / tileColumns
	errs := make([]error, tiles+len(texts))
	scratch := sync.Pool{New: func() any { return new([]float64) }}
	parallel.For(len(errs), func(task int) {
		if k := task - tiles; k >= 0 {
			errs[task] = c.eachText(texts[k], func(i int, cell string) { b.Texts[i*len(texts)+k] = cell })
			return
		}
		left, tile := task*tileColumns, scratch.Get().(*[]float64)
		defer scratch.Put(tile)
		width := min(tileColumns, m-left)
		*tile = Resize(*tile, width*c.Len)
		for k, field := range numbers[left:][:width] {
			if c.Fields[field].Type == Numbers {
				errs[task] = cmp.Or(errs[task], c.Numbers(field, (*tile)[k*c.Len:][:c.Len]))
			}
		}
		Transpose(b.Numbers[left:], m, *tile, c.Len)
	})
	for k, field := range numbers {
		if c.Fields[field].Type != Numbers {
			errs = append(errs, c.eachText(field, func(i int, cell string) { b.parse(i, k, m, cell) }))
		}
	}
	return b, cmp.Or(errs...)
}

func (c Columns) eachText(field int, visit func(i int, cell string)) error {
	cells := make([]string, c.Len)
	err := c.Texts(field, cells)
	for i, cell := range cells {
		visit(i, cell)
	}
	return err
}

func (b *Batch) parse(i, k, m int, cell string) {
	if b.Numbers[i*m+k], _ = Parse(cell); math.IsNaN(b.Numbers[i*m+k]) {
		b.Notes = Resize(b.Notes, b.Len)
		b.Notes[i].Spell(k, m, cell)
	}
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
