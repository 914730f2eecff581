package dirichlet

import (
	"math"
	"slices"
	"sort"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A recurrence gives F in n² steps. With a_i = v − y_i for the points below v and b_j = y_j − v for those above,
// F is the last cell of
//
//	P(i, j) = (a_i P(i, j−1) + b_j P(i−1, j)) / (a_i + b_j),     P(i, 0) = 1,  P(0, j) = 0.
//
// No term is negative, so nothing cancels.
type recurrence struct {
	side   Side
	losses []float64 // the n + 1 points, by rising y
	row    []float64
}

// newRecurrence needs a sample without a core.
func newRecurrence(s *Sample, side Side) *recurrence {
	r := &recurrence{side: side, losses: make([]float64, 1, int(s.n)+1), row: make([]float64, int(s.n)+1)}
	r.losses[0] = float64(side)
	for _, a := range s.atoms {
		for range int(a.count) {
			r.losses = append(r.losses, a.loss)
		}
	}
	if side == Upper {
		slices.Reverse(r.losses[1:])
	}
	return r
}

// tail needs v > 0.
func (r *recurrence) tail(end float64) tail {
	// A point at v counts as above: with b = 0 it changes no cell.
	split := sort.Search(len(r.losses), func(i int) bool { return r.side.gap(end, r.losses[i]) <= 0 })
	below, above := r.losses[:split], r.losses[split:]
	row := r.row[:len(above)]
	clear(row)
	cell, density := 1.0, 0.0
	for _, low := range slices.Backward(below) {
		a := r.side.gap(end, low)
		cell = 1
		for j, high := range above {
			b := -r.side.gap(end, high)
			density = (cell - row[j]) / (a + b) // at the last cell this is F′/n
			cell = a/(a+b)*cell + b/(a+b)*row[j]
			row[j] = cell
		}
	}
	n := float64(len(r.losses) - 1)
	// A path through the cells has at most n steps, each with six roundings and three underflows.
	bound := exact.Up(cell, 6*n+1) + 4*n*math.SmallestNonzeroFloat64
	return tail{log: exact.Up(exact.Log(bound), 4), slope: n * density * r.side.y(end) / bound}
}
