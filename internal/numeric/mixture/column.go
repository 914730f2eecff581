package mixture

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A point is one column's wealth at the mean v. It holds for every η.
type point struct {
	v, log float64 // v and ln M(v)
	// harmonic is H = −n/(ln M)′: the harmonic mean of t_k + v, when each bet counts by its share of M.
	// It rises with v, and γ's minimum lies where H = η.
	harmonic float64
	rise     float64 // dH/dv, at least 1; it only guides the search
}

func (c *column) at(n, v float64) point {
	log, mean, square := vec.Wealth(c.logs, n, v)
	harmonic := 1 / mean
	return point{v, log, harmonic, 1 + (n+1)*max(0, square*harmonic*harmonic-1)}
}

// start guesses the minimum at η from the mean and the variance.
func (c *column) start(eta float64) float64 {
	return max(vec.MinMean, min(eta, c.mean*c.mean/(c.mean+c.variance/eta+vec.MinMean)))
}

// newton returns the next guess at the v where H = η. Where one bet holds nearly all the wealth,
// H is linear in v. Where several share it, 1/H is nearly so.
func (p *point) newton(eta float64) float64 {
	step := (eta - p.harmonic) / p.rise
	if p.rise > 2 && step > 0 {
		step *= p.harmonic / eta
	}
	return p.v + step
}

// An objective is g(v) = v + (η/n) ln M(v) at one η. It is convex, and its minimum is γ(η).
type objective struct {
	n, eta    float64
	top       float64 // min(1, η): g rises from there on, because H ≥ v
	rounding  float64 // what the end must give up for rounding
	tolerance float64 // how closely γ is wanted
}

// The range of η. Below it an end is under 1e-36, and above it every column's minimum is at v = 1.
const (
	minEta = 0x1p-120
	MaxEta = 1<<14 + 2
)

func newObjective(n, eta, tolerance float64) objective {
	// size bounds the logarithms that enter ln M/n. The bound covers the solver's error and twice the verifier's,
	// so that a solver's end verifies on any processor.
	_, exponent := math.Frexp(1 + 1/eta)
	size := 12 + 12/n + float64(exponent)*math.Ln2
	rounding := exact.Unit * eta * (1280 + 96*size)
	return objective{n, eta, min(1, eta), rounding, tolerance + rounding/32}
}

func (g *objective) value(p *point) float64 { return p.v + g.eta/g.n*p.log }
func (g *objective) slope(p *point) float64 { return 1 - g.eta/p.harmonic }

// below returns a lower bound on γ from one point, apart from g.rounding. g lies above its tangent, and also above
// the curve that the single shift H − v gives, whose minimum is within (η − H)²/H of the point's value.
func (g *objective) below(p *point) float64 {
	slope, miss := g.slope(p), g.eta-p.harmonic
	drop := min(max(slope*p.v, -slope*(g.top-p.v)), miss*miss/p.harmonic)
	return g.value(p) - 1.001*drop // the factor covers the errors that grow with the drop
}

// crossing returns where a falling and a rising tangent meet. Their value there is a lower bound on γ.
func (g *objective) crossing(left, right *point) (v, value float64) {
	fall, rise := -g.slope(left), g.slope(right)
	atLeft, atRight, span := g.value(left), g.value(right), right.v-left.v
	leftShare, rightShare := rise/(fall+rise), fall/(fall+rise)
	v = left.v + (atLeft-atRight+rise*span)/(fall+rise)
	return v, leftShare*atLeft + rightShare*atRight - rise*rightShare*span
}

// A minimum is the result of minimising one column's objective.
type minimum struct {
	point         // g is within the tolerance of γ here
	bound float64 // at most γ, apart from rounding
	held  bool    // at 0, at 1 or at a corner, so that a small change of η does not move it
}

const maxColumnSteps = 200

// minimise finds γ from the guess v, by Newton's method inside a bracket. For a large n, ln M has sharp corners where
// one bet takes over from the next. Newton's method jumps across those, but two tangents meet at them.
func (g *objective) minimise(c *column, v float64) minimum {
	var left, right point // the nearest points with a falling and a rising g; v is 0 until there is one
	m := minimum{bound: math.Inf(-1)}
	steps := guard{math.Inf(1), math.Inf(1), false}
	least := 0x1p-50 // of a step without a bracket, relative to v; it grows so that the search cannot creep
	for range maxColumnSteps {
		p := c.at(g.n, max(vec.MinMean, min(g.top, v)))
		if g.slope(&p) < 0 {
			left = p
		} else {
			right = p
		}
		m.bound = max(m.bound, g.below(&p))
		bracketed, corner := left.v > 0 && right.v > 0, 0.0
		if bracketed {
			var bound float64
			corner, bound = g.crossing(&left, &right)
			m.bound = max(m.bound, bound)
		}
		if m.v == 0 || g.value(&p) <= max(g.value(&m.point), m.bound+g.tolerance) {
			m.point = p
		}
		if g.value(&m.point)-m.bound <= g.tolerance {
			break
		}
		if v = p.newton(g.eta); bracketed {
			// The mean is geometric, because the minimum may lie many orders of magnitude below the right end.
			middle := math.Sqrt(max(left.v, min(g.tolerance, right.v)/4) * right.v)
			v = steps.choose(p.v, v, corner, middle, left.v, right.v)
		} else if least *= 16; math.Abs(v-p.v) < least*p.v {
			v = p.v - math.Copysign(least*p.v, g.slope(&p))
		}
	}
	next := m.v + (g.eta-m.harmonic)/m.rise
	m.held = next < max(vec.MinMean, left.v) || next > 1 || right.v > 0 && next > right.v
	return m
}

// A guard keeps Newton's method inside a bracket, and makes sure that the bracket shrinks.
type guard struct {
	last, beforeLast float64 // lengths of the steps
	bisect           bool    // whether the next fallback is the middle
}

// choose returns Newton's guess if it is inside (low, high) and its steps are shrinking.
// Otherwise it returns the tangents' crossing and the middle in turns.
func (g *guard) choose(from, newton, crossing, middle, low, high float64) float64 {
	next := newton
	if !(low < next && next < high && math.Abs(next-from) <= g.beforeLast/2) {
		if next = crossing; g.bisect || !(low < next && next < high) {
			next = middle
		}
		g.bisect = !g.bisect
	}
	g.last, g.beforeLast = math.Abs(next-from), g.last
	return next
}

// Gammas returns every column's γ(η), as closely as rounding allows but not rounded outward.
func (t *Table) Gammas(eta float64) []float64 {
	g := newObjective(t.n, eta, 0)
	gammas := make([]float64, len(t.columns))
	for j := range t.columns {
		c := &t.columns[j]
		m := g.minimise(c, c.start(eta))
		gammas[j] = g.value(&m.point)
	}
	return gammas
}
