package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/coinbet/coinbet/internal/host"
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

// npyHeader is what numpy.save writes for a table of floats of the given width in bytes.
func npyHeader(rows, columns, width int) []byte {
	const size = 128
	dict := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", width, rows, columns)
	header := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), size-10)
	return append(header, dict+strings.Repeat(" ", size-11-len(dict))+"\n"...)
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

// compress writes float32s if that loses nothing.
func compress(rows, columns int, scan coinbet.Scanner) ([]byte, error) {
	width := 4
	err := scan(func(values []float64) error {
		if width == 4 && slices.ContainsFunc(values, func(x float64) bool { return float64(float32(x)) != x }) {
			width = 8
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	zip := gzip.NewWriter(&file)
	pending := npyHeader(rows, columns, width)
	err = scan(func(values []float64) error {
		for block := range slices.Chunk(values, 1<<16) {
			for _, x := range block {
				if width == 4 {
					pending = binary.LittleEndian.AppendUint32(pending, math.Float32bits(float32(x)))
				} else {
					pending = binary.LittleEndian.AppendUint64(pending, math.Float64bits(x))
				}
			}
			_, err := zip.Write(pending)
			if pending, err = pending[:0], cmp.Or(err, host.Interrupted()); err != nil {
				return err
			}
		}
		return nil
	})
	err = cmp.Or(err, zip.Close())
	return file.Bytes(), err
}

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

// decompress accepts only what compress writes, so that NumPy cannot read other numbers from the same bytes.
func decompress(data []byte, columns int) ([]float64, error) {
	zip, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	headerSize := len(npyHeader(0, 0, 8))
	file, err := io.ReadAll(io.LimitReader(zip, int64(headerSize+3*8*MaxKept+1)))
	if err != nil {
		return nil, err
	}
	for _, width := range []int{4, 8} {
		rows := (len(file) - headerSize) / (width * columns)
		body, ok := bytes.CutPrefix(file, npyHeader(rows, columns, width))
		if !ok || len(body) != rows*columns*width {
			continue
		}
		values := make([]float64, rows*columns)
		for i := range values {
			if width == 4 {
				values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(body[4*i:])))
			} else {
				values[i] = math.Float64frombits(binary.LittleEndian.Uint64(body[8*i:]))
			}
		}
		return values, nil
	}
	return nil, errors.New("they are not a .npy file of the stated shape")
}
