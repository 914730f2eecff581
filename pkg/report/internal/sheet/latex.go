package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

// A LaTeXStyle holds the choices that only LaTeX has.
type LaTeXStyle struct {
	Label                       string
	Longtable, Standalone, Math bool
}

// A document's own settings must not round an end back inward.
const siunitxSetup = `\sisetup{round-mode=none, group-digits=false, exponent-mode=input, mode=math, reset-math-version=false, table-align-exponent=false, table-align-text-after=false}`

// The table is measured in a box, so that its notes get its width. If it is too wide and graphicx is loaded, it shrinks.
const (
	beforeTabular = `\ifdefined\coinbetbox\else\newsavebox{\coinbetbox}\fi
\begin{lrbox}{\coinbetbox}
`
	afterTabular = `\end{lrbox}%
\ifdim\wd\coinbetbox>\linewidth\ifdefined\resizebox\sbox{\coinbetbox}{\resizebox{\linewidth}{!}{\usebox{\coinbetbox}}}\fi\fi
\noindent\begin{minipage}{\ifdim\wd\coinbetbox>0.6\linewidth\wd\coinbetbox\else0.6\linewidth\fi}
\centerline{\usebox{\coinbetbox}}
`
	rowsOnAPage = 45
)

// LaTeX returns the sheet as a booktabs table. With a caption or a label it is a float.
func (s Sheet) LaTeX(style LaTeXStyle) string {
	escape, packages := tex.Escaper(style.Math), []string{"booktabs"}
	var caption, setup, notes string
	if s.Caption != "" || style.Label != "" {
		caption = `\caption{` + escape(s.Caption) + `}`
	}
	if style.Label != "" {
		caption += `\label{` + style.Label + `}`
	}
	if slices.ContainsFunc(s.columns(), func(h Heading) bool { return h.Align == Decimal }) {
		setup, packages = siunitxSetup+"%\n", append(packages, "siunitx")
	}
	for _, note := range s.Notes {
		notes += escape(note) + "\\par\n"
	}
	if notes != "" {
		notes = "\\smallskip\\footnotesize\\raggedright\n" + notes
	}
	head, body := "\\toprule\n"+s.latexHead(escape)+"\\midrule\n", s.latexBody(escape)

	var table string
	if style.Longtable || style.Standalone && len(s.Body) > rowsOnAPage {
		if packages = append(packages, "longtable"); caption != "" {
			caption += "\\\\\n"
		}
		table = fmt.Sprintf("\\begingroup\n%s\\begin{longtable}{%s}\n%s%s%s\\endfirsthead\n%[5]s\\endhead\n\\bottomrule\n\\endfoot\n%s\\end{longtable}\n%s\\endgroup\n",
			setup, s.latexColumns(), s.killedRow(escape), caption, head, body, notes)
	} else {
		table = fmt.Sprintf("%s%s\\begin{tabular}{%s}\n%s%s\\bottomrule\n\\end{tabular}\n%s%s\\end{minipage}\n",
			beforeTabular, setup, s.latexColumns(), head, body, afterTabular, notes)
		if caption != "" {
			table = "\\begin{table}[htbp]\n\\centering\n" + caption + "\n\\smallskip\n" + table + "\\end{table}\n"
		}
	}
	if style.Standalone {
		return tex.Comment(s.Comments...) + tex.Document(append(packages, "graphicx"), max(460, s.estimatedWidth()), 800, "\\centering\n"+table)
	}
	return tex.Comment(s.Comments...) + tex.Comment(`needs \usepackage{`+strings.Join(packages, ",")+`}`) + table
}

// estimatedWidth is in points, and generous for type of 10pt.
func (s Sheet) estimatedWidth() (width float64) {
	letters := make([]int, len(s.columns()))
	for j, e := range s.longestEntries() {
		letters[j] = e.length()
	}
	for _, level := range s.Head {
		j := 0
		for _, h := range level {
			for range h.Span {
				letters[j] = max(letters[j], utf8.RuneCountInString(h.Text)/h.Span+1)
				j++
			}
		}
	}
	for _, count := range letters {
		width += 5.6*float64(count) + 12
	}
	return width
}

// killedRow is measured but not printed. It lets longtable fit its head to the body in the first run.
func (s Sheet) killedRow(escape func(string) string) string {
	var cells []string
	for _, e := range s.longestEntries() {
		cells = append(cells, `\multicolumn{1}{c}{`+latexEntry(e, Centre, escape)+`}`) // siunitx would swallow \kill
	}
	return strings.Join(cells, " & ") + " \\kill\n"
}

