package cells

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

// runKey is the first column of a listing. No parameter may have this name.
const runKey Key = "id"

// A Grid is the one model behind every table and figure of runs: cells, by row and column.
type Grid struct {
	Collection
	Rows, Columns []Levels
	// At[i][j] is nil where no run falls. Cells lists the others, row by row.
	At    [][]*Cell
	Cells []*Cell
	// All knows the levels of all runs, and Mixed lists the keys in which the runs of some cell differ.
	All     Variety
	Mixed   []Key
	Caveats Caveats
	// Least and Most count the runs of a cell. A lone recorded run is no repetition, and is left out.
	Least, Most int
	// Count is the number of intervals in all cells. Repeated were left out, for repeating another's computation.
	// Twins were counted, although only the user's seed or repetition sets them apart from another.
	Count, Repeated, Twins int
	Edits                  []Edit
	// PickedOver lists the keys, other than the method, over which MarkBest has picked the best bound.
	PickedOver []Key
	// Homeless holds the recorded cells that state too little to stand beside the computed ones.
	Homeless []*Cell
	// Digest names the computations and their means, in a way that does not depend on the processor.
	Digest tally.Digest
}

func unknown[Name ~string](what string, name Name, known []Name) error {
	return notice.Refuse("unknown-"+what, "the runs have no %s %q; the %[1]ss are %[3]s", what, notice.Named("name", name),
		markup.Listed(known, "and"))
}

// Grid lays the runs out.
func (c *Collection) Grid() (*Grid, error) {
	g := &Grid{Collection: *c, Least: math.MaxInt}
	if spreads := []string{"se", "sd", "none"}; !slices.Contains(spreads, g.Spread) {
		return nil, unknown("spread", g.Spread, spreads)
	}
	named := slices.Concat(g.Shown(), g.Pooled)
	for i, k := range named {
		if i < len(g.Shown()) && slices.Contains(named[i+1:], k) {
			return nil, notice.Refuse("named-twice", "the key %s is named twice: it can be in the rows, in the columns or pooled", k)
		} else if !slices.Contains(g.Keys(), k) {
			return nil, unknown("key", k, slices.Concat(BuiltInKeys, slices.Sorted(maps.Keys(g.Params))))
		}
	}
	if err := g.group(); err != nil {
		return nil, err
	}
	for _, cell := range g.Cells {
		if err := g.summarise(cell); err != nil {
			return nil, err
		}
	}
	g.arrange()
	return g, g.fill()
}

func (g *Grid) statOf(m *tally.Moments, q Quantity, tolerance float64) Stat {
	s := Stat{Count: int(m.Count), Mean: m.Mean(q.Outward), Spread: math.NaN(), Tolerance: tolerance}
	switch g.Spread {
	case "se":
		s.Spread = m.Deviation() / math.Sqrt(float64(m.Count))
	case "sd":
		s.Spread = m.Deviation()
	}
	// The digest takes in five decimals of a computed number, since its last bits differ between processors.
	switch {
	case q.metric:
		g.Digest.Add([]byte(q.Name + markup.Full(s.Mean)))
	case q.Name != "seconds":
		g.Digest.Add([]byte(q.Name + markup.Full(math.Round(s.Mean*1e5)+0)))
	}
	return s
}

