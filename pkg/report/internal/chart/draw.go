package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin      vg.Length = 6
	swatchWidth vg.Length = 30 // of a legend's sample of a line
	tickLength  vg.Length = 3
)

// Text fills only this much of a line, for an SVG viewer that takes a wider font and ignores textLength.
const slack = 0.87

// A page is a chart with its legend and notes laid out below it.
type page struct {
	*Chart
	legend        []Shape
	legendColumns int
	entryWidth    vg.Length
	entryLines    int
	title, notes  []string
	below         vg.Length // the height of the legend and the notes
	tickDepth     vg.Length // the height that upright labels of the x axis add
}

func (c *Chart) page() page {
	p, room := page{Chart: c}, vg.Length(c.Width)-2*margin
	p.title = titleType.wrap(slack*room, c.Title)
	for _, t := range c.X.Ticks {
		if c.upright {
			p.tickDepth = max(p.tickDepth, smallType.width(t.Label)-vg.Length(smallType))
		}
	}
	for _, s := range c.Shapes {
		if s.Legend != "" {
			p.legend = append(p.legend, s)
			p.entryWidth = min(room, max(p.entryWidth, swatchWidth+smallType.width(s.Legend)+4*margin))
			p.entryLines = max(p.entryLines, len(p.entry(s)))
		}
	}
	if len(p.legend) > 0 {
		rows := ceilDivide(len(p.legend), int(room/p.entryWidth))
		p.legendColumns = ceilDivide(len(p.legend), rows)
		p.below = vg.Length(rows*p.entryLines)*smallType.leading() + margin
	}
	if p.notes = noteType.wrap(slack*room, c.Notes...); len(p.notes) > 0 {
		p.below += vg.Length(len(p.notes))*noteType.leading() + margin
	}
	return p
}

func ceilDivide(a, b int) int { return (a + b - 1) / b }

func (p page) entry(s Shape) []string {
	return smallType.wrap(vg.Length(p.Width)-3*margin-swatchWidth, s.Legend)
}

func (p page) size() (width, height vg.Length) {
	longTitle := vg.Length(max(0, len(p.title)-1)) * titleType.leading()
	return vg.Length(p.Width), vg.Length(p.Height) + longTitle + p.tickDepth + p.below
}

func (p page) draw(c vg.Canvas) {
	width, height := p.size()
	c.SetColor(color.White)
	c.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())

	top := height - margin
	for _, line := range p.title {
		titleType.write(c, vg.Point{X: width / 2, Y: top - vg.Length(titleType)}, middle, line)
		top -= titleType.leading()
	}
	var tickWidth vg.Length
	for _, t := range p.Y.Ticks {
		tickWidth = max(tickWidth, smallType.width(t.Label))
	}
	right := 3 * margin
	if last := len(p.X.Ticks) - 1; last >= 0 && !p.upright {
		right = max(right, smallType.width(p.X.Ticks[last].Label)/2+margin/2)
	}
	frame := draw.Canvas{Canvas: c, Rectangle: vg.Rectangle{
		Min: vg.Point{
			X: 2*margin + labelType.leading() + tickWidth + tickLength,
			Y: p.below + 2*margin + labelType.leading() + smallType.leading() + p.tickDepth,
		},
		Max: vg.Point{X: width - right, Y: top - margin/2},
	}}
	p.drawAxes(frame)
	// The first series lies on top, and every line over every area.
	shapes := slices.Clone(p.Shapes)
	slices.Reverse(shapes)
	for _, areas := range []bool{true, false} {
		for _, s := range stacked(shapes) {
			if (s.Opacity > 0) == areas {
				points := make([]vg.Point, len(s.Points))
				for k, at := range s.Points {
					points[k] = vg.Point{X: frame.X(p.X.fraction(at.X)), Y: frame.Y(p.Y.fraction(at.Y))}
				}
				s.draw(frame, points, points)
			}
		}
	}
	p.drawLegend(draw.NewCanvas(c, width, height))
	for i, line := range p.notes {
		y := margin + vg.Length(len(p.notes)-1-i)*noteType.leading()
		noteType.write(c, vg.Point{X: margin, Y: y}, start, line)
	}
}

// writeUpright writes text that reads from bottom to top.
func (t typeSize) writeUpright(c vg.Canvas, at vg.Point, a anchor, text string) {
	c.Push()
	c.Translate(at)
	c.Rotate(math.Pi / 2)
	t.write(c, vg.Point{}, a, text)
	c.Pop()
}