func (s Sheet) longestEntries() []Entry {
	longest := make([]Entry, len(s.columns()))
	for _, row := range s.Body {
		for j, e := range row {
			if e.length() > longest[j].length() {
				longest[j] = e
			}
		}
	}
	return longest
}

func (e Entry) length() int {
	length := utf8.RuneCountInString(e.Text)
	if e.Bold {
		length += length/8 + 1
	}
	return length
}

func (s Sheet) latexColumns() (columns string) {
	for j, h := range s.columns() {
		if columns += string(h.Align); h.Align == Decimal {
			columns += "[table-format=" + s.decimalFormat(j) + "]"
		}
	}
	return columns
}

// decimalFormat tells siunitx how much room the numbers of a column take.
func (s Sheet) decimalFormat(column int) string {
	sign, whole, decimals, exponent := "", 1, 0, 0
	for _, row := range s.Body {
		if e := row[column]; isDecimal(e) {
			digits, power, _ := strings.Cut(e.Text, "e")
			if unsigned, negative := strings.CutPrefix(digits, "-"); negative {
				sign, digits = "-", unsigned
			}
			before, after, _ := strings.Cut(digits, ".")
			whole, decimals, exponent = max(whole, len(before)), max(decimals, len(after)), max(exponent, len(strings.TrimLeft(power, "+-0")))
		}
	}
	if exponent > 0 {
		return fmt.Sprintf("%s%d.%de-%d", sign, whole, decimals, exponent)
	}
	return fmt.Sprintf("%s%d.%d", sign, whole, decimals)
}

func isDecimal(e Entry) bool { return e.Numeric && !strings.ContainsAny(e.Text, "IN") }

func (s Sheet) latexHead(escape func(string) string) string {
	var out strings.Builder
	for _, level := range s.Head[:len(s.Head)-1] {
		var cells []string
		rules, column := "", 1
		for _, h := range level {
			cells = append(cells, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, h.Span, escape(h.Text)))
			if h.Text != "" {
				rules += fmt.Sprintf(`\cmidrule(lr){%d-%d}`, column, column+h.Span-1)
			}
			column += h.Span
		}
		out.WriteString(strings.Join(cells, " & ") + " \\\\\n" + rules + "\n")
	}
	var cells []string
	for _, h := range s.columns() {
		text := escape(h.Text)
		if h.Text == "n" || h.Text == "m" {
			text = "$" + text + "$"
		}
		if h.Align == Decimal {
			text = "{" + text + "}"
		}
		cells = append(cells, text)
	}
	return out.String() + strings.Join(cells, " & ") + " \\\\\n"
}

func (s Sheet) latexBody(escape func(string) string) string {
	var out strings.Builder
	for i, row := range s.Body {
		if _, begins := slices.BinarySearch(s.Blocks, i); begins {
			out.WriteString("\\addlinespace\n")
		}
		cells := make([]string, len(row))
		for j, e := range row {
			cells[j] = latexEntry(e, s.columns()[j].Align, escape)
		}
		out.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	return out.String()
}

func latexEntry(e Entry, align Align, escape func(string) string) string {
	marks := ""
	if e.Marks != "" {
		marks = `\rlap{\,` + tex.Escape(e.Marks) + `}`
	}
	text := escape(e.Text)
	switch {
	case align == Decimal && isDecimal(e):
		if text = e.Text; e.Bold {
			text = `\boldmath ` + text
		}
		if marks != "" {
			text += "{" + marks + "}"
		}
		return text
	case e.Numeric && e.Bold:
		text = `\textbf{\boldmath$` + Math(e.Text) + `$}`
	case e.Numeric:
		text = "$" + Math(e.Text) + "$"
	}
	// siunitx would try to read anything unbraced as a number.
	if align == Decimal {
		return "{" + text + marks + "}"
	}
	return text + marks
}

var (
	exponent  = regexp.MustCompile(`e\+?(-?)0*(\d+)`)
	mathWords = strings.NewReplacer("±", `\pm`, "+Inf", `\infty`, "Inf", `\infty`, "NaN", `\mathrm{NaN}`)
)

// Math returns the text of a numeric entry for LaTeX's math mode.
func Math(numeric string) string {
	return mathWords.Replace(exponent.ReplaceAllString(numeric, `{\times}10^{$1$2}`))
}
