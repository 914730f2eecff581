// Package binomial bounds the tails of the binomial distribution from above, for any n up to 2^53.
package binomial

import (
	"math"
	"sort"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// MostUnlikely returns the largest k with ln P(Bin(n, p) ≤ k) ≤ logTail, or −1 if there is none. It errs low.
// q is 1 − p, and the tail must be at most ½.
func MostUnlikely(n int, p, q, logTail float64) int {
	size := float64(n)
	return sort.Search(int(min(size, math.Ceil(size*p))), func(k int) bool {
		if k == 0 { // q^n, in which a rounding of q counts n times
			return !(exact.Up(size*exact.Log(q), 4)+2*size*exact.Unit <= logTail)
		}
		return !(LogAtMost(float64(k), size, p, q) <= logTail)
	}) - 1
}

// AtMost returns about P(Bin(n, p) ≤ k), for a forecast.
func AtMost(k, n int, p float64) float64 {
	count, size := float64(k), float64(n)
	switch {
	case k < 0 || p == 1 && k < n:
		return 0
	case k >= n || p == 0:
		return 1
	case k == 0:
		return math.Exp(size * math.Log1p(-p))
	case count <= size*p:
		return math.Exp(LogAtMost(count, size, p, 1-p))
	case k == n-1:
		return -math.Expm1(size * math.Log(p))
	}
	return -math.Expm1(LogAtMost(size-count-1, size, 1-p, p))
}

// maxTerms suffices for full precision up to n = 1e10. Beyond that the interval is a little too wide.
const maxTerms = 1 << 19

// LogAtMost returns an upper bound on ln P(Bin(n, p) ≤ k), for 0 < k < n, q = 1 − p and p ≥ k/n.
// The terms fall ever faster from k downward, so a geometric series bounds those left out.
func LogAtMost(k, n, p, q float64) float64 {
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
	first := LogMass(k, n, p, q)
	// A rounding of p or q moves the logarithm by |np − k| roundings.
	return first + math.Log(sum) + exact.Unit*(64*(math.Abs(n*p-k)+math.Abs(first)+8)+8*(k-j))
}

// LogMass returns ln P(Bin(n, p) = k) for 0 < k < n, in the saddle-point form, where nothing large cancels.
func LogMass(k, n, p, q float64) float64 {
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
