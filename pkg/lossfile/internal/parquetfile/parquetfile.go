// Package parquetfile reads the wanted columns of a Parquet file, and no others. parquet-go decodes them.
package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// Magic starts every Parquet file.
const Magic = "PAR1\x15"

type file struct {
	data    *io.SectionReader
	footer  footer
	library *parquet.File
	record.Columns
	columns []column // one for each field
}

// A footer is the part of format.FileMetaData that is used. That type refuses a key with no value, which is valid.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	RowGroups []format.RowGroup      `thrift:"4,required"`
	Metadata  []struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	} `thrift:"5,optional"`
}

// explain words an error, or a panic: parquet-go panics on a page that is too short for its own lengths.
func explain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil && notice.Of(*err).Code == "" {
		*err = notice.Refuse("damaged", "the Parquet file is truncated or damaged (%v); copy or save it again", *err)
	}
}

// Open reads a file's footer.
func Open(data *io.SectionReader) (_ *record.Source, err error) {
	defer explain(&err)
	f := &file{data: data}
	if err := f.readFooter(); err != nil {
		return nil, err
	}
	if f.library, err = f.openUnpacked(); err != nil {
		return nil, err
	}
	f.footer.Schema = slices.DeleteFunc(f.footer.Schema, func(e format.SchemaElement) bool { // this leaves the leaves
		return !e.Type.Valid || e.NumChildren.V > 0
	})
	for _, c := range f.library.Root().Columns() {
		f.addFields(c, "")
	}
	if f.footer.Rows == 0 || len(f.Fields) == 0 {
		return nil, record.ErrEmpty
	}
	for _, pair := range f.footer.Metadata {
		if pair.Key == "pandas" {
			f.markIndex(pair.Value)
		}
	}
	for _, group := range f.footer.RowGroups {
		f.Groups = append(f.Groups, int(group.NumRows))
	}
	f.Numbers, f.Texts = f.numbers, f.texts
	return f.Source(), nil
}

