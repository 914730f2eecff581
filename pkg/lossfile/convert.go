package lossfile

import (
	"fmt"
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
		losses[i] = s.Unit(x)
	}
	return clipped, -1
}

// fault says why a cell is no loss. Its word is its text, if that is no number.
func (s *scale) fault(x float64, word string) (m message, code string) {
	switch code = "out-of-range"; {
	case math.IsNaN(x) && record.IsMissing(word):
		code = "missing-loss"
		m.add("the value is missing or NaN; every cell needs a number")
	case math.IsNaN(x):
		code = "not-a-number"
		m.add("%q is not a number", record.Excerpt(word))
	case math.IsInf(x, 0):
		m.add("the value is %v; losses must be bounded", x)
	case s.nearly(x):
		code = "just-outside"
		m.add("%v is just outside [%v, %v], as if by rounding; %s mends that", x, s.low, s.high, optionClip)
	default:
		m.add("%v is outside [%v, %v]; for losses on another scale, give its two ends in %s", x, s.low, s.high, optionRange)
	}
	return m, code
}

func (r *reading) warnClipped(count int) {
	if count > 0 {
		r.warn(notice.ForReader("clipped", "%d of the losses lay just outside [%v, %v], and were moved onto its ends",
			notice.Named("count", count), r.scale.low, r.scale.high))
	}
}

// A converter counts the rows that hold no proper losses.
type converter struct {
	fault           error // the first
	faults, clipped int
}

func (c *converter) firstFault() error {
	if c.faults > 1 {
		return fmt.Errorf("%w (%d rows have such a fault)", c.fault, c.faults)
	}
	return c.fault
}

// convert puts a row's losses on the scale [0, 1], or notes its fault.
func (s *selection) convert(r *row) bool {
	clipped, bad := s.scale.toUnit(r.losses)
	stray := slices.IndexFunc(s.checked, func(at int) bool { _, isNumber := record.Parse(r.text(at)); return isNumber })
	if r.Flaw == nil && bad < 0 && stray < 0 {
		if s.live && clipped > 0 && s.clipped == 0 {
			s.warn(notice.ForReader("clipped", "some losses lay just outside the range, and were moved onto its ends"))
		}
		s.clipped += clipped
		return true
	}
	switch s.faults++; {
	case s.faults > 1:
	case r.Flaw != nil:
		s.fault = fmt.Errorf("%s: %w", r.place(), r.Flaw)
	case bad >= 0:
		s.fault = fmt.Errorf("%s, %s: %w", r.place(), s.Place(s.losses[bad]), s.badCell(r, bad))
	default:
		s.fault = notice.Refuse("stray-number", "%s, %s: a number stands in a column that has none in earlier lines; "+
			"fill the column, or name the losses with %s", r.place(), s.Place(s.checked[stray]), optionLoss)
	}
	return false
}

// badCell also names the options that help if the cell was never meant as a loss.
func (s *selection) badCell(r *row, k int) error {
	x, word := r.losses[k], ""
	if r.Words != nil {
		word = r.Words[k]
	}
	m, code := s.scale.fault(x, word)
	if code == "missing-loss" || code == "just-outside" {
		return m.refusal(code)
	}
	if s.Guessed && s.kept == 1 && !isFraction(x) {
		m.add("; if this line is a header, give %s, and if a title, start it with #", optionHeader)
	}
	if s.losses[k] == 0 && len(s.Fields) > 1 && s.Index+s.Loss == "" && !s.Keyed && !s.Transpose && !isFraction(x) {
		m.add("; if this column labels the rows, give %s", optionIndex)
	}
	if names := s.candidates(s.reading); s.Loss == "" && s.Columns == nil && names != nil &&
		names[0] != s.Fields[s.losses[k]].Name {
		m.add("; if only one column holds losses, name it, as in %s", optionLoss.Is(names[0]))
	}
	return m.refusal(code)
}
