package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// A part is one number of a cell: a quantity's mean, or its spread.
type part struct {
	quantity int
	spread   bool
}

func (p *pivot) parts() (parts []part) {
	for i := range p.quantities {
		if parts = append(parts, part{i, false}); p.hasSpread() {
			parts = append(parts, part{i, true})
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

// number returns NaN where the cell or its spread does not exist.
func (c *cell) number(of part) float64 {
	switch {
	case c == nil:
		return math.NaN()
	case of.spread:
		return c.spreads[of.quantity]
	}
	return c.means[of.quantity]
}

// partText returns a rounded number, or nothing where there is none.
func (t *Table) partText(c *cell, of part) string {
	switch x := c.number(of); {
	case math.IsNaN(x):
		return ""
	case !of.spread:
		return t.pivot.quantities[of.quantity].print(x, t.options.Digits)
	default:
		return printLike(t.partText(c, part{of.quantity, false}), x)
	}
}

// printLike writes a spread to the last digit of its printed mean, so that rounding noise shows as 0.
func printLike(mean string, spread float64) string {
	digits, power, scientific := strings.Cut(mean, "e")
	_, decimals, _ := strings.Cut(digits, ".")
	if !scientific {
		return strconv.FormatFloat(spread, 'f', len(decimals), 64)
	}
	if unit, _ := strconv.ParseFloat("1e"+power, 64); spread < unit {
		return strconv.FormatFloat(spread/unit, 'f', len(decimals), 64) + "e" + power
	}
	return strconv.FormatFloat(spread, 'e', len(decimals), 64)
}

func (t *Table) cellText(c *cell) string {
	var numbers []string
	for i := range c.means {
		numbers = append(numbers, strings.TrimSuffix(t.partText(c, part{i, false})+" ± "+t.partText(c, part{i, true}), " ± "))
	}
	if len(numbers) == 1 {
		return numbers[0]
	}
	return "[" + strings.Join(numbers, ", ") + "]"
}

func (t *Table) notes(m marks, format Format) []string {
	p := t.pivot
	notes := append([]string{p.summary(t.wording, p.rounded)}, p.poolingNotes("cell")...)
	if t.options.Bold {
		note := "In bold: the " + p.best
		if format == Text {
			note = "Starred: the " + p.best
		}
		if p.bound && !p.caveats.proven() {
			note += " of those that prove their δ"
		}
		notes = append(notes, note+".")
	}
	return slices.Concat(notes, p.selectionNotes(), m.notes)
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
			e := sheet.Entry{Numeric: !repeated && (k == keyDelta || k == keyKL)}
			if !repeated {
				e.Text = t.wording.label(k, at[k])
			}
			if depth == len(p.rowKeys)-1 {
				e.Marks = m.rows[i]
			}
			if depth == len(p.rowKeys)-2 && !repeated && i > 0 {
				s.Blocks = append(s.Blocks, i)
			}
			row = append(row, e)
		}
		for _, c := range p.cells[i] {
			row = append(row, t.entries(c, split, m.cells[c])...)
		}
		s.Body = append(s.Body, row)
	}
	return s
}

func (t *Table) entries(c *cell, split bool, marks string) []sheet.Entry {
	entries := []sheet.Entry{{Text: "–"}}
	if split {
		entries = nil
		for _, of := range t.pivot.parts() {
			text := t.partText(c, of)
			entries = append(entries, sheet.Entry{Text: text, Numeric: text != "", Bold: text != "" && c.best && !of.spread})
			if text == "" {
				entries[len(entries)-1].Text = "–"
			}
		}
	} else if c != nil {
		entries[0] = sheet.Entry{Text: t.cellText(c), Numeric: true, Bold: c.best}
	}
	entries[len(entries)-1].Marks = marks
	return entries
}

// head has a level for each column key, and one for a cell's numbers where they are split.
func (t *Table) head(split bool, m marks) (head [][]sheet.Heading) {
	p, span, align := t.pivot, 1, sheet.Centre
	if split {
		span, align = len(p.parts()), sheet.Decimal
	}
	for depth, k := range p.columnKeys {
		var level []sheet.Heading
		for j, at := range p.columns {
			if j > 0 && compareBy(p.columnKeys[:depth+1])(at, p.columns[j-1]) == 0 {
				level[len(level)-1].Span += span
				continue
			}
			level = append(level, sheet.Heading{Text: t.wording.phrase(k, at[k]), Span: span, Align: align})
			if depth == len(p.columnKeys)-1 {
				level[j].Text += spaced(m.columns[j])
			}
		}
		head = append(head, level)
	}
	if span > 1 || len(head) == 0 {
		var level []sheet.Heading
		for range p.columns {
			for _, of := range p.parts()[:span] {
				h := sheet.Heading{Text: p.name(of), Span: 1, Align: align}
				if of.spread {
					h.Text = "± " + string(p.spread)
				} else if !split {
					h.Text = string(p.value)
				}
				level = append(level, h)
			}
		}
		head = append(head, level)
	}
	for depth := range head {
		stubs := make([]sheet.Heading, len(p.rowKeys))
		for i, k := range p.rowKeys {
			stubs[i] = sheet.Heading{Span: 1, Align: k.align()}
			if depth == len(head)-1 {
				stubs[i].Text = k.heading()
			}
		}
		head[depth] = append(stubs, head[depth]...)
	}
	return head
}

// spaced keeps marks apart from a label that may end in an exponent.
func spaced(marks string) string {
	if marks == "" {
		return ""
	}
	return " " + marks
}
