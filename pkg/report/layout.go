package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// A part is one number of a value: the mean of one of its quantities, or the spread.
type part struct {
	measure
	// quantity is an index into the pivot's quantities.
	quantity int
	spread   bool
}

func (p *pivot) parts(m measure) (parts []part) {
	for i := range m.quantities {
		if parts = append(parts, part{m, m.first + i, false}); p.hasSpread() {
			parts = append(parts, part{m, m.first + i, true})
		}
	}
	return parts
}

// name is the part's name for programs, such as upper_se.
func (p *pivot) name(of part) string {
	if of.spread {
		return p.quantities[of.quantity].name + "_" + string(p.spread)
	}
	return p.quantities[of.quantity].name
}

// number returns a part as a fraction, or NaN where it does not exist.
func (t *Table) number(c *cell, of part) float64 {
	if c == nil {
		return math.NaN()
	}
	s, shift := c.stats[of.quantity], t.shift*c.tolerances[of.quantity]
	if of.spread {
		return max(0, s.spread+2*shift) // moving each number by e moves their deviation by at most √2·e
	}
	return s.mean + shift
}

// partText returns a rounded number, or nothing where there is none.
func (t *Table) partText(c *cell, of part) string {
	x := t.number(c, of)
	switch {
	case math.IsNaN(x):
		return ""
	case !of.spread:
		return t.pivot.quantities[of.quantity].text(x, of.digits, of.percent, c.recorded)
	case of.percent:
		x = inPercent(x)
	}
	return printLike(t.partText(c, part{of.measure, of.quantity, false}), x)
}

func (t *Table) cellText(c *cell, m measure) string {
	var numbers []string
	for i := range m.quantities {
		mean, spread := t.partText(c, part{m, m.first + i, false}), t.partText(c, part{m, m.first + i, true})
		numbers = append(numbers, strings.TrimSuffix(mean+" ± "+spread, " ± "))
	}
	if len(numbers) == 1 {
		return numbers[0]
	}
	return "[" + strings.Join(numbers, ", ") + "]"
}

func (t *Table) notes(m marks, format Format) []string {
	p := t.pivot
	notes := slices.Concat(p.summary(t.labels, true), p.poolingNotes(t.labels, "cell"), t.sharingNotes())
	if t.options.Bold {
		note := "In bold: the " + t.bold.best
		if format == Text {
			note = "Starred: the " + t.bold.best
		}
		if len(p.measures) > 1 {
			note += " " + cmp.Or(t.labels.names[string(t.bold.value)], t.bold.title)
		}
		if t.bold.bound && !p.caveats.proven() {
			note += " of those that prove their δ"
		}
		notes = append(notes, note+".")
	}
	return slices.Concat(notes, p.selectionNotes(), m.notes)
}

// sharingNotes keep a reader from crediting a recorded run with a shared value that it does not state.
func (t *Table) sharingNotes() []string {
	var names []string
	for _, v := range t.columns {
		name := cmp.Or(t.labels.names[string(v.value)], v.title)
		t.pivot.each(func(_, _ int, c *cell) {
			if v.shared && c.recorded && !c.has(v.measure) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		})
	}
	if len(names) == 0 {
		return nil
	}
	return []string{listed(names, "and") + ": of the computed runs only."}
}

