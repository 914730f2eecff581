package main

import (
	"math/rand/v2"
	"os"
	"os/exec"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

var (
	dualMC       = mc.Dual
	drawsRequest = coinbet.Request{Delta: 0.05}
)

// manyDraws is the paper's Appendix B at the size of a network's certificate.
func manyDraws() mc.Model {
	rng := rand.New(rand.NewPCG(1, 1))
	data := make([][]float64, 10_000)
	for i := range data {
		data[i] = []float64{rng.NormFloat64()}
	}
	kl := must(mc.GaussianKL(0, 0.25, 0, 1))
	return mc.Model{Sampler: mc.Normal(0, 0.25), KL: kl, Data: data, Loss: mc.Erf, Draws: 150_000}
}

func init() { groups["draws"] = benchDraws }

func benchDraws(t *table) {
	model := manyDraws()
	const batches = 100
	lossesAlone := func() {
		parallel.For(batches, func(batch int) {
			rng, losses := rand.New(rand.NewPCG(2, uint64(batch))), make([]float64, len(model.Data))
			for range model.Draws / batches {
				model.Loss(model.Sampler(rng), model.Data, losses)
			}
		})
	}
	const name = "Dual Monte Carlo, 150,000 draws × 10,000 examples"
	times := fastest(2, func() { must(model.Bound(dualMC, drawsRequest)) }, lossesAlone)
	t.costs(name+", against the losses alone", times, 1.5)
	t.atMost(name+": memory", peakMegabytes(exec.Command(must(os.Executable()), "-child")), 200, " MB",
		"peak resident size of the process, certificate included")
}
