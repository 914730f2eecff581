package coverage

import (
	"errors"
	"fmt"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/classic"
)

// A Tally counts the misses of one method in one setting, or of one decision, for each request that is made of it.
type Tally struct {
	Name string
	// Invalid marks what the study must catch, and Contrast what promises no coverage.
	Invalid, Contrast bool
	Repetitions       int

	lock   sync.Mutex
	misses [len(requests)]int
	delta  [len(requests)]float64 // as the answers state it
}

func (t *Tally) add(request int, missed bool, delta float64) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.delta[request] = delta; missed {
		t.misses[request]++
	}
}

// significance is the level of the one-sided binomial test.
const significance = 0.001

// exceeds reports whether a request's miss rate is significantly above its δ.
func (t *Tally) exceeds(request int) bool {
	return must(classic.ClopperPearson(t.misses[request], t.Repetitions, 2*significance)).Lower > t.delta[request]
}

// check returns an error if what is valid missed significantly too often, or what is invalid did not at δ = 0.05.
func (t *Tally) check(where string) (fault error) {
	if t.Invalid && !t.exceeds(0) {
		return fmt.Errorf("%s: %s went uncaught, with %d misses of %d", where, t.Name, t.misses[0], t.Repetitions)
	}
	for i, misses := range t.misses {
		if !t.Invalid && !t.Contrast && t.exceeds(i) {
			fault = errors.Join(fault, fmt.Errorf("%s: %s missed %d of %d times at δ = %g",
				where, t.Name, misses, t.Repetitions, t.delta[i]))
		}
	}
	return fault
}

// repeat calls once with the seed of each repetition, on all cores. The counts do not depend on their number.
func repeat(name string, repetitions int, seed uint64, once func(seed uint64)) {
	parallel.For(repetitions, func(repetition int) {
		defer func() {
			if cause := recover(); cause != nil {
				panic(fmt.Sprintf("%s, repetition %d: %v", name, repetition, cause))
			}
		}()
		once(pinned.Child(seed, uint64(repetition)))
	})
}

// must ends the study at an error. The study makes all its own data, so any error is a fault of the program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
