package sweep

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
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
	// These are set where a spec named a file: its path, the keys under [scenario], and what its readers told the author.
	path    string
	given   tomlTable
	notices []coinbet.Notice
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

// maxCopied is the most losses of a repetition's table, which is held in memory.
const maxCopied = 1 << 28

func (t *table) open(smallest, largest size) (source, error) {
	if t.losses == nil || t.losses.N() == 0 {
		return source{}, refuseScenario("the scenario has no losses")
	}
	if t.fault != nil {
		return source{}, t.fault
	}
	// The hash keeps the runs on an edited file apart from the older ones.
	src := source{parameters: fmt.Sprintf("table=%.8s", t.losses.Hash()), table: t}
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
		return source{}, beyond(largest.n, rows, "rows")
	case max(rows, largest.n) > maxCopied/m:
		return source{}, notice.Refuse("too-large-to-hold", "a sweep holds each repetition's table in memory, "+
			"and %d × %d losses are beyond the limit of 2^28", max(rows, largest.n), m)
	case largest.draws > m:
		return source{}, beyond(largest.draws, m, "columns")
	}
	whole := Sample{Losses: t.losses, Posterior: t.posterior}
	src.probe, src.facts = whole, describe(everyBit, whole) // without the true mean, which follows from the rest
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

func beyond(wanted, held int, what string) error {
	return notice.Refuse("beyond-the-table", "the sweep reaches %d %s, but the table has only %d", wanted, what, held)
}

// notes returns what a reader must know of a repetition's runs.
func (t *table) notes(repetition int) []coinbet.Notice {
	if t.resample {
		return []coinbet.Notice{notice.ForReader("resampled", "the rows were resampled from a table, "+
			"so this interval is for that table's own mean, and no certificate for new data")}
	} else if repetition > 0 {
		return []coinbet.Notice{notice.ForReader("shared-rows",
			"the repetitions were taken from one table, so their spread understates that of new data")}
	}
	return nil
}

// mean returns the posterior's empirical loss on the whole table, which every method reports alike.
func (t *table) mean() (float64, error) {
	request := coinbet.Request{Delta: 1, Posterior: t.posterior}
	r, err := coinbet.McAllester.Replay(context.Background(), coinbet.Result{Input: t.losses.Input(), Request: request})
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

// someDraws takes columns at random, so they are still independent draws, and no choice from a pool.
func someDraws(losses *coinbet.Losses, draws int, seed uint64) (*coinbet.Losses, error) {
	picked, err := losses.Select(rand.New(pinned.New(seed, 1)).Perm(losses.M())[:draws]...)
	if err != nil {
		return nil, err
	}
	d := picked.Description()
	d.Names, d.Pool, d.Picked = nil, 0, nil
	return picked.Described(d)
}

func described(values []float64, m int, d coinbet.Description) (*coinbet.Losses, error) {
	losses, err := coinbet.FromMatrix(len(values)/m, m, values)
	if err != nil {
		return nil, err
	}
	return losses.Described(d)
}
