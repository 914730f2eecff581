// Package coverage counts how often each method's interval misses a known true mean.
package coverage

import (
	"context"
	"errors"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// A Setting is a source of data with a known true mean. It tries every method that accepts those data.
type Setting struct {
	Name string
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
type source func(*pinned.Stream) []look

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
	misstate func(*coinbet.Result)
}

func finiteSample(m coinbet.Method) bool {
	return m.Guarantee == coinbet.Anytime || m.Guarantee == coinbet.FixedN
}

// requests are made on each repetition. Most bounds almost never miss at 0.05, so the large δ is the sharper test.
var requests = [...]coinbet.Request{{Delta: 0.05}, {Delta: 0.05, Side: coinbet.Upper}, {Delta: 0.5}}

// An Outcome holds a setting's tallies.
type Outcome struct {
	Setting
	Tallies []*Tally
}

// Run repeats the setting, for each method of the registry that accepts its data and for each invalid bound.
func (s Setting) Run(seed uint64) Outcome {
	var valid []Entrant
	sample := s.draw(pinned.New(0))[0]
	for _, m := range methods.All() {
		wanted := (finiteSample(m) || s.Contrast) && !m.Special && (s.only == nil || s.only(m))
		if wanted && m.AppliesTo(sample.input, coinbet.Request{Delta: 0.05, Posterior: sample.posterior}) == nil {
			valid = append(valid, Entrant{Method: m})
		}
	}
	entrants, o := slices.Concat(valid, s.Invalid), Outcome{Setting: s}
	for i, e := range entrants {
		t := &Tally{Name: e.Name, Invalid: i >= len(valid), Contrast: !finiteSample(e.Method), Repetitions: s.Repetitions}
		if o.Tallies = append(o.Tallies, t); t.Contrast {
			t.Name += " (" + string(e.Guarantee) + ")"
		}
	}
	repeat(s.Name, s.Repetitions, seed, func(seed uint64) {
		stream := pinned.New(seed)
		looks := s.draw(stream)
		for i, e := range entrants {
			methodSeed := stream.Uint64()
			for j, req := range requests {
				req.Seed, req.Tuning.Resamples = methodSeed, 999
				missed, delta := e.misses(looks, req)
				o.Tallies[i].add(j, missed, delta)
			}
		}
	})
	return o
}

func (e Entrant) misses(looks []look, req coinbet.Request) (missed bool, delta float64) {
	for _, l := range looks {
		r, err := e.bound(l, req)
		if notice.Of(err).Code == "empty-intersection" {
			return true, req.Delta
		}
		if delta = must(r, err).Delta; !r.Contains(l.truth) {
			return true, delta
		}
	}
	return false, delta
}

// bound goes past the guards for a misstated look, to show what they are there to prevent.
func (e Entrant) bound(l look, req coinbet.Request) (coinbet.Result, error) {
	req.Posterior, req.Running, req.InOrder = l.posterior, l.running, true
	if e.misstate == nil {
		return e.BoundInput(context.Background(), l.input, req)
	}
	claim := coinbet.Result{Input: l.input, Request: req}
	e.misstate(&claim)
	return e.Replay(context.Background(), claim)
}

// Check returns an error if a valid method missed significantly too often, or an invalid one did not at δ = 0.05.
func (o Outcome) Check(group string) (faults error) {
	for _, t := range o.Tallies {
		faults = errors.Join(faults, t.check(group+", "+o.Name))
	}
	return faults
}
