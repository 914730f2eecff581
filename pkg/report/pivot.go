package report

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

var errTooManyCells = errors.New("the runs differ in too many ways for one table or figure: select fewer, " +
	"pool a key such as input (" + optionPool + "), or list each run (" + optionRaw + ")")

// A layout is what the user asks of a table or figure.
type layout struct {
	values        []Value
	spread        Spread
	rows, columns []string
	order         map[string][]string
	// defaultRows says that the user named no rows, so they may be dropped if no run states them.
	defaultRows bool
	// figure says that the one row key is the x axis, so that no other may join it.
	figure bool
}

// A pivot is the one model behind every table and figure of runs: cells, by row and column.
type pivot struct {
	measures []measure
	// quantities holds those of all measures, one after the other.
	quantities          []quantity
	spread              Spread
	rowKeys, columnKeys []key
	rows, columns       []levels
	order               ordering
	// cells[i][j] is nil where no run falls.
	cells [][]*cell
	// least and most count the runs of a cell. A lone recorded run is no repetition, and is left out.
	least, most int64
	// pooled holds the keys in which the runs of some cell differ.
	pooled  []key
	caveats caveats
	// homeless holds the recorded groups that state too little to stand beside the computed ones.
	homeless []*group
	*census
}

// A cell summarises the runs of one row and column.
type cell struct {
	*group
	// stats has one entry for each quantity.
	stats []stat
	best  bool
}

// A stat is the mean and spread of count numbers. Either is NaN where it does not exist.
type stat struct {
	count        int64
	mean, spread float64
}

// pivot lays the runs out. A key that must be shown unasked joins the rows, unless it belongs
// with the method or the rows are a figure's x.
func (runs Runs) pivot(want layout) (*pivot, error) {
	p := &pivot{spread: want.spread, order: ordering{}}
	if _, ok := spreadPhrases[want.spread]; !ok {
		return nil, fmt.Errorf("there is no spread %q: use se, sd or none", want.spread)
	}
	for i, value := range want.values {
		if slices.Contains(want.values[:i], value) {
			return nil, fmt.Errorf("the value %s is named twice", value)
		}
		m := measureOf(value)
		m.first = len(p.quantities)
		p.measures, p.quantities = append(p.measures, m), append(p.quantities, m.quantities...)
	}
	for _, name := range slices.Sorted(maps.Keys(want.order)) {
		p.order[parseKey(name)] = append(p.order[parseKey(name)], want.order[name]...)
	}
	rows, columns, pooled := parseKeys(want.rows), parseKeys(want.columns), parseKeys(runs.pooled)
	asked, named := slices.Concat(rows, columns), slices.Concat(rows, columns, pooled)
	for i, k := range asked {
		if slices.Contains(named[i+1:], k) {
			return nil, fmt.Errorf("the key %s is named twice: it can be in the rows, in the columns or pooled", k)
		}
	}
	var err error
	if p.census, err = runs.gather(p.grouping(asked, pooled, want)); err != nil {
		return nil, err
	}
	if err := p.checkNames(named); err != nil {
		return nil, err
	}
	byLabels := slices.ContainsFunc(asked, key.isParam) || want.figure && !keyTraits[rows[0]].numeric
	var outer, inner []key
	for _, k := range p.unasked(asked, byLabels) {
		switch {
		case want.figure || k.ofMethod() && len(want.columns) > 0 && !slices.Contains(rows, keyMethod):
			columns = append(columns, k)
		case k.ofMethod() || k == keyN || slices.ContainsFunc(rows, key.isParam) && k != keyExperiment:
			inner = append(inner, k)
		default:
			outer = append(outer, k)
		}
	}
	if want.defaultRows {
		rows = without(rows, func(k key) bool { return p.all.seen[k].first.absent() })
	}
	p.rowKeys, p.columnKeys = slices.Concat(outer, rows, inner), columns
	p.homeless = p.placeRecords(p.shown())
	return p, p.fill()
}

func (p *pivot) grouping(asked, pooled []key, want layout) grouping {
	g := grouping{quantities: p.quantities, asked: map[key]bool{}, pooled: map[key]bool{}, keepIDs: !want.figure}
	for _, k := range asked {
		g.asked[k] = true
	}
	for _, k := range pooled {
		g.pooled[k], g.poolsStudies = true, g.poolsStudies || slices.Contains(studyKeys, k)
	}
	g.impliedPool = map[key]bool{
		keyKL:              g.pooled[keyPosterior],
		keyInput:           slices.Contains(want.values, Coverage),
		keyParameters:      g.pooled[keyScenario],
		keyScenarioVersion: (g.pooled[keyScenario] || g.pooled[keyParameters]) && !g.pooled[keyScenarioVersion],
	}
	return g
}

// checkNames refuses a key or value that no run has. It is most likely misspelt.
func (p *pivot) checkNames(named []key) error {
	for _, k := range named {
		if k.isParam() && !p.params[k] {
			known := slices.Concat(builtInKeys, slices.Sorted(maps.Keys(p.params)))
			return fmt.Errorf("runs have no key %q; the keys are %s", k, listed(keyNames(known), "and"))
		}
	}
	known := slices.Clone(builtInValues)
	for _, name := range slices.Sorted(maps.Keys(p.metrics)) {
		known = append(known, string(metricValue(name)))
	}
	for _, m := range p.measures {
		if !slices.Contains(known, string(m.value)) {
			return fmt.Errorf("there is no value %q; the values are %s", m.value, listed(known, "and"))
		}
	}
	return nil
}

