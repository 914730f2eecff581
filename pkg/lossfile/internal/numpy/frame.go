package numpy

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// FrameMember is the member that makes a zip archive a frame, which is how the Python package hands over tables:
//
//	frame.json  {"rows": 3, "columns": [{"name": "id", "index": true}, {"name": "loss"}]}
//	0.json      ["a", "b", null]
//	1.npy       an array of one dimension
const FrameMember = "frame.json"

type frame struct {
	archive *zip.Reader
	Rows    int
	Columns []record.Field
}

var errFrame = notice.Refuse("damaged", "the frame's columns are not those that %s lists", FrameMember)

// OpenFrame reads the list of a frame's columns.
func OpenFrame(archive *zip.Reader) (*record.Source, error) {
	f := &frame{archive: archive}
	err := f.read(FrameMember, func(r io.Reader) error { return json.NewDecoder(r).Decode(f) })
	if err != nil || f.Rows < 1 || len(f.Columns) == 0 {
		return nil, cmp.Or(err, record.ErrEmpty)
	}
	for i, column := range f.Columns {
		field := record.Field{Name: record.CleanName(column.Name), Index: column.Index, Type: record.Numbers}
		member, err := fs.Stat(archive, fmt.Sprint(i, ".npy"))
		if err != nil {
			field.Type = record.Untyped
			member, err = fs.Stat(archive, fmt.Sprint(i, ".json"))
		}
		if err != nil || member.Size() < int64(f.Rows) {
			return nil, errFrame
		}
		f.Columns[i] = field
	}
	columns := record.Columns{Fields: f.Columns, Groups: []int{f.Rows}, Numbers: f.numbers, Texts: f.texts}
	return columns.Source(), nil
}

func (f *frame) read(member string, use func(io.Reader) error) error {
	content, err := f.archive.Open(member)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // it was only read
	return use(io.LimitReader(content, record.MaxUnpacked))
}

// readArray fills out with a column's first numbers, a block at a time.
func readArray[T any](f *frame, field int, out []T, convert func(t npy.Type, to []T, from []byte)) error {
	return f.read(fmt.Sprint(field, ".npy"), func(r io.Reader) error {
		h, err := npy.ReadHeader(r)
		if err != nil || h.Rows != f.Rows || h.Columns != 1 {
			return cmp.Or(err, errFrame)
		}
		var raw []byte
		for block := range slices.Chunk(out, 1<<13) {
			raw = record.Resize(raw, len(block)*h.Type.Size)
			if _, err := io.ReadFull(r, raw); err != nil {
				return errFrame
			}
			convert(h.Type, block, raw)
		}
		if len(out) == f.Rows {
			_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
		}
		return err
	})
}

func (f *frame) numbers(_, field int, out []float64) error {
	return readArray(f, field, out, npy.Type.Convert)
}

func (f *frame) texts(_, field int, out []string) error {
	if f.Columns[field].Type == record.Numbers {
		return readArray(f, field, out, npy.Type.Spell)
	}
	return f.read(fmt.Sprint(field, ".json"), func(r io.Reader) error {
		list := json.NewDecoder(r)
		_, err := list.Token()
		for i := 0; i < len(out) && err == nil; i++ {
			err = list.Decode(&out[i])
			out[i] = record.Clean(out[i])
		}
		if err == nil && len(out) == f.Rows && list.More() {
			return errFrame
		}
		return err
	})
}
