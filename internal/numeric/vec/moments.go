package vec

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// Moments are one column's sums. A NaN among the losses makes Sum NaN.
type Moments struct {
	Sum      exact.Sum // Σ x
	Spread   exact.Sum // Σ x(1−x): zero only if every loss is 0 or 1
	Skew     exact.Sum // Σ x²(1−x)
	Min, Max float64
	// Ends holds Σ u, Σ xu, Σ u² and Σ xu², with u = 1/(x(1−x) + EndWidth). They tell how
	// the losses lie next to 0 and 1. They only guide the solver's start, so their error has no bound.
	Ends [4]float64
}

// EndWidth is about the distance from 0 and 1 that Moments.Ends resolves best.
const EndWidth = 1.0 / 64

// NewMoments returns the moments of an empty table.
func NewMoments(columns int) []Moments {
	moments := make([]Moments, columns)
	for j := range moments {
		moments[j].Min, moments[j].Max = math.Inf(1), math.Inf(-1)
	}
	return moments
}

// Add takes in count copies of x.
func (m *Moments) Add(x, count float64) {
	spread := x * (1 - x)
	u := 1 / (spread + EndWidth)
	m.merge(count*x, count*spread, count*spread*x, x, x)
	m.mergeEnds(count*u, count*u*x, count*u*u, count*u*u*x)
}

func (m *Moments) mergeEnds(u, xu, uu, xuu float64) {
	m.Ends[0] += u
	m.Ends[1] += xu
	m.Ends[2] += uu
	m.Ends[3] += xuu
}

func (m *Moments) merge(sum, spread, skew, low, high float64) {
	m.Sum.Add(sum)
	m.Spread.Add(spread)
	m.Skew.Add(skew)
	if low < m.Min {
		m.Min = low
	}
	if high > m.Max {
		m.Max = high
	}
}

// momentLanes is the kernels' accumulator; the assembly knows its layout.
type momentLanes struct{ sum, spread, skew, low, high, u, xu, uu, xuu [width]float64 }

var momentScratch scratch[momentLanes]

// AddMoments takes whole rows of len(into) columns into the moments.
func AddMoments(into []Moments, values []float64) {
	l := newLayout(len(values), len(into))
	if tiles, slots := l.tiles(); slots > 0 {
		buffer := momentScratch.get(slots)
		defer momentScratch.put(buffer)
		lanes := *buffer
		l.each(tiles, func(t tile) {
			own := lanes[t.slot : t.slot+t.groups]
			for g := range own {
				first := [width]float64(values[t.row*l.stride+t.lane+g*width:])
				own[g] = momentLanes{low: first, high: first}
			}
			l.panels(values, t, func(panel []float64, rows int) { active.moments(panel, l.stride, rows, own) })
		})
		for _, t := range tiles {
			l.lanes(t, t.repeated, func(slot, i, column int) {
				a := &lanes[slot]
				into[column].merge(a.sum[i], a.spread[i], a.skew[i], a.low[i], a.high[i])
				into[column].mergeEnds(a.u[i], a.xu[i], a.uu[i], a.xuu[i])
			})
		}
	}
	if rest := values[l.covered():]; len(rest) > 0 {
		for j := range into {
			into[j].addColumn(rest[j:], len(into))
		}
	}
}

// addColumn takes in every stride-th value of the few rows that the kernels leave.
func (m *Moments) addColumn(values []float64, stride int) {
	var sum, spread, skew, su, sxu, suu, sxuu float64
	low, high := values[0], values[0]
	for i := 0; i < len(values); i += stride {
		x := values[i]
		q := x * (1 - x)
		u := 1 / (q + EndWidth)
		sum, spread, skew, low, high = sum+x, spread+q, skew+q*x, min(low, x), max(high, x)
		su, sxu, suu, sxuu = su+u, sxu+x*u, suu+u*u, sxuu+x*u*u
	}
	m.merge(sum, spread, skew, low, high)
	m.mergeEnds(su, sxu, suu, sxuu)
}

// momentsGo is the plain kernel.
func momentsGo(panel []float64, stride, rows int, lanes []momentLanes) {
	for row := 0; row < rows; row += 4 {
		for g := range lanes {
			lanes[g].add(fourRows(panel[row*stride+g*width:], stride))
		}
	}
}

func (a *momentLanes) add(r0, r1, r2, r3 *[width]float64) {
	_, _, _, _, _ = a.sum[0], r0[0], r1[0], r2[0], r3[0] // keeps nil checks out of the loop
	for i := range width {
		x0, x1, x2, x3 := r0[i], r1[i], r2[i], r3[i]
		if low := a.low[i]; x0 < low || x1 < low || x2 < low || x3 < low {
			a.low[i] = min(x0, x1, x2, x3)
		}
		if high := a.high[i]; x0 > high || x1 > high || x2 > high || x3 > high {
			a.high[i] = max(x0, x1, x2, x3)
		}
		q0, q1, q2, q3 := x0*(1-x0), x1*(1-x1), x2*(1-x2), x3*(1-x3)
		a.sum[i] += x0 + x1 + (x2 + x3)
		a.spread[i] += q0 + q1 + (q2 + q3)
		a.skew[i] += q0*x0 + q1*x1 + (q2*x2 + q3*x3)
		u0, u1, u2, u3 := 1/(q0+EndWidth), 1/(q1+EndWidth), 1/(q2+EndWidth), 1/(q3+EndWidth)
		x0, x1, x2, x3 = x0*u0, x1*u1, x2*u2, x3*u3
		a.u[i] += u0 + u1 + (u2 + u3)
		a.xu[i] += x0 + x1 + (x2 + x3)
		a.uu[i] += u0*u0 + u1*u1 + (u2*u2 + u3*u3)
		a.xuu[i] += x0*u0 + x1*u1 + (x2*u2 + x3*u3)
	}
}

// fourRows returns the groups at the start of four successive rows.
func fourRows(panel []float64, stride int) (r0, r1, r2, r3 *[width]float64) {
	type group = *[width]float64
	return group(panel), group(panel[stride:]), group(panel[2*stride:]), group(panel[3*stride:])
}

// InRange reports whether every loss so far is a number in [0, 1].
func (m *Moments) InRange() bool { return m.Min >= 0 && m.Max <= 1 && !math.IsNaN(m.Sum.Value()) }