func (p *pivot) shown() []key { return slices.Concat(p.rowKeys, p.columnKeys) }

func (p *pivot) shows(k key) bool {
	return slices.Contains(p.rowKeys, k) || slices.Contains(p.columnKeys, k)
}

// bound reports whether a reader might take any of the values for a guarantee.
func (p *pivot) bound() bool {
	return slices.ContainsFunc(p.measures, func(m measure) bool { return m.bound })
}

// fill makes a cell of each group: unasked has left no two groups in one place.
func (p *pivot) fill() error {
	var rowOf, columnOf map[string]int
	p.rows, rowOf = p.distinct(p.rowKeys)
	p.columns, columnOf = p.distinct(p.columnKeys)
	if len(p.rows)*len(p.columns) > 4*mostCells {
		return errTooManyCells
	}
	for range p.rows {
		p.cells = append(p.cells, make([]*cell, len(p.columns)))
	}
	p.least = math.MaxInt64
	for _, g := range p.groups {
		if p.shows(keyTuning) {
			g.caveats = slices.DeleteFunc(g.caveats, func(c caveat) bool { return c.kind == tuned })
		}
		for _, caveat := range g.caveats {
			p.caveats.add(caveat)
		}
		c := &cell{group: g}
		for i, q := range p.quantities {
			c.stats = append(c.stats, p.statOf(&g.moments[i], q))
			p.addNumber(q, c.stats[i].mean)
		}
		if !g.recorded || g.runs > 1 {
			p.least, p.most = min(p.least, g.runs), max(p.most, g.runs)
		}
		p.cells[rowOf[g.at.place(p.rowKeys)]][columnOf[g.at.place(p.columnKeys)]] = c
	}
	p.pooled = without(p.keys(), func(k key) bool {
		return !slices.ContainsFunc(p.groups, func(g *group) bool { return g.pooled.varied(k) })
	})
	return nil
}

// distinct returns the groups' levels in the given keys, each once and in order, and the index of each place.
func (p *pivot) distinct(order []key) (sorted []levels, index map[string]int) {
	index = map[string]int{}
	for _, g := range p.groups {
		if place := g.at.place(order); index[place] == 0 {
			index[place], sorted = 1, append(sorted, g.at.only(order))
		}
	}
	slices.SortFunc(sorted, p.order.by(order))
	for i, l := range sorted {
		index[l.place(order)] = i
	}
	return sorted, index
}

func (p *pivot) statOf(m *tally.Moments, q quantity) stat {
	s := stat{count: m.Count, mean: math.NaN(), spread: math.NaN()}
	if m.Count > 0 {
		s.mean = m.Mean(q.outward)
	}
	switch p.spread {
	case StandardError:
		s.spread = m.Deviation() / math.Sqrt(float64(m.Count))
	case StandardDeviation:
		s.spread = m.Deviation()
	}
	return s
}

func (p *pivot) hasSpread() bool { return p.most > 1 && p.spread != NoSpread }

// each visits the cells that exist, row by row.
func (p *pivot) each(visit func(i, j int, c *cell)) {
	for i, row := range p.cells {
		for j, c := range row {
			if c != nil {
				visit(i, j, c)
			}
		}
	}
}

// has reports whether the cell exists, and any of its runs states the value.
func (c *cell) has(m measure) bool { return c != nil && c.stats[m.first].count > 0 }

func (g *group) idList() []string { return strings.Fields(string(g.ids)) }

// choosePercent picks the values to show in percent: those named or, if none is, all that can be shares.
// It returns the metrics that it left out for lying outside [−1, 1].
func (p *pivot) choosePercent(named []Value) (noShares []string) {
	for i, m := range p.measures {
		share := m.value != KL && m.value != Time
		p.each(func(_, _ int, c *cell) { share = share && !(m.isMetric() && math.Abs(c.stats[m.first].mean) > 1) })
		p.measures[i].percent = slices.Contains(named, m.value) || len(named) == 0 && share
		if len(named) == 0 && !share && m.isMetric() {
			noShares = append(noShares, string(m.value))
		}
	}
	return noShares
}

// markBest marks the best of the cells that differ only in their method or, with one method, of each row.
// Cells that print alike share the mark, and for a bound only the proven compete.
func (p *pivot) markBest(m measure, text func(*cell) string) {
	common := p.rowKeys
	if p.all.varied(keyMethod) && p.shows(keyMethod) {
		common = without(p.shown(), key.ofMethod)
	}
	rivals := map[string][]*cell{}
	p.each(func(_, _ int, c *cell) {
		if place := c.at.place(common); c.has(m) && (!m.bound || c.caveats.proven()) {
			rivals[place] = append(rivals[place], c)
		}
	})
	score := func(c *cell) float64 {
		if m.value == Interval {
			return c.stats[m.first+1].mean - c.stats[m.first].mean
		}
		return m.sign * c.stats[m.first].mean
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
