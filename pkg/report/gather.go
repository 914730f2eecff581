package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

const mostCells = 50_000

// A group sums the runs that agree in every key that may come to be shown. It becomes one cell.
type group struct {
	at levels
	// pooled knows in which of the other keys the runs differ.
	pooled variety
	runs   int64
	// moments and tolerances have one entry for each quantity.
	moments    []tally.Moments
	tolerances []float64
	caveats    caveats
	// lastWarnings are those of the latest run.
	lastWarnings []string
	// recorded says that all the runs are.
	recorded bool
	// ids holds the runs' ids, each followed by a space.
	ids []byte
}

// A census is what one pass over the runs has found.
type census struct {
	groups []*group
	all    variety
	// params and metrics hold the names that any run has.
	params  map[key]bool
	metrics map[string]bool
	// truth is the true mean that all runs share, or NaN.
	truth float64
	// marked says that the user has marked some runs as repetitions.
	marked bool
	// hasColumns says that some run's m counts hypotheses or draws, which a reader wants to know.
	hasColumns bool
	// repeated is the number of runs that were not counted, since another is the same computation.
	// twins is the number that were counted, although only the user's seed or repetition sets them apart.
	repeated, twins int
	conflicts       []conflict
	warnings        warningSet
	provenance
}

// keys returns the built-in keys and the runs' parameters, in order.
func (c *census) keys() []key { return withParams(slices.Collect(maps.Keys(c.params))) }

// A provenance names a set of runs with their results, in a way that does not depend on the processor.
type provenance struct {
	count  int
	digest tally.Digest
}

func (p *provenance) addRun(experiment string, c computation) {
	p.digest.Add(append(c[:], experiment...))
	p.count++
}

// addNumber takes in five decimals of a computed number: its last bits differ between processors.
func (p *provenance) addNumber(q quantity, x float64) {
	switch {
	case q.metric:
		p.digest.Add([]byte(q.name + full(x)))
	case q.name != seconds.name:
		p.digest.Add([]byte(q.name + full(math.Round(x*1e5)+0)))
	}
}

