package vec

import (
	"math"

	"github.com/coinbet/coinbet/internal/exact"
)

// Moments are one column's sums. A NaN among the losses makes Sum NaN.
type Moments struct {
	Sum      exact.Sum // Σ x
	Spread   exact.Sum // Σ x(1−x): zero only if every loss is 0 or 1
	Skew     exact.Sum // Σ x²(1−x)
	Min, Max float64
}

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
	m.merge(count*x, count*spread, count*spread*x, x, x)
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
type momentLanes struct{ sum, spread, skew, low, high [width]float64 }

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
			})
		}
	}
	for rest := values[l.covered():]; len(rest) > 0; rest = rest[len(into):] {
		for j := range into {
			into[j].Add(rest[j], 1)
		}
	}
}

func momentsGo(panel []float64, stride, rows int, lanes []momentLanes) {
	for g := range lanes {
		a := &lanes[g]
		for i := range width {
			sum, spread, skew, low, high := a.sum[i], a.spread[i], a.skew[i], a.low[i], a.high[i]
			for at, left := g*width+i, rows; left > 0; at, left = at+stride, left-1 {
				x := panel[at]
				q := x * (1 - x)
				sum, spread, skew = sum+x, spread+q, skew+q*x
				if x < low {
					low = x
				}
				if x > high {
					high = x
				}
			}
			a.sum[i], a.spread[i], a.skew[i], a.low[i], a.high[i] = sum, spread, skew, low, high
		}
	}
}

// InRange reports whether every loss so far is a number in [0, 1].
func (m *Moments) InRange() bool { return m.Min >= 0 && m.Max <= 1 && !math.IsNaN(m.Sum.Value()) }
