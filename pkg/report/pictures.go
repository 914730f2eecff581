package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// Trace draws the duality gap of each end after each of the solver's passes. It starts at pass 0,
// where all that is known is that the end lies in [0, 1], a gap of 1. Most tables need one pass.
func Trace(r coinbet.Result) (*Figure, error) {
	const floor = 1e-17 // below the spacing of floats near 1
	f := &Figure{
		Title: heading(r),
		X:     Axis{Label: "passes over the losses", Min: -0.2, Whole: true},
		Y:     Axis{Label: "duality gap", Log: true},
		Notes: []string{"The exact end lies within the gap of the reported one. Before any pass, that is the whole range."},
	}
	floored := false
	for i, c := range []*coinbet.Certificate{r.UpperCertificate, r.LowerCertificate} {
		if c == nil || len(c.Trace) == 0 {
			continue
		}
		s := Series{X: []float64{0}, Y: []float64{1}}
		for pass, step := range c.Trace {
			s.X, s.Y = append(s.X, float64(pass+1)), append(s.Y, max(step.Gap, floor))
			floored = floored || step.Gap < floor
		}
		s.Name = fmt.Sprintf("%s end (%s, gap %.1e)", [2]string{"upper", "lower"}[i], c.Stop, c.Trace[len(c.Trace)-1].Gap)
		f.Series, f.X.Max = append(f.Series, s), max(f.X.Max, float64(len(c.Trace))+0.2)
	}
	if len(f.Series) == 0 {
		return nil, fmt.Errorf("this result of %q has no trace: only a method with an iterative solver leaves one", r.Method)
	}
	if floored {
		f.Notes = append(f.Notes, "A gap below 10⁻¹⁷ is drawn at 10⁻¹⁷.")
	}
	f.Series = append(f.Series, Series{
		Name: "the accuracy of results, 10⁻⁹", Kind: Guide,
		X: []float64{f.X.Min, f.X.Max}, Y: []float64{limits.Tolerance, limits.Tolerance},
	})
	return f, nil
}

func heading(r coinbet.Result) string {
	return fmt.Sprintf("%s, n = %d, δ = %s", r.Method, r.N, markup.Short(r.Delta))
}

// mostNames is the number of names that fit on an axis.
const mostNames = 40

// Weights draws the posterior's weight on each hypothesis, and the prior's if there is one. Columns with names
// stand under them. Of more than 40, only the heaviest are named, in a note.
func Weights(r coinbet.Result) (*Figure, error) {
	if r.M < 1 {
		return nil, errors.New("the result is empty, so it has no weights")
	}
	posterior := Series{Name: "posterior", Kind: "bars", Y: r.Weights()}
	for j := range posterior.Y {
		posterior.X = append(posterior.X, float64(j+1))
	}
	f := &Figure{
		Title:  fmt.Sprintf("%s, KL = %.4g", heading(r), r.KL),
		X:      Axis{Label: "hypothesis (column, from 1)", Min: 0.4, Max: float64(r.M) + 0.6, Whole: true},
		Y:      Axis{Label: "weight"},
		Series: []Series{posterior},
	}
	switch names := r.Description.Names; {
	case len(names) != r.M || len(posterior.Y) != r.M:
	case r.M <= mostNames:
		f.X.Label, f.Categories = "hypothesis", slices.Clone(names)
	default:
		f.Notes = []string{heaviest(names, posterior.Y)}
	}
	if prior := r.Request.Posterior.Prior; len(prior) >= r.M {
		line := Series{Name: "prior", Kind: Guide}
		for j, x := range posterior.X {
			if picked := r.Description.Picked; j < len(picked) && picked[j] < len(prior) {
				j = picked[j]
			}
			line.X, line.Y = append(line.X, x-0.5, x+0.5), append(line.Y, prior[j], prior[j])
		}
		f.Series = append(f.Series, line)
	}
	return f, nil
}

// heaviest names the five columns of the greatest weight.
func heaviest(names []string, weights []float64) string {
	columns := make([]int, len(names))
	for j := range columns {
		columns[j] = j
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	var entries []string
	for _, j := range columns[:5] {
		entries = append(entries, fmt.Sprintf("%s (column %d, %.3g)", names[j], j+1, weights[j]))
	}
	return "The heaviest: " + markup.Listed(entries, "and") + "."
}

// Corridor draws an empirical CDF within its Dvoretzky–Kiefer–Wolfowitz band.
func Corridor(c classic.Corridor) (*Figure, error) {
	if len(c.X) == 0 {
		return nil, errors.New("the corridor is empty: make one with classic.DKW")
	}
	first, last := c.X[0], c.X[len(c.X)-1]
	reach := 0.05 * (last - first)
	if reach == 0 {
		reach = max(1, math.Abs(first)) / 2
	}
	extend := func(left float64, values []float64) []float64 {
		return slices.Concat([]float64{left}, values, values[max(0, len(values)-1):])
	}
	x := slices.Concat([]float64{first - reach}, c.X, []float64{last + reach})
	f := &Figure{X: Axis{Label: "x", Min: x[0], Max: x[len(x)-1]}, Y: Axis{Label: "cumulative probability"}}
	f.Series = []Series{{
		Name: fmt.Sprintf("empirical CDF of n = %d, in its DKW corridor at δ = %s", c.N, markup.Short(c.Delta)), Kind: Steps,
		X: x, Y: extend(0, c.CDF), Lower: extend(0, c.Lower), Upper: extend(min(1, c.Epsilon), c.Upper),
	}}
	return f.drawable()
}

// Histogram draws the density of values in bins of equal width. For 0 bins it takes 2·∛n.
func Histogram(values []float64, bins int) (*Figure, error) {
	if i := slices.IndexFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }); i >= 0 {
		return nil, fmt.Errorf("value %d is %v: a histogram needs finite values", i+1, values[i])
	}
	if len(values) == 0 || bins < 0 || bins > 1e6 {
		return nil, fmt.Errorf("there is no histogram of %d values in %d bins: give at least one value, "+
			"and 0 to 1000000 bins", len(values), bins)
	}
	if bins == 0 {
		bins = int(math.Ceil(2 * math.Cbrt(float64(len(values)))))
	}
	low, high := slices.Min(values), slices.Max(values)
	if low == high {
		low, high, bins = low-0.5, high+0.5, 1
	}
	width := (high - low) / float64(bins)
	if !(width > 0 && width <= math.MaxFloat64) {
		return nil, fmt.Errorf("values from %g to %g cannot be split into %d bins: rescale them", low, high, bins)
	}
	s := Series{Kind: "bars", X: make([]float64, bins), Y: make([]float64, bins)}
	for _, x := range values {
		s.Y[min(bins-1, int((x-low)/width))]++
	}
	for i := range s.X {
		s.X[i], s.Y[i] = low+(float64(i)+0.5)*width, s.Y[i]/(float64(len(values))*width)
	}
	return &Figure{X: Axis{Label: "value"}, Y: Axis{Label: "density"}, Series: []Series{s}}, nil
}
