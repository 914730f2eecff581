package coinbet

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
	// Seed drives a method's own random choices, such as its pilot or its resamples.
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

// Tuning holds the settings that only some methods read. Zero means the default.
type Tuning struct {
	// Blocks is K of Algorithm 1.
	Blocks int `json:"blocks,omitempty" toml:"blocks"`
	// Pilot is the number of draws on which dual Monte Carlo chooses η.
	Pilot int `json:"pilot,omitempty" toml:"pilot"`
	// MonteCarloShare is the part of δ, in (0, 1), that covers the error of drawing.
	MonteCarloShare float64 `json:"monte_carlo_share,omitempty" toml:"monte_carlo_share"`
	// Resamples is the number of bootstrap resamples.
	Resamples int `json:"resamples,omitempty" toml:"resamples"`
}
