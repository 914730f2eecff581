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
// Of families it gives the members' intervals, one a row.
type PlotOptions struct {
	// X names a key. If it is no number, such as a parameter dataset, its levels are categories, and the
	// methods stand side by side in each. The default is n, or else m or a parameter if no line has two n.
	X string
	// Lines names the keys that tell lines apart. Any other key in which the runs of a point would differ is added.
	Lines []string
	Value Value
	// Values takes the place of Value, for several on one axis, such as a certificate and a test error.
	// An empirical loss or metric that is the same for all methods is drawn once.
	Values []Value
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

// A plot is a grid whose rows are places on the x axis, and whose columns of values are series.
type plot struct {
	notes.Words
	// measure is the first of the values. All share its unit.
	measure cells.Measure
	// empirical, unless it is nil, is marked within each interval.
	empirical *cells.Measure
	x         cells.Key
	// categorical says that the rows stand at 1, 2, 3 and so on.
	categorical bool
}

// mostMembers is how many rows fit into the tallest figure.
const mostMembers = 220

// Plot reads the runs and draws values against a key.
func (runs Runs) Plot(o PlotOptions) (*Figure, error) {
	p, err := runs.plot(o)
	if err != nil {
		return nil, err
	}
	advice := p.Advice() // a name for a conclusion may serve the table beside this figure
	p.Measures = slices.DeleteFunc(p.Measures, func(m cells.Measure) bool {
		return m.Conclusion || p.empirical != nil && m.Value == p.empirical.Value
	})
	if o.Percent {
		p.ChoosePercent(nil)
	}
	for _, m := range p.Measures {
		if o.Percent && !m.Percent {
			return nil, notice.Refuse("no-share", "%s is no share, so it cannot be drawn in percent", m.Value)
		} else if len(p.Measures) > 1 && (m.Value == "kl" || m.Value == "time") {
			return nil, notice.Refuse("two-scales", "%s has a scale of its own, so it needs a figure of its own", m.Value)
		}
	}
	columns := layout.Table{Words: p.Words}.ValueColumns()
	switch {
	case len(columns) == 0:
		return nil, notice.Refuse("no-number", "only a table can show a conclusion: add a value such as interval")
	case p.OfMembers(p.x) && len(p.Rows) > mostMembers:
		return nil, notice.Refuse("too-many-rows", "a figure has room for %d members, and these runs have %d: make a table",
			mostMembers, len(p.Rows))
	case len(columns) > chart.Pens:
		remedy := notice.ForAuthor("", "select fewer runs, or pool a key (%s)", cells.OptionPool)
		if len(p.Edits) > 0 {
			remedy = notes.EditAdvice(p.Edits[0])
		}
		return nil, notice.Refuse("too-many-lines", "the figure would have %d lines, one for each %s, and only %d can be "+
			"told apart: %w", notice.Named("lines", len(columns)), p.Headings(p.ColumnKeys), chart.Pens, &remedy)
	}
	present := p.LevelsOf(p.x)
	p.measure, p.categorical = p.Measures[0], len(p.Order[p.x]) > 0 || len(present) < 2 || p.OfMembers(p.x) ||
		slices.ContainsFunc(present, func(l cells.Level) bool { return !l.Numeric })
	f := p.figure(columns)
	f.Advice, f.Comments, f.archive = advice, p.Comments(o.Command), runs.archive
	return f.drawable()
}

// plot lays the runs out. If no x was named it takes the members' keys, or else n, or a better key if n does not serve.
func (runs Runs) plot(o PlotOptions) (p plot, err error) {
	want := runs.request(append([]Value{o.Value}, o.Values...), o.Order, o.Spread)
	want.RowKeys, want.Figure = []cells.Key{cells.ParseKey(cmp.Or(o.X, "n"))}, true
	want.ColumnKeys = orDefault(o.Lines, slices.Concat(want.Pooled, want.RowKeys), cells.Method)
	values := want.Values
	if len(values) == 0 {
		want.Values = []string{"width"}
	}
	collection, err := cells.Collect(runs.source(), want)
	if err != nil {
		return p, err
	}
	members := cells.Without(collection.MemberKeys(), func(k cells.Key) bool {
		return slices.Contains(want.Pooled, k) || slices.Contains(want.ColumnKeys, k)
	})
	if o.X == "" && len(members) > 0 {
		collection.RowKeys = members
	}
	// A member's interval has its empirical value as a marker, unless other numbers are asked for.
	others := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "interval" || v == "empirical" })
	showsOthers := slices.ContainsFunc(collection.Measures, func(m cells.Measure) bool {
		return slices.Contains(others, m.Value) && !m.Conclusion
	})
	marksEmpirical := collection.OfMembers(collection.RowKeys[0]) && !showsOthers &&
		(len(values) == 0 || slices.Contains(values, "interval"))
	if marksEmpirical {
		want.RowKeys, want.Values = collection.RowKeys, append([]string{"interval", "empirical"}, others...)
		if collection, err = cells.Collect(runs.source(), want); err != nil {
			return p, err
		}
	}
	if marksEmpirical || slices.Equal(values, []string{"interval"}) {
		collection.Spread = NoSpread
	}
	g, err := collection.Grid()
	if err == nil && o.X == "" && len(members) == 0 {
		added := g.ColumnKeys[len(want.ColumnKeys):]
		if params := cells.Without(added, func(k cells.Key) bool { return !k.IsParam() }); len(params) == 1 &&
			len(g.Cells) == len(g.Columns) {
			collection.RowKeys = params
		} else if len(g.Rows) == 1 && slices.Contains(added, cells.M) {
			collection.RowKeys = []cells.Key{cells.M}
		}
		if collection.RowKeys[0] != cells.N {
			g, err = collection.Grid()
		}
	}
	if err != nil {
		return p, err
	}
	if marksEmpirical {
		p.empirical = new(g.Measures[1])
	}
	p.Words, p.x = notes.For(g, o.Names), g.RowKeys[0]
	return p, nil
}

