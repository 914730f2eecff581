package coinbet

import (
	"errors"
	"fmt"
	"math"
	"slices"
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
	return d.Range.Check()
}

func (d Description) clone() Description {
	d.Names, d.Picked = slices.Clone(d.Names), slices.Clone(d.Picked)
	return d
}

// A Range is an interval that holds every possible loss, known before the data
// were seen. The zero value means [0, 1].
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Ends returns the range's ends.
func (r Range) Ends() (low, high float64) {
	if r == (Range{}) {
		return 0, 1
	}
	return r.Low, r.High
}

// Check returns an error unless the ends are finite and in order.
func (r Range) Check() error {
	low, high := r.Ends()
	if width := high - low; !(width > 0) || math.IsInf(width, 0) {
		return errors.New("a range needs finite ends, the lower one first")
	}
	return nil
}

// Unit maps a loss of the range to [0, 1].
func (r Range) Unit(loss float64) float64 {
	low, high := r.Ends()
	return (loss - low) / (high - low)
}

// at maps p of [0, 1] back to the range. With outward = ±1 it moves the result
// by a bound on the rounding of Unit and of this map.
func (r Range) at(p, outward float64) float64 {
	low, high := r.Ends()
	if low == 0 && high == 1 {
		return p
	}
	slack := 16 * unit * (math.Abs(low) + math.Abs(high))
	return min(high, max(low, low+p*(high-low)+outward*slack))
}
