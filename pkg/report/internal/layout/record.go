package layout

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/format/jsonfloat"
	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// A field is a named text or number, for programs to read.
type field struct {
	name string
	cells.Level
	// missing is null in JSON, and empty in CSV.
	missing bool
	// list, if it is not nil, is the value in JSON.
	list []string
}

func textField(name, text string) field { return field{name: name, Level: cells.Level{Text: text}} }

// numberField takes NaN for a number that is missing.
func numberField(name string, x float64) field {
	return field{name: name, Level: cells.Level{Number: x, Numeric: true}, missing: math.IsNaN(x)}
}

// labelField takes an empty text for one that is missing. A text that is a number stays one in a spreadsheet.
func labelField(name, text string) field {
	return field{name: name, Level: cells.TextLevel(text), missing: text == ""}
}

func keyField(k cells.Key, l cells.Level) field {
	return field{name: string(k), Level: l, missing: l.Absent() && (k.IsParam() || k.Numeric())}
}

func (f field) csv() string {
	switch x := f.Number; {
	case f.missing:
		return ""
	case !f.Numeric:
		return texttable.Inert(f.Text)
	case f.Text != "":
		return f.Text
	case math.IsInf(x, 1):
		return "Infinity"
	case x == math.Trunc(x) && math.Abs(x) <= 1<<53:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return markup.Full(f.Number)
}

func (f field) json() ([]byte, error) {
	switch {
	case f.missing:
		return []byte("null"), nil
	case f.list != nil:
		return json.Marshal(f.list)
	case f.Numeric && f.Text == "":
		return jsonfloat.Float(f.Number).MarshalJSON()
	}
	return json.Marshal(f.Text)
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
