package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A model is a built-in scenario at given parameters.
type model struct {
	posterior coinbet.Posterior
	trueMean  float64
	// The hypotheses are thetas or, if that is nil, come from draw.
	thetas []float64
	draw   func(*pinned.Stream) float64
	layout layout
	// row draws one example, and sets each hypothesis's loss on it.
	row func(stream *pinned.Stream, thetas, losses []float64)
}

// Limits on one table of a built-in scenario.
const (
	maxDraws     = 1 << 20
	maxGenerated = 10_000_000_000
	// maxHeld is the most losses that are held in memory. A larger table is drawn again for each pass.
	maxHeld = 1 << 22
)

// build returns the model of a built-in scenario, for a grid whose extreme n and draws are given.
func (s Scenario) build(smallest, largest size) (model, error) {
	kind, known := builtIns[s.name]
	if !known {
		return model{}, refuseScenario("there is no scenario %q; the built-in ones are %s, "+
			"and a loss file is given by the key file", s.name, strings.Join(slices.Sorted(maps.Keys(builtIns)), ", "))
	}
	names := append(slices.Sorted(maps.Keys(kind.defaults)), kind.optional...)
	for name := range s.parameters {
		if !slices.Contains(names, name) {
			return model{}, refuseScenario("the scenario %s has no parameter %q; it has %s",
				s.name, name, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	m, err := kind.build(s.filled())
	if err == nil {
		err = cmp.Or(m.check(smallest), m.check(largest))
	}
	if err != nil {
		return model{}, refuseScenario("in the scenario %s, %w", s.name, err)
	}
	return m, nil
}

func (s Scenario) openBuiltIn(ctx context.Context, smallest, largest size) (source, error) {
	m, err := s.build(smallest, largest)
	if err != nil {
		return source{}, err
	}
	probe, err := m.sampler(0)(ctx, size{max(1, m.layout.every), largest.draws})
	return source{repetition: m.sampler, probe: probe, parameters: spell(s.filled()), model: &m}, err
}

// spell gives parameters their one canonical spelling, such as "p=0.5 posterior=0.9 prior=0.8".
func spell(parameters map[string]float64) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		words = append(words, name+"="+strconv.FormatFloat(parameters[name], 'g', -1, 64))
	}
	return strings.Join(words, " ")
}

func (m model) columns(at size) int { return len(m.thetas) + at.draws }

func (m model) check(at size) error {
	switch {
	case m.draw == nil && at.draws != 0:
		return errors.New("the posterior is finite, so there are no draws: leave draws out")
	case m.draw != nil && (at.draws < 1 || at.draws > maxDraws):
		return fmt.Errorf("the columns are draws from the posterior: set draws, from 1 to %d", maxDraws)
	case at.n < 1 || at.n > maxGenerated/m.columns(at):
		return fmt.Errorf("a table of %d × %d losses is beyond the limit of 1e10: use a smaller n", at.n, m.columns(at))
	case at.n < m.layout.every:
		return fmt.Errorf("%s is %d, so n must be at least that, not %d", drawEvery, m.layout.every, at.n)
	case m.layout.means && at.draws*m.layout.blocks(at.n) > maxCopied:
		return fmt.Errorf("%d passes of %d means are beyond the limit of 2^28", at.draws, m.layout.blocks(at.n))
	}
	return nil
}

// outline returns a sample without its losses.
func (m model) outline(at size) Sample {
	in := coinbet.Input{Kind: coinbet.TableInput.Name, N: at.n, M: m.columns(at)}
	return Sample{Input: in, Posterior: m.posterior, TrueMean: m.trueMean, HasTrueMean: true}
}

func (m model) sampler(seed uint64) sampler {
	return func(ctx context.Context, at size) (Sample, error) {
		generate := m.table
		if m.layout.means {
			generate = m.blockMeans
		}
		losses, err := generate(ctx, seed, at)
		sample := Sample{Losses: losses, Posterior: m.posterior, TrueMean: m.trueMean, HasTrueMean: true}
		return m.layout.sample(sample, at.n), err
	}
}

// rows returns a function that fills in one row after another. Examples and hypotheses come from separate
// streams, and so do the passes, so that a smaller table is a corner of a larger one.
func (m model) rows(seed uint64, draws int) func(row []float64) {
	examples, thetas := pinned.New(seed), slices.Clone(m.thetas)
	if m.layout.every == 0 {
		stream := pinned.New(seed, 1)
		for range draws {
			thetas = append(thetas, m.draw(stream))
		}
		return func(row []float64) { m.row(examples, thetas, row) }
	}
	passes, filled := make([]*pinned.Stream, draws), 0
	for j := range passes {
		passes[j] = pinned.New(seed, 2, uint64(j))
	}
	thetas = make([]float64, draws)
	return func(row []float64) {
		if filled%m.layout.every == 0 {
			for j, stream := range passes {
				thetas[j] = m.draw(stream)
			}
		}
		filled++
		m.row(examples, thetas, row)
	}
}

func (m model) table(ctx context.Context, seed uint64, at size) (*coinbet.Losses, error) {
	n, width := at.n, m.columns(at)
	fill := func(next func([]float64), block []float64) []float64 {
		for row := range slices.Chunk(block, width) {
			next(row)
		}
		return block
	}
	if n*width <= maxHeld {
		return coinbet.FromMatrix(n, width, fill(m.rows(seed, at.draws), make([]float64, n*width)))
	}
	return coinbet.FromScanner(width, func(visit func([]float64) error) (err error) {
		next, block := m.rows(seed, at.draws), make([]float64, maxHeld/width*width)
		for left := n * width; left > 0 && err == nil; left -= len(block) {
			if err = ctx.Err(); err == nil {
				err = visit(fill(next, block[:min(left, len(block))]))
			}
		}
		return err
	})
}

// blockMeans returns each draw's mean loss in the table of the same seed, pass after pass.
func (m model) blockMeans(ctx context.Context, seed uint64, at size) (*coinbet.Losses, error) {
	every, blocks := cmp.Or(m.layout.every, at.n), m.layout.blocks(at.n)
	next, row, means := m.rows(seed, at.draws), make([]float64, at.draws), make([]float64, at.draws*blocks)
	for i := range at.n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		next(row)
		for j, loss := range row {
			means[j*blocks+i/every] += loss
		}
	}
	for k := range means {
		means[k] /= float64(min(every, at.n-k%blocks*every))
	}
	return coinbet.FromMatrix(len(means), 1, means)
}
