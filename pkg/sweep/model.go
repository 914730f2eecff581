package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A model is a built-in scenario at given parameters.
type model struct {
	posterior coinbet.Posterior
	trueMean  float64
	// The hypotheses are thetas or, if that is nil, come from draw.
	thetas []float64
	draw   func(*pinned.Stream) float64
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

func openBuiltIn(s Scenario, largest size) (source, error) {
	kind, known := builtIns[s.name]
	if !known {
		return source{}, fmt.Errorf("there is no scenario %q; the built-in ones are %s, and a loss file is given by the key file", s.name, listKeys(builtIns))
	}
	parameters := maps.Clone(kind.defaults)
	for _, name := range slices.Sorted(maps.Keys(s.parameters)) {
		if _, known := parameters[name]; !known {
			return source{}, fmt.Errorf("the scenario %s has no parameter %q; it has %s", s.name, name, listKeys(kind.defaults))
		}
		parameters[name] = s.parameters[name] + 0 // −0 becomes 0
	}
	m, err := kind.build(parameters)
	if err == nil {
		err = m.check(largest)
	}
	if err != nil {
		return source{}, fmt.Errorf("in the scenario %s, %w", s.name, err)
	}
	probe := func(ctx context.Context) (Sample, error) { return m.sampler(0)(ctx, size{1, largest.draws}) }
	return source{repetition: m.sampler, probe: probe, parameters: spell(parameters), model: &m}, nil
}

func listKeys[V any](m map[string]V) string {
	if len(m) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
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
	}
	return nil
}

// sampler draws rows and hypotheses from two streams, so that a smaller table is a corner of a larger one.
func (m model) sampler(seed uint64) sampler {
	return func(ctx context.Context, at size) (Sample, error) {
		thetas, draws := slices.Clone(m.thetas), pinned.New(seed, 1)
		for range at.draws {
			thetas = append(thetas, m.draw(draws))
		}
		losses, err := m.table(ctx, seed, at.n, thetas)
		return Sample{Losses: losses, Posterior: m.posterior, TrueMean: m.trueMean, HasTrueMean: true}, err
	}
}

func (m model) table(ctx context.Context, seed uint64, n int, thetas []float64) (*coinbet.Losses, error) {
	width := len(thetas)
	fill := func(stream *pinned.Stream, block []float64) []float64 {
		for row := range slices.Chunk(block, width) {
			m.row(stream, thetas, row)
		}
		return block
	}
	if n*width <= maxHeld {
		return coinbet.FromMatrix(n, width, fill(pinned.New(seed), make([]float64, n*width)))
	}
	return coinbet.FromScanner(width, func(visit func([]float64) error) (err error) {
		stream, block := pinned.New(seed), make([]float64, maxHeld/width*width)
		for left := n * width; left > 0 && err == nil; left -= len(block) {
			if err = ctx.Err(); err == nil {
				err = visit(fill(stream, block[:min(left, len(block))]))
			}
		}
		return err
	})
}

// Regenerate returns the data of a stored run of a built-in scenario, which had n rows and m columns.
func Regenerate(stored store.Scenario, n, m int) (Sample, error) {
	s, at := Scenario{name: stored.Name}, size{n: n}
	for word := range strings.FieldsSeq(stored.Parameters) {
		name, text, _ := strings.Cut(word, "=")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return Sample{}, fmt.Errorf("the scenario's parameter %q is not name=number", word)
		}
		s = s.With(name, value)
	}
	if s.name == Gaussian.name {
		at.draws = m
	}
	src, err := openBuiltIn(s, at)
	if err != nil {
		return Sample{}, err
	}
	if columns := src.model.columns(at); columns != m {
		return Sample{}, fmt.Errorf("the scenario %s has %d hypotheses, not %d", s.name, columns, m)
	}
	return src.repetition(stored.Seed)(context.Background(), at)
}
