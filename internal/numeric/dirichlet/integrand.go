package dirichlet

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// An integrand is f at one v and one shift t > 0. With e_i = (v − y_i)/(t + y_i) over the n + 1 points,
//
//	F(v) = Π (1 + e_i) · (1/2πi) ∫ f(z) dz,     f(z) = 1 / ((1 + z) Π (1 − z e_i)),
//
// along any path from −i∞ to i∞ that meets the real axis, which holds all poles, only at 0.
// The factor 1 + z is kept as one more e, of −1.
//
// A loss of the core, at δ radii from its centre, has the centre's factor times 1 + δw, where
// w = κ (1 + z)/(1 − z e) and κ = ± radius/(t + y) at the centre. Σ ln(1 + δw) is a series in the core's moments.
type integrand struct {
	singles  []float64 // the e that are multiplied out; the first is the added point's
	repeated []factor  // those that go through a logarithm; the last is the core's centre, if there is a core
	size     float64   // Σ |e|

	core         *core
	centre       float64 // the centre's e
	kappa        float64
	seriesAtZero float64
}

type factor struct{ e, count float64 }

const (
	// maxMultiplied is the count up to which multiplying is quicker than a logarithm.
	maxMultiplied = 16
	// maxRatio is the largest |w| at which the core's series is used.
	maxRatio = 0.5
)

// set moves the integrand to another end and shift. It reuses its memory.
func (f *integrand) set(s *Sample, side Side, end, t float64) {
	*f = integrand{singles: append(f.singles[:0], side.y(end)/t, -1), repeated: f.repeated[:0], core: &s.core}
	f.size = 1 + f.singles[0]
	for _, a := range s.atoms {
		e := side.gap(end, a.loss) / (t + side.y(a.loss))
		f.size += a.count * math.Abs(e)
		if a.count > maxMultiplied {
			f.repeated = append(f.repeated, factor{e, a.count})
			continue
		}
		for range int(a.count) {
			f.singles = append(f.singles, e)
		}
	}
	if c := f.core; c.moments[0] > 0 {
		shifted := t + side.y(c.centre)
		f.centre, f.kappa = side.gap(end, c.centre)/shifted, side.sign()*c.radius/shifted
		f.repeated = append(f.repeated, factor{f.centre, c.moments[0]})
		f.size += c.moments[0] * math.Abs(f.centre)
		series, _ := c.series(complex(f.kappa, 0))
		f.seriesAtZero = real(series)
	}
}

// logScale returns ln Π (1 + e_i), rounded up, with the core's series taken as exact: logs allows for its error.
func (f *integrand) logScale(s *Sample, side Side, end, t float64) float64 {
	var sum exact.Sum
	size := 0.0
	add := func(loss, count float64) {
		shifted := t + side.y(loss)
		var term float64
		if e := side.gap(end, loss) / shifted; e > -0.5 {
			term = count * math.Log1p(e)
		} else { // 1 + e would cancel
			term = count * exact.Log((t+side.y(end))/shifted)
		}
		sum.Add(term)
		size += math.Abs(term)
	}
	add(float64(side), 1)
	for _, a := range s.atoms {
		add(a.loss, a.count)
	}
	if f.core.moments[0] > 0 {
		add(f.core.centre, f.core.moments[0])
	}
	sum.Add(-f.seriesAtZero)
	return sum.Value() + 16*unit*(size+math.Abs(f.seriesAtZero))
}

// series returns Σ ln(1 + δw) over the core, cut off after the highest moment, and its derivative.
func (c *core) series(w complex128) (value, derivative complex128) {
	for k := order; k >= 1; k-- {
		value = complex(c.moments[k]/float64(k), 0) - w*value
		derivative = complex(c.moments[k], 0) - w*derivative
	}
	return w * value, derivative
}

// seriesError bounds what the series leaves out at |w| = ratio, with its rounding and that of the moments.
func (c *core) seriesError(ratio float64) float64 {
	if !(ratio <= maxRatio) {
		return math.Inf(1)
	}
	rest := c.moments[order] * math.Pow(ratio, order+1) / ((order + 1) * (1 - ratio))
	// Each widening of the core, of which there are fewer than 1,000, rounds the moments once.
	return 2*rest + 2048*unit*ratio*math.Sqrt(c.moments[0]*c.moments[2])
}

func (f *integrand) w(z complex128) complex128 {
	return complex(f.kappa, 0) * (1 + z) / (1 - z*complex(f.centre, 0))
}

// A logValue is ln f at one point, up to a multiple of 2πi, with a bound on its error.
type logValue struct {
	log complex128
	err float64
}

// magnitude returns an upper bound on |f|.
func (v logValue) magnitude() float64 { return math.Exp(real(v.log) + v.err) }

