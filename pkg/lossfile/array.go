package lossfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// An array is a matrix of binary numbers.
type array struct {
	data          blob
	number        npy.Type
	rows, columns int
	byColumn      bool     // data holds one column after another
	names, labels []string // of the columns and of the rows; either may be nil
	// place names a cell of the file, given from 0. If nil, it is named by row and column.
	place func(row, column int) string
}

// appendFloats encodes values as npy.Float64.
func appendFloats(data []byte, values []float64) []byte {
	for _, x := range values {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
	}
	return data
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
	description coinbet.Description
	m           int
	blockRows   int

	// The state of next.
	block     *block
	nextBlock int
	clipped   int
}

func (j *job) openArray(a *array) (table, error) {
	if a.rows == 0 {
		return nil, errEmpty
	}
	t := &arrayTable{job: j, array: *a}
	if j.Transpose {
		t.rows, t.columns, t.byColumn, t.names, t.labels = a.columns, a.rows, !a.byColumn, a.labels, a.names
	}
	var err error
	if t.description, err = j.describe(t.columns, t.names); err != nil {
		return nil, err
	}
	t.m = width(t.columns, t.description)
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

func (t *arrayTable) shape() (int, coinbet.Description) { return t.m, t.description }

func (t *arrayTable) blocks() int { return (t.rows-1)/t.blockRows + 1 }

// source returns the array's column for the table's column k.
func (t *arrayTable) source(k int) int {
	if t.description.Picked != nil {
		return t.description.Picked[k]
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
		if _, err := data.ReadAt(b.raw[k*strip:][:strip], (int64(t.source(k))*int64(t.rows)+int64(b.first))*int64(size)); err != nil {
			return err
		}
	}
	return nil
}

// arrange turns a block's bytes into rows of the picked columns.
func (t *arrayTable) arrange(b *block) {
	b.values = resize(b.values, b.rows*t.m)
	if !t.byColumn && t.description.Picked == nil {
		t.number.Convert(b.values, b.raw)
		return
	}
	b.stored = resize(b.stored, len(b.raw)/t.number.Size)
	t.number.Convert(b.stored, b.raw)
	if !t.byColumn {
		for i := range b.rows {
			for k, column := range t.description.Picked {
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
	place := fmt.Sprintf("row %d, column %d", row+1, column+1)
	if t.place != nil {
		place = t.place(row, column)
	}
	return fmt.Errorf("%s: %w", place, t.scale.refusal(x))
}

func (t *arrayTable) next() ([]float64, error) {
	if t.nextBlock == t.blocks() {
		t.warnClipped(t.clipped)
		return nil, io.EOF
	}
	if t.block == nil {
		t.block = new(block)
	}
	if err := t.fetch(t.data, t.nextBlock, t.block); err != nil {
		return nil, readFailure(err)
	}
	t.nextBlock++
	t.arrange(t.block)
	if err := t.rescale(t.block); err != nil {
		return nil, err
	}
	t.clipped += t.block.clipped
	return t.block.values, host.Interrupted()
}

// heldCells is the size above which a table stays in its file. It is 128 MiB as float64.
var heldCells = 1 << 24

func (t *arrayTable) losses() (*coinbet.Losses, error) {
	switch cells := t.rows * t.m; {
	case cells > heldCells && t.data.path != "":
		return t.streamed()
	case cells > maxCells:
		return nil, errTooManyCells
	default:
		return collect(t, cells)
	}
}
