package chart

import (
	"fmt"
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// WriteSVG writes the chart, with a description that is not drawn.
func (c *Chart) WriteSVG(w io.Writer, description string) error {
	p := c.page()
	canvas := &svgCanvas{Canvas: vgsvg.New(p.size())}
	p.draw(canvas)
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg ")
	tag, body, _ := strings.Cut(element, ">")
	parts := strings.Split(body, "<text ")
	for i, label := range canvas.labels {
		position, rest, _ := strings.Cut(parts[i+1], "\n")
		_, rest, _ = strings.Cut(rest, "</text>")
		parts[i+1] = position + label + "</text>" + rest
	}
	_, err := fmt.Fprintf(w, "<svg font-family=\"Liberation Sans,Arial,Helvetica,sans-serif\" %s>\n<desc>%s</desc>%s",
		tag, html.EscapeString(markup.OneLine(description)), strings.Join(parts, "<text "))
	return err
}

// An svgCanvas has gonum place an empty element for each label, and keeps what is to go into it.
// The viewer picks the font, so superscripts must flow with their text, which is held to its width in the layout.
type svgCanvas struct {
	*vgsvg.Canvas
	labels []string
}

func (c *svgCanvas) write(t typeSize, at vg.Point, a anchor, text string) {
	label := fmt.Sprintf(` font-size="%.3g" text-anchor="%s" textLength="%.2f"`,
		t, map[anchor]string{start: "start", middle: "middle", end: "end"}[a], t.width(text))
	label += ` lengthAdjust="spacingAndGlyphs" xml:space="preserve">`
	for i, span := range markup.Spans(text) {
		switch escaped := html.EscapeString(span.Text); {
		case span.Raised:
			label += fmt.Sprintf(`<tspan dy="%.2f" font-size="%.2f">%s</tspan>`, -rise*t, shrink*t, escaped)
		case i > 0:
			label += fmt.Sprintf(`<tspan dy="%.2f">%s</tspan>`, rise*t, escaped)
		default:
			label += escaped
		}
	}
	c.labels = append(c.labels, label)
	c.FillString(t.face(false), at, "")
}
