package chart

import (
	"fmt"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

// PGFPlots returns the chart as a tikzpicture or, if standalone, as a document. With math, $…$ in a label is LaTeX.
func (c *Chart) PGFPlots(math, standalone bool) string {
	var out strings.Builder
	escape, p := tex.Escaper(math), c.page()
	out.WriteString("\\begin{tikzpicture}\n\\begin{axis}[\n")
	fmt.Fprintf(&out, "  width=%.0fpt, height=%.0fpt, title={%s},\n", c.Width-8-c.labelWidth, c.Height, escape(c.Title))
	if len(p.title) > 1 {
		fmt.Fprintf(&out, "  title style={text width=%.0fpt, align=flush center},\n", c.Width-50)
	}
	c.X.writeOptions(&out, "x", escape)
	c.Y.writeOptions(&out, "y", escape)
	out.WriteString("  scaled ticks=false, grid=major, grid style={black!10}, tick align=outside, tick pos=left,\n")
	if len(c.X.Categories) > 0 {
		out.WriteString("  xmajorgrids=false, typeset ticklabels with strut,\n")
	}
	if len(c.Y.Categories) > 0 {
		out.WriteString("  typeset ticklabels with strut,\n")
	}
	if c.upright {
		out.WriteString("  xticklabel style={rotate=90, anchor=east},\n")
	}
	out.WriteString("  tick label style={font=\\footnotesize}, xlabel near ticks, ylabel near ticks,\n")
	fmt.Fprintf(&out, "  legend columns=%d, legend cell align=left,\n", max(1, p.legendColumns))
	fmt.Fprintf(&out, "  legend style={at={(0.5,0)}, yshift=-%.0fpt, anchor=north, draw=none, font=\\footnotesize, "+
		"column sep=4pt},\n]\n", 36+p.tickDepth.Points())
	for _, s := range p.legend {
		fmt.Fprintf(&out, "\\addlegendimage{%s}\n\\addlegendentry{{%s}}\n", s.pgfStyle(), escape(s.Legend))
	}
	for _, s := range stacked(c.Shapes) {
		fmt.Fprintf(&out, "\\addplot[%s, forget plot] coordinates {", s.pgfStyle())
		for i, at := range s.Points {
			separator := " "
			if i%4 == 0 {
				separator = "\n  "
			}
			fmt.Fprintf(&out, "%s(%.9g,%.9g)", separator, at.X, at.Y)
		}
		out.WriteString("\n};\n")
	}
	out.WriteString("\\end{axis}\n")
	out.WriteString("\\end{tikzpicture}\n")
	if standalone {
		_, height := p.size()
		body := "\\pgfplotsset{compat=1.16}\n\\centering\n" + out.String()
		return tex.Document([]string{"pgfplots"}, c.Width+40, c.Height+1.3*(height.Points()-c.Height)+30, body)
	}
	return out.String()
}

func (a Axis) writeOptions(out *strings.Builder, name string, escape func(string) string) {
	mode := "normal"
	if a.Log {
		mode = "log"
	}
	var places, labels []string
	for _, t := range a.Ticks {
		places, labels = append(places, fmt.Sprintf("%.9g", t.At)), append(labels, "{"+escape(t.Label)+"}")
	}
	fmt.Fprintf(out, "  %slabel={%s}, %[1]smode=%[3]s, %[1]smin=%.9[4]g, %[1]smax=%.9[5]g,\n",
		name, escape(a.Label), mode, a.Min, a.Max)
	fmt.Fprintf(out, "  %stick={%s},\n  %[1]sticklabels={%[3]s},\n",
		name, strings.Join(places, ","), strings.Join(labels, ","))
}

func (s Shape) pgfStyle() string {
	style := []string{fmt.Sprintf("color={rgb,255:red,%d;green,%d;blue,%d}", s.Color.R, s.Color.G, s.Color.B)}
	if s.Opacity > 0 {
		return fmt.Sprintf("%s, draw=none, fill, fill opacity=%g, area legend", style[0], s.Opacity)
	}
	style = append(style, fmt.Sprintf("line width=%.2gpt", 0.75*s.Weight))
	if len(s.Dashes) > 0 {
		pattern := "dash pattern="
		for i := 0; i < len(s.Dashes); i += 2 {
			pattern += fmt.Sprintf(" on %gpt off %gpt", s.Dashes[i], s.Dashes[i+1])
		}
		style = append(style, pattern)
	}
	if m := s.Marker; m.corners > 0 {
		options, size := "solid", m.radius
		if m.hollow {
			options += ", fill=white"
		}
		if m.turn == 45 {
			size *= 0.7 // TikZ measures a square to its side
		}
		style = append(style, fmt.Sprintf("mark=%s, mark size=%.2gpt, mark options={%s}", m.pgf, 0.9*size, options))
	}
	if s.Unjoined {
		style = append(style, "only marks")
	}
	return strings.Join(style, ", ")
}
