package coinbet_test

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// psiStar returns ψ*(mean) = max over λ in [−1/(1−mean), 1/mean] of Σ ln(1 + λ(x − mean)):
// the log-wealth of the best constant bet against that mean. It may be +Inf at a mean of 0 or 1.
func psiStar(losses []float64, mean float64) float64 {
	var drift exact.Sum
	for _, x := range losses {
		drift.Add(x - mean)
	}
	if drift.Value() == 0 {
		return 0
	}
	// The best bet follows the drift. As a share s of the largest one, it wins s·(x − mean)/room.
	room := mean
	if drift.Value() < 0 {
		room = mean - 1
	}
	if room == 0 {
		return math.Inf(1)
	}
	low, high := 0.0, 1.0
	for range 60 {
		s, slope := (low+high)/2, 0.0
		for _, x := range losses {
			slope += 1 / (room/(x-mean) + s)
		}
		if slope > 0 {
			low = s
		} else {
			high = s
		}
	}
	var wealth exact.Sum
	for _, x := range losses {
		if gain := low * ((x - mean) / room); !math.IsInf(gain, 0) {
			wealth.Add(math.Log1p(gain))
		} else {
			wealth.Add(exact.Log(low*(x-mean)) - exact.Log(room))
		}
	}
	return max(0, wealth.Value())
}