// sheet sets the table for readers. Split for siunitx, each number has a column of its own.
func (t *Table) sheet(format Format) sheet.Sheet {
	p, m, split := t.pivot, t.pivot.marks(false), t.options.Siunitx && format == LaTeX
	s := sheet.Sheet{Head: t.head(split, m), Notes: t.notes(m, format), Comments: p.comments(t.options.Command)}
	for i, at := range p.rows {
		var row []sheet.Entry
		// An outer key is printed where it changes.
		repeated := i > 0
		for depth, k := range p.rowKeys {
			repeated = repeated && at[k] == p.rows[i-1][k]
			var e sheet.Entry
			if !repeated {
				e = t.labels.entry(k, at[k])
			}
			if depth == len(p.rowKeys)-1 {
				e.Marks = m.rows[i]
			}
			if depth == len(p.rowKeys)-2 && !repeated && i > 0 {
				s.Blocks = append(s.Blocks, i)
			}
			row = append(row, e)
		}
		marked := map[*cell]bool{}
		for _, v := range t.columns {
			c := v.cell(p.cells[i])
			row = append(row, t.entries(c, v, split)...)
			if !marked[c] && !v.shared {
				row[len(row)-1].Marks, marked[c] = m.cells[c], true
			}
		}
		s.Body = append(s.Body, row)
	}
	return s
}

func (t *Table) entries(c *cell, v valueColumn, split bool) (entries []sheet.Entry) {
	bold := c != nil && c.best && v.value == t.bold.value && !v.shared
	switch {
	case split:
		for _, of := range t.pivot.parts(v.measure) {
			text := t.partText(c, of)
			entries = append(entries, sheet.Entry{
				Text: cmp.Or(text, dash), Numeric: text != "", Bold: text != "" && bold && !of.spread,
			})
		}
		return entries
	case c == nil:
		return []sheet.Entry{{Text: dash}}
	}
	return []sheet.Entry{{Text: t.cellText(c, v.measure), Numeric: true, Bold: bold}}
}

// head has a level for each column key, one for the values if there are several, and one for a value's
// numbers where they are split.
func (t *Table) head(split bool, m marks) (head [][]sheet.Heading) {
	p, align, widest := t.pivot, sheet.Centre, 1
	span := func(valueColumn) int { return 1 }
	if split {
		align, span = sheet.Decimal, func(v valueColumn) int { return len(p.parts(v.measure)) }
	}
	for depth, k := range p.columnKeys {
		var level []sheet.Heading
		var above string
		for _, v := range t.columns {
			at, h := p.columns[v.from], sheet.Heading{Span: span(v), Align: align}
			place := at.place(v.keys[:min(depth+1, len(v.keys))])
			if depth < len(v.keys) {
				place, h.Text = place+"/", t.labels.phrase(k, at[k])
				if depth == len(p.columnKeys)-1 {
					h.Text += spaced(m.columns[v.from])
				}
			}
			if len(level) > 0 && place == above {
				level[len(level)-1].Span += h.Span
			} else {
				level, above = append(level, h), place
			}
		}
		head = append(head, level)
	}
	var values, numbers []sheet.Heading
	for _, v := range t.columns {
		values = append(values, sheet.Heading{Text: t.labels.valueHeading(v.measure), Span: span(v), Align: align})
		widest = max(widest, span(v))
		for _, of := range p.parts(v.measure)[:span(v)] {
			numbers = append(numbers, sheet.Heading{Text: t.partHeading(of), Span: 1, Align: align})
		}
	}
	if len(p.measures) > 1 || len(head) == 0 && widest == 1 {
		head = append(head, values)
	}
	if widest > 1 {
		head = append(head, numbers)
	}
	for depth := range head {
		stubs := make([]sheet.Heading, len(p.rowKeys))
		for i, k := range p.rowKeys {
			stubs[i] = sheet.Heading{Span: 1, Align: k.align()}
			if depth == len(head)-1 {
				stubs[i].Text = t.labels.heading(k)
			}
		}
		head[depth] = append(stubs, head[depth]...)
	}
	return head
}

// partHeading returns what stands over one number, where a value's numbers are split.
func (t *Table) partHeading(of part) string {
	switch p := t.pivot; {
	case of.spread:
		return "± " + string(p.spread)
	case len(p.measures) == 1 || len(of.quantities) > 1:
		return cmp.Or(t.labels.names[p.name(of)], p.name(of))
	case p.hasSpread():
		return "mean"
	}
	return ""
}
