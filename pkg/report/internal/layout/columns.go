package layout

import (
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/report/internal/cells"
)

// A ValueColumn is one value under one of the grid's columns. If the value is shared, it stands for
// all the columns from one index up to another, which differ only in their method.
type ValueColumn struct {
	cells.Measure
	From, to int
	Shared   bool
	// Keys are the column keys that it stands under.
	Keys []cells.Key
}

// ValueColumns returns a table's columns from left to right. A shared value stands before the methods if the user
// named it before all of theirs, and otherwise after them.
func (t Table) ValueColumns() (columns []ValueColumn) {
	outer := t.ColumnKeys
	if i := slices.IndexFunc(outer, cells.Key.OfMethod); i >= 0 {
		outer = outer[:i]
	}
	var blocks [][2]int
	for j, at := range t.Columns {
		if j == 0 || at.Place(outer) != t.Columns[j-1].Place(outer) {
			blocks = append(blocks, [2]int{j, j})
		}
		blocks[len(blocks)-1][1]++
	}
	var before, own, after []cells.Measure
	for _, m := range t.Measures {
		switch {
		case len(t.Measures) == 1 || m.Bound || m.Conclusion || m.Value == "coverage" || !t.sameForAllMethods(m, blocks):
			own = append(own, m)
		case len(own) == 0:
			before = append(before, m)
		default:
			after = append(after, m)
		}
	}
	add := func(measures []cells.Measure, from, to int, shared bool, keys []cells.Key) {
		for _, m := range measures {
			v := ValueColumn{m, from, to, shared, keys}
			// Plain runs beside a family need no column for its conclusions.
			if !m.Conclusion || slices.ContainsFunc(t.At, v.concludes) {
				columns = append(columns, v)
			}
		}
	}
	for _, block := range blocks {
		add(before, block[0], block[1], true, outer)
		for j := block[0]; j < block[1]; j++ {
			add(own, j, j+1, false, t.ColumnKeys)
		}
		add(after, block[0], block[1], true, outer)
	}
	return columns
}

func (v ValueColumn) concludes(row []*cells.Cell) (stated bool) {
	if c := row[v.From]; c != nil {
		_, stated = c.Conclusions[v.Quantities[0].Name]
	}
	return stated
}

// sameForAllMethods reports whether, within each row and block of columns, all cells have the same value, and
// somewhere two do. A recorded cell need not state it.
func (t Table) sameForAllMethods(m cells.Measure, blocks [][2]int) bool {
	compared := false
	for _, row := range t.At {
		for _, block := range blocks {
			var first *cells.Cell
			for _, c := range row[block[0]:block[1]] {
				switch {
				case c == nil || c.Recorded && !c.Has(m):
				case first == nil:
					first = c
				case !near(first.Stat(m.Quantities[0]), c.Stat(m.Quantities[0])):
					return false
				default:
					compared = compared || c.Has(m)
				}
			}
		}
	}
	return compared
}

func near(a, b cells.Stat) bool {
	near := func(x, y float64) bool {
		return x == y || math.Abs(x-y) <= max(a.Tolerance, b.Tolerance) || math.IsNaN(x) && math.IsNaN(y)
	}
	return a.Count == b.Count && near(a.Mean, b.Mean) && near(a.Spread, b.Spread)
}

// Cell returns the cell that gives the column's value in a row, or nil.
func (v ValueColumn) Cell(row []*cells.Cell) *cells.Cell {
	for _, c := range row[v.From:v.to] {
		if c.Has(v.Measure) {
			return c
		}
	}
	return nil
}
