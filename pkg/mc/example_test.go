package mc_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

func Example() {
	rng := rand.New(rand.NewPCG(1, 2))
	data := make([][]float64, 256)
	for i := range data {
		data[i] = []float64{rng.NormFloat64()}
	}
	kl, err := mc.GaussianKL(0, 0.25, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	model := mc.Model{Sampler: mc.Normal(0, 0.25), KL: kl, Data: data, Loss: mc.Erf, Draws: 1024}
	result, err := model.Bound(mc.Dual, coinbet.Request{Delta: 0.05, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("width %.1f, holds the true mean: %v\n", result.Width(), result.Contains(0.5))
	// Output: width 0.1, holds the true mean: true
}
