// Package jsonfloat spells in JSON the numbers that JSON lacks.
package jsonfloat

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Float is written as a number or as "Infinity", "-Infinity" or "NaN", which
// Python's float and JavaScript's Number both read.
type Float float64

// MarshalJSON implements json.Marshaler.
func (f Float) MarshalJSON() ([]byte, error) {
	switch x := float64(f); {
	case math.IsInf(x, 1):
		return []byte(`"Infinity"`), nil
	case math.IsInf(x, -1):
		return []byte(`"-Infinity"`), nil
	case math.IsNaN(x):
		return []byte(`"NaN"`), nil
	default:
		return json.Marshal(x)
	}
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Float) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*f = Float(x)
	return err
}
