package report

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

const mostCells = 50_000

// A variety knows which keys have taken more than one level.
type variety struct {
	first  *levels
	varied [keyCount]bool
}

func (v *variety) add(l *levels) {
	if v.first == nil {
		first := *l
		v.first = &first
	}
	for k := range keyCount {
		v.varied[k] = v.varied[k] || l[k] != v.first[k]
	}
}

// A group sums the runs that agree in every key that may come to be shown.
type group struct {
	at      levels
	pooled  variety
	moments [2]tally.Moments
	caveats caveats
	// dataSeed and input are those of the latest repetition.
	dataSeed uint64
	input    string
}

// addRepetition takes it for granted that repetitions differ in their input, unless two have one seed.
// Those come one after the other.
func (g *group) addRepetition(r *run) {
	if g.input != "" && g.dataSeed == r.scenario.Seed && g.input != r.InputHash {
		g.pooled.varied[keyInput] = true
	}
	g.dataSeed, g.input = r.scenario.Seed, r.InputHash
}

// A census is one pass over the runs. Its size depends on the number of groups alone.
type census struct {
	groups []*group
	all    variety
	// truth is the true mean that all runs share, or NaN.
	truth float64
	provenance
}

// A provenance names a set of runs with their results.
type provenance struct {
	count  int
	digest tally.Digest
	record []byte
}

func (p *provenance) add(r *run) {
	p.record = append(p.record[:0], r.ID...)
	p.record = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(p.record, math.Float64bits(r.Lower)), math.Float64bits(r.Upper))
	p.digest.Add(p.record)
	p.count++
}

// comments returns the command, if any, and the digest.
func (p *provenance) comments(command string) []string {
	lines := []string{command, fmt.Sprintf("%s, digest %s", plural(p.count, "run"), p.digest)}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (runs Runs) gather(value Value, asked, pooled []key) (*census, error) {
	c, index, quantities := &census{}, map[levels]*group{}, measures[value].quantities
	var separating []key
	for k := range keyCount {
		if slices.Contains(asked, k) || keys[k].policy != never && !slices.Contains(pooled, k) {
			separating = append(separating, k)
		}
	}
	err := runs.each(func(r *run) error {
		if value == Coverage && r.scenario.TrueMean == nil {
			return errNoTruth
		}
		l := levelsOf(r)
		at := l.only(separating)
		for k := range keyCount {
			if keys[k].ofData && r.Scenario != nil && !slices.Contains(asked, k) {
				at[k] = level{}
			}
		}
		g := index[at]
		if g == nil {
			if len(index) == mostCells {
				return errTooManyCells
			}
			g = &group{at: at}
			index[at], c.groups = g, append(c.groups, g)
		}
		for i, q := range quantities {
			g.moments[i].Add(q.of(r))
		}
		if r.Scenario != nil && !slices.Contains(asked, keyInput) {
			g.addRepetition(r)
			l[keyInput] = level{}
		}
		g.pooled.add(&l)
		g.caveats.addRun(r, l[keyTuning].text)
		c.all.add(&l)
		if c.count == 0 {
			c.truth = r.trueMean()
		} else if r.trueMean() != c.truth {
			c.truth = math.NaN()
		}
		c.add(r)
		return nil
	})
	return c, err
}

// unasked returns the keys that must be shown beside those asked for, so that no cell mixes unlike runs.
func (c *census) unasked(asked, pooled []key) (extra []key) {
	for _, needed := range []policy{whenItVaries, whenItCollides} {
		for k := range keyCount {
			shown := slices.Concat(asked, extra)
			if keys[k].policy != needed || !c.all.varied[k] || slices.Contains(shown, k) || slices.Contains(pooled, k) {
				continue
			}
			// A scenario's name often settles its parameters.
			if needed == whenItVaries && k != keyParameters || c.splits(k, shown) {
				extra = append(extra, k)
			}
		}
	}
	return extra
}

// splits reports whether two groups that agree in the shown keys differ in k. For parameters, only the scenario counts as shown.
func (c *census) splits(k key, shown []key) bool {
	if k == keyParameters {
		shown = []key{keyScenario}
	}
	seen := map[levels]level{}
	for _, g := range c.groups {
		at := g.at.only(shown)
		if other, ok := seen[at]; ok && other != g.at[k] {
			return true
		}
		seen[at] = g.at[k]
	}
	return false
}
