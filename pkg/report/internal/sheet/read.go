package sheet

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// The functions here read back what this package wrote, in this or an earlier release, as far as it takes to
// compare two files: the headings, the entries, and which columns hold labels. Markup is dropped, not undone.

var (
	latexColumnList = regexp.MustCompile(`\\begin\{(?:tabular|longtable)\}\{(.*)\}`)
	latexOptions    = regexp.MustCompile(`\[[^\]]*\]`)
	latexSpan       = regexp.MustCompile(`^\\multicolumn\{(\d+)\}\{c\}\{(.*)\}$`)
	latexRules      = regexp.MustCompile(`\\cmidrule\(lr\)\{\d+-\d+\}|\\addlinespace|\\toprule|\\endfoot`)
	latexRaised     = regexp.MustCompile(`\\textsuperscript\{([^{}]*)\}`)
	latexPower      = regexp.MustCompile(`\{\\times\}10\^\{(-?\d+)\}`)
	latexComment    = regexp.MustCompile(`(?m)(^|[^\\])%.*`)
	latexMarkup     = strings.NewReplacer(
		`\pm`, "±", `\infty`, "Inf", `\textendash`, "–", `\boldmath`, "", `\textbf`, "", `\rlap`, "", `\,`, "",
		`\kern0pt`, "", `\_`, "_", `\%`, "%", `\#`, "#", `\$`, "$", `\{`, "{", `\}`, "}", "{", "", "}", "", "$", "")
)

// LaTeXText returns LaTeX that this package wrote as nearly plain text, with its numbers as Go writes them.
func LaTeXText(latex string) string {
	latex = latexRaised.ReplaceAllStringFunc(latexPower.ReplaceAllString(latex, "e$1"), func(raised string) string {
		return markup.Raise(strings.ReplaceAll(latexRaised.FindStringSubmatch(raised)[1], "$", ""))
	})
	return strings.TrimSpace(latexMarkup.Replace(latex))
}

// ReadLaTeX returns the last table of a document.
func ReadLaTeX(text string) (s Sheet) {
	text = latexComment.ReplaceAllString(text, "$1")
	starts := latexColumnList.FindAllStringSubmatchIndex(text, -1)
	if starts == nil {
		return s
	}
	last := starts[len(starts)-1]
	aligns := latexOptions.ReplaceAllString(text[last[2]:last[3]], "")
	_, head, _ := strings.Cut(text[last[1]:], `\toprule`)
	head, body, _ := strings.Cut(head, `\midrule`)
	if _, afterFoot, long := strings.Cut(body, `\endfoot`); long {
		body, _, _ = strings.Cut(afterFoot, `\end{longtable}`)
	}
	body, _, _ = strings.Cut(body, `\bottomrule`)
	for _, row := range latexRows(head) {
		var level []Heading
		for j, cell := range row {
			h := Heading{Text: cell, Span: 1, Align: Align(aligns[min(j, len(aligns)):min(j+1, len(aligns))])}
			if match := latexSpan.FindStringSubmatch(cell); match != nil {
				h.Text, h.Span = match[2], span(match[1])
			}
			h.Text = LaTeXText(h.Text)
			level = append(level, h)
		}
		s.Head = append(s.Head, level)
	}
	for _, row := range latexRows(body) {
		s.addRow(row, LaTeXText)
	}
	return s
}

func span(digits string) int {
	count, _ := strconv.Atoi(digits) // no span is one column
	return min(max(count, 1), 1<<20)
}

func latexRows(text string) (rows [][]string) {
	text = strings.ReplaceAll(latexRules.ReplaceAllString(text, ""), `\&`, "\x00")
	for line := range strings.SplitSeq(text, `\\`) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		cells := strings.Split(line, "&")
		for j, cell := range cells {
			cells[j] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "&"))
		}
		rows = append(rows, cells)
	}
	return rows
}

func (s *Sheet) addRow(cells []string, plain func(string) string) {
	row := make([]Entry, len(cells))
	for j, cell := range cells {
		row[j].Text = plain(cell)
	}
	s.Body = append(s.Body, row)
}

var markdownMarkup = regexp.MustCompile(`\*\*|\\(.)`)

