package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Mean returns the sample's mean, or NaN if it is empty.
func Mean(sample []float64) float64 { return stat.Mean(sample, nil) }

// StandardDeviation returns the root of the sample's unbiased variance, or NaN for fewer than two values.
func StandardDeviation(sample []float64) float64 {
	if len(sample) < 2 {
		return math.NaN()
	}
	return stat.StdDev(sample, nil)
}

// Median returns the sample's median, or NaN if it is empty.
func Median(sample []float64) float64 {
	if len(sample) == 0 {
		return math.NaN()
	}
	sorted := slices.Clone(sample)
	slices.Sort(sorted)
	return quantile(sorted, 0.5)
}

// quantile interpolates linearly at position p(n−1), counted from 0. That is NumPy's default
// and R's type 7, and neither of gonum's kinds.
func quantile(sorted []float64, p float64) float64 {
	whole, part := math.Modf(p * float64(len(sorted)-1))
	i := int(whole)
	if part == 0 {
		return sorted[i]
	}
	return sorted[i] + part*(sorted[i+1]-sorted[i])
}
