package tally_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coinbet/coinbet/pkg/report/internal/tally"
)

func moments(values ...float64) *tally.Moments {
	var m tally.Moments
	for _, x := range values {
		m.Add(x)
	}
	return &m
}

func TestMomentsLoseNothing(t *testing.T) {
	third := 1.0 / 3 // lies below a third
	for name, c := range map[string]struct{ got, want float64 }{
		"cancelling terms":   {moments(1e100, 1, -1e100, 3).Mean(0), 1},
		"rounded up":         {moments(1, 0, 0).Mean(1), math.Nextafter(third, 1)},
		"rounded down":       {moments(1, 0, 0).Mean(-1), third},
		"exact, so unmoved":  {moments(0.1, 0.1, 0.1).Mean(1), 0.1},
		"sum past the range": {moments(math.MaxFloat64, math.MaxFloat64).Mean(1), math.MaxFloat64},
		"infinite term":      {moments(1, math.Inf(1)).Mean(1), math.Inf(1)},
		"far from zero":      {moments(1e15+1, 1e15+2, 1e15+3).Deviation(), 1},
		"equal values":       {moments(0.1, 0.1, 0.1).Deviation(), 0},
		"squares too small":  {moments(0x1p-700, 0x2p-700, 0x3p-700).Deviation(), 0x1p-700},
		"squares too large":  {moments(0x1p700, 0x2p700, 0x3p700).Deviation(), 0x1p700},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestOrderChangesNoBit(t *testing.T) {
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 500)
	for i := range values {
		values[i] = rng.NormFloat64() * math.Pow10(-rng.IntN(30))
	}
	want := moments(values...)
	for range 20 {
		rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		if got := moments(values...); got.Mean(0) != want.Mean(0) || got.Deviation() != want.Deviation() {
			t.Fatalf("got %v ± %v, want %v ± %v", got.Mean(0), got.Deviation(), want.Mean(0), want.Deviation())
		}
	}
}
