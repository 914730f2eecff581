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
	// Wide makes a float span both columns of a two-column paper.
	Wide bool
}

// siunitxSetup turns off each setting by which a paper could change a printed number.
// Versions 3 and 2 of the package spell them differently, and only 3 has the command that is tested for.
// Its name is detokenized, since the package underscore makes _ a command.
// Version 2 sees bold only in an unexpandable command that sets the text's font too.
const siunitxSetup = `\ifcsname\detokenize{siunitx_number_format:nN}\endcsname
\sisetup{round-mode=none, exponent-mode=input, drop-exponent=false, reset-math-version=false,
  table-align-text-after=false}\else
\sisetup{round-mode=off, scientific-notation=false, table-omit-exponent=false,
  detect-weight=true, detect-inline-weight=math, table-align-text-post=false}
\protected\def\boldmath{\fontseries{b}\selectfont\mathversion{bold}}\fi
\sisetup{group-digits=false, mode=math, table-align-exponent=false, table-auto-round=false}%
`

const newBox = `\ifdefined\coinbetbox\else\newsavebox{\coinbetbox}\fi` + "\n"

// A table is measured in a box, so that its notes get its width. If it is too wide and graphicx is loaded, it shrinks.
const (
	beforeTabular = newBox + `\begin{lrbox}{\coinbetbox}` + "\n"
	afterTabular  = `\end{lrbox}%
\ifdim\wd\coinbetbox>\linewidth\ifdefined\resizebox` +
		`\sbox{\coinbetbox}{\resizebox{\linewidth}{!}{\usebox{\coinbetbox}}}\fi\fi
\noindent\begin{minipage}{\ifdim\wd\coinbetbox>0.6\linewidth\wd\coinbetbox\else0.6\linewidth\fi}
\centerline{\usebox{\coinbetbox}}
`
)

// A longtable can neither stand in two columns nor be scaled. So it gets pages of one column, and smaller type
// for as long as \coinbetifwide finds its widest row too wide.
const (
	beforeLongtable = newBox +
		`\def\coinbetresume{}\csname if@twocolumn\endcsname\def\coinbetresume{\twocolumn}\onecolumn\fi
\begingroup
`
	fitLongtable = `\coinbetifwide{\small\setlength{\tabcolsep}{4pt}}%
\coinbetifwide{\footnotesize\setlength{\tabcolsep}{3pt}}%
\coinbetifwide{\scriptsize}\coinbetifwide{\tiny\setlength{\tabcolsep}{2pt}}%
\coinbetifwide{\PackageError{coinbet}{This longtable is too wide even in the smallest type}%
  {Export fewer columns or digits, or swap rows and columns.}}%
`
	afterLongtable = "\\endgroup\n\\coinbetresume\n"
	rowsOnAPage    = 45
)

// latexParts holds the pieces of a table, each as LaTeX.
type latexParts struct{ setup, columns, caption, head, body, notes string }

// LaTeX returns the sheet as a booktabs table. With a caption or a label it is a float.
func (s Sheet) LaTeX(style LaTeXStyle) string {
	escape, packages := tex.Escaper(style.Math), []string{"booktabs"}
	p := latexParts{
		columns: s.latexColumns(),
		head:    "\\toprule\n" + s.latexHead(escape) + "\\midrule\n",
		body:    s.latexBody(escape),
	}
	if s.Caption != "" || style.Label != "" {
		p.caption = `\caption{` + escape(s.Caption) + `}`
	}
	if style.Label != "" {
		p.caption += `\label{` + style.Label + `}`
	}
	if slices.ContainsFunc(s.columns(), func(h Heading) bool { return h.Align == Decimal }) {
		p.setup, packages = siunitxSetup, append(packages, "siunitx")
	}
	if s.Notes != "" {
		p.notes = "\\smallskip\\footnotesize\\raggedright\n" + escape(s.Notes) + "\\par\n"
	}
	table := p.tabular(style.Wide)
	if style.Longtable || style.Standalone && len(s.Body) > rowsOnAPage {
		table, packages = p.longtable(s.widestRow(escape)), append(packages, "longtable")
	}
	switch {
	case style.Standalone:
		return tex.Comment(s.Comments...) +
			tex.Document(append(packages, "graphicx"), max(460, s.estimatedWidth()), 800, "\\centering\n"+table)
	case style.Wide:
		packages = append(packages, "graphicx")
	}
	return tex.Comment(s.Comments...) + tex.Comment(`needs \usepackage{`+strings.Join(packages, ",")+`}`) + table
}

func (p latexParts) tabular(wide bool) string {
	table := beforeTabular + p.setup + `\begin{tabular}{` + p.columns + "}\n" + p.head + p.body +
		"\\bottomrule\n\\end{tabular}\n" + afterTabular + p.notes + "\\end{minipage}\n"
	if p.caption == "" {
		return table
	}
	float := "table"
	if wide {
		float = "table*"
	}
	return fmt.Sprintf("\\begin{%s}[htbp]\n\\centering\n%s\n\\smallskip\n%s\\end{%[1]s}\n", float, p.caption, table)
}

// longtable also sets the widest row with \kill, unseen, so that the head fits the body in LaTeX's first run.
func (p latexParts) longtable(widestRow string) string {
	measure := `\def\coinbetifwide#1{\sbox{\coinbetbox}{\begin{tabular}{` + p.columns + "}\n" + p.head + widestRow +
		"\n" + `\end{tabular}}\ifdim\wd\coinbetbox>\linewidth#1\fi}%` + "\n"
	if p.caption != "" {
		p.caption += "\\\\\n"
	}
	return beforeLongtable + p.setup + measure + fitLongtable +
		`\begin{longtable}{` + p.columns + "}\n" + widestRow + " \\kill\n" +
		p.caption + p.head + "\\endfirsthead\n" + p.head + "\\endhead\n\\bottomrule\n\\endfoot\n" +
		p.body + "\\end{longtable}\n" + p.notes + afterLongtable
}

// estimatedWidth is in points, and generous for type of 10pt.
func (s Sheet) estimatedWidth() (width float64) {
	longest := s.longestEntries()
	for j, stack := range s.stacks() {
		letters := longest[j].length()
		for _, h := range stack {
			letters = max(letters, utf8.RuneCountInString(h.Text)/h.Span+1)
		}
		width += 5.6*float64(letters) + 12
	}
	return width
}

// widestRow returns a row of each column's longest entry.
func (s Sheet) widestRow(escape func(string) string) string {
	var cells []string
	for _, e := range s.longestEntries() {
		cells = append(cells, `\multicolumn{1}{c}{`+latexEntry(e, Centre, escape)+`}`) // siunitx would swallow \kill
	}
	return strings.Join(cells, " & ")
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
			whole, decimals = max(whole, len(before)), max(decimals, len(after))
			exponent = max(exponent, len(strings.TrimLeft(power, "+-0")))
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
