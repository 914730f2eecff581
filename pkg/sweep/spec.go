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
	"strings"

	"github.com/coinbet/coinbet/internal/host"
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
	// Params and Metrics are given to every run, as store.Run describes.
	Params  map[string]string
	Metrics map[string]float64
	// HashOnly keeps a table's or a generator's losses out of the archive.
	HashOnly bool
}

// MaxCells is the most runs that one sweep may have, over all its shards.
const MaxCells = 10_000_000

// Cells checks the spec, and returns its number of runs.
func (s Spec) Cells() (int, error) {
	ctx, release := host.Attach(context.Background())
	defer release()
	p, err := newPlan(ctx, s)
	if err != nil {
		return 0, err
	}
	return p.samples() * p.cellsPerSample(), nil
}

// Warnings checks the spec, and returns what a sweep into the archive would warn of before its first run.
// The archive may be nil.
func (s Spec) Warnings(archive *store.Store) ([]string, error) {
	ctx, release := host.Attach(context.Background())
	defer release()
	p, err := newPlan(ctx, s)
	if err != nil {
		return nil, err
	}
	h := &history{}
	if archive != nil {
		if h, err = p.readHistory(ctx, archive); err != nil {
			return nil, err
		}
	}
	return p.rewordedOnce(slices.Concat(h.warnings(p), p.notices())), nil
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
	version string
}

func newPlan(ctx context.Context, spec Spec) (*plan, error) {
	p := &plan{Spec: spec.filled()}
	if err := cmp.Or(p.checkGrid(), (store.Run{Params: p.Params, Metrics: p.Metrics}).CheckLabels()); err != nil {
		return nil, err
	}
	if err := p.prepare(ctx); err != nil {
		return nil, p.reworded(err)
	}
	return p, nil
}

func (p *plan) checkGrid() error {
	switch {
	case len(p.N) == 0 && p.Scenario.decoded:
		return errors.New(`the sweep has no sample sizes: set n, as in n = "2^1..2^10"`)
	case len(p.N) == 0:
		return errors.New("the sweep has no sample sizes: set Spec.N, for example to coinbet.PowersOfTwo(1, 10)")
	case p.N[0] < 1:
		return fmt.Errorf("n holds %d; sample sizes must be 1 or more", p.N[0])
	case len(p.Draws) > 0 && p.Draws[0] < 1:
		return fmt.Errorf("draws holds %d; numbers of draws must be 1 or more", p.Draws[0])
	case p.Repetitions < 1:
		return fmt.Errorf("repetitions is %d; it must be 1 or more", p.Repetitions)
	}
	return nil
}

// prepare opens the scenario, and works out the methods, the sizes and the version.
func (p *plan) prepare(ctx context.Context) (err error) {
	draws := p.Draws
	if len(draws) == 0 {
		draws = []int{0}
	}
	smallest, largest := size{p.N[0], draws[0]}, size{slices.Max(p.N), slices.Max(draws)}
	if p.source, err = p.Scenario.open(smallest, largest, p.dataSeed(0)); err != nil {
		return err
	}
	if err := p.selectMethods(ctx); err != nil {
		return err
	}
	cells := float64(p.Repetitions) * float64(len(p.N)) * float64(len(draws)) * float64(p.cellsPerSample())
	if cells > MaxCells {
		return fmt.Errorf("the sweep has %.0f runs (%d methods × %d n × %d δ × %d repetitions × %d numbers of draws), "+
			"and the limit is %d: shorten a list, or split it into several sweeps",
			cells, len(p.methods), len(p.N), len(p.Delta), p.Repetitions, len(draws), MaxCells)
	}
	for _, n := range p.N {
		for _, count := range draws {
			p.sizes = append(p.sizes, size{n, count})
		}
	}
	p.text = p.String()
	p.version = strings.Join(append([]string{fmt.Sprint("seed=", p.Seed)}, p.facts(ctx)...), " ")
	return p.checkNames()
}

// notices returns the warnings that the spec earns by itself, whether or not any run is computed.
func (p *plan) notices() []string {
	notices := slices.Clone(p.warnings)
	if p.table != nil && !p.HashOnly && !keepable(p.table.losses) {
		notices = append(notices, oversizedWarning(p.table.losses, cmp.Or(p.table.file, "the same table")))
	}
	if p.exhausted && p.Repetitions > 1 {
		notices = append(notices, "at its largest size the sweep takes the whole table, "+
			"so the repetitions there have the same data, and their spread says nothing about new data")
	}
	for _, option := range methods.Options() {
		reads := func(m coinbet.Method) bool { return slices.Contains(m.Options, option) }
		if p.Tuning.Get(option.Name) != 0 && !slices.ContainsFunc(p.methods, reads) {
			notices = append(notices, fmt.Sprintf("none of the sweep's methods reads the option %s", option.Name))
		}
	}
	return notices
}

// checkNames asks the archive's own rules about the experiment, the scenario and the tags.
func (p *plan) checkNames() error {
	return store.Run{Experiment: p.Experiment, Tags: p.Tags, Scenario: &store.Scenario{Name: p.Scenario.name}}.CheckLabels()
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
	for _, delta := range p.Delta {
		req := coinbet.Request{Delta: delta, Posterior: sample.Posterior, Side: p.Side, Tuning: p.Tuning}
		if p.methods, err = methods.Select(p.Methods, sample.input(), req); err != nil {
			return err
		}
	}
	if p.methods[0].Needs.Draws && !sample.Posterior.Draws {
		return errors.New("the scenario gives draws, so its Sample.Posterior must be coinbet.Draws")
	}
	return nil
}

// A sample is one repetition at one size. Each has a cell for every method and δ.
func (p *plan) samples() int        { return p.Repetitions * len(p.sizes) }
func (p *plan) cellsPerSample() int { return len(p.methods) * len(p.Delta) }

func (p *plan) dataSeed(repetition int) uint64 { return pinned.Child(p.Seed, uint64(repetition)) }
