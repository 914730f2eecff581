package coinbet_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

func normalize(weights []float64) []float64 {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	for j := range weights {
		weights[j] /= total
	}
	return weights
}

func TestNoPosteriorBeatsTheOptimalOne(t *testing.T) {
	forProblems(t, 120, func(p problem) error {
		losses := p.losses()
		prior := normalize(randomWeights(p.rng, losses.M()))
		best := must(coinbet.Optimize(losses, prior, p.req.Delta))
		means := losses.Means()
		tilted := func(base []float64, exponent func(j int) float64) []float64 {
			weights := slices.Clone(base)
			for j := range weights {
				weights[j] *= math.Exp(max(-700, exponent(j)))
			}
			return normalize(weights)
		}
		for k := range 12 {
			for _, rival := range [][]float64{
				tilted(prior, func(j int) float64 { return -math.Exp2(float64(k)) * (means[j] - slices.Min(means)) }),
				tilted(prior, func(int) float64 { return 3 * p.rng.NormFloat64() }),
				tilted(best.Weights(), func(int) float64 { return math.Exp2(-float64(k)) * p.rng.NormFloat64() }),
			} {
				r := must(coinbet.Bound(losses, coinbet.Request{Delta: p.req.Delta, Posterior: coinbet.WithPrior(rival, prior)}))
				if r.Upper < best.Upper-1e-9 {
					return fmt.Errorf("%v gives %v, below the optimum %v of %v", rival, r.Upper, best.Upper, best.Weights())
				}
			}
		}
		return coinbet.Verify(best)
	})
}
