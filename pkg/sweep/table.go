package sweep

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A table is a scenario on the user's own losses.
type table struct {
	losses    *coinbet.Losses
	posterior coinbet.Posterior
	resample  bool
	// These are set for passes and block means. examples is 0 where the sweep's n gives it.
	layout   layout
	examples int
	fault    error
	// These are set where a spec named a file: its path, the keys under [scenario], and how it was read.
	file     string
	keys     tomlTable
	reading  coinbet.Facts
	warnings []string
}

// Shuffled returns a scenario whose repetitions each take the first n rows of a table in another
// random order. Every interval is a certificate for the user's own data. The true mean is unknown.
// If the columns are draws and the sweep sets Draws, each repetition takes that many of them at random.
func Shuffled(name string, losses *coinbet.Losses, posterior coinbet.Posterior) Scenario {
	return Scenario{name: name, table: &table{losses: losses, posterior: posterior}}
}

// Resampled is like Shuffled, but draws rows with replacement. The table is then the population: its
// mean is the true mean, n may exceed its rows, and the intervals say nothing about data beyond it.
func Resampled(name string, losses *coinbet.Losses, posterior coinbet.Posterior) Scenario {
	return Scenario{name: name, table: &table{losses: losses, posterior: posterior, resample: true}}
}

// These follow the table's hash in a scenario's parameters. Archives rely on them, and on the order in which a seed draws.
const (
	resampledRows = " rows=resample"
	randomColumns = " columns=random"
)

// Redraw returns the data of a stored run of Shuffled, Resampled or Passes, given the table that they were drawn from.
func Redraw(run store.Run, from *coinbet.Losses) (Sample, error) {
	if run.Scenario == nil || !run.Scenario.Sampled || from == nil {
		return Sample{}, errors.New("redrawing needs a run whose scenario drew from a table, and that table")
	}
	losses, err := from.Described(run.Description)
	if err != nil {
		return Sample{}, err
	}
	stored, at := run.Scenario.Parameters, size{n: run.N}
	if strings.Contains(stored, randomColumns) {
		at.draws = run.M
	}
	t := &table{losses: losses, posterior: run.Request.Posterior, resample: strings.Contains(stored, resampledRows)}
	if run.Kind != coinbet.TableInput.Name {
		t.layout, t.fault = layoutOf(run.Input)
	}
	src, err := t.open(at, at)
	if err != nil {
		return Sample{}, err
	}
	if src.parameters != stored {
		return Sample{}, fmt.Errorf("the run was drawn with %s, but the table has %s", stored, src.parameters)
	}
	sample, err := src.repetition(run.Scenario.Seed)(context.Background(), at)
	if err != nil || sample.Losses.Whole() == sample.Losses {
		return sample, err
	}
	values, err := valuesOf(sample.Losses) // a copy, which does not keep the whole shuffled table alive
	if err == nil {
		sample.Losses, err = described(values, sample.Losses.M(), run.Description)
	}
	return sample, err
}

// maxCopied is the most losses of a repetition's table, which is held in memory.
const maxCopied = 1 << 28

func (t *table) open(smallest, largest size) (source, error) {
	if t.losses == nil || t.losses.N() == 0 {
		return source{}, errors.New("the scenario has no losses")
	}
	if t.fault != nil {
		return source{}, t.fault
	}
	// The hash keeps the runs on an edited file apart from the older ones.
	src := source{parameters: fmt.Sprintf("table=%.8s", t.losses.Hash()), table: t, warnings: t.warnings}
	if t.resample {
		src.parameters += resampledRows
	}
	if largest.draws > 0 {
		src.parameters += randomColumns
	}
	if t.layout != (layout{}) {
		return t.openPasses(src, smallest, largest)
	}
	return t.openRows(src, largest)
}

func (t *table) openRows(src source, largest size) (source, error) {
	rows, m := t.losses.N(), t.losses.M()
	switch {
	case !t.resample && largest.n > rows:
		return source{}, fmt.Errorf("the sweep reaches n = %d, but the table has only %d rows", largest.n, rows)
	case max(rows, largest.n) > maxCopied/m:
		return source{}, fmt.Errorf("a sweep holds each repetition's table in memory, "+
			"and %d × %d losses are beyond the limit of 2^28", max(rows, largest.n), m)
	case largest.draws > 0 && !t.posterior.Draws:
		return source{}, errors.New("the sweep sets draws, but the table's columns are not said to be draws: " +
			"say so with coinbet.Draws")
	case largest.draws > m:
		return source{}, fmt.Errorf("the sweep reaches %d draws, but the table has only %d columns", largest.draws, m)
	}
	whole := Sample{Losses: t.losses, Posterior: t.posterior}
	src.probe = func(context.Context) (Sample, error) { return whole, nil }
	src.facts = constantFacts(describe(everyBit, whole)) // without the true mean, which follows from the rest
	src.exhausted = !t.resample && largest.n == rows && (largest.draws == 0 || largest.draws == m)
	order := t.losses.Shuffled
	if t.resample {
		values, err := valuesOf(t.losses)
		if err == nil && !t.posterior.Draws {
			whole.TrueMean, err = t.mean()
			whole.HasTrueMean = true
		}
		if err != nil {
			return source{}, err
		}
		order = func(seed uint64) (*coinbet.Losses, error) { return t.resampled(values, largest.n, seed) }
		src.warnings = append(slices.Clip(t.warnings), "the rows were resampled from a table, "+
			"so this interval is for that table's own mean, and no certificate for new data")
	}
	src.repetition = func(seed uint64) sampler {
		ordered := sync.OnceValues(func() (*coinbet.Losses, error) { return order(seed) })
		return func(_ context.Context, at size) (Sample, error) {
			losses, err := ordered()
			if err == nil {
				losses, err = losses.Head(at.n)
			}
			if err == nil && at.draws > 0 {
				losses, err = someDraws(losses, at.draws, seed)
			}
			sample := whole
			sample.Losses = losses
			return sample, err
		}
	}
	return src, nil
}

// mean returns the posterior's empirical loss on the whole table, which every method reports alike.
func (t *table) mean() (float64, error) {
	r, err := coinbet.McAllester.Bound(t.losses, coinbet.Request{Delta: 1, Posterior: t.posterior})
	return r.Empirical, err
}

func valuesOf(losses *coinbet.Losses) (values []float64, err error) {
	err = losses.Scan(func(rows []float64) error {
		values = append(values, rows...)
		return nil
	})
	return values, err
}

func (t *table) resampled(values []float64, n int, seed uint64) (*coinbet.Losses, error) {
	m, stream := t.losses.M(), pinned.New(seed)
	drawn := make([]float64, 0, n*m)
	for range n {
		drawn = append(drawn, values[m*stream.Index(t.losses.N()):][:m]...)
	}
	return described(drawn, m, t.losses.Description())
}

// someDraws takes columns at random, so unlike Select it leaves them independent draws.
func someDraws(losses *coinbet.Losses, draws int, seed uint64) (*coinbet.Losses, error) {
	columns := rand.New(pinned.New(seed, 1)).Perm(losses.M())[:draws]
	var values []float64
	err := losses.Scan(func(rows []float64) error {
		for row := range slices.Chunk(rows, losses.M()) {
			for _, j := range columns {
				values = append(values, row[j])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	d := losses.Description()
	return described(values, draws, coinbet.Description{Range: d.Range, Target: d.Target})
}

func described(values []float64, m int, d coinbet.Description) (*coinbet.Losses, error) {
	losses, err := coinbet.FromMatrix(len(values)/m, m, values)
	if err != nil {
		return nil, err
	}
	return losses.Described(d)
}
