package numpy

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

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
	record.Columns
	members []*zip.File
}

var errFrame = notice.Refuse("damaged", "the frame's columns are not those that %s lists", FrameMember)

// OpenFrame reads the list of a frame's columns.
func OpenFrame(archive *zip.Reader) (record.Source, error) {
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		members[member.Name] = member
	}
	var contents struct {
		Rows    int
		Columns []struct {
			Name  string
			Index bool
		}
	}
	if err := decode(members[FrameMember], &contents); err != nil || contents.Rows < 1 || len(contents.Columns) == 0 {
		return nil, cmp.Or(err, record.ErrEmpty)
	}
	f := new(frame)
	f.Len, f.Numbers, f.Texts = contents.Rows, f.numbers, f.texts
	for i, column := range contents.Columns {
		field := record.Field{Name: record.CleanName(column.Name), Index: column.Index, Type: record.Numbers}
		member := members[fmt.Sprint(i, ".npy")]
		if member == nil {
			field.Type, member = record.Untyped, members[fmt.Sprint(i, ".json")]
		}
		if member == nil || member.UncompressedSize64 < uint64(f.Len) {
			return nil, errFrame
		}
		f.Fields, f.members = append(f.Fields, field), append(f.members, member)
	}
	return f, nil
}

func read(member *zip.File, use func(io.Reader) error) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // it was only read
	return use(io.LimitReader(content, record.MaxUnpacked))
}

func decode[T any](member *zip.File, into *T) error {
	return read(member, func(r io.Reader) error { return json.NewDecoder(r).Decode(into) })
}

func (f *frame) Schema() record.Schema {
	return record.Schema{Fields: f.Fields, Named: true, Records: f.Len}
}

func (f *frame) Sample(field int) []string {
	cells := make([]string, min(f.Len, record.SampleSize))
	_ = f.texts(field, cells) // Read reports a failure
	return cells
}

func (f *frame) Read(numbers, texts []int, visit func(record.Batch) error) error {
	b, err := f.Batch(numbers, texts)
	if b.Whole = true; err != nil {
		return err
	}
	return visit(b)
}

func (f *frame) numbers(field int, out []float64) error {
	return f.eachBlock(field, len(out), func(t npy.Type, first int, raw []byte) {
		t.Convert(out[first:][:len(raw)/t.Size], raw)
	})
}

// eachBlock visits the bytes of a column's first count numbers.
func (f *frame) eachBlock(field, count int, visit func(t npy.Type, first int, raw []byte)) error {
	return read(f.members[field], func(r io.Reader) error {
		h, err := npy.ReadHeader(r, int64(f.members[field].UncompressedSize64))
		if err != nil || h.Rows != f.Len || h.Columns != 1 {
			return cmp.Or(err, errFrame)
		}
		const blockRows = 1 << 13
		buffer := make([]byte, min(count, blockRows)*h.Type.Size)
		for first := 0; first < count; first += blockRows {
			raw := buffer[:min(blockRows, count-first)*h.Type.Size]
			if _, err := io.ReadFull(r, raw); err != nil {
				return err
			}
			visit(h.Type, first, raw)
		}
		if count == f.Len {
			_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
		}
		return err
	})
}

func (f *frame) texts(field int, out []string) error {
	if f.Fields[field].Type == record.Numbers {
		return f.eachBlock(field, len(out), func(t npy.Type, first int, raw []byte) { t.Spell(out[first:], raw) })
	}
	return read(f.members[field], func(r io.Reader) error {
		list := json.NewDecoder(bufio.NewReader(r))
		_, err := list.Token()
		for i := 0; i < len(out) && err == nil; i++ {
			err = list.Decode(&out[i])
			out[i] = record.Clean(out[i])
		}
		if err == nil && len(out) == f.Len && list.More() {
			return errFrame
		}
		return err
	})
}
