// Package theorem holds the constants of the bounds: the right-hand side of the paper's Theorem 1, and the
// mixture of bets. Solvers and verifiers share them.
package theorem

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// CheckDelta refuses a δ that is no probability of a miss.
func CheckDelta(delta float64) error {
	if !(delta > 0 && delta <= 1) {
		return fmt.Errorf("δ (delta) is %v; it must lie in (0, 0.5], as 0.05 does for 95%% confidence", delta)
	}
	return nil
}

// GuardDelta is CheckDelta for a new request, in which a δ above ½ was meant as the confidence.
func GuardDelta(delta float64) error {
	if delta > 0.5 && delta <= 1 {
		return notice.Refuse("delta-too-large", "δ is the probability that the interval misses, not the confidence, and %v "+
			"is above 0.5: 95%% confidence is %s", delta, notice.Option{Go: "δ", Flag: "delta"}.Is("0.05"))
	}
	return CheckDelta(delta)
}

// Budget returns B = KL + ln(√π Γ(n+1)/Γ(n+½)) + ln(1/δ), rounded up.
func Budget(n int, kl, delta float64) float64 { return Budgets(kl, delta)(n) }

// Budgets is Budget as a function of n.
func Budgets(kl, delta float64) func(n int) float64 {
	logDelta := exact.Log(delta)
	return func(n int) float64 { return exact.Up(kl+regret(n)-logDelta, 16) }
}

// Epsilon returns ε = B/n, rounded up.
func Epsilon(budget float64, n int) float64 { return exact.Up(budget/float64(n), 1) }

// regret avoids a difference of two Lgamma values, which loses digits at large n.
func regret(n int) float64 {
	if n < len(smallRegrets) {
		return smallRegrets[n]
	}
	// The series alternates, so ending on a positive term errs upward: by less than 1e-19 here.
	x := 1 / float64(n)
	x2 := x * x
	return math.Log(math.Pi*float64(n))/2 + x*(1.0/8-x2*(1.0/192-x2*(1.0/640-x2*(17.0/14336-x2*31.0/18432))))
}

// smallRegrets uses √π Γ(n+1)/Γ(n+½) = Π_{k≤n} 2k/(2k−1).
var smallRegrets = func() (regrets [32]float64) {
	var sum exact.Sum
	for n := 1; n < len(regrets); n++ {
		sum.Add(math.Log1p(1 / float64(2*n-1)))
		regrets[n] = sum.Value()
	}
	return regrets
}()
