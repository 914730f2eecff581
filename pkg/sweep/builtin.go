package sweep

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// A builtIn is a scenario that archives name in place of its data. Its rows, its posterior
// and its list of defaults must therefore never change. A run's id covers the posterior,
// which must also have the same bits on every processor.
type builtIn struct {
	defaults map[string]float64
	// optional lists the parameters that are stored only where they are not 0.
	optional []string
	build    func(parameters map[string]float64) (model, error)
}

var builtIns = map[string]builtIn{
	Bernoulli.name: {build: bernoulli, defaults: map[string]float64{"p": 0.5, "prior": 0.8, "posterior": 0.9}},
	Binomial.name:  {build: binomial, defaults: map[string]float64{"trials": 6, "prior": 0.7, "posterior": 0.8}},
	Gaussian.name: {
		build: gaussian, defaults: map[string]float64{"mean": 0, "variance": 0.25, "prior_mean": 0, "prior_variance": 1},
		optional: []string{drawEvery, drawMeans},
	},
	Pi.name: {build: game, defaults: map[string]float64{}},
}

// filled returns a built-in scenario's parameters with its defaults, as they are stored.
func (s Scenario) filled() map[string]float64 {
	b, parameters := builtIns[s.name], map[string]float64{}
	maps.Copy(parameters, b.defaults)
	for name, value := range s.parameters {
		if value != 0 || !slices.Contains(b.optional, name) {
			parameters[name] = value + 0 // −0 becomes 0
		}
	}
	return parameters
}

func bernoulli(parameters map[string]float64) (model, error) {
	p := parameters["p"]
	if !(p >= 0 && p <= 1) {
		return model{}, fmt.Errorf("p is %v; it must lie in [0, 1]", p)
	}
	posterior, err := binomialPosterior(1, parameters)
	return model{
		posterior: posterior, trueMean: p * parameters["posterior"], thetas: []float64{0, 1},
		row: func(stream *pinned.Stream, thetas, losses []float64) {
			x := indicator(stream.Uniform() < p)
			for j, theta := range thetas {
				losses[j] = x * theta
			}
		},
	}, err
}

const maxTrials = 256

func binomial(parameters map[string]float64) (model, error) {
	trials := parameters["trials"]
	if !(trials >= 1 && trials <= maxTrials) || trials != math.Trunc(trials) {
		return model{}, fmt.Errorf("trials is %v; it must be a whole number from 1 to %d", trials, maxTrials)
	}
	posterior, err := binomialPosterior(int(trials), parameters)
	m := model{posterior: posterior, trueMean: 0.5, row: erfRow}
	for k := 0.0; k <= trials; k++ {
		m.thetas = append(m.thetas, (k-trials/2)/4)
	}
	return m, err
}

func gaussian(parameters map[string]float64) (model, error) {
	mean, variance := parameters["mean"], parameters["variance"]
	kl, err := mc.GaussianKL(mean, variance, parameters["prior_mean"], parameters["prior_variance"])
	if err != nil {
		return model{}, errors.New("the means must be finite, and the variances positive and finite")
	}
	every, means := parameters[drawEvery], parameters[drawMeans]
	if !(every >= 0 && every <= maxGenerated) || every != math.Trunc(every) || means != 0 && means != 1 {
		return model{}, fmt.Errorf("%s must be a whole number of rows, and %s 0 or 1", drawEvery, drawMeans)
	}
	const grain = 1 << 30 // rounding KL up to this hides the last bits of a logarithm
	return model{
		posterior: coinbet.Draws(math.Ceil(kl*grain) / grain), trueMean: 0.5, row: erfRow,
		layout: layout{every: int(every), means: means == 1},
		draw:   func(stream *pinned.Stream) float64 { return mean + float64(math.Sqrt(variance)*stream.Normal()) },
	}, nil
}

func game(map[string]float64) (model, error) {
	return model{
		trueMean: math.Pi / 4, thetas: []float64{0},
		row: func(stream *pinned.Stream, _, losses []float64) {
			_, _, hit := stream.Pebble()
			losses[0] = indicator(hit)
		},
	}, nil
}

// erfRow has a mean of ½ for every θ, since x is symmetric.
func erfRow(stream *pinned.Stream, thetas, losses []float64) {
	x := stream.Normal()
	for j, theta := range thetas {
		losses[j] = (math.Erf(x*theta) + 1) / 2
	}
}

func indicator(event bool) float64 {
	if event {
		return 1
	}
	return 0
}

func binomialPosterior(trials int, parameters map[string]float64) (coinbet.Posterior, error) {
	prior, posterior := parameters["prior"], parameters["posterior"]
	if !(prior > 0 && prior < 1 && posterior >= 0 && posterior <= 1) {
		return coinbet.Posterior{}, fmt.Errorf("prior is %v and posterior is %v; "+
			"they are probabilities, in (0, 1) and in [0, 1]", prior, posterior)
	}
	return coinbet.WithPrior(binomialWeights(trials, posterior), binomialWeights(trials, prior)), nil
}

// binomialWeights uses only products, which every processor rounds alike.
func binomialWeights(trials int, p float64) []float64 {
	weights := make([]float64, trials+1)
	for k := range weights {
		weights[k], _ = new(big.Int).Binomial(int64(trials), int64(k)).Float64()
		for range k {
			weights[k] *= p
		}
		for range trials - k {
			weights[k] *= 1 - p
		}
	}
	return weights
}
