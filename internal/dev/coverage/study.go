// Package coverage counts how often each method's interval misses a known true mean.
package coverage

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Setting is a source of data with a known true mean, and the methods that it tries.
type Setting struct {
	Group, Name string
	// Valid methods promise coverage here. Invalid ones must be caught, and Unpromising ones are only shown.
	Valid, Invalid, Unpromising []coinbet.Method
	// draw makes one repetition. A method misses it if it misses any of its looks.
	draw func(*pinned.Stream) ([]look, error)
}

// A look is one occasion on which an interval is computed.
type look struct {
	losses    *coinbet.Losses
	posterior coinbet.Posterior
	running   bool
	truth     float64
}

// requests are made on each repetition. Most bounds almost never miss at 0.05, so the large δ is the sharper test.
var requests = [...]coinbet.Request{{Delta: 0.05}, {Delta: 0.05, Side: coinbet.Upper}, {Delta: 0.5}}

// A Tally counts one method's misses in one setting, for each of the requests.
type Tally struct {
	Method      coinbet.Method
	Repetitions int
	Misses      [len(requests)]int
	// Delta is the probability that the method states.
	Delta [len(requests)]float64
}

// significance is the level of the one-sided binomial test.
const significance = 0.001

// exceeds reports whether a request's miss rate is significantly above its δ.
func (t Tally) exceeds(request int) bool {
	rate, err := classic.ClopperPearson(t.Misses[request], t.Repetitions, 2*significance)
	return err != nil || rate.Lower > t.Delta[request]
}

// An Outcome holds a setting's tallies.
type Outcome struct {
	Setting
	Tallies []Tally
}

// Run repeats the setting. The outcome does not depend on the number of threads.
func (s Setting) Run(repetitions int, seed uint64) (Outcome, error) {
	o := Outcome{Setting: s}
	for _, m := range slices.Concat(s.Valid, s.Unpromising, s.Invalid) {
		o.Tallies = append(o.Tallies, Tally{Method: m, Repetitions: repetitions})
	}
	var (
		lock    sync.Mutex
		failure error
	)
	parallel.For(repetitions, func(repetition int) {
		stream := pinned.New(pinned.Child(seed, uint64(repetition)))
		looks, err := s.draw(stream)
		for i := 0; i < len(o.Tallies) && err == nil; i++ {
			err = o.Tallies[i].add(looks, stream.Uint64(), &lock)
		}
		if err != nil {
			lock.Lock()
			defer lock.Unlock()
			failure = fmt.Errorf("%s, repetition %d: %w", s.Name, repetition, err)
		}
	})
	return o, failure
}

func (t *Tally) add(looks []look, seed uint64, lock *sync.Mutex) error {
	for i, req := range requests {
		req.Seed, req.Tuning.Resamples = seed, 999
		missed, delta, err := misses(t.Method, looks, req)
		if err != nil {
			return err
		}
		lock.Lock()
		if t.Delta[i] = delta; missed {
			t.Misses[i]++
		}
		lock.Unlock()
	}
	return nil
}

func misses(m coinbet.Method, looks []look, req coinbet.Request) (missed bool, delta float64, err error) {
	for _, l := range looks {
		req.Posterior, req.Running = l.posterior, l.running
		r, err := m.Bound(l.losses, req)
		if errors.Is(err, coinbet.ErrEmptyIntersection) {
			return true, req.Delta, nil
		}
		if delta = r.Delta; err != nil || !r.Contains(l.truth) {
			return true, delta, err
		}
	}
	return false, delta, nil
}

// Check returns an error if a valid method missed significantly too often, or an invalid one did not at δ = 0.05.
func (o Outcome) Check() error {
	var faults []error
	for _, t := range o.Tallies[:len(o.Valid)] {
		for i := range requests {
			if t.exceeds(i) {
				faults = append(faults, fmt.Errorf("%s: %s missed %d of %d times at δ = %g", o.Name, t.Method, t.Misses[i], t.Repetitions, t.Delta[i]))
			}
		}
	}
	for _, t := range o.Tallies[len(o.Tallies)-len(o.Invalid):] {
		if !t.exceeds(0) {
			faults = append(faults, fmt.Errorf("%s: %s went uncaught, with %d misses of %d", o.Name, t.Method, t.Misses[0], t.Repetitions))
		}
	}
	return errors.Join(faults...)
}
