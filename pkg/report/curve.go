package report

import (
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Curve draws a threshold's risk against its candidates, or a plan's power against n, with the limit and the choice.
func Curve(c coinbet.Curve) *Figure {
	f := &Figure{X: Axis{Label: c.XLabel}, Y: Axis{Label: c.YLabel}, Series: []Series{{Name: c.Name, X: c.X, Y: c.Y}}}
	if len(c.X) > 0 {
		across := []float64{slices.Min(c.X), slices.Max(c.X)}
		f.Series = append(f.Series, Series{Name: c.LimitName, Kind: Guide, X: across, Y: []float64{c.Limit, c.Limit}})
	}
	if at := c.Chosen; at >= 0 && at < min(len(c.X), len(c.Y)) {
		f.Series = append(f.Series, Series{Name: c.ChosenName, Kind: Points, X: c.X[at : at+1], Y: c.Y[at : at+1], Style: 2})
	}
	return f
}
