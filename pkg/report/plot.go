package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/chart"
)

// PlotOptions lay out a figure of runs. The zero value gives the width against n, with a line for each method.
type PlotOptions struct {
	// X names a key. If it is no number, such as a parameter dataset, its levels are categories, and the
	// methods stand side by side in each. The default is n, or else m or a parameter if no line has two n.
	X string
	// Lines names the keys that tell lines apart. Any other key in which the runs of a point would differ is added.
	Lines []string
	Value Value
	// Spread is shaded around the mean of repeated runs, or drawn as a bar. The default is StandardError.
	Spread Spread
	// Percent shows the value in percent.
	Percent bool
	// Names and Order are as in TableOptions. The methods that Order lists get their colours and markers in that
	// order, so they look alike in figures that lack some of them.
	Names map[string]string
	Order map[string][]string
	// Command is recorded in a comment, beside the digest of the runs.
	Command string
}

// Intervals draws both ends against n.
func (runs Runs) Intervals() (*Figure, error) { return runs.Plot(PlotOptions{Value: Interval}) }

// Widths draws the width against n, on log axes.
func (runs Runs) Widths() (*Figure, error) { return runs.Plot(PlotOptions{Value: Width}) }

// Coverage draws, against n, the share of intervals that hold the true mean.
func (runs Runs) Coverage() (*Figure, error) { return runs.Plot(PlotOptions{Value: Coverage}) }

// A plot is a pivot whose rows are places on the x axis, and whose columns are lines.
type plot struct {
	*pivot
	measure
	x      key
	labels labeller
	// categorical says that the rows stand at 1, 2, 3 and so on.
	categorical bool
}

// Plot reads the runs and draws a value against a key.
func (runs Runs) Plot(o PlotOptions) (*Figure, error) {
	p, err := runs.plotPivot(o)
	if err != nil {
		return nil, err
	}
	if len(p.columns) > chart.Pens {
		remedy := "select fewer runs, or pool a key (" + optionPool + ")"
		if len(p.conflicts) > 0 {
			remedy = p.conflicts[0].advice()
		}
		return nil, fmt.Errorf("the figure would have %d lines, one for each %s, and only %d can be told apart: %s",
			len(p.columns), labeller{}.headings(p.columnKeys), chart.Pens, remedy)
	}
	w := p.labeller(o.Names, false)
	advice := p.advice(w, optionPlotNames, optionPlotOrder)
	if o.Percent {
		if p.choosePercent(nil); !p.measures[0].percent {
			return nil, fmt.Errorf("%s is no share, so it cannot be drawn in percent", p.measures[0].value)
		}
	}
	x := p.rowKeys[0]
	drawing := plot{pivot: p, measure: p.measures[0], x: x, labels: w, categorical: p.isCategorical(x)}
	f := drawing.figure()
	f.Advice, f.Comments = advice, p.comments(o.Command)
	if _, err := f.chart(); err != nil {
		return nil, err
	}
	return f, nil
}

// isCategorical reports whether some level of a key is no number, or the user has put the levels in an order.
func (p *pivot) isCategorical(k key) bool {
	present := p.levelsOf(k)
	return !keyTraits[k].numeric && !k.isParam() || len(p.order[k]) > 0 || len(present) == 0 ||
		slices.ContainsFunc(present, func(l level) bool { return !l.numeric })
}

// plotPivot lays the runs out and, if no x was named and n does not serve, does so again with a better one.
func (runs Runs) plotPivot(o PlotOptions) (*pivot, error) {
	want := layout{
		values: []Value{cmp.Or(o.Value, Width)}, spread: cmp.Or(o.Spread, StandardError),
		rows: []string{cmp.Or(o.X, "n")}, columns: o.Lines, order: o.Order, figure: true,
	}
	if o.Lines == nil {
		want.columns = unnamed([]string{"method"}, runs.pooled, want.rows)
	}
	if o.Value == Interval {
		want.spread = NoSpread
	}
	p, err := runs.pivot(want)
	if err != nil || o.X != "" {
		return p, err
	}
	added := p.columnKeys[len(want.columns):]
	params := without(added, func(k key) bool { return !k.isParam() })
	switch {
	case len(params) == 1 && len(p.groups) == len(p.columns):
		want.rows = keyNames(params)
	case len(p.rows) == 1 && slices.Contains(added, keyM):
		want.rows = []string{string(keyM)}
	default:
		return p, nil
	}
	return runs.pivot(want)
}

