// Package mixture solves the bound that rests on the wealth of a mixture of bets.
//
// Both ends are one problem. With y = x for the lower end and y = 1 − x for the upper, hypothesis j has the wealth
//
//	M_j(v) = Σ_k π_k Π_i (t_k + y_ij)/(t_k + v)
//
// against the mean v, over the bets of theorem.Bets. The end is the least Σ w_j v_j with Σ w_j ln M_j(v_j) ≤ A.
// Every η > 0 gives a lower bound on it,
//
//	D(η) = Σ w_j γ_j(η) − ηA/n,    γ_j(η) = min over v in [0, 1] of [v + (η/n) ln M_j(v)],
//
// and the largest D is the exact end. One pass over the losses gives a Table, with Σ_i ln(t_k + y_ij) at every
// shift. A Solver needs nothing else: for each η it finds every γ_j, and it moves η until the budget A is spent.
//
// docs/reference/mathematics.md has the proof and the rounding analysis.
package mixture

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Table is all that the solver needs of one side's y.
type Table struct {
	n       float64
	columns []column
}

type column struct {
	logs     *vec.Terms // Σ_i ln(t_k + y_i)
	mean     float64
	variance float64 // only guides the start
}

// A Count says how many examples had a loss. The number need not be whole.
type Count struct{ Loss, Count float64 }

// FromCounts returns the wanted sides' tables, for columns whose counts each add up to n.
func FromCounts(columns [][]Count, n float64, wanted [2]bool) (tables [2]*Table) {
	vec.EachSide(len(columns), func(side int) {
		if !wanted[side] {
			return
		}
		tables[side] = newTable(n, len(columns))
		sums := new(vec.LogSums)
		for j, counts := range columns {
			*sums = vec.LogSums{}
			c, square := &tables[side].columns[j], 0.0
			for _, count := range counts {
				y := dual.Mirror(side, count.Loss)
				sums.Add(y, count.Count)
				c.mean, square = c.mean+count.Count/n*y, square+count.Count/n*y*y
			}
			*c.logs, c.mean, c.variance = sums.Sum, min(1, c.mean), max(0, square-c.mean*c.mean)
		}
	})
	return tables
}

// FromTable returns the wanted sides' tables for n rows. It scans them once, or not at all if every loss is 0 or 1.
func FromTable(ctx context.Context, source *dual.Table, n int, scan dual.Scanner, wanted [2]bool) ([2]*Table, error) {
	if !source.Binary() {
		return fromRows(ctx, source.Columns, n, scan, wanted)
	}
	counts := make([][]Count, len(source.Columns))
	for j, c := range source.Columns {
		ones := math.Round(c.Mean * float64(n)) // the mean is a whole number over n, rounded once
		counts[j] = []Count{{0, float64(n) - ones}, {1, ones}}
	}
	return FromCounts(counts, float64(n), wanted), nil
}

func fromRows(ctx context.Context, columns []dual.Column, n int, scan dual.Scanner, wanted [2]bool) ([2]*Table, error) {
	var tables [2]*Table
	m, seen := len(columns), 0
	products := vec.NewProducts(m)
	// A table in memory comes as one block. Parts of it let the context end the pass.
	part := max(1<<14, 1<<24/m/64*64) * m
	err := scan(func(rows []float64) error {
		seen += len(rows)
		for ; len(rows) > 0 && ctx.Err() == nil; rows = rows[min(part, len(rows)):] {
			vec.AddProducts(products, rows[:min(part, len(rows))])
		}
		return ctx.Err()
	})
	if err != nil {
		return tables, err
	}
	if seen != n*m {
		return tables, dual.ErrChanged
	}
	vec.EachSide(m, func(side int) {
		if !wanted[side] {
			return
		}
		tables[side] = newTable(float64(n), m)
		for j, summary := range columns {
			c := &tables[side].columns[j]
			products[j].Logs(side, float64(n), c.logs)
			if min(dual.Mirror(side, summary.Min), dual.Mirror(side, summary.Max)) == 0 {
				c.logs[0] = vec.LogZero // the bet at t = 0 has lost everything
			}
			c.mean, c.variance = dual.Mirror(side, summary.Mean), max(0, summary.Mean*(1-summary.Mean)-summary.Spread)
		}
	})
	return tables, nil
}

func newTable(n float64, m int) *Table {
	t, logs := &Table{n, make([]column, m)}, make([]vec.Terms, m)
	for j := range t.columns {
		t.columns[j].logs = &logs[j]
	}
	return t
}
