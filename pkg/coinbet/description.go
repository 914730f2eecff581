package coinbet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/format/jsonfloat"
)

// A Description says where a table's columns came from and what its numbers stand for.
type Description struct {
	// Names holds one name for each column, or none.
	Names []string `json:"names,omitempty"`
	// Range is the scale of the original losses, on which results are reported.
	Range Range `json:"range,omitzero"`
	// Pool is the number of hypotheses from which the columns were picked, and
	// Picked holds their positions there, from 0. A prior is over the whole pool.
	// Both are zero where nothing was picked.
	Pool   int   `json:"pool,omitempty"`
	Picked []int `json:"picked,omitempty"`
	// Target is the quantity that the numbers estimate. A method refuses one that it does not prove.
	Target Target `json:"target,omitzero"`
	// HigherIsBetter says that the numbers are scores, such as accuracies, and LowerIsBetter that they are losses whatever
	// their names. Neither changes an interval: they decide verdicts, choices and marks.
	HigherIsBetter bool `json:"higher_is_better,omitempty"`
	LowerIsBetter  bool `json:"lower_is_better,omitempty"`

	// Groups divides the rows, as Losses.Grouped does. Only a Question takes a table in groups.
	Groups []Group `json:"groups,omitempty"`

	// Shuffle is the seed by which Losses.Shuffled ordered the rows. It is nil if they stand as they were given.
	Shuffle *uint64 `json:"-"`
	// Reading holds the choices by which the table was read from a file, such as its "loss".
	Reading Facts `json:"-"`
	// Notices holds what a reader should know of how the table was made. They pass to its results.
	Notices []Notice `json:"-"`

	slack float64 // how far rounding may have moved a column's mean on [0, 1], while the table was derived
}

func (d Description) check(m int) error {
	if len(d.Names) != 0 && len(d.Names) != m {
		return fmt.Errorf("%d names for %d columns", len(d.Names), m)
	}
	if d.Pool != 0 || len(d.Picked) != 0 {
		picked := slices.Compact(slices.Sorted(slices.Values(d.Picked)))
		if len(d.Picked) != m || len(picked) != m || picked[0] < 0 || picked[m-1] >= d.Pool {
			return fmt.Errorf("the picked columns must be %d different positions among %d", m, d.Pool)
		}
	}
	return cmp.Or(d.checkDirection(), d.Range.Check())
}

func (d Description) clone() Description {
	d.Names, d.Picked, d.Notices = slices.Clone(d.Names), slices.Clone(d.Picked), slices.Clone(d.Notices)
	d.Reading, d.Target.Parameters = maps.Clone(d.Reading), maps.Clone(d.Target.Parameters)
	d.Groups = slices.Clone(d.Groups)
	return d
}

// A Range is an interval that holds every possible loss, known before the data
// were seen. The zero value means [0, 1]. High may be +Inf, for a quantile.
type Range struct {
	Low, High float64
}

// Ends returns the range's ends.
func (r Range) Ends() (low, high float64) {
	if r == (Range{}) {
		return 0, 1
	}
	return r.Low, r.High
}

// rangeAsJSON spells an infinite end, which encoding/json refuses.
type rangeAsJSON struct {
	Low  jsonfloat.Float `json:"low"`
	High jsonfloat.Float `json:"high"`
}

// MarshalJSON implements json.Marshaler.
func (r Range) MarshalJSON() ([]byte, error) {
	return json.Marshal(rangeAsJSON{jsonfloat.Float(r.Low), jsonfloat.Float(r.High)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Range) UnmarshalJSON(text []byte) error {
	var ends rangeAsJSON
	err := json.Unmarshal(text, &ends)
	r.Low, r.High = float64(ends.Low), float64(ends.High)
	return err
}

// Past these limits the rounding of a scaled end underflows or overflows, and no longer errs outward.
const (
	narrowestRange = 1e-290
	widestRange    = 1e290
)

// Check returns an error unless the ends are in order, at least 1e-290 apart, and at most 1e290 in size.
func (r Range) Check() error {
	low, high := r.Ends()
	switch {
	case !(low < high) || math.IsInf(low, 0):
		return errors.New("a range needs a finite lower end, and then a higher one")
	case r.unbounded() && math.Abs(low) < unboundedSpan:
		return nil
	case high-low < narrowestRange || max(-low, high) > widestRange:
		return fmt.Errorf("the range [%v, %v] is past the limits within which ends can be rounded outward: "+
			"its ends must be at least %v apart and at most %v in size, "+
			"so rescale the losses", low, high, narrowestRange, widestRange)
	}
	return nil
}

func (r Range) unbounded() bool { return math.IsInf(r.High, 1) }

// unboundedSpan is what stands for the width of a range that has no upper limit. Dividing by it is exact.
const unboundedSpan = 0x1p256

// Size returns what a tolerance on the figure x is a fraction of: the range's width or, if that is infinite, x's own size.
func (r Range) Size(x float64) float64 {
	if low, high := r.Ends(); !r.unbounded() {
		return high - low
	} else if math.IsInf(x, 0) {
		return 0
	}
	return math.Abs(r.Low) + math.Abs(x)
}

// Unit maps a loss of the range to [0, 1].
func (r Range) Unit(loss float64) float64 {
	low, high := r.Ends()
	if r.unbounded() {
		return (loss - low) / unboundedSpan
	}
	return (loss - low) / (high - low)
}

// Loss is the inverse of Unit, up to rounding.
func (r Range) Loss(p float64) float64 { return r.at(p, 0) }

// at maps p of [0, 1] back to the range. With outward = ±1 it moves the result
// by a bound on the rounding of Unit and of this map.
func (r Range) at(p, outward float64) float64 {
	low, high := r.Ends()
	switch {
	case low == 0 && high == 1:
		return p
	case r.unbounded() && p == 1:
		return high
	case r.unbounded() && low == 0:
		return p * unboundedSpan
	case r.unbounded():
		return max(low, low+p*unboundedSpan+outward*16*unit*(math.Abs(low)+p*unboundedSpan))
	}
	slack := 16 * unit * (math.Abs(low) + math.Abs(high))
	return min(high, max(low, low+p*(high-low)+outward*slack))
}
