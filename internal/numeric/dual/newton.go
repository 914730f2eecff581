package dual

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A climber maximises V by Newton's method on the expansions, without a pass over the losses.
type climber struct {
	weights    []float64
	expansions []expansion
	points     []point   // where V was last evaluated
	next       []float64 // Newton's guess from there
	exp        exponential
}

func newClimber(weights []float64) climber {
	m := len(weights)
	return climber{weights: weights, expansions: make([]expansion, m), points: make([]point, m), next: make([]float64, m)}
}

// A summit is V at the climber's points, as tally.value gives it.
type summit struct {
	value, eta, rounding float64
	truncation           float64 // what the series' error bound took from value
	gain                 float64 // the further rise that Newton predicts
}

// climb starts from next, and steps until the predicted rise is at most enough.
// It returns false if the way leads beyond the expansions' reach.
func (c *climber) climb(epsilon, enough float64) (top summit, ok bool) {
	for range 5 {
		var dual tally
		for j, w := range c.weights {
			if w == 0 {
				continue
			}
			if !c.expansions[j].at(c.next[j], &c.points[j]) {
				return top, false
			}
			dual.add(w, &c.points[j])
		}
		top.value, top.eta, top.rounding = dual.value(epsilon, &c.exp)
		top.truncation = top.eta * dual.logErr
		if top.gain, ok = c.step(top.eta); !ok || top.gain <= enough {
			return top, ok
		}
	}
	return top, false
}

// step moves the guess, and returns the rise in V that it predicts. The Hessian is
// diagonal plus rank one. ok is false if the step is too long for the prediction to be trusted.
func (c *climber) step(eta float64) (gain float64, ok bool) {
	held := func(p *point) bool { return p.t == vec.MinShift && eta*p.r <= 1 }
	var pull, stiffness float64
	for j, w := range c.weights {
		if p := &c.points[j]; w > 0 && held(p) {
			stiffness += w
		} else if w > 0 {
			share := w / (1 + p.variance)
			pull += share * (1 - 1/(eta*p.r))
			stiffness += share * p.variance
		}
	}
	pull /= stiffness
	for j, w := range c.weights {
		p := &c.points[j]
		if w == 0 || held(p) {
			continue
		}
		step := (1 - 1/(eta*p.r) + pull) / (p.r * (1 + p.variance))
		if !(math.Abs(step) <= (p.t+c.expansions[j].low)/4) {
			return 0, false
		}
		gain += w * (eta*p.r - 1) * step / 2
		c.next[j] = min(vec.MaxShift, max(vec.MinShift, p.t+step))
	}
	return gain, true
}
