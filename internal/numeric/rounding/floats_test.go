package rounding

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFloatsGiveWhatRationalsDo(t *testing.T) {
	rng, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		// Short decimals and their neighbours are where the product's rounding matters.
		x := float64(rng.IntN(20_001)-10_000) / math.Pow10(rng.IntN(10))
		x = []float64{x, math.Nextafter(x, 2e4), math.Nextafter(x, -2e4), x * rng.Float64(), 0}[rng.IntN(5)]
		decimals, direction := rng.IntN(17), 2*rng.IntN(2)-1
		if got, ok := formatInFloats(x, decimals, direction); ok {
			if compared++; got != formatInRationals(x, decimals, direction) {
				t.Fatalf("%v to %d decimals in direction %d gave %s", x, decimals, direction, got)
			}
		}
	}
	if compared < 10_000 {
		t.Errorf("only %d numbers took the fast path", compared)
	}
}
