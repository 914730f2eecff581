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
	// leastShare is the smallest share of its column that one loss has: 1/n for a table of rows.
	leastShare float64
	// expand is one pass over the losses. It fills in each expansion at the shift that it holds. A side may be nil.
	expand func(ctx context.Context, sides [2][]expansion) error

	rules     []gaussRule // for y = x; built on first use
	rulesOnce sync.Once
}

// A Column holds means over one column, each within MeanRoundings roundings.
type Column struct {
	Mean     float64
	Spread   float64 // the mean of x(1−x), which is 0 only for 0/1 losses
	Skew     float64 // the mean of x²(1−x)
	Min, Max float64
	ends     [4]float64 // the means that go with vec.Moments.Ends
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
	low, high = exact.Down(c.Mean, MeanRoundings)-underflow, exact.Up(c.Mean, MeanRoundings)+underflow
	return max(c.Min, low), min(c.Max, high)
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

// FromScanner is for a table of n rows whose moments the caller has gathered. It never scans 0/1 losses again.
func FromScanner(moments []vec.Moments, n int, scan Scanner) *Table {
	t := &Table{Columns: Summarize(moments, n), leastShare: 1 / float64(n)}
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
		powerSums, seen := emptyPowers(sides), 0
		err := scan(func(rows []float64) error {
			vec.AddPowers(powerSums, rows)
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
				sides[side][j].set(sumsOf(&powerSums[side][j]), float64(n))
			}
		}
		return nil
	}
	return t
}

func emptyPowers(sides [2][]expansion) (powerSums [2][]vec.Powers) {
	for side, expansions := range sides {
		if expansions == nil {
			continue
		}
		powerSums[side] = make([]vec.Powers, len(expansions))
		for j := range expansions {
			powerSums[side][j] = vec.NewPowers(expansions[j].t)
		}
	}
	return powerSums
}

// Mirror maps x to the given side's y, and y back to x.
func Mirror(side int, x float64) float64 {
	if side == vec.Upper {
		return 1 - x
	}
	return x
}
