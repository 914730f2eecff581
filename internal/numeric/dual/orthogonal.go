package dual

import "math"

// polynomials are the monic orthogonal ones of a measure: p_{k+1} = (s − alpha_k) p_k − beta_k p_{k−1}.
// beta_0 is the measure's mass. The roots of the last one are the nodes of the measure's Gauss rule.
type polynomials struct {
	degree      int
	alpha, beta [ruleNodes]float64
}

// orthogonal runs Chebyshev's algorithm on a measure's moments, as far as their rounding allows.
func orthogonal(moments [2 * gaussNodes]float64) (p polynomials) {
	const noise = 1e-12
	var older [2 * gaussNodes]float64
	previousNorm, previousRatio := 1.0, 0.0
	for k, mixed := 0, moments; k < gaussNodes && mixed[k] > noise*moments[0]; k++ { // mixed[l] = ∫ p_k s^l
		ratio := mixed[k+1] / mixed[k]
		p.degree, p.alpha[k], p.beta[k] = k+1, ratio-previousRatio, mixed[k]/previousNorm
		previousNorm, previousRatio = mixed[k], ratio
		for l := k + 1; l < len(mixed)-k-1; l++ {
			mixed[l], older[l] = mixed[l+1]-p.alpha[k]*mixed[l]-p.beta[k]*older[l], mixed[l]
		}
	}
	return p
}

// extend guesses one more polynomial for a measure on [low, high]. The known moments confine the next one to an
// interval, and Gauss's rule amounts to taking its lower end. This takes its middle, and likewise for the moment
// after it. That is, it sets the next two canonical moments p_i to ½.
func (p *polynomials) extend(low, high float64) {
	span := high - low
	zeta, room := 0.0, 1.0 // ζ_i = (1 − p_{i−1}) p_i, and 1 − p_i
	for i := 1; i < 2*p.degree; i++ {
		if i%2 == 1 {
			zeta = (p.alpha[i/2]-low)/span - zeta
		} else {
			zeta = p.beta[i/2] / (span * span * zeta)
		}
		if room = 1 - zeta/room; !(zeta > 0 && room > 0) {
			return
		}
	}
	p.alpha[p.degree], p.beta[p.degree] = low+span*(room/2+0.25), span*span*zeta*room/2
	p.degree++
}

// roots returns those of the last polynomial, which are real and at most top, by Laguerre's method and deflation.
func (p *polynomials) roots(top float64) (roots [ruleNodes]float64) {
	var c, before [ruleNodes + 2]float64 // c[i+1] is the coefficient of s^i
	c[1] = 1
	for k := range p.degree {
		for i := k + 2; i > 0; i-- {
			c[i], before[i] = c[i-1]-p.alpha[k]*c[i]-p.beta[k]*before[i], c[i]
		}
	}
	s := top + 1e-6
	for degree := p.degree; degree > 0; degree-- {
		for range 20 {
			var value, first, second float64
			for i := degree + 1; i > 0; i-- {
				value, first, second = value*s+c[i], first*s+value, second*s+2*first
			}
			n := float64(degree)
			spread := math.Sqrt(math.Abs((n - 1) * ((n-1)*first*first - n*value*second)))
			step := n * value / (first + math.Copysign(spread, first))
			// The method is exact for a quadratic, and otherwise converges cubically.
			if s -= step; degree <= 2 || !(math.Abs(step) > 1e-5) {
				break
			}
		}
		roots[degree-1] = s
		for i, carry := degree+1, 0.0; i > 0; i-- {
			c[i], carry = carry, carry*s+c[i]
		}
	}
	return roots
}

// weight returns Gauss's weight at a root: 1/Σ p_k(s)²/‖p_k‖².
func (p *polynomials) weight(s float64) float64 {
	sum, norm, value, before := 0.0, 1.0, 1.0, 0.0
	for k := range p.degree {
		norm *= p.beta[k]
		sum += value * value / norm
		value, before = (s-p.alpha[k])*value-p.beta[k]*before, value
	}
	return 1 / sum
}
