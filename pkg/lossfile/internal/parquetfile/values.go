package parquetfile

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A column says what a field's stored values mean. parquet-go gives them as their physical type.
type column struct {
	leaf                          int // which chunk of a row group holds it
	unsigned, half, decimal, date bool
	scale                         int         // a decimal is its integer over 10^scale
	counter                       *rangeIndex // not nil for an index that has no chunk
}

// setType takes the logical type that the file declares, since parquet-go drops that of a float16.
func (c *column) setType(t parquet.Type, logical format.LogicalTypeValue) record.Type {
	if logical == nil && t.LogicalType() != nil { // it follows from the older converted type
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.NullType:
		return record.Unreadable
	case *format.IntType:
		c.unsigned = !logical.IsSigned
		return record.Numbers
	case *format.DecimalType:
		c.decimal, c.scale = true, int(logical.Scale)
		return record.Numbers
	case *format.Float16Type:
		c.half = true
		return record.Numbers
	case *format.DateType:
		c.date = true
	}
	switch kind := t.Kind(); {
	case kind == parquet.ByteArray:
		return record.Text
	case logical != nil, kind == parquet.Int96, kind == parquet.FixedLenByteArray:
		return record.Other
	}
	return record.Numbers
}

// numbers converts values. A null becomes NaN.
func (c *column) numbers(out []float64, values []parquet.Value) {
	for i := range values {
		switch v := &values[i]; {
		case v.Kind() == parquet.Double:
			out[i] = v.Double()
		case v.Kind() == parquet.Float:
			out[i] = float64(v.Float())
		case v.IsNull():
			out[i] = math.NaN()
		case c.half:
			out[i] = npy.Half(binary.LittleEndian.Uint16(v.ByteArray()))
		case c.decimal: // it is rounded as its text would be
			out[i], _ = strconv.ParseFloat(c.digits(*v)+"e"+strconv.Itoa(-c.scale), 64)
		case c.unsigned:
			out[i] = float64(uint64(c.integer(*v)))
		default:
			out[i] = float64(c.integer(*v))
		}
	}
}

func (c *column) integer(v parquet.Value) int64 {
	switch {
	case v.Kind() == parquet.Int32 && c.unsigned:
		return int64(v.Uint32())
	case v.Kind() == parquet.Int32:
		return int64(v.Int32())
	}
	return v.Int64()
}

// digits returns a decimal's integer, which bytes hold in big-endian two's complement.
func (c *column) digits(v parquet.Value) string {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return strconv.FormatInt(c.integer(v), 10)
	}
	stored := v.ByteArray()
	digits := new(big.Int).SetBytes(stored)
	if len(stored) > 0 && stored[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(stored))))
	}
	return digits.String()
}

// text spells a value as a CSV file of the same table would, where it can.
func (c *column) text(v parquet.Value) string {
	switch kind := v.Kind(); {
	case v.IsNull():
		return ""
	case kind == parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32)
	case kind == parquet.Double || c.half || c.decimal:
		var x [1]float64
		c.numbers(x[:], []parquet.Value{v})
		return strconv.FormatFloat(x[0], 'f', -1, 64)
	case kind == parquet.ByteArray:
		return record.Clean(string(v.ByteArray()))
	case kind == parquet.FixedLenByteArray || kind == parquet.Int96:
		return record.Clean(hex.EncodeToString(v.ByteArray()))
	case c.date:
		return time.Unix(c.integer(v)*24*60*60, 0).UTC().Format(time.DateOnly)
	case c.unsigned:
		return strconv.FormatUint(uint64(c.integer(v)), 10)
	}
	return strconv.FormatInt(c.integer(v), 10)
}
