package dual

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A newtonSolver maximises V by Newton's method on the expansions, without a pass over the losses.
type newtonSolver struct {
	weights    []float64
	expansions []expansion
	points     []point   // where V was last evaluated
	next       []float64 // the shifts to try next
	exp        cachedExp
}

func newNewtonSolver(weights []float64) newtonSolver {
	m := len(weights)
	return newtonSolver{
		weights: weights, expansions: make([]expansion, m), points: make([]point, m), next: make([]float64, m),
	}
}

// A newtonResult describes V at the shifts where Newton's method stopped.
type newtonResult struct {
	value, eta float64 // a number below V, and η
	rounding   float64 // what was subtracted from value for rounding
	truncation float64 // and for the error of the series
	gain       float64 // the further rise that Newton predicts
}

// maximise starts from the shifts in next, and steps until the predicted rise of V is at most enough.
// It returns false if that takes more than five steps, or leads too far from the anchors.
func (s *newtonSolver) maximise(epsilon, enough float64) (result newtonResult, ok bool) {
	for range 5 {
		var sum valueSum
		for j, w := range s.weights {
			if w == 0 {
				continue
			}
			if !s.expansions[j].at(s.next[j], &s.points[j]) {
				return result, false
			}
			sum.add(w, &s.points[j])
		}
		result.value, result.eta, result.rounding = sum.lowerBound(epsilon, &s.exp)
		result.truncation = result.eta * sum.logErr
		if result.gain, ok = s.step(result.eta); !ok || result.gain <= enough {
			return result, ok
		}
	}
	return result, false
}

// step writes Newton's next shifts, and returns the rise in V that it predicts. ok is false if the step is too long
// for that prediction to be trusted. A column stays at the least shift while V falls from there.
//
// The Hessian is diagonal plus rank one. So each column's step has a part of its own, from its distance to
// η·r = 1, and a part common to all, from the change in η.
func (s *newtonSolver) step(eta float64) (gain float64, ok bool) {
	held := func(p *point) bool { return p.t == vec.MinShift && eta*p.r <= 1 }
	var common, costSlope float64
	for j, w := range s.weights {
		if p := &s.points[j]; w > 0 && held(p) {
			costSlope += w
		} else if w > 0 {
			share := w / (1 + p.variance)
			common += share * (1 - 1/(eta*p.r))
			costSlope += share * p.variance
		}
	}
	common /= costSlope
	for j, w := range s.weights {
		p := &s.points[j]
		if w == 0 || held(p) {
			continue
		}
		step := (1 - 1/(eta*p.r) + common) / (p.r * (1 + p.variance))
		if !(math.Abs(step) <= (p.t+s.expansions[j].low)/4) {
			return 0, false
		}
		gain += w * (eta*p.r - 1) * step / 2
		s.next[j] = min(vec.MaxShift, max(vec.MinShift, p.t+step))
	}
	return gain, true
}
