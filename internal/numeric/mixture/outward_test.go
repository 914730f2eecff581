package mixture

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// This file holds the solver and the verifier against the definition, in 192-bit arithmetic.

func wide(x float64) *big.Float        { return new(big.Float).SetPrec(192).SetFloat64(x) }
func plus(a, b *big.Float) *big.Float  { return new(big.Float).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func times(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return new(big.Float).Quo(a, b) }

func narrow(x *big.Float) float64 {
	nearest, _ := x.Float64()
	return nearest
}

var one = wide(1)

// logNearOne is 2 artanh((x−1)/(x+1)), for x in [½, 2].
func logNearOne(x *big.Float) *big.Float {
	u := over(minus(x, one), plus(x, one))
	sum, power, square, term := wide(0), plus(u, u), times(u, u), wide(0)
	for k := 1.0; power.Sign() != 0 && power.MantExp(nil) > -150; k += 2 {
		sum.Add(sum, term.Quo(power, big.NewFloat(k)))
		power.Mul(power, square)
	}
	return sum
}

var wideLn2 = logNearOne(wide(2))

func wideLog(x *big.Float) *big.Float {
	mantissa := wide(0)
	exponent := x.MantExp(mantissa)
	return plus(logNearOne(mantissa), times(wide(float64(exponent)), wideLn2))
}

// wideExp takes one Newton step from math.Exp, which doubles its digits.
func wideExp(x *big.Float) *big.Float {
	guess := wide(math.Exp(narrow(x)))
	return times(guess, plus(one, minus(x, wideLog(guess))))
}

// wideLogWeights is ln π_k from its formula.
var wideLogWeights = func() (logs [theorem.BetCount]*big.Float) {
	total := wide(0)
	for k := 1; k < len(logs); k++ {
		t := wide(theorem.Bets()[k].Shift)
		damping := plus(one, over(wideLog(plus(one, t)), times(wide(4), wideLn2)))
		logs[k] = over(over(t, plus(t, wide(0.25))), times(damping, damping))
		total.Add(total, logs[k])
	}
	logs[0] = wideLog(over(one, wide(5)))
	for k := 1; k < len(logs); k++ {
		logs[k] = wideLog(over(times(wide(4), logs[k]), times(wide(5), total)))
	}
	return logs
}()

// A wideColumn holds ln(π_k Π (t_k + y)), or nil where that is ln 0.
type wideColumn struct {
	n    float64
	logs [theorem.BetCount]*big.Float
}

func newWideColumn(counts []Count, n, side int) wideColumn {
	c := wideColumn{n: float64(n)}
	for k, bet := range theorem.Bets() {
		sum, product := wideLogWeights[k], wide(1)
		for _, count := range counts {
			y := wide(count.Loss)
			if side == vec.Upper {
				y = minus(one, y)
			}
			if z := plus(wide(bet.Shift), y); count.Count == 1 || z.Sign() == 0 {
				product.Mul(product, z)
			} else {
				sum = plus(sum, times(wide(count.Count), wideLog(z)))
			}
		}
		if product.Sign() > 0 {
			c.logs[k] = plus(sum, wideLog(product))
		}
	}
	return c
}

// at returns ln M(v), and its derivative divided by −n. It leaves out the terms below e^−100 of the largest.
func (c *wideColumn) at(v float64) (log, rate *big.Float) {
	bets := theorem.Bets()
	rough, exponents := make([]float64, len(bets)), make([]*big.Float, len(bets))
	for k, bet := range bets {
		if rough[k] = math.Inf(-1); c.logs[k] != nil {
			rough[k] = narrow(c.logs[k]) - c.n*math.Log(bet.Shift+v)
		}
	}
	top, least := wide(math.Inf(-1)), slices.Max(rough)-100-1e-12*c.n // less what float64 may be off by
	for k, bet := range bets {
		if rough[k] > least {
			exponents[k] = minus(c.logs[k], times(wide(c.n), wideLog(plus(wide(bet.Shift), wide(v)))))
			if exponents[k].Cmp(top) > 0 {
				top = exponents[k]
			}
		}
	}
	total, first := wide(0), wide(0)
	for k, bet := range bets {
		if exponents[k] != nil && narrow(minus(exponents[k], top)) > -100 {
			share := wideExp(minus(exponents[k], top))
			total, first = plus(total, share), plus(first, over(share, plus(wide(bet.Shift), wide(v))))
		}
	}
	return plus(top, wideLog(total)), over(first, total)
}

// gamma returns a lower bound on γ(η) that is within 1e-16 η of it. It takes the solver's minimum only as a start.
func (c *wideColumn) gamma(eta, v float64) *big.Float {
	type tangent struct {
		v            float64
		value, slope *big.Float
	}
	bottom, top := 0x1p-300, min(1, eta)
	at := func(v float64) tangent {
		v = min(top, max(bottom, v))
		log, rate := c.at(v)
		return tangent{v, plus(wide(v), over(times(wide(eta), log), wide(c.n))), minus(one, times(wide(eta), rate))}
	}
	left := at(v)
	right := left
	for step := top * 1e-10; left.slope.Sign() > 0 && left.v > bottom; step *= 100 {
		left, right = at(left.v-step), left
	}
	for step := top * 1e-10; right.slope.Sign() < 0 && right.v < top; step *= 100 {
		left, right = right, at(right.v+step)
	}
	if left.slope.Sign() >= 0 {
		return minus(left.value, times(left.slope, wide(left.v)))
	}
	if right.slope.Sign() <= 0 {
		return right.value
	}
	for narrow(right.slope)*(right.v-left.v) > 1e-16*eta && math.Nextafter(left.v, 1) < right.v {
		if middle := at((left.v + right.v) / 2); middle.slope.Sign() < 0 {
			left = middle
		} else {
			right = middle
		}
	}
	return minus(right.value, times(right.slope, minus(wide(right.v), wide(left.v))))
}

// exactly holds a solution, and the verifier's end from it, against D(η), which is below the exact end.
// It also checks that the means are within the budget, so that the exact end is not far above.
func (p problem) exactly(side int, s *dual.Solution) error {
	table := FromCounts(p.counts, float64(p.n), bothSides)[side]
	g := newObjective(table.n, s.Eta, 0)
	total, gammas, spent := wide(0), wide(0), wide(0)
	for j, w := range p.weights {
		if w > 0 {
			c := newWideColumn(p.counts[j], p.n, side)
			log, _ := c.at(max(s.Means[j], 0x1p-300))
			gamma := c.gamma(s.Eta, g.minimise(&table.columns[j], s.Means[j]).v)
			total = plus(total, wide(w))
			gammas, spent = plus(gammas, times(wide(w), gamma)), plus(spent, times(wide(w), log))
		}
	}
	below := minus(over(gammas, total), over(times(wide(s.Eta), wide(p.budget)), wide(table.n)))
	verified := wide(p.verified(side, s))
	if side == vec.Upper {
		verified = minus(one, verified)
	}
	for who, claim := range map[string]*big.Float{"solver": wide(s.Value), "verifier": verified} {
		if claim.Cmp(below) > 0 || narrow(minus(below, claim)) > allowedGap(s) {
			return fmt.Errorf("side %d: the %s gives %.20g, and D(η) is %.20g", side, who, claim, below)
		}
	}
	if overspent := s.Eta / table.n * (narrow(spent) - p.budget); overspent > g.rounding {
		return fmt.Errorf("side %d: the means spend %v", side, spent)
	}
	return nil
}

func TestNoEndLiesInsideTheExactOne(t *testing.T) {
	checked := 0
	forProblems(t, 15, func(p problem) (err error) {
		vec.EachPath(func(path string) {
			for side, s := range p.solve() {
				if s.Value == 0 {
					continue
				}
				checked++
				if fault := p.exactly(side, s); fault != nil {
					err = fmt.Errorf("%s: %w", path, fault)
				}
			}
		})
		return err
	})
	if checked < 15 {
		t.Errorf("only %d ends were not vacuous", checked)
	}
}
