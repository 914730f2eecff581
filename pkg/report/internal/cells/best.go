package cells

import (
	"cmp"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A direction says whether some runs are of scores, and whether some are of losses.
type direction struct {
	scores, losses bool
	// unknown is the first name that sounds like a score's, in a run that states no direction.
	unknown string
}

func (d *direction) add(of coinbet.Description) {
	higher, err := of.Higher()
	d.scores, d.losses, d.unknown = d.scores || higher, d.losses || !higher, cmp.Or(d.unknown, notice.Of(err).Facts["name"])
}

// pickable lists the built-in keys that, like a parameter, may stand for a user's tries.
var pickable = []Key{Experiment, Tuning, KL, Input, Posterior, Repetition, Seed}

// A Contest says which cells MarkBest has marked.
type Contest struct {
	Measure
	// Best describes the winners, such as "lowest".
	Best string
}

// MarkBest marks the best cells in the first measure that is built in. Cells that print alike share the mark,
// and for a bound only the proven compete.
func (g *Grid) MarkBest(text func(*Cell, Measure) string) (contest Contest, err error) {
	first := slices.IndexFunc(g.Measures, func(m Measure) bool { return !m.Metric && !m.Conclusion })
	if first < 0 {
		return contest, notice.Refuse("nothing-to-mark", "%s cannot tell whether more or less of a metric is better: "+
			"leave it out, or add a value such as upper", notice.Option{Go: "TableOptions.Bold", Flag: "bold"})
	}
	m, common, ofMethods := g.Measures[first], g.RowKeys, g.All.Varied(Method) && g.Shows(Method)
	if ofMethods {
		common = Without(g.Shown(), Key.OfMethod)
	} else if len(g.Columns) == 1 { // then the rows compete, in their innermost parameter
		for i, k := range g.RowKeys {
			if k.IsParam() {
				common = g.RowKeys[:i]
			}
		}
	}
	rivals, sameData := map[string][]*Cell{}, true
	for _, c := range g.Cells {
		if place := c.At.Place(common); c.Has(m) && (!m.Bound || c.Caveats.Proven()) {
			rivals[place] = append(rivals[place], c)
			sameData = sameData && c.batches[0].input == rivals[place][0].batches[0].input
		}
	}
	contest = Contest{Measure: m}
	if !ofMethods {
		// The members of a family hold together, so picking one of those costs nothing.
		g.PickedOver = Without(g.Shown(), func(k Key) bool {
			return !m.Bound || !g.Varies(k, common) || g.OfMembers(k) || !k.IsParam() && !slices.Contains(pickable, k)
		})
	}
	var score func(*Cell) float64
	if contest.Best, score, err = g.scoring(m, ofMethods, sameData); err != nil {
		return contest, err
	}
	for _, cells := range rivals {
		best := slices.MinFunc(cells, func(a, b *Cell) int { return cmp.Compare(score(a), score(b)) })
		for _, c := range cells {
			c.Best = score(c) == score(best) || text(c, m) == text(best, m)
		}
	}
	return contest, nil
}

// scoring returns words for the best cell, and a score that is least there. The best method has the tightest bound.
// The best model has the least loss or the greatest score, and its interval is judged by the end that guarantees it.
func (g *Grid) scoring(m Measure, ofMethods, sameData bool) (string, func(*Cell) float64, error) {
	mean := func(quantity int, sign float64) func(*Cell) float64 {
		return func(c *Cell) float64 { return sign * c.Stat(m.Quantities[quantity]).Mean }
	}
	switch m.Value {
	case "width":
		return "narrowest", mean(0, 1), nil
	case "coverage":
		return "highest", mean(0, -1), nil
	case "kl", "time":
		return "lowest", mean(0, 1), nil
	}
	scores := g.direction.scores
	switch {
	case g.direction.unknown != "":
		return "", nil, notice.Refuse("direction-needed", "%q sounds like a score, not a loss: say which way is better, "+
			"with %s or %s", notice.Named("name", g.direction.unknown), OptionHigher, OptionLower)
	case scores && g.direction.losses:
		return "", nil, notice.Refuse("directions-differ", "some runs are of scores and others of losses, so none is the best: "+
			"select one sort or, if all are scores, say so with %s", OptionHigher)
	case m.Value == "interval" && ofMethods:
		return "narrowest", func(c *Cell) float64 { return mean(1, 1)(c) - mean(0, 1)(c) }, nil
	case m.Value == "interval" && scores:
		return "highest lower end", mean(0, -1), nil
	case m.Value == "interval":
		return "lowest upper end", mean(1, 1), nil
	case m.Value == "upper" && ofMethods && sameData:
		return "lowest", mean(0, 1), nil
	case m.Value == "lower" && ofMethods, scores:
		return "highest", mean(0, -1), nil
	}
	return "lowest", mean(0, 1), nil
}

// The options that state the direction.
var (
	OptionHigher = notice.Option{Go: "TableOptions.HigherIsBetter", Flag: "higher-is-better"}
	OptionLower  = notice.Option{Go: "TableOptions.LowerIsBetter", Flag: "lower-is-better"}
)
