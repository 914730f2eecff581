package mc

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// appendixB returns the paper's Gaussian setting.
func appendixB(seed uint64, n, draws int) Model {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := make([][]float64, n)
	for i := range data {
		data[i] = []float64{rng.NormFloat64()}
	}
	return Model{Sampler: Normal(0, 0.25), KL: must(GaussianKL(0, 0.25, 0, 1)), Data: data, Loss: Erf, Draws: draws}
}

// byQuadrature is the exact interval of Appendix B's posterior.
func byQuadrature(m Model) coinbet.Result {
	nodes, weights := make([]float64, 150), make([]float64, 150)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	columns := make([][]float64, len(nodes))
	for j, node := range nodes {
		columns[j], weights[j] = make([]float64, len(m.Data)), weights[j]/math.SqrtPi
		Erf([]float64{node * math.Sqrt(2*0.25)}, m.Data, columns[j])
	}
	return must(coinbet.Bound(must(coinbet.FromColumns(columns...)),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(weights, m.KL)}))
}

func TestWidthsInAppendixB(t *testing.T) {
	const repetitions = 20
	for _, c := range []struct {
		n, draws int
		want     [4]float64 // from an independent implementation, on other samples
	}{
		{32, 256, [4]float64{0.672, 0.694, 0.286, 0.242}},
		{32, 1024, [4]float64{0.541, 0.634, 0.261, 0.242}},
		{256, 1024, [4]float64{0.301, 0.317, 0.103, 0.091}},
	} {
		var widths [4]float64
		joint := 0.0
		for seed := range uint64(repetitions) {
			model := appendixB(seed, c.n, c.draws)
			req := coinbet.Request{Delta: 0.05, Seed: seed, Tuning: coinbet.Tuning{Blocks: 4}}
			losses := must(model.Losses(seed))
			req.Posterior = coinbet.Draws(model.KL)
			joint += must(Joint.Bound(losses, req)).Width() / repetitions
			for i, method := range []coinbet.Method{algorithm1AsPrinted, algorithm2AsPrinted, Dual} {
				widths[i] += must(method.Bound(losses, req)).Width() / repetitions
			}
			widths[3] += byQuadrature(model).Width() / repetitions
		}
		t.Logf("n = %d, %d draws: %.4f; dual over Algorithm 1 %.3f, over exact %.3f; joint %.4f",
			c.n, c.draws, widths, widths[2]/widths[0], widths[2]/widths[3], joint)
		if joint > 1.2*widths[3] {
			t.Errorf("joint Monte Carlo is too wide: %v", joint)
		}
		for i, want := range c.want {
			near(t, "a mean width", widths[i], want, 0.03*want)
		}
		if c.n == 32 && c.draws == 1024 && !(widths[2] <= 0.52*widths[0] && widths[2] <= 1.12*widths[3]) {
			t.Errorf("dual Monte Carlo is too wide: %v", widths)
		}
	}
}
