package mc

import (
	"math"
	"testing"
)

func TestKLHelpers(t *testing.T) {
	near(t, "Appendix B's KL", must(GaussianKL(0, 0.25, 0, 1)), math.Ln2-0.375, 1e-13)
	near(t, "KL from itself", must(GaussianKL(3, 2, 3, 2)), 0, 0)
	diagonal := must(DiagonalGaussianKL([]float64{math.Sqrt2, 0}, []float64{3, 1}, []float64{0, 0}, []float64{1, 1}))
	near(t, "a diagonal KL", diagonal, 2-math.Log(3)/2, 1e-13)
}

func TestKLHelpersRefuseBadInput(t *testing.T) {
	failure := func(_ float64, err error) error { return err }
	for i, err := range []error{
		failure(GaussianKL(0, 0, 0, 1)), failure(GaussianKL(0, -1, 0, -1)), failure(GaussianKL(math.NaN(), 1, 0, 1)),
		failure(DiagonalGaussianKL([]float64{0}, nil, nil, nil)),
	} {
		if err == nil {
			t.Errorf("case %d passed", i)
		}
	}
}
