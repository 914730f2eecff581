package classic

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// ClopperPearson returns the exact binomial interval: every chance of a hit under which both
// "at most that many hits" and "at least that many" have a probability of δ/2 or more.
// Its ends are rounded outward, for any δ and any n up to 2^53.
func ClopperPearson(hits, n int, delta float64) (Interval, error) {
	l, err := bothEnds(delta)
	if err == nil {
		err = checkHits(hits, n)
	}
	if err != nil {
		return Interval{}, err
	}
	return clopperPearson(float64(hits), float64(n), l), nil
}

func clopperPearson(k, n float64, l level) Interval {
	logTail := -l.surprise()
	lower, upper := 0.0, 1.0
	switch k {
	case 0: // (1 − p)^n is the tail
		upper = min(1, exact.Up(-math.Expm1(logTail/n), 6))
	case n: // p^n is the tail; the subtraction covers a subnormal result
		lower = max(0, exact.Down(math.Exp(logTail/n), 6-2*logTail/n)-2*math.SmallestNonzeroFloat64)
	default:
		lower = exact.Outermost(k/n, 0, func(p float64) bool { return logAtMost(n-k, n, 1-p, p) <= logTail })
		upper = exact.Outermost(k/n, 1, func(p float64) bool { return logAtMost(k, n, p, 1-p) <= logTail })
	}
	return l.interval(lower, upper, coinbet.FixedN)
}

// maxTerms suffices for full precision up to n = 1e10. Beyond that the interval is a little too wide.
const maxTerms = 1 << 19

// logAtMost returns an upper bound on ln P(Bin(n, p) ≤ k), for 0 < k < n, q = 1 − p and p ≥ k/n.
// The terms fall ever faster from k downward, so a geometric series bounds those left out.
func logAtMost(k, n, p, q float64) float64 {
	sum, term, odds := 1.0, 1.0, q/p
	j := k
	for ; j > 0; j-- {
		ratio := odds * j / (n - j + 1)
		if term < exact.Unit*(1-ratio) || k-j == maxTerms {
			gap := 1 - exact.Up(ratio, 8)
			if gap <= 0 {
				return 0
			}
			sum += term * ratio / gap
			break
		}
		term *= ratio
		sum += term
	}
	first := logBinomial(k, n, p, q)
	// A rounding of p or q moves the logarithm by |np − k| roundings.
	return first + math.Log(sum) + exact.Unit*(64*(math.Abs(n*p-k)+math.Abs(first)+8)+8*(k-j))
}

// logBinomial returns ln P(Bin(n, p) = k) for 0 < k < n, in the saddle-point form, where nothing large cancels.
func logBinomial(k, n, p, q float64) float64 {
	return stirlingError(n) - stirlingError(k) - stirlingError(n-k) -
		deviance(k, n*p) - deviance(n-k, n*q) + math.Log(n/(2*math.Pi*k*(n-k)))/2
}

// stirlingError returns ln n! − ln(√(2πn) (n/e)^n).
func stirlingError(n float64) float64 {
	if n <= 15 {
		logFactorial, _ := math.Lgamma(n + 1)
		return logFactorial - (n+0.5)*math.Log(n) + n - math.Log(2*math.Pi)/2
	}
	s := 1 / (n * n)
	return (1.0/12 - s*(1.0/360-s*(1.0/1260-s*(1.0/1680-s/1188)))) / n
}

// deviance returns x ln(x/mean) + mean − x, by the series of artanh where x is near the mean.
func deviance(x, mean float64) float64 {
	v := (x - mean) / (x + mean)
	switch {
	case math.IsInf(x/mean, 0):
		return x*(math.Log(x)-exact.Log(mean)) - x
	case math.Abs(v) >= 0.1:
		return x*math.Log(x/mean) + mean - x
	}
	series := 0.0
	for odd := 19.0; odd >= 3; odd -= 2 {
		series = (series + 1/odd) * v * v
	}
	return (x-mean)*v + 2*x*v*series
}
