package report

import (
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/store"
)

// A Value is what a cell or a point shows of its runs: one of the constants, or the name of a metric.
type Value string

// The built-in values.
const (
	Interval Value = "interval"
	LowerEnd Value = "lower"
	UpperEnd Value = "upper"
	Width    Value = "width"
	// Coverage is the share of intervals that contain the true mean.
	Coverage  Value = "coverage"
	Empirical Value = "empirical"
	KL        Value = "kl"
	// Time is in seconds.
	Time Value = "time"
)

var builtInValues = []string{"interval", "lower", "upper", "width", "coverage", "empirical", "kl", "time"}

// A Spread is what follows the mean of repeated runs.
type Spread string

// The spreads.
const (
	StandardError     Spread = "se"
	StandardDeviation Spread = "sd"
	NoSpread          Spread = "none"
)

var spreadPhrases = map[Spread]string{
	StandardError: ", ± its standard error", StandardDeviation: ", ± their standard deviation", NoSpread: "",
}

// A quantity is one number of a run.
type quantity struct {
	name string
	// of returns NaN for a run that does not state the number.
	of func(*run) float64
	// tolerance returns how far the number may differ between two processors. It is nil where it may not.
	tolerance func(*run) float64
	// outward is the direction in which a mean of it is rounded, or 0.
	outward int
	print   func(x float64, decimals int) string
	metric  bool
}

var (
	lowerEnd = quantity{
		name: "lower", of: func(r *run) float64 { return r.Lower },
		tolerance: (*run).tolerance, outward: -1, print: printDown,
	}
	upperEnd = quantity{
		name: "upper", of: func(r *run) float64 { return r.Upper },
		tolerance: (*run).tolerance, outward: 1, print: printUp,
	}
	width = quantity{
		name: "width", of: widthRoundedUp,
		tolerance: func(r *run) float64 { return 2 * r.tolerance() }, outward: 1, print: printUp,
	}
	empirical = quantity{
		name: "empirical", of: func(r *run) float64 { return r.Empirical },
		tolerance: (*run).tolerance, print: printNearest,
	}
	divergence = quantity{
		name: "kl", of: func(r *run) float64 { return r.KL },
		tolerance: func(r *run) float64 { return store.Tolerance * max(1, min(r.KL, 1e300)) }, print: printNearest,
	}
	covered = quantity{name: "coverage", of: coverageOf, print: printShare}
	seconds = quantity{name: "seconds", of: secondsOf, print: printSeconds}
)

// A measure says how a Value is computed, named and compared.
type measure struct {
	value      Value
	quantities []quantity
	// title names the value, and rounded says how it is printed.
	title, rounded string
	// best describes the best of several cells, and sign is 1 if that is the least and −1 if the greatest.
	// Of a metric, neither is known.
	best string
	sign float64
	// bound says that a reader might take the value for a guarantee.
	bound bool

	// first is the place of the first quantity among those of all a table's measures.
	first   int
	percent bool
	digits  int
}

var measures = map[Value]measure{
	Interval: {
		quantities: []quantity{lowerEnd, upperEnd}, title: "interval", rounded: ", rounded outward",
		best: "narrowest", sign: 1, bound: true,
	},
	LowerEnd: {
		quantities: []quantity{lowerEnd}, title: "lower end", rounded: ", rounded down",
		best: "highest", sign: -1, bound: true,
	},
	UpperEnd: {
		quantities: []quantity{upperEnd}, title: "upper end", rounded: ", rounded up",
		best: "lowest", sign: 1, bound: true,
	},
	Width: {
		quantities: []quantity{width}, title: "width of the interval", rounded: ", rounded up",
		best: "narrowest", sign: 1, bound: true,
	},
	Coverage: {
		quantities: []quantity{covered}, title: "share of intervals that hold the true mean",
		rounded: ", rounded down", best: "highest", sign: -1,
	},
	Empirical: {quantities: []quantity{empirical}, title: "empirical loss", best: "lowest", sign: 1},
	KL:        {quantities: []quantity{divergence}, title: "KL", best: "lowest", sign: 1},
	Time:      {quantities: []quantity{seconds}, title: "time in seconds", best: "fastest", sign: 1},
}

// measureOf takes a value that is not built in for a metric.
func measureOf(value Value) measure {
	m, builtIn := measures[value]
	if m.value = value; builtIn {
		return m
	}
	name := string(value)
	if bare := strings.TrimPrefix(name, "metric."); metricValue(bare) == value {
		name = bare
	}
	m.title = string(value)
	m.quantities = []quantity{{name: string(value), print: printNearest, metric: true, of: func(r *run) float64 {
		if x, ok := r.Metrics[name]; ok {
			return x
		}
		return math.NaN()
	}}}
	return m
}

// metricValue returns the value that shows a metric. One whose name is built in is called metric.NAME.
func metricValue(name string) Value {
	if slices.Contains(builtInValues, name) {
		return Value("metric." + name)
	}
	return Value(name)
}

func (m measure) isMetric() bool { return m.quantities[0].metric }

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

func secondsOf(r *run) float64 {
	if r.recorded() {
		return math.NaN()
	}
	return r.Elapsed.Seconds()
}
