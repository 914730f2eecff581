package report

import (
	"math"
	"slices"
)

// A valueColumn is one value under one of the pivot's columns. If the value is shared, it stands for
// all the columns from one index up to another, which differ only in their method.
type valueColumn struct {
	measure
	from, to int
	shared   bool
	// keys are the column keys that it stands under.
	keys []key
}

// valueColumns returns a table's columns from left to right. A shared value stands before the methods if the user
// named it before all of theirs, and otherwise after them.
func (p *pivot) valueColumns() (columns []valueColumn) {
	outer := p.columnKeys
	if i := slices.IndexFunc(outer, key.ofMethod); i >= 0 {
		outer = outer[:i]
	}
	var blocks [][2]int
	for j, at := range p.columns {
		if j == 0 || p.order.by(outer)(at, p.columns[j-1]) != 0 {
			blocks = append(blocks, [2]int{j, j})
		}
		blocks[len(blocks)-1][1]++
	}
	var before, own, after []measure
	for _, m := range p.measures {
		switch {
		case len(p.measures) == 1 || m.bound || m.value == Coverage || !p.sameForAllMethods(m, blocks):
			own = append(own, m)
		case len(own) == 0:
			before = append(before, m)
		default:
			after = append(after, m)
		}
	}
	for _, block := range blocks {
		for _, m := range before {
			columns = append(columns, valueColumn{m, block[0], block[1], true, outer})
		}
		for j := block[0]; j < block[1]; j++ {
			for _, m := range own {
				columns = append(columns, valueColumn{m, j, j + 1, false, p.columnKeys})
			}
		}
		for _, m := range after {
			columns = append(columns, valueColumn{m, block[0], block[1], true, outer})
		}
	}
	return columns
}

// sameForAllMethods reports whether, within each row and block of columns, all cells have the same value, and
// somewhere two do. A recorded cell need not state it.
func (p *pivot) sameForAllMethods(m measure, blocks [][2]int) bool {
	compared := false
	for _, row := range p.cells {
		for _, block := range blocks {
			var first *cell
			for _, c := range row[block[0]:block[1]] {
				switch {
				case c == nil || c.recorded && !c.has(m):
				case first == nil:
					first = c
				case !first.stats[m.first].near(c.stats[m.first], max(first.tolerances[m.first], c.tolerances[m.first])):
					return false
				default:
					compared = compared || c.has(m)
				}
			}
		}
	}
	return compared
}

func (s stat) near(other stat, tolerance float64) bool {
	near := func(a, b float64) bool { return a == b || math.Abs(a-b) <= tolerance || math.IsNaN(a) && math.IsNaN(b) }
	return s.count == other.count && near(s.mean, other.mean) && near(s.spread, other.spread)
}

// cell returns the cell that gives the column's value in a row, or nil.
func (v valueColumn) cell(row []*cell) *cell {
	for _, c := range row[v.from:v.to] {
		if c.has(v.measure) {
			return c
		}
	}
	return nil
}
