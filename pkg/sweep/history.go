package sweep

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A runID is a run's id in 16 bytes, since a sweep may hold ten million.
type runID [16]byte

func parseID(text string) (id runID) {
	bytes, _ := hex.DecodeString(text) // an id that was edited matches no run of the sweep
	copy(id[:], bytes)
	return id
}

func spellIDs(ids []runID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = hex.EncodeToString(id[:])
	}
	return texts
}

// A storedRun says whether a run in the archive must be saved again: with the sweep's tags and metrics, or with its losses.
type storedRun struct{ needsLabels, needsLosses bool }

// A history is what the archive holds of a sweep's experiment and scenario.
// It is read once, so that the workers need not wait for the archive's lock.
type history struct {
	runs map[runID]storedRun
	// counts holds the number of runs of each version, as plan.fullVersion spells it.
	counts map[string]int
	// witnesses holds one for each stored sample of a generator, by the revision of its version.
	witnesses map[int]map[sampleKey]witness
}

// readHistory refuses a sweep whose runs a table would take for further repetitions of stored ones on the same data.
func (p *plan) readHistory(archive *store.Store) error {
	p.history = history{runs: map[runID]storedRun{}, counts: map[string]int{}, witnesses: map[int]map[sampleKey]witness{}}
	return archive.Each(store.Filter{Experiment: p.Experiment, Scenario: p.Scenario.name}, func(run store.Run) error {
		stored := run.Scenario
		switch {
		case p.model != nil && stored.Parameters != p.parameters: // a built-in scenario at other settings is another one
		case maps.Equal(run.Params, p.Params):
			p.remember(run)
		case p.Scenario.generate != nil && !strings.Contains(p.version, " losses="): // the version does not tell the data
		case stored.Version == p.version && stored.Parameters == p.parameters &&
			maps.Equal(unmarked(run.Params), unmarked(p.Params)):
			return notice.Refuse("same-data-twice", "the run %.8s has this sweep's data under another parameter seed or "+
				"repetition, and tables would count the two as independent: a parameter draws nothing, so give each sweep "+
				"its own %s", run.ID, notice.Option{Go: "Spec.Seed", Flag: "seed"})
		}
		return nil
	})
}

// unmarked returns the parameters without those that mark a repetition.
func unmarked(params map[string]string) map[string]string {
	params = maps.Clone(params)
	delete(params, "seed")
	delete(params, "repetition")
	return params
}

func (p *plan) remember(run store.Run) {
	p.history.counts[p.fullVersion(run.Scenario.Parameters, run.Scenario.Version)]++
	ownSeed, ownFacts, _ := parseVersion(p.version)
	seed, facts, revision := parseVersion(run.Scenario.Version)
	if seed == "" || facts != ownFacts {
		return
	}
	if seed == ownSeed {
		p.history.runs[parseID(run.ID)] = storedRun{!p.labelled(run), run.HashOnly && !p.labels.HashOnly && p.model == nil}
	}
	if p.Scenario.generate != nil {
		p.addWitness(run, revision, seed == ownSeed)
	}
}

// labelled reports whether a stored run has the sweep's tags and metrics.
func (p *plan) labelled(run store.Run) bool {
	for name, value := range p.Metrics {
		if stored, has := run.Metrics[name]; !has || stored != value {
			return false
		}
	}
	return !slices.ContainsFunc(p.Tags, func(tag string) bool { return !slices.Contains(run.Tags, tag) })
}

// fullVersion adds a table's hash to a version, since an edited file is a change too.
func (p *plan) fullVersion(parameters, version string) string {
	if p.table == nil || version == "" {
		return version
	}
	return parameters + " " + version
}

// otherVersions tells of the stored runs that a user may take for this sweep's.
func (p *plan) otherVersions() []coinbet.Notice {
	const shown = 3
	present := p.fullVersion(p.parameters, p.version)
	var others []string
	for _, version := range slices.Sorted(maps.Keys(p.history.counts)) {
		if version != present {
			others = append(others, fmt.Sprintf("%d of %q", p.history.counts[version], cmp.Or(version, "none")))
		}
	}
	if others == nil {
		return nil
	} else if len(others) > shown {
		others = append(others[:shown], "and more")
	}
	return []coinbet.Notice{notice.ForAuthor("scenario-changed", "the scenario %q has changed to %q, and tables keep its "+
		"older runs in the experiment %q apart: %s",
		p.Scenario, present, p.Experiment, notice.Named("older", strings.Join(others, ", ")))}
}