func (p page) drawAxes(frame draw.Canvas) {
	grid := draw.LineStyle{Color: color.Gray{Y: 0xe4}, Width: 0.4}
	black := draw.LineStyle{Color: color.Black, Width: 0.5}
	low, high := frame.Min, frame.Max
	for _, t := range p.X.Ticks {
		x := frame.X(p.X.fraction(t.At))
		if len(p.X.Categories) == 0 {
			frame.StrokeLine2(grid, x, low.Y, x, high.Y)
		}
		frame.StrokeLine2(black, x, low.Y, x, low.Y-tickLength)
		if p.upright {
			at := vg.Point{X: x + vg.Length(smallType)/3, Y: low.Y - 2*tickLength}
			smallType.writeUpright(frame.Canvas, at, end, t.Label)
		} else {
			at := vg.Point{X: x, Y: low.Y - tickLength - smallType.leading() + 1}
			smallType.write(frame.Canvas, at, middle, t.Label)
		}
	}
	for _, t := range p.Y.Ticks {
		y := frame.Y(p.Y.fraction(t.At))
		frame.StrokeLine2(grid, low.X, y, high.X, y)
		frame.StrokeLine2(black, low.X, y, low.X-tickLength, y)
		smallType.write(frame.Canvas, vg.Point{X: low.X - 2*tickLength, Y: y - vg.Length(smallType)/3}, end, t.Label)
	}
	frame.SetLineStyle(black)
	frame.Stroke(frame.Path())
	under := vg.Point{X: frame.Center().X, Y: p.below + 1.5*margin}
	labelType.within(frame.Size().X, p.X.Label).write(frame.Canvas, under, middle, p.X.Label)
	beside := vg.Point{X: margin + vg.Length(labelType) - 2, Y: frame.Center().Y}
	labelType.within(frame.Size().Y+margin, p.Y.Label).writeUpright(frame.Canvas, beside, middle, p.Y.Label)
}

func (p page) drawLegend(c draw.Canvas) {
	left := (vg.Length(p.Width)-vg.Length(p.legendColumns)*p.entryWidth)/2 + margin/2
	for i, s := range p.legend {
		x := left + vg.Length(i%p.legendColumns)*p.entryWidth
		y := p.below - margin - vg.Length(i/p.legendColumns*p.entryLines)*smallType.leading()
		swatch := []vg.Point{{X: x, Y: y}, {X: x + swatchWidth - 2, Y: y}}
		if s.Opacity > 0 {
			right := swatch[1].X
			swatch = []vg.Point{{X: x, Y: y - 3}, {X: right, Y: y - 3}, {X: right, Y: y + 3}, {X: x, Y: y + 3}}
		}
		s.draw(c, swatch, []vg.Point{{X: x + swatchWidth/2 - 1, Y: y}})
		for k, line := range p.entry(s) {
			baseline := y - vg.Length(smallType)/3 - vg.Length(k)*smallType.leading()
			smallType.write(c.Canvas, vg.Point{X: x + swatchWidth + 2, Y: baseline}, start, line)
		}
	}
}

// draw draws the part of a shape that lies within c.
func (s Shape) draw(c draw.Canvas, outline, marked []vg.Point) {
	if s.Opacity > 0 {
		fill := s.Color
		fill.A = uint8(math.Round(255 * s.Opacity))
		c.FillPolygon(fill, c.ClipPolygonXY(outline))
		return
	}
	if !s.Unjoined {
		c.StrokeLines(draw.LineStyle{Color: s.Color, Width: vg.Length(s.Weight), Dashes: s.Dashes}, c.ClipLinesXY(outline)...)
	}
	for _, at := range marked {
		if s.Marker.corners > 0 && c.Contains(at) {
			s.Marker.draw(c, at, s.Color)
		}
	}
}

func (m Marker) draw(c draw.Canvas, at vg.Point, ink color.Color) {
	var path vg.Path
	for k := range m.corners {
		sin, cos := math.Sincos(m.turn*math.Pi/180 + 2*math.Pi*float64(k)/float64(m.corners))
		path.Line(at.Add(vg.Point{X: vg.Length(m.radius * cos), Y: vg.Length(m.radius * sin)}))
	}
	path[0].Type = vg.MoveComp
	path.Close()
	if c.SetColor(ink); m.hollow {
		c.SetColor(color.White)
	}
	c.Fill(path)
	c.SetLineStyle(draw.LineStyle{Color: ink, Width: 0.8})
	c.Stroke(path)
}
