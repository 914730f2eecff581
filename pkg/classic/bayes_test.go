package classic_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/pkg/classic"
)

func TestPosteriorAgreesWithMpmath(t *testing.T) {
	for _, c := range reference(t).Bayes {
		p := must(classic.Bayes(classic.Game{Hits: c.Hits, Throws: c.N}, classic.Priors()[c.Prior]))
		i := must(p.Interval(c.Delta))
		near(t, fmt.Sprintf("%+v: the lower end", c), i.Lower, c.Lower, 1e-9*c.Lower)
		near(t, fmt.Sprintf("%+v: the upper end", c), i.Upper, c.Upper, 1e-9*c.Upper)
		near(t, fmt.Sprintf("%+v: the mean", c), p.Mean(), c.Mean, 1e-11*c.Mean)
		near(t, fmt.Sprintf("%+v: the lower tail", c), p.CDF(c.Lower), c.Delta/2, 1e-6*c.Delta)
	}
}

func TestUniformPriorGivesABetaDensity(t *testing.T) {
	p := must(classic.Bayes(classic.Game{Hits: 4, Throws: 6}, classic.UniformPi))
	for _, pi := range []float64{-1, 0, 0.3, 2, math.Pi, 3.99, 4, 5} {
		near(t, "the density", p.Density(pi), distuv.Beta{Alpha: 5, Beta: 3}.Prob(pi/4)/4, 1e-13)
	}
	for hits := range 7 {
		near(t, "the evidence", must(classic.Bayes(classic.Game{Hits: hits, Throws: 6}, classic.UniformPi)).Evidence(),
			1.0/7, 1e-13)
	}
}

func TestRejectionSamplerDrawsThePosterior(t *testing.T) {
	game := classic.Game{Hits: 4, Throws: 6}
	for _, prior := range classic.Priors() {
		samples, p := must(classic.RejectionSample(game, prior, 20000, 1)), must(classic.Bayes(game, prior))
		if !must(classic.DKW(samples.Pi, 1e-3)).Contains(p.CDF) {
			t.Errorf("%s: the samples' corridor does not hold the posterior", prior)
		}
		near(t, "the acceptance rate", float64(len(samples.Pi))/float64(samples.Tried), p.Evidence(), 0.006)
	}
}

func TestCredibleIntervalsAtTheExtremes(t *testing.T) {
	for _, prior := range classic.Priors() {
		for _, n := range []int{1, 1000, 1 << 53} {
			for _, hits := range []int{0, n / 2, n} {
				for _, delta := range []float64{0.5, 0.05, 1e-29, 5e-324} {
					i := must(must(classic.Bayes(classic.Game{Hits: hits, Throws: n}, prior)).Interval(delta))
					if !(prior.Low <= i.Lower && i.Lower <= i.Upper && i.Upper <= prior.High) {
						t.Errorf("%s, %d of %d, δ = %g: [%v, %v]", prior, hits, n, delta, i.Lower, i.Upper)
					}
				}
			}
		}
	}
}
