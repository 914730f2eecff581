package lossfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errParquetSize = errors.New("a header claims more than the file holds")

// A parquetFile is what a file's footer says of it.
type parquetFile struct {
	data    blob
	rows    int
	columns []parquetColumn
	groups  []rowGroup // without the empty ones
	leaves  int        // the chunks in each row group
}

type rowGroup struct {
	first, rows int
	chunks      []format.ColumnChunk
}

// A parquetColumn has one value in each row. That may be a list, which is never read.
type parquetColumn struct {
	name     string // with dots, if it lies in a record
	nested   bool
	leaf     int // which chunk of a row group holds it
	maxLevel int // the definition level of a value that is not null

	holds    holding
	typeName string
	physical format.Type
	length   int // of a fixed-length array of bytes
	unsigned bool
	half     bool // a float16
	decimal  bool
	scale    int // a decimal is its integer over 10^scale
	date     bool

	isIndex bool        // pandas says so
	counter *rangeIndex // not nil for an index that has no chunk
}

type holding int

const (
	numbers holding = iota
	texts
	others // such as dates, which can label rows
	nulls
	lists
)

// unfit says why a column is not read as losses.
func (c *parquetColumn) unfit() string {
	switch c.holds {
	case lists:
		return "holds lists; save one column of numbers for each hypothesis"
	case numbers:
		return "lies in a record"
	}
	return fmt.Sprintf("has type %s; losses must be floats, integers, decimals or booleans", c.typeName)
}

// readFooter checks the sizes that a footer claims before anything is allocated for them.
func readFooter(data blob) (*parquetFile, error) {
	tail, err := bytesAt(nil, data, data.Size()-8, 8)
	if err != nil || string(tail[4:]) != "PAR1" {
		return nil, errors.New("it has no footer")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	footer, err := bytesAt(nil, data, data.Size()-8-length, length)
	if err != nil {
		return nil, err
	}
	if _, err := decodeThrift(footer, &struct{}{}); err != nil { // skips every field, and so walks every list
		return nil, err
	}
	var metadata format.FileMetaData
	if _, err := decodeThrift(footer, &metadata); err != nil {
		return nil, err
	}
	f := &parquetFile{data: data}
	elements := metadata.Schema[1:]
	for range metadata.Schema[0].NumChildren.V {
		elements = f.addColumns(elements, parquetColumn{}, 1)
	}
	for _, group := range metadata.RowGroups {
		if group.NumRows < 0 || group.NumRows > metadata.NumRows-int64(f.rows) || len(group.Columns) != f.leaves {
			return nil, errParquetSize
		}
		if group.NumRows > 0 {
			f.groups = append(f.groups, rowGroup{f.rows, int(group.NumRows), group.Columns})
			f.rows += int(group.NumRows)
		}
	}
	if int64(f.rows) != metadata.NumRows {
		return nil, errParquetSize
	}
	for _, pair := range metadata.KeyValueMetadata {
		if pair.Key == "pandas" {
			f.markIndex(pair.Value)
		}
	}
	return f, nil
}

// addColumns takes the first element of a schema, with all that lie in it, and returns the rest.
// C describes the record that holds it.
func (f *parquetFile) addColumns(elements []format.SchemaElement, c parquetColumn, depth int) []format.SchemaElement {
	if depth > 1000 {
		panic("the schema is nested too deeply")
	}
	e, rest := &elements[0], elements[1:]
	if c.holds != lists {
		if c.nested = depth > 1; c.nested {
			c.name += "."
		}
		c.name += cleanName(e.Name)
		if e.RepetitionType.V == format.Optional {
			c.maxLevel++
		}
		if e.RepetitionType.V == format.Repeated || e.NumChildren.V == 1 && rest[0].RepetitionType.V == format.Repeated {
			c.holds = lists
			f.columns = append(f.columns, c)
		}
	}
	for range e.NumChildren.V {
		rest = f.addColumns(rest, c, depth+1)
	}
	if e.Type.Valid && e.NumChildren.V == 0 {
		if c.leaf = f.leaves; c.holds != lists {
			c.setType(e)
			f.columns = append(f.columns, c)
		}
		f.leaves++
	}
	return rest
}

// setType reads the logical type, or else the older converted type, or else the physical one.
func (c *parquetColumn) setType(e *format.SchemaElement) {
	c.physical, c.length, c.typeName = e.Type.V, int(e.TypeLength.V), e.Type.V.String()
	plain := false
	if e.LogicalType.Value != nil {
		c.typeName = e.LogicalType.Value.String()
	}
	switch logical := e.LogicalType.Value.(type) {
	case *format.IntType:
		plain, c.unsigned = true, !logical.IsSigned
	case *format.DecimalType:
		c.decimal, c.scale = true, int(logical.Scale)
	case *format.Float16Type:
		c.half = c.physical == format.FixedLenByteArray && c.length == 2
	case *format.DateType:
		c.date = true
	case nil:
		converted := e.ConvertedType.V
		plain = !e.ConvertedType.Valid || converted >= deprecated.Uint8 && converted <= deprecated.Int64
		c.unsigned = converted >= deprecated.Uint8 && converted <= deprecated.Uint64
		c.decimal, c.scale, c.date = converted == deprecated.Decimal, int(e.Scale.V), converted == deprecated.Date
		if c.date {
			c.typeName = "DATE"
		} else if !plain && c.physical != format.ByteArray {
			c.typeName = "TIME, TIMESTAMP or INTERVAL"
		}
	}
	const maxScale = 400 // past the range of a float64
	c.decimal = c.decimal && c.scale >= 0 && c.scale <= maxScale
	switch _, null := e.LogicalType.Value.(*format.NullType); {
	case null:
		c.holds = nulls
	case c.half, c.decimal:
	case c.physical == format.ByteArray:
		c.holds = texts
	case !plain, c.physical == format.Int96, c.physical == format.FixedLenByteArray:
		c.holds = others
	}
}

// A rangeIndex is an index of evenly spaced numbers, which pandas notes in place of storing it.
type rangeIndex struct {
	Name              string
	Start, Stop, Step int64
}

// markIndex finds the frame's index in pandas' metadata. Sorting can turn the plain counter into another range.
func (f *parquetFile) markIndex(text string) {
	var metadata struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	_ = json.Unmarshal([]byte(text), &metadata) // the metadata are optional
	for _, level := range metadata.Index {
		var name string
		var r rangeIndex
		if json.Unmarshal(level, &name) == nil {
			if at := slices.IndexFunc(f.columns, func(c parquetColumn) bool { return c.name == cleanName(name) }); at >= 0 {
				f.columns[at].isIndex = f.columns[at].holds != lists
			}
		} else if json.Unmarshal(level, &r) == nil && r.length() == int64(f.rows) &&
			(r.Start != 0 || r.Step != 1 || r.Name != "") {
			f.columns = append(f.columns, parquetColumn{name: cleanName(r.Name), isIndex: true, counter: &r})
		}
	}
}

func (r rangeIndex) length() int64 {
	switch {
	case r.Step > 0:
		return (r.Stop - r.Start + r.Step - 1) / r.Step
	case r.Step < 0:
		return (r.Stop - r.Start + r.Step + 1) / r.Step
	}
	return 0
}

// bytesAt reads into buffer, if that is large enough.
func bytesAt(buffer []byte, data blob, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > data.Size()-offset {
		return nil, errParquetSize
	}
	buffer = resize(buffer, int(length))
	_, err := data.ReadAt(buffer, offset)
	return buffer, err
}

func decodeThrift[T any](data []byte, into *T) (length int, err error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}
