package dual

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// An Atom is one distinct loss, with the share of its column's examples that have it.
type Atom struct{ Loss, Share float64 }

// FromAtoms is for columns of few distinct losses. Each column's shares sum to 1, up to their rounding.
func FromAtoms(columns [][]Atom) *Table {
	moments := vec.NewMoments(len(columns))
	least := 1.0
	for j, atoms := range columns {
		for _, a := range atoms {
			if a.Share > 0 {
				moments[j].Add(a.Loss, a.Share)
				least = min(least, a.Share)
			}
		}
	}
	return &Table{Columns: Summarize(moments, 1), leastShare: least, expand: expandAtoms(columns)}
}

// Coins returns the columns that are 1 with the given probabilities, and otherwise 0.
func Coins(means []float64) [][]Atom {
	columns := make([][]Atom, len(means))
	for j, p := range means {
		columns[j] = coin(p, 1-p)
	}
	return columns
}

func coin(one, zero float64) []Atom { return []Atom{{0, zero}, {1, one}} }

// expandAtoms returns a Table's pass for columns of atoms. Its cost does not depend on n.
func expandAtoms(columns [][]Atom) func(context.Context, [2][]expansion) error {
	return func(ctx context.Context, sides [2][]expansion) error {
		for side, expansions := range sides {
			for j := range expansions {
				e := &expansions[j]
				var total [5]exact.Sum
				for _, a := range columns[j] {
					z := e.t + Mirror(side, a.Loss)
					total[0].Add(a.Share * math.Log(z))
					r, power := 1/z, a.Share
					for k := 1; k < len(total); k++ {
						power *= r
						total[k].Add(power)
					}
				}
				e.set(valuesOf(&total), 1)
			}
		}
		return ctx.Err()
	}
}
