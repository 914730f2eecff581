package cells

import (
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// BuiltInValues lists the values that are neither a metric nor a conclusion.
var BuiltInValues = []string{"interval", "lower", "upper", "width", "coverage", "empirical", "kl", "time"}

// A Measure is a value that cells show, such as "upper", with how it is computed and printed.
type Measure struct {
	Value      string
	Quantities []Quantity
	// Title names the value, and Rounded says how it is printed.
	Title, Rounded string
	// Bound says that a reader might take the value for a guarantee.
	Bound bool
	// A Conclusion is a text, such as a verdict. Its one quantity has only a name.
	Metric, Conclusion bool
	Percent            bool
	Digits             int
}

// A Quantity is one number of an interval.
type Quantity struct {
	Name string
	// Outward is the direction in which the number is rounded: −1, 1, or 0 for the nearest.
	Outward int
	// of returns NaN for an interval that does not state the number.
	of func(*Interval) float64
	// Two processors may differ by so many times limits.Tolerance, on the scale of the range or of KL.
	slack float64
	// metric says that the user supplied the number.
	metric bool
	// index is the quantity's place among those of all of a table's measures.
	index int
}

var (
	lowerEnd = Quantity{Name: "lower", Outward: -1, slack: 1, of: func(i *Interval) float64 { return i.Lower }}
	upperEnd = Quantity{Name: "upper", Outward: 1, slack: 1, of: func(i *Interval) float64 { return i.Upper }}

	measures = map[string]Measure{
		"interval": {Quantities: []Quantity{lowerEnd, upperEnd}, Title: "interval", Rounded: "outward", Bound: true},
		"lower":    {Quantities: []Quantity{lowerEnd}, Title: "lower end", Rounded: "down", Bound: true},
		"upper":    {Quantities: []Quantity{upperEnd}, Title: "upper end", Rounded: "up", Bound: true},
		"width": {
			Quantities: []Quantity{{Name: "width", Outward: 1, slack: 2, of: widthRoundedUp}},
			Title:      "width of the interval", Rounded: "up", Bound: true,
		},
		"coverage": {
			Quantities: []Quantity{{Name: "coverage", of: covered}},
			Title:      "share of intervals that hold the true mean", Rounded: "down",
		},
		"empirical": {
			Quantities: []Quantity{{Name: "empirical", slack: 1, of: func(i *Interval) float64 { return i.Empirical }}},
			Title:      "empirical loss",
		},
		"kl":   {Quantities: []Quantity{{Name: "kl", slack: 1, of: func(i *Interval) float64 { return i.KL }}}, Title: "KL"},
		"time": {Quantities: []Quantity{{Name: "seconds", of: (*Interval).Seconds}}, Title: "time in seconds"},
	}
)

// measureOf takes a value that is not built in for a metric.
func measureOf(value string) Measure {
	m, builtIn := measures[value]
	if m.Value, m.Quantities = value, slices.Clone(m.Quantities); builtIn {
		return m
	}
	name := value
	if bare := strings.TrimPrefix(value, "metric."); MetricValue(bare) == value {
		name = bare
	}
	m.Title, m.Metric = value, true
	m.Quantities = []Quantity{{Name: value, metric: true, of: func(i *Interval) float64 {
		if x, ok := i.Metrics[name]; ok {
			return x
		}
		return math.NaN()
	}}}
	return m
}

// MetricValue returns the value that shows a metric. One whose name is built in is called metric.NAME.
func MetricValue(name string) string {
	if slices.Contains(BuiltInValues, name) {
		return "metric." + name
	}
	return name
}

// Unit returns what follows the measure's heading.
func (m Measure) Unit() string {
	if m.Percent {
		return " (%)"
	}
	return ""
}

// tolerance returns how far the number x may differ between two processors, for losses in that range.
func (q Quantity) tolerance(x float64, scale coinbet.Range) float64 {
	if q.Name == "kl" {
		return limits.Tolerance * max(1, min(x, 1e300))
	}
	return q.slack * limits.Tolerance * scale.Size(x)
}

func widthRoundedUp(i *Interval) float64 {
	w := i.Upper - i.Lower
	// Knuth's two-sum gives what the subtraction lost.
	if part := w - i.Upper; (i.Upper-(w-part))+(-i.Lower-part) > 0 {
		return math.Nextafter(w, math.Inf(1))
	}
	return w
}

func covered(i *Interval) float64 {
	switch {
	case math.IsNaN(i.Lower):
		return math.NaN()
	case i.Lower <= i.Truth && i.Truth <= i.Upper:
		return 1
	}
	return 0
}

// Seconds returns the time of computing, or NaN for a recorded run.
func (i *Interval) Seconds() float64 {
	if i.Recorded() {
		return math.NaN()
	}
	return i.Elapsed.Seconds()
}