// comments returns the command, if any, and the digest.
func (p *provenance) comments(command string) []string {
	lines := []string{command, fmt.Sprintf("%s, digest %s", plural(p.count, "run"), p.digest)}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// A grouping says which runs share a group.
type grouping struct {
	quantities []quantity
	// The user has asked to see some keys, and pooled others. impliedPool follows from those and from the values.
	asked, pooled, impliedPool map[key]bool
	// poolsStudies says that experiments, scenarios or their versions are pooled.
	poolsStudies bool
	keepIDs      bool
	// apart holds, for each family with a conflict, the keys in which its repetitions must agree after all.
	apart map[string][]key
	// unlisted holds the methods whose results show that they read more than the listed ones of their names.
	unlisted map[string]bool
}

// A gatherer makes one pass over the runs.
type gatherer struct {
	grouping
	*census
	index map[string]*group

	// These serve repetitions.go.
	stretch            stretch
	counted            map[computationInGroup]counted
	ofSweeps, ofMarked map[[16]byte]firstOfRepetition
	marksOf            map[computationInGroup][2]string
	ofScenarios        map[string]firstOfRepetition
	found              map[string]conflict
	klOf               map[string]float64

	// These are reused for each run: its levels, those of its group, the keys in which the two differ, its numbers.
	levels, at levels
	loose      []key
	numbers    []float64
	buffer     []byte
}

// gather reads the runs once or, where it finds conflicts, again with those runs apart.
func (runs Runs) gather(how grouping) (*census, error) {
	var conflicts []conflict
	how.apart, how.unlisted = map[string][]key{}, map[string]bool{}
	for {
		unlisted := len(how.unlisted)
		g := &gatherer{
			grouping: how, census: &census{params: map[key]bool{}, metrics: map[string]bool{}, conflicts: conflicts},
			index: map[string]*group{}, counted: map[computationInGroup]counted{}, klOf: map[string]float64{},
			ofMarked: map[[16]byte]firstOfRepetition{}, ofScenarios: map[string]firstOfRepetition{},
			found: map[string]conflict{}, marksOf: map[computationInGroup][2]string{}, levels: levels{}, at: levels{},
		}
		if err := runs.each(g.add); err != nil || len(g.found) == 0 && len(how.unlisted) == unlisted {
			return g.census, err
		}
		for _, family := range slices.Sorted(maps.Keys(g.found)) {
			c := g.found[family]
			conflicts, how.apart[family] = append(conflicts, c), append(how.apart[family], c.key)
			if c.key == keyPosterior {
				how.apart[family] = append(how.apart[family], keyKL) // it says more to a reader than a hash
			}
		}
	}
}

func (g *gatherer) add(r *run) error {
	if g.unlisted[r.Method] {
		r.request.Seed, r.request.Tuning = r.Request.Seed, r.Request.Tuning
	}
	order := g.levels.read(r)
	if !r.Request.Posterior.Asserted && !r.recorded() {
		g.levels[keyKL] = numberLevel(g.settledKL(r))
	}
	if r.Scenario != nil && g.pooled[keySeed] {
		g.levels[keyScenarioVersion] = level{text: sweepSeed.ReplaceAllString(g.levels[keyScenarioVersion].text, "seed=any")}
	}
	group, err := g.groupOf(r, order)
	if err != nil {
		return err
	}
	g.forgetEarlierStretches(r)
	g.findConflict(r, order)
	g.findPooledVersions(r, order)

	g.numbers = g.numbers[:0]
	for _, q := range g.quantities {
		if q.name == covered.name && r.scenario.TrueMean == nil {
			return errNoTruth
		}
		g.numbers = append(g.numbers, q.of(r))
	}
	var c computation
	c, g.buffer = r.computation(g.levels, order, g.buffer)
	g.describe(r, order, group)
	if again, err := g.countedBefore(r, g.inGroup(r, c, group), g.numbers); again {
		g.repeated++
		return err
	}
	for i, q := range g.quantities {
		if x := g.numbers[i]; !math.IsNaN(x) {
			if group.moments[i].Add(x); q.tolerance != nil && !r.recorded() {
				group.tolerances[i] = max(group.tolerances[i], q.tolerance(r))
			}
		}
	}
	if group.runs++; g.keepIDs && !r.unstored {
		group.ids = append(append(group.ids, r.ID...), ' ')
	}
	g.addRun(r.Experiment, c)
	return nil
}

// groupOf sets g.at to the levels that a run shares with its group, and returns that group.
func (g *gatherer) groupOf(r *run, order []key) (*group, error) {
	var apart []key
	if len(g.apart) > 0 {
		apart = g.apart[familyOf(g.levels, order)]
	}
	clear(g.at)
	g.loose, g.buffer = g.loose[:0], g.buffer[:0]
	for _, k := range order {
		l := g.levels[k]
		switch {
		case l.absent() && !g.pooled[k] && !g.impliedPool[k]:
			continue
		case g.asked[k] || slices.Contains(apart, k) && !g.pooled[k]:
		case keyTraits[k].policy == never:
			continue
		case g.pooled[k] || g.impliedPool[k]:
			g.loose = append(g.loose, k)
			continue
		case slices.Contains(dataKeys[:], k):
			if l = g.sharedPart(r, k, l); l != g.levels[k] && !r.marked() {
				g.loose = append(g.loose, k)
			}
		}
		g.at[k], g.buffer = l, l.appendTo(g.buffer, k)
	}
	found := g.index[string(g.buffer)]
	if found == nil {
		if len(g.index) == mostCells {
			return nil, errTooManyCells
		}
		found = &group{
			at: g.at.only(order), recorded: true,
			moments: make([]tally.Moments, len(g.quantities)), tolerances: make([]float64, len(g.quantities)),
		}
		g.index[string(g.buffer)], g.groups = found, append(g.groups, found)
	}
	found.recorded = found.recorded && r.recorded()
	return found, nil
}

// describe takes in all that the notes say of a run. It changes g.levels.
func (g *gatherer) describe(r *run, order []key, group *group) {
	if (r.Scenario != nil || r.marked()) && !g.pooled[keyInput] {
		// That repetitions have other losses goes without saying.
		g.levels[keyInput] = g.at[keyInput]
	}
	for _, k := range []key{keyScenarioVersion, keyParameters} {
		if r.marked() && !g.pooled[k] && !g.impliedPool[k] {
			g.levels[k] = g.at[k]
		}
	}
	group.pooled.add(g.levels, g.loose, false)
	group.caveats.addRun(r)
	if !slices.Equal(r.notes(), group.lastWarnings) { // most runs repeat them, and reading them takes time
		group.caveats.addWarnings(r.notes())
		g.warnings.add(r.notes())
		group.lastWarnings = r.notes()
	}
	if g.all.seen == nil {
		g.truth = r.trueMean()
	} else if r.trueMean() != g.truth {
		g.truth = math.NaN()
	}
	g.all.add(g.levels, order, r.recorded())
	g.marked, g.hasColumns = g.marked || r.marked(), g.hasColumns || r.Kind == "table" || r.Request.Posterior.Draws
	for name := range r.Params {
		if k := paramKey(name); k.isParam() {
			g.params[k] = true
		}
	}
	for name := range r.Metrics {
		g.metrics[name] = true
	}
}
