package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// MaxKept is the largest number of losses, n × m, of a table that the archive keeps.
// Of a larger one it keeps the hash. A table of counts is measured by its pairs.
const MaxKept = 1 << 24

// The layouts of a stored table.
const (
	rowsLayout   = "rows"
	countsLayout = "counts"
)

// An inputRow is a table of losses as a gzipped .npy file.
type inputRow struct {
	Hash   string `db:"table_hash"`
	N      int    `db:"n"`
	M      int    `db:"m"`
	Layout string `db:"layout"`
	Data   []byte `db:"data"`
}

// newInputRow returns nil for a table that is too large to keep.
func newInputRow(losses *coinbet.Losses) (*inputRow, error) {
	row := &inputRow{Hash: losses.Hash(), N: losses.N(), M: losses.M(), Layout: rowsLayout}
	rows, columns, scan := row.N, row.M, losses.Scan
	size := rows * columns
	if counts := losses.Counts(); counts != nil {
		var triples []float64
		for j, column := range counts {
			for _, c := range column {
				triples = append(triples, float64(j), c.Loss, float64(c.Count))
			}
		}
		row.Layout, rows, columns, size = countsLayout, len(triples)/3, 3, len(triples)/3
		scan = func(visit func([]float64) error) error { return visit(triples) }
	}
	if size > MaxKept {
		return nil, nil
	}
	var err error
	row.Data, err = compress(rows, columns, scan)
	return row, err
}

func compress(rows, columns int, scan coinbet.Scanner) ([]byte, error) {
	var file bytes.Buffer
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	zip.Reset(&file)
	if err := npy.WriteHeader(zip, rows, columns); err != nil {
		return nil, err
	}
	err := scan(func(values []float64) error {
		for block := range slices.Chunk(values, 1<<16) {
			if err := binary.Write(zip, binary.LittleEndian, block); err != nil {
				return err
			}
		}
		return nil
	})
	err = cmp.Or(err, zip.Close())
	return file.Bytes(), err
}

// compressors saves a sweep of many small tables from allocating a megabyte for each.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// losses returns the table, if it is the one that the hash names.
func (row *inputRow) losses() (*coinbet.Losses, error) {
	losses, err := row.decode()
	if err != nil {
		return nil, fmt.Errorf("%w: its stored losses cannot be read: %w", ErrAltered, err)
	}
	if losses.Hash() != row.Hash || losses.N() != row.N {
		return nil, fmt.Errorf("%w: its stored losses do not match their hash", ErrAltered)
	}
	return losses, nil
}

func (row *inputRow) decode() (*coinbet.Losses, error) {
	if row.M < 1 || row.M > MaxKept {
		return nil, fmt.Errorf("they have %d columns", row.M)
	}
	if row.Layout == rowsLayout {
		values, err := decompress(row.Data, row.M)
		if err != nil {
			return nil, err
		}
		return coinbet.FromMatrix(row.N, row.M, values)
	}
	values, err := decompress(row.Data, 3)
	if err != nil || row.Layout != countsLayout {
		return nil, cmp.Or(err, fmt.Errorf("%q is no layout", row.Layout))
	}
	if row.M > len(values)/3 {
		return nil, fmt.Errorf("%d counts cannot fill %d columns", len(values)/3, row.M)
	}
	counts := make([][]coinbet.Count, row.M)
	for triple := range slices.Chunk(values, 3) {
		j := int(triple[0])
		if float64(j) != triple[0] || j < 0 || j >= row.M || triple[2] != math.Trunc(triple[2]) {
			return nil, fmt.Errorf("%v is no (hypothesis, loss, count)", triple)
		}
		counts[j] = append(counts[j], coinbet.Count{Loss: triple[1], Count: int(triple[2])})
	}
	return coinbet.FromCounts(counts...)
}

func decompress(data []byte, columns int) ([]float64, error) {
	const largest = 3*8*MaxKept + 1024 // a table of counts, with its header
	zip, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	file, err := io.ReadAll(io.LimitReader(zip, largest))
	if err != nil {
		return nil, err
	}
	header, err := npy.ReadHeader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	if header.Columns != columns || header.Fortran {
		return nil, fmt.Errorf("they are not rows of %d columns", columns)
	}
	values := make([]float64, header.Rows*columns)
	header.Type.Convert(values, file[header.Offset:])
	return values, nil
}
