package joint

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func BenchmarkSolve(b *testing.B) {
	const n, passes = 30_000, 100
	rng, spread := rand.New(rand.NewPCG(1, 1)), make([]float64, n*passes)
	for i := range spread {
		spread[i] = math.Pow(rng.Float64(), 4-3*float64(i%passes)/passes)
	}
	confident := make([]float64, n*passes)
	for i := range confident {
		confident[i] = min(1, math.Log1p(math.Exp(-7-5*rng.NormFloat64()))/4)
	}
	for _, c := range []struct {
		values []float64
		kl     float64
	}{{spread, 2}, {confident, n / 10}} {
		for _, every := range []int{1, 250, n} {
			b.Run(fmt.Sprintf("KL=%v/B=%d", c.kl, every), func(b *testing.B) {
				data := FromTable(Design{n, passes, every}, passes, false, inChunks(c.values, passes, n))
				for b.Loop() {
					solved(b, data, Goal{KL: c.kl, LogWealth: 3.7, Wanted: [2]bool{true, true}})
				}
			})
		}
	}
}
