package chart

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// WritePDF writes the chart with its font embedded. The same chart gives the same bytes.
func (c *Chart) WritePDF(w io.Writer, description string) error {
	p := c.page()
	width, height := p.size()
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetSubject(basicPlane(description), true)
	doc.AddUTF8FontFromBytes("sans", "", slices.Clone(liberationsansregular.TTF)) // fpdf writes to the bytes
	doc.AddPage()
	p.draw(pdfCanvas{doc, height.Points()})
	return doc.Output(w)
}

// basicPlane replaces the characters that fpdf cannot encode.
func basicPlane(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xffff {
			return '□'
		}
		return r
	}, text)
}

// A pdfCanvas is as much of a vg.Canvas as a page uses. gonum's own knows only
// Windows-1252, which has no δ, and stamps each file with the time.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64 // fpdf measures y from the top
}

func (c pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }

func (c pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	points := make([]float64, len(pattern))
	for i, dash := range pattern {
		points[i] = dash.Points()
	}
	c.doc.SetDashPattern(points, offset.Points())
}

func (c pdfCanvas) SetColor(ink color.Color) {
	v := color.NRGBAModel.Convert(ink).(color.NRGBA)
	c.doc.SetDrawColor(int(v.R), int(v.G), int(v.B))
	c.doc.SetFillColor(int(v.R), int(v.G), int(v.B))
	c.doc.SetAlpha(float64(v.A)/255, "Normal")
}

func (c pdfCanvas) Rotate(radians float64) { c.doc.TransformRotate(radians*180/math.Pi, 0, c.height) }
func (c pdfCanvas) Translate(by vg.Point)  { c.doc.TransformTranslate(by.X.Points(), -by.Y.Points()) }
func (c pdfCanvas) Scale(x, y float64)     { c.doc.TransformScale(100*x, 100*y, 0, c.height) }
func (c pdfCanvas) Push()                  { c.doc.TransformBegin() }
func (c pdfCanvas) Pop()                   { c.doc.TransformEnd() }
func (c pdfCanvas) Stroke(path vg.Path)    { c.trace(path, "D") }
func (c pdfCanvas) Fill(path vg.Path)      { c.trace(path, "F") }

func (c pdfCanvas) trace(path vg.Path, style string) {
	for _, step := range path {
		switch x, y := step.Pos.X.Points(), c.height-step.Pos.Y.Points(); step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetErrorf("a chart holds no curves")
		}
	}
	c.doc.DrawPath(style)
}

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	c.doc.Text(at.X.Points(), c.height-at.Y.Points(), basicPlane(text))
}

func (c pdfCanvas) DrawImage(vg.Rectangle, image.Image) { c.doc.SetErrorf("a chart holds no images") }
