package sweep

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
)

// A plan is a spec that is checked.
type plan struct {
	Spec
	source
	methods       []coinbet.Method
	sizes         []size
	text, version string
	// labels holds what the archive is told of every run.
	labels store.Run
	// notices holds what the spec earns by itself, whether or not any run is computed.
	notices []coinbet.Notice
	history history
}

var optionDraws = notice.Option{Go: "coinbet.Draws", Flag: "draws"}

// newPlan checks a spec by itself and, unless the archive is nil, against the stored runs.
func newPlan(ctx context.Context, spec Spec, archive *store.Store) (p *plan, err error) {
	p = &plan{Spec: spec.filled()}
	p.labels = store.Run{Experiment: p.Experiment, Tags: p.Tags, Params: p.Params, Metrics: p.Metrics, HashOnly: p.HashOnly}
	switch {
	case len(p.N) == 0:
		return nil, notice.Refuse("no-sizes", "the sweep has no sample sizes: set %s",
			notice.Option{Go: "Spec.N, for example to coinbet.PowersOfTwo(1, 10)", Flag: "n"})
	case p.N[0] < 1 || len(p.Draws) > 0 && p.Draws[0] < 1 || p.Repetitions < 1:
		return nil, notice.Refuse("wrong-value", "n is %v, draws %v and repetitions %d; each number must be 1 or more",
			p.N, p.Draws, p.Repetitions)
	}
	draws := p.Draws
	if len(draws) == 0 {
		draws = []int{0}
	}
	smallest, largest := size{p.N[0], draws[0]}, size{slices.Max(p.N), slices.Max(draws)}
	if p.source, err = p.Scenario.open(ctx, smallest, largest, p.dataSeed(0)); err != nil {
		return nil, err
	}
	p.labels.Scenario = &store.Scenario{Name: p.Scenario.name}
	if err := cmp.Or(p.labels.CheckLabels(), p.selectMethods(), p.checkLosses(ctx)); err != nil {
		return nil, err
	}
	runs := float64(p.Repetitions) * float64(len(p.N)) * float64(len(draws)) * float64(p.cellsPerSample())
	if runs > maxRuns {
		return nil, notice.Refuse("too-many-runs", "the sweep has %.0f runs (%d methods × %d n × %d δ × %d repetitions × "+
			"%d numbers of draws), and the limit is %d: shorten a list, or split it into several sweeps",
			runs, len(p.methods), len(p.N), len(p.Delta), p.Repetitions, len(draws), maxRuns)
	}
	for _, n := range p.N {
		for _, count := range draws {
			p.sizes = append(p.sizes, size{n, count})
		}
	}
	p.text = p.spelled(filepath.Base) // an archive is shared, so it holds no folder's name
	p.version = strings.Join(append([]string{fmt.Sprint("seed=", p.Seed)}, p.facts...), " ")
	if archive == nil {
		return p, nil
	}
	return p, p.readHistory(archive.WithContext(ctx))
}

func (p *plan) request(sample Sample, delta float64) coinbet.Request {
	return coinbet.Request{Delta: delta, Posterior: sample.Posterior, Side: p.Side, Tuning: p.Tuning, KnownRange: p.KnownRange}
}

// selectMethods decides once which methods hold, so that every cell has the same ones.
func (p *plan) selectMethods() (err error) {
	for _, delta := range p.Delta {
		if p.methods, err = methods.Select(p.Methods, p.probe.input(), p.request(p.probe, delta)); err != nil {
			return err
		}
	}
	if (len(p.Draws) > 0 || p.methods[0].Needs.Draws) && !p.probe.Posterior.Draws {
		return notice.Refuse("not-draws", "the sweep is over draws, but the scenario's columns are not said to be draws: "+
			"say so with %s", optionDraws)
	}
	p.notices = append(p.notices, methods.Unread(p.Tuning, p.methods)...)
	return nil
}

// checkLosses judges a user's table as a whole, and settles whether the archive keeps it, or a generator's largest.
func (p *plan) checkLosses(ctx context.Context) error {
	var paths []string
	if t := p.table; t != nil {
		p.notices = slices.Concat(p.notices, t.notices)
		if t.path != "" {
			paths = []string{t.path}
		}
		if guard := kindOf(p.probe).Guard; guard != nil {
			if err := guard(p.probe.Input); err != nil {
				return err
			}
		}
	}
	if p.model != nil || p.probe.Losses.Counts() != nil {
		return nil
	}
	ctx = host.With(ctx, host.Host{Warn: func(n notice.Notice) { p.notices = append(p.notices, n) }})
	return p.labels.ReadFrom(ctx, p.probe.Losses.Whole().N()*p.probe.Losses.M(), paths...)
}

// A sample is one repetition at one size. Each has a cell for every method and δ.
func (p *plan) cellsPerSample() int { return len(p.methods) * len(p.Delta) }

func (p *plan) dataSeed(repetition int) uint64 { return pinned.Child(p.Seed, uint64(repetition)) }
