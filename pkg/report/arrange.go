package report

import (
	"maps"
	"slices"
)

// unasked returns the keys that must be shown beside those asked for, so that no cell mixes unlike runs.
// Where the user lays the runs out by their own labels, fewer are added: see shownAnyway.
func (c *census) unasked(asked []key, byLabels bool) (extra []key) {
	add := func(needed func(k key, shown []key) bool) {
		for _, k := range c.keys() {
			if shown := slices.Concat(asked, extra); !slices.Contains(shown, k) && needed(k, shown) {
				extra = append(extra, k)
			}
		}
	}
	add(func(k key, _ []key) bool { return c.all.varied(k) && c.shownAnyway(k, asked, byLabels) })
	add(c.splits)
	return extra
}

// shownAnyway reports whether a key that varies is shown even if no two runs of one cell would differ in it.
func (c *census) shownAnyway(k key, asked []key, byLabels bool) bool {
	switch {
	case k == keyGuarantee:
		return c.recordsAComputedMethod()
	case keyTraits[k].policy != whenItVaries:
		return false
	case k == keyParameters: // a scenario's name often settles them
		return c.varies(k, []key{keyScenario}) && (!byLabels || c.varies(k, asked))
	case k == keyScenarioVersion:
		return c.varies(k, c.scenarioKeys())
	case k == keyRange: // a target brings its own range
		return c.varies(k, []key{keyTarget})
	case byLabels && (k.isParam() || k == keyN): // a note says that they differ from cell to cell
		return false
	case byLabels && (k == keyExperiment || k == keyScenario):
		return c.varies(k, without(asked, key.ofMethod))
	}
	return c.varies(k, nil)
}

// scenarioKeys returns the keys that settle a scenario, and so should settle its version.
func (c *census) scenarioKeys() []key {
	return slices.Concat([]key{keyExperiment, keyScenario, keyParameters}, slices.Sorted(maps.Keys(c.params)))
}

// recordsAComputedMethod reports whether one method's name stands for recorded runs and for computed ones.
func (c *census) recordsAComputedMethod() bool {
	recorded := map[level]bool{}
	for _, g := range c.groups {
		if other, ok := recorded[g.at[keyMethod]]; ok && other != g.recorded {
			return true
		}
		recorded[g.at[keyMethod]] = g.recorded
	}
	return false
}

// splits reports whether two groups that agree in the given keys differ in k.
func (c *census) splits(k key, given []key) bool { return differ(c.groups, k, given) }

// varies is splits without the recorded groups that leave k open.
func (c *census) varies(k key, given []key) bool {
	return differ(slices.DeleteFunc(slices.Clone(c.groups), func(g *group) bool { return g.leavesOpen(k) }), k, given)
}

func differ(groups []*group, k key, given []key) bool {
	if !slices.ContainsFunc(groups, func(g *group) bool { return g.at[k] != groups[0].at[k] }) {
		return false
	}
	seen := map[string]level{}
	for _, g := range groups {
		place := g.at.place(given)
		if other, ok := seen[place]; ok && other != g.at[k] {
			return true
		}
		seen[place] = g.at[k]
	}
	return false
}

// leavesOpen reports whether a group is recorded, and says nothing of where it belongs in k.
func (g *group) leavesOpen(k key) bool {
	return g.recorded && !k.ofMethod() && (g.at[k].absent() || k == keyInput)
}

// placeRecords moves each recorded group beside the computed ones that agree with all that it states.
// If there are several such places, or two records would meet, it stays where it is. Those are returned.
func (c *census) placeRecords(shown []key) (homeless []*group) {
	homes, claims := map[*group]levels{}, map[string]int{}
	for _, g := range c.groups {
		if !g.recorded {
			continue
		}
		home := g.at
		if open := without(shown, func(k key) bool { return !g.leavesOpen(k) }); len(open) > 0 {
			switch neighbours := c.neighbours(g, shown, open); len(neighbours) {
			case 0:
			case 1:
				home = maps.Clone(g.at)
				for _, k := range open {
					home[k] = neighbours[0][k]
				}
				homes[g] = home
			default:
				homeless = append(homeless, g)
			}
		}
		claims[home.place(shown)]++
	}
	for g, home := range homes {
		if claims[home.place(shown)] == 1 {
			if home[keyN] != g.at[keyN] {
				g.caveats.add(caveat{kind: statesNoN})
			}
			g.at = home
		}
	}
	return homeless
}

// neighbours returns the different levels, in the open keys, of the computed groups that agree with g in the others.
func (c *census) neighbours(g *group, shown, open []key) (found []levels) {
	stated := without(shown, func(k key) bool { return k.ofMethod() || slices.Contains(open, k) })
	agree := func(a, b levels, in []key) bool {
		return !slices.ContainsFunc(in, func(k key) bool { return a[k] != b[k] })
	}
	for _, other := range c.groups {
		if other.recorded || !agree(g.at, other.at, stated) || len(found) > 0 && agree(found[0], other.at, open) {
			continue
		}
		if found = append(found, other.at); len(found) > 1 {
			break
		}
	}
	return found
}
