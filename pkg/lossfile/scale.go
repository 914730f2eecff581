package lossfile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A scale checks losses against their range, and maps them to [0, 1].
type scale struct {
	coinbet.Range
	low, high float64
	slack     float64 // the largest excess that counts as rounding
	clip      bool
	weights   bool // the numbers are weights, not losses
}

// weightScale leaves room for rounding; the bound checks the sum.
var weightScale = scale{high: 1.001, weights: true}

func newScale(r coinbet.Range, clip bool) scale {
	low, high := r.Ends()
	// 1e-5 is about a hundred roundings of a float32.
	slack := min(1e-5*max(high-low, math.Abs(low), math.Abs(high)), 1e-3*(high-low))
	return scale{Range: r, low: low, high: high, slack: slack, clip: clip}
}

func (s *scale) holds(x float64) bool { return x >= s.low && x <= s.high }

func (s *scale) nearly(x float64) bool { return x >= s.low-s.slack && x <= s.high+s.slack }

// takes reports whether toUnit would accept x.
func (s *scale) takes(x float64) bool { return s.holds(x) || s.clip && s.nearly(x) }

// large reports whether a loss could be written with a mark between its thousands.
func (s *scale) large() bool { return max(s.high, -s.low) >= 1000 }

// plain reports whether toUnit would leave every valid loss as it is.
func (s *scale) plain() bool { return s.low == 0 && s.high == 1 && !s.clip }

// toUnit maps losses in place. It stops at one that it refuses, and returns its position, or else −1.
func (s *scale) toUnit(losses []float64) (clipped, refused int) {
	if s.plain() {
		return 0, slices.IndexFunc(losses, func(x float64) bool { return !(x >= 0 && x <= 1) })
	}
	for i, x := range losses {
		if !s.holds(x) {
			if !s.clip || !s.nearly(x) {
				return clipped, i
			}
			x = min(s.high, max(s.low, x))
			clipped++
		}
		losses[i] = s.Unit(x)
	}
	return clipped, -1
}

// refusal says why x is no loss.
func (s *scale) refusal(x float64) error {
	switch {
	case math.IsNaN(x):
		return errors.New("the value is NaN or missing; every cell needs a number")
	case s.weights:
		return fmt.Errorf("%v is no weight; weights must not be negative, and must sum to 1", x)
	case math.IsInf(x, 0):
		return fmt.Errorf("the value is %v; losses must be bounded", x)
	case s.nearly(x):
		return fmt.Errorf("%v is just outside [%v, %v], as if by rounding; Options.Clip mends that", x, s.low, s.high)
	case s.clip:
		return fmt.Errorf("%v is too far outside [%v, %v] for Options.Clip, which mends only rounding; "+
			"for losses on another scale, give its two ends in Options.Range", x, s.low, s.high)
	}
	return fmt.Errorf("%v is outside [%v, %v]; for losses on another scale, give its two ends in Options.Range", x, s.low,
		s.high)
}

func (j *job) warnClipped(count int) {
	if count > 0 {
		j.warn("Options.Clip moved %d of the losses onto an end of [%v, %v]", count, j.scale.low, j.scale.high)
	}
}
