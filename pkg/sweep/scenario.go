package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"unicode"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Scenario is where a sweep's data come from: one of the built-in ones, or the result of Shuffled, Resampled,
// Passes or Func.
type Scenario struct {
	name string
	// parameters holds the settings that differ from a built-in scenario's defaults.
	parameters map[string]float64
	table      *table
	generate   func(rng *rand.Rand, n, draws int) (Sample, error)
	// label is the user's own name for a generator's version.
	label string
	// decoded says that the scenario came from TOML, so that messages name keys and not Go options.
	decoded bool
}

// The built-in scenarios, with the settings of Jang, Jun, Kuzborskij and Orabona (2023).
// An archive keeps only their seeds, from which every release draws the same data.
var (
	// Bernoulli has x ~ Bernoulli(p = 0.5), the loss xθ, and θ = 1 with probability prior = 0.8 or posterior = 0.9.
	Bernoulli = Scenario{name: "bernoulli"}
	// Binomial has x ~ N(0, 1), the loss (erf(xθ) + 1)/2, and θ = (k − trials/2)/4,
	// where k ~ Bin(trials = 6, prior = 0.7 or posterior = 0.8).
	Binomial = Scenario{name: "binomial"}
	// Gaussian has Binomial's x and loss. Its columns are draws of θ ~ N(mean = 0, variance = 0.25),
	// and its prior is N(prior_mean = 0, prior_variance = 1). With draw_every = B, a column is a pass with
	// a fresh draw every B rows. With draw_means = 1, the methods are given only each draw's mean loss.
	Gaussian = Scenario{name: "gaussian"}
	// Pi is the children's game: a loss of 1 is a hit, and the true mean is π/4.
	Pi = Scenario{name: "pi"}
)

// With returns a built-in scenario with one parameter changed.
func (s Scenario) With(parameter string, value float64) Scenario {
	changed := map[string]float64{}
	maps.Copy(changed, s.parameters)
	changed[parameter] = value
	s.parameters = changed
	return s
}

// Versioned names the version of a scenario from Func, in one word. Its generator is then called only at the sweep's
// own sizes, and at those that are stored under that word. Change the word when you edit the generator.
func (s Scenario) Versioned(label string) Scenario {
	s.label = label
	return s
}

// String returns the scenario's name.
func (s Scenario) String() string { return s.name }

// A Sample is the data of one repetition at one size.
type Sample struct {
	Losses *coinbet.Losses
	// Input, if set, stands in place of Losses. It is for mc.Passes and mc.BlockMeans.
	Input coinbet.Input
	// Posterior may be fitted to the losses. It may be left out for one hypothesis.
	Posterior coinbet.Posterior
	// TrueMean is the posterior's expected loss, if HasTrueMean is set. Coverage needs it.
	TrueMean    float64
	HasTrueMean bool
}

func (s Sample) input() coinbet.Input {
	if s.Input.M != 0 {
		return s.Input
	}
	return s.Losses.Input()
}

// Func returns a scenario of the caller's own. The archive keeps each table that it generates.
//
// The generator makes a sample of n rows and, unless draws is 0, of that many posterior draws. All its randomness must
// come from rng, which starts alike for every size of a repetition. Several goroutines call it at once.
//
// A sweep also calls the generator at n = 100 and n = 32, and takes what it gives there for the scenario's version,
// so that the runs of an edited generator are not averaged with older ones. An error or a panic there is ignored.
// Before it adds to a version, it calls the generator for the version's stored samples, which must not have changed.
func Func(name string, generate func(rng *rand.Rand, n, draws int) (Sample, error)) Scenario {
	if generate == nil {
		generate = func(*rand.Rand, int, int) (Sample, error) { return Sample{}, errors.New("the generator is nil") }
	}
	return Scenario{name: name, generate: generate}
}

// A size is one point of a sweep's grid. draws is 0 where the sweep has none.
type size struct{ n, draws int }

// A sampler gives one repetition's data at any size.
type sampler func(ctx context.Context, at size) (Sample, error)

// A source is a scenario whose settings are checked.
type source struct {
	repetition func(seed uint64) sampler
	// probe holds data on which to ask which methods hold.
	probe      Sample
	parameters string
	// facts describes what else the runs depend on, for the scenario's version.
	facts []string
	// model is nil unless the scenario is built in.
	model *model
	// table is nil unless the data are drawn from the user's losses.
	table *table
}

func refuseScenario(format string, args ...any) error {
	return notice.Refuse("wrong-scenario", format, args...)
}

// open checks the scenario for a grid whose extreme n and draws are given.
func (s Scenario) open(ctx context.Context, smallest, largest size, firstSeed uint64) (source, error) {
	switch {
	case s.name == "":
		return source{}, refuseScenario("the sweep has no scenario, or one without a name: " +
			"give one such as bernoulli (sweep.Bernoulli)")
	case s.label != "" && s.generate == nil:
		return source{}, refuseScenario("the scenario %q needs no Scenario.Versioned, which is for sweep.Func", s.name)
	case strings.ContainsFunc(s.label, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		return source{}, refuseScenario("Scenario.Versioned takes one word, not %q", s.label)
	case s.table == nil && s.generate == nil:
		return s.openBuiltIn(ctx, smallest, largest)
	case builtIns[s.name].build != nil:
		return source{}, refuseScenario("%q is the name of a built-in scenario: give yours another", s.name)
	case len(s.parameters) > 0:
		return source{}, refuseScenario("the scenario %q is not built in, so it has no parameters", s.name)
	case s.table != nil:
		return s.table.open(smallest, largest)
	}
	probe, err := s.generated(firstSeed)(ctx, largest)
	src := source{repetition: s.generated, probe: probe, facts: []string{"label=" + s.label}}
	if s.label == "" && err == nil {
		src.facts = s.probeFacts(ctx, largest.draws > 0)
	}
	return src, err
}

func (s Scenario) generated(seed uint64) sampler {
	return func(_ context.Context, at size) (Sample, error) {
		sample, err := s.generate(rand.New(pinned.New(seed)), at.n, at.draws)
		if err != nil {
			return Sample{}, fmt.Errorf("the scenario %q failed: %w", s.name, err)
		}
		if err := sample.check(at); err != nil {
			return Sample{}, notice.Refuse("wrong-sample", "the scenario %q gave %w", s.name, err)
		}
		sample.Losses = sample.input().Losses
		return sample, nil
	}
}

// check says what is wrong with a generator's sample.
func (s Sample) check(at size) error {
	in := s.input()
	low, high := in.Description.Range.Ends()
	switch {
	case in.Losses == nil:
		return errors.New("no losses")
	case s.Losses != nil && s.Input.M != 0:
		return errors.New("both Losses and Input: set one")
	case in.N != at.n || at.draws > 0 && in.M != at.draws:
		return fmt.Errorf("losses of %d examples × %d columns for n = %d and draws = %d", in.N, in.M, at.n, at.draws)
	case s.TrueMean != 0 && !s.HasTrueMean:
		return errors.New("a TrueMean without setting HasTrueMean")
	case s.HasTrueMean && !(s.TrueMean >= low && s.TrueMean <= high):
		return fmt.Errorf("the true mean %v for losses in [%v, %v]", s.TrueMean, low, high)
	}
	return nil
}
