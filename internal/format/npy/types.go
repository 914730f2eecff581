package npy

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Type is a NumPy dtype that holds one real number.
type Type struct {
	Size      int // in bytes
	bigEndian bool
	kind      byte                            // f, b, u or i
	convert   func(to []float64, from []byte) // from is little-endian
}

var little = binary.LittleEndian

var types = map[string]Type{
	"f8": {Size: 8, convert: fromFloat64},
	"f4": {Size: 4, convert: fromFloat32},
	"f2": each(2, func(b []byte) float64 { return Half(little.Uint16(b)) }),
	"b1": {Size: 1, convert: fromBool},
	"u1": each(1, func(b []byte) float64 { return float64(b[0]) }),
	"u2": each(2, func(b []byte) float64 { return float64(little.Uint16(b)) }),
	"u4": each(4, func(b []byte) float64 { return float64(little.Uint32(b)) }),
	"u8": each(8, func(b []byte) float64 { return float64(little.Uint64(b)) }),
	"i1": each(1, func(b []byte) float64 { return float64(int8(b[0])) }),
	"i2": each(2, func(b []byte) float64 { return float64(int16(little.Uint16(b))) }),
	"i4": each(4, func(b []byte) float64 { return float64(int32(little.Uint32(b))) }),
	"i8": each(8, func(b []byte) float64 { return float64(int64(little.Uint64(b))) }),
}

func parseType(descr string) (Type, error) {
	code := strings.TrimLeft(descr, "<>|=")
	t, known := types[code]
	switch {
	case descr == "":
		return t, notice.Refuse("dtype", "the array has named fields; "+
			"save numpy.lib.recfunctions.structured_to_unstructured(array)")
	case strings.HasPrefix(code, "O"):
		return t, notice.Refuse("pickle", "the array holds pickled Python objects, which are never loaded; "+
			"save array.astype(float)")
	case !known:
		return t, notice.Refuse("dtype", "the array's dtype is %q, not a float of up to 64 bits, an integer or bool; "+
			"save array.astype(float)", descr)
	}
	t.bigEndian, t.kind = descr[0] == '>', code[0]
	return t, nil
}

// Convert fills to with the numbers in from, which it may overwrite.
func (t Type) Convert(to []float64, from []byte) {
	if t.bigEndian {
		for number := range slices.Chunk(from, t.Size) {
			slices.Reverse(number)
		}
	}
	t.convert(to, from)
}

// Spell is Convert into text. NaN is empty, and an integer of 64 bits keeps the digits that a float64 would lose.
func (t Type) Spell(to []string, from []byte) {
	numbers := make([]float64, len(from)/t.Size)
	t.Convert(numbers, from)
	for i, x := range numbers {
		switch {
		case t.Size == 8 && t.kind == 'i':
			to[i] = strconv.FormatInt(int64(little.Uint64(from[8*i:])), 10)
		case t.Size == 8 && t.kind == 'u':
			to[i] = strconv.FormatUint(little.Uint64(from[8*i:]), 10)
		case t.Size == 4 && t.kind == 'f' && !math.IsNaN(x):
			to[i] = strconv.FormatFloat(x, 'f', -1, 32)
		case !math.IsNaN(x):
			to[i] = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
}

func each(size int, number func([]byte) float64) Type {
	return Type{Size: size, convert: func(to []float64, from []byte) {
		for i := range to {
			to[i] = number(from[i*size:])
		}
	}}
}

func fromBool(to []float64, from []byte) {
	for i, b := range from[:len(to)] {
		to[i] = float64(min(b, 1))
	}
}

func fromFloat64(to []float64, from []byte) {
	for i := range to {
		to[i] = math.Float64frombits(little.Uint64(from[8*i : 8*i+8]))
	}
}

func fromFloat32(to []float64, from []byte) {
	for i := widenMost(to, from); i < len(to); i++ {
		to[i] = float64(math.Float32frombits(little.Uint32(from[4*i : 4*i+4])))
	}
}

// Half returns the value of an IEEE 754 binary16.
func Half(bits uint16) float64 {
	sign, exponent, fraction := uint64(bits>>15)<<63, uint64(bits>>10&31), uint64(bits&1023)
	switch exponent {
	case 0:
		return math.Float64frombits(sign | math.Float64bits(float64(fraction)*0x1p-24))
	case 31:
		exponent = 2047
	default:
		exponent += 1023 - 15
	}
	return math.Float64frombits(sign | exponent<<52 | fraction<<42)
}