// fill puts each cell in its place: arrange has left no two in one.
func (g *Grid) fill() error {
	var rowOf, columnOf map[string]int
	g.Rows, rowOf = g.Distinct(g.RowKeys)
	g.Columns, columnOf = g.Distinct(g.ColumnKeys)
	if len(g.Rows)*len(g.Columns) > 4*mostCells {
		return errTooManyCells
	}
	for range g.Rows {
		g.At = append(g.At, make([]*Cell, len(g.Columns)))
	}
	for _, c := range g.Cells {
		c.Caveats = slices.DeleteFunc(c.Caveats, func(c Caveat) bool { return c.kind == tuned && g.Shows(Tuning) })
		if g.Caveats.add(c.Caveats...); !c.Recorded || c.Runs > 1 {
			g.Least, g.Most = min(g.Least, c.Runs), max(g.Most, c.Runs)
		}
		c.Row, c.Column = rowOf[c.At.Place(g.RowKeys)], columnOf[c.At.Place(g.ColumnKeys)]
		g.At[c.Row][c.Column] = c
	}
	g.Cells = slices.DeleteFunc(slices.Concat(g.At...), func(c *Cell) bool { return c == nil })
	g.Mixed = Without(g.Keys(), func(k Key) bool {
		return !slices.ContainsFunc(g.Cells, func(c *Cell) bool { return c.pooled.Varied(k) })
	})
	return nil
}

// Distinct returns the cells' levels in the given keys, each once and in order, and the index of each place.
// After the user's order comes that of a family's members: by their mean position, under the keys before theirs.
func (g *Grid) Distinct(keys []Key) (sorted []Levels, index map[string]int) {
	type mean struct{ sum, count float64 }
	index, positions := map[string]int{}, map[string]mean{}
	for _, c := range g.Cells {
		if place := c.At.Place(keys); index[place] == 0 {
			index[place], sorted = 1, append(sorted, c.At)
		}
		for depth, k := range keys {
			if g.OfMembers(k) && !c.At[k].Absent() {
				place := c.At.Place(keys[:depth+1])
				positions[place] = mean{positions[place].sum + c.position, positions[place].count + 1}
			}
		}
	}
	slices.SortFunc(sorted, func(a, b Levels) int {
		depth := slices.IndexFunc(keys, func(k Key) bool { return a[k] != b[k] })
		if depth < 0 {
			return 0
		}
		k, x, y := keys[depth], mean{}, mean{}
		if g.OfMembers(k) {
			x, y = positions[a.Place(keys[:depth+1])], positions[b.Place(keys[:depth+1])]
		}
		return cmp.Or(g.Order.Rank(k, a[k])-g.Order.Rank(k, b[k]), cmp.Compare(x.sum/x.count, y.sum/y.count), k.compare(a[k], b[k]))
	})
	for i, l := range sorted {
		index[l.Place(keys)] = i
	}
	return sorted, index
}

// LevelsOf returns the levels of a key that a table prints: in its rows or columns, or as all runs' setting.
func (g *Grid) LevelsOf(k Key) []Level {
	found := map[Level]bool{g.All.Common(k): true}
	for i := 0; i < len(g.Cells) && g.Shows(k); i++ {
		found[g.Cells[i].At[k]] = true
	}
	delete(found, Level{})
	return slices.SortedFunc(maps.Keys(found), k.compare)
}

// ShowsValue reports whether the value is among the measures.
func (g *Grid) ShowsValue(value string) bool {
	return slices.ContainsFunc(g.Measures, func(m Measure) bool { return m.Value == value })
}

// HasSpread reports whether means are followed by a spread.
func (g *Grid) HasSpread() bool { return g.Most > 1 && g.Spread != "none" }

// ChoosePercent picks the values to show in percent: those named or, if none is, all that can be shares.
// It returns those that it left out for reaching beyond [−1, 1].
func (g *Grid) ChoosePercent(named []string) (noShares []string) {
	for i, m := range g.Measures {
		if m.Conclusion || m.Value == "time" || m.Value == "kl" && len(named) == 0 {
			continue
		}
		beyond := g.beyondShares && m.Value != "coverage"
		if m.Metric {
			beyond = slices.ContainsFunc(g.Cells, func(c *Cell) bool { return math.Abs(c.Stat(m.Quantities[0]).Mean) > 1 })
		}
		if g.Measures[i].Percent = slices.Contains(named, m.Value) || len(named) == 0 && !beyond; beyond && len(named) == 0 {
			noShares = append(noShares, m.Value)
		}
	}
	return noShares
}
