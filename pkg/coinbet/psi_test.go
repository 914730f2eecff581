package coinbet

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// PsiStar returns ψ*(mean) = max over λ in [−1/(1−mean), 1/mean] of Σ ln(1 + λ(x − mean)):
// the log-wealth of the best constant bet against that mean. It may be +Inf at a mean of 0 or 1.
func PsiStar(losses []float64, mean float64) (float64, error) {
	if len(losses) == 0 {
		return 0, errEmpty
	}
	if err := firstBadLoss(losses, 1, 0); err != nil {
		return 0, err
	}
	if !(mean >= 0 && mean <= 1) {
		return 0, fmt.Errorf("the mean is %v; it must lie in [0, 1]", mean)
	}
	var drift exact.Sum
	for _, x := range losses {
		drift.Add(x - mean)
	}
	if drift.Value() == 0 {
		return 0, nil
	}
	// The best bet follows the drift. As a share s of the largest one, it wins s·(x − mean)/room.
	room := mean
	if drift.Value() < 0 {
		room = mean - 1
	}
	if room == 0 {
		return math.Inf(1), nil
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
	return max(0, wealth.Value()), nil
}