// logs evaluates f at up to len(nodes) points, which lie within 45° of the positive imaginary axis.
// There |1 − z e| ≥ max(1, |z e|)/√2, so no factor loses digits.
func (f *integrand) logs(points []complex128, into []logValue) {
	const big = 0x1p300
	var products [len(nodes)]complex128
	var exponents [len(nodes)]float64 // of big
	for k := range points {
		products[k] = 1
	}
	for some := range slices.Chunk(f.singles, 8) {
		var e [8]float64 // an e of 0 gives a factor of exactly 1
		copy(e[:], some)
		for k, z := range points {
			x, y := real(z), -imag(z)
			pair := func(a, b float64) complex128 { return complex(1-x*a, y*a) * complex(1-x*b, y*b) }
			p := products[k] * ((pair(e[0], e[1]) * pair(e[2], e[3])) * (pair(e[4], e[5]) * pair(e[6], e[7])))
			if square := real(p)*real(p) + imag(p)*imag(p); square > big*big {
				p, exponents[k] = p*(1/big), exponents[k]+1
			} else if square < 1/(big*big) {
				p, exponents[k] = p*big, exponents[k]-1
			}
			products[k] = p
		}
	}
	for k, z := range points {
		var logSize, angle exact.Sum
		logSize.Add(math.Log(cmplx.Abs(products[k])) + exponents[k]*math.Log(big))
		angle.Add(cmplx.Phase(products[k]))
		for _, r := range f.repeated {
			a, b := -real(z)*r.e, -imag(z)*r.e
			logSize.Add(r.count / 2 * math.Log1p(a*(2+a)+b*b))
			angle.Add(r.count * math.Atan2(b, 1+a))
		}
		err := unit * (64*cmplx.Abs(z)*f.size + 4*float64(len(f.singles)) + 1024*math.Abs(exponents[k]) + 64)
		if cmplx.IsInf(products[k]) || cmplx.IsNaN(products[k]) {
			err = math.Inf(1)
		}
		if f.kappa != 0 {
			w := f.w(z)
			series, _ := f.core.series(w)
			logSize.Add(real(series))
			logSize.Add(-f.seriesAtZero)
			angle.Add(imag(series))
			err += f.core.seriesError(cmplx.Abs(w)) + 4*unit*math.Abs(f.seriesAtZero)
		}
		into[k] = logValue{complex(-logSize.Value(), -angle.Value()), err}
	}
}

func (f *integrand) log(z complex128) logValue {
	var value [1]logValue
	f.logs([]complex128{z}, value[:])
	return value[0]
}

// A shape describes f near a point z through the numbers e′ = e/(1 − z e): f(z + u) = f(z) / Π (1 − u e′).
type shape struct {
	slope      complex128 // Σ e′, the derivative of ln f
	slopeError float64
	squares    float64 // at least Σ |e′|²
	largest    float64 // at least max |e′|, whose reciprocal is the distance to the nearest pole
}

func (f *integrand) shape(z complex128) (s shape) {
	moved := func(e float64) (complex128, float64) {
		a, b := 1-real(z)*e, imag(z)*e
		q := e / (a*a + b*b)
		return complex(q*a, q*b), q * e
	}
	for _, e := range f.singles {
		m, square := moved(e)
		s.slope, s.squares = s.slope+m, s.squares+square
		if square > s.largest {
			s.largest = square
		}
	}
	for _, r := range f.repeated {
		m, square := moved(r.e)
		s.slope, s.squares, s.largest = s.slope+complex(r.count, 0)*m, s.squares+r.count*square, max(s.largest, square)
	}
	s.largest = math.Sqrt(s.largest)
	if f.kappa == 0 {
		return s
	}
	// A loss of the core has the centre's e′, less δw′/(1 + δw).
	w, below := f.w(z), 1-z*complex(f.centre, 0)
	wSlope := complex(f.kappa*(1+f.centre), 0) / (below * below)
	_, derivative := f.core.series(w)
	ratio, moments := cmplx.Abs(w), &f.core.moments
	reach, centre := cmplx.Abs(wSlope)/max(0, 1-ratio), math.Abs(f.centre)/cmplx.Abs(below)
	s.slope -= derivative * wSlope
	s.slopeError = moments[order] * math.Pow(ratio, order) * reach
	s.squares += reach * (2*centre*math.Sqrt(moments[0]*moments[2]) + reach*moments[2])
	s.largest = max(s.largest, centre+reach)
	return s
}

// growth bounds ln |f(z + u)/f(z)| for |u| ≤ radius, by |ln(1 − a) + a| ≤ |a|²/(2(1 − |a|)).
func (s shape) growth(radius float64) float64 {
	if !(radius*s.largest <= 0.9) {
		return math.Inf(1)
	}
	return radius*(cmplx.Abs(s.slope)+s.slopeError) + radius*radius*s.squares/(2*(1-radius*s.largest))
}
