package numpy

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"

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
	if err := decode(archive, FrameMember, f); err != nil || f.Rows < 1 || len(f.Columns) == 0 {
		return nil, cmp.Or(err, record.ErrEmpty)
	}
	columns := &record.Columns{Groups: []int{f.Rows}, Numbers: f.numbers, Texts: f.texts}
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
		columns.Fields = append(columns.Fields, field)
	}
	f.Columns = columns.Fields
	return columns.Source(), nil
}

func decode[T any](archive *zip.Reader, name string, into *T) error {
	content, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // it was only read
	return json.NewDecoder(io.LimitReader(content, record.MaxUnpacked)).Decode(into)
}

// array returns the bytes of a column's first count numbers.
func (f *frame) array(field, count int) (t npy.Type, raw []byte, err error) {
	content, err := f.archive.Open(fmt.Sprint(field, ".npy"))
	if err != nil {
		return t, nil, err
	}
	defer func() { _ = content.Close() }() // it was only read
	h, err := npy.ReadHeader(content)
	if err != nil || h.Rows != f.Rows || h.Columns != 1 {
		return t, nil, cmp.Or(err, errFrame)
	}
	raw = make([]byte, count*h.Type.Size)
	if _, err = io.ReadFull(content, raw); err == nil && count == f.Rows {
		_, err = io.Copy(io.Discard, content) // the checksum is compared at the end
	}
	return h.Type, raw, err
}

func (f *frame) numbers(_, field int, out []float64) error {
	t, raw, err := f.array(field, len(out))
	if err == nil {
		t.Convert(out, raw)
	}
	return err
}

func (f *frame) texts(_, field int, out []string) error {
	if f.Columns[field].Type == record.Numbers {
		t, raw, err := f.array(field, len(out))
		if err == nil {
			t.Spell(out, raw)
		}
		return err
	}
	var cells []string
	if err := decode(f.archive, fmt.Sprint(field, ".json"), &cells); err != nil || len(cells) != f.Rows {
		return cmp.Or(err, errFrame)
	}
	for i := range out {
		out[i] = record.Clean(cells[i])
	}
	return nil
}
