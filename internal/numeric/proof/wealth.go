package proof

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Wealth checks one end of the method mixture. With y = 1 − x for the upper end and y = x for the lower,
//
//	M_j(v) = Σ_k π_k Π_i (t_k + y_ij)/(t_k + v),    γ_j = min over v in [0, 1] of [v + (η/n) ln M_j(v)],
//
// any η > 0 makes Σ w_j γ_j − ηA/n a lower bound on the posterior's mean of y.
type Wealth struct {
	upper   bool
	eta     float64
	means   []float64
	columns []wealthColumn
}

// A wealthColumn gathers Σ_i ln(t_k + y_i) for every bet k.
type wealthColumn struct {
	sum       [theorem.BetCount]exact.Sum
	magnitude [theorem.BetCount]float64 // Σ |ln|, which bounds the rounding error
	ruined    bool                      // some y is 0, so the bet at t = 0 has lost everything

	// Single losses need no logarithm each. They wait, and then enter a product of fraction · 2^exponent for every bet.
	waiting  []float64
	fraction [theorem.BetCount]float64
	exponent [theorem.BetCount]int
}

var bets = theorem.Bets()

// NewWealth takes a certificate: η, and for each column the mean of x near which its minimum lies.
// The means only say where to look. An η of 0 proves nothing.
func NewWealth(upper bool, eta float64, means []float64, columns int) (*Wealth, error) {
	if len(means) != columns {
		return nil, fmt.Errorf("the certificate has %d means for %d hypotheses", len(means), columns)
	}
	if !(eta >= 0) || math.IsInf(eta, 0) {
		return nil, fmt.Errorf("the certificate has η = %v; it must be finite and not negative", eta)
	}
	for j, mean := range means {
		if !(mean >= 0 && mean <= 1) {
			return nil, fmt.Errorf("mean %d of the certificate is %v; it must lie in [0, 1]", j+1, mean)
		}
	}
	w := &Wealth{upper, eta, means, make([]wealthColumn, columns)}
	for j := range w.columns {
		w.columns[j].startProducts()
	}
	return w, nil
}

// factors is how many single losses are multiplied at a time. A product of so many numbers
// between smallFactor and 2^14 + 1 is a normal number, and so is twice that.
const (
	factors     = 64
	smallFactor = 0x1p-15
)

// Add takes in count copies of the loss x of column j. The count need not be whole.
func (w *Wealth) Add(j int, x, count float64) {
	c, y := &w.columns[j], mirror(w.upper, x)
	switch {
	case count == 1:
		if len(c.waiting) == factors && len(w.columns[len(w.columns)-1].waiting) == factors { // as after whole rows
			w.eachColumn(func(j int) { w.columns[j].flush() })
		} else if len(c.waiting) == factors {
			c.flush()
		}
		c.waiting = append(c.waiting, y)
	case count > 0:
		for k, bet := range bets {
			c.addLog(k, bet.Shift+y, count)
		}
	}
}

func (c *wealthColumn) addLog(k int, z, count float64) {
	if z == 0 {
		c.ruined = true
		return
	}
	term := count * exact.Log(z)
	c.sum[k].Add(term)
	c.magnitude[k] += math.Abs(term)
}

// eachColumn visits the columns in parallel, some at a time.
func (w *Wealth) eachColumn(visit func(j int)) {
	const some = 32
	parallel.For((len(w.columns)+some-1)/some, func(i int) {
		for j := i * some; j < min((i+1)*some, len(w.columns)); j++ {
			visit(j)
		}
	})
}

func (c *wealthColumn) startProducts() {
	for k := range bets {
		c.fraction[k], c.exponent[k] = 1, 0
	}
}

// flush takes the waiting losses into the products. Splitting off the exponent is exact, so a factor costs three
// roundings: of 1 − x, of t + y and of its multiplication. tangentAt allows for them.
func (c *wealthColumn) flush() {
	for k := 1; k < len(bets); k++ { // these shifts are above smallFactor
		c.multiply(k, product(bets[k].Shift, c.waiting))
	}
	unshifted := 1.0
	for _, y := range c.waiting {
		if y >= smallFactor {
			unshifted *= y
		} else {
			c.addLog(0, y, 1)
		}
	}
	c.multiply(0, unshifted)
	c.waiting = c.waiting[:0]
}

// multiply leaves the fraction in [1, 2). The product is positive and normal, so its bits are just these two.
func (c *wealthColumn) multiply(k int, factor float64) {
	const mantissa, bias = 52, 1023
	bits := math.Float64bits(c.fraction[k] * factor)
	c.fraction[k] = math.Float64frombits(bits&(1<<mantissa-1) | bias<<mantissa)
	c.exponent[k] += int(bits>>mantissa) - bias
}

