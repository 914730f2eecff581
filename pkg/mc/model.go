package mc

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Model is a posterior that can be sampled, with the data to judge its draws on.
// Its functions are called from several threads at once. The same seed gives the same draws at any thread count.
type Model struct {
	Sampler Sampler
	// KL is the divergence of the sampler's distribution from a prior that has not seen Data.
	KL float64
	// Data holds one slice for each example.
	Data [][]float64
	Loss Loss
	// Draws is how many times to sample.
	Draws int
}

const (
	maxKeptLosses  = 1 << 22 // above this, Bound takes the draws one at a time if the method can
	maxTableLosses = 1 << 30
	maxDraws       = 1 << 26
)

func (m Model) check() error {
	switch {
	case m.Sampler == nil || m.Loss == nil:
		return errors.New("a model needs a Sampler and a Loss")
	case len(m.Data) == 0:
		return errors.New("a model needs at least one example in Data")
	case m.Draws < 1 || m.Draws > maxDraws:
		return fmt.Errorf("a model's Draws is %d; it must lie between 1 and %d", m.Draws, maxDraws)
	}
	return nil
}

// Losses returns the table with one column for each draw.
func (m Model) Losses(seed uint64) (*coinbet.Losses, error) {
	ctx, cancel := host.Interruptible(context.Background())
	defer cancel()
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.table(ctx, seed, everyDraw(m.Draws))
}

func everyDraw(count int) []int {
	draws := make([]int, count)
	for j := range draws {
		draws[j] = j
	}
	return draws
}

func (m Model) table(ctx context.Context, seed uint64, draws []int) (*coinbet.Losses, error) {
	n := len(m.Data)
	if len(draws) > maxTableLosses/n {
		return nil, fmt.Errorf("%d examples × %d draws are too many losses for one table: Model.Bound with mc.Dual needs none", n, len(draws))
	}
	values := make([]float64, n*len(draws))
	err := m.evaluate(ctx, seed, draws, func(position int, losses []float64) error {
		for i, x := range losses {
			values[i*len(draws)+position] = x
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return coinbet.FromMatrix(n, len(draws), values)
}

// evaluate hands visit each draw's position in the list and its unchecked losses, in parallel.
func (m Model) evaluate(ctx context.Context, seed uint64, draws []int, visit func(position int, losses []float64) error) error {
	bar := host.Progress("draws", int64(len(draws)))
	defer bar.Finish()
	const batch = 32
	var failed atomic.Bool
	failures := make([]error, (len(draws)+batch-1)/batch)
	unset := slices.Repeat([]float64{math.NaN()}, len(m.Data))
	buffers := make(chan []float64, len(failures))
	parallel.For(len(failures), func(b int) {
		var losses []float64
		select {
		case losses = <-buffers:
		default:
			losses = make([]float64, len(m.Data))
		}
		defer func() { buffers <- losses }()
		if failed.Load() {
			return
		}
		source := new(rand.ChaCha8)
		for position := b * batch; position < min(len(draws), (b+1)*batch); position++ {
			if failures[b] = ctx.Err(); failures[b] == nil {
				source.Seed(drawSeed(seed, draws[position]))
				copy(losses, unset) // a loss that is left out must not pass for the last draw's
				m.Loss(m.Sampler(rand.New(source)), m.Data, losses)
				failures[b] = visit(position, losses)
			}
			if failures[b] != nil {
				failed.Store(true)
				return
			}
			bar.Add(1)
		}
	})
	if first := slices.IndexFunc(failures, func(err error) bool { return err != nil }); first >= 0 {
		return failures[first]
	}
	return nil
}

func drawSeed(seed uint64, draw int) (key [32]byte) {
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(draw))
	copy(key[16:], "posterior draw")
	return key
}
