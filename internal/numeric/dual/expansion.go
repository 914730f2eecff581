package dual

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// powerSums holds Σ ln z and Σ z^−1 … Σ z^−4, over z = t + y for one column.
type powerSums struct{ log, s1, s2, s3, s4 float64 }

func sumsOf(p *vec.Powers) powerSums {
	return powerSums{p.LogSum(), p.Inverse[0].Value(), p.Inverse[1].Value(), p.Inverse[2].Value(), p.Inverse[3].Value()}
}

func valuesOf(total *[5]exact.Sum) powerSums {
	return powerSums{total[0].Value(), total[1].Value(), total[2].Value(), total[3].Value(), total[4].Value()}
}

// sumError bounds the relative error of the power sums from any source, with room for what is derived from them.
const sumError = 8 * vec.SumRoundings * unit

// An expansion is the Taylor series of one column's ℓ about the shift t, its anchor. One pass over the losses gives it.
// The series is written in the relative deviations e = r/mean(r) − 1 of r = 1/(t + y), which stay small for a large t.
type expansion struct {
	t          float64
	low, high  float64 // extremes of y
	mean       float64 // of y
	log        float64 // ℓ(t)
	r          float64 // mean of r
	c2, c3, c4 float64 // means of e², e³ and e⁴
}

// set fills in the series from the sums over n losses at its anchor.
func (e *expansion) set(s powerSums, n float64) {
	e.log, e.r = s.log/n, s.s1/n
	h := 1 / e.r
	scale := h / s.s1
	m2, m3, m4 := s.s2*scale, s.s3*scale*h, s.s4*scale*h*h
	e.c2 = max(0, m2-1)
	e.c3 = m3 - 3*m2 + 2
	e.c4 = max(0, m4-4*m3+6*m2-3)
}

// deviation returns the e of a given y.
func (e *expansion) deviation(y float64) float64 { return 1/((e.t+y)*e.r) - 1 }

// A point is one column's ℓ and slope at some shift, from an expansion, with bounds on their errors.
type point struct {
	t           float64
	log, logErr float64 // ℓ(t), give or take logErr and what roundingBound counts
	r, rErr     float64 // ℓ′(t) = mean 1/(t+y), and its error from truncation, relative to the series' first term
	variance    float64 // of 1/(t+y), relative to r²; an estimate
	nearAnchor  bool    // variance is within a factor of 2, and far above rErr times any deviation
}

// anchor returns the point at the expansion's own shift.
func (e *expansion) anchor() point {
	return point{t: e.t, log: e.log, r: e.r, variance: e.c2}
}

// at sets p to the point at t, or returns false if t is too far from the anchor.
// With Δ = t − e.t and x = Δr/(1+Δr),
//
//	ℓ(t) = ℓ(e.t) + ln(1 + Δr) + mean ln(1 + xe),
//
// and where |xe| ≤ ρ, the series of the last term is within x⁴c4 ρ/(5(1−ρ)) after four terms.
func (e *expansion) at(t float64, p *point) bool {
	if t == e.t {
		*p = e.anchor()
		return true
	}
	step := (t - e.t) * e.r
	shrink := 1 / (1 + step)
	x := step * shrink
	reach := max(e.deviation(e.low), -e.deviation(e.high)) + sumError
	rho := math.Abs(x) * reach
	if !(rho <= 0.5 && shrink > 0 && math.Abs(x) <= 1) {
		return false
	}
	x2 := x * x
	tail := math.Abs(x) * x2 * e.c4 * rho / (1 - rho)
	// The moments' own error: |c_k| is off by at most sumError·mean (2+e)^k, and |x|·(2+|e|) ≤ 2.5.
	noise := sumError * math.Abs(x) * (1 + 8*math.Abs(x)*(4+e.c2))
	p.t = t
	p.log = e.log + math.Log1p(step) - x2*(e.c2/2-x*(e.c3/3-x*e.c4/4))
	p.logErr = math.Abs(x)*tail/5 + noise
	p.r = e.r * shrink * (1 - shrink*x*(e.c2-x*(e.c3-x*e.c4)))
	p.rErr = shrink * tail
	p.variance = shrink * shrink * max(0, e.c2-2*x*(e.c3-e.c2*e.c2))
	p.nearAnchor = rho <= 0.125 && 32*shrink*tail*reach < e.c2
	return true
}

// near returns the point at t or, if that is too far for the series, at the anchor.
func (e *expansion) near(t float64) point {
	p := e.anchor()
	e.at(t, &p)
	return p
}

// logSize bounds mean |ln(t+y)|, on which the rounding error of ℓ depends. No term exceeds ln(1+t).
func (p *point) logSize() float64 {
	if p.t < 1 {
		return 2*p.t + math.Abs(p.log)
	}
	return p.log + p.logErr
}

// feasibleMean returns a mean of y, and an upper bound on its cost ψ*/n. Such means bound the exact end from above.
//
// ψ*/n is the least KL from the sample to a distribution with that mean. For any h ≤ 1/r, the distribution that gives
// example i the mass h/(n(t+y_i)), and the value 0 the rest, has the mean h(1 − tr) and the KL ℓ − ln h.
//
// There the error of r counts in full. But ψ*/n at the mean 1/r − t is the largest ℓ(s) − ln(s + mean),
// which is nearly stationary at s = t, so close to the anchor the error counts only squared.
func (p *point) feasibleMean(eta float64) (mean, cost float64) {
	if p.nearAnchor && p.t > vec.MinShift {
		return 1/p.r - p.t, max(0, p.log+p.logErr+math.Log(p.r)+2*p.rErr*p.rErr/p.variance)
	}
	share := max(0, 1-p.t*p.r*(1-p.rErr))
	h := min(1/(p.r*(1+p.rErr)), eta/share) // the least mean + η·cost
	return h * share, max(0, p.log+p.logErr-math.Log(h))
}

// roundingBound bounds the rounding error of V, where logSize bounds Σ w mean|ln(t+y)| and shift is Σ w t.
// It also covers twice the verifier's own bound, so that a solver's end always verifies.
func roundingBound(eta, logSize, epsilon, shift float64) float64 {
	return unit * (eta*(40+36*logSize+16*epsilon) + 20*shift)
}

// A valueSum gathers the weighted sums over the columns from which V follows.
type valueSum struct {
	log, shift      exact.Sum
	logErr, logSize float64
}

func (s *valueSum) add(w float64, p *point) {
	s.log.Add(w * p.log)
	s.shift.Add(w * p.t)
	s.logErr += w * p.logErr
	s.logSize += w * p.logSize()
}

// lowerBound returns a number below V(t), η at t, and how much it subtracted for rounding.
func (s *valueSum) lowerBound(epsilon float64, exp *cachedExp) (v, eta, rounding float64) {
	eta = exp.at(s.log.Value() - s.logErr - epsilon)
	shift := s.shift.Value()
	rounding = roundingBound(eta, s.logSize, epsilon, shift)
	return eta - shift - rounding, eta, rounding
}

// A cachedExp is math.Exp with one more rounding. It remembers its last full evaluation, and uses a short series
// near that argument.
type cachedExp struct{ x, value float64 }

func (e *cachedExp) at(x float64) float64 {
	if d := x - e.x; e.value > 0 && math.Abs(d) <= 1.0/1024 { // the series' fifth term is below 1e-17
		return e.value + e.value*(d+d*d*(0.5+d*(1.0/6+d*(1.0/24))))
	}
	e.x, e.value = x, math.Exp(x)
	return e.value
}
