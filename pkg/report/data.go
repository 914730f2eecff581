package report

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// fullNumber returns a part at full precision, in its value's unit.
func (t *Table) fullNumber(c *cell, of part) float64 {
	if x := t.number(c, of); of.percent && finite(x) {
		return inPercent(x)
	}
	return t.number(c, of)
}

// writeCSV writes one row for each of the table's. A file of plain numbers has no place
// for footnotes, so δ is always a column, and a last one holds each row's notes if there are any.
func (t *Table) writeCSV(w io.Writer) error {
	p, out, words := t.pivot, csv.NewWriter(w), t.labels
	words.powersOfTwo = false
	general := slices.Concat(p.poolingNotes(words, "cell"), t.sharingNotes())
	for i, row := range p.cells {
		r := t.csvKeys(p.rows[i])
		for j, v := range t.columns {
			above := words.phrases(v.keys, p.columns[v.from])
			name := func(last string) string { return strings.Join(append(slices.Clip(above), last), " ") }
			for _, of := range p.parts(v.measure) {
				r.add(numberField(name(t.csvHeading(of)), t.fullNumber(v.cell(row), of)))
			}
			lastOfMethod := j == len(t.columns)-1 || t.columns[j+1].from != v.from || t.columns[j+1].shared
			if lastOfMethod && p.most > 1 && !v.shared {
				count := 0.0
				if c := row[v.from]; c != nil {
					count = float64(c.runs)
				}
				r.add(numberField(name("runs"), count))
			}
		}
		if len(general)+len(p.caveats) > 0 && !t.options.NoNotes {
			r.add(textField("notes", strings.Join(slices.Concat(general, t.rowNotes(row, words)), " ")))
		}
		if err := r.writeCSV(out, i == 0); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// csvKeys returns a row's keys, and then what all rows share and a reader of bare numbers must know.
func (t *Table) csvKeys(at levels) (r record) {
	add := func(k key, l level) {
		if name, renamed := t.labels.renamed(k, l); renamed {
			l = level{text: name}
		}
		f := keyField(k, l)
		f.name = cmp.Or(t.labels.names[f.name], f.name)
		r.add(f)
	}
	for _, k := range t.pivot.rowKeys {
		add(k, at[k])
	}
	for _, k := range []key{keyDelta, keySide, keyMethod, keyTarget} {
		l := t.pivot.all.common(k)
		isDefault := k == keySide && l.text == "both" || k == keyTarget && !t.labels.otherTargets
		if !l.absent() && !t.pivot.shows(k) && !isDefault {
			add(k, l)
		}
	}
	return r
}

func (t *Table) csvHeading(of part) string {
	name := t.pivot.name(of)
	if renamed := t.labels.names[string(of.value)]; renamed != "" && len(of.quantities) > 1 {
		name = renamed + " " + name
	} else if renamed != "" {
		name = renamed + strings.TrimPrefix(name, of.quantities[0].name)
	}
	return name + of.unit()
}

// rowNotes returns the caveats of a row, each after the columns that it applies to, unless that is all.
func (t *Table) rowNotes(row []*cell, words labeller) (notes []string) {
	p := t.pivot
	for _, caveat := range p.caveats {
		var where []string
		for j, c := range row {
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
	return notes
}

// writeJSON writes one object, in which each cell stands with its keys and its runs' ids. Nothing in it is renamed.
func (t *Table) writeJSON(w io.Writer) error {
	p := t.pivot
	document := struct {
		Caption string   `json:"caption,omitempty"`
		Value   Value    `json:"value"`
		Values  []Value  `json:"values,omitempty"`
		Percent []Value  `json:"percent,omitempty"`
		Rows    []string `json:"rows"`
		Columns []string `json:"columns"`
		Cells   []record `json:"cells"`
		Notes   []string `json:"notes"`
		Command string   `json:"command,omitempty"`
		Runs    int      `json:"runs"`
		Digest  string   `json:"digest"`
	}{
		Caption: t.options.Caption, Value: p.measures[0].value,
		Rows: keyNames(p.rowKeys), Columns: keyNames(p.columnKeys),
		Notes:   slices.Concat(p.summary(t.labels, false), p.poolingNotes(t.labels, "cell"), p.selectionNotes()),
		Command: t.options.Command, Runs: p.count, Digest: p.digest.String(),
	}
	if len(p.measures) > 1 {
		document.Values = t.options.Values
	}
	for _, m := range p.measures {
		if m.percent {
			document.Percent = append(document.Percent, m.value)
		}
	}
	p.each(func(_, _ int, c *cell) { document.Cells = append(document.Cells, t.jsonCell(c)) })
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func (t *Table) jsonCell(c *cell) (r record) {
	p := t.pivot
	for _, k := range p.shown() {
		r.add(keyField(k, c.at[k]))
	}
	for _, m := range p.measures {
		for _, of := range p.parts(m) {
			r.add(numberField(p.name(of), t.fullNumber(c, of)))
		}
	}
	if p.most > 1 {
		r.add(numberField("runs", float64(c.runs)))
	}
	if delta := p.all.common(keyDelta); !delta.absent() && !p.shows(keyDelta) {
		r.add(keyField(keyDelta, delta))
	}
	if len(c.caveats) > 0 {
		r.add(textField("notes", strings.Join(c.caveats.sentences(), " ")))
	}
	if r.add(textField("macro_key", t.cellKey(c))); len(c.ids) > 0 {
		r.add(field{name: "ids", list: c.idList()})
	}
	return r
}
