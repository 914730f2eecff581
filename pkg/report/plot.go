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
	// X names a key that is a number: n, m, delta, kl or repetition.
	// The default is n, or m where each method has several m at one n.
	X string
	// Lines names the keys that tell lines apart. Any other key in which the runs of a point would differ is added.
	Lines []string
	Value Value
	// Spread is shaded around the mean of repeated runs. The default is StandardError.
	Spread Spread
	// Names maps the name of a method, experiment or scenario to the one to print.
	Names map[string]string
	// Command is recorded in a comment, beside the digest of the runs.
	Command string
}

// Intervals draws both ends against n.
func (runs Runs) Intervals() (*Figure, error) { return runs.Plot(PlotOptions{Value: Interval}) }

// Widths draws the width against n, on log axes.
func (runs Runs) Widths() (*Figure, error) { return runs.Plot(PlotOptions{Value: Width}) }

// Coverage draws, against n, the share of intervals that hold the true mean.
func (runs Runs) Coverage() (*Figure, error) { return runs.Plot(PlotOptions{Value: Coverage}) }

// Plot reads the runs once and draws a value against a key.
func (runs Runs) Plot(o PlotOptions) (*Figure, error) {
	o.Value, o.Spread = cmp.Or(o.Value, Width), cmp.Or(o.Spread, StandardError)
	if x, err := parseKeys([]string{o.X}); err == nil && !keys[x[0]].numeric {
		return nil, fmt.Errorf("%s is no number, so it cannot be a figure's x: use n, m, delta, kl or repetition", o.X)
	}
	if o.Lines == nil {
		o.Lines = unnamed([]string{"method"}, runs.pooled)
	}
	if o.Value == Interval {
		o.Spread = NoSpread
	}
	p, err := runs.pivot(o.Value, o.Spread, []string{cmp.Or(o.X, "n")}, o.Lines, true)
	if err == nil && o.X == "" && len(p.rows) == 1 && slices.Contains(p.columnKeys[len(o.Lines):], keyM) {
		p, err = runs.pivot(o.Value, o.Spread, []string{"m"}, o.Lines, true)
	}
	if err != nil {
		return nil, err
	}
	if len(p.columns) > chart.Pens {
		return nil, fmt.Errorf("the figure would have %d lines, one for each %s, and only %d can be told apart: select fewer runs, or pool a key (--pool)",
			len(p.columns), headings(p.columnKeys), chart.Pens)
	}
	x, w, m := p.rowKeys[0], p.wording(o.Names, false), p.marks(true)
	f := &Figure{
		X:        Axis{Label: x.heading(), Log: x != keyKL && x != keyRepetition, Whole: x != keyKL && x != keyDelta},
		Y:        Axis{Label: cmp.Or(map[Value]string{Interval: "expected loss", Coverage: "coverage"}[o.Value], p.title)},
		Notes:    slices.Concat([]string{p.summary(w, "")}, p.poolingNotes("point"), p.selectionNotes(), m.notes),
		Comments: p.comments(o.Command),
	}
	for j, at := range p.columns {
		s := p.series(j)
		s.Name = strings.Join(w.phrases(p.columnKeys, at), ", ") + spaced(m.columns[j])
		f.Series = append(f.Series, s)
		f.Y.Log = f.Y.Log || (o.Value == Width || o.Value == Time) && slices.Max(s.Y) > 0
	}
	for i := range f.Series {
		f.Series[i].keepSpreadWithin(o.Value, f.Y.Log)
	}
	first, last := p.rows[0][x].number, p.rows[len(p.rows)-1][x].number
	if len(p.rows) == 1 {
		f.setSideBySide(w.phrase(x, p.rows[0][x]))
		first, last = f.X.Min, f.X.Max
	}
	f.Series = append(f.Series, p.guides(first, last)...)
	if _, err := f.chart(); err != nil {
		return nil, err
	}
	return f, nil
}

func (p *pivot) series(column int) (s Series) {
	for i, row := range p.cells {
		c := row[column]
		if c == nil {
			continue
		}
		s.X = append(s.X, p.rows[i][p.rowKeys[0]].number)
		if p.value == Interval {
			s.Lower, s.Upper = append(s.Lower, c.means[0]), append(s.Upper, c.means[1])
			continue
		}
		if s.Y = append(s.Y, c.means[0]); p.hasSpread() {
			s.Lower, s.Upper = append(s.Lower, c.means[0]-c.spreads[0]), append(s.Upper, c.means[0]+c.spreads[0])
		}
	}
	return s
}

// setSideBySide numbers series that share their one x, and gives each a place of its own, with its ends joined by a bar.
func (f *Figure) setSideBySide(x string) {
	f.X = Axis{Label: "number in the legend; " + x, Min: 0.5, Max: float64(len(f.Series)) + 0.5, Whole: true}
	for i, s := range f.Series {
		ys := slices.Concat(s.Lower, s.Y, s.Upper)
		f.Series[i] = Series{Name: fmt.Sprintf("%d: %s", i+1, s.Name), X: slices.Repeat([]float64{float64(i + 1)}, len(ys)), Y: ys}
	}
}

// keepSpreadWithin ends the shading where the value or the axis does.
func (s *Series) keepSpreadWithin(value Value, logAxis bool) {
	for i := range s.Lower {
		if value == Coverage {
			s.Lower[i], s.Upper[i] = max(0, s.Lower[i]), min(1, s.Upper[i])
		}
		if logAxis {
			if s.Lower[i] = max(s.Lower[i], s.Y[i]/10); s.Y[i] <= 0 {
				s.Lower[i], s.Upper[i] = math.NaN(), math.NaN()
			}
		}
	}
}

// guides returns 1 − δ for coverage, and for ends the true mean where all runs share one.
func (p *pivot) guides(first, last float64) (guides []Series) {
	x := p.rowKeys[0]
	flat := func(name string, y float64) {
		guides = append(guides, Series{Name: name, Kind: Guide, X: []float64{first, last}, Y: []float64{y, y}})
	}
	switch {
	case p.value == Coverage && x == keyDelta && len(p.rows) > 1:
		guides = []Series{{Name: "1 − δ", Kind: Guide}}
		for _, at := range p.rows {
			guides[0].X, guides[0].Y = append(guides[0].X, at[x].number), append(guides[0].Y, 1-at[x].number)
		}
	case p.value == Coverage:
		var deltas []float64
		for _, at := range p.columns {
			deltas = append(deltas, at[keyDelta].number)
		}
		if !p.all.varied[keyDelta] {
			deltas = []float64{p.all.first[keyDelta].number}
		}
		slices.Sort(deltas)
		for _, delta := range slices.Compact(deltas) {
			if delta > 0 {
				flat("1 − δ = "+short(1-delta), 1-delta)
			}
		}
	case p.bound && p.value != Width && !math.IsNaN(p.truth):
		flat("true mean", p.truth)
	}
	return guides
}
