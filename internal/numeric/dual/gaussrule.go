package dual

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// From this η on, the shifts are so large that a twoPoint gives a start from which one pass is enough.
const smoothEta = 2.5

const (
	gaussNodes = 4 // as many as eight sums fix; polynomials.extend adds one
	ruleNodes  = gaussNodes + 1
)

// A gaussRule stands in for a column by up to five values, which match all eight sums of the first pass. It gives
// the start for a small η, where the shifts depend on how the losses lie next to 0 and 1. No end rests on it.
type gaussRule struct {
	count    int
	y, share [ruleNodes]float64
	low      float64 // the column's least y
	t        float64 // the last shift, from which the next is sought
}

// rulesOf returns the columns' rules for one side's y.
func (t *Table) rulesOf(side int) []gaussRule {
	t.rulesOnce.Do(func() {
		t.rules = make([]gaussRule, len(t.Columns))
		for j := range t.rules {
			t.rules[j] = gaussRuleOf(&t.Columns[j])
		}
	})
	rules := make([]gaussRule, len(t.rules))
	for j, r := range t.rules {
		for i := range r.count {
			r.y[i] = Mirror(side, r.y[i])
		}
		_, r.low, _ = t.Columns[j].side(side)
		rules[j] = r
	}
	return rules
}

// gaussRuleOf fits the rule for y = x. With s = x − ½ and d = x(1−x) + EndWidth = k − s², the column's
// sums are the moments of degree 0 to 7 in s under the weight 1/d².
func gaussRuleOf(c *Column) gaussRule {
	const k = 0.25 + vec.EndWidth
	var moments [2 * gaussNodes]float64
	even := [gaussNodes]float64{c.ends[2], c.ends[0], 1, c.Spread + vec.EndWidth}
	odd := [gaussNodes]float64{c.ends[3], c.ends[1], c.Mean, c.Skew + vec.EndWidth*c.Mean}
	for i := range odd {
		odd[i] -= even[i] / 2
	}
	for parity, d := range [2][gaussNodes]float64{even, odd} {
		for power := range gaussNodes { // each round multiplies by s² = k − d
			moments[2*power+parity] = d[0]
			d = [gaussNodes]float64{k*d[0] - d[1], k*d[1] - d[2], k*d[2] - d[3]}
		}
	}
	p := orthogonal(moments)
	if p.degree == gaussNodes {
		p.extend(c.Min-0.5, c.Max-0.5)
	}
	r, total := gaussRule{count: p.degree}, 0.0
	for i, s := range p.roots(c.Max - 0.5) {
		if i < p.degree {
			r.y[i], r.share[i] = min(c.Max, max(c.Min, s+0.5)), p.weight(s)*(k-s*s)*(k-s*s)
			total += r.share[i]
		}
	}
	if p.degree <= 2 || !(math.Abs(total-1) < 1e-4) { // the column is too narrow for these sums to resolve
		m := twoPointOfMoments(*c, vec.Lower)
		return gaussRule{count: 2, y: [ruleNodes]float64{m.y, m.y + m.gap}, share: [ruleNodes]float64{m.p, m.q}}
	}
	return r
}

// shift solves η·mean 1/(t+y) = 1 by Newton's method on the harmonic mean, which is concave.
// It also returns the slope of the cost there, as twoPoint.costSlope defines it.
func (r *gaussRule) shift(eta, leastShare float64) (t, costSlope float64) {
	least, mean := max(vec.MinShift, eta*leastShare-r.low), 0.0
	for i := range r.count {
		least, mean = max(least, eta*r.share[i]-r.y[i]), mean+r.share[i]*r.y[i]
	}
	least = max(least, eta-mean)
	r.t = max(least, r.t)
	for range 50 {
		var first, second float64
		for i := range r.count {
			inverse := 1 / (r.t + r.y[i])
			first, second = first+r.share[i]*inverse, second+r.share[i]*inverse*inverse
		}
		flatness, from := first*first/second, r.t
		r.t, costSlope = max(least, r.t+(eta-1/first)*flatness), 1-flatness
		if math.Abs(r.t-from) <= (from+r.low)/64 {
			break
		}
	}
	if r.t == vec.MinShift {
		costSlope = 1
	}
	return r.t, costSlope
}

// costAt returns ℓ − ln η at the best shift, and how fast that falls with ln η.
func (r *gaussRule) costAt(eta, leastShare float64) (cost, slope float64) {
	t, slope := r.shift(eta, leastShare)
	for i := range r.count {
		cost += r.share[i] * math.Log((t+r.y[i])/eta)
	}
	return cost, slope
}
