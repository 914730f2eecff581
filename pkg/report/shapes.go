package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/chart"
)

const (
	pointsPerCentimetre = 72 / 2.54
	mostMarkers         = 40  // on one line
	mostSeparateBars    = 100 // more become one outline
	mostDepth           = 3   // of lines that show beneath another
	// A longer line is thinned to its extremes in each of so many strips: TeX's memory holds few points.
	strips = 500
)

// chart checks the figure and makes every choice that its formats share.
func (f *Figure) chart() (*chart.Chart, error) {
	width, height := cmp.Or(f.Width, 16), cmp.Or(f.Height, 9.5)
	if !(min(width, height) >= 4 && max(width, height) <= 100) {
		return nil, fmt.Errorf("a figure of %g by %g cm cannot be drawn: give each side 4 to 100 cm", width, height)
	}
	if len(f.Categories) > 0 && f.X.Log {
		return nil, errors.New("an axis of categories cannot be a log axis")
	}
	c := &chart.Chart{
		Title: f.Title, Width: width * pointsPerCentimetre, Height: height * pointsPerCentimetre,
		Notes: slices.Clone(f.Notes),
	}
	var xs, ys []float64
	offScale := 0
	for i, s := range f.Series {
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("series %d (%q) %w", i+1, s.Name, err)
		}
		if s.Kind == Bars && f.X.Log {
			return nil, fmt.Errorf("series %d (%q) has bars, which a log axis cannot space evenly: use steps",
				i+1, s.Name)
		}
		for _, values := range [][]float64{s.Y, s.Lower, s.Upper} {
			points, lost := f.points(s.X, values)
			offScale += lost
			for _, p := range s.extent(points, f.Y.Log) {
				xs, ys = append(xs, p.X), append(ys, p.Y)
			}
		}
	}
	if len(xs) == 0 {
		return nil, errors.New("the figure has no point to draw: a point must be finite, and positive on a log axis")
	}
	if offScale > 0 {
		c.Notes = append(c.Notes, "Left out for not being positive on a log axis: "+plural(offScale, "point")+".")
	}
	x := f.X
	if len(f.Categories) > 0 {
		x.Min, x.Max = 0.5, float64(len(f.Categories))+0.5
	}
	var errX, errY error
	c.X, errX = x.fit(xs)
	c.X.Categories = f.Categories
	c.Y, errY = f.Y.fit(ys)
	if err := cmp.Or(errX, errY); err != nil {
		return nil, err
	}
	c.PlaceTicks(xs, ys)
	f.addShapes(c)
	for _, s := range c.Shapes {
		for i, p := range s.Points {
			s.Points[i] = chart.Point{X: c.X.Near(p.X), Y: c.Y.Near(p.Y)}
		}
	}
	return c, nil
}

// addShapes gives each series its pen. A line that earlier ones would hide is drawn wider, beneath them.
func (f *Figure) addShapes(c *chart.Chart) {
	var courses []course
	var unseen []string
	lines, guides := 0, 0
	for _, s := range f.Series {
		if s.Kind == Guide {
			c.Shapes = append(c.Shapes, f.shapes(c, s, chart.GuidePen(guides), false)...)
			guides++
			continue
		}
		lines++
		pen := chart.NthPen(cmp.Or(s.Style, lines) - 1)
		if s.Dash > 0 {
			pen = pen.Dashed(s.Dash - 1)
		}
		shapes, own := f.shapes(c, s, pen, lines == 1), f.course(c, s)
		depth := own.depthBeneath(courses)
		if depth > mostDepth {
			unseen = append(unseen, cmp.Or(s.Name, fmt.Sprint("line ", lines)))
		}
		for i := range shapes {
			if shapes[i].Opacity == 0 {
				shapes[i].Depth = min(depth, mostDepth)
				shapes[i].Pen = shapes[i].Widened(shapes[i].Depth)
			}
		}
		c.Shapes, courses = append(c.Shapes, shapes...), append(courses, own)
	}
	if len(unseen) > 0 {
		c.Notes = append(c.Notes, "Beneath the widest line: "+strings.Join(unseen, "; ")+".")
	}
}

// A course is where a series runs on the page: the heights of its lines at each x, in points.
type course map[float64][]float64

func (f *Figure) course(c *chart.Chart, s Series) course {
	lines, heights := [][]float64{s.Y}, course{}
	switch {
	case s.Kind == Bars:
		return nil
	case len(s.Y) == 0:
		lines = [][]float64{s.Lower, s.Upper}
	}
	_, height := c.FrameSize()
	for _, values := range lines {
		points, _ := f.points(s.X, values)
		for _, p := range points {
			heights[p.X] = append(heights[p.X], height*c.Y.Fraction(p.Y))
		}
	}
	return heights
}