func (p plot) figure(columns []layout.ValueColumn) *Figure {
	marks := p.Marks(true)
	f := &Figure{
		X: Axis{Label: p.Headings(p.RowKeys)}, Y: Axis{Label: p.valueLabel()}, Sideways: p.OfMembers(p.x),
		Notes: slices.Concat(p.Summary(false), p.Pooling("point"), p.Selection(), marks.Notes),
	}
	for _, v := range columns {
		s, names := p.series(v), p.Phrases(v.Keys, p.Columns[v.From])
		if len(p.Measures) > 1 {
			names = append(names, cmp.Or(p.Names[v.Value], p.Title(v.Measure)))
		}
		if s.Name = strings.Join(names, ", "); !v.Shared {
			s.Name += marks.Columns[v.From]
		}
		f.Series = append(f.Series, s)
		spansDecades := len(p.Measures) == 1 && (v.Value == "width" || v.Value == "time")
		f.Y.Log = f.Y.Log || spansDecades && len(s.Y) > 0 && slices.Max(s.Y) > 0
	}
	for i, s := range f.Series {
		if p.keepSpreadWithin(&f.Series[i], f.Y.Log); slices.Contains(slices.Concat(s.Y, s.Upper), math.Inf(1)) {
			f.Notes = append(f.Notes, "Not drawn, for having no upper limit: part of "+s.Name+".")
		}
	}
	if len(p.Measures) == 1 {
		p.choosePens(f.Series)
	}
	first, last := 0.5, float64(len(p.Rows))+0.5
	if p.categorical {
		for _, at := range p.Rows {
			var labels []string
			for _, k := range p.RowKeys {
				if label, _ := p.Label(k, at[k]); label != "" {
					labels = append(labels, label)
				}
			}
			f.Categories = append(f.Categories, cmp.Or(strings.Join(labels, ", "), markup.Dash))
		}
		if crowd := setSideBySide(f.Series, f.Sideways); f.Sideways {
			f.Height = min(100, max(4, 2+float64(len(p.Rows))*max(0.6, 0.3*float64(crowd)))) // in centimetres
		}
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
	if p.empirical != nil {
		f.Notes = append(f.Notes, "A marker is the "+p.Title(*p.empirical)+".")
	}
	f.Series = append(f.Series, p.guides(first, last)...)
	return f
}

func (p plot) valueLabel() string {
	label := p.Title(p.measure)
	switch target, _ := p.Label(cells.Target, p.All.Common(cells.Target)); {
	case len(p.Measures) > 1 && !p.OtherTargets:
		return "loss" + p.measure.Unit()
	case len(p.Measures) > 1:
		return cmp.Or(target, "value") + p.measure.Unit()
	case p.measure.Value == "interval":
		label = cmp.Or(target, label)
	case p.measure.Value == "coverage":
		label = "coverage"
	}
	return cmp.Or(p.Names[p.measure.Value], label) + p.measure.Unit()
}

func (p plot) scaled(y float64) float64 { return layout.InUnit(p.measure, y) }

func (p plot) series(v layout.ValueColumn) (s Series) {
	for i, row := range p.At {
		c, x := v.Cell(row), p.Rows[i][p.x]
		if p.categorical {
			x = cells.CountLevel(i + 1)
		}
		if c == nil || x.Absent() {
			continue
		}
		s.X = append(s.X, x.Number)
		stat := c.Stat(v.Quantities[0])
		mean, spread := p.scaled(stat.Mean), p.scaled(stat.Spread)
		if p.empirical != nil {
			s.Y = append(s.Y, p.scaled(c.Stat(p.empirical.Quantities[0]).Mean))
		}
		if v.Value == "interval" {
			s.Lower, s.Upper = append(s.Lower, mean), append(s.Upper, p.scaled(c.Stat(v.Quantities[1]).Mean))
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

// setSideBySide gives each series a place of its own within each category, and returns the most that share one.
// With closeUp, a series leaves no gap in a category that it lacks.
func setSideBySide(series []Series, closeUp bool) (crowd int) {
	sharing, placed := map[float64]int{}, map[float64]int{}
	for _, s := range series {
		for _, x := range s.X {
			sharing[x]++
			crowd = max(crowd, sharing[x])
		}
	}
	for i := range series {
		series[i].Kind = Points
		for k, x := range series[i].X {
			place, count, widest := i, len(series), 0.16
			if closeUp {
				place, count, widest = placed[x], sharing[x], 0.3
			}
			placed[x]++
			series[i].X[k] += min(widest, 0.7/float64(count)) * (float64(place) - float64(count-1)/2)
		}
	}
	return crowd
}

// keepSpreadWithin ends the shading where the value or the axis does.
func (p plot) keepSpreadWithin(s *Series, logAxis bool) {
	for i := range s.Lower {
		if p.measure.Value == "coverage" && len(p.Measures) == 1 {
			s.Lower[i], s.Upper[i] = max(0, s.Lower[i]), min(p.scaled(1), s.Upper[i])
		}
		if logAxis {
			if s.Lower[i] = max(s.Lower[i], s.Y[i]/10); s.Y[i] <= 0 {
				s.Lower[i], s.Upper[i] = math.NaN(), math.NaN()
			}
		}
	}
}

// guides returns 1 − δ for coverage, and for ends the true mean where all runs share one. Members that reach below 0,
// as differences do, get a line there.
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
	case p.empirical != nil && slices.ContainsFunc(p.Cells, func(c *cells.Cell) bool {
		return c.Stat(p.measure.Quantities[0]).Mean < 0
	}):
		flat("", 0)
	}
	return guides
}
