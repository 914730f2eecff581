package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A Shard is part Index, counted from 1, of a sweep that is split into Count parts. The zero value is the whole sweep.
type Shard struct{ Index, Count int }

// Run computes the sweep's runs that the archive lacks, and stores them as it goes.
// An interrupt loses only the last moment's work, and running it again resumes it.
func Run(archive *store.Store, spec Spec) (outcome, error) {
	return RunContext(context.Background(), archive, spec, Shard{})
}

// RunContext is Run for one shard, with a context that can end it.
func RunContext(ctx context.Context, archive *store.Store, spec Spec, shard Shard) (outcome, error) {
	if shard == (Shard{}) {
		shard = Shard{1, 1}
	}
	if shard.Index < 1 || shard.Index > shard.Count {
		return outcome{}, notice.Refuse("no-such-shard", "there is no shard %d of %d: shards count from 1", shard.Index, shard.Count)
	}
	if archive == nil {
		return outcome{}, errors.New("there is no archive: open one with store.Open")
	}
	ctx, release := host.Attach(ctx)
	defer release()
	p, err := newPlan(ctx, spec, archive)
	if err != nil {
		return outcome{}, spec.worded(err)
	}
	r := &runner{plan: p, archive: archive.WithContext(ctx), shard: shard, places: p.placesOf(shard)}
	r.ids = make([]runID, len(r.places)*p.cellsPerSample())
	if err := r.settleVersion(ctx); err != nil {
		return outcome{}, err
	}
	r.bar = host.Start(ctx, p.Experiment, int64(len(r.ids)))
	defer r.bar.Finish()
	return r.run(ctx)
}

// A place is one of the sweep's samples, with what settleVersion found out about it.
type place struct {
	sampleKey
	// done says that the archive holds all the place's runs.
	done bool
	// adopted is a stored run whose sample stands for the generator's, or nil.
	adopted *runID
}

// placesOf lists a shard's samples. Each size's repetitions are dealt out in turn, so that the shards take equally long.
func (p *plan) placesOf(shard Shard) (places []place) {
	for repetition := range p.Repetitions {
		for i, at := range p.sizes {
			if (i*p.Repetitions+repetition)%shard.Count == shard.Index-1 {
				places = append(places, place{sampleKey: sampleKey{repetition, at}})
			}
		}
	}
	return places
}

type runner struct {
	*plan
	archive *store.Store
	shard   Shard
	saver   *saver
	bar     host.Bar
	reused  atomic.Int64

	places []place
	ids    []runID // for each cell, place by place

	// resupplied holds the hashes of the tables that were handed to an archive which lacked them.
	resupplied sync.Map

	// The sizes of a repetition follow one another, and share its sampler.
	lock       sync.Mutex
	latest     sampler
	latestSeed uint64
}

func (r *runner) run(ctx context.Context) (outcome, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r.saver = &saver{archive: r.archive, before: r.history.runs, fail: fail}
	defer r.saver.flush() // also when a user's generator panics
	err := r.each(ctx, len(r.places), r.runSample)
	if r.saver.flush(); err == nil {
		err = r.relabel(ctx)
		r.saver.flush()
	}
	o := outcome{Experiment: r.Experiment, Computed: r.saver.added, Reused: int(r.reused.Load())}
	if err = cmp.Or(err, context.Cause(ctx)); err == nil {
		o.ids = r.ids
	}
	o.Notices = r.wordedOnce(r.otherVersions(), r.notices, r.saver.notices)
	return o, r.worded(err)
}