// depthBeneath counts the other courses that come within a line's weight of this one at over two thirds of its x.
func (own course) depthBeneath(others []course) (depth int) {
	near := func(a, b float64) bool { return math.Abs(a-b) < 1.2 }
	for _, other := range others {
		covered := 0
		for x, heights := range own {
			if slices.EqualFunc(heights, other[x], near) {
				covered++
			}
		}
		if 3*covered > 2*len(own) {
			depth++
		}
	}
	return depth
}

func (s Series) check() error {
	switch n := len(s.X); {
	case !slices.Contains([]Kind{"", Line, Points, Steps, Bars, Guide}, s.Kind):
		return fmt.Errorf("has the kind %q: use line, points, steps, bars or guide", s.Kind)
	case s.Style < 0 || s.Dash < 0:
		return fmt.Errorf("has the style %d and the dash %d: count them from 1", s.Style, s.Dash)
	case len(s.Y) != n && (len(s.Y) > 0 || len(s.Lower) == 0 || s.Kind == Bars):
		return fmt.Errorf("has %d X and %d Y: give one Y for each X", n, len(s.Y))
	case len(s.Lower) != len(s.Upper) || len(s.Lower) != n && len(s.Lower) > 0:
		return fmt.Errorf("has %d X, %d Lower and %d Upper: give both ends for each X", n, len(s.Lower), len(s.Upper))
	}
	return nil
}

