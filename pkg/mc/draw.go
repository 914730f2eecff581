package mc

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// draws is the source whose column j holds the losses of draw j, unchecked.
func (m Model) draws(seed uint64) columnSource {
	return func(ctx context.Context, columns []int, visit func(int, []float64) error) error {
		threads := runtime.GOMAXPROCS(0)
		batch := max(1, min(32, len(columns)/(4*threads)))
		spare := make(chan []float64, threads)
		return untilFailure((len(columns)+batch-1)/batch, func(task int) error {
			var losses []float64
			select {
			case losses = <-spare:
			default:
				losses = make([]float64, len(m.Data))
			}
			source := new(rand.ChaCha8)
			for position := task * batch; position < min(len(columns), (task+1)*batch); position++ {
				if err := ctx.Err(); err != nil {
					return err
				}
				source.Seed(drawSeed(seed, columns[position]))
				m.score(rand.New(source), m.Data, losses)
				if err := visit(position, losses); err != nil {
					return err
				}
			}
			select {
			case spare <- losses:
			default:
			}
			return nil
		})
	}
}

// passes is the source whose column j holds the losses of pass j, unchecked. The threads share each pass.
func (m Model) passes(seed uint64) columnSource {
	return func(ctx context.Context, columns []int, visit func(int, []float64) error) error {
		n, every := len(m.Data), m.DrawEvery
		rows := max(1, 256/every) * every // the blocks of so many rows take their draws from one generator
		losses := make([]float64, n)
		for position, pass := range columns {
			err := untilFailure((n+rows-1)/rows, func(task int) error {
				rng := rand.New(rand.NewChaCha8(blockSeed(seed, pass, task)))
				for start := task * rows; start < min(n, (task+1)*rows) && ctx.Err() == nil; start += every {
					end := min(n, start+every)
					m.score(rng, m.Data[start:end:end], losses[start:end:end])
				}
				return ctx.Err()
			})
			if err == nil {
				err = visit(position, losses)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// score makes one draw, and finds its losses on the data.
func (m Model) score(rng *rand.Rand, data [][]float64, losses []float64) {
	for i := range losses {
		losses[i] = math.NaN() // a loss that is left out must not pass for the last draw's
	}
	m.Loss(m.Sampler(rng), data, losses)
}

// untilFailure runs tasks that call the user's functions, in parallel, and starts no more once one has failed.
func untilFailure(count int, task func(i int) error) error {
	var failed atomic.Bool
	failures := make([]error, count)
	parallel.ForUserCode(count, func(i int) {
		if failed.Load() {
			return
		}
		if failures[i] = task(i); failures[i] != nil {
			failed.Store(true)
		}
	})
	return cmp.Or(failures...)
}

func drawSeed(seed uint64, draw int) (key [32]byte) {
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(draw))
	copy(key[16:], "posterior draw")
	return key
}

func blockSeed(seed uint64, pass, task int) (key [32]byte) {
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(pass))
	binary.LittleEndian.PutUint64(key[16:], uint64(task))
	copy(key[24:], "blocks")
	return key
}