// product returns Π (t + y). Eight factors to a step keep the processor busy.
func product(t float64, y []float64) float64 {
	all := 1.0
	for ; len(y) >= 8; y = y[8:] {
		first, second := ((t+y[0])*(t+y[1]))*((t+y[2])*(t+y[3])), ((t+y[4])*(t+y[5]))*((t+y[6])*(t+y[7]))
		all *= first * second
	}
	for _, last := range y {
		all *= t + last
	}
	return all
}

// finish takes all single losses into the sums.
func (c *wealthColumn) finish() {
	c.flush()
	for k := range bets {
		c.addLog(k, c.fraction[k], 1)
		c.addLog(k, 2, float64(c.exponent[k]))
	}
	c.startProducts()
}

// End returns the end that the certificate proves for columns of n losses and the budget A, on the scale of x.
// The weights are divided by their sum.
func (w *Wealth) End(weights []float64, n, budget float64) float64 {
	if w.eta < 0x1p-500 { // it would prove less than this, and the products below could underflow
		return endOf(w.upper, 0)
	}
	total, price := exact.Total(weights), w.eta/n*budget
	terms := make([]float64, len(weights))
	w.eachColumn(func(j int) {
		if c := &w.columns[j]; weights[j] > 0 {
			c.finish()
			terms[j] = weights[j] / total * c.gamma(n, w.eta, mirror(w.upper, w.means[j]))
		}
	})
	size := price
	for _, term := range terms {
		size += math.Abs(term)
	}
	return endOf(w.upper, proven(exact.Total(terms)-price-6*exact.Unit*size))
}

// A tangent is a line that lies below g(v) = v + (η/n) ln M(v) at every v > 0, but for slopeError.
type tangent struct{ v, value, slope float64 }

// slopeError bounds the error of a tangent's slope, relative to 1 + |slope|.
const slopeError = 128 * exact.Unit

// tangentAt lowers each term of M by a bound on its rounding error, and then takes the tangent of ln Σ.
func (c *wealthColumn) tangentAt(n, eta, v float64) tangent {
	var exponents [theorem.BetCount]float64
	largest := math.Inf(-1)
	for k, bet := range bets {
		stake := n * math.Log(bet.Shift+v)
		rounding := exact.Unit * (6*n + 8*c.magnitude[k] + 6*math.Abs(stake) + 24)
		if exponents[k] = bet.LogWeight + (c.sum[k].Value() - stake) - rounding; k == 0 && c.ruined {
			exponents[k] = math.Inf(-1)
		}
		largest = max(largest, exponents[k])
	}
	var total, rate exact.Sum
	for k, bet := range bets {
		share := math.Exp(exponents[k] - largest)
		total.Add(share)
		rate.Add(share / (bet.Shift + v))
	}
	log := largest + math.Log(total.Value())
	value := v + eta/n*log - exact.Unit*(2*v+eta/n*(32+5*math.Abs(log)))
	return tangent{v, value, 1 - eta*rate.Value()/total.Value()}
}

// gamma returns a lower bound on the minimum of g, which is convex. It brackets the minimum, starting from the
// given v, and bisects until the tangents at the two ends leave no more than a rounding error open.
func (c *wealthColumn) gamma(n, eta, v float64) float64 {
	// Every t_k + v is at least v, so g rises from v = η on.
	bottom, top := 0x1p-600, min(1, eta)
	at := func(v float64) tangent { return c.tangentAt(n, eta, min(top, max(bottom, v))) }
	left := at(v)
	right := left
	for step := top * 0x1p-36; left.slope > 0 && left.v > bottom; step *= 16 {
		left, right = at(left.v-step), left
	}
	for step := top * 0x1p-36; right.slope < 0 && right.v < top; step *= 16 {
		left, right = right, at(right.v+step)
	}
	allowance := 2 * slopeError * top
	if left.slope >= 0 { // the minimum is at the left end, or between it and 0
		return left.value - left.slope*left.v - allowance
	}
	if right.slope <= 0 {
		return right.value - allowance
	}
	for right.slope*(right.v-left.v) > 4*exact.Unit*top {
		if middle := at((left.v + right.v) / 2); middle.slope < 0 {
			left = middle
		} else {
			right = middle
		}
	}
	// The average of the two tangents whose slope is 0.
	span := right.slope - left.slope
	leftShare, rightShare := right.slope/span, -left.slope/span
	leftPart, rightPart := leftShare*left.value, rightShare*right.value
	rounding := 4 * exact.Unit * (math.Abs(leftPart) + math.Abs(rightPart))
	return leftPart + rightPart - rightShare*right.slope*(right.v-left.v) - rounding - allowance
}
