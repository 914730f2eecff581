package sweep

// An edit of a generator may not show in its probes: it may touch only large samples, or a rare event.
// So before a sweep adds to a version, it checks that the generator still gives the samples stored under that version.

import (
	"context"
	"errors"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

var errEdited = errors.New("the generator gives another sample than the stored one")

// A witness is one stored run of a generator's sample. It tells whether the generator still gives that sample.
type witness struct {
	id            runID
	method        string
	methodVersion int
	request       coinbet.Request
	trueMean      *float64
}

func witnessOf(run store.Run) witness {
	return witness{parseID(run.ID), run.Method, run.MethodVersion, run.Request, run.Scenario.TrueMean}
}

// settleVersion gives the plan the first revision whose stored samples the generator repeats, or else a new one.
// It marks the places that need no more work, so that a resumed sweep calls the generator once for each.
func (r *runner) settleVersion(ctx context.Context) error {
	probed, edited := r.version, false
	for revision := 1; revision <= len(r.history.counts)+1; revision++ {
		witnesses := r.history.witnesses[revised(probed, revision)]
		if !slices.ContainsFunc(r.places, func(where place) bool { return witnesses[where].method != "" }) {
			continue
		}
		r.version = revised(probed, revision)
		err := r.eachPlace(ctx, func(ctx context.Context, i int) error { return r.recognize(ctx, i, witnesses) })
		if edited = errors.Is(err, errEdited); !edited {
			return err
		}
		clear(r.progress)
	}
	if edited && r.shard.Count > 1 { // another shard may have seen no difference
		return notice.Refuse("version-needed", "the scenario %q has changed, for it no longer gives the samples that are stored. "+
			"So that all shards agree on its new version, name that with Scenario.Versioned", r.Scenario)
	}
	for revision := 2; edited && r.history.counts[r.version] > 0; revision++ {
		r.version = revised(probed, revision)
	}
	return nil
}

// recognize returns errEdited if a place has a witness, and the generator no longer gives its sample.
func (r *runner) recognize(ctx context.Context, i int, witnesses map[place]witness) error {
	w, stored := witnesses[r.places[i]]
	if !stored {
		return nil
	}
	sample, err := r.sample(ctx, i)
	if err != nil {
		return err
	}
	same, err := w.matches(r.inputs(i, sample))
	if err != nil {
		return err
	}
	if !same {
		earlier, err := r.storedSample(w.id)
		if err != nil {
			return err
		}
		if earlier.Losses == nil || !earlier.resembles(sample) {
			return errEdited
		}
		// Another processor computed it. The sweep goes on with that sample, so that no repetition is stored twice.
		sample, r.progress[i].adopted = earlier, &w.id
	}
	missing, err := r.missingCells(i, r.inputs(i, sample))
	r.progress[i].done = len(missing) == 0
	return err
}

// matches reports whether the witness was computed on these inputs.
func (w witness) matches(run store.Run) (bool, error) {
	w.request.Posterior = run.Request.Posterior
	run.Method, run.MethodVersion, run.Request = w.method, w.methodVersion, w.request
	id, err := run.ComputeID()
	a, b := w.trueMean, run.Scenario.TrueMean
	return parseID(id) == w.id && (a == nil) == (b == nil) && (a == nil || *a == *b), err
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
