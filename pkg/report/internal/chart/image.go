package chart

import (
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// WriteSVG writes the chart, with a description that is not drawn.
func (c *Chart) WriteSVG(w io.Writer, description string) error {
	p := c.page()
	canvas := vgsvg.New(p.size())
	p.draw(canvas)
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg ")
	tag, body, _ := strings.Cut(element, ">")
	// Arial and Helvetica have Liberation Sans's widths. Text is escaped, so it cannot hold the quote.
	body = strings.ReplaceAll(body, `style="font-family:Liberation Sans;`, `xml:space="preserve" style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)
	_, err := io.WriteString(w, "<svg "+tag+">\n<desc>"+html.EscapeString(markup.OneLine(description))+"</desc>"+body)
	return err
}

// WritePNG writes the chart at 300 dots per inch.
func (c *Chart) WritePNG(w io.Writer) error {
	p := c.page()
	canvas := vgimg.NewWith(vgimg.UseWH(p.size()), vgimg.UseDPI(300))
	p.draw(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
