package chart

import (
	"fmt"
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// WriteSVG writes the chart, with a description that is not drawn.
func (c *Chart) WriteSVG(w io.Writer, description string) error {
	p := c.page()
	canvas := &measuringCanvas{Canvas: vgsvg.New(p.size())}
	p.draw(canvas)
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg ")
	tag, body, _ := strings.Cut(element, ">")
	// The viewer picks the font, so each text is held to the width that the layout gave it. A label cannot hold the quote.
	parts := strings.Split(body, `style="font-family:Liberation Sans;`)
	for i, width := range canvas.widths {
		parts[i] += fmt.Sprintf(`textLength="%.2f" lengthAdjust="spacingAndGlyphs" xml:space="preserve" style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`, width)
	}
	_, err := io.WriteString(w, "<svg "+tag+">\n<desc>"+html.EscapeString(markup.OneLine(description))+"</desc>"+strings.Join(parts, ""))
	return err
}

// A measuringCanvas records the width of each text.
type measuringCanvas struct {
	*vgsvg.Canvas
	widths []float64
}

func (c *measuringCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text).Points())
	c.Canvas.FillString(face, at, text)
}

// WritePNG writes the chart at 300 dots per inch.
func (c *Chart) WritePNG(w io.Writer) error {
	p := c.page()
	canvas := vgimg.NewWith(vgimg.UseWH(p.size()), vgimg.UseDPI(300))
	p.draw(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
