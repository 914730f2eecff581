package dual

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A twoPoint stands in for a column by two values of y, chosen by Gauss's rule to match three moments. It is exact
// for 0/1 losses, and its best shift at a given η has a closed form. It only proposes shifts: no end rests on it.
type twoPoint struct {
	y, gap float64 // the values are y and y + gap
	p, q   float64 // their shares; either may be too small to be taken from 1
	low    float64 // the column's least y

	// Where it was fitted to an expansion, the column's ℓ exceeds its own by offset at that anchor.
	// At larger shifts the difference fades, over a distance of about reach.
	offset, anchor, reach float64
}

// gaussPair returns two values in [least, most] with mean 0 and the given central moments, and their shares.
// Where rounding has spoilt the higher moments, it keeps the lower ones.
func gaussPair(c2, c3, least, most float64) (below, above, belowShare, aboveShare float64) {
	if c2 = min(c2, -least*most); !(c2 > 0 && most > 0) {
		return 0, 0, 1, 0
	}
	half := c3 / (2 * c2)
	above = math.Abs(half) + math.Sqrt(half*half+c2)
	if half < 0 {
		above = c2 / above
	}
	above = min(most, max(c2/-least, above))
	below = -c2 / above
	return below, above, above / (above - below), -below / (above - below)
}

// twoPointOfMoments matches the moments of y itself, which suits large shifts.
func twoPointOfMoments(c Column, side int) twoPoint {
	mean, low, high := c.side(side)
	if c.Spread == 0 {
		return twoPoint{y: low, gap: high - low, p: Mirror(1-side, c.Mean), q: mean, low: low}
	}
	square := c.Mean - c.Spread
	third := square - c.Skew - 3*c.Mean*square + 2*c.Mean*c.Mean*c.Mean
	if side == vec.Upper {
		third = -third
	}
	below, above, p, q := gaussPair(square-c.Mean*c.Mean, third, low-mean, high-mean)
	first, second := max(low, mean+below), min(high, mean+above)
	return twoPoint{y: first, gap: second - first, p: p, q: q, low: low}
}

// twoPoint matches the moments of 1/(t+y), and so ℓ and its first three derivatives at the anchor.
func (e *expansion) twoPoint() twoPoint {
	below, above, q, p := gaussPair(e.c2, e.c3, e.deviation(e.high), e.deviation(e.low))
	node := func(deviation float64) float64 {
		if deviation <= -1 {
			return e.high
		}
		return min(e.high, max(e.low, 1/(e.r*(1+deviation))-e.t))
	}
	m := twoPoint{y: node(above), p: p, q: q, low: e.low, anchor: e.t}
	m.gap = node(below) - m.y
	m.offset = e.log - m.log(e.t, 1)
	// At a large t the two differ by the difference of their means, over t.
	m.reach = max(e.t+e.low, (e.mean-m.y-m.q*m.gap)/(4*max(m.offset, 1e-9)))
	return m
}

// log returns ℓ(t) + ln(scale) for the two values.
func (m *twoPoint) log(t, scale float64) float64 {
	near := t + m.y
	return m.p*math.Log(near*scale) + m.q*math.Log((near+m.gap)*scale)
}

// excess estimates by how much the column's ℓ(t) exceeds that of the two values, and how fast this falls with t.
// At the anchor it is the offset, and flat to third order.
func (m *twoPoint) excess(t float64) (left, fall float64) {
	if t <= m.anchor || m.offset == 0 {
		return m.offset, 0
	}
	inverse := 1 / (t - m.anchor + m.reach)
	u := (t - m.anchor) * inverse
	fade := 1 - u*u*u*u
	return m.offset * fade * fade, 8 * m.offset * fade * u * u * u * m.reach * inverse * inverse
}

// shift returns the best t at η, which solves η·mean 1/(t+y) = 1. The column's least y, whose share is at least
// leastShare, by itself puts the true root above η·leastShare − low.
func (m *twoPoint) shift(eta, leastShare float64) float64 {
	half := (eta - m.gap) / 2
	product := eta * m.p * m.gap
	root := math.Sqrt(half*half + product)
	near := half + root
	if half < 0 {
		near = product / (root - half)
	}
	return min(vec.MaxShift, max(vec.MinShift, near-m.y, eta*leastShare-m.low))
}

// costSlope returns how fast the cost ℓ − ln η falls with ln η, when t is kept at its best.
// With r = 1/(t+y) that is var(r)/mean(r²), or 1 where t cannot go lower.
func (m *twoPoint) costSlope(t float64) float64 {
	if t == vec.MinShift {
		return 1
	}
	near := t + m.y
	far := near + m.gap
	return m.p * m.q * m.gap * m.gap / (m.p*far*far + m.q*near*near)
}

// firstEta guesses the best η. It is exact for constant columns, and to first order for a small ε.
func firstEta(twoPoints []twoPoint, weights []float64, epsilon float64) float64 {
	var mean, variance float64
	for j, m := range twoPoints {
		mean += weights[j] * (m.y + m.q*m.gap)
		variance += weights[j] * m.p * m.q * m.gap * m.gap
	}
	return max(mean, math.Sqrt(variance/(2*epsilon))) * math.Exp(-epsilon)
}

// costAt returns the share of the budget that the column uses at η, which is ψ*/n = ℓ − ln η at the best shift,
// and how fast that falls with ln η.
func (m *twoPoint) costAt(eta, leastShare float64) (cost, slope float64) {
	t := m.shift(eta, leastShare)
	costSlope := m.costSlope(t)
	excess, fall := m.excess(t)
	return m.log(t, 1/eta) + excess, costSlope + fall*eta*(1-costSlope)
}

// A costFunc is costAt for the stand-in of column j.
type costFunc func(j int, eta float64) (cost, slope float64)

// bestEta finds the η at which the weighted costs add up to ε, by Newton's method on ln(cost) against ln η,
// kept inside a bracket. It stops after a step below tolerance.
func bestEta(costAt costFunc, weights []float64, epsilon, start, tolerance float64) float64 {
	// A column's cost is at most 1/(8t²), and t is at least η − 1.
	low, high := math.Log(vec.MinShift), math.Log(2+1/math.Sqrt(epsilon))
	s := min(high, max(low, math.Log(start)))
	for range 100 {
		eta := math.Exp(s)
		var cost, slope float64
		for j, w := range weights {
			if w > 0 {
				own, fall := costAt(j, eta)
				cost, slope = cost+w*own, slope+w*fall
			}
		}
		if cost > epsilon {
			low = s
		} else {
			high = s
		}
		step := cost * math.Log(cost/epsilon) / slope
		if math.Abs(step) <= tolerance {
			return math.Exp(s + step)
		}
		if math.Abs(cost-epsilon) <= 4*unit || high-low <= 1e-13 {
			break
		}
		if s += step; !(low < s && s < high) {
			s = (low + high) / 2
		}
	}
	return math.Exp(s)
}
