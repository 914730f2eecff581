package lossfile

import (
	"fmt"
	"io"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/host"
)

// An array is a matrix of binary numbers.
type array struct {
	data          blob
	number        npy.Type
	rows, columns int
	byColumn      bool // data holds one column after another
}

const (
	// blockCells makes a block that stays in a core's second-level cache.
	blockCells = 1 << 16
	// A block of an array stored by column takes one read for each column, so it
	// has up to stripRows rows, within stripCells cells.
	stripRows, stripCells = 1 << 11, 1 << 22
)

// An arrayTable is an array, transposed if need be, with the columns that were picked from it.
type arrayTable struct {
	*job
	array
	head
	picked    []int // the array's columns that are read, or nil for all
	blockRows int

	// The state of next.
	block     *block
	nextBlock int
	clipped   int
}

func (j *job) openArray(a array) (*arrayTable, error) {
	t := &arrayTable{job: j, array: a}
	if j.Transpose {
		t.rows, t.columns, t.byColumn = a.columns, a.rows, !a.byColumn
	}
	picked, err := j.pick(&t.head, t.columns, nil)
	if err != nil {
		return nil, err
	}
	if t.expectedRows = t.rows; j.Loss != "" || len(j.Columns) > 0 {
		t.picked = picked
	}
	t.blockRows = blockCells / t.columns
	if t.byColumn {
		t.blockRows = max(t.blockRows, min(stripRows, stripCells/t.columns))
	}
	if t.blockRows > 8 {
		t.blockRows &^= 7 // the vector kernels take rows in eights
	}
	t.blockRows = min(max(t.blockRows, 1), t.rows)
	return t, nil
}

func (t *arrayTable) blocks() int { return (t.rows-1)/t.blockRows + 1 }

// source returns the array's column for the table's column k.
func (t *arrayTable) source(k int) int {
	if t.picked != nil {
		return t.picked[k]
	}
	return k
}

// A block is some rows on their way from the file.
type block struct {
	first, rows int
	raw         []byte
	stored      []float64 // in the file's order, where that is not the table's
	values      []float64
	clipped     int
}

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// fetch reads the bytes of a block.
func (t *arrayTable) fetch(data io.ReaderAt, index int, b *block) error {
	b.first = index * t.blockRows
	b.rows = min(t.blockRows, t.rows-b.first)
	size := t.number.Size
	if !t.byColumn {
		b.raw = resize(b.raw, b.rows*t.columns*size)
		_, err := data.ReadAt(b.raw, int64(b.first)*int64(t.columns*size))
		return err
	}
	strip := b.rows * size
	b.raw = resize(b.raw, t.m*strip)
	for k := range t.m {
		if _, err := data.ReadAt(b.raw[k*strip:][:strip],
			(int64(t.source(k))*int64(t.rows)+int64(b.first))*int64(size)); err != nil {
			return err
		}
	}
	return nil
}

// arrange turns a block's bytes into rows of the picked columns.
func (t *arrayTable) arrange(b *block) {
	b.values = resize(b.values, b.rows*t.m)
	if !t.byColumn && t.picked == nil {
		t.number.Convert(b.values, b.raw)
		return
	}
	b.stored = resize(b.stored, len(b.raw)/t.number.Size)
	t.number.Convert(b.stored, b.raw)
	if !t.byColumn {
		for i := range b.rows {
			for k, column := range t.picked {
				b.values[i*t.m+k] = b.stored[i*t.columns+column]
			}
		}
		return
	}
	const tile = 16 // rows at a time, so that each cache line is loaded once
	for top := 0; top < b.rows; top += tile {
		for k := range t.m {
			for i, x := range b.stored[k*b.rows:][top:min(top+tile, b.rows)] {
				b.values[(top+i)*t.m+k] = x
			}
		}
	}
}

// rescale maps a block's values to [0, 1].
func (t *arrayTable) rescale(b *block) error {
	var refused int
	if b.clipped, refused = t.scale.toUnit(b.values); refused >= 0 {
		return t.refuse(b.first+refused/t.m, refused%t.m, b.values[refused])
	}
	return nil
}

// refuse reports the table's cell (i, k) at its place in the file.
func (t *arrayTable) refuse(i, k int, x float64) error {
	row, column := i, t.source(k)
	if t.Transpose {
		row, column = column, row
	}
	return fmt.Errorf("row %d, column %d: %w", row+1, column+1, t.scale.refusal(x))
}

func (t *arrayTable) next() (batch, error) {
	if t.nextBlock == t.blocks() {
		t.warnClipped(t.clipped)
		return batch{}, io.EOF
	}
	if t.block == nil {
		t.block = new(block)
	}
	if err := t.fetch(t.data, t.nextBlock, t.block); err != nil {
		return batch{}, readFailure(err)
	}
	t.nextBlock++
	t.arrange(t.block)
	if err := t.rescale(t.block); err != nil {
		return batch{}, err
	}
	t.clipped += t.block.clipped
	return batch{values: t.block.values}, host.Interrupted()
}

// heldCells is the size above which a table stays in its file. It is 128 MiB as float64.
var heldCells = 1 << 24

func (t *arrayTable) isStreamed() bool {
	return t.rows*t.m > heldCells && t.data.path != "" && !t.InMemory
}
