package sweep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A Shard is part Index, counted from 1, of a sweep that is split into Count parts. The zero value is the whole sweep.
type Shard struct{ Index, Count int }

// An Outcome says what a sweep did.
type Outcome struct {
	Experiment string
	// Computed counts the runs that were added to the archive, and Reused those that it already held.
	Computed, Reused int
	// Warnings holds each warning of the computed runs once.
	Warnings []string

	filter store.Filter
}

// Filter selects the runs of the sweep's experiment, scenario, methods, n and δ, for a table or a figure.
func (o Outcome) Filter() store.Filter { return o.filter }

// String gives the counts, followed by the warnings.
func (o Outcome) String() string {
	line := fmt.Sprintf("%s: %d runs computed, %d already in the archive", o.Experiment, o.Computed, o.Reused)
	return strings.Join(append([]string{line}, o.Warnings...), "\nwarning: ")
}

// Run computes the sweep's runs that the archive lacks, and stores them as it goes.
// An interrupt loses only the last moment's work, and running it again resumes it.
func Run(archive *store.Store, spec Spec) (Outcome, error) {
	return RunContext(context.Background(), archive, spec, Shard{})
}

// RunContext is Run for one shard, with a context that can end it.
func RunContext(ctx context.Context, archive *store.Store, spec Spec, shard Shard) (Outcome, error) {
	if shard == (Shard{}) {
		shard = Shard{1, 1}
	}
	if shard.Index < 1 || shard.Index > shard.Count {
		return Outcome{}, fmt.Errorf("there is no shard %d of %d: shards count from 1", shard.Index, shard.Count)
	}
	if archive == nil {
		return Outcome{}, errors.New("there is no archive: open one with store.Open")
	}
	ctx, release := host.Interruptible(ctx)
	defer release()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	p, err := newPlan(ctx, spec)
	if err != nil {
		return Outcome{}, err
	}
	r := &runner{plan: p}
	if r.stored, err = storedRuns(ctx, archive, p.filter(), p.Tags); err != nil {
		return Outcome{}, err
	}
	places := p.places(shard)
	r.bar = host.Progress(p.Experiment, int64(len(places)*p.cellsPerSample()))
	defer r.bar.Finish()

	r.saver = startSaver(archive, fail)
	defer r.saver.finish() // also when a user's generator panics
	parallel.For(len(places), func(i int) {
		if ctx.Err() == nil {
			if err := r.runSample(ctx, places[i]); err != nil {
				fail(err)
			}
		}
	})
	r.saver.finish()
	return Outcome{
		Experiment: p.Experiment, Computed: r.saver.saved, Reused: int(r.reused.Load()), Warnings: r.saver.warnings, filter: p.filter(),
	}, context.Cause(ctx)
}

func (p *plan) filter() store.Filter {
	f := store.Filter{Experiment: p.Experiment, Scenario: p.Scenario.name, N: p.N, Delta: p.Delta}
	for _, m := range p.methods {
		f.Methods = append(f.Methods, m.Name)
	}
	return f
}

// A place is a repetition, and the position of a size in the plan.
type place struct{ repetition, size int32 }

// places lists a shard's samples. Each size's repetitions are dealt out in turn, so that the shards take about equally long.
func (p *plan) places(shard Shard) (places []place) {
	for repetition := range p.Repetitions {
		for i := range p.sizes {
			if (i*p.Repetitions+repetition)%shard.Count == shard.Index-1 {
				places = append(places, place{int32(repetition), int32(i)})
			}
		}
	}
	return places
}

type runner struct {
	*plan
	stored idSet
	saver  *saver
	bar    host.Bar
	reused atomic.Int64

	// The sizes of a repetition follow one another, and share its sampler.
	lock       sync.Mutex
	latest     sampler
	latestSeed uint64
}

func (r *runner) samplerOf(seed uint64) sampler {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.latest == nil || r.latestSeed != seed {
		r.latest, r.latestSeed = r.repetition(seed), seed
	}
	return r.latest
}

// runSample computes the missing cells of one repetition at one size.
func (r *runner) runSample(ctx context.Context, where place) error {
	at, seed := r.sizes[where.size], r.dataSeed(int(where.repetition))
	draw := sync.OnceValues(func() (Sample, error) { return r.samplerOf(seed)(ctx, at) })
	run, err := r.inputs(at, int(where.repetition), draw)
	if err != nil {
		return err
	}
	for _, m := range r.methods {
		for _, delta := range r.Delta {
			run.Method, run.MethodVersion, run.Request.Delta = m.Name, m.Version, delta
			if err := r.runCell(ctx, m, run, draw); err != nil {
				return fmt.Errorf("%s at n = %d in repetition %d: %w", m, at.n, where.repetition, err)
			}
			r.bar.Add(1)
		}
	}
	return nil
}

// inputs returns what a sample's runs have in common. A built-in scenario needs no data for that.
func (r *runner) inputs(at size, repetition int, draw func() (Sample, error)) (run store.Run, err error) {
	seed := r.dataSeed(repetition)
	var sample Sample
	if r.model != nil {
		sample, run.M = Sample{Posterior: r.model.posterior, TrueMean: r.model.trueMean, HasTrueMean: true}, r.model.columns(at)
	} else if sample, err = draw(); err != nil {
		return run, err
	} else {
		run.Losses, run.M, run.Description = sample.Losses, sample.Losses.M(), sample.Losses.Description()
	}
	run.Experiment, run.Tags, run.HashOnly, run.N = r.Experiment, r.Tags, r.HashOnly, at.n
	run.Request = coinbet.Request{Posterior: sample.Posterior, Side: r.Side, Tuning: r.Tuning, Seed: pinned.Derive(seed, uint64(at.n), uint64(at.draws))}
	run.Scenario = &store.Scenario{
		Name: r.Scenario.name, Parameters: r.parameters, Seed: seed, Repetition: repetition, Regenerable: r.model != nil, Spec: r.text,
	}
	if sample.HasTrueMean {
		run.Scenario.TrueMean = &sample.TrueMean
	}
	if r.table != nil {
		run.Scenario.Sampled, run.Scenario.Source = true, r.table.losses
		if r.table.file != "" {
			run.File = filepath.Base(r.table.file)
		}
	}
	return run, nil
}

func (r *runner) runCell(ctx context.Context, m coinbet.Method, run store.Run, draw func() (Sample, error)) error {
	if done, err := r.stored.holds(run); done || err != nil {
		r.reused.Add(1)
		return err
	}
	sample, err := draw()
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		run.Result, err = m.BoundContext(ctx, sample.Losses, run.Request)
	}
	if err != nil {
		return err
	}
	if r.model != nil {
		run.Losses = nil // so that they are not held until the run is saved
	}
	run.Warnings = slices.DeleteFunc(slices.Concat(run.Warnings, r.warnings), func(w string) bool { return slices.Contains(r.granted, w) })
	r.saver.add(run)
	return nil
}
