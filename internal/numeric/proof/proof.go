// Package proof evaluates certificates by their formulas: Logs for coin-betting, and Wealth for the mixture of bets.
// It is written to be read: plain loops over the losses, and nothing in common with the solvers.
package proof

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// Logs gathers Σ_i ln(T_j + y_ij) for one end, with y = 1 − x for the upper end and y = x for the lower.
type Logs struct {
	upper     bool
	t         []float64
	sum       []exact.Sum
	magnitude []float64 // Σ |ln|, which bounds the rounding error
}

// New refuses a certificate of the wrong length or with ν < 1.
func New(upper bool, t []float64, columns int) (*Logs, error) {
	if len(t) != columns {
		return nil, fmt.Errorf("the certificate has %d entries for %d hypotheses", len(t), columns)
	}
	for j, shift := range t {
		if !(shift >= 0) || math.IsInf(shift, 0) {
			return nil, fmt.Errorf("entry %d of the certificate has ν − 1 = %v; it must be finite and not negative",
				j+1, shift)
		}
	}
	return &Logs{upper, t, make([]exact.Sum, columns), make([]float64, columns)}, nil
}

// Add takes in count copies of the loss x of column j.
func (l *Logs) Add(j int, x, count float64) {
	if count == 0 {
		return
	}
	term := count * exact.Log(l.t[j]+mirror(l.upper, x))
	l.sum[j].Add(term)
	l.magnitude[j] += math.Abs(term)
}

// AddRows takes in whole rows.
func (l *Logs) AddRows(rows []float64) {
	for i, x := range rows {
		l.Add(i%len(l.t), x, 1)
	}
}

// End returns the end that Value proves, on the scale of x.
func (l *Logs) End(weights []float64, n, epsilon float64) float64 {
	return endOf(l.upper, l.Value(weights, n, epsilon))
}

// mirror returns the y of the loss x.
func mirror(upper bool, x float64) float64 {
	if upper {
		return 1 - x
	}
	return x
}

// endOf turns a lower bound on the mean of y into an end for the mean of x, rounded outward.
func endOf(upper bool, v float64) float64 {
	if !upper {
		return v
	}
	end := 1 - v
	if 1-end > v {
		end = math.Nextafter(end, 2)
	}
	return end
}

// Value returns V = exp(Σ w mean ln(T+y) − ε) − Σ w T for columns of n losses, less a bound on its
// rounding error. It is a lower bound on the mean of y. The weights are divided by their sum.
func (l *Logs) Value(weights []float64, n, epsilon float64) float64 {
	total := exact.Total(weights)
	var log, shift exact.Sum
	var size float64
	for j, w := range weights {
		if w > 0 {
			log.Add(w / total * l.sum[j].Value() / n)
			shift.Add(w / total * l.t[j])
			size += w / total * l.magnitude[j] / n
		}
	}
	growth := math.Exp(log.Value() - epsilon)
	return proven(growth - shift.Value() - exact.Unit*(growth*(10+11*size+4*epsilon)+6*shift.Value()))
}

// Gain returns a lower bound on γ(η) of column j, which is η(1 + mean ln(T+y) − ln η) − T at the best T.
func (l *Logs) Gain(j int, n, eta float64) float64 {
	logEta := exact.Log(eta)
	size := l.magnitude[j]/n + math.Abs(logEta)
	return proven(eta*(1+l.sum[j].Value()/n-logEta) - l.t[j] - exact.Unit*(eta*(10+11*size)+6*l.t[j]))
}

// proven is v, or 0 where that says more. A logarithm of 0 makes v NaN, which proves nothing.
func proven(v float64) float64 {
	if v > 0 {
		return v
	}
	return 0
}
