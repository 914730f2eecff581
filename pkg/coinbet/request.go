package coinbet

import "github.com/coinbet/coinbet/internal/numeric/vec"

// A Request says which interval is wanted. Only Delta is always required.
type Request struct {
	// Delta is the total probability, in (0, ½], that the interval misses.
	Delta float64
	// Posterior may be left out for a table of one hypothesis.
	Posterior Posterior
	// Side is Both if left out.
	Side Side
	// Running asks for the intersection of the intervals after 1, 2, …, n rows.
	// It needs a method that is uniform over n, and a posterior that was fixed in advance.
	Running bool
	// InOrder takes the rows as they stand where the result depends on their order. Otherwise a table that was not
	// Shuffled is put in the random order of the seed 0. Set it for a log that grows and is looked at again.
	InOrder bool
	// KnownRange confirms that the range was fixed in advance, although a loss lies on an end that is no round number.
	KnownRange bool
	// Seed drives a method's own random choices, such as its pilot or its resamples. A deterministic method drops it.
	Seed uint64
	// Tuning overrides a method's defaults.
	Tuning Tuning
	// Settings holds those of a Question.
	Settings Facts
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
