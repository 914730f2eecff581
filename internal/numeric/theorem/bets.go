package theorem

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// The mixtures of bets run over the shifts t_k = 2^(k/4), for k = FirstShift … LastShift.
// The bet at the shift t multiplies the wealth by (t + y)/(t + v), for a loss y and a supposed mean v.
const (
	FirstShift = -32
	LastShift  = 56
)

// Shift returns t_k = 2^(k/4). It has the same bits on every processor. Any positive shift makes
// a fair bet, so the float64 itself is the shift, and its rounding needs no allowance.
func Shift(k int) float64 {
	roots := [4]float64{1, 1.18920711500272106671749997056, math.Sqrt2, 1.68179283050742908606225095247}
	return math.Ldexp(roots[k&3], k>>2)
}

// ShiftWeight returns r_k = t_k/(t_k + ¼) / (1 + log2(1 + t_k)/4)², within ShiftWeightRoundings.
// The r_k do not sum to 1: a mixture divides by the sum of those that it uses.
func ShiftWeight(k int) float64 {
	t := Shift(k)
	damping := 1 + math.Log1p(t)/(4*math.Ln2)
	return t / (t + 0.25) / (damping * damping)
}

// ShiftWeightRoundings bounds the relative error of ShiftWeight, in units of exact.Unit.
const ShiftWeightRoundings = 16

// A Bet is one term of the method mixture's wealth: its shift t, and ln π rounded down.
type Bet struct{ Shift, LogWeight float64 }

// BetCount is the number of terms in that wealth.
const BetCount = LastShift - FirstShift + 2

// Bets returns the terms by rising shift: t = 0 with π = 0.2, then each t_k with π_k = 0.8 r_k / Σ r.
func Bets() [BetCount]Bet { return bets }

var bets = func() (bets [BetCount]Bet) {
	var total exact.Sum
	for k := FirstShift; k <= LastShift; k++ {
		total.Add(ShiftWeight(k))
	}
	logDown := func(weight float64) float64 {
		return exact.Down(math.Log(exact.Down(weight, 2*ShiftWeightRoundings+4)), 2)
	}
	bets[0] = Bet{0, logDown(0.2)}
	for k := FirstShift; k <= LastShift; k++ {
		bets[1+k-FirstShift] = Bet{Shift(k), logDown(0.8 * ShiftWeight(k) / total.Value())}
	}
	return bets
}()

// MixtureBudget returns A = KL + ln(ends/δ), rounded up: the limit on the posterior's mean log-wealth
// when δ is shared among that many ends.
func MixtureBudget(kl, delta float64, ends int) float64 {
	return exact.Up(kl+math.Log(float64(ends))-exact.Log(delta), 8)
}
