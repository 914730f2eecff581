package report

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/store"
)

// Runs are repetitions of each other if they come from one sweep, or if the user has marked them with a parameter
// seed or repetition. Their data may then differ, in the keys below, and they are averaged all the same.
// Two things only look like repetitions, and this file finds them: one computation that was stored twice, and
// two versions of one repetition, such as a sweep before and after an edit.
var dataKeys = [...]key{keyScenarioVersion, keyParameters, keyKL, keyPosterior, keyInput}

// dataFacts are the words of a scenario's version and parameters that change with a model's training seed.
var dataFacts = []string{"seed", "table", "losses", "weights", "prior", "kl", "true_mean", "picked"}

// sweepSeed is the first word of a scenario's version.
var sweepSeed = regexp.MustCompile(`^seed=\S+`)

// withoutFacts drops the named words of a text such as "seed=1 kl=0.5".
func withoutFacts(l level, names ...string) level {
	words := strings.Fields(l.text)
	kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
	if len(kept) == len(words) {
		return l
	}
	return level{text: strings.Join(kept, " ")}
}

// sharedPart returns what a run's repetitions must share of its level in one of the dataKeys.
func (g *gatherer) sharedPart(r *run, k key, l level) level {
	switch {
	case k == keyScenarioVersion && r.marked(), k == keyParameters && r.marked() && r.scenario.Sampled:
		return withoutFacts(l, dataFacts...)
	case k == keyScenarioVersion, k == keyParameters, !r.marked() && r.Scenario == nil:
		return l
	case k != keyInput && !r.marked() && r.scenario.Sampled && r.scenario.Version == "" && !g.poolsStudies:
		return l // a sweep of a table has one posterior, so another one shows an edit
	}
	return level{}
}

// A family is the runs of one scenario and one set of parameters, whatever their method, n, δ or repetition.
func familyOf(l levels, order []key) string {
	return l.place(without(order, func(k key) bool { return !k.isParam() && k != keyExperiment && k != keyScenario }))
}

// A conflict is a pair of runs that are one repetition, and yet differ in their data.
type conflict struct {
	family string
	key    key
	ids    [2]string
	marked bool
}

// A firstOfRepetition remembers the first run of a repetition, with a hash of its level in each of the dataKeys.
type firstOfRepetition struct {
	id   string
	data [len(dataKeys)]uint64
}

var hashSeed = maphash.MakeSeed()

// findConflict compares a run with an earlier one of the same repetition, in the data that its group ignores.
func (g *gatherer) findConflict(r *run, order []key) {
	if !r.marked() && (r.Scenario == nil || r.scenario.Regenerable) {
		return
	}
	own, name := firstOfRepetition{id: r.ID}, g.buffer[:0]
	for _, k := range order {
		l := g.levels[k]
		if i := slices.Index(dataKeys[:], k); i >= 0 && !g.pooled[k] {
			if k != keyKL || r.Request.Posterior.Asserted { // a computed KL follows from the posterior
				own.data[i] = maphash.Comparable(hashSeed, l)
			}
			l = g.at[k]
		}
		if k != keySeed {
			name = l.appendTo(name, k)
		}
	}
	name = appendTexts(name, r.Params[string(keySeed)], strconv.Itoa(r.scenario.Repetition))
	if !r.marked() || r.scenario.Version == "" || g.pooled[keySeed] {
		name = binary.BigEndian.AppendUint64(name, r.scenario.Seed)
	}
	seen := g.ofSweeps
	if g.buffer = name; r.marked() {
		seen = g.ofMarked
	}
	hash := sha256.Sum256(name)
	first, ok := seen[[16]byte(hash[:])]
	if !ok {
		seen[[16]byte(hash[:])] = own
		return
	}
	for i, k := range dataKeys {
		if first.data[i] != own.data[i] {
			g.addConflict(conflict{familyOf(g.levels, order), k, [2]string{first.id, r.ID}, r.marked()})
			return
		}
	}
}

// findPooledVersions keeps two versions of one scenario apart where only scenarios were pooled, and not versions.
func (g *gatherer) findPooledVersions(r *run, order []key) {
	if !g.impliedPool[keyScenarioVersion] || r.Scenario == nil || !g.at[keyScenarioVersion].absent() {
		return
	}
	family := familyOf(g.levels, order)
	scenario := family + g.sharedPart(r, keyParameters, g.levels[keyParameters]).text
	version := g.sharedPart(r, keyScenarioVersion, g.levels[keyScenarioVersion])
	own := firstOfRepetition{id: r.ID, data: [len(dataKeys)]uint64{maphash.Comparable(hashSeed, version)}}
	if first, ok := g.ofScenarios[scenario]; !ok {
		g.ofScenarios[scenario] = own
	} else if first.data != own.data {
		g.addConflict(conflict{family, keyScenarioVersion, [2]string{first.id, r.ID}, r.marked()})
	}
}

