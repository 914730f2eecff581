package mc

import (
	"math"
	"math/rand/v2"
	"slices"
)

type sampler = func(rng *rand.Rand) []float64

// Normal samples one parameter from a Gaussian.
func Normal(mean, variance float64) sampler {
	return DiagonalNormal([]float64{mean}, []float64{variance})
}

// DiagonalNormal samples independent Gaussian parameters. One that has no variance is NaN, which Bound refuses.
func DiagonalNormal(means, variances []float64) sampler {
	means, deviations := slices.Clone(means), slices.Repeat([]float64{math.NaN()}, len(means))
	for k, v := range variances[:min(len(means), len(variances))] {
		deviations[k] = math.Sqrt(v)
	}
	return func(rng *rand.Rand) []float64 {
		theta := make([]float64, len(means))
		for k := range theta {
			theta[k] = means[k] + float64(deviations[k]*rng.NormFloat64())
		}
		return theta
	}
}

type loss = func(theta []float64, data [][]float64, losses []float64)

// EachExample makes a model's Loss from the loss of θ on one example.
func EachExample(of func(theta, example []float64) float64) loss {
	return func(theta []float64, data [][]float64, losses []float64) {
		for i, example := range data {
			losses[i] = of(theta, example)
		}
	}
}

// Erf is the paper's loss (erf(x·θ) + 1)/2.
func Erf(theta []float64, data [][]float64, losses []float64) {
	for i, x := range data {
		losses[i] = (math.Erf(dot(theta, x)) + 1) / 2
	}
}

// ZeroOne is the error of the linear classifier θ. An example is its features, then its label: 1, or else 0 or −1.
// A score of exactly 0 is an error.
func ZeroOne(theta []float64, data [][]float64, losses []float64) {
	for i, example := range data {
		switch m := margin(theta, example); {
		case m > 0:
			losses[i] = 0
		case m <= 0:
			losses[i] = 1
		default:
			losses[i] = m
		}
	}
}

// Brier is the squared error of the logistic regression θ, on examples as for ZeroOne.
func Brier(theta []float64, data [][]float64, losses []float64) {
	for i, example := range data {
		miss := 1 / (1 + math.Exp(margin(theta, example)))
		losses[i] = miss * miss
	}
}

// margin is the score times the label's sign, or NaN for a malformed example.
func margin(theta, example []float64) float64 {
	if len(example) != len(theta)+1 {
		return math.NaN()
	}
	switch score := dot(theta, example[:len(theta)]); example[len(theta)] {
	case 1:
		return score
	case 0, -1:
		return -score
	}
	return math.NaN()
}

// dot is NaN for vectors of different lengths.
func dot(a, b []float64) (sum float64) {
	if len(a) != len(b) {
		return math.NaN()
	}
	for k := range a {
		sum += float64(a[k] * b[k])
	}
	return sum
}
