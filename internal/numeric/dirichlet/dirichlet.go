// Package dirichlet finds the ends of Gaffke's interval.
//
// Both ends are one problem, with y = x for the lower end and y = 1 − x for the upper. Add a point y_0 = 0 to the
// n values, and let D be Dirichlet(1, …, 1) on the n + 1 points. The end is the α-quantile of Σ D_i y_i, whose
// distribution function is
//
//	F(v) = P(Σ D_i y_i ≤ v).
//
// A recurrence gives F for small samples, and a contour integral for all others. Each returns an upper bound on F,
// and an end is a v at which that bound is at most α.
// docs/reference/mathematics.md has the proofs and the rounding analysis.
package dirichlet

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

const unit = exact.Unit

// A Side is the loss that an end adds to the sample, which is also the furthest that the end can go.
type Side float64

// The sides.
const (
	Lower Side = 0
	Upper Side = 1
)

// y maps a loss to y, and an end to v.
func (s Side) y(x float64) float64 { return math.Abs(x - float64(s)) }

// sign is the derivative of y.
func (s Side) sign() float64 { return 1 - 2*float64(s) }

// gap returns v − y. It takes one rounding, since it does not go through 1 − x.
func (s Side) gap(end, x float64) float64 { return s.sign() * (end - x) }

// A tail is F at one v.
type tail struct {
	log   float64 // an upper bound on ln F
	slope float64 // about d ln F / d ln v
}

const (
	// Up to this n the recurrence is the quicker way.
	maxRecurrence = 128
	// Beyond this ln(1/α), underflow would cost the recurrence its digits.
	maxRecurrenceSurprise = 600
	// A lower end or a spread of losses below tiny counts as 0, which keeps their reciprocals finite.
	tiny = 0x1p-900
	// tolerance is the relative step at which the search for an end stops.
	tolerance = 0x1p-44
	maxSteps  = 200
)

// End returns one end, rounded outward, on the scale of the losses. It never passes mean, which should be the
// sample's: where α is near 1 the quantile does.
func (s *Sample) End(ctx context.Context, side Side, mean float64) (float64, error) {
	return s.search(ctx, side, mean, s.tailOf(side))
}

// Excludes reports whether a value is a valid end. It must lie strictly between the side and the sample's mean.
func (s *Sample) Excludes(side Side, value float64) bool {
	return side.y(value) >= tiny && s.tailOf(side)(value).log <= -s.surprise
}

func (s *Sample) tailOf(side Side) func(end float64) tail {
	if s.n <= maxRecurrence && s.surprise <= maxRecurrenceSurprise {
		return newRecurrence(s, side).tail
	}
	return (&integral{sample: s, side: side}).tail
}

// search runs Newton's method on ln F against ln v, inside a bracket whose outer end is always valid.
func (s *Sample) search(ctx context.Context, side Side, mean float64, at func(end float64) tail) (float64, error) {
	outer, inner := float64(side), mean
	end := s.guess(side, mean)
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if math.Abs(inner-outer) <= tolerance*min(inner, outer) {
			break
		}
		if !(min(inner, outer) < end && end < max(inner, outer)) {
			end = halfway(inner, outer)
		}
		v := side.y(end)
		if end == inner || end == outer || v < tiny {
			break
		}
		f := at(end)
		logStep := (-s.surprise - f.log) / f.slope
		next := end * math.Exp(logStep)
		if side == Upper {
			next = end - v*math.Expm1(logStep)
		}
		if !(f.log <= -s.surprise) {
			inner = end
		} else if outer = end; math.Abs(next-end) <= tolerance*end {
			break
		}
		end = next * (1 - side.sign()*tolerance/2) // a little outside, so that the last step is valid
		if side == Lower && end < tiny && inner > 2*tiny {
			end = 2 * tiny
		}
	}
	return outer, nil
}

// halfway bisects the float64s between two ends, but looks at the arithmetic middle first if one of them is 0 or 1.
func halfway(inner, outer float64) float64 {
	if outer == 0 || outer == 1 || inner == 0 {
		return (inner + outer) / 2
	}
	return math.Float64frombits((math.Float64bits(inner) + math.Float64bits(outer)) / 2)
}

// guess returns a start for the search: the normal approximation, with the added point's pull.
func (s *Sample) guess(side Side, mean float64) float64 {
	c := &s.core
	offset := c.centre - mean
	squares := c.radius*(c.radius*c.moments[2]+2*offset*c.moments[1]) + c.moments[0]*offset*offset
	for _, a := range s.atoms {
		squares += a.count * (a.loss - mean) * (a.loss - mean)
	}
	z := math.Sqrt(max(0, 2*s.surprise-math.Log1p(4*math.Pi*s.surprise)))
	return mean - side.sign()*math.Hypot(z*math.Sqrt(max(0, squares)), s.surprise*side.y(mean))/(s.n+1)
}