// addConflict keeps one new conflict for each family. Setting its runs apart in that key may settle the others.
func (g *gatherer) addConflict(c conflict) {
	if _, known := g.found[c.family]; !known && !slices.Contains(g.apart[c.family], c.key) {
		g.found[c.family] = c
	}
}

// A computation names what determines a run's result: its method, its data, and what the method reads of its request.
// Unlike an id, it leaves out the experiment, the number of the repetition, and a seed or options that changed nothing.
type computation [16]byte

func (r *run) computation(l levels, order []key, buffer []byte) (computation, []byte) {
	name := appendTexts(buffer[:0], r.InputHash, r.Figures.String())
	name = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(name, r.request.Seed), r.scenario.Seed)
	for _, k := range order {
		switch k {
		case keyExperiment, keyScenarioVersion, keyInput, keySeed, keyRepetition:
		case keyKL:
			if r.Request.Posterior.Asserted {
				name = l[k].appendTo(name, k)
			}
		default:
			name = l[k].appendTo(name, k)
		}
	}
	hash := sha256.Sum256(name)
	return computation(hash[:]), name
}

type computationInGroup struct {
	computation
	group *group
	// marks holds the user's seed and repetition: two trainings may give the same losses, and then both count.
	// It is empty in a sweep, whose own seed tells whether two runs drew the same data.
	marks [2]string
}

// inGroup also counts the marked runs that differ from an earlier one in nothing but their marks.
func (g *gatherer) inGroup(r *run, c computation, group *group) computationInGroup {
	unmarked := computationInGroup{computation: c, group: group}
	if !r.marked() || r.Scenario != nil {
		return unmarked
	}
	own := computationInGroup{c, group, [2]string{r.Params[string(keySeed)], r.Params[string(keyRepetition)]}}
	if first, ok := g.marksOf[unmarked]; !ok {
		g.marksOf[unmarked] = own.marks
	} else if first != own.marks {
		g.twins++
	}
	return own
}

// A counted is a computation that its group has counted.
type counted struct {
	lower, upper float64
	// numbers holds its quantities, if any is a metric.
	numbers []float64
}

// countedBefore reports whether the group holds the run's computation already. If so, the run adds only
// the metrics that the earlier one lacked.
func (g *gatherer) countedBefore(r *run, c computationInGroup, numbers []float64) (bool, error) {
	earlier, ok := g.counted[c]
	if ok && max(math.Abs(earlier.lower-r.Lower), math.Abs(earlier.upper-r.Upper)) > r.tolerance() {
		ok, g.unlisted[r.Method] = false, true
	}
	if !ok {
		own := counted{lower: r.Lower, upper: r.Upper}
		if slices.ContainsFunc(g.quantities, func(q quantity) bool { return q.metric }) {
			own.numbers = slices.Clone(numbers)
		}
		g.counted[c] = own
		return false, nil
	}
	for i, x := range earlier.numbers {
		switch q := g.quantities[i]; {
		case !q.metric || math.IsNaN(numbers[i]) || x == numbers[i]:
		case math.IsNaN(x):
			earlier.numbers[i] = numbers[i]
			c.group.moments[i].Add(numbers[i])
		default:
			return true, fmt.Errorf("run %s repeats another's computation, but its %s is %v and the other's %v: "+
				"correct or delete one of them", r.ID, q.name, numbers[i], x)
		}
	}
	return true, nil
}

// A stretch is the runs that Store.Each gives one after the other, by repetition.
type stretch struct {
	experiment, scenario, parameters, method string
	n, m                                     int
	delta                                    float64
}

// forgetEarlierStretches bounds the memory: no later run can repeat one of an earlier stretch.
func (g *gatherer) forgetEarlierStretches(r *run) {
	own := stretch{r.Experiment, r.scenario.Name, r.scenario.Parameters, r.Method, r.N, r.M, r.Request.Delta}
	if own == g.stretch {
		return
	}
	g.stretch, g.ofSweeps = own, map[[16]byte]firstOfRepetition{}
	if !g.pooled[keyExperiment] {
		g.counted = map[computationInGroup]counted{}
	}
}

// settledKL returns one KL for each posterior. A computed KL's last bits differ between processors.
func (g *gatherer) settledKL(r *run) float64 {
	if kl, ok := g.klOf[r.PosteriorHash]; ok && math.Abs(kl-r.KL) <= store.Tolerance*max(1, kl) {
		return kl
	}
	if len(g.klOf) < mostCells && finite(r.KL) {
		g.klOf[r.PosteriorHash] = r.KL
	}
	return r.KL
}
