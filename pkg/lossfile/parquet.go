package lossfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/host"
)

func damagedParquet(cause any) error {
	return fmt.Errorf("the Parquet file is truncated or damaged (%v); copy or save it again", cause)
}

func (j *job) decodeParquet(data blob) (a *array, err error) {
	defer func() {
		if cause := recover(); cause != nil { // parquet-go panics on some damaged files
			a, err = nil, damagedParquet(cause)
		}
	}()
	file, err := openParquet(data)
	if err != nil {
		return nil, damagedParquet(err)
	}
	columns := file.Root().Columns()
	if file.NumRows() < 1 || len(columns) == 0 {
		return nil, errEmpty
	}
	if file.NumRows() > int64(maxCells/len(columns)) {
		return nil, errTooManyCells
	}
	a = &array{number: npy.Float64, rows: int(file.NumRows()), byColumn: true}
	index := pandasIndex(file)
	var numbers []byte
	var positions []int
	for position, column := range columns {
		name := column.Name()
		if !column.Leaf() || column.Repeated() {
			return nil, fmt.Errorf("column %q holds lists or records; save one column of numbers for each hypothesis", excerpt(name))
		}
		if err := checkColumn(data, file, column); err != nil {
			return nil, damagedParquet(err)
		}
		number, isText := numberReader(column), column.Type().Kind() == parquet.ByteArray
		var values []float64
		if number != nil {
			if err := eachValue(column, a.rows, func(v parquet.Value) { values = append(values, number(v)) }); err != nil {
				return nil, err
			}
		}
		isIndex := slices.Contains(index, name) || position == 0 && j.Index == Present
		if !isIndex && j.Index == Detect && len(positions) == 0 && position < len(columns)-1 {
			if isIndex = isText; number != nil {
				if isIndex, err = j.numbersAreLabels(position, name, name == "", values[:min(len(values), sampleLines)]); err != nil {
					return nil, err
				}
			}
		}
		switch {
		case isIndex && j.Transpose && a.labels == nil:
			if err := eachValue(column, a.rows, func(v parquet.Value) { a.labels = append(a.labels, v.String()) }); err != nil {
				return nil, err
			}
		case isIndex:
		case isText:
			j.warnText(position, name)
		case number == nil:
			return nil, fmt.Errorf("column %q has type %v; losses must be floats, integers or booleans", excerpt(name), column.Type())
		default:
			a.names, positions = append(a.names, name), append(positions, position)
			numbers = appendFloats(numbers, values)
		}
	}
	if a.columns = len(a.names); a.columns == 0 {
		return nil, errEmpty
	}
	a.data = memory(numbers)
	a.place = func(row, column int) string {
		return fmt.Sprintf("row %d, column %d (%s)", row+1, positions[column]+1, excerpt(a.names[column]))
	}
	return a, nil
}

// pandasIndex returns the names of the columns in which pandas stored a frame's index.
func pandasIndex(file *parquet.File) []string {
	var metadata struct {
		IndexColumns []string `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(text), &metadata) != nil {
		return nil // not from pandas, or a RangeIndex, which is an object here and has no column
	}
	return metadata.IndexColumns
}

// numberReader returns nil for a type that is no plain number, such as a date or a decimal.
func numberReader(column *parquet.Column) func(parquet.Value) float64 {
	number := converter(column.Type().String())
	if number == nil {
		return nil
	}
	return func(v parquet.Value) float64 {
		if v.IsNull() {
			return math.NaN()
		}
		return number(v)
	}
}

func converter(typeName string) func(parquet.Value) float64 {
	switch typeName {
	case "DOUBLE":
		return parquet.Value.Double
	case "FLOAT":
		return func(v parquet.Value) float64 { return float64(v.Float()) }
	case "FLOAT16", "FIXED_LEN_BYTE_ARRAY(2)": // parquet-go shows a FLOAT16 by its physical type
		return func(v parquet.Value) float64 { return npy.Half(binary.LittleEndian.Uint16(v.ByteArray())) }
	case "BOOLEAN", "INT(8,false)", "INT(16,false)", "INT(32,false)":
		return func(v parquet.Value) float64 { return float64(v.Uint32()) }
	case "INT(64,false)":
		return func(v parquet.Value) float64 { return float64(v.Uint64()) }
	case "INT32", "INT(8,true)", "INT(16,true)", "INT(32,true)":
		return func(v parquet.Value) float64 { return float64(v.Int32()) }
	case "INT64", "INT(64,true)":
		return func(v parquet.Value) float64 { return float64(v.Int64()) }
	}
	return nil
}

// eachValue visits a column's values, and checks that there is one for each row.
func eachValue(column *parquet.Column, rows int, visit func(parquet.Value)) error {
	values := parquet.NewColumnChunkValueReader(wholeColumn{column: column})
	defer func() { _ = values.Close() }() // it was only read
	batch := make([]parquet.Value, min(rows+1, 1024))
	for {
		n, err := values.ReadValues(batch)
		for _, v := range batch[:n] {
			visit(v)
		}
		rows -= n
		switch done := errors.Is(err, io.EOF); {
		case rows < 0, done && rows > 0:
			return damagedParquet(fmt.Sprintf("column %q has not one value for each row", excerpt(column.Name())))
		case done:
			return host.Interrupted()
		case err != nil:
			return damagedParquet(err)
		}
	}
}

// wholeColumn presents the pages of all row groups as one chunk.
type wholeColumn struct {
	parquet.ColumnChunk
	column *parquet.Column
}

func (c wholeColumn) Pages() parquet.Pages { return c.column.Pages() }
