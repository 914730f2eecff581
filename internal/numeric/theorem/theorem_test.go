package theorem

import (
	"math/big"
	"testing"
)

func TestBudgetIsJustAboveTheExactOne(t *testing.T) {
	// ln(√π Γ(n+1)/Γ(n+½)) in 50-digit arithmetic, by mpmath.
	for n, text := range map[int]string{
		1:                "0.693147180559945309417232121458",
		2:                "0.980829253011726236856451127452",
		31:               "2.29339062845723645531581170859",
		32:               "2.30913898542537562392336122005",
		33:               "2.3244064575561640581435353816",
		1000:             "4.02636758241056028132786633855",
		10000000:         "8.63141278090385998113467855874",
		1000000000:       "10.9339978615229056651526752218",
		9007199254740992: "18.9407652277632508005061527021",
	} {
		exact, _ := new(big.Rat).SetString(text)
		excess, _ := exact.Sub(new(big.Rat).SetFloat64(Budget(n, 0, 1)), exact).Float64()
		if !(excess >= 0 && excess < 1e-13) {
			t.Errorf("n = %d: the budget is off by %v", n, excess)
		}
	}
}
