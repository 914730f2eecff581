// Package layout writes a grid as a table: as a sheet for readers, as CSV or JSON for programs, or as LaTeX macros.
package layout

import (
	"io"
	"math"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/notes"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// A Table is a labelled grid, with the choices by which it is written. Those are as in report.TableOptions.
type Table struct {
	notes.Words
	Style                   sheet.LaTeXStyle
	Caption, Command, Macro string
	NoNotes, Siunitx        bool
	// Bold is the zero value if no cell is marked.
	Bold cells.Contest
	// shift moves each computed number by so many times its tolerance. Only Compare sets it.
	shift float64
}

// Write writes the table in a format, as the command line names it.
func (t Table) Write(w io.Writer, format string) (err error) {
	var text string
	switch format {
	case "csv":
		return t.writeCSV(w)
	case "json":
		return t.writeJSON(w)
	case "macros":
		text, err = t.macros()
	case "latex":
		text = t.sheet(format).LaTeX(t.Style)
	case "markdown":
		text = t.sheet(format).Markdown()
	case "html":
		text = t.sheet(format).HTML(t.Style.Standalone)
	case "text":
		text = t.sheet(format).Text()
	default:
		err = notice.Refuse("wrong-format", "a table cannot be written as %q: use csv, latex, markdown, html, json or text", format)
	}
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// A part is one entry of a value: the mean of one of its quantities, that mean's spread, or a conclusion.
type part struct {
	cells.Quantity
	measure cells.Measure
	spread  bool
}

func (t Table) parts(m cells.Measure) (parts []part) {
	for _, q := range m.Quantities {
		if parts = append(parts, part{q, m, false}); t.HasSpread() && !m.Conclusion {
			parts = append(parts, part{q, m, true})
		}
	}
	return parts
}

// partName is the part's name for programs, such as upper_se.
func (t Table) partName(of part) string {
	if of.spread {
		return of.Name + "_" + t.Spread
	}
	return of.Name
}

// number returns a part, or NaN where it does not exist.
func (t Table) number(c *cells.Cell, of part) float64 {
	if c == nil || of.measure.Conclusion {
		return math.NaN()
	}
	s := c.Stat(of.Quantity)
	if of.spread {
		return max(0, s.Spread+2*t.shift*s.Tolerance) // moving each number by e moves their deviation by at most √2·e
	}
	return s.Mean + t.shift*s.Tolerance
}

// partText returns a rounded number or a conclusion, or nothing where there is none.
func (t Table) partText(c *cells.Cell, of part) string {
	switch x := t.number(c, of); {
	case c != nil && of.measure.Conclusion:
		return c.Conclusions[of.Name]
	case math.IsNaN(x):
		return ""
	case of.spread:
		return printLike(t.partText(c, part{of.Quantity, of.measure, false}), InUnit(of.measure, x))
	case of.measure.Percent:
		return timesHundred(rounded(of.Quantity, x, of.measure.Digits+2, c.Typed(x)))
	default:
		return rounded(of.Quantity, x, of.measure.Digits, c.Typed(x))
	}
}

// CellText returns all that a cell shows of a value.
func (t Table) CellText(c *cells.Cell, m cells.Measure) string {
	var texts []string
	for _, of := range t.parts(m) {
		if text := t.partText(c, of); text != "" && of.spread {
			texts[len(texts)-1] += " ± " + text
		} else if text != "" {
			texts = append(texts, text)
		}
	}
	if len(texts) > 1 {
		return "[" + strings.Join(texts, ", ") + "]"
	}
	return strings.Join(texts, "")
}
