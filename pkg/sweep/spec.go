// Package sweep runs scenario × methods × n × δ × repetitions (× draws) in parallel, into an archive.
//
// A cell's data and seed depend on the sweep's seed and on the cell alone. So all methods of a repetition
// see the same data, and a sweep that was interrupted, grown or split into shards computes only what is missing.
package sweep

import (
	"cmp"
	"context"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A Spec describes a sweep. Only Scenario and N are always required.
type Spec struct {
	// Experiment names the runs in the archive. It is the scenario's name if left out.
	Experiment string
	Scenario   Scenario
	// Methods holds names, or "all" for every method that holds. The default is coinbet or, for draws, dual-mc.
	Methods []string
	N       []int
	// Delta is 0.05 if left out.
	Delta []float64
	// Draws holds the numbers of posterior draws, for a scenario that draws.
	Draws []int
	// Repetitions is 1 if left out.
	Repetitions int
	Seed        uint64
	Side        coinbet.Side
	Tuning      coinbet.Tuning
	Tags        []string
	// Params and Metrics are given to every run, as store.Run describes.
	Params  map[string]string
	Metrics map[string]float64
	// HashOnly keeps a table's or a generator's losses out of the archive.
	HashOnly bool
	// KnownRange confirms that the losses' range was fixed in advance, as coinbet.Request describes.
	KnownRange bool
	// Force lets Metrics replace values in which the stored runs differ.
	Force bool
}

// maxRuns is the most runs that one sweep may have, over all its shards.
const maxRuns = 10_000_000

// Check returns the spec's number of runs, and what a sweep into the archive would say or refuse before the first.
// The archive may be nil.
func (s Spec) Check(ctx context.Context, archive *store.Store) (runs int, notices []coinbet.Notice, err error) {
	ctx, release := host.Attach(ctx)
	defer release()
	p, err := newPlan(ctx, s, archive)
	if err != nil {
		return 0, nil, s.worded(err)
	}
	return p.Repetitions * len(p.sizes) * p.cellsPerSample(), s.wordedOnce(p.otherVersions(), p.notices), nil
}

// filled returns the spec with its defaults, and its lists in order and without repeats.
func (s Spec) filled() Spec {
	s.Experiment = cmp.Or(s.Experiment, s.Scenario.name)
	s.Repetitions, s.Side = cmp.Or(s.Repetitions, 1), cmp.Or(s.Side, coinbet.Both)
	s.N, s.Draws, s.Delta = distinct(s.N), distinct(s.Draws), distinct(s.Delta)
	if len(s.Delta) == 0 {
		s.Delta = []float64{0.05}
	}
	return s
}

func distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
