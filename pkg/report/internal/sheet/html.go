package sheet

import (
	"fmt"
	"html"
	"strings"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

var cssAlign = map[Align]string{Left: "left", Centre: "center", Right: "right"}

const pageStyle = `body{font-family:sans-serif} table{border-collapse:collapse;border-block:2px solid} ` +
	`thead{border-bottom:1px solid} th,td{padding:.25em .7em;white-space:nowrap} caption{padding:.5em}`

// HTML returns the sheet as an element or, if standalone, as a page.
func (s Sheet) HTML(standalone bool) string {
	var out strings.Builder
	if standalone {
		fmt.Fprintf(&out, "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>%s</title>\n<style>%s</style>\n",
			html.EscapeString(s.Caption), pageStyle)
	}
	fmt.Fprintf(&out, "%s<div class=%q>\n<table>\n", s.htmlComments(), texttable.NoMathJax)
	if s.Caption != "" {
		fmt.Fprintf(&out, "<caption>%s</caption>\n", escapeHTML(s.Caption))
	}
	out.WriteString("<thead>\n")
	for _, level := range s.Head {
		out.WriteString("<tr>")
		for _, h := range level {
			span := ""
			if h.Span > 1 {
				span = fmt.Sprintf(` colspan="%d"`, h.Span)
			}
			fmt.Fprintf(&out, `<th%s style="text-align:%s">%s</th>`, span, cssAlign[h.Align], escapeHTML(h.Text))
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</thead>\n<tbody>\n")
	for _, row := range s.Body {
		out.WriteString("<tr>")
		for j, e := range row {
			text := escapeHTML(e.Text)
			if e.Bold {
				text = "<strong>" + text + "</strong>"
			}
			fmt.Fprintf(&out, `<td style="text-align:%s;white-space:nowrap">%s%s</td>`,
				cssAlign[s.columns()[j].Align], text, escapeHTML(e.Marks))
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</tbody>\n</table>\n")
	if s.Notes != "" {
		fmt.Fprintf(&out, "<div><small>%s</small></div>\n", escapeHTML(s.Notes))
	}
	return out.String() + "</div>\n"
}

// escapeHTML writes nothing but ASCII, so that a fragment reads right in a page of any encoding.
func escapeHTML(text string) string {
	var out strings.Builder
	for _, span := range markup.Spans(text) {
		if span.Raised {
			out.WriteString("<sup>")
		}
		for _, r := range html.EscapeString(span.Text) {
			if r < 0x80 {
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, "&#%d;", r)
			}
		}
		if span.Raised {
			out.WriteString("</sup>")
		}
	}
	return out.String()
}

func (s Sheet) htmlComments() (comments string) {
	for _, line := range s.Comments {
		comments += "<!-- " + strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup.OneLine(line)) + " -->\n"
	}
	return comments
}
