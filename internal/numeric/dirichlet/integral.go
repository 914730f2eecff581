package dirichlet

import (
	"math"
	"math/cmplx"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// An integral gives F by Gauss–Legendre panels along a path that starts at f's saddle point and runs downhill.
// The cost does not depend on n. On the vertical line it would: there a nearly constant sample's f decays
// as slowly as 1/z² and oscillates, for about √n periods.
type integral struct {
	sample *Sample
	side   Side
	shift  float64 // t, kept from one v to the next
	f      integrand
}

// The 16-point Gauss–Legendre rule on [−1, 1].
var nodes, weights = func() (x, w [16]float64) {
	for i, node := range [...][2]float64{
		{0.095012509837637440185, 0.18945061045506849629},
		{0.28160355077925891323, 0.18260341504492358887},
		{0.45801677765722738634, 0.16915651939500253819},
		{0.61787624440264374845, 0.14959598881657673208},
		{0.7554044083550030339, 0.12462897125553387205},
		{0.86563120238783174388, 0.09515851168249278481},
		{0.94457502307323257608, 0.062253523938647892863},
		{0.9894009349916499326, 0.027152459411754094852},
	} {
		x[7-i], x[8+i], w[7-i], w[8+i] = -node[0], node[0], node[1], node[1]
	}
	return x, w
}()

const (
	// On a panel of half-length h, the rule's error is at most h · gaussError · max |f| over the disc of radius 2h.
	// That is (64/15) ρ^−30/(ρ² − 1) for the ellipse ρ = 2 + √3 inside the disc, doubled for rounding.
	gaussError = 4.7e-18
	// precision is the error allowed for a panel and for the rest of the path, relative to the integral.
	precision = 0x1p-47
	maxPanels = 300
)

// tail needs v ≥ tiny.
func (c *integral) tail(end float64) tail {
	c.moveToSaddle(end)
	v, f := c.side.y(end), &c.f
	logScale := f.logScale(c.sample, c.side, end, c.shift)
	slope := c.sample.n * v / (c.shift + v)
	// Chernoff's bound, F ≤ Π (1 + e_i), serves where the integral does not: far from the end.
	logShare := f.core.seriesError(math.Abs(f.kappa))
	p := f.integrate()
	if bound := (p.value.Value() + p.err) / math.Pi; p.value.Value() > 0 && math.Log(bound) < logShare {
		logShare = exact.Up(math.Log(bound), 4) + 4*unit
		slope *= 1 + p.moment/p.value.Value()
	}
	return tail{log: exact.Up(logScale+logShare, 1), slope: slope}
}

// moveToSaddle finds a shift at which f is about level at z = 0. Any shift is valid.
func (c *integral) moveToSaddle(end float64) {
	s, v := c.sample, c.side.y(end)
	low := max(v/(s.n+2), 1.01*s.core.radius/maxRatio-c.side.y(s.core.centre))
	high := 2*low + 2 + 2*math.Sqrt(s.n)
	t := c.shift
	for range maxSteps {
		if !(low < t && t < high) {
			t = math.Sqrt(low) * math.Sqrt(high)
		}
		c.shift = t
		c.f.set(s, c.side, end, t)
		at := c.f.shape(0)
		slope := real(at.slope)
		if math.Abs(slope) <= math.Sqrt(at.squares)/8 || high <= low*(1+0x1p-40) {
			return
		}
		if slope > 0 {
			low = t
		} else {
			high = t
		}
		z := -slope / at.squares // Newton's step
		t = (t - z*v) / (1 + z)
		// Beside a pole that step only doubles the distance, so leave a wide bracket to bisection.
		if besidePole := min(math.Abs(slope), at.largest) > math.Sqrt(at.squares)/2; besidePole && high > 16*low {
			t = 0
		}
	}
}

// A path sums the panels of the upper half of the contour. The lower half is its mirror image.
type path struct {
	value  exact.Sum // Im ∫ f dz
	moment float64   // Im ∫ z f dz, for F's derivative
	err    float64   // bounds the error of value
}

// integrate may stop at any point, and then counts the rest of the path as error.
func (f *integrand) integrate() (p path) {
	var (
		z      complex128
		here   logValue
		around = f.shape(0)
		way    = 1i
		rest   = math.Inf(1)
	)
	width := 1 / math.Sqrt(around.squares)
	for range maxPanels {
		allowed := precision * max(width/4, p.value.Value())
		if rest <= allowed {
			break
		}
		// A first length, at which the growth of f about cancels the rule's accuracy.
		room, steepness := 8+max(0, -real(here.log))/2, cmplx.Abs(around.slope)
		length := min(0.9/around.largest, 2*room/(steepness+math.Sqrt(steepness*steepness+4*room*around.squares)))
		next, ruleError := f.fit(z, way, length, allowed)
		there := f.log(next)
		if !(there.err <= 1 && p.add(f, z, next, ruleError)) {
			break
		}
		z, here, around = next, there, f.shape(next)
		// Straight up from z every factor grows. Those of the poles −1 and 1/e_0 are at least Im z and e_0 Im z.
		rest = 2 * here.magnitude() * cmplx.Abs(z+1) * cmplx.Abs(z-complex(1/f.singles[0], 0)) / imag(z)
		// Steepest descent, kept within 45° of the vertical.
		way = complex(-real(around.slope), max(math.Abs(real(around.slope)), imag(around.slope)))
		way /= complex(cmplx.Abs(way), 0)
	}
	p.err += rest
	return p
}

// fit shortens a panel until the rule's error on it is allowed. It returns the panel's end, and that error.
func (f *integrand) fit(from, way complex128, length, allowed float64) (to complex128, ruleError float64) {
	for range 20 {
		to = from + complex(length, 0)*way
		middle := (from + to) / 2
		ruleError = length / 2 * gaussError * f.log(middle).magnitude() * math.Exp(f.shape(middle).growth(length))
		if ruleError <= allowed {
			break
		}
		length *= 0.75
	}
	return to, ruleError
}

// add takes in one panel, unless its error has no finite bound.
func (p *path) add(f *integrand, from, to complex128, ruleError float64) bool {
	var points [len(nodes)]complex128
	var logs [len(nodes)]logValue
	middle, half := (from+to)/2, (to-from)/2
	for k, x := range nodes {
		points[k] = middle + complex(x, 0)*half
	}
	f.logs(points[:], logs[:])
	var value, moment complex128
	size := 0.0
	for k, l := range logs {
		term := complex(weights[k], 0) * cmplx.Exp(l.log)
		value, moment = value+term, moment+term*points[k]
		size += weights[k] * l.magnitude() * l.err
	}
	err := ruleError + size*cmplx.Abs(half)
	if !(err < math.Inf(1)) {
		return false
	}
	p.value.Add(imag(value * half))
	p.moment, p.err = p.moment+imag(moment*half), p.err+err
	return true
}
