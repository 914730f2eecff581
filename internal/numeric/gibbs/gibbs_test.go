package gibbs

import (
	"errors"
	"math"
	"slices"
	"testing"
)

// peaks has a column for each (η, height) pair, whose γ is the parabola through 0 with that top.
func peaks(tops ...[2]float64) Problem {
	gammas := func(eta float64) (gammas []float64, err error) {
		for _, top := range tops {
			gammas = append(gammas, top[1]*eta/top[0]*(2-eta/top[0]))
		}
		return gammas, nil
	}
	return Problem{Gammas: gammas, Prior: slices.Repeat([]float64{0.25}, len(tops)), N: 1e12, MaxEta: 100}
}

func TestSearchFindsTheHighestOfClosePeaks(t *testing.T) {
	for winner := range 4 {
		tops := [][2]float64{{1, 0.3}, {1.05, 0.3}, {1.13, 0.3}, {37, 0.3}}
		tops[winner][1] += 1e-8
		if weights, err := peaks(tops...).Weights(); err != nil || weights[winner] < 0.999 {
			t.Errorf("column %d is best, but got %v, %v", winner, weights, err)
		}
	}
}

func TestNoiseInTheLastBitsLeavesTheWeightsAlone(t *testing.T) {
	clean := peaks([2]float64{1, 0.3}, [2]float64{1.2, 0.301}, [2]float64{0.9, 0.297})
	clean.N, clean.Constant = 500, 7
	want, _ := clean.Weights()
	for seed := 1.0; seed <= 50; seed++ {
		noisy := clean
		noisy.Gammas = func(eta float64) ([]float64, error) {
			gammas, err := clean.Gammas(eta)
			for j := range gammas {
				gammas[j] += 1e-13 * math.Sin(1e9*seed*eta+float64(j))
			}
			return gammas, err
		}
		if got, _ := noisy.Weights(); !slices.Equal(got, want) || slices.Max(got) > 0.9 {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestAnErrorEndsTheSearch(t *testing.T) {
	for _, allowed := range []int{0, 25} {
		clean, stop, calls := peaks([2]float64{1.1, 0.3}), errors.New("stop"), 0
		p := clean
		p.Gammas = func(eta float64) ([]float64, error) {
			if calls++; calls > allowed {
				return nil, stop
			}
			return clean.Gammas(eta)
		}
		if _, err := p.Weights(); !errors.Is(err, stop) || calls != allowed+1 {
			t.Errorf("got %v after %d calls, of which %d were allowed", err, calls, allowed)
		}
	}
}
