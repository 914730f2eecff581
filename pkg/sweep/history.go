package sweep

import (
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// A lack is what a stored run has yet to gain from the sweep.
type lack struct{ labels, losses bool }

// A witness is one stored run of a generator's sample. It tells whether the generator still gives that sample.
type witness struct {
	id            runID
	method        string
	methodVersion int
	request       coinbet.Request // without the posterior
	trueMean      *float64
}

// A history is what the archive holds of a sweep's experiment and scenario.
// It is read once, so that the workers need not wait for the archive's lock.
type history struct {
	runs map[runID]lack
	// counts holds the number of runs of each version, as plan.fullVersion spells it. A run without one has "".
	counts map[string]int
	// witnesses holds, for each version of a generator, one for each sample of the sweep's grid that was stored.
	witnesses map[string]map[place]witness
	// twin is a parameter, such as seed=2, that alone tells some stored runs from this sweep's.
	twin string
}

func (p *plan) readHistory(ctx context.Context, archive *store.Store) (*history, error) {
	h := &history{runs: map[runID]lack{}, counts: map[string]int{}, witnesses: map[string]map[place]witness{}}
	sizes := map[size]int32{}
	for i, at := range p.sizes {
		sizes[at] = int32(i)
	}
	err := archive.Each(store.Filter{Experiment: p.Experiment, Scenario: p.Scenario.name}, func(s store.Run) error {
		stored := s.Scenario
		switch {
		case p.model != nil && stored.Parameters != p.parameters: // a built-in scenario at other settings is another one
		case !maps.Equal(s.Params, p.Params):
			if stored.Version == p.version && stored.Parameters == p.parameters {
				h.noteTwin(s.Params, p.Params)
			}
		default:
			h.counts[p.fullVersion(stored.Parameters, stored.Version)]++
			if stored.Version != p.version && !strings.HasPrefix(stored.Version, p.version+" revision=") {
				break
			}
			h.runs[parseID(s.ID)] = lack{labels: !p.labelled(s), losses: s.HashOnly && !p.HashOnly}
			at := size{n: s.N}
			if len(p.Draws) > 0 {
				at.draws = s.M
			}
			if i, inGrid := sizes[at]; inGrid && p.Scenario.generate != nil {
				h.addWitness(place{int32(stored.Repetition), i}, s)
			}
		}
		return ctx.Err()
	})
	return h, err
}

// labelled reports whether a stored run has the sweep's tags and metrics.
func (p *plan) labelled(s store.Run) bool {
	for name, value := range p.Metrics {
		if stored, has := s.Metrics[name]; !has || stored != value {
			return false
		}
	}
	return !slices.ContainsFunc(p.Tags, func(tag string) bool { return !slices.Contains(s.Tags, tag) })
}

func (h *history) addWitness(where place, s store.Run) {
	version := s.Scenario.Version
	if h.witnesses[version] == nil {
		h.witnesses[version] = map[place]witness{}
	}
	h.witnesses[version][where] = witness{
		id: parseID(s.ID), method: s.Method, methodVersion: s.MethodVersion, trueMean: s.Scenario.TrueMean,
		request: coinbet.Request{Delta: s.Request.Delta, Side: s.Request.Side, Seed: s.Request.Seed, Tuning: s.Request.Tuning},
	}
}

// noteTwin notes runs of the sweep's own data that a table would take for further repetitions.
func (h *history) noteTwin(stored, own map[string]string) {
	stored, own = maps.Clone(stored), maps.Clone(own)
	var twin string
	for _, name := range []string{"seed", "repetition"} {
		if stored[name] != own[name] && stored[name] != "" {
			twin = name + "=" + stored[name]
		}
		delete(stored, name)
		delete(own, name)
	}
	if twin != "" && maps.Equal(stored, own) {
		h.twin = twin
	}
}

// fullVersion adds a table's hash to a version, since an edited file is a change too.
func (p *plan) fullVersion(parameters, version string) string {
	if p.model != nil || version == "" {
		return version
	}
	return strings.TrimSpace(parameters + " " + version)
}

// warnings speaks of the stored runs that a user may take for this sweep's.
func (h *history) warnings(p *plan) (warnings []string) {
	const shown = 3
	present := p.fullVersion(p.parameters, p.version)
	var others []string
	seedAlone := true
	for _, version := range slices.Sorted(maps.Keys(h.counts)) {
		if version != present && version != "" {
			others = append(others, countRuns(h.counts[version])+" "+difference(version, present))
			seedAlone = seedAlone && withoutSeed(version) == withoutSeed(present)
		}
	}
	if len(others) > shown {
		others = append(others[:shown], "and more")
	}
	advice := "Tables keep the versions apart, by the key scenario_version"
	if seedAlone {
		advice = "Tables keep the seeds apart, unless you pool the key seed"
	}
	if len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf("the scenario %q has changed: the experiment %q also holds %s. %s",
			p.Scenario, p.Experiment, strings.Join(others, "; "), advice))
	}
	if count := h.counts[""]; count > 0 {
		warnings = append(warnings, fmt.Sprintf("the experiment %q also holds %s of %q from an earlier release, "+
			"in which different seeds could share data. This sweep draws new data, and tables keep the two apart",
			p.Experiment, countRuns(count), p.Scenario))
	}
	if h.twin != "" {
		warnings = append(warnings, fmt.Sprintf("this sweep has the same data as the one stored with the parameter %s, "+
			"so the two are no independent repetitions: a parameter draws nothing, so give each sweep its own seed", h.twin))
	}
	return warnings
}

func countRuns(count int) string {
	if count == 1 {
		return "1 run"
	}
	return fmt.Sprintf("%d runs", count)
}
