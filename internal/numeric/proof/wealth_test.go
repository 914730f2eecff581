package proof

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

func TestProductsGiveTheSumOfLogarithmsWithinTheAllowance(t *testing.T) {
	const n, m = 1003, 70
	rng, losses := rand.New(rand.NewPCG(4, 5)), make([]float64, n*m)
	for i := range losses { // columns of tiny, ordinary and the largest losses
		losses[i] = []float64{math.Pow(rng.Float64(), 20), rng.Float64(), 1, smallFactor}[i%m%4]
	}
	for order, position := range map[string]func(i int) int{
		"by rows":    func(i int) int { return i },
		"by columns": func(i int) int { return i%n*m + i/n },
	} {
		w, err := NewWealth(false, 1, make([]float64, m), m)
		if err != nil {
			t.Fatal(err)
		}
		for i := range losses {
			w.Add(position(i)%m, losses[position(i)], 1)
		}
		for j := 0; j < m; j += 7 {
			c := &w.columns[j]
			c.finish()
			for k, bet := range bets {
				var want exact.Sum
				for i := range n {
					want.Add(exact.Log(bet.Shift + losses[i*m+j]))
				}
				if got := c.sum[k].Value(); !(math.Abs(got-want.Value()) <= exact.Unit*(6*n+8*c.magnitude[k])) {
					t.Errorf("%s, column %d, t = %v: got %v, want %v", order, j, bet.Shift, got, want.Value())
				}
			}
		}
	}
}
