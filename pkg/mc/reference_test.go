package mc

import (
	"math"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g", name, got, want)
	}
}

// The expected figures were computed outside this code, on all 50 columns with η = 2.
func TestDualBoundsTheMeanOfG(t *testing.T) {
	losses := datasets.DigitsBrier()
	p := must(newPlan(coinbet.Request{Delta: 0.05, Side: coinbet.Both, Posterior: coinbet.Draws(1.5),
		Tuning: coinbet.Tuning{Pilot: 1}}, losses.N(), 51))
	eta := [2]float64{2, 2}
	bets := must(dual.SolveBets(t.Context(), must(tableOf(losses, nil)), eta))
	mean := 0.0
	for _, gamma := range bets[vec.Upper].Gamma {
		mean += (1 - gamma) / 50
	}
	near(t, "the first g", 1-bets[vec.Upper].Gamma[0], 0.150895965, 1e-8)
	near(t, "the mean of g", mean, 0.101315936, 1e-8)

	p.Pilot = nil
	r := must(p.conclude(t.Context(), eta, bets))
	near(t, "the bound on the mean of g", r.Upper-2*r.Budget/float64(losses.N()), 0.242547837, 1e-8)
	near(t, "the upper end", r.Upper, 0.258609873, 1e-8)
}

// The certificates are those of the results notebook of github.com/pyijiezhang/rpb.
func TestNestedKLMeetsPublishedCertificates(t *testing.T) {
	for _, c := range []struct {
		errors   int
		kl, want float64
	}{{10260, 86.555855, 0.38910774574}, {10227, 80.542496, 0.38673049442}} {
		draws := make([][]coinbet.Count, 30000)
		for j := range draws {
			draws[j] = []coinbet.Count{{Loss: 1, Count: c.errors}, {Loss: 0, Count: 30000 - c.errors}}
		}
		req := coinbet.Request{
			Delta: 0.035, Side: coinbet.Upper, Posterior: coinbet.Draws(c.kl), Tuning: coinbet.Tuning{MonteCarloShare: 0.01 / 0.035},
		}
		empirical := float64(c.errors) / 30000
		for _, in := range []coinbet.Input{
			must(coinbet.FromCounts(draws...)).Input(),
			coinbet.DrawSummary(empirical, 30000, 30000),
			Passes(must(coinbet.FromCounts(draws[0])), 1),
			BlockMeans(must(coinbet.FromCounts([]coinbet.Count{{Loss: empirical, Count: 30000}})), 30000, 0),
		} {
			near(t, "the certificate on "+in.Kind, verified(t, NestedKL, in, req).Upper, c.want, 1e-9)
		}
	}
}

// On losses that are all 0, Proposition 5 gives 1 − exp(−B/n), so both algorithms have closed forms.
func TestAlgorithmsSpendDeltaAsStated(t *testing.T) {
	const n, draws, kl, delta = 200, 600, 0.7, 0.05
	losses := must(coinbet.FromMatrix(n, draws, make([]float64, n*draws)))
	first := func(k, delta, union float64) float64 {
		return bernoulli.Upper(-math.Expm1(-math.Pow(delta, -1/k)*theorem.Budget(n, kl, delta)/n),
			math.Log(union/delta)/(draws/k))
	}
	second := func(hoeffding float64) float64 {
		return bernoulli.Upper(math.Sqrt(math.Log(2/hoeffding)/(2*draws)), theorem.Budget(n, kl, delta/2)/n)
	}
	for _, c := range []struct {
		method        coinbet.Method
		upper, proven float64
	}{
		{algorithm1, first(5, delta/3, 10), delta},
		{algorithm1AsPrinted, first(3, delta, 1.5), 6 * delta},
		{algorithm2, second(delta / 2), delta},
		{algorithm2AsPrinted, second(delta), 1.5 * delta},
	} {
		r := must(c.method.Bound(losses, coinbet.Request{Delta: delta, Posterior: coinbet.Draws(kl)}))
		near(t, c.method.Name, r.Upper, c.upper, 1e-9)
		near(t, c.method.Name+"'s δ", r.Delta, c.proven, 1e-15)
		near(t, c.method.Name+"'s split", r.MonteCarlo.DeltaData+r.MonteCarlo.DeltaDraws, c.proven, 1e-15)
	}
}
