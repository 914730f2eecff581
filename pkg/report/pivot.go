package report

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

var errTooManyCells = errors.New("the runs differ in too many ways for one table or figure: select fewer, pool a key such as input (--pool), or list each run (--raw)")

// A pivot is the one model behind every table and figure of runs: cells, by row and column.
type pivot struct {
	value  Value
	spread Spread
	measure
	rowKeys, columnKeys []key
	rows, columns       []*levels
	// cells[i][j] is nil where no run falls.
	cells [][]*cell
	// least and most count the runs of a cell.
	least, most int64
	// pooled holds the keys in which the runs of some cell differ.
	pooled  []key
	caveats caveats
	*census
}

// A cell holds the mean and spread of each of the value's quantities.
type cell struct {
	runs           int64
	means, spreads []float64
	caveats        caveats
	best           bool
}

// pivot lays the runs out. A key that must be shown unasked joins the rows, unless it belongs
// with the method or the rows are fixed, as a figure's x is.
func (runs Runs) pivot(value Value, spread Spread, rowNames, columnNames []string, fixedRows bool) (*pivot, error) {
	p := &pivot{value: value, spread: spread, measure: measures[value], least: math.MaxInt64}
	if p.quantities == nil {
		return nil, fmt.Errorf("there is no value %q; the values are interval, lower, upper, width, coverage, empirical and time", value)
	}
	if _, ok := spreadPhrases[spread]; !ok {
		return nil, fmt.Errorf("there is no spread %q: use se, sd or none", spread)
	}
	named, err := parseKeys(slices.Concat(rowNames, columnNames, runs.pooled))
	if err != nil {
		return nil, err
	}
	asked, pooled := named[:len(rowNames)+len(columnNames)], slices.Clone(named[len(rowNames)+len(columnNames):])
	for i, k := range asked {
		if slices.Contains(named[i+1:], k) {
			return nil, fmt.Errorf("the key %s is named twice: it can be in the rows, in the columns or pooled", keys[k].name)
		}
	}
	for k, implied := range [keyCount]bool{keyKL: slices.Contains(pooled, keyPosterior), keyInput: value == Coverage, keyParameters: slices.Contains(pooled, keyScenario)} {
		if implied && !slices.Contains(named, key(k)) {
			pooled = append(pooled, key(k))
		}
	}
	c, err := runs.gather(value, asked, pooled)
	if err != nil {
		return nil, err
	}
	p.census, p.columnKeys = c, slices.Clone(asked[len(rowNames):])
	var inner []key
	for _, k := range c.unasked(asked, pooled) {
		switch {
		case fixedRows || keys[k].ofMethod && len(columnNames) > 0 && !slices.Contains(asked[:len(rowNames)], keyMethod):
			p.columnKeys = append(p.columnKeys, k)
		case keys[k].ofMethod || k == keyN:
			inner = append(inner, k)
		default:
			p.rowKeys = append(p.rowKeys, k)
		}
	}
	p.rowKeys = slices.Concat(p.rowKeys, asked[:len(rowNames)], inner)
	return p, p.fill()
}

func (p *pivot) shown() []key { return slices.Concat(p.rowKeys, p.columnKeys) }

// fill makes a cell of each group: unasked has left no two groups in one place.
func (p *pivot) fill() error {
	groups := p.groups
	p.groups = nil
	var rowOf, columnOf map[levels]int
	p.rows, rowOf = distinct(groups, p.rowKeys)
	p.columns, columnOf = distinct(groups, p.columnKeys)
	if len(p.rows)*len(p.columns) > 4*mostCells {
		return errTooManyCells
	}
	for range p.rows {
		p.cells = append(p.cells, make([]*cell, len(p.columns)))
	}
	for _, g := range groups {
		c := &cell{runs: g.moments[0].Count, caveats: g.caveats}
		if slices.Contains(p.shown(), keyTuning) {
			c.caveats = slices.DeleteFunc(c.caveats, func(c caveat) bool { return c.kind == tuned })
		}
		for i, q := range p.quantities {
			c.means, c.spreads = append(c.means, g.moments[i].Mean(q.outward)), append(c.spreads, p.spreadOf(&g.moments[i]))
		}
		for _, caveat := range c.caveats {
			p.caveats.add(caveat)
		}
		for k := range keyCount {
			if g.pooled.varied[k] && keys[k].policy != never && !slices.Contains(p.pooled, k) {
				p.pooled = append(p.pooled, k)
			}
		}
		p.least, p.most = min(p.least, c.runs), max(p.most, c.runs)
		p.cells[rowOf[g.at.only(p.rowKeys)]][columnOf[g.at.only(p.columnKeys)]] = c
	}
	slices.Sort(p.pooled)
	return nil
}

// distinct returns the groups' levels in the given keys, each once and in order, and the place of each.
func distinct(groups []*group, order []key) ([]*levels, map[levels]int) {
	places := map[levels]int{}
	for _, g := range groups {
		places[g.at.only(order)] = 0
	}
	var sorted []*levels
	for l := range maps.Keys(places) {
		sorted = append(sorted, &l)
	}
	slices.SortFunc(sorted, compareBy(order))
	for i, l := range sorted {
		places[*l] = i
	}
	return sorted, places
}

// spreadOf returns NaN where there is no spread to show.
func (p *pivot) spreadOf(m *tally.Moments) float64 {
	switch p.spread {
	case StandardError:
		return m.Deviation() / math.Sqrt(float64(m.Count))
	case StandardDeviation:
		return m.Deviation()
	}
	return math.NaN()
}

func (p *pivot) hasSpread() bool { return p.most > 1 && p.spread != NoSpread }

// each visits the cells that exist, row by row, with their levels.
func (p *pivot) each(visit func(i, j int, at *levels, c *cell)) {
	for i, row := range p.cells {
		for j, c := range row {
			if c != nil {
				at := *p.rows[i]
				for _, k := range p.columnKeys {
					at[k] = p.columns[j][k]
				}
				visit(i, j, &at, c)
			}
		}
	}
}

// markBest marks the best of the cells that differ only in their method or, with one method, of each row.
// Cells that print alike share the mark, and for a bound only the proven compete.
func (p *pivot) markBest(text func(*cell) string) {
	common := p.rowKeys
	if p.all.varied[keyMethod] && slices.Contains(p.shown(), keyMethod) {
		common = slices.DeleteFunc(p.shown(), func(k key) bool { return keys[k].ofMethod })
	}
	rivals := map[levels][]*cell{}
	p.each(func(_, _ int, at *levels, c *cell) {
		if !p.bound || c.caveats.proven() {
			rivals[at.only(common)] = append(rivals[at.only(common)], c)
		}
	})
	score := func(c *cell) float64 {
		if p.value == Interval {
			return c.means[1] - c.means[0]
		}
		return p.sign * c.means[0]
	}
	for _, cells := range rivals {
		best := cells[0]
		for _, c := range cells {
			if score(c) < score(best) {
				best = c
			}
		}
		for _, c := range cells {
			c.best = score(c) == score(best) || text(c) == text(best)
		}
	}
}
