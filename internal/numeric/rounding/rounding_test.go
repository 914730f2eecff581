package rounding

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestKnownFigures(t *testing.T) {
	for _, c := range []struct {
		x        float64
		down, up string
	}{
		{0.1, "0.1000", "0.1000"}, {math.Nextafter(0.1, 1), "0.1000", "0.1001"},
		{0.12344, "0.1234", "0.1235"}, {0.5, "0.5000", "0.5000"}, {0, "0.0000", "0.0000"}, {0.99999, "0.9999", "1.0000"},
		{-0.12344, "-0.1235", "-0.1234"}, {5.01e-9, "5.0e-09", "5.1e-09"}, {9.99e-7, "9.9e-07", "1.0e-06"},
	} {
		if down, up := Down(c.x, 4), Up(c.x, 4); down != c.down || up != c.up {
			t.Errorf("%v gave %s and %s, want %s and %s", c.x, down, up, c.down, c.up)
		}
	}
}

func TestAPrintedEndIsNeverInside(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		x, decimals := rng.NormFloat64()*math.Pow10(2-rng.IntN(20)), rng.IntN(18)
		down, _ := new(big.Rat).SetString(Down(x, decimals))
		up, _ := new(big.Rat).SetString(Up(x, decimals))
		if exact := new(big.Rat).SetFloat64(x); down.Cmp(exact) > 0 || up.Cmp(exact) < 0 {
			t.Fatalf("%v is not within [%s, %s]", x, Down(x, decimals), Up(x, decimals))
		}
	}
}
