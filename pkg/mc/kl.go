package mc

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// GaussianKL returns KL(N(mean, variance) ‖ N(priorMean, priorVariance)), rounded up.
func GaussianKL(mean, variance, priorMean, priorVariance float64) (float64, error) {
	return DiagonalGaussianKL([]float64{mean}, []float64{variance}, []float64{priorMean}, []float64{priorVariance})
}

// DiagonalGaussianKL is the sum of GaussianKL over independent parameters:
// ½ Σ (v/v₀ − 1 − ln(v/v₀) + (m − m₀)²/v₀).
func DiagonalGaussianKL(means, variances, priorMeans, priorVariances []float64) (float64, error) {
	if d := len(means); d == 0 || len(variances) != d || len(priorMeans) != d || len(priorVariances) != d {
		return 0, fmt.Errorf("the means and variances need one length of at least 1, not %d, %d, %d and %d",
			d, len(variances), len(priorMeans), len(priorVariances))
	}
	var sum exact.Sum
	for k, v := range variances {
		prior, distance := priorVariances[k], means[k]-priorMeans[k]
		ratio, shift := v/prior, distance*distance/prior
		if !(v > 0 && prior > 0 && ratio > 0 && ratio+shift < math.Inf(1)) {
			return 0, fmt.Errorf("parameter %d has no finite KL: means must be finite, and variances positive and finite", k+1)
		}
		if ratio != 1 {
			logRatio := exact.Log(ratio)
			shift += ratio - 1 - logRatio + 8*exact.Unit*(ratio+1+math.Abs(logRatio))
		}
		sum.Add(shift)
	}
	return exact.Up(sum.Value()/2, 8), nil
}
