package classic

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/binomial"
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
		lower = exact.Outermost(k/n, 0, func(p float64) bool { return binomial.LogAtMost(n-k, n, 1-p, p) <= logTail })
		upper = exact.Outermost(k/n, 1, func(p float64) bool { return binomial.LogAtMost(k, n, p, 1-p) <= logTail })
	}
	return l.interval(lower, upper, coinbet.FixedN)
}
