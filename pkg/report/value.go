package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/coinbet/coinbet/internal/numeric/rounding"
)

// A Value is what a cell or a point shows of its runs.
type Value string

// The values.
const (
	Interval Value = "interval"
	LowerEnd Value = "lower"
	UpperEnd Value = "upper"
	Width    Value = "width"
	// Coverage is the share of intervals that contain the true mean.
	Coverage  Value = "coverage"
	Empirical Value = "empirical"
	// Time is in seconds.
	Time Value = "time"
)

// A Spread is what follows the mean of repeated runs.
type Spread string

// The spreads.
const (
	StandardError     Spread = "se"
	StandardDeviation Spread = "sd"
	NoSpread          Spread = "none"
)

var spreadPhrases = map[Spread]string{StandardError: ", ± its standard error", StandardDeviation: ", ± their standard deviation", NoSpread: ""}

// A quantity is one number of a run.
type quantity struct {
	name string
	of   func(*run) float64
	// outward is the direction in which a mean of it is rounded, or 0.
	outward int
	print   func(x float64, decimals int) string
}

var (
	lowerEnd  = quantity{"lower", func(r *run) float64 { return r.Lower }, -1, rounding.Down}
	upperEnd  = quantity{"upper", func(r *run) float64 { return r.Upper }, 1, rounding.Up}
	width     = quantity{"width", widthRoundedUp, 1, rounding.Up}
	covered   = quantity{"coverage", coverageOf, 0, printShare}
	empirical = quantity{"empirical", func(r *run) float64 { return r.Empirical }, 0, printNearest}
	seconds   = quantity{"seconds", func(r *run) float64 { return r.Elapsed.Seconds() }, 0,
		func(x float64, _ int) string { return fmt.Sprintf("%.2e", x) }}
)

// A measure says how a Value is computed, named and compared.
type measure struct {
	quantities []quantity
	// title names the value, and rounded says how it is printed.
	title, rounded string
	// best describes the best of several cells, and sign is 1 if that is the least and −1 if the greatest.
	best string
	sign float64
	// bound says that a reader might take the value for a guarantee.
	bound bool
}

var measures = map[Value]measure{
	Interval:  {[]quantity{lowerEnd, upperEnd}, "interval for the expected loss", ", rounded outward", "narrowest", 1, true},
	LowerEnd:  {[]quantity{lowerEnd}, "lower end", ", rounded down", "highest", -1, true},
	UpperEnd:  {[]quantity{upperEnd}, "upper end", ", rounded up", "lowest", 1, true},
	Width:     {[]quantity{width}, "width of the interval", ", rounded up", "narrowest", 1, true},
	Coverage:  {[]quantity{covered}, "share of intervals that hold the true mean", ", rounded down", "highest", -1, false},
	Empirical: {[]quantity{empirical}, "empirical loss", "", "lowest", 1, false},
	Time:      {[]quantity{seconds}, "time in seconds", "", "fastest", 1, false},
}

func widthRoundedUp(r *run) float64 {
	w := r.Upper - r.Lower
	// Knuth's two-sum gives what the subtraction lost.
	if part := w - r.Upper; (r.Upper-(w-part))+(-r.Lower-part) > 0 {
		return math.Nextafter(w, math.Inf(1))
	}
	return w
}

func coverageOf(r *run) float64 {
	if mean := r.trueMean(); r.Lower <= mean && mean <= r.Upper {
		return 1
	}
	return 0
}

// printShare rounds down the fraction that x stands for: the float nearest 19/20 lies just below 0.95.
func printShare(x float64, decimals int) string {
	if x > 0 && x < 1 {
		x = math.Nextafter(x, 1)
	}
	return rounding.Down(x, decimals)
}

func printNearest(x float64, decimals int) string {
	if x != 0 && math.Abs(x) < math.Pow10(-decimals) {
		return strconv.FormatFloat(x, 'e', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}