// each does that many numbered tasks in parallel, until the first error.
func (r *runner) each(ctx context.Context, count int, work func(ctx context.Context, i int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	loop := parallel.For
	if r.Scenario.generate != nil {
		loop = parallel.ForUserCode
	}
	loop(count, func(i int) {
		if ctx.Err() == nil {
			if err := work(ctx, i); err != nil {
				fail(err)
			}
		}
	})
	return context.Cause(ctx)
}

func (r *runner) samplerOf(seed uint64) sampler {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.latest == nil || r.latestSeed != seed {
		r.latest, r.latestSeed = r.repetition(seed), seed
	}
	return r.latest
}

// sample draws the data of a place.
func (r *runner) sample(ctx context.Context, at place) (Sample, error) {
	if at.adopted != nil {
		return r.storedSample(*at.adopted)
	}
	return r.samplerOf(r.dataSeed(at.repetition))(ctx, at.size)
}

// runSample computes the missing cells of place i.
func (r *runner) runSample(ctx context.Context, i int) (err error) {
	at := r.places[i]
	draw := sync.OnceValues(func() (Sample, error) { return r.sample(ctx, at) })
	var missing []cell
	if r.model != nil && r.model.layout == (layout{}) { // a built-in table need not be drawn for its runs' ids
		missing, err = r.missingCells(i, r.model.outline(at.size))
	} else if !at.done {
		var sample Sample
		if sample, err = draw(); err == nil {
			missing, err = r.missingCells(i, sample)
		}
	}
	if err != nil {
		return err
	}
	held := int64(r.cellsPerSample() - len(missing))
	r.reused.Add(held)
	r.bar.Add(held)
	for _, c := range missing {
		sample, err := draw()
		if err == nil {
			err = r.runCell(ctx, c, sample)
		}
		if err != nil {
			return fmt.Errorf("%s at n = %d in repetition %d: %w", c.method, c.run.N, c.run.Scenario.Repetition, err)
		}
		r.bar.Add(1)
	}
	return nil
}

// inputs returns what the runs of a place have in common.
func (r *runner) inputs(at place, sample Sample) store.Run {
	seed, run := r.dataSeed(at.repetition), r.labels
	run.Input, run.Request = sample.input(), r.request(sample, 0)
	run.Request.Seed = pinned.Derive(seed, uint64(at.n), uint64(at.draws))
	run.Scenario = &store.Scenario{
		Name: r.Scenario.name, Parameters: r.parameters, Version: r.version,
		Seed: seed, Repetition: at.repetition, Regenerable: r.model != nil, Spec: r.text,
	}
	if sample.HasTrueMean {
		run.Scenario.TrueMean = &sample.TrueMean
	}
	if r.table != nil {
		run.Scenario.Sampled, run.Scenario.Source = true, r.table.losses
	}
	return run
}

// A cell is one method at one δ on one sample.
type cell struct {
	method coinbet.Method
	run    store.Run // its inputs
	// stored says that the archive holds the run, though not its losses.
	stored bool
}

// missingCells notes the ids of the cells of place i, and returns the cells that the archive lacks in whole or in part.
func (r *runner) missingCells(i int, sample Sample) (missing []cell, err error) {
	inputs, ids := r.inputs(r.places[i], sample), r.ids[i*r.cellsPerSample():][:0]
	for _, m := range r.methods {
		for _, delta := range r.Delta {
			run := inputs
			run.Request.Delta = delta
			run.Method, run.MethodVersion, run.Request = m.Name, m.Version, m.Reads(run.Request)
			text, err := run.ComputeID()
			if err != nil {
				return nil, err
			}
			ids = append(ids, parseID(text))
			if held, stored := r.history.runs[parseID(text)]; !stored || held.needsLosses {
				missing = append(missing, cell{m, run, stored})
			}
		}
	}
	return missing, nil
}

func (r *runner) runCell(ctx context.Context, c cell, sample Sample) (err error) {
	run := c.run
	if c.stored {
		// Saving one run again gives the table to all that share it.
		r.reused.Add(1)
		run.Metrics = nil // relabel sees to them
		if _, given := r.resupplied.LoadOrStore(cmp.Or(run.Scenario.Source, run.Losses.Whole()).Hash(), true); given {
			return nil
		}
	}
	if run.Input = sample.input(); r.table != nil {
		run.Description.Notices = slices.Concat(run.Description.Notices, r.table.notes(run.Scenario.Repetition))
	}
	switch err = ctx.Err(); {
	case err != nil:
	case r.Scenario.generate != nil:
		run.Result, err = c.method.BoundInput(ctx, run.Input, run.Request)
	default: // the guards have judged the whole scenario, and a part of it could fail them only by chance
		run.Result, err = c.method.Replay(ctx, run.Result)
	}
	if err != nil {
		return err
	}
	if r.model != nil { // its losses need not be held until the run is saved, and its hypothesis saw no data
		run.Losses = nil
		run.Notices = notice.Without(run.Notices, "chosen-in-advance")
	}
	r.saver.add(run)
	return nil
}

// relabel gives the sweep's tags and metrics to those of its runs that were stored without them.
func (r *runner) relabel(ctx context.Context) error {
	stale := slices.DeleteFunc(slices.Clone(r.ids), func(id runID) bool { return !r.history.runs[id].needsLabels })
	filter, setMetrics := store.Filter{IDs: spellIDs(stale)}, r.archive.SetMetrics
	if r.Force {
		setMetrics = r.archive.ReplaceMetrics
	}
	if len(stale) > 0 && len(r.Metrics) > 0 {
		if _, err := setMetrics(filter, r.Metrics); err != nil {
			return err
		}
	}
	return r.archive.Walk(filter, func(run store.Run, altered error) error {
		if altered != nil {
			return fmt.Errorf("run %s: %w", run.ID, altered)
		}
		run.Tags = r.Tags
		r.saver.add(run)
		return context.Cause(ctx)
	})
}
