package theorem

import (
	"math"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

func TestBetsFollowTheirFormula(t *testing.T) {
	for k := FirstShift; k <= LastShift; k++ {
		shift := math.Pow(2, float64(k)/4)
		weight := shift / (shift + 0.25) / math.Pow(1+math.Log2(1+shift)/4, 2)
		if math.Abs(Shift(k)/shift-1) > 1e-15 || math.Abs(ShiftWeight(k)/weight-1) > 1e-14 {
			t.Errorf("k = %d: got t = %v and r = %v, want %v and %v", k, Shift(k), ShiftWeight(k), shift, weight)
		}
	}
}

func TestBetsStakeJustUnderOne(t *testing.T) {
	var total exact.Sum
	for _, bet := range Bets() {
		total.Add(math.Exp(bet.LogWeight))
	}
	if sum := total.Value(); !(sum < 1 && sum > 1-1e-13) {
		t.Errorf("the weights sum to %v", sum)
	}
}
