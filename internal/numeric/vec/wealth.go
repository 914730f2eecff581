package vec

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Terms holds a number for each of theorem.Bets, padded to whole vectors. Here a lane follows one bet.
type Terms [(theorem.BetCount + width - 1) / width * width]float64

// LogZero stands for ln 0. It is finite, so that sums with it stay numbers.
const LogZero = -1e200

// bets is theorem.Bets by lane; the assembly knows its layout. The padding has no weight.
var bets = func() (b struct{ shift, logWeight Terms }) {
	for k := range b.shift {
		b.shift[k], b.logWeight[k] = 1, LogZero
	}
	for k, bet := range theorem.Bets() {
		b.shift[k], b.logWeight[k] = bet.Shift, bet.LogWeight
	}
	return b
}()

// LogSums gathers Σ ln(t + y) at every bet's shift t, one y at a time. The zero value is empty.
// Each y adds an error of at most 4 + 6|ln(t + y)| roundings, however many there are.
type LogSums struct {
	Sum   Terms
	carry Terms // of Kahan's summation; the assembly expects it right after Sum
}

// Add takes in count copies of a y in [0, 1].
func (s *LogSums) Add(y, count float64) {
	if count == 0 {
		return
	}
	sum, carry := s.Sum[0], s.carry[0]
	active.logs(s, y, count)
	// At t = 0 the argument is y itself, and the kernels' logarithm needs a normal number.
	if y == 0 {
		s.Sum[0], s.carry[0] = LogZero, 0
	} else if y < 0x1p-1022 {
		s.Sum[0], s.carry[0] = kahan(sum, carry, count*exact.Log(y))
	}
}

func kahan(sum, carry, x float64) (float64, float64) {
	x -= carry
	total := sum + x
	return total, (total - sum) - x
}

// logsGo is the plain kernel.
func logsGo(s *LogSums, y, count float64) {
	for k := range theorem.BetCount {
		s.Sum[k], s.carry[k] = kahan(s.Sum[k], s.carry[k], count*math.Log(max(bets.shift[k]+y, 0x1p-1022)))
	}
}

// MinMean is the least v that Wealth takes. The square of its reciprocal is far from overflow.
const MinMean = 0x1p-200

// Wealth evaluates M(v) = Σ_k π_k Π_i (t_k + y_i)/(t_k + v), given logs[k] = Σ_i ln(t_k + y_i) over n losses.
// It returns ln M, and the means of r = 1/(t_k + v) and of r² when each bet counts by its share of M.
func Wealth(logs *Terms, n, v float64) (log, mean, square float64) {
	largest, total, first, second := active.wealth(logs, n, v)
	return largest + math.Log(total), first / total, second / total
}

// wealthGo is the plain kernel. It returns the logarithm of the largest term, and with
// p = term/largest the sums Σ p, Σ pr and Σ pr².
//
// Apart from π_k, the terms rise to one peak and then fall, because the log-wealth is concave in the bet. So it looks
// at every eighth term first, and skips those between two negligible ones. Leaving out terms errs outward.
func wealthGo(logs *Terms, n, v float64) (largest, total, first, second float64) {
	const (
		stride     = 8
		negligible = -60 // no two ln π_k differ by more than 6, so a skipped term is below e^−50 of the largest
	)
	var exponents [theorem.BetCount]float64
	largest = LogZero
	evaluate := func(k int) {
		exponents[k] = bets.logWeight[k] + (logs[k] - n*math.Log(bets.shift[k]+v))
		largest = max(largest, exponents[k])
	}
	evaluate(0)
	for k := 1; k < len(exponents); k += stride {
		evaluate(k)
	}
	least := largest + negligible
	for from := 1; from+stride < len(exponents); from += stride {
		wanted := max(exponents[from], exponents[from+stride]) >= least
		for k := from + 1; k < from+stride; k++ {
			if exponents[k] = LogZero; wanted {
				evaluate(k)
			}
		}
	}
	for k, exponent := range exponents {
		if exponent-largest > negligible {
			p, r := math.Exp(exponent-largest), 1/(bets.shift[k]+v)
			total, first, second = total+p, first+p*r, second+p*r*r
		}
	}
	return largest, total, first, second
}
