package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

const (
	pointsPerCentimetre = 72 / 2.54
	mostMarkers         = 40  // on one line
	mostSeparateBars    = 100 // more become one outline
	mostDepth           = 3   // of lines that show beneath another
	// A longer line is thinned to its extremes in each of so many strips: TeX's memory holds few points.
	strips = 500
)

// A Series is a report.Series.
type Series struct {
	Name, Kind         string
	X, Y, Lower, Upper []float64
	Style, Dash        int
}

// Draw fits the axes of a chart whose size is in centimetres, and turns the series into its shapes.
func (c *Chart) Draw(series []Series) error {
	if !(min(c.Width, c.Height) >= 4 && max(c.Width, c.Height) <= 100) {
		return fmt.Errorf("a figure of %g by %g cm cannot be drawn: give each side 4 to 100 cm", c.Width, c.Height)
	}
	if len(c.X.Categories) > 0 && c.X.Log {
		return errors.New("an axis of categories cannot be a log axis")
	}
	if c.Sideways && len(c.X.Categories) == 0 {
		return errors.New("only a figure with categories can lie sideways")
	}
	c.Width, c.Height = c.Width*pointsPerCentimetre, c.Height*pointsPerCentimetre
	var xs, ys []float64
	offScale := 0
	for i, s := range series {
		if err := s.check(c.X.Log); err != nil {
			return fmt.Errorf("series %d (%q) %w", i+1, s.Name, err)
		}
		for _, values := range [][]float64{s.Y, s.Lower, s.Upper} {
			points, lost := c.points(s.X, values)
			offScale += lost
			for _, p := range s.extent(points, c.Y.Log) {
				xs, ys = append(xs, p.X), append(ys, p.Y)
			}
		}
	}
	if len(xs) == 0 {
		return errors.New("the figure has no point to draw: a point must be finite, and positive on a log axis")
	}
	if offScale > 0 {
		c.Notes = append(c.Notes, "Left out for not being positive on a log axis: "+markup.Plural(offScale, "point")+".")
	}
	if err := cmp.Or(c.X.fit(xs), c.Y.fit(ys)); err != nil {
		return err
	}
	if c.addShapes(series); c.Sideways {
		c.turn()
		xs, ys = ys, xs
	}
	c.placeTicks(xs, ys)
	for _, s := range c.Shapes {
		for i, p := range s.Points {
			s.Points[i] = Point{X: c.X.near(p.X), Y: c.Y.near(p.Y)}
		}
	}
	return nil
}

