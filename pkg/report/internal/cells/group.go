package cells

import (
	"encoding/hex"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

// A Cell summarises the intervals that agree in every key that may come to be shown.
type Cell struct {
	At Levels
	// Row and Column are its place in the grid.
	Row, Column int
	Runs        int
	Caveats     Caveats
	Recorded    bool
	Best        bool
	// Conclusions holds those on which all runs agree, and an empty text for the others.
	Conclusions coinbet.Facts

	// stats has an entry for each quantity.
	stats []Stat
	// position is the mean position of the intervals in their families.
	position float64
	// pooled knows in which of the keys that are not in At the runs differ.
	pooled  Variety
	batches []*batch
	// counted holds the samples, without those that only repeat another's computation.
	counted []*sample
}

// A Stat is the mean and spread of Count numbers. Either is NaN where it does not exist.
type Stat struct {
	Count        int
	Mean, Spread float64
	// Tolerance is how far another processor's mean may differ.
	Tolerance float64
}

// pools reports whether the user has pooled a key, or another one or a value that implies it.
func (g *Grid) pools(k Key) bool {
	pooled := func(k Key) bool { return slices.Contains(g.Pooled, k) }
	return pooled(k) || k == KL && pooled(Posterior) || k == Input && slices.Contains(g.Values, "coverage") ||
		k == Parameters && pooled(Scenario) || k == ScenarioVersion && (pooled(Scenario) || pooled(Parameters))
}

// shared returns what all runs of a cell must share of a batch's levels. They may differ in none of the keys apart.
func (g *Grid) shared(p *profile, l Levels, apart []Key) Levels {
	at := maps.Clone(l)
	for k := range l {
		switch {
		case g.Listing || g.Shows(k) || slices.Contains(apart, k):
		case g.pools(k):
			delete(at, k)
		case !p.swept && !p.marked || !slices.Contains(DataKeys, k):
		case (k == KL || k == Posterior) && p.onePosterior && !slices.ContainsFunc(StudyKeys, g.pools):
		default:
			at[k] = p.series[k]
		}
	}
	return at
}

// group makes the cells.
func (g *Grid) group() error {
	keys := g.Keys()
	studyKeys := Without(keys, func(k Key) bool { return !k.IsParam() && k != Experiment && k != Scenario || g.OfMembers(k) })
	apart, byPlace := g.findEdits(keys, studyKeys), map[string]*Cell{}
	for _, p := range g.profiles {
		for i := range p.batches {
			l := p.levelsOf(p.batches[i].data)
			at := g.shared(p, l, apart[l.Place(studyKeys)])
			place := at.Place(keys)
			c := byPlace[place]
			if c == nil {
				c = &Cell{At: at, Recorded: true, Conclusions: coinbet.Facts{}}
				maps.Copy(c.Conclusions, p.conclusions)
				if byPlace[place], g.Cells = c, append(g.Cells, c); len(g.Cells) > mostCells {
					return errTooManyCells
				}
			}
			c.add(&p.batches[i])
			// No note need say that repetitions have other losses, or that another training is another version.
			for _, k := range []Key{Input, ScenarioVersion, Parameters} {
				if (p.marked && (k == Input || !g.pools(k)) || p.swept && k == Input) && !slices.Contains(g.Pooled, k) {
					l[k] = at[k]
				}
			}
			g.All.add(l, keys, p.recorded)
			c.pooled.add(l, Without(keys, func(k Key) bool { return !g.pools(k) && (p.marked || l[k] == at[k]) }), false)
		}
	}
	return nil
}

func (c *Cell) add(b *batch) {
	c.batches, c.Recorded = append(c.batches, b), c.Recorded && b.recorded
	c.Caveats.add(b.caveats...)
	for _, name := range Differing(c.Conclusions, b.conclusions) {
		c.Conclusions[name] = ""
	}
}

// Differing returns the names of the facts in which a and b differ. A name may come twice.
func Differing(a, b coinbet.Facts) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	return slices.DeleteFunc(names, func(name string) bool { return a[name] == b[name] })
}

// summarise counts each of a cell's computations once. One that is stored again adds only the metrics that it lacked.
func (g *Grid) summarise(c *Cell) error {
	type counted struct {
		*sample
		numbers []float64
		scale   coinbet.Range
	}
	var all []counted
	// Two trainings may give the same losses, and then both count. A sweep's own seed tells whether two drew the same data.
	byComputation := map[[16]byte][]int{}
	for _, b := range c.batches {
		c.position += b.positions / float64(len(b.samples)) / float64(len(c.batches))
		for j := range b.samples {
			own := counted{&b.samples[j], b.numbers[j*len(g.quantities):][:len(g.quantities)], b.scale}
			alike := byComputation[own.computation]
			i := slices.IndexFunc(alike, func(i int) bool { return b.swept || all[i].repetition == own.repetition })
			if i < 0 {
				byComputation[own.computation], g.Twins = append(alike, len(all)), g.Twins+min(1, len(alike))
				all, c.counted = append(all, own), append(c.counted, own.sample)
				g.Digest.Add(append(own.computation[:], b.levels[Experiment].Text...))
				continue
			}
			g.Repeated++
			first := &all[alike[i]]
			first.numbers = slices.Clone(first.numbers)
			for k, q := range g.quantities {
				switch x, y := first.numbers[k], own.numbers[k]; {
				case math.IsNaN(x):
					first.numbers[k] = y
				case (q.metric || q.slack > 0) && math.Abs(x-y) > q.tolerance(x, b.scale):
					return notice.Refuse("runs-disagree", "runs %.12s and %.12s are one computation, but their %s is %v and %v: "+
						"correct or delete one of them", idText(first.id), idText(own.id), notice.Named("value", q.Name), x, y)
				}
			}
		}
	}
	for k, q := range g.quantities {
		var moments tally.Moments
		tolerance := 0.0
		for _, s := range all {
			if x := s.numbers[k]; !math.IsNaN(x) {
				moments.Add(x)
				tolerance = max(tolerance, q.tolerance(x, s.scale))
			}
		}
		if c.Recorded {
			tolerance = 0
		}
		c.stats = append(c.stats, g.statOf(&moments, q, tolerance))
	}
	c.Runs, g.Count = len(all), g.Count+len(all)
	return nil
}

func idText(id [16]byte) string { return hex.EncodeToString(id[:]) }

// IDs returns the ids of the runs that were counted, if they are stored.
func (c *Cell) IDs() (ids []string) {
	for _, s := range c.counted {
		if s.id != ([16]byte{}) {
			ids = append(ids, idText(s.id))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Stat returns the mean and spread of a quantity.
func (c *Cell) Stat(q Quantity) Stat { return c.stats[q.index] }

// Typed reports whether the number x is one that someone typed: a recorded figure, or a setting of a family, such as
// the limit that it certifies.
func (c *Cell) Typed(x float64) bool {
	for k, l := range c.At {
		if len(c.Conclusions) > 0 && k.IsParam() && l.Numeric && l.Number == x {
			return true
		}
	}
	return c.Recorded
}

// Has reports whether the cell exists, and has something to show of the measure.
func (c *Cell) Has(m Measure) bool {
	if c == nil || m.Conclusion {
		return c != nil && c.Conclusions[m.Quantities[0].Name] != ""
	}
	return c.Stat(m.Quantities[0]).Count > 0
}