func (f *file) readFooter() error {
	tail, err := bytesAt(nil, f.data, f.data.Size()-8, 8)
	if err != nil || string(tail[4:]) != Magic[:4] {
		return errors.New("it has no footer")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	encoded, err := bytesAt(nil, f.data, f.data.Size()-8-length, length)
	if err == nil { // skipping every field walks every list, before anything is allocated for the lengths that they claim
		_, err = decodeThrift(encoded, &struct{}{})
	}
	if err == nil {
		_, err = decodeThrift(encoded, &f.footer)
	}
	left := f.footer.Rows
	for _, group := range f.footer.RowGroups {
		if left -= group.NumRows; group.NumRows < 0 || left < 0 {
			return errSize
		}
	}
	if left != 0 {
		return cmp.Or(err, errSize)
	}
	return err
}

// openUnpacked shows parquet-go the file as an unpacker presents its chunks: not compressed, and of any length.
func (f *file) openUnpacked() (*parquet.File, error) {
	metadata := format.FileMetaData{Schema: f.footer.Schema, NumRows: f.footer.Rows}
	for _, group := range f.footer.RowGroups {
		plain := format.RowGroup{NumRows: group.NumRows}
		for _, chunk := range group.Columns {
			plain.Columns = append(plain.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
				Type: chunk.MetaData.Type, NumValues: chunk.MetaData.NumValues, TotalCompressedSize: math.MaxInt64}})
		}
		metadata.RowGroups = append(metadata.RowGroups, plain)
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &metadata)
	if err != nil {
		return nil, err
	}
	encoded = append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), Magic[:4]...)
	return parquet.OpenFile(bytes.NewReader(encoded), int64(len(encoded)), parquet.SkipMagicBytes(true),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// addFields adds the columns that lie in one. A list is one field, which is never read.
func (f *file) addFields(c *parquet.Column, prefix string) {
	field, inner := record.Field{Name: prefix + record.CleanName(c.Name()), Nested: prefix != ""}, c.Columns()
	own := column{leaf: c.Index()}
	switch {
	case c.Repeated() || len(inner) == 1 && inner[0].Repeated():
		field.Type, field.TypeName = record.Unreadable, "LIST"
	case c.Leaf():
		field.Type, field.TypeName = own.setType(c.Type(), f.footer.Schema[own.leaf].LogicalType.Value), c.Type().String()
	default:
		for _, member := range inner {
			f.addFields(member, field.Name+".")
		}
		return
	}
	f.Fields, f.columns = append(f.Fields, field), append(f.columns, own)
}

// A rangeIndex is an index of evenly spaced numbers, which pandas notes in place of storing it.
type rangeIndex struct {
	Name              string
	Start, Stop, Step int64
}

// markIndex finds the frame's index in pandas' metadata. Sorting can turn the plain counter into another range.
func (f *file) markIndex(text string) {
	var metadata struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	_ = json.Unmarshal([]byte(text), &metadata) // the metadata are optional
	for _, level := range metadata.Index {
		var name string
		var r rangeIndex
		if json.Unmarshal(level, &name) == nil {
			if at := slices.IndexFunc(f.Fields, func(c record.Field) bool { return c.Name == record.CleanName(name) }); at >= 0 {
				f.Fields[at].Index = f.Fields[at].Type != record.Unreadable
			}
		} else if json.Unmarshal(level, &r) == nil && (r.Start != 0 || r.Step != 1 || r.Name != "") &&
			math.Ceil(float64(r.Stop-r.Start)/float64(r.Step)) == float64(f.footer.Rows) {
			f.Fields = append(f.Fields, record.Field{Name: record.CleanName(r.Name), Index: true, Type: record.Other})
			f.columns = append(f.columns, column{counter: &r})
		}
	}
}

func (f *file) numbers(group, field int, out []float64) error {
	c := &f.columns[field]
	return f.eachValue(group, c.leaf, len(out), func(first int, values []parquet.Value) { c.numbers(out[first:], values) })
}

func (f *file) texts(group, field int, out []string) error {
	c := &f.columns[field]
	if c.counter != nil {
		first := 0
		for _, size := range f.Groups[:group] {
			first += size
		}
		for i := range out {
			out[i] = strconv.FormatInt(c.counter.Start+int64(first+i)*c.counter.Step, 10)
		}
		return nil
	}
	return f.eachValue(group, c.leaf, len(out), func(first int, values []parquet.Value) {
		for i, v := range values {
			out[first+i] = c.text(v)
		}
	})
}

// eachValue visits the first count values of a column's chunk, some at a time.
func (f *file) eachValue(g, leaf, count int, visit func(first int, values []parquet.Value)) (err error) {
	defer explain(&err)
	group, unpacked := &f.footer.RowGroups[g], unpackers.Get().(*unpacker)
	defer unpackers.Put(unpacked)
	chunk, stated := f.library.RowGroups()[g].ColumnChunks()[leaf].(*parquet.FileColumnChunk), &group.Columns[leaf].MetaData
	stored, err := bytesAt(unpacked.stored, f.data, cmp.Or(stated.DictionaryPageOffset, stated.DataPageOffset),
		stated.TotalCompressedSize)
	if err != nil {
		return err
	}
	*unpacked = unpacker{chunk: stated, stored: stored, pages: stored, rows: group.NumRows, buffer: unpacked.buffer,
		maxLevel: chunk.Node().(*parquet.Column).MaxDefinitionLevel()}
	pages, buffer := chunk.PagesFrom(unpacked), make([]parquet.Value, min(count, 512))
	defer func() { _ = pages.Close() }() // they were only read
	for done := 0; done < count; {
		page, err := pages.ReadPage()
		if err != nil {
			return cmp.Or(unpacked.err, err)
		}
		for values := page.Values(); err == nil && done < count; {
			var n int
			n, err = values.ReadValues(buffer[:min(len(buffer), count-done)])
			visit(done, buffer[:n])
			done += n
		}
		if parquet.Release(page); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
