package dual

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A histogram stands in for one column's losses, in a size that does not grow with n.
//
// It bins the distance of a loss from the nearer of 0 and 1, eight bins to an octave,
// and keeps each bin's moments about its centre. At any shift the sums over a bin are
// then series whose ratio is at most 1/17. After sixteen terms the rest is below 1e-16
// of the first, and below 1e-20 for the logarithm.
type histogram struct {
	// bins[vec.Lower] holds the losses up to ½, and bins[vec.Upper] the others. Position 0 is for a distance of 0,
	// and the others go by falling distance. An empty bin is nil.
	bins [2][]*bin
}

const (
	binBits  = 3
	binTerms = 16
	// A loss below tiny counts as 0. That lowers the lower end, by at most tiny,
	// and 1 − x cannot tell the difference.
	tiny = 0x1p-64
)

type bin struct {
	centre  float64
	moments [binTerms]exact.Sum // Σ ((distance − centre)/centre)^k
}

// add takes a loss that is 0 or at least tiny.
func (h *histogram) add(x float64) {
	side := vec.Lower
	if x > 0.5 {
		side = vec.Upper
	}
	distance := Mirror(side, x)
	const drop = 52 - binBits
	position, centre := 0, 0.0
	if distance > 0 {
		key := math.Float64bits(distance) >> drop
		position = 1 + int(math.Float64bits(0.5)>>drop-key)
		centre = math.Float64frombits(key<<drop | 1<<(drop-1))
	}
	if missing := position + 1 - len(h.bins[side]); missing > 0 {
		h.bins[side] = append(h.bins[side], make([]*bin, missing)...)
	}
	b := h.bins[side][position]
	if b == nil {
		b = &bin{centre: centre}
		h.bins[side][position] = b
	}
	// Scaled by the centre, no power of the deviation underflows.
	deviation, power := 0.0, 1.0
	if centre > 0 {
		deviation = (distance - centre) / centre
	}
	for k := range b.moments {
		b.moments[k].Add(power)
		power *= deviation
	}
}

// seriesOf holds the coefficients of u^k in ln(1+u) and in (1+u)^−1 … (1+u)^−4.
var seriesOf = func() (c [binTerms][5]float64) {
	c[0] = [5]float64{0, 1, 1, 1, 1}
	for k := 1; k < binTerms; k++ {
		c[k][0] = c[k-1][1] / float64(k)
		for p := 1; p < len(c[k]); p++ {
			c[k][p] = -c[k-1][p] * float64(p+k-1) / float64(k)
		}
	}
	return c
}()

// termsFor returns how many terms make the series as accurate as sixteen do in the worst case.
// Each term is at most ratio/16 of the one before.
func termsFor(ratio float64) int {
	_, exponent := math.Frexp(ratio)
	return min(binTerms, 1+68/(4-min(0, exponent)))
}

// powerSums returns the given side's sums at the shift t.
func (h *histogram) powerSums(side int, t float64) powerSums {
	var total [5]exact.Sum
	for near, bins := range h.bins {
		for _, b := range bins {
			if b == nil {
				continue
			}
			z, scale := t+b.centre, b.centre
			if near != side {
				z, scale = t+(1-b.centre), -b.centre
			}
			r := 1 / z
			ratio := scale * r
			var log, s1, s2, s3, s4 float64
			for k := termsFor(ratio) - 1; k >= 0; k-- {
				moment, c := b.moments[k].Value(), &seriesOf[k]
				log, s1, s2 = log*ratio+c[0]*moment, s1*ratio+c[1]*moment, s2*ratio+c[2]*moment
				s3, s4 = s3*ratio+c[3]*moment, s4*ratio+c[4]*moment
			}
			r2 := r * r
			log = b.moments[0].Value()*math.Log(z) + log
			for k, term := range [...]float64{log, s1 * r, s2 * r2, s3 * r2 * r, s4 * r2 * r2} {
				total[k].Add(term)
			}
		}
	}
	return valuesOf(&total)
}
