// Package classic holds the intervals of elementary statistics, as Werner Krauth's lecture
// "Learning from finite sample sizes" (2022) presents them around the children's game for π:
// Chebyshev, Hoeffding, Clopper–Pearson, Bayesian posteriors, the DKW corridor and the bootstrap.
//
// Each comes as a plain function, and through Methods as a coinbet.Method for tables of losses.
// None accounts for KL: they hold for one hypothesis that was chosen before the data were seen.
//
// The method Gaffke extends Clopper–Pearson to any bounded loss, and to a column picked under a prior.
package classic

import (
	"errors"
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/rounding"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// An Interval is a confidence interval or, if its guarantee is Bayesian, a credible one.
type Interval struct {
	Lower, Upper float64
	// Delta is the probability of a miss, in the sense of Guarantee.
	Delta     float64
	Guarantee coinbet.Guarantee
	Notices   []coinbet.Notice
}

// Width returns Upper − Lower.
func (i Interval) Width() float64 { return i.Upper - i.Lower }

// Contains reports whether x lies in the interval.
func (i Interval) Contains(x float64) bool { return i.Lower <= x && x <= i.Upper }

// Pi turns an interval for the game's chance of a hit into one for π, which is four times as much.
func (i Interval) Pi() Interval {
	i.Lower, i.Upper = 4*i.Lower, 4*i.Upper
	return i
}

// String gives the ends, rounded outward, with the guarantee and any notices.
func (i Interval) String() string {
	line := fmt.Sprintf("[%s, %s] at δ = %g (%s)", rounding.Down(i.Lower, 6), rounding.Up(i.Upper, 6), i.Delta, i.Guarantee)
	return line + notice.Text(i.Notices)
}

// A level is a δ and the ends that it is spent on.
type level struct {
	delta float64
	side  coinbet.Side
}

func bothEnds(delta float64) (level, error) {
	return level{delta, coinbet.Both}, theorem.GuardDelta(delta)
}

// tail returns the probability that one end may miss.
func (l level) tail() float64 {
	if l.side == coinbet.Both {
		return l.delta / 2
	}
	return l.delta
}

// surprise returns ln(1/tail), rounded up. It is finite even where tail underflows.
func (l level) surprise() float64 {
	s := math.Abs(exact.Log(l.delta))
	if l.side == coinbet.Both {
		s += math.Ln2
	}
	return exact.Up(s, 8)
}

func (l level) interval(lower, upper float64, guarantee coinbet.Guarantee) Interval {
	return Interval{Lower: lower, Upper: upper, Delta: l.delta, Guarantee: guarantee}
}

// maxTrials keeps every count exact as a float64.
const maxTrials = 1 << 53

func checkHits(hits, n int) error {
	if n < 1 || n > maxTrials || hits < 0 || hits > n {
		return fmt.Errorf("%d hits in %d trials cannot be: there must be 1 to 2^53 trials, and from 0 to that many hits",
			hits, n)
	}
	return nil
}

func checkSample(sample []float64) error {
	if len(sample) == 0 {
		return errors.New("the sample is empty: it needs at least one value")
	}
	for i, x := range sample {
		if !finite(x) {
			return fmt.Errorf("value %d of the sample is %v; values must be finite numbers", i+1, x)
		}
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
