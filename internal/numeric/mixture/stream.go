package mixture

import (
	"context"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Stream solves one side again after every row. It holds the sums at the 90 shifts and nothing else,
// so neither its memory nor the cost of a row grows with n.
type Stream struct {
	side   int
	budget float64
	sums   []vec.LogSums
	solver *Solver
}

// NewStream starts on no rows, with weights that sum to 1.
func NewStream(side int, weights []float64, budget float64) *Stream {
	table, sums := &Table{columns: make([]column, len(weights))}, make([]vec.LogSums, len(weights))
	for j := range sums {
		table.columns[j].logs = &sums[j].Sum
	}
	return &Stream{side, budget, sums, NewSolver(table, weights)}
}

// Add takes a row of losses in [0, 1], and returns the solution on all rows so far. The next Add overwrites it.
func (s *Stream) Add(row []float64) *dual.Solution {
	table := s.solver.table
	table.n++
	for j, x := range row {
		if s.solver.weights[j] > 0 {
			s.sums[j].Add(dual.Mirror(s.side, x), 1)
		}
		// Welford's update.
		c, y := &table.columns[j], dual.Mirror(s.side, x)
		before := y - c.mean
		c.mean += before / table.n
		c.variance += (before*(y-c.mean) - c.variance) / table.n
	}
	solution, _ := s.solver.Solve(context.Background(), s.budget) // only its context can fail it
	return solution
}
