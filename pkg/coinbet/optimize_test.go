package coinbet_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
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
	forSolvers(t, 120, func(p problem, m coinbet.Method) error {
		losses, side := p.losses(), []coinbet.Side{coinbet.Both, coinbet.Upper}[p.rng.IntN(2)]
		prior := normalize(randomWeights(p.rng, losses.M()))
		best := must(m.Optimize(t.Context(), losses, prior, p.req.Delta, side))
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
				req := coinbet.Request{Delta: p.req.Delta, Side: side, Posterior: coinbet.WithPrior(rival, prior)}
				if r := must(m.Bound(losses, req)); r.Upper < best.Upper-1e-9 {
					return fmt.Errorf("%v gives %v, below the optimum %v of %v", rival, r.Upper, best.Upper, best.Weights())
				}
			}
		}
		return coinbet.Verify(best)
	})
}

// sameWeightsOnEveryPath builds the table anew on each kernel path, because its first pass runs then.
func sameWeightsOnEveryPath(m coinbet.Method, rows [][]float64, delta float64) (err error) {
	var first []float64
	vec.EachPath(func(path string) {
		losses := must(coinbet.FromRows(rows))
		r := must(m.Optimize(context.Background(), losses, coinbet.Uniform(losses.M()), delta, coinbet.Both))
		if weights := r.Request.Posterior.Weights; first == nil {
			first = weights
		} else if !slices.Equal(weights, first) {
			err = fmt.Errorf("%s gives %v, and the first path %v", path, weights, first)
		}
	})
	return err
}

func TestOptimalWeightsHaveTheSameBitsOnEveryPath(t *testing.T) {
	forSolvers(t, 50, func(p problem, m coinbet.Method) error { return sameWeightsOnEveryPath(m, p.rows, p.req.Delta) })
	for _, losses := range []*coinbet.Losses{datasets.BreastCancerBrier(), datasets.DigitsBrier()} {
		var rows [][]float64
		err := losses.Scan(func(values []float64) error {
			rows = slices.AppendSeq(rows, slices.Chunk(values, losses.M()))
			return nil
		})
		for _, m := range solvers {
			if err := errors.Join(err, sameWeightsOnEveryPath(m, rows, 0.05)); err != nil {
				t.Errorf("%s on %d rows: %v", m, len(rows), err)
			}
		}
	}
}

func TestOptimizeRefuses(t *testing.T) {
	losses := datasets.BreastCancerBrier()
	picked, onFirst := must(losses.Select(1, 2)), append([]float64{1}, make([]float64, 19)...)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	failure := func(_ coinbet.Result, err error) error { return err }
	m, prior := coinbet.Mixture, coinbet.Uniform(20)
	for want, err := range map[string]error{
		"no known optimal": failure(coinbet.Maurer.Optimize(t.Context(), losses, prior, 0.05, coinbet.Both)),
		"both or upper":    failure(m.Optimize(t.Context(), losses, prior, 0.05, coinbet.Lower)),
		"no losses":        failure(m.Optimize(t.Context(), nil, prior, 0.05, coinbet.Both)),
		"needs a prior":    failure(m.Optimize(t.Context(), losses, nil, 0.05, coinbet.Both)),
		"has no mass":      failure(m.Optimize(t.Context(), picked, onFirst, 0.05, coinbet.Both)),
		"canceled":         failure(m.Optimize(cancelled, losses, prior, 0.05, coinbet.Both)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