// addShapes gives each series its pen. A line that earlier ones would hide is drawn wider, beneath them.
func (c *Chart) addShapes(series []Series) {
	var courses []course
	var unseen []string
	lines, guides := 0, 0
	for _, s := range series {
		if s.Kind == "guide" {
			pen := Pen{Color: grey, Weight: 0.6, Dashes: dashes[guides%len(dashes)]}
			c.Shapes = append(c.Shapes, c.shapes(s, pen, false)...)
			guides++
			continue
		}
		lines++
		pen := nthPen(cmp.Or(s.Style, lines)-1, cmp.Or(s.Dash, s.Style, lines)-1)
		shapes, own := c.shapes(s, pen, lines == 1), c.course(s)
		depth := own.depthBeneath(courses)
		if depth > mostDepth {
			unseen = append(unseen, cmp.Or(s.Name, fmt.Sprint("line ", lines)))
		}
		for i := range shapes {
			if shapes[i].Opacity == 0 {
				shapes[i].Depth = min(depth, mostDepth)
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

func (c *Chart) course(s Series) course {
	lines, heights := [][]float64{s.Y}, course{}
	switch {
	case s.Kind == "bars":
		return nil
	case len(s.Y) == 0:
		lines = [][]float64{s.Lower, s.Upper}
	}
	_, height := c.frameSize()
	for _, values := range lines {
		points, _ := c.points(s.X, values)
		for _, p := range points {
			heights[p.X] = append(heights[p.X], height*c.Y.fraction(p.Y))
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

func (s Series) check(logX bool) error {
	switch n := len(s.X); {
	case !slices.Contains([]string{"", "line", "points", "steps", "bars", "guide"}, s.Kind):
		return fmt.Errorf("has the kind %q: use line, points, steps, bars or guide", s.Kind)
	case s.Style < 0 || s.Dash < 0:
		return fmt.Errorf("has the style %d and the dash %d: count them from 1", s.Style, s.Dash)
	case len(s.Y) != n && (len(s.Y) > 0 || len(s.Lower) == 0 || s.Kind == "bars"):
		return fmt.Errorf("has %d X and %d Y: give one Y for each X", n, len(s.Y))
	case len(s.Lower) != len(s.Upper) || len(s.Lower) != n && len(s.Lower) > 0:
		return fmt.Errorf("has %d X, %d Lower and %d Upper: give both ends for each X", n, len(s.Lower), len(s.Upper))
	case s.Kind == "bars" && logX:
		return errors.New("has bars, which a log axis cannot space evenly: use steps")
	}
	return nil
}

// points returns the pairs that can be drawn, and the number that a log axis has no place for.
func (c *Chart) points(xs, ys []float64) (points []Point, offScale int) {
	for i, y := range ys {
		switch x := xs[i]; {
		case !finite(x) || !finite(y):
		case c.X.Log && x <= 0 || c.Y.Log && y <= 0:
			offScale++
		default:
			points = append(points, Point{X: x, Y: y})
		}
	}
	return points, offScale
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// extent returns the points that the axes must hold.
func (s Series) extent(points []Point, logY bool) []Point {
	if s.Kind != "bars" || len(points) == 0 {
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

// shapes returns a series' lines and areas. Of the series that are only a band, the first alone is shaded.
func (c *Chart) shapes(s Series, pen Pen, first bool) []Shape {
	if s.Kind == "bars" {
		points, _ := c.points(s.X, s.Y)
		return []Shape{{Points: s.bars(c, points), Pen: pen, Opacity: 0.75, Legend: s.Name}}
	}
	if s.Kind == "points" {
		return c.markedPoints(s, pen)
	}
	if len(s.X) > mostMarkers || s.Kind == "steps" {
		pen.Marker = Marker{}
	}
	line := func(values []float64) []Point {
		points, _ := c.points(s.X, values)
		if s.Kind == "steps" {
			points = steps(points)
		}
		return thin(c.X, points)
	}
	lower, upper := line(s.Lower), line(s.Upper)
	shapes := []Shape{{Points: line(s.Y), Pen: pen, Legend: s.Name}}
	if len(s.Y) == 0 {
		shapes = []Shape{{Points: upper, Pen: pen, Legend: s.Name}, {Points: lower, Pen: pen}}
	}
	if len(s.Y) > 0 && s.Kind == "steps" {
		edge := Pen{Color: pen.Color, Weight: pen.Weight / 3}
		shapes = append(shapes, Shape{Points: lower, Pen: edge}, Shape{Points: upper, Pen: edge})
	}
	if len(lower) > 1 && (first || len(s.Y) > 0) {
		outline := slices.Clone(lower)
		slices.Reverse(outline)
		shapes = slices.Insert(shapes, 0, Shape{Points: append(outline, upper...), Pen: pen, Opacity: 0.15})
	}
	if len(lower) == 1 {
		shapes = append(shapes, c.errorBars(s, pen)...)
	}
	return slices.DeleteFunc(shapes, func(s Shape) bool { return len(s.Points) == 0 })
}

// markedPoints marks each Y or, where there is none, both ends.
func (c *Chart) markedPoints(s Series, pen Pen) []Shape {
	points, _ := c.points(s.X, s.Y)
	if len(s.Y) == 0 {
		points, _ = c.points(slices.Concat(s.X, s.X), slices.Concat(s.Lower, s.Upper))
	}
	if len(points) == 0 {
		return nil
	}
	return append([]Shape{{Points: points, Pen: pen, Legend: s.Name, Unjoined: true}}, c.errorBars(s, pen)...)
}

// errorBars returns a capped line from each Lower to its Upper.
func (c *Chart) errorBars(s Series, pen Pen) (bars []Shape) {
	width, height := c.frameSize()
	if c.Sideways {
		width = height
	}
	for i := range s.Lower {
		x := s.X[i]
		left, right := c.X.shifted(x, -3.5/width), c.X.shifted(x, 3.5/width)
		low, high := s.Lower[i], s.Upper[i]
		xs := []float64{x, left, right, x, x, left, right, x}
		if outline, _ := c.points(xs, []float64{low, low, low, low, high, high, high, high}); len(outline) == len(xs) {
			bars = append(bars, Shape{Points: outline, Pen: Pen{Color: pen.Color, Weight: 0.9}})
		}
	}
	return bars
}

// bars returns one outline around all bars.
func (s Series) bars(c *Chart, tops []Point) []Point {
	if len(tops) == 0 {
		return nil
	}
	floor, half := max(0, c.Y.Min), s.spacing()/2
	var outline []Point
	for _, p := range tops {
		if len(tops) > mostSeparateBars {
			outline = append(outline, Point{X: p.X - half, Y: p.Y}, Point{X: p.X + half, Y: p.Y})
			continue
		}
		left, right := p.X-0.9*half, p.X+0.9*half
		outline = append(outline, Point{X: left, Y: floor}, Point{X: left, Y: p.Y},
			Point{X: right, Y: p.Y}, Point{X: right, Y: floor})
	}
	if len(outline) > 4*strips {
		outline = skyline(c.X, outline)
	}
	first, last := outline[0].X, outline[len(outline)-1].X
	return append(outline, Point{X: last, Y: floor}, Point{X: first, Y: floor})
}

// steps adds the corners of a step function.
func steps(points []Point) (corners []Point) {
	for i, p := range points {
		if i > 0 {
			corners = append(corners, Point{X: p.X, Y: points[i-1].Y})
		}
		corners = append(corners, p)
	}
	return corners
}

// inStrips divides the points among narrow strips of the axis.
func inStrips(axis Axis, points []Point) (stretches [][]Point) {
	strip := func(i int) float64 { return math.Floor(strips * axis.fraction(points[i].X)) }
	for first, next := 0, 1; next <= len(points); next++ {
		if next == len(points) || strip(next) != strip(first) {
			stretches, first = append(stretches, points[first:next]), next
		}
	}
	return stretches
}

func byHeight(a, b Point) int { return cmp.Compare(a.Y, b.Y) }

// thin keeps the first, last, lowest and highest point of each strip, so a long line looks the same.
func thin(axis Axis, points []Point) (kept []Point) {
	if len(points) <= 4*strips {
		return points
	}
	for _, s := range inStrips(axis, points) {
		low, high := slices.Index(s, slices.MinFunc(s, byHeight)), slices.Index(s, slices.MaxFunc(s, byHeight))
		for _, i := range slices.Compact([]int{0, min(low, high), max(low, high), len(s) - 1}) {
			kept = append(kept, s[i])
		}
	}
	return kept
}

// skyline widens the highest bar of each strip to the whole strip, so that it stays in sight among thousands.
func skyline(axis Axis, points []Point) (kept []Point) {
	for _, s := range inStrips(axis, points) {
		top := slices.MaxFunc(s, byHeight).Y
		kept = append(kept, Point{X: s[0].X, Y: top}, Point{X: s[len(s)-1].X, Y: top})
	}
	return kept
}
