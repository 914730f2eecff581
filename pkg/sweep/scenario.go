package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Scenario is where a sweep's data come from: one of the built-in ones, or the result of Shuffled, Resampled or Func.
type Scenario struct {
	name string
	// parameters holds the settings that differ from a built-in scenario's defaults.
	parameters map[string]float64
	table      *table
	generate   Generator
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
	// and its prior is N(prior_mean = 0, prior_variance = 1).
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

// String returns the scenario's name.
func (s Scenario) String() string { return s.name }

// A Sample is the data of one repetition at one size.
type Sample struct {
	Losses *coinbet.Losses
	// Posterior may be fitted to the losses. It may be left out for one hypothesis.
	Posterior coinbet.Posterior
	// TrueMean is the posterior's expected loss, if HasTrueMean is set. Coverage needs it.
	TrueMean    float64
	HasTrueMean bool
}

// A Generator makes a sample of n rows and, unless draws is 0, of that many posterior draws.
// All its randomness must come from rng, which starts alike for every size of a repetition.
// Several goroutines call it at once.
type Generator func(rng *rand.Rand, n, draws int) (Sample, error)

// Func returns a scenario of the caller's own. The archive keeps each table that it generates.
func Func(name string, generate Generator) Scenario {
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
	// probe gives data on which to ask which methods hold.
	probe      func(ctx context.Context) (Sample, error)
	parameters string
	// model is nil unless the scenario is built in.
	model *model
	// table is nil unless the data are drawn from the user's losses.
	table *table
	// warnings are added to every run.
	warnings []string
}

// open checks the scenario for a grid whose largest n and draws are given.
func (s Scenario) open(largest size, firstSeed uint64) (source, error) {
	switch {
	case s.name == "":
		return source{}, errors.New("the sweep has no scenario, or one without a name: give one such as bernoulli (sweep.Bernoulli)")
	case s.table == nil && s.generate == nil:
		return openBuiltIn(s, largest)
	case builtIns[s.name].build != nil:
		return source{}, fmt.Errorf("%q is the name of a built-in scenario: give yours another", s.name)
	case len(s.parameters) > 0:
		return source{}, fmt.Errorf("the scenario %q is not built in, so it has no parameters", s.name)
	case s.table != nil:
		return s.table.open(largest)
	}
	probe := func(ctx context.Context) (Sample, error) { return s.generated(firstSeed)(ctx, largest) }
	return source{repetition: s.generated, probe: probe}, nil
}

func (s Scenario) generated(seed uint64) sampler {
	return func(_ context.Context, at size) (Sample, error) {
		sample, err := s.generate(rand.New(pinned.New(seed)), at.n, at.draws)
		switch {
		case err != nil:
			return Sample{}, fmt.Errorf("the scenario %q failed: %w", s.name, err)
		case sample.Losses == nil:
			return Sample{}, fmt.Errorf("the scenario %q gave no losses", s.name)
		case sample.Losses.N() != at.n || at.draws > 0 && sample.Losses.M() != at.draws:
			return Sample{}, fmt.Errorf("the scenario %q gave %s for n = %d and draws = %d", s.name, sample.Losses, at.n, at.draws)
		case sample.TrueMean != 0 && !sample.HasTrueMean:
			return Sample{}, fmt.Errorf("the scenario %q gave a TrueMean without setting HasTrueMean", s.name)
		}
		if low, high := sample.Losses.Description().Range.Ends(); sample.HasTrueMean && !(sample.TrueMean >= low && sample.TrueMean <= high) {
			return Sample{}, fmt.Errorf("the scenario %q gave the true mean %v for losses in [%v, %v]", s.name, sample.TrueMean, low, high)
		}
		return sample, nil
	}
}
