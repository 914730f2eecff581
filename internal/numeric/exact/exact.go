// Package exact holds arithmetic whose rounding error has a known, small bound.
package exact

import "math"

// Unit is the unit roundoff: one rounding changes a float64 by at most this fraction.
const Unit = 0x1p-53

// A Sum adds numbers with an error of about one rounding of the total, however many there are.
type Sum struct{ high, low float64 }

// Add adds x, which must be finite, by Knuth's two-sum.
func (s *Sum) Add(x float64) {
	x = float64(x) // keeps a caller's product from being fused into the sums below
	sum := s.high + x
	part := sum - s.high
	s.low += (s.high - (sum - part)) + (x - part)
	s.high = sum
}

// Value returns the sum.
func (s Sum) Value() float64 { return s.high + s.low }

// Total returns the sum of values.
func Total(values []float64) float64 {
	var sum Sum
	for _, x := range values {
		sum.Add(x)
	}
	return sum.Value()
}

// Log is math.Log, made right for subnormal x: there amd64's version returns about −709.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// Up returns x moved up by the given number of roundings.
func Up(x, roundings float64) float64 { return x + (roundings+1)*Unit*math.Abs(x) }

// Down returns x moved down by the given number of roundings.
func Down(x, roundings float64) float64 { return -Up(-x, roundings) }

// Outermost bisects the float64s from inner to outer, neither of them negative, and returns outer or a point that is
// excluded.
func Outermost(inner, outer float64, excluded func(float64) bool) float64 {
	in, out := int64(math.Float64bits(math.Abs(inner))), int64(math.Float64bits(outer)) // −0 is 0
	for in-out > 1 || out-in > 1 {
		if middle := in + (out-in)/2; excluded(math.Float64frombits(uint64(middle))) {
			out = middle
		} else {
			in = middle
		}
	}
	return math.Float64frombits(uint64(out))
}
