package coinbet

import "github.com/coinbet/coinbet/internal/numeric/vec"

// A Request says which interval is wanted. Only Delta is always required.
type Request struct {
	// Delta is the total probability, in (0, 1], that the interval misses.
	Delta float64
	// Posterior may be left out for a table of one hypothesis.
	Posterior Posterior
	// Side is Both if left out.
	Side Side
	// Running asks for the intersection of the intervals after 1, 2, …, n rows.
	// It needs a method that is uniform over n, and a posterior that was fixed in advance.
	Running bool
	// Seed drives a method's own random choices, such as its pilot or its resamples. A deterministic method drops it.
	Seed uint64
	// Tuning overrides a method's defaults.
	Tuning Tuning
}

// Side selects the ends of an interval. An end that is not asked for is the
// end of the losses' range.
type Side string

// The sides.
const (
	Both  Side = "both"
	Upper Side = "upper"
	Lower Side = "lower"
)

// wanted is indexed by vec.Lower and vec.Upper.
func (s Side) wanted() [2]bool { return [2]bool{s != Upper, s != Lower} }

// index returns vec.Lower or vec.Upper for the side of one end.
func (s Side) index() int {
	if s == Upper {
		return vec.Upper
	}
	return vec.Lower
}