func (p plot) figure() *Figure {
	m := p.marks(true)
	f := &Figure{
		X: p.xAxis(), Y: Axis{Label: p.yLabel()},
		Notes: slices.Concat(p.summary(p.labels, false), p.poolingNotes(p.labels, "point"), p.selectionNotes(), m.notes),
	}
	for j, at := range p.columns {
		s := p.series(j)
		s.Name = strings.Join(p.labels.phrases(p.columnKeys, at), ", ") + spaced(m.columns[j])
		f.Series = append(f.Series, s)
		f.Y.Log = f.Y.Log || (p.value == Width || p.value == Time) && slices.ContainsFunc(s.Y, positive)
	}
	for i := range f.Series {
		p.keepSpreadWithin(&f.Series[i], f.Y.Log)
	}
	p.choosePens(f.Series)
	placed := slices.DeleteFunc(slices.Clone(p.rows), func(at levels) bool { return at[p.x].absent() })
	if len(placed) < len(p.rows) && !p.categorical {
		f.Notes = append(f.Notes, "Left out: the runs that state no "+p.labels.heading(p.x)+".")
	}
	first, last := 0.5, float64(len(p.rows))+0.5
	switch {
	case p.categorical:
		for _, at := range p.rows {
			f.Categories = append(f.Categories, cmp.Or(p.labels.label(p.x, at[p.x]), dash))
		}
		setSideBySide(f.Series)
	case len(p.rows) == 1:
		f.numberTheSeries(p.labels.phrase(p.x, p.rows[0][p.x]))
		first, last = f.X.Min, f.X.Max
	default:
		first, last = placed[0][p.x].number, placed[len(placed)-1][p.x].number
	}
	f.Series = append(f.Series, p.guides(first, last)...)
	return f
}

func positive(x float64) bool { return x > 0 }

// xAxis is a log axis for sizes and δ, and for a parameter that spans a factor of 30.
func (p plot) xAxis() Axis {
	axis := Axis{Label: p.labels.heading(p.x)}
	if p.categorical {
		return axis
	}
	least, most := p.rows[0][p.x].number, 0.0
	axis.Whole = p.x != keyKL && p.x != keyDelta
	for _, at := range p.rows {
		most, axis.Whole = max(most, at[p.x].number), axis.Whole && at[p.x].number == math.Trunc(at[p.x].number)
	}
	axis.Log = p.x == keyN || p.x == keyM || p.x == keyDelta || p.x == keyVersion ||
		p.x.isParam() && least > 0 && most >= 30*least
	return axis
}

func (p plot) yLabel() string {
	label := p.pivot.title(p.labels, p.measure)
	switch p.value {
	case Interval:
		label = cmp.Or(p.labels.label(keyTarget, p.all.common(keyTarget)), label)
	case Coverage:
		label = string(Coverage)
	}
	return cmp.Or(p.labels.names[string(p.value)], label) + p.unit()
}

// scaled returns a fraction in the unit of the y axis.
func (p plot) scaled(y float64) float64 {
	if p.percent && finite(y) {
		return inPercent(y)
	}
	return y
}

func (p plot) series(column int) (s Series) {
	for i, row := range p.cells {
		c, x := row[column], p.rows[i][p.x]
		if p.categorical {
			x = numberLevel(float64(i + 1))
		}
		if !c.has(p.measure) || x.absent() {
			continue
		}
		s.X = append(s.X, x.number)
		mean, spread := p.scaled(c.stats[0].mean), p.scaled(c.stats[0].spread)
		if p.value == Interval {
			s.Lower, s.Upper = append(s.Lower, mean), append(s.Upper, p.scaled(c.stats[1].mean))
		} else if s.Y = append(s.Y, mean); p.hasSpread() {
			s.Lower, s.Upper = append(s.Lower, mean-spread), append(s.Upper, mean+spread)
		}
	}
	return s
}

