// Package texttable shows rows of text in a terminal or a notebook.
package texttable

import (
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/coinbet/coinbet/internal/numeric/rounding"
)

// A Table is rows of text. Header may be nil.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// String aligns the columns. A control character, which would break a row or steer the terminal, becomes a space.
func (t Table) String() string {
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range append([][]string{t.Header}, t.Rows...) {
		for i, cell := range cells {
			end := "\t"
			if i == len(cells)-1 {
				end = "\n"
			}
			fmt.Fprint(aligned, strings.Map(printable, cell), end)
		}
	}
	_ = aligned.Flush() // a strings.Builder cannot fail
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// NoMathJax holds the classes that keep Jupyter from typesetting $…$ inside an element.
const NoMathJax = "tex2jax_ignore mathjax_ignore"

// HTML returns the table with every cell escaped.
func (t Table) HTML() string {
	var page strings.Builder
	row := func(tag string, cells []string) {
		page.WriteString("<tr>")
		for _, cell := range cells {
			fmt.Fprintf(&page, "<%s>%s</%[1]s>", tag, html.EscapeString(cell))
		}
		page.WriteString("</tr>\n")
	}
	fmt.Fprintf(&page, "<table class=%q>\n", NoMathJax)
	if t.Header != nil {
		page.WriteString("<thead>")
		row("th", t.Header)
		page.WriteString("</thead>\n")
	}
	page.WriteString("<tbody>\n")
	for _, cells := range t.Rows {
		row("td", cells)
	}
	page.WriteString("</tbody>\n</table>\n")
	return page.String()
}

// Figure spells a number to six digits. NaN stands for one that is not stated, and is a dash.
func Figure(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf("%.6g", x)
}

// Count spells a sample size. 0 stands for one that is not stated, and is a dash.
func Count(n int) string {
	if n == 0 {
		return "-"
	}
	return strconv.Itoa(n)
}

// Inert returns text for a CSV cell that a spreadsheet will not run as a formula.
func Inert(text string) string {
	if start := strings.TrimLeftFunc(text, unicode.IsSpace); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}

// Ends spells an interval's ends, rounded outward. Those of a record were typed, and stand as they were:
// the float nearest to 0.13 lies above it, and would round up to 0.130001.
func Ends(lower, upper float64, decimals int, record bool) (string, string) {
	if record {
		return fmt.Sprint(lower), fmt.Sprint(upper)
	}
	return rounding.Down(lower, decimals), rounding.Up(upper, decimals)
}
