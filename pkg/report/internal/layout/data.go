package layout

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/cells"
)

// field returns a part at full precision, in its value's unit.
func (t Table) field(name string, c *cells.Cell, of part) field {
	if of.measure.Conclusion {
		return labelField(name, t.partText(c, of))
	}
	return numberField(name, InUnit(of.measure, t.number(c, of)))
}

// writeCSV writes one row for each of the table's. A file of plain numbers has no place
// for footnotes, so δ is always a column, and a last one holds each row's notes if there are any.
func (t Table) writeCSV(w io.Writer) error {
	t.PowersOfTwo = false
	out, columns := csv.NewWriter(w), t.ValueColumns()
	general := slices.Concat(t.Pooling("cell"), t.sharingNote(columns))
	for i, row := range t.At {
		r := t.csvKeys(t.Rows[i])
		for j, v := range columns {
			name := func(last string) string { return strings.Join(append(t.Phrases(v.Keys, t.Columns[v.From]), last), " ") }
			for _, of := range t.parts(v.Measure) {
				r.add(t.field(name(t.csvHeading(of)), v.Cell(row), of))
			}
			lastOfMethod := j == len(columns)-1 || columns[j+1].From != v.From || columns[j+1].Shared
			if lastOfMethod && t.Most > 1 && !v.Shared {
				r.add(numberField(name("runs"), float64(cmp.Or(row[v.From], new(cells.Cell)).Runs)))
			}
		}
		if len(general)+len(t.Caveats) > 0 && !t.NoNotes {
			r.add(textField("notes", strings.Join(slices.Concat(general, t.rowNotes(row)), " ")))
		}
		if err := r.writeCSV(out, i == 0); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// csvKeys returns a row's keys, and then what all rows share and a reader of bare numbers must know.
func (t Table) csvKeys(at cells.Levels) (r record) {
	add := func(k cells.Key, l cells.Level) {
		if name, renamed := t.Label(k, l); renamed {
			l = cells.Level{Text: name}
		}
		f := keyField(k, l)
		f.name = cmp.Or(t.Names[f.name], f.name)
		r.add(f)
	}
	for _, k := range t.RowKeys {
		add(k, at[k])
	}
	for _, k := range []cells.Key{cells.Delta, cells.Side, cells.Method, cells.Target} {
		l := t.All.Common(k)
		isDefault := k == cells.Side && l.Text == "both" || k == cells.Target && !t.OtherTargets
		if !l.Absent() && !t.Shows(k) && !isDefault {
			add(k, l)
		}
	}
	return r
}

func (t Table) csvHeading(of part) string {
	name := t.partName(of)
	if renamed := t.Names[of.measure.Value]; renamed != "" && len(of.measure.Quantities) > 1 {
		name = renamed + " " + name
	} else if renamed != "" {
		name = renamed + strings.TrimPrefix(name, of.Name)
	}
	return name + of.measure.Unit()
}

// rowNotes returns the caveats of a row, each after the columns that it applies to, unless that is all.
func (t Table) rowNotes(row []*cells.Cell) (notes []string) {
	for _, caveat := range t.Caveats {
		var where []string
		for j, c := range row {
			if c != nil && slices.Contains(c.Caveats, caveat) {
				where = append(where, strings.Join(t.Phrases(t.ColumnKeys, t.Columns[j]), " "))
			}
		}
		if len(where) == len(t.Columns) {
			notes = append(notes, caveat.Text)
		} else if len(where) > 0 {
			notes = append(notes, "("+strings.Join(where, ", ")+") "+caveat.Text)
		}
	}
	return notes
}

// writeJSON writes one object, in which each cell stands with its keys and its runs' ids. Nothing in it is renamed.
func (t Table) writeJSON(w io.Writer) error {
	document := struct {
		Caption string      `json:"caption,omitempty"`
		Value   string      `json:"value"`
		Values  []string    `json:"values,omitempty"`
		Percent []string    `json:"percent,omitempty"`
		Rows    []cells.Key `json:"rows"`
		Columns []cells.Key `json:"columns"`
		Cells   []record    `json:"cells"`
		Notes   []string    `json:"notes"`
		Command string      `json:"command,omitempty"`
		Runs    int         `json:"runs"`
		Digest  string      `json:"digest"`
	}{
		Caption: t.Caption, Value: t.Measures[0].Value, Command: t.Command, Runs: t.Count, Digest: t.Digest.String(),
		Rows: append([]cells.Key{}, t.RowKeys...), Columns: append([]cells.Key{}, t.ColumnKeys...),
		Notes: slices.Concat(t.Summary(false), t.Pooling("cell"), t.Selection(), t.Details()),
	}
	for _, m := range t.Measures {
		if len(t.Measures) > 1 {
			document.Values = append(document.Values, m.Value)
		}
		if m.Percent {
			document.Percent = append(document.Percent, m.Value)
		}
	}
	for _, c := range t.Cells {
		document.Cells = append(document.Cells, t.jsonCell(c))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func (t Table) jsonCell(c *cells.Cell) (r record) {
	for _, k := range t.Shown() {
		r.add(keyField(k, c.At[k]))
	}
	for _, m := range t.Measures {
		for _, of := range t.parts(m) {
			r.add(t.field(t.partName(of), c, of))
		}
	}
	if t.Most > 1 {
		r.add(numberField("runs", float64(c.Runs)))
	}
	if delta := t.All.Common(cells.Delta); !delta.Absent() && !t.Shows(cells.Delta) {
		r.add(keyField(cells.Delta, delta))
	}
	if len(c.Caveats) > 0 {
		r.add(textField("notes", strings.Join(c.Caveats.Sentences(), " ")))
	}
	r.add(textField("macro_key", t.macroKey(c)))
	if ids := c.IDs(); ids != nil {
		r.add(field{name: "ids", list: ids})
	}
	return r
}
