// Package dual solves the coin-betting bound through its dual.
//
// Both ends are one problem. With y = x for the lower end and y = 1 − x for the
// upper, ε = B/n and ℓ_j(t) = mean_i ln(t + y_ij), every t ≥ 0 makes
//
//	V(t) = exp(Σ w_j ℓ_j(t_j) − ε) − Σ w_j t_j
//
// a lower bound on the posterior's mean of y, and the largest V is the exact end.
// docs/mathematics.md has the proof and the rounding analysis.
package dual

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

const unit = exact.Unit

// A Table is what the solver knows of the losses, with the means to pass over them again.
type Table struct {
	Columns []Column
	// atom is the least share that one loss has in its column.
	atom float64
	// expand is one pass. It fills in the expansions at their shifts; a side may be nil.
	expand func(ctx context.Context, sides [2][]expansion) error

	rules     []rule // of x, built on first use
	rulesOnce sync.Once
}

// A Column holds means over one column, each within MeanRoundings roundings.
type Column struct {
	Mean     float64
	Spread   float64 // of x(1−x)
	Skew     float64 // of x²(1−x)
	Min, Max float64
	ends     [4]float64 // of vec.Moments.Ends
}

// MeanRoundings bounds the relative error of a Column's means.
const MeanRoundings = vec.SumRoundings

// Summarize turns the sums over n rows into means.
func Summarize(moments []vec.Moments, n int) []Column {
	columns := make([]Column, len(moments))
	for j := range moments {
		columns[j] = summarize(&moments[j], float64(n))
	}
	return columns
}

func summarize(m *vec.Moments, n float64) Column {
	c := Column{Mean: m.Sum.Value() / n, Spread: m.Spread.Value() / n, Skew: m.Skew.Value() / n, Min: m.Min, Max: m.Max}
	for k, sum := range m.Ends {
		c.ends[k] = sum / n
	}
	c.Mean = min(c.Max, max(c.Min, c.Mean))
	if m.Spread.Value() > 0 {
		c.Spread = max(c.Spread, math.SmallestNonzeroFloat64) // zero must mean 0/1 losses
	}
	return c
}

// Valid reports whether every loss is a number in [0, 1].
func (c Column) Valid() bool { return c.Min >= 0 && c.Max <= 1 && !math.IsNaN(c.Mean) }

// MeanBounds returns numbers on either side of the exact mean.
func (c Column) MeanBounds() (low, high float64) {
	const underflow = 0x1p-1000
	return max(c.Min, exact.Down(c.Mean, MeanRoundings)-underflow), min(c.Max, exact.Up(c.Mean, MeanRoundings)+underflow)
}

// side returns the mean and the extremes of y.
func (c *Column) side(side int) (mean, low, high float64) {
	if side == vec.Upper {
		return 1 - c.Mean, 1 - c.Max, 1 - c.Min
	}
	return c.Mean, c.Min, c.Max
}

// Valid reports whether every loss is a number in [0, 1]. Only such a table may be solved.
func (t *Table) Valid() bool {
	for _, c := range t.Columns {
		if !c.Valid() {
			return false
		}
	}
	return true
}

// Binary reports whether every loss is 0 or 1.
func (t *Table) Binary() bool {
	for _, c := range t.Columns {
		if c.Spread != 0 {
			return false
		}
	}
	return true
}

// A Scanner hands visit all rows of a table, in blocks of whole rows.
type Scanner = func(visit func(rows []float64) error) error

// ErrChanged reports that two scans of one table gave different rows.
var ErrChanged = errors.New("the losses changed while they were being read")

// FromMatrix reads a row-major table of m columns.
func FromMatrix(values []float64, m int) *Table {
	moments := vec.NewMoments(m)
	vec.AddMoments(moments, values)
	return FromScanner(moments, len(values)/m, func(visit func([]float64) error) error { return visit(values) })
}

// FromScanner is for a table of n rows whose moments the caller has gathered.
func FromScanner(moments []vec.Moments, n int, scan Scanner) *Table {
	t := &Table{Columns: Summarize(moments, n), atom: 1 / float64(n)}
	m := len(moments)
	if t.Binary() {
		atoms := make([][]Atom, m)
		for j := range atoms {
			ones := moments[j].Sum.Value() // a whole number, so exact
			atoms[j] = coin(ones/float64(n), (float64(n)-ones)/float64(n))
		}
		t.expand = expandAtoms(atoms)
		return t
	}
	t.expand = func(ctx context.Context, sides [2][]expansion) error {
		sums, seen := emptyPowers(sides), 0
		err := scan(func(rows []float64) error {
			vec.AddPowers(sums, rows)
			seen += len(rows)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		if seen != n*m {
			return ErrChanged
		}
		for side := range sides {
			for j := range sides[side] {
				sides[side][j].set(sumsOf(&sums[side][j]), float64(n))
			}
		}
		return nil
	}
	return t
}

func emptyPowers(sides [2][]expansion) (sums [2][]vec.Powers) {
	for side, expansions := range sides {
		if expansions == nil {
			continue
		}
		sums[side] = make([]vec.Powers, len(expansions))
		for j := range expansions {
			sums[side][j] = vec.NewPowers(expansions[j].t)
		}
	}
	return sums
}

// Mirror maps x to the given side's y, and y back to x.
func Mirror(side int, x float64) float64 {
	if side == vec.Upper {
		return 1 - x
	}
	return x
}
