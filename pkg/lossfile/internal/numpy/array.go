// Package numpy reads NumPy's .npy and .npz files, and frames: zip archives with an array for each column.
package numpy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// An Array is a matrix of numbers. It has no fields, and can be scanned again and again.
type Array struct {
	npy.Header
	// Path is the file that holds it, which each scan opens anew. It is empty if the array is in memory.
	Path string
	data *io.SectionReader
}

// Open reads the header of an array that lies in a section of a file, or of memory if the path is empty.
func Open(data *io.SectionReader, path string) (*Array, error) {
	h, err := npy.ReadHeader(data)
	if err != nil {
		return nil, err
	}
	outer, start, size := data.Outer()
	return &Array{h, path, io.NewSectionReader(outer, start+h.Offset, size-h.Offset)}, h.CheckSize(size - h.Offset)
}

// Hold reads an array from a stream into memory, unless its header shows it to be too large.
func Hold(r io.Reader) (*Array, error) {
	h, err := npy.ReadHeader(r)
	switch {
	case err != nil:
		return nil, err
	case !h.Within(record.MaxUnpacked):
		return nil, record.ErrUnpacked
	case h.Rows*h.Columns > record.MaxCells:
		return nil, record.ErrTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(r, record.MaxUnpacked+1))
	size := int64(len(data))
	return &Array{Header: h, data: io.NewSectionReader(bytes.NewReader(data), 0, size)}, cmp.Or(err, h.CheckSize(size))
}

// Transpose swaps rows and columns. No number moves.
func (a *Array) Transpose() { a.Rows, a.Columns, a.Fortran = a.Columns, a.Rows, !a.Fortran }

const (
	// blockCells makes a block that stays in a core's second-level cache.
	blockCells = 1 << 16
	// A block of an array stored by column takes one read for each column, so it
	// has up to stripRows rows, within stripCells cells.
	stripRows, stripCells = 1 << 11, 1 << 22
	// blocksAhead is how many blocks may be on their way while one is visited.
	blocksAhead = 4
)

// A Scanner reads some columns of an array in blocks of rows. The first scan notes each block's checksum,
// and later ones compare it: a file's size and time do not show writes through a memory map.
type Scanner struct {
	*Array
	columns   []int
	all       bool // the columns are the array's, in order
	blockRows int
	checksums []uint32
	settled   bool // the first scan is over, and nothing here changes any more
}

// Scanner returns a scanner of the given columns, which are distinct.
func (a *Array) Scanner(columns []int) *Scanner {
	s := &Scanner{Array: a, columns: columns, blockRows: blockCells / a.Columns}
	s.all = len(columns) == a.Columns && slices.IsSorted(columns)
	if a.Fortran {
		s.blockRows = max(s.blockRows, min(stripRows, stripCells/a.Columns))
	}
	if s.blockRows > 8 {
		s.blockRows &^= 7 // the vector kernels take rows in eights
	}
	s.blockRows = max(s.blockRows, 1)
	s.checksums = make([]uint32, (a.Rows-1)/s.blockRows+1)
	return s
}

// A block is some rows on their way from the file.
type block struct {
	raw            []byte
	stored, values []float64 // in the file's order, and by rows
}

// Scan visits all rows, and lets visit change them. One goroutine reads blocks while the caller's visits them.
func (s *Scanner) Scan(visit func(rows []float64) error) (err error) {
	data := s.data
	if s.Path != "" {
		file, err := os.Open(s.Path)
		if err != nil {
			return fmt.Errorf("a table too large for memory is read again from its file: %w", err)
		}
		defer func() { _ = file.Close() }() // it was only read
		_, offset, size := data.Outer()
		data = io.NewSectionReader(file, offset, size)
	}
	free, ready, stop := make(chan *block, blocksAhead), make(chan *block, blocksAhead), make(chan struct{})
	for range blocksAhead {
		free <- new(block)
	}
	var reader sync.WaitGroup
	var readErr error
	reader.Go(func() {
		defer close(ready)
		for index := 0; index < len(s.checksums) && readErr == nil; index++ {
			select {
			case <-stop:
				return
			case b := <-free:
				if readErr = s.load(data, index, b); readErr == nil {
					ready <- b
				}
			}
		}
	})
	defer reader.Wait()
	defer close(stop)
	for b := range ready {
		if err := visit(b.values); err != nil {
			return err
		}
		free <- b
	}
	if !s.settled {
		s.settled = readErr == nil
	}
	return readErr
}

var (
	errChanged = notice.Refuse("file-changed", "the file changed while it was in use; "+
		"wait until it is complete, and read it again")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func (s *Scanner) load(data io.ReaderAt, index int, b *block) error {
	first := index * s.blockRows
	rows, m := min(s.blockRows, s.Rows-first), len(s.columns)
	if err := s.fetch(data, first, rows, b); errors.Is(err, io.EOF) {
		return errChanged
	} else if err != nil {
		return err
	}
	if checksum := crc32.Checksum(b.raw, castagnoli); !s.settled {
		s.checksums[index] = checksum
	} else if checksum != s.checksums[index] {
		return errChanged
	}
	if b.values = record.Resize(b.values, rows*m); s.all && !s.Fortran {
		s.Type.Convert(b.values, b.raw)
		return nil
	}
	b.stored = record.Resize(b.stored, len(b.raw)/s.Type.Size)
	if s.Type.Convert(b.stored, b.raw); s.Fortran {
		record.Transpose(b.values, m, b.stored, rows)
		return nil
	}
	for i := range rows {
		for k, column := range s.columns {
			b.values[i*m+k] = b.stored[i*s.Columns+column]
		}
	}
	return nil
}

// fetch reads the bytes of a block.
func (s *Scanner) fetch(data io.ReaderAt, first, rows int, b *block) (err error) {
	size := s.Type.Size
	if !s.Fortran {
		b.raw = record.Resize(b.raw, rows*s.Columns*size)
		_, err = data.ReadAt(b.raw, int64(first)*int64(s.Columns*size))
		return err
	}
	strip := rows * size
	b.raw = record.Resize(b.raw, len(s.columns)*strip)
	for k := 0; k < len(s.columns) && err == nil; k++ {
		_, err = data.ReadAt(b.raw[k*strip:][:strip], (int64(s.columns[k])*int64(s.Rows)+int64(first))*int64(size))
	}
	return err
}