// choosePens gives all lines of one method its colour and marker, and tells them apart by their dashes.
// Where dashes cannot do that, each line keeps a pen of its own.
func (p plot) choosePens(series []Series) {
	ofMethod := without(p.columnKeys, func(k key) bool { return !k.ofMethod() })
	others := without(p.columnKeys, key.ofMethod)
	methods, methodOf := p.distinct(ofMethod)
	rest, restOf := p.distinct(others)
	// The user's order reserves a style for each method that it lists.
	styles, taken := make([]int, len(methods)), map[int]bool{}
	next := len(p.order[keyMethod])
	for i, at := range methods {
		rank := p.order.rank(keyMethod, at[keyMethod])
		if rank == len(p.order[keyMethod]) || taken[rank] {
			rank, next = next, next+1
		}
		styles[i], taken[rank] = rank+1, true
	}
	type point struct {
		style int
		x     float64
	}
	seen, styled := map[point]bool{}, slices.Clone(series)
	for j, at := range p.columns {
		s := &styled[j]
		if s.Style = styles[methodOf[at.place(ofMethod)]]; len(rest) > 1 {
			s.Dash = restOf[at.place(others)] + 1
		}
		for _, x := range s.X {
			if seen[point{s.Style, x}] && (p.categorical || len(s.X) == 1 || len(rest) > chart.DashPatterns) {
				return
			}
			seen[point{s.Style, x}] = true
		}
	}
	if len(methods) > 1 || len(rest) == 1 {
		copy(series, styled)
	}
}

// setSideBySide gives each series a place of its own within each category.
func setSideBySide(series []Series) {
	step := min(0.16, 0.7/float64(len(series)))
	for i := range series {
		series[i].Kind = Points
		for k := range series[i].X {
			series[i].X[k] += step * (float64(i) - float64(len(series)-1)/2)
		}
	}
}

// numberTheSeries gives series that share their one x a place each. An interval's ends are joined by a line.
func (f *Figure) numberTheSeries(x string) {
	f.X = Axis{Label: "number in the legend; " + x, Min: 0.5, Max: float64(len(f.Series)) + 0.5, Whole: true}
	for i := range f.Series {
		s := &f.Series[i]
		if len(s.Y) == 0 {
			s.Y, s.Lower, s.Upper = slices.Concat(s.Lower, s.Upper), nil, nil
		}
		s.Name, s.X = fmt.Sprintf("%d: %s", i+1, s.Name), slices.Repeat([]float64{float64(i + 1)}, len(s.Y))
	}
}

// keepSpreadWithin ends the shading where the value or the axis does.
func (p plot) keepSpreadWithin(s *Series, logAxis bool) {
	for i := range s.Lower {
		if p.value == Coverage {
			s.Lower[i], s.Upper[i] = max(0, s.Lower[i]), min(p.scaled(1), s.Upper[i])
		}
		if logAxis {
			if s.Lower[i] = max(s.Lower[i], s.Y[i]/10); s.Y[i] <= 0 {
				s.Lower[i], s.Upper[i] = math.NaN(), math.NaN()
			}
		}
	}
}

// guides returns 1 − δ for coverage, and for ends the true mean where all runs share one.
func (p plot) guides(first, last float64) (guides []Series) {
	flat := func(name string, y float64) {
		y = p.scaled(y)
		guides = append(guides, Series{Name: name, Kind: Guide, X: []float64{first, last}, Y: []float64{y, y}})
	}
	switch {
	case p.value == Coverage && p.x == keyDelta && len(p.rows) > 1 && !p.categorical:
		s := Series{Name: "1 − δ", Kind: Guide}
		for _, at := range p.rows {
			s.X, s.Y = append(s.X, at[p.x].number), append(s.Y, p.scaled(1-at[p.x].number))
		}
		return []Series{s}
	case p.value == Coverage:
		for _, delta := range p.levelsOf(keyDelta) {
			flat("1 − δ = "+short(1-delta.number), 1-delta.number)
		}
	case p.measure.bound && p.value != Width && !math.IsNaN(p.truth):
		flat("true mean", p.truth)
	}
	return guides
}
