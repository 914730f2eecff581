package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/notes"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// sheet sets the table for readers. Split for siunitx, each number has a column of its own.
func (t Table) sheet(format string) sheet.Sheet {
	marks, columns, split := t.Marks(false), t.ValueColumns(), t.Siunitx && format == "latex"
	s := sheet.Sheet{Caption: t.Caption, Head: t.head(columns, split, marks), Comments: t.Comments(t.Command)}
	sentences := slices.Concat(t.Summary(true), t.Pooling("cell"), t.sharingNote(columns), t.boldNote(format, columns), t.Selection(),
		marks.Notes)
	if t.NoNotes {
		s.Comments = append(s.Comments, sentences...)
	} else {
		s.Notes = strings.Join(sentences, " ")
	}
	for i, at := range t.Rows {
		var row []sheet.Entry
		repeated := i > 0 // an outer key is printed where it changes
		for depth, k := range t.RowKeys {
			var e sheet.Entry
			if repeated = repeated && at[k] == t.Rows[i-1][k]; !repeated && at[k].Absent() {
				e.Text = markup.Dash
			} else if !repeated {
				e.Text, _ = t.Label(k, at[k])
				e.Numeric = k == cells.Delta || k == cells.KL
			}
			if depth == len(t.RowKeys)-1 {
				e.Marks = marks.Rows[i]
			}
			row = append(row, e)
		}
		marked := map[*cells.Cell]bool{}
		for _, v := range columns {
			c := v.Cell(t.At[i])
			if row = append(row, t.entries(c, v, split)...); !marked[c] && !v.Shared {
				row[len(row)-1].Marks, marked[c] = marks.Cells[c], true
			}
		}
		if outer := t.RowKeys[:max(0, len(t.RowKeys)-1)]; i > 0 && at.Place(outer) != t.Rows[i-1].Place(outer) {
			s.Blocks = append(s.Blocks, i)
		}
		s.Body = append(s.Body, row)
	}
	if len(s.Blocks) == len(s.Body)-1 {
		s.Blocks = nil
	}
	return s
}

func (t Table) boldNote(format string, columns []ValueColumn) []string {
	// A value that all methods share marks none of them.
	if t.Bold.Best == "" || !slices.ContainsFunc(columns, func(v ValueColumn) bool { return v.Value == t.Bold.Value && !v.Shared }) {
		return nil
	}
	note := "In bold: the " + t.Bold.Best
	if format == "text" {
		note = "Starred: the " + t.Bold.Best
	}
	if len(t.Measures) > 1 && t.Bold.Value != "interval" {
		note += " " + cmp.Or(t.Names[t.Bold.Value], t.Title(t.Bold.Measure))
	}
	if t.Bold.Bound && !t.Caveats.Proven() {
		note += " of those that prove their δ"
	}
	return []string{note + "."}
}

// sharingNote keeps a reader from crediting a recorded run with a shared value that it does not state.
func (t Table) sharingNote(columns []ValueColumn) []string {
	var names []string
	for _, v := range columns {
		name := cmp.Or(t.Names[v.Value], v.Title)
		if v.Shared && !slices.Contains(names, name) &&
			slices.ContainsFunc(t.Cells, func(c *cells.Cell) bool { return c.Recorded && !c.Has(v.Measure) }) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{markup.Listed(names, "and") + ": of the computed runs only."}
}

func (t Table) entries(c *cells.Cell, v ValueColumn, split bool) (entries []sheet.Entry) {
	bold := c != nil && c.Best && v.Value == t.Bold.Value && !v.Shared
	add := func(text string, bold bool) {
		entries = append(entries, sheet.Entry{
			Text: cmp.Or(text, markup.Dash), Numeric: text != "" && !v.Conclusion, Bold: text != "" && bold,
		})
	}
	if !split {
		add(t.CellText(c, v.Measure), bold)
		return entries
	}
	for _, of := range t.parts(v.Measure) {
		add(t.partText(c, of), bold && !of.spread)
	}
	return entries
}

// head has a level for each column key, one for the values if there are several, and one for a value's
// numbers where they are split.
func (t Table) head(columns []ValueColumn, split bool, marks notes.Marks) [][]sheet.Heading {
	head, places := make([][]sheet.Heading, len(t.ColumnKeys)), make([]string, len(t.ColumnKeys))
	var values, numbers []sheet.Heading
	for _, v := range columns {
		parts, align := t.parts(v.Measure), sheet.Decimal
		if !split || v.Conclusion {
			parts, align = parts[:1], sheet.Centre
		}
		for depth, k := range t.ColumnKeys {
			at, h := t.Columns[v.From], sheet.Heading{Span: len(parts), Align: align}
			place := at.Place(v.Keys[:min(depth+1, len(v.Keys))])
			if depth < len(v.Keys) {
				if place, h.Text = place+"/", t.Phrase(k, at[k]); depth == len(t.ColumnKeys)-1 {
					h.Text += marks.Columns[v.From]
				}
			}
			if last := len(head[depth]) - 1; last >= 0 && place == places[depth] {
				head[depth][last].Span += h.Span
			} else {
				head[depth], places[depth] = append(head[depth], h), place
			}
		}
		name := v.Value
		if name == "kl" {
			name = v.Title
		}
		values = append(values, sheet.Heading{Text: cmp.Or(t.Names[v.Value], name) + v.Unit(), Span: len(parts), Align: align})
		for _, of := range parts {
			numbers = append(numbers, sheet.Heading{Text: t.partHeading(of), Span: 1, Align: align})
		}
	}
	if len(t.Measures) > 1 || len(head) == 0 && len(numbers) == len(values) {
		head = append(head, values)
	}
	if len(numbers) > len(values) {
		head = append(head, numbers)
	}
	for depth := range head {
		stubs := make([]sheet.Heading, len(t.RowKeys))
		for i, k := range t.RowKeys {
			if stubs[i] = (sheet.Heading{Span: 1, Align: sheet.Left}); k.Numeric() {
				stubs[i].Align = sheet.Right
			}
			if depth == len(head)-1 {
				stubs[i].Text = t.Heading(k)
			}
		}
		head[depth] = append(stubs, head[depth]...)
	}
	return head
}

// partHeading returns what stands over one number, where a value's numbers are split.
func (t Table) partHeading(of part) string {
	switch {
	case of.spread:
		return "± " + t.Spread
	case len(t.Measures) == 1 || len(of.measure.Quantities) > 1:
		return cmp.Or(t.Names[of.Name], of.Name)
	case t.HasSpread() && !of.measure.Conclusion:
		return "mean"
	}
	return ""
}