// points returns the pairs that can be drawn, and the number that a log axis has no place for.
func (f *Figure) points(xs, ys []float64) (points []chart.Point, offScale int) {
	for i, y := range ys {
		switch x := xs[i]; {
		case !finite(x) || !finite(y):
		case f.X.Log && x <= 0 || f.Y.Log && y <= 0:
			offScale++
		default:
			points = append(points, chart.Point{X: x, Y: y})
		}
	}
	return points, offScale
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// extent returns the points that the axes must hold.
func (s Series) extent(points []chart.Point, logY bool) []chart.Point {
	if s.Kind != Bars || len(points) == 0 {
		return points
	}
	first, last := points[0], points[len(points)-1]
	if first.X, last.X = first.X-s.spacing()/2, last.X+s.spacing()/2; !logY {
		first.Y = 0
	}
	return append(points, first, last)
}

func (s Series) spacing() float64 {
	if len(s.X) < 2 || !finite(s.X[1]-s.X[0]) {
		return 1
	}
	return s.X[1] - s.X[0]
}

func (a Axis) fit(values []float64) (chart.Axis, error) {
	fitted := chart.Axis{Label: a.Label, Log: a.Log, Whole: a.Whole, Min: a.Min, Max: a.Max}
	if a.Min == 0 && a.Max == 0 {
		fitted.Fit(slices.Min(values), slices.Max(values))
	}
	if span := fitted.Max - fitted.Min; !(span > 1e-305 && span < 1e305) || a.Log && fitted.Min <= 0 {
		return fitted, fmt.Errorf("the axis %q cannot run from %g to %g: give finite limits in rising order, "+
			"positive on a log axis", a.Label, fitted.Min, fitted.Max)
	}
	return fitted, nil
}

// shapes returns a series' lines and areas. Of the series that are only a band, the first alone is shaded.
func (f *Figure) shapes(c *chart.Chart, s Series, pen chart.Pen, first bool) []chart.Shape {
	if s.Kind == Bars {
		points, _ := f.points(s.X, s.Y)
		return []chart.Shape{{Points: s.bars(c, points), Pen: pen, Opacity: 0.75, Legend: s.Name}}
	}
	if s.Kind == Points {
		return f.markedPoints(c, s, pen)
	}
	if len(s.X) > mostMarkers || s.Kind == Steps {
		pen.Marker = chart.Marker{}
	}
	line := func(values []float64) []chart.Point {
		points, _ := f.points(s.X, values)
		if s.Kind == Steps {
			points = steps(points)
		}
		return thin(c.X, points)
	}
	lower, upper := line(s.Lower), line(s.Upper)
	shapes := []chart.Shape{{Points: line(s.Y), Pen: pen, Legend: s.Name}}
	if len(s.Y) == 0 {
		shapes = []chart.Shape{{Points: upper, Pen: pen, Legend: s.Name}, {Points: lower, Pen: pen}}
	}
	if len(s.Y) > 0 && s.Kind == Steps {
		edge := chart.Pen{Color: pen.Color, Weight: pen.Weight / 3}
		shapes = append(shapes, chart.Shape{Points: lower, Pen: edge}, chart.Shape{Points: upper, Pen: edge})
	}
	if len(lower) > 1 && (first || len(s.Y) > 0) {
		outline := slices.Clone(lower)
		slices.Reverse(outline)
		shapes = slices.Insert(shapes, 0, chart.Shape{Points: append(outline, upper...), Pen: pen, Opacity: 0.15})
	}
	if len(lower) == 1 {
		shapes = append(shapes, f.errorBars(c, s, pen)...)
	}
	return slices.DeleteFunc(shapes, func(s chart.Shape) bool { return len(s.Points) == 0 })
}

// markedPoints marks each Y or, where there is none, both ends.
func (f *Figure) markedPoints(c *chart.Chart, s Series, pen chart.Pen) []chart.Shape {
	points, _ := f.points(s.X, s.Y)
	if len(s.Y) == 0 {
		points, _ = f.points(slices.Concat(s.X, s.X), slices.Concat(s.Lower, s.Upper))
	}
	if len(points) == 0 {
		return nil
	}
	return append([]chart.Shape{{Points: points, Pen: pen, Legend: s.Name, Unjoined: true}}, f.errorBars(c, s, pen)...)
}

// errorBars returns a capped line from each Lower to its Upper.
func (f *Figure) errorBars(c *chart.Chart, s Series, pen chart.Pen) (bars []chart.Shape) {
	width, _ := c.FrameSize()
	for i := range s.Lower {
		x := s.X[i]
		left, right := c.X.Shifted(x, -3.5/width), c.X.Shifted(x, 3.5/width)
		low, high := s.Lower[i], s.Upper[i]
		xs := []float64{x, left, right, x, x, left, right, x}
		if outline, _ := f.points(xs, []float64{low, low, low, low, high, high, high, high}); len(outline) == len(xs) {
			bars = append(bars, chart.Shape{Points: outline, Pen: chart.Pen{Color: pen.Color, Weight: 0.9}})
		}
	}
	return bars
}

// bars returns one outline around all bars.
func (s Series) bars(c *chart.Chart, tops []chart.Point) []chart.Point {
	if len(tops) == 0 {
		return nil
	}
	floor, half := max(0, c.Y.Min), s.spacing()/2
	var outline []chart.Point
	for _, p := range tops {
		if len(tops) > mostSeparateBars {
			outline = append(outline, chart.Point{X: p.X - half, Y: p.Y}, chart.Point{X: p.X + half, Y: p.Y})
			continue
		}
		left, right := p.X-0.9*half, p.X+0.9*half
		outline = append(outline, chart.Point{X: left, Y: floor}, chart.Point{X: left, Y: p.Y},
			chart.Point{X: right, Y: p.Y}, chart.Point{X: right, Y: floor})
	}
	if len(outline) > 4*strips {
		outline = skyline(c.X, outline)
	}
	first, last := outline[0].X, outline[len(outline)-1].X
	return append(outline, chart.Point{X: last, Y: floor}, chart.Point{X: first, Y: floor})
}

// steps adds the corners of a step function.
func steps(points []chart.Point) (corners []chart.Point) {
	for i, p := range points {
		if i > 0 {
			corners = append(corners, chart.Point{X: p.X, Y: points[i-1].Y})
		}
		corners = append(corners, p)
	}
	return corners
}

// eachStrip visits the points of each narrow strip of the axis, with the places of the lowest and the highest.
func eachStrip(axis chart.Axis, points []chart.Point, visit func(stretch []chart.Point, low, high int)) {
	strip := func(i int) float64 { return math.Floor(strips * axis.Fraction(points[i].X)) }
	for len(points) > 0 {
		low, high, end := 0, 0, 1
		for ; end < len(points) && strip(end) == strip(0); end++ {
			if points[end].Y < points[low].Y {
				low = end
			}
			if points[end].Y > points[high].Y {
				high = end
			}
		}
		visit(points[:end], low, high)
		points = points[end:]
	}
}

// thin keeps the first, last, lowest and highest point of each strip, so a long line looks the same.
func thin(axis chart.Axis, points []chart.Point) (kept []chart.Point) {
	if len(points) <= 4*strips {
		return points
	}
	eachStrip(axis, points, func(stretch []chart.Point, low, high int) {
		for _, i := range slices.Compact([]int{0, min(low, high), max(low, high), len(stretch) - 1}) {
			kept = append(kept, stretch[i])
		}
	})
	return kept
}

// skyline widens the highest bar of each strip to the whole strip, so that it stays in sight among thousands.
func skyline(axis chart.Axis, points []chart.Point) (kept []chart.Point) {
	eachStrip(axis, points, func(stretch []chart.Point, _, high int) {
		top := stretch[high].Y
		kept = append(kept, chart.Point{X: stretch[0].X, Y: top}, chart.Point{X: stretch[len(stretch)-1].X, Y: top})
	})
	return kept
}
