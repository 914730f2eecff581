package lossfile

import (
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A scale checks losses against their range, and maps them to [0, 1].
type scale struct {
	coinbet.Range
	low, high float64
	slack     float64 // the largest excess that counts as rounding
	clip      bool
}

func newScale(r coinbet.Range, clip bool) scale {
	low, high := r.Ends()
	// 1e-5 is about a hundred roundings of a float32.
	slack := min(1e-5*max(high-low, math.Abs(low), math.Abs(high)), 1e-3*(high-low))
	if math.IsInf(high, 1) {
		slack = 1e-5 * max(1, math.Abs(low))
	}
	return scale{Range: r, low: low, high: high, slack: slack, clip: clip}
}

func (s *scale) holds(x float64) bool { return x >= s.low && x <= s.high }

func (s *scale) nearly(x float64) bool { return x >= s.low-s.slack && x <= s.high+s.slack }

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
		losses[i] = min(1, s.Unit(x)) // a range with no upper limit holds +Inf
	}
	return clipped, -1
}

// fault says why a cell is no loss. Its word is its text, if that is no number.
func (s *scale) fault(x float64, word string) (m message, code string) {
	switch code = "out-of-range"; {
	case math.IsNaN(x) && record.IsMissing(word):
		code = "missing-loss"
		m.add("the value is missing or NaN")
	case math.IsNaN(x):
		code = "not-a-number"
		m.add("%q is not a number", record.Excerpt(word))
	case math.IsInf(x, 0):
		m.add("the value is %v, and losses must be bounded", x)
	case s.nearly(x):
		code = "just-outside"
		m.add("%v is just outside [%v, %v], as if by rounding", x, s.low, s.high)
	default:
		m.add("%v is outside [%v, %v]", x, s.low, s.high)
	}
	return m, code
}

func (r *reading) warnClipped(count int) {
	if count > 0 {
		r.warn(notice.ForReader("clipped", "%d of the losses lay just outside [%v, %v], and were moved onto its ends",
			notice.Named("count", count), r.scale.low, r.scale.high))
	}
}

// convert puts a row's losses on the scale [0, 1]. Otherwise it counts their faults, and notes the first.
func (s *selection) convert(r *record.Record) bool {
	s.unscored += s.recoding.apply(r.Numbers, r.Words)
	clipped, bad := s.scale.toUnit(r.Numbers)
	for _, at := range s.checked {
		if _, isNumber := record.Parse(s.text(r, at)); isNumber && r.Flaw == nil && bad < 0 {
			r.Flaw = notice.Refuse("stray-number", "a number stands in %s, which has none in earlier lines; "+
				"fill the column, or name the losses with %s", s.Place(at), optionLoss)
		}
	}
	if r.Flaw == nil && bad < 0 {
		if s.live && clipped > 0 && s.clipped == 0 {
			s.warn(notice.ForReader("clipped", "some losses lay just outside the range, and were moved onto its ends"))
		}
		s.clipped += clipped
		return true
	}
	for k := bad; r.Flaw == nil && k < len(r.Numbers); k++ {
		if !s.scale.holds(r.Numbers[k]) {
			_, code := s.scale.fault(r.Numbers[k], r.Words[k])
			s.faults[code]++
		}
	}
	if s.fault == nil {
		s.fault = s.describeFault(r, bad)
	}
	return false
}
