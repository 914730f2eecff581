package mc

import (
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// tableOf returns the solver's view of the given columns, without a copy of the rows. Nil means all columns.
func tableOf(losses *coinbet.Losses, columns []int) (*dual.Table, error) {
	m, scan := losses.M(), losses.Scan
	if counts := losses.Counts(); counts != nil {
		if columns != nil {
			counts = pick(nil, counts, columns)
		}
		atoms := make([][]dual.Atom, len(counts))
		for j := range counts {
			for _, c := range counts[j] {
				atoms[j] = append(atoms[j], dual.Atom{Loss: c.Loss, Share: float64(c.Count) / float64(losses.N())})
			}
		}
		return dual.FromAtoms(atoms), nil
	}
	if columns != nil {
		m, scan = len(columns), scanColumns(losses, columns)
	}
	moments := vec.NewMoments(m)
	err := scan(func(rows []float64) error {
		vec.AddMoments(moments, rows)
		return nil
	})
	return dual.FromScanner(moments, losses.N(), scan), err
}

func pick[T float64 | []coinbet.Count](to, from []T, positions []int) []T {
	for _, j := range positions {
		to = append(to, from[j])
	}
	return to
}

// scanColumns scans some of the columns, in blocks that stay in the cache.
func scanColumns(losses *coinbet.Losses, columns []int) dual.Scanner {
	m, blockRows := losses.M(), max(64, 1<<16/len(columns)/8*8)
	return func(visit func([]float64) error) error {
		block := make([]float64, 0, min(blockRows, losses.N())*len(columns))
		err := losses.Scan(func(rows []float64) error {
			for ; len(rows) > 0; rows = rows[m:] {
				if len(block) == cap(block) {
					if err := visit(block); err != nil {
						return err
					}
					block = block[:0]
				}
				block = pick(block, rows, columns)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return visit(block)
	}
}
