package sweep

// An edit of a generator may not show in its probes: it may touch only large samples, or a rare event.
// So before a sweep adds to a version, it calls the generator for every sample that is stored under that version,
// on its own grid or not. If one differs, it goes on to the version's next revision.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A version is "seed=S", then the scenario's facts, then "revision=R" unless R is 1.
const revisionFact = " revision="

func parseVersion(version string) (seed, facts string, revision int) {
	version, number, _ := strings.Cut(version, revisionFact)
	seed, facts, _ = strings.Cut(version, " ")
	revision, _ = strconv.Atoi(number)
	return seed, facts, max(revision, 1)
}

func revised(version string, revision int) string {
	if revision == 1 {
		return version
	}
	return fmt.Sprint(version, revisionFact, revision)
}

// A sampleKey names one of a generator's samples.
type sampleKey struct {
	repetition int
	size
}

// otherSeed stands for a repetition of a sweep with another seed. Tables can pool seeds, so revisions are counted over
// them all. One such sample is checked for each size: checking all would make a loop over seeds quadratic.
const otherSeed = -1

// A witness is one stored run of a generator's sample. It tells whether the generator still gives that sample.
type witness struct {
	id            runID
	method        string
	methodVersion int
	request       coinbet.Request
	scenario      *store.Scenario
}

// addWitness notes a stored run whose version has the generator's facts.
func (p *plan) addWitness(run store.Run, revision int, ownSeed bool) {
	key := sampleKey{otherSeed, size{n: run.N}}
	if ownSeed {
		key.repetition = run.Scenario.Repetition
	}
	if len(p.Draws) > 0 {
		key.draws = run.M
	}
	if p.history.witnesses[revision] == nil {
		p.history.witnesses[revision] = map[sampleKey]witness{}
	}
	p.history.witnesses[revision][key] = witness{parseID(run.ID), run.Method, run.MethodVersion, run.Request, run.Scenario}
}

var errEdited = errors.New("the generator gives another sample than the stored one")

// settleVersion gives the plan the first revision whose stored samples the generator repeats, or else a new one.
func (r *runner) settleVersion(ctx context.Context) error {
	probed, last := r.version, 0
	for _, last = range slices.Sorted(maps.Keys(r.history.witnesses)) {
		r.version = revised(probed, last)
		if err := r.recognize(ctx, r.history.witnesses[last]); !errors.Is(err, errEdited) {
			return err
		}
		r.places = r.placesOf(r.shard)
	}
	if last > 0 && r.shard.Count > 1 { // another shard may have seen no difference
		return notice.Refuse("version-needed", "the scenario %q no longer gives the samples that are stored: "+
			"so that all shards agree on its new version, name that with Scenario.Versioned", r.Scenario)
	}
	r.version = revised(probed, last+1)
	return nil
}

// recognize returns errEdited unless the generator gives the sample of every witness.
// It marks the places that need no more work, so that a resumed sweep calls the generator once for each.
func (r *runner) recognize(ctx context.Context, witnesses map[sampleKey]witness) error {
	places := map[sampleKey]int{}
	for i, at := range r.places {
		places[at.sampleKey] = i
	}
	// Every size has its turn before the next repetition, so that an edit shows early.
	keys := slices.SortedFunc(maps.Keys(witnesses), func(a, b sampleKey) int { return a.repetition - b.repetition })
	bar := host.Start(ctx, "stored samples", int64(len(keys)))
	defer bar.Finish()
	return r.each(ctx, len(keys), func(ctx context.Context, k int) error {
		defer bar.Add(1)
		w := witnesses[keys[k]]
		if i, onGrid := places[keys[k]]; onGrid {
			return r.resume(ctx, i, w)
		}
		sample := r.Scenario.try(ctx, w.scenario.Seed, keys[k].size)
		if sample.Losses == nil { // it could serve that size before
			return errEdited
		}
		_, err := r.compare(w, sample)
		return err
	})
}

// resume compares the sample of place i with its witness.
func (r *runner) resume(ctx context.Context, i int, w witness) error {
	sample, err := r.sample(ctx, r.places[i])
	if err != nil {
		return err
	}
	if exact, err := r.compare(w, sample); err != nil || !exact {
		// Another processor computed it. The sweep goes on with that sample, so that no repetition is stored twice.
		r.places[i].adopted = &w.id
		return err
	}
	missing, err := r.missingCells(i, sample)
	r.places[i].done = len(missing) == 0
	return err
}

// compare returns errEdited unless the witness was computed on this sample, exactly or but for its last bits.
func (r *runner) compare(w witness, sample Sample) (exact bool, err error) {
	run, truth := r.labels, w.scenario.TrueMean
	run.Method, run.MethodVersion, run.Scenario = w.method, w.methodVersion, w.scenario
	run.Input, run.Request = sample.input(), w.request
	run.Request.Posterior = sample.Posterior
	id, err := run.ComputeID()
	if err != nil || parseID(id) == w.id && sample.HasTrueMean == (truth != nil) && (truth == nil || *truth == sample.TrueMean) {
		return true, err
	}
	stored, err := r.storedSample(w.id)
	if err == nil && (stored.Losses == nil || !stored.resembles(sample)) {
		err = errEdited
	}
	return false, err
}

// storedSample returns the sample of a generator's run. It has no losses if the archive did not keep them.
func (r *runner) storedSample(id runID) (Sample, error) {
	run, err := r.archive.Get(spellIDs([]runID{id})[0])
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Losses: run.Losses, Input: run.Input, Posterior: run.Request.Posterior}
	if truth := run.Scenario.TrueMean; truth != nil {
		sample.TrueMean, sample.HasTrueMean = *truth, true
	}
	return sample, nil
}
