// Package sweep runs scenario × methods × n × δ × repetitions (× draws) in parallel, into an archive.
//
// A cell's data and seed depend on the sweep's seed and on the cell alone. So all methods of a repetition
// see the same data, and a sweep that was interrupted, grown or split into shards computes only what is missing.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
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
	// HashOnly keeps a table's or a generator's losses out of the archive.
	HashOnly bool
}

// MaxCells is the most runs that one sweep may have, over all its shards.
const MaxCells = 10_000_000

// Cells checks the spec, and returns its number of runs.
func (s Spec) Cells() (int, error) {
	p, err := newPlan(context.Background(), s)
	if err != nil {
		return 0, err
	}
	return p.samples() * p.cellsPerSample(), nil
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

// A plan is a spec that is checked.
type plan struct {
	Spec
	source
	methods []coinbet.Method
	sizes   []size
	text    string
	// granted holds the warnings about assumptions that a built-in scenario is known to meet.
	granted []string
}

func newPlan(ctx context.Context, spec Spec) (*plan, error) {
	p := &plan{Spec: spec.filled()}
	switch {
	case len(p.N) == 0:
		return nil, errors.New(`the sweep has no sample sizes: set n, as in n = "2^1..2^10"`)
	case p.N[0] < 1:
		return nil, fmt.Errorf("n holds %d; sample sizes must be 1 or more", p.N[0])
	case len(p.Draws) > 0 && p.Draws[0] < 1:
		return nil, fmt.Errorf("draws holds %d; numbers of draws must be 1 or more", p.Draws[0])
	case p.Repetitions < 1:
		return nil, fmt.Errorf("repetitions is %d; it must be 1 or more", p.Repetitions)
	}
	draws := p.Draws
	if len(draws) == 0 {
		draws = []int{0}
	}
	var err error
	if p.source, err = p.Scenario.open(size{slices.Max(p.N), slices.Max(draws)}, p.dataSeed(0)); err != nil {
		return nil, err
	}
	if err := p.selectMethods(ctx); err != nil {
		return nil, err
	}
	if cells := float64(p.Repetitions) * float64(len(p.N)) * float64(len(draws)) * float64(p.cellsPerSample()); cells > MaxCells {
		return nil, fmt.Errorf("the sweep has %.0f runs (%d methods × %d n × %d δ × %d repetitions × %d numbers of draws), and the limit is %d: shorten a list, or split it into several sweeps",
			cells, len(p.methods), len(p.N), len(p.Delta), p.Repetitions, len(draws), MaxCells)
	}
	for _, n := range p.N {
		for _, count := range draws {
			p.sizes = append(p.sizes, size{n, count})
		}
	}
	p.text = p.String()
	return p, p.checkNames()
}

// checkNames asks the archive's own rules about the experiment, the scenario and the tags.
func (p *plan) checkNames() error {
	_, err := store.Summarize(store.Run{
		Experiment: p.Experiment, Tags: p.Tags, Scenario: &store.Scenario{Name: p.Scenario.name, Regenerable: true},
		Result: coinbet.Result{Method: p.methods[0].Name, N: 1, M: 1, Delta: 1, Request: coinbet.Request{Delta: 1}},
	})
	return err
}

// selectMethods decides once which methods hold, so that every cell has the same ones.
func (p *plan) selectMethods(ctx context.Context) error {
	sample, err := p.probe(ctx)
	if err != nil {
		return err
	}
	if len(p.Draws) > 0 && !sample.Posterior.Draws {
		return errors.New("the sweep sets draws, but the scenario's posterior is not coinbet.Draws")
	}
	if p.model != nil && !sample.Posterior.Draws {
		// A closed form warns only of what it must assume of its input.
		r, _ := coinbet.McAllester.Bound(sample.Losses, coinbet.Request{Delta: 1, Posterior: sample.Posterior}) // Select reports any error
		p.granted = r.Warnings
	}
	for _, delta := range p.Delta {
		req := coinbet.Request{Delta: delta, Posterior: sample.Posterior, Side: p.Side, Tuning: p.Tuning}
		if p.methods, err = methods.Select(p.Methods, sample.Losses, req); err != nil {
			return err
		}
	}
	return nil
}

// A sample is one repetition at one size. Each has a cell for every method and δ.
func (p *plan) samples() int        { return p.Repetitions * len(p.sizes) }
func (p *plan) cellsPerSample() int { return len(p.methods) * len(p.Delta) }

func (p *plan) dataSeed(repetition int) uint64 { return pinned.Derive(p.Seed, uint64(repetition)) }
