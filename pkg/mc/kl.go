package mc

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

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

// FullGaussianKL returns the KL between Gaussians with full covariance matrices.
// It adds a margin for rounding that grows with their condition numbers.
func FullGaussianKL(mean []float64, covariance mat.Symmetric, priorMean []float64,
	priorCovariance mat.Symmetric) (float64, error) {
	d := len(mean)
	if d == 0 || covariance == nil || priorCovariance == nil || len(priorMean) != d || covariance.SymmetricDim() != d ||
		priorCovariance.SymmetricDim() != d {
		return 0, errors.New("the means and covariances need one dimension of at least 1")
	}
	var posterior, prior mat.Cholesky
	if !posterior.Factorize(covariance) || !prior.Factorize(priorCovariance) {
		return 0, errors.New("a covariance matrix is not positive definite")
	}
	kl := distmv.KullbackLeibler{}.DistNormal(distmv.NewNormalChol(mean, &posterior, nil),
		distmv.NewNormalChol(priorMean, &prior, nil))
	lost := 8 * exact.Unit * float64(d) * (posterior.Cond() + prior.Cond())
	if !(lost < 1e-3) || math.IsNaN(kl) || math.IsInf(kl, 0) {
		return 0, errors.New("KL cannot be computed reliably: a mean is not finite, or a covariance matrix is nearly singular")
	}
	return max(0, kl) + lost*(float64(d)+math.Abs(kl)+math.Abs(posterior.LogDet())+math.Abs(prior.LogDet())), nil
}
