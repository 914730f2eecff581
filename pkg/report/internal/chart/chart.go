// Package chart draws lines and areas between two axes, as SVG, PNG, PDF or pgfplots.
package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A Chart is a figure with every choice made. Its coordinates are finite, and positive on a log axis.
type Chart struct {
	Title string
	X, Y  Axis
	// Width and Height, in points, hold the title's first line and the axes. The legend and the notes come below.
	Width, Height float64
	Shapes        []Shape
	Notes         []string
	// Sideways asks Draw to lay the categories of X down the side, from the top, and Y across.
	Sideways bool
	// labelWidth is the room that such categories take, beyond that of a number.
	labelWidth float64
	// upright turns the labels of the x axis by a right angle, since they would touch.
	upright bool
}

// A Point is a position in the axes' own units.
type Point struct{ X, Y float64 }

// A Shape is a line through its points or, with an Opacity, the area within them.
type Shape struct {
	Points []Point
	Pen
	Opacity float64
	// Legend is the shape's entry in the legend, if it has one.
	Legend string
	// Unjoined leaves out the line, so that only the markers are drawn.
	Unjoined bool
	// Depth is the number of lines that lie on top of this one along its course.
	Depth int
}

// A Pen says how a line looks.
type Pen struct {
	Color  color.NRGBA
	Weight float64     // in points
	Dashes []vg.Length // on, off, …
	Marker Marker
}

// A Marker is drawn at each point of a line. The zero value is none.
type Marker struct {
	corners int     // of a regular polygon
	turn    float64 // of its first corner, in degrees
	radius  float64
	hollow  bool
	pgf     string
}

var (
	// The palette of Okabe and Ito, without its yellow, which is lost on white.
	colors = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0x00, 0x00, 0x00, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
	}
	grey    = color.NRGBA{0x55, 0x55, 0x55, 0xff}
	dashes  = [][]vg.Length{nil, {5, 2.5}, {1.2, 1.8}, {6, 2, 1.2, 2}, {10, 3}, {5, 1.8, 1.2, 1.8, 1.2, 1.8}}
	markers = []Marker{
		{16, 0, 2.2, false, "*"}, {4, 45, 2.9, true, "square*"}, {3, 90, 3, false, "triangle*"},
		{4, 0, 2.9, true, "diamond*"}, {4, 45, 2.7, false, "square*"}, {16, 0, 2.2, true, "*"},
		{4, 0, 2.9, false, "diamond*"}, {3, 90, 3, true, "triangle*"},
	}
)

// Pens is how many pens differ without their colours, by dashes and marker.
const Pens = 48

// DashPatterns is the number of different dashes.
const DashPatterns = 6

// nthPen returns the pen of a style and a dash, which count from 0.
func nthPen(style, dash int) Pen {
	const period = 24 // of dashes and markers together; the second round shifts the markers
	return Pen{
		Color: colors[style%len(colors)], Weight: 1.2, Dashes: dashes[dash%len(dashes)],
		Marker: markers[(style+style/period)%len(markers)],
	}
}

// stacked returns the shapes with the deepest first, each so wide that it shows around those on top of it.
func stacked(shapes []Shape) []Shape {
	shapes = slices.SortedStableFunc(slices.Values(shapes), func(a, b Shape) int { return b.Depth - a.Depth })
	for i, s := range shapes {
		shapes[i].Weight += 2 * float64(s.Depth)
		shapes[i].Marker.radius += 2 * float64(s.Depth)
	}
	return shapes
}
