package lossfile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/coinbet/coinbet/internal/format/npy"
)

// pageValues are the values of a page that are not null, in the slice of their column's physical type.
type pageValues struct {
	*parquetColumn
	count   int
	int32s  []int32
	int64s  []int64
	floats  []float32
	doubles []float64
	bytes   []byte   // also booleans, eight to a byte
	offsets []uint32 // into bytes, for arrays of any length
}

func (v *pageValues) decode(c *parquetColumn, code format.Encoding, body []byte, count int) (err error) {
	e := parquet.LookupEncoding(code)
	if _, unknown := e.(encoding.NotSupported); unknown {
		return unsupportedError(fmt.Sprint("the encoding number ", int(code)))
	}
	v.parquetColumn, v.count = c, count
	var decoded int
	switch c.physical {
	case format.Boolean:
		v.bytes, err = e.DecodeBoolean(v.bytes[:0], body)
		decoded = 8 * len(v.bytes)
	case format.Int32:
		v.int32s, err = e.DecodeInt32(v.int32s[:0], body)
		decoded = len(v.int32s)
	case format.Int64:
		v.int64s, err = e.DecodeInt64(v.int64s[:0], body)
		decoded = len(v.int64s)
	case format.Float:
		v.floats, err = e.DecodeFloat(v.floats[:0], body)
		decoded = len(v.floats)
	case format.Double:
		v.doubles, err = e.DecodeDouble(v.doubles[:0], body)
		decoded = len(v.doubles)
	case format.ByteArray:
		v.bytes, v.offsets, err = e.DecodeByteArray(v.bytes[:0], body, v.offsets[:0])
		decoded = len(v.offsets) - 1
	default:
		v.bytes, err = e.DecodeFixedLenByteArray(v.bytes[:0], body, v.size())
		decoded = len(v.bytes) / v.size()
	}
	if err == nil && decoded < count {
		return errParquetSize
	}
	return err
}

// size is that of a fixed-length value.
func (v *pageValues) size() int {
	if v.physical == format.Int96 {
		return 12
	}
	return v.length
}

func (v *pageValues) isInteger() bool {
	return v.physical == format.Boolean || v.physical == format.Int32 || v.physical == format.Int64
}

func (v *pageValues) integer(i int) int64 {
	switch {
	case v.physical == format.Boolean:
		return int64(v.bytes[i/8] >> (i % 8) & 1)
	case v.physical == format.Int64:
		return v.int64s[i]
	case v.unsigned:
		return int64(uint32(v.int32s[i]))
	}
	return int64(v.int32s[i])
}

func (v *pageValues) array(i int) []byte {
	if v.physical == format.ByteArray {
		return v.bytes[v.offsets[i]:v.offsets[i+1]]
	}
	return v.bytes[i*v.size():][:v.size()]
}

func (v *pageValues) number(i int) float64 {
	switch {
	case v.physical == format.Double:
		return v.doubles[i]
	case v.physical == format.Float:
		return float64(v.floats[i])
	case v.half:
		return npy.Half(binary.LittleEndian.Uint16(v.array(i)))
	case v.decimal:
		return v.decimalAt(i)
	case v.unsigned:
		return float64(uint64(v.integer(i)))
	}
	return float64(v.integer(i))
}

// decimalAt rounds a decimal as its text would be rounded.
func (v *pageValues) decimalAt(i int) float64 {
	var digits big.Int
	if v.isInteger() {
		digits.SetInt64(v.integer(i))
	} else if stored := v.array(i); digits.SetBytes(stored).Sign() > 0 && stored[0] >= 0x80 { // big-endian two's complement
		digits.Sub(&digits, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(stored))))
	}
	if digits.BitLen() <= 53 && v.scale < len(powersOfTen) {
		return float64(digits.Int64()) / powersOfTen[v.scale]
	}
	x, _ := strconv.ParseFloat(digits.String()+"e-"+strconv.Itoa(v.scale), 64) // too large a number gives ±Inf
	return x
}

func (v *pageValues) appendNumbers(to []float64) []float64 {
	to = slices.Grow(to, v.count)
	switch v.physical {
	case format.Double:
		return append(to, v.doubles[:v.count]...)
	case format.Float:
		for _, x := range v.floats[:v.count] {
			to = append(to, float64(x))
		}
	default:
		for i := range v.count {
			to = append(to, v.number(i))
		}
	}
	return to
}

// label spells a value as a CSV file of the same table would, where it can.
func (v *pageValues) label(i int) string {
	switch {
	case v.holds == texts:
		return cleanLabel(string(v.array(i)))
	case v.date && v.isInteger():
		return time.Unix(v.integer(i)*24*60*60, 0).UTC().Format(time.DateOnly)
	case v.isInteger() && v.unsigned:
		return strconv.FormatUint(uint64(v.integer(i)), 10)
	case v.isInteger() && !v.decimal:
		return strconv.FormatInt(v.integer(i), 10)
	case v.physical == format.Float:
		return strconv.FormatFloat(v.number(i), 'f', -1, 32)
	case v.holds == numbers, v.physical == format.Double:
		return strconv.FormatFloat(v.number(i), 'f', -1, 64)
	}
	return cleanLabel(hex.EncodeToString(v.array(i)))
}

func (v *pageValues) appendLabels(to []string) []string {
	for i := range v.count {
		to = append(to, v.label(i))
	}
	return to
}
