// Package coverage counts how often each method's interval misses a known true mean.
package coverage

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// A Setting is a source of data with a known true mean. It tries every method that accepts those data.
type Setting struct {
	Group, Name string
	// Repetitions is the number that the full study makes.
	Repetitions int
	// Invalid lists bounds that the setting must catch.
	Invalid []Entrant
	// Contrast adds the Bayesian and asymptotic methods, which promise no coverage and are only shown.
	Contrast bool

	// only, if not nil, narrows the methods.
	only func(coinbet.Method) bool
	draw source
}

// A source makes one repetition. A method misses it if it misses any of its looks.
type source func(*pinned.Stream) ([]look, error)

// A look is one occasion on which an interval is computed.
type look struct {
	input     coinbet.Input
	posterior coinbet.Posterior
	running   bool
	truth     float64
}

// An Entrant is a method as a setting uses it.
type Entrant struct {
	coinbet.Method
	// misstate, if not nil, changes what the method is told.
	misstate func(look) look
}

func finiteSample(m coinbet.Method) bool {
	return m.Guarantee == coinbet.Anytime || m.Guarantee == coinbet.FixedN
}

// tallies returns an empty tally for each method of the registry that accepts a sample, and for each invalid bound.
func (s Setting) tallies(repetitions int) (tallies []Tally, err error) {
	looks, err := s.draw(pinned.New(0))
	if err != nil {
		return nil, err
	}
	for _, m := range methods.All() {
		wanted := (finiteSample(m) || s.Contrast) && !m.Special && (s.only == nil || s.only(m))
		if wanted && m.AppliesTo(looks[0].input, coinbet.Request{Delta: 0.05, Posterior: looks[0].posterior}) == nil {
			tallies = append(tallies, Tally{Entrant: Entrant{Method: m}, Repetitions: repetitions})
		}
	}
	for _, e := range s.Invalid {
		tallies = append(tallies, Tally{Entrant: e, Invalid: true, Repetitions: repetitions})
	}
	return tallies, nil
}

// requests are made on each repetition. Most bounds almost never miss at 0.05, so the large δ is the sharper test.
var requests = [...]coinbet.Request{{Delta: 0.05}, {Delta: 0.05, Side: coinbet.Upper}, {Delta: 0.5}}

// A Tally counts one method's misses in one setting, for each of the requests.
type Tally struct {
	Entrant
	Invalid     bool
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
	tallies, failure := s.tallies(repetitions)
	if failure != nil {
		return Outcome{}, failure
	}
	o := Outcome{Setting: s, Tallies: tallies}
	o.Repetitions = repetitions
	var lock sync.Mutex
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
		missed, delta, err := t.misses(looks, req)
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

func (e Entrant) misses(looks []look, req coinbet.Request) (missed bool, delta float64, err error) {
	for _, l := range looks {
		r, err := e.bound(l, req)
		if notice.Of(err).Code == "empty-intersection" {
			return true, req.Delta, nil
		}
		if delta = r.Delta; err != nil || !r.Contains(l.truth) {
			return true, delta, err
		}
	}
	return false, delta, nil
}

// bound goes past the guards for a misstated look, to show what they are there to prevent.
func (e Entrant) bound(l look, req coinbet.Request) (coinbet.Result, error) {
	if e.misstate != nil {
		l = e.misstate(l)
	}
	req.Posterior, req.Running, req.InOrder = l.posterior, l.running, true
	if e.misstate != nil {
		return e.Replay(context.Background(), coinbet.Result{Input: l.input, Request: req})
	}
	return e.BoundInput(context.Background(), l.input, req)
}

// Check returns an error if a valid method missed significantly too often, or an invalid one did not at δ = 0.05.
func (o Outcome) Check() error {
	var faults []error
	for _, t := range o.Tallies {
		if t.Invalid && !t.exceeds(0) {
			faults = append(faults, fmt.Errorf("%s, %s: %s went uncaught, with %d misses of %d",
				o.Group, o.Name, t.Name, t.Misses[0], t.Repetitions))
		}
		for i := range requests {
			if !t.Invalid && finiteSample(t.Method) && t.exceeds(i) {
				faults = append(faults, fmt.Errorf("%s, %s: %s missed %d of %d times at δ = %g",
					o.Group, o.Name, t.Name, t.Misses[i], t.Repetitions, t.Delta[i]))
			}
		}
	}
	return errors.Join(faults...)
}
