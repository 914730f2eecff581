package coinbet_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

// The figures of this file were computed outside this code, to nine decimals.

func TestRealClassifiers(t *testing.T) {
	vec.EachPath(func(path string) {
		for _, c := range []struct {
			losses       *coinbet.Losses
			ours, maurer [2]float64
			optimal      float64
		}{
			{datasets.BreastCancerBrier(), [2]float64{0.027222521, 0.071999236}, [2]float64{0.014384324, 0.095421209}, 0.058740527},
			{datasets.BreastCancerErrors(), [2]float64{0.018568844, 0.104093392}, [2]float64{0.018334460, 0.104983881}, 0.082800085},
			{datasets.DigitsBrier(), [2]float64{0.073513052, 0.114375386}, [2]float64{0.062042024, 0.128617881}, 0.078810514},
		} {
			prior := coinbet.Uniform(c.losses.M())
			req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, prior)}
			best := must(coinbet.Optimize(c.losses, prior, 0.05))
			if err := errors.Join(
				sameEnds(must(coinbet.Bound(c.losses, req)), c.ours[0], c.ours[1], 1e-9),
				sameEnds(must(coinbet.Maurer.Bound(c.losses, req)), c.maurer[0], c.maurer[1], 1e-9),
				sameEnds(best, best.Lower, c.optimal, 1e-9), coinbet.Verify(best),
			); err != nil {
				t.Errorf("%s, %v: %v", path, c.losses, err)
			}
		}
	})
}

func TestBaselinesOnDigits(t *testing.T) {
	losses := datasets.DigitsBrier()
	for _, c := range []struct {
		method                  coinbet.Method
		lower, upper, upperOnly float64
	}{
		{coinbet.KLVer, 0.059791227, 0.132071856, 0.132071856},
		{coinbet.RelaxedMcAllester, 0, 0.269864835, 0.269864835},
		{coinbet.RelaxedKL, 0.059675796, 0.132360168, 0.132360168},
		{coinbet.RelaxedBernstein, 0.052885305, 0.130566457, 0.130566457},
		{coinbet.Maurer, 0.059480889, 0.132675325, 0.132675325},
		{coinbet.McAllester, 0.018751141, 0.164700621, 0.164700621},
		{named("london-sandler"), 0.026228962, 0.157222801, 0.157222801},
		{named("pac-bayes-lambda"), 0, 0.141269696, 0.139021970},
		{coinbet.Catoni, 0.060389735, 0.131225959, 0.129152531},
		{named("split-kl"), 0.061549662, 0.131948091, 0.130365415},
		{named("unexpected-bernstein"), 0, 0.119677024, 0.118392229},
		{coinbet.TolstikhinSeldin, 0.047442732, 0.136009031, 0.133642917},
	} {
		req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(losses.M()), 1.5)}
		both := must(c.method.Bound(losses, req))
		req.Side = coinbet.Upper
		if err := errors.Join(sameEnds(both, c.lower, c.upper, 1e-8),
			sameEnds(must(c.method.Bound(losses, req)), 0, c.upperOnly, 1e-8)); err != nil {
			t.Error(err)
		}
	}
}

func TestKLInversesAtTheEdges(t *testing.T) {
	for _, c := range []struct{ got, want float64 }{
		{bernoulli.Upper(0.999995, 0.1), 1},
		{bernoulli.Upper(1, 0.1), 1},
		{bernoulli.Upper(0, 0.1), -math.Expm1(-0.1)},
		{bernoulli.Upper(0.3, math.Inf(1)), 1},
		{bernoulli.Upper(0.3, 0), 0.3},
		{bernoulli.Lower(1, 0.1), math.Exp(-0.1)},
		{bernoulli.Lower(0, 0.1), 0},
		{bernoulli.Lower(0.5, math.Log(4.0/3)/2), 0.25},
	} {
		if !(math.Abs(c.got-c.want) <= 1e-9) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
	if outside := []float64{bernoulli.Upper(1.5, 1), bernoulli.Lower(0.5, -1),
		bernoulli.KL(0.5, 2)}; slices.ContainsFunc(outside, func(x float64) bool { return !math.IsNaN(x) }) {
		t.Errorf("outside the domain: %v, want NaN", outside)
	}
}

func TestUpperEndsRiseWithTheErrorsAtATinyDelta(t *testing.T) {
	for _, m := range tableMethods() {
		previous := 0.0
		for _, k := range []int{0, 10, 100, 1000} {
			losses := must(coinbet.FromCounts([]coinbet.Count{{Loss: 1, Count: k}, {Loss: 0, Count: 1e5 - k}}))
			upper := must(m.Bound(losses, coinbet.Request{Delta: 1e-11})).Upper
			if !(upper > previous) {
				t.Errorf("%s: %v at k = %d is not above %v", m, upper, k, previous)
			}
			previous = upper
		}
	}
}

func TestNothingToSayGivesTheWholeRange(t *testing.T) {
	one, many := must(coinbet.FromColumns([]float64{0.4})), must(coinbet.FromColumns([]float64{0.1, 0.4, 0.5, 0.9}))
	check := func(m coinbet.Method, losses *coinbet.Losses, req coinbet.Request) {
		r := must(m.Bound(losses, req))
		if err := errors.Join(sameEnds(r, 0, 1, 0), coinbet.Verify(r)); err != nil {
			t.Errorf("%+v: %v", req, err)
		}
	}
	for _, m := range tableMethods() {
		for _, kl := range []float64{1e6, math.MaxFloat64, math.Inf(1)} {
			check(m, many, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL([]float64{1}, kl)})
		}
		check(m, one, coinbet.Request{Delta: 5e-324, Posterior: coinbet.WithKL([]float64{1}, 100)})
	}
	for _, undefined := range []coinbet.Method{coinbet.McAllester, named("london-sandler"), named("unexpected-bernstein"),
		coinbet.TolstikhinSeldin, coinbet.RelaxedBernstein} {
		check(undefined, one, coinbet.Request{Delta: 0.05})
	}
}
