package jointproof

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// Far outside a bin's width, the polynomial still lies below g, by about its next term.
func TestThePolynomialLiesBelowAndCloseToItsFunction(t *testing.T) {
	for _, r := range []float64{0.001, 0.1, 1, 3} {
		for _, d := range []float64{0.05, 0.1, 0.5, 4} {
			polynomial := 0.0
			for j := range degree {
				for k := range degree {
					polynomial += taylor[j][k] * math.Pow(r, float64(j+1)) * math.Pow(d, float64(k+1))
				}
			}
			gap, most := math.Log1p(r*math.Log1p(d))-polynomial, 8*r*d*math.Pow(max(1, r)*d, degree)
			if !(gap > 0 && gap < most) {
				t.Errorf("r = %v, d = %v: the polynomial is %v below, want between 0 and %v", r, d, gap, most)
			}
		}
	}
}

func TestBinsGiveJustUnderTheProductOfAllFactors(t *testing.T) {
	const n = 20_000
	rng := rand.New(rand.NewPCG(2, 3))
	for name, draw := range map[string]func() float64{
		"uniform":          rng.Float64,
		"many small":       func() float64 { return math.Pow(rng.Float64(), 30) },
		"many near 1":      func() float64 { return 1 - math.Pow(rng.Float64(), 30) },
		"graded":           func() float64 { return float64(rng.IntN(11)) / 10 },
		"the top of a bin": func() float64 { return math.Nextafter(0.5+1.0/128, 0) },
	} {
		losses := make([]float64, n)
		for i := range losses {
			losses[i] = draw()
		}
		for range 12 {
			passes, power, k, v := []int{1, 4, 100}[rng.IntN(3)], rng.IntN(3), firstShift, rng.Float64()
			stake := math.Ldexp(1, -power) / float64(passes)
			for stake*math.Log1p(1/shiftAt(k)) > 1 {
				k++
			}
			k += rng.IntN(2) * rng.IntN(40) // half the cases make the boldest bet
			w, err := New(n/passes, passes, 1, rng.IntN(2) == 0, Certificate{v, []Terms{{power, k, k}}})
			if err != nil {
				t.Fatal(err)
			}
			var direct exact.Sum
			size := float64(n)
			for _, x := range losses {
				log := math.Log1p(stake * math.Log((shiftAt(k)+w.y(x))/(shiftAt(k)+v)))
				direct.Add(log)
				size += math.Abs(log)
			}
			w.AddRows(losses[:n/2], passes)
			w.AddRows(losses[n/2:], passes)
			if gap := direct.Value() + math.Log(w.bets[0].terms[0].weight) - w.Log(0); !(gap > 0 && gap < 1e-13*size) {
				t.Errorf("%s, R = %d, α = 2^−%d, k = %d, v = %v: the bound is %v below the product", name, passes, power, k, v, gap)
			}
		}
	}
}
