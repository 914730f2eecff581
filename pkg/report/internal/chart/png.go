package chart

import (
	"io"

	"gonum.org/v1/plot/vg/vgimg"
)

// WritePNG writes the chart at 300 dots per inch.
func (c *Chart) WritePNG(w io.Writer) error {
	p := c.page()
	canvas := vgimg.NewWith(vgimg.UseWH(p.size()), vgimg.UseDPI(300))
	p.draw(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