// ReadMarkdown returns the pipe table of a document.
func ReadMarkdown(text string) (s Sheet) {
	plain := func(cell string) string {
		return html.UnescapeString(strings.TrimSpace(markdownMarkup.ReplaceAllString(cell, "$1")))
	}
	var rows [][]string
	for line := range strings.Lines(strings.NewReplacer(`\\`, `\\`, `\|`, "&#124;").Replace(text)) {
		if line = strings.TrimSpace(line); len(line) > 1 && line[0] == '|' {
			rows = append(rows, strings.Split(strings.TrimSuffix(line[1:], "|"), "|"))
		}
	}
	if len(rows) < 2 || len(rows[0]) != len(rows[1]) {
		return s
	}
	s.Head = [][]Heading{nil}
	for j, cell := range rows[0] {
		h := Heading{Text: plain(cell), Span: 1, Align: Left}
		if rule := strings.TrimSpace(rows[1][j]); strings.HasPrefix(rule, ":") && strings.HasSuffix(rule, ":") {
			h.Align = Centre
		}
		s.Head[0] = append(s.Head[0], h)
	}
	for _, row := range rows[2:] {
		s.addRow(row, plain)
	}
	return s
}

var (
	htmlRow    = regexp.MustCompile(`(?s)<tr>(.*?)</tr>`)
	htmlCell   = regexp.MustCompile(`(?s)<t([hd])(?: colspan="(\d+)")?([^>]*)>(.*?)</t[hd]>`)
	htmlRaised = regexp.MustCompile(`<sup>(.*?)</sup>`)
	htmlTag    = regexp.MustCompile(`<[^>]*>`)
)

// ReadHTML returns the table of a page.
func ReadHTML(text string) (s Sheet) {
	plain := func(cell string) string {
		cell = htmlRaised.ReplaceAllStringFunc(cell, func(raised string) string {
			return markup.Raise(html.UnescapeString(htmlRaised.FindStringSubmatch(raised)[1]))
		})
		return html.UnescapeString(htmlTag.ReplaceAllString(cell, ""))
	}
	for _, row := range htmlRow.FindAllStringSubmatch(text, -1) {
		var level []Heading
		var cells []string
		for _, cell := range htmlCell.FindAllStringSubmatch(row[1], -1) {
			h := Heading{Text: plain(cell[4]), Span: span(cell[2]), Align: Left}
			if strings.Contains(cell[3], cssAlign[Centre]) {
				h.Align = Centre
			}
			if cell[1] == "h" {
				level = append(level, h)
			} else {
				cells = append(cells, cell[4])
			}
		}
		if level != nil {
			s.Head = append(s.Head, level)
		} else {
			s.addRow(cells, plain)
		}
	}
	return s
}

// A Place is an entry with the labels of its row and column.
type Place struct{ Name, Text string }

// footnoteMarks start with a letter, unlike an exponent.
var footnoteMarks = regexp.MustCompile(markup.Raise(" ?[abcdefghijklmnop][abcdefghijklmnop0123456789]*"))

// Places returns the entries that hold values, without their marks. Those are in the centred and decimal columns.
func (s Sheet) Places() (places []Place) {
	if len(s.Head) == 0 {
		return nil
	}
	bare := func(text string) string {
		return strings.TrimSpace(strings.TrimSuffix(footnoteMarks.ReplaceAllString(text, ""), "–"))
	}
	columns := s.flatHead()
	labels := slices.IndexFunc(s.columns(), func(h Heading) bool { return h.Align == Centre || h.Align == Decimal })
	if labels < 0 {
		return nil
	}
	above := make([]string, labels)
	for _, row := range s.Body {
		// An outer label is printed only where it changes.
		repeated := true
		for j, e := range row {
			if j < labels {
				if repeated = repeated && e.Text == ""; !repeated {
					above[j] = bare(e.Text)
				}
			} else if bare(e.Text) != "" {
				column := "beyond the last column"
				if j < len(columns) {
					column = columns[j]
				}
				places = append(places, Place{PlaceName(append(slices.Clone(above), bare(column))), bare(e.Text)})
			}
		}
	}
	return places
}

// PlaceName joins the labels of a row and a column.
func PlaceName(labels []string) string {
	return strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), " / ")
}
