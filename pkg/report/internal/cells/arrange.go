package cells

import (
	"maps"
	"slices"
)

// arrange chooses the keys of the rows and the columns. A key that must be shown unasked joins the rows,
// unless it belongs with the method or the rows are a figure's axis.
func (g *Grid) arrange() {
	if g.Listing {
		params := Without(g.Keys(), func(k Key) bool { return !k.IsParam() || k == runKey })
		keys := slices.Concat([]Key{runKey, Experiment}, params, []Key{Repetition, Seed, Target, Method, Side, N, M, Delta, KL})
		g.RowKeys = Without(keys, func(k Key) bool {
			return g.All.lacks(k) && k != Side || k == Target && g.All.Common(k).Text == ExpectedLoss
		})
		return
	}
	rows, columns := g.RowKeys, slices.Clone(g.ColumnKeys)
	byLabels := slices.ContainsFunc(g.Shown(), Key.IsParam) || g.Figure && !rows[0].Numeric()
	var outer, inner []Key
	for _, k := range g.unasked(byLabels) {
		switch {
		case g.Figure || k.OfMethod() && len(g.ColumnKeys) > 0 && !slices.Contains(rows, Method):
			columns = append(columns, k)
		case k.OfMethod() || k == N || slices.ContainsFunc(rows, Key.IsParam) && k != Experiment:
			inner = append(inner, k)
		default:
			outer = append(outer, k)
		}
	}
	if g.DefaultRows {
		rows = Without(rows, g.All.lacks)
	}
	g.RowKeys, g.ColumnKeys = slices.Concat(outer, rows, inner), columns
	g.placeRecords()
}

// unasked returns the keys that must be shown beside those asked for: first those that a reader expects to see,
// and then any in which two cells of one place would still differ.
func (g *Grid) unasked(byLabels bool) (extra []Key) {
	for _, needed := range []func(k Key, shown []Key) bool{
		func(k Key, _ []Key) bool {
			return g.OfMembers(k) && !g.pools(k) || g.All.Varied(k) && g.expected(k, byLabels)
		},
		func(k Key, shown []Key) bool { return differ(g.Cells, k, shown) },
	} {
		for _, k := range g.Keys() {
			if shown := slices.Concat(g.Shown(), extra); !slices.Contains(shown, k) && needed(k, shown) {
				extra = append(extra, k)
			}
		}
	}
	return extra
}

// expected reports whether a key that varies is shown even if no two cells of one place would differ in it.
// Where the user lays the runs out by labels of their own, fewer are.
func (g *Grid) expected(k Key, byLabels bool) bool {
	switch {
	case k == Guarantee:
		return g.recordsAComputedMethod()
	case slices.Contains(minorKeys, k):
		return false
	case k == Parameters: // a scenario's name often settles them
		return g.Varies(k, []Key{Scenario}) && (!byLabels || g.Varies(k, g.Shown()))
	case k == ScenarioVersion:
		return g.Varies(k, g.ScenarioKeys())
	case k == Range: // a target brings its own range
		return g.Varies(k, []Key{Target})
	case byLabels && (k.IsParam() || k == N): // a note says that they differ from cell to cell
		return false
	case byLabels && (k == Experiment || k == Scenario):
		return g.Varies(k, Without(g.Shown(), Key.OfMethod))
	}
	return g.Varies(k, nil)
}

// ScenarioKeys returns the keys that settle a scenario, and so should settle its version.
func (g *Grid) ScenarioKeys() []Key {
	return slices.Concat([]Key{Experiment, Scenario, Parameters}, slices.Sorted(maps.Keys(g.Params)))
}

// recordsAComputedMethod reports whether one method's name stands for recorded runs and for computed ones.
func (g *Grid) recordsAComputedMethod() bool {
	recorded := map[Level]bool{}
	for _, c := range g.Cells {
		if other, ok := recorded[c.At[Method]]; ok && other != c.Recorded {
			return true
		}
		recorded[c.At[Method]] = c.Recorded
	}
	return false
}

// Varies reports whether two cells that agree in the given keys differ in k. A record need not state k.
func (g *Grid) Varies(k Key, given []Key) bool {
	return differ(slices.DeleteFunc(slices.Clone(g.Cells), func(c *Cell) bool { return c.LeavesOpen(k) }), k, given)
}

func differ(cells []*Cell, k Key, given []Key) bool {
	if !slices.ContainsFunc(cells, func(c *Cell) bool { return c.At[k] != cells[0].At[k] }) {
		return false
	}
	seen := map[string]Level{}
	for _, c := range cells {
		place := c.At.Place(given)
		if other, ok := seen[place]; ok && other != c.At[k] {
			return true
		}
		seen[place] = c.At[k]
	}
	return false
}

// LeavesOpen reports whether a cell is recorded, and says nothing of where it belongs in k.
func (c *Cell) LeavesOpen(k Key) bool {
	return c.Recorded && !k.OfMethod() && (c.At[k].Absent() || k == Input)
}

// placeRecords moves each recorded cell beside the computed ones that agree with all that it states.
// If there are several such places, or two records would meet, it stays where it is.
func (g *Grid) placeRecords() {
	homes, claims := map[*Cell]Levels{}, map[string]int{}
	for _, c := range g.Cells {
		if !c.Recorded {
			continue
		}
		open := Without(g.Shown(), func(k Key) bool { return !c.LeavesOpen(k) })
		stated := Without(g.Shown(), func(k Key) bool { return k.OfMethod() || c.LeavesOpen(k) })
		neighbours := map[string]Levels{}
		for _, other := range g.Cells {
			if !other.Recorded && !slices.ContainsFunc(stated, func(k Key) bool { return other.At[k] != c.At[k] }) {
				neighbours[other.At.Place(open)] = other.At
			}
		}
		homes[c] = maps.Clone(c.At)
		if len(neighbours) > 1 {
			g.Homeless, neighbours = append(g.Homeless, c), nil
		}
		for _, neighbour := range neighbours {
			for _, k := range open {
				homes[c][k] = neighbour[k]
			}
		}
		claims[homes[c].Place(g.Shown())]++
	}
	for c, home := range homes {
		if claims[home.Place(g.Shown())] == 1 {
			if home[N] != c.At[N] {
				c.Caveats.add(Caveat{Text: "Its n is not stated.", kind: statesNoN})
			}
			c.At = home
		}
	}
}
