package sheet

import (
	"strings"
	"unicode/utf8"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// Text returns the sheet for a terminal. A star stands for bold.
func (s Sheet) Text() string {
	var lines []string
	if s.Caption != "" {
		lines = append(lines, markup.OneLine(s.Caption))
	}
	for _, row := range s.padded(markup.OneLine, "", "*") {
		lines = append(lines, strings.TrimRight(strings.Join(row, "  "), " "))
	}
	if s.Notes != "" {
		lines = append(lines, "", markup.OneLine(s.Notes))
	}
	return strings.Join(lines, "\n") + "\n"
}

// Jupyter and GitHub read $…$ as mathematics, and an entity is text to both.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "$", "&#36;")

// markdownAlign holds the first and last character of the rule under a heading.
var markdownAlign = map[Align]string{Left: ":-", Centre: "::", Right: "-:"}

func escapeMarkdown(text string) string { return markdownEscaper.Replace(markup.OneLine(text)) }

// Markdown returns the sheet as a pipe table.
func (s Sheet) Markdown() string {
	var out strings.Builder
	out.WriteString(s.htmlComments())
	if s.Caption != "" {
		out.WriteString("\nTable: " + escapeMarkdown(s.Caption) + "\n")
	}
	out.WriteString("\n")
	for i, row := range s.padded(escapeMarkdown, "**", "**") {
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i > 0 {
			continue
		}
		for j, h := range s.columns() {
			rule := strings.Repeat("-", utf8.RuneCountInString(row[j]))
			out.WriteString("|" + markdownAlign[h.Align][:1] + rule + markdownAlign[h.Align][1:])
		}
		out.WriteString("|\n")
	}
	if s.Notes != "" {
		out.WriteString("\n" + escapeMarkdown(s.Notes) + "\n")
	}
	return out.String()
}

// padded returns the headings and the body, escaped, with each column of one width.
func (s Sheet) padded(escape func(string) string, boldOn, boldOff string) [][]string {
	rows := [][]string{nil}
	for _, stack := range s.stacks() {
		var texts []string
		for _, h := range stack {
			if h.Text != "" {
				texts = append(texts, escape(h.Text))
			}
		}
		rows[0] = append(rows[0], strings.Join(texts, ", "))
	}
	for _, entries := range s.Body {
		row := make([]string, len(entries))
		for j, e := range entries {
			if row[j] = e.Text; !e.Numeric {
				row[j] = escape(e.Text)
			}
			if e.Bold {
				row[j] = boldOn + row[j] + boldOff
			}
			if e.Marks != "" {
				row[j] += " " + e.Marks
			}
		}
		rows = append(rows, row)
	}
	for j, h := range s.columns() {
		width := 1
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[j]))
		}
		for _, row := range rows {
			if padding := strings.Repeat(" ", width-utf8.RuneCountInString(row[j])); h.Align == Right {
				row[j] = padding + row[j]
			} else {
				row[j] += padding
			}
		}
	}
	return rows
}
