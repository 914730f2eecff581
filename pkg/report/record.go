package report

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/format/jsonfloat"
	"github.com/coinbet/coinbet/internal/format/texttable"
)

// A field is a named text or number, for programs to read.
type field struct {
	name string
	level
	// missing is null in JSON, and empty in CSV.
	missing bool
	// list, if it is not nil, is the value in JSON.
	list []string
}

func textField(name, text string) field { return field{name: name, level: level{text: text}} }

// numberField takes NaN for a number that is missing.
func numberField(name string, x float64) field {
	return field{name: name, level: level{number: x, numeric: true}, missing: math.IsNaN(x)}
}

func keyField(k key, l level) field {
	return field{name: string(k), level: l, missing: l.absent() && (k.isParam() || keyTraits[k].numeric)}
}

func (f field) csv() string {
	switch x := f.number; {
	case f.missing:
		return ""
	case !f.numeric:
		return texttable.Inert(f.text)
	case f.text != "":
		return f.text
	case math.IsInf(x, 1):
		return "Infinity"
	case x == math.Trunc(x) && math.Abs(x) <= 1<<53:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return full(f.number)
}

func (f field) json() ([]byte, error) {
	switch {
	case f.missing:
		return []byte("null"), nil
	case f.list != nil:
		return json.Marshal(f.list)
	case f.numeric && f.text == "":
		return jsonfloat.Float(f.number).MarshalJSON()
	}
	return json.Marshal(f.text)
}

// A record is a row of CSV, or a JSON object whose fields keep their order.
type record []field

// add appends fields whose names the user chose. A name that is taken gets a trailing underscore.
func (r *record) add(fields ...field) {
	for _, f := range fields {
		for slices.ContainsFunc(*r, func(other field) bool { return other.name == f.name }) {
			f.name += "_"
		}
		*r = append(*r, f)
	}
}

// MarshalJSON implements json.Marshaler.
func (r record) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, f := range r {
		name, _ := json.Marshal(f.name) // a string always encodes
		value, err := f.json()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, name...), ':'), value...)
	}
	return append(out, '}'), nil
}

// writeCSV writes the record as a row, after its names if it is the first.
func (r record) writeCSV(w *csv.Writer, first bool) error {
	row := make([]string, len(r))
	if first {
		for i, f := range r {
			row[i] = texttable.Inert(f.name)
		}
		if err := w.Write(row); err != nil {
			return err
		}
	}
	for i, f := range r {
		row[i] = f.csv()
	}
	return w.Write(row)
}
