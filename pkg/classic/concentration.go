package classic

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Chebyshev returns mean ± 1/√(4nδ), clipped to [0, 1], for the mean of n i.i.d. values
// in [0, 1]. It uses only that their variance is at most ¼.
func Chebyshev(mean float64, n int, delta float64) (Interval, error) {
	return checkedAround(mean, n, delta, chebyshevRadius)
}

// Hoeffding returns mean ± √(ln(2/δ)/(2n)), clipped to [0, 1], for the mean of n i.i.d. values in [0, 1].
func Hoeffding(mean float64, n int, delta float64) (Interval, error) {
	return checkedAround(mean, n, delta, hoeffdingRadius)
}

// A radius gives a half-width for n values, rounded up.
type radius func(n int, l level) float64

// chebyshevRadius uses Cantelli's form of the inequality for one end.
func chebyshevRadius(n int, l level) float64 {
	numerator := 1.0
	if l.side != coinbet.Both {
		numerator -= l.delta
	}
	return exact.Up(math.Sqrt(numerator/(4*float64(n)*l.delta)), 4)
}

func hoeffdingRadius(n int, l level) float64 {
	return exact.Up(math.Sqrt(l.surprise()/(2*float64(n))), 3)
}

func checkedAround(mean float64, n int, delta float64, r radius) (Interval, error) {
	l, err := bothEnds(delta)
	switch {
	case err != nil:
		return Interval{}, err
	case !(mean >= 0 && mean <= 1):
		return Interval{}, fmt.Errorf("the mean is %v; it must lie in [0, 1], as the values do", mean)
	case n < 1:
		return Interval{}, fmt.Errorf("n is %d; it must be 1 or more", n)
	}
	return around(mean, n, l, r), nil
}

// around allows the mean an error of eight roundings.
func around(mean float64, n int, l level, r radius) Interval {
	half := r(n, l)
	lower, upper := exact.Down(exact.Down(mean, 8)-half, 1), exact.Up(exact.Up(mean, 8)+half, 1)
	if half >= 1 {
		lower, upper = 0, 1
	}
	return l.interval(max(0, lower), min(1, upper), coinbet.FixedN)
}
