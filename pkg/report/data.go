package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/jsonfloat"
)

// A field is a named text or number, for programs to read. NaN stands for a number that is missing.
type field struct {
	name string
	level
	numeric bool
}

func textField(name, text string) field { return field{name: name, level: level{text: text}} }

func numberField(name string, x float64) field {
	return field{name: name, level: level{number: x}, numeric: true}
}

func (f field) csv() string {
	switch x := f.number; {
	case !f.numeric:
		return spreadsheetText(f.text)
	case math.IsNaN(x):
		return ""
	case math.IsInf(x, 1):
		return "Infinity"
	case x == math.Trunc(x) && math.Abs(x) <= 1<<53:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return full(f.number)
}

// spreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func spreadsheetText(text string) string {
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}

// A record is a JSON object whose fields keep their order.
type record []field

// MarshalJSON implements json.Marshaler.
func (r record) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, f := range r {
		value, err := []byte("null"), error(nil)
		if !f.numeric {
			value, err = json.Marshal(f.text)
		} else if !math.IsNaN(f.number) {
			value, err = jsonfloat.Float(f.number).MarshalJSON()
		}
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(strconv.AppendQuote(out, f.name), ':'), value...)
	}
	return append(out, '}'), nil
}

// writeCSV writes the record as a row, after its names if it is the first.
func (r record) writeCSV(w *csv.Writer, first bool) error {
	row := make([]string, len(r))
	if first {
		for i, f := range r {
			row[i] = spreadsheetText(f.name)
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

func keyFields(order []key, at *levels) (r record) {
	for _, k := range order {
		r = append(r, field{keys[k].name, at[k], keys[k].numeric})
	}
	return r
}

// cellFields returns a cell's numbers, each name after the given words.
func (p *pivot) cellFields(c *cell, words []string) (r record) {
	name := func(last string) string { return strings.Join(append(slices.Clip(words), last), " ") }
	for _, of := range p.parts() {
		r = append(r, numberField(name(p.name(of)), c.number(of)))
	}
	if p.most > 1 {
		if r = append(r, numberField(name("runs"), 0)); c != nil {
			r[len(r)-1].number = float64(c.runs)
		}
	}
	return r
}

// writeCSV writes one row for each of the table's. A file of plain numbers has no place
// for footnotes, so δ is always a column, and a last one holds each row's notes if there are any.
func (t *Table) writeCSV(w io.Writer) error {
	p, out := t.pivot, csv.NewWriter(w)
	words, pooling := p.wording(t.options.Names, false), p.poolingNotes("cell")
	for i, at := range p.rows {
		r := keyFields(p.rowKeys, at)
		for _, k := range []key{keyDelta, keySide, keyMethod} {
			if !p.all.varied[k] && !slices.Contains(p.shown(), k) && p.all.first[k].text != "both" {
				r = append(r, keyFields([]key{k}, p.all.first)...)
			}
		}
		notes := slices.Clone(pooling)
		for j, c := range p.cells[i] {
			r = append(r, p.cellFields(c, words.phrases(p.columnKeys, p.columns[j]))...)
		}
		for _, caveat := range p.caveats {
			var where []string
			for j, c := range p.cells[i] {
				if c != nil && c.caveats.has(caveat, p.caveats) {
					where = append(where, strings.Join(words.phrases(p.columnKeys, p.columns[j]), " "))
				}
			}
			if len(where) == len(p.columns) {
				notes = append(notes, caveat.String())
			} else if len(where) > 0 {
				notes = append(notes, "("+strings.Join(where, ", ")+") "+caveat.String())
			}
		}
		if len(pooling)+len(p.caveats) > 0 && !t.options.NoNotes {
			r = append(r, textField("notes", strings.Join(notes, " ")))
		}
		if err := r.writeCSV(out, i == 0); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// writeJSON writes one object, in which each cell stands with its keys.
func (t *Table) writeJSON(w io.Writer) error {
	p := t.pivot
	document := struct {
		Caption string   `json:"caption,omitempty"`
		Value   Value    `json:"value"`
		Rows    []string `json:"rows"`
		Columns []string `json:"columns"`
		Cells   []record `json:"cells"`
		Notes   []string `json:"notes"`
		Command string   `json:"command,omitempty"`
		Runs    int      `json:"runs"`
		Digest  string   `json:"digest"`
	}{t.options.Caption, p.value, keyNames(p.rowKeys), keyNames(p.columnKeys), nil,
		slices.Concat([]string{p.summary(t.wording, "")}, p.poolingNotes("cell"), p.selectionNotes()), t.options.Command, p.count, p.digest.String()}
	p.each(func(_, _ int, at *levels, c *cell) {
		r := append(keyFields(p.shown(), at), p.cellFields(c, nil)...)
		if !p.all.varied[keyDelta] && !slices.Contains(p.shown(), keyDelta) {
			r = append(r, keyFields([]key{keyDelta}, p.all.first)...)
		}
		if len(c.caveats) > 0 {
			r = append(r, textField("notes", strings.Join(c.caveats.sentences(), " ")))
		}
		document.Cells = append(document.Cells, r)
	})
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func keyNames(of []key) []string {
	names := make([]string, len(of))
	for i, k := range of {
		names[i] = keys[k].name
	}
	return names
}
