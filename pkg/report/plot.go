package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/chart"
	"github.com/coinbet/coinbet/pkg/report/internal/layout"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/notes"
)

// PlotOptions lay out a figure of runs. The zero value gives the width against n, with a line for each method.
type PlotOptions struct {
	// X names a key. If it is no number, such as a parameter dataset, its levels are categories, and the
	// methods stand side by side in each. The default is n, or else m or a parameter if no line has two n.
	X string
	// Lines names the keys that tell lines apart. Any other key in which the runs of a point would differ is added.
	Lines []string
	Value Value
	// Spread is shaded around the mean of repeated runs, or drawn as a bar: "se", the default, "sd" or NoSpread.
	Spread string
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
func (runs Runs) Intervals() (*Figure, error) { return runs.Plot(PlotOptions{Value: "interval"}) }

// Widths draws the width against n, on log axes.
func (runs Runs) Widths() (*Figure, error) { return runs.Plot(PlotOptions{Value: Width}) }

// Coverage draws, against n, the share of intervals that hold the true mean.
func (runs Runs) Coverage() (*Figure, error) { return runs.Plot(PlotOptions{Value: "coverage"}) }

// A plot is a grid whose rows are places on the x axis, and whose columns are lines.
type plot struct {
	notes.Words
	measure cells.Measure
	x       cells.Key
	// categorical says that the rows stand at 1, 2, 3 and so on.
	categorical bool
}

// Plot reads the runs and draws a value against a key.
func (runs Runs) Plot(o PlotOptions) (*Figure, error) {
	g, err := runs.plotGrid(o)
	if err != nil {
		return nil, err
	}
	p := plot{Words: notes.For(g, o.Names), x: g.RowKeys[0]}
	if len(g.Columns) > chart.Pens {
		remedy := notice.ForAuthor("", "select fewer runs, or pool a key (%s)", cells.OptionPool)
		if len(g.Edits) > 0 {
			remedy = notes.EditAdvice(g.Edits[0])
		}
		return nil, notice.Refuse("too-many-lines", "the figure would have %d lines, one for each %s, and only %d can be "+
			"told apart: %w", notice.Named("lines", len(g.Columns)), p.Headings(g.ColumnKeys), chart.Pens, &remedy)
	}
	if o.Percent {
		g.ChoosePercent(nil)
	}
	if p.measure = g.Measures[0]; p.measure.Conclusion {
		return nil, notice.Refuse("no-number", "%s is a conclusion, which only a table can show", p.measure.Value)
	} else if o.Percent && !p.measure.Percent {
		return nil, notice.Refuse("no-share", "%s is no share, so it cannot be drawn in percent", p.measure.Value)
	}
	present := g.LevelsOf(p.x)
	p.categorical = len(g.Order[p.x]) > 0 || len(present) < 2 || g.OfMembers(p.x) ||
		slices.ContainsFunc(present, func(l cells.Level) bool { return !l.Numeric })
	f := p.figure()
	f.Advice, f.Comments, f.archive = p.Advice(), g.Comments(o.Command), runs.archive
	return f.drawable()
}

// plotGrid lays the runs out against n or, if no x was named and n does not serve, against a better one.
func (runs Runs) plotGrid(o PlotOptions) (*cells.Grid, error) {
	pooled := cells.ParseKeys(runs.pooled...)
	want := cells.Layout{Rows: cells.ParseKeys(cmp.Or(o.X, "n")), Order: o.Order, Spread: o.Spread, Figure: true}
	if want.Columns = orDefault(o.Lines, slices.Concat(pooled, want.Rows), cells.Method); o.Value == "interval" {
		want.Spread = NoSpread
	}
	collection, err := cells.Collect(runs.source(), cells.Request{
		Values: namesOf(cmp.Or(o.Value, Width)), Shown: slices.Concat(want.Rows, want.Columns), Pooled: pooled,
	})
	if err != nil {
		return nil, err
	}
	g, err := collection.Grid(want)
	if err != nil || o.X != "" {
		return g, err
	}
	added := g.ColumnKeys[len(want.Columns):]
	switch params := cells.Without(added, func(k cells.Key) bool { return !k.IsParam() }); {
	case len(params) == 1 && len(g.Cells) == len(g.Columns):
		want.Rows = params
	case len(g.Rows) == 1 && slices.Contains(added, cells.M):
		want.Rows = []cells.Key{cells.M}
	default:
		return g, nil
	}
	return collection.Grid(want)
}

func (p plot) figure() *Figure {
	marks := p.Marks(true)
	f := &Figure{
		X: Axis{Label: p.Heading(p.x)}, Y: Axis{Label: p.valueLabel()},
		Notes: slices.Concat(p.Summary(false), p.Pooling("point"), p.Selection(), marks.Notes),
	}
	for j, at := range p.Columns {
		s := p.series(j)
		s.Name = strings.Join(p.Phrases(p.ColumnKeys, at), ", ") + marks.Columns[j]
		f.Series = append(f.Series, s)
		f.Y.Log = f.Y.Log || (p.measure.Value == "width" || p.measure.Value == "time") && len(s.Y) > 0 && slices.Max(s.Y) > 0
	}
	for i := range f.Series {
		p.keepSpreadWithin(&f.Series[i], f.Y.Log)
	}
	p.choosePens(f.Series)
	first, last := 0.5, float64(len(p.Rows))+0.5
	if p.categorical {
		for _, at := range p.Rows {
			label, _ := p.Label(p.x, at[p.x])
			f.Categories = append(f.Categories, cmp.Or(label, markup.Dash))
		}
		setSideBySide(f.Series)
	} else {
		present := p.LevelsOf(p.x)
		if first, last = present[0].Number, present[len(present)-1].Number; len(present) < len(p.Rows) {
			f.Notes = append(f.Notes, "Left out: the runs that state no "+p.Heading(p.x)+".")
		}
		// A log axis suits sizes and δ, and a parameter that spans a factor of 30.
		f.X.Log = p.x == cells.N || p.x == cells.M || p.x == cells.Delta || p.x.IsParam() && first > 0 && last >= 30*first
		f.X.Whole = p.x != cells.KL &&
			!slices.ContainsFunc(present, func(l cells.Level) bool { return l.Number != math.Trunc(l.Number) })
	}
	f.Series = append(f.Series, p.guides(first, last)...)
	return f
}

func (p plot) valueLabel() string {
	label := p.Title(p.measure)
	if target, _ := p.Label(cells.Target, p.All.Common(cells.Target)); p.measure.Value == "interval" {
		label = cmp.Or(target, label)
	} else if p.measure.Value == "coverage" {
		label = "coverage"
	}
	return cmp.Or(p.Names[p.measure.Value], label) + p.measure.Unit()
}

func (p plot) scaled(y float64) float64 { return layout.InUnit(p.measure, y) }

func (p plot) series(column int) (s Series) {
	for i, row := range p.At {
		c, x := row[column], p.Rows[i][p.x]
		if p.categorical {
			x = cells.CountLevel(i + 1)
		}
		if !c.Has(p.measure) || x.Absent() {
			continue
		}
		s.X = append(s.X, x.Number)
		stat := c.Stat(p.measure.Quantities[0])
		mean, spread := p.scaled(stat.Mean), p.scaled(stat.Spread)
		if p.measure.Value == "interval" {
			s.Lower, s.Upper = append(s.Lower, mean), append(s.Upper, p.scaled(c.Stat(p.measure.Quantities[1]).Mean))
		} else if s.Y = append(s.Y, mean); p.HasSpread() {
			s.Lower, s.Upper = append(s.Lower, mean-spread), append(s.Upper, mean+spread)
		}
	}
	return s
}

// choosePens gives all lines of one method its colour and marker, and tells them apart by their dashes.
// Where dashes cannot do that, each line keeps a pen of its own.
func (p plot) choosePens(series []Series) {
	ofMethod := cells.Without(p.ColumnKeys, func(k cells.Key) bool { return !k.OfMethod() })
	others := cells.Without(p.ColumnKeys, cells.Key.OfMethod)
	methods, methodOf := p.Distinct(ofMethod)
	rest, restOf := p.Distinct(others)
	// The user's order reserves a style for each method that it lists.
	styles, taken := make([]int, len(methods)), map[int]bool{}
	next := len(p.Order[cells.Method])
	for i, at := range methods {
		rank := p.Order.Rank(cells.Method, at[cells.Method])
		if rank == len(p.Order[cells.Method]) || taken[rank] {
			rank, next = next, next+1
		}
		styles[i], taken[rank] = rank+1, true
	}
	type point struct {
		style int
		x     float64
	}
	seen, styled := map[point]bool{}, slices.Clone(series)
	for j, at := range p.Columns {
		s := &styled[j]
		if s.Style = styles[methodOf[at.Place(ofMethod)]]; len(rest) > 1 {
			s.Dash = restOf[at.Place(others)] + 1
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

// keepSpreadWithin ends the shading where the value or the axis does.
func (p plot) keepSpreadWithin(s *Series, logAxis bool) {
	for i := range s.Lower {
		if p.measure.Value == "coverage" {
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
	case p.measure.Value == "coverage" && p.x == cells.Delta && !p.categorical:
		s := Series{Name: "1 − δ", Kind: Guide}
		for _, at := range p.Rows {
			s.X, s.Y = append(s.X, at[p.x].Number), append(s.Y, p.scaled(1-at[p.x].Number))
		}
		return []Series{s}
	case p.measure.Value == "coverage":
		for _, delta := range p.LevelsOf(cells.Delta) {
			flat("1 − δ = "+markup.Short(1-delta.Number), 1-delta.Number)
		}
	case p.measure.Bound && p.measure.Value != "width" && !math.IsNaN(p.Truth):
		flat("true mean", p.Truth)
	}
	return guides
}
