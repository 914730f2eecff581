// Package jointproof evaluates a certificate of joint Monte Carlo by its formula, with a factor for each block and term.
// It is written to be read, and has nothing in common with the solver: not even the shifts and their weights.
//
// A certificate names a mean v of y and some terms (α, t). It holds if
//
//	Σ over terms of weight · exp(−α KL) Π over blocks of [1 + (α/R) Σ_{i in block} ln((t + y_i)/(t + v))] ≥ 1/δ.
package jointproof

import (
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A Certificate proves that the posterior's mean of y is at least Mean, where y = x for the lower end
// and y = 1 − x for the upper.
type Certificate struct {
	Mean  float64 `json:"mean"`
	Terms []Terms `json:"terms"`
}

// Terms names the terms with α = 2^−Power and t = 2^(k/4), for k from First to Last.
type Terms struct {
	Power int `json:"a"`
	First int `json:"first_k"`
	Last  int `json:"last_k"`
}

const (
	firstShift, lastShift = -32, 56
	lastPower             = 16
	unit                  = exact.Unit
)

func shiftAt(k int) float64 { return math.Exp2(float64(k) / 4) }

func shiftWeight(k int) float64 {
	t := shiftAt(k)
	damping := 1 + math.Log2(1+t)/4
	return t / (t + 0.25) / (damping * damping)
}

func powerWeight(a int) float64 {
	if a == 0 {
		return 0.75
	}
	return 1 / float64(4*a*(a+1))
}

// A Wealth gathers one certificate's products. Give it every block once, by any of its Add methods.
type Wealth struct {
	n, every int
	upper    bool
	bets     []*bet
	bins     map[uint64]*bin // by the bits of their lower edges
	row      int             // the next row of a pass, for AddRows
	block    int             // the next block of a pass, for AddMeans
}

// A bet is one shift with its terms.
type bet struct {
	t, v  float64
	terms []term
	// slack bounds the rounding error of one ln((t + y)/(t + v)), with its share of a block's sum.
	slack float64
	// atZero and atOne are log(0) and log(1).
	atZero, atOne float64
	open          []exact.Sum // for each column, the sum over the rows so far of its unfinished block
}

type term struct {
	alpha, weight float64
	stake         float64   // α/R
	log           exact.Sum // of the product so far
	rounding      float64   // bounds the error of log
	ruined        bool      // the product is taken for 0
}

// New starts the wealth of R passes over n examples, with a fresh draw every B rows.
// It refuses a term that is not in the mixture, is named twice, or could have a negative factor.
func New(n, passes, every int, upper bool, c Certificate) (*Wealth, error) {
	if !(c.Mean >= 0 && c.Mean <= 1) {
		return nil, fmt.Errorf("the certificate's mean is %v; it must lie in [0, 1]", c.Mean)
	}
	bets, previous := map[int]*bet{}, -1
	w := &Wealth{n: n, every: every, upper: upper, bins: map[uint64]*bin{}}
	for _, terms := range c.Terms {
		if terms.Power <= previous || terms.Power > lastPower || terms.First < firstShift || terms.Last > lastShift {
			return nil, fmt.Errorf("the certificate's terms %+v are out of order, or not in the mixture", terms)
		}
		previous = terms.Power
		alpha := math.Ldexp(1, -terms.Power)
		allowed := func(k int) bool {
			return exact.Up(alpha*float64(every)*math.Log1p(1/shiftAt(k))/float64(passes), 16) <= 1
		}
		total := 0.0
		for k := firstShift; k <= lastShift; k++ {
			if allowed(k) {
				total += shiftWeight(k)
			}
		}
		for k := terms.First; k <= terms.Last; k++ {
			if !allowed(k) {
				return nil, fmt.Errorf("the certificate bets α = %v at t = %.4g, which %d passes in blocks of %d do not allow",
					alpha, shiftAt(k), passes, every)
			}
			if bets[k] == nil {
				bets[k] = newBet(shiftAt(k), c.Mean)
				w.bets = append(w.bets, bets[k])
			}
			weight := powerWeight(terms.Power) * shiftWeight(k) / total
			bets[k].terms = append(bets[k].terms, term{alpha: alpha, weight: weight, stake: alpha / float64(passes)})
		}
	}
	return w, nil
}

func newBet(t, v float64) *bet {
	b := &bet{t: t, v: v, slack: 16 * unit * (1 + math.Log1p(1/t))}
	b.atZero, b.atOne = b.log(0), b.log(1)
	return b
}

// y returns a loss as this side sees it.
func (w *Wealth) y(x float64) float64 {
	if w.upper {
		return 1 - x
	}
	return x
}

// log returns a lower bound on ln((t + y)/(t + v)).
func (b *bet) log(y float64) float64 { return math.Log((b.t+y)/(b.t+b.v)) - b.slack }

// chord returns a lower bound on the mean of log over losses whose mean is y.
func (b *bet) chord(y float64) float64 { return y*b.atOne + (1-y)*b.atZero }

// multiplyRepeated takes in count blocks, each with the given sum of logarithms.
func (b *bet) multiplyRepeated(sum, count float64) {
	for i := range b.terms {
		if t := &b.terms[i]; count > 0 {
			t.addLog(count*math.Log1p(t.stake*sum), 0)
		}
	}
}

// multiply takes in one block for each sum of logarithms.
func (b *bet) multiply(sums []float64) {
	const run = 64 // factors to a logarithm; each is at most 2
	for ; len(sums) > 0; sums = sums[min(run, len(sums)):] {
		some := sums[:min(run, len(sums))]
		least := some[0]
		for _, sum := range some {
			least = min(least, sum)
		}
		for i := range b.terms {
			t := &b.terms[i]
			if !(1+t.stake*least > 0x1p-15) { // keeps the product from underflow
				t.ruined = true
			}
			t.addLog(math.Log(product(some, t.stake)), 3*float64(len(some)))
		}
	}
}

// product returns Π (1 + stake · sum). Two running products keep the processor busy.
func product(sums []float64, stake float64) float64 {
	even, odd := 1.0, 1.0
	for ; len(sums) >= 2; sums = sums[2:] {
		even, odd = even*(1+stake*sums[0]), odd*(1+stake*sums[1])
	}
	if len(sums) == 1 {
		even *= 1 + stake*sums[0]
	}
	return even * odd
}

// addLog adds the logarithm of a product that took so many roundings.
func (t *term) addLog(log, roundings float64) {
	if math.IsNaN(log) || math.IsInf(log, 0) {
		t.ruined = true
		return
	}
	t.log.Add(log)
	t.rounding += unit * (roundings + 8*math.Abs(log))
}

// Log returns a lower bound on the logarithm of the mixture's wealth. It is −Inf if there is none.
func (w *Wealth) Log(kl float64) float64 {
	w.multiplyBins()
	var logs []float64
	largest := math.Inf(-1)
	for _, b := range w.bets {
		for _, t := range b.terms {
			if log := t.log.Value() - t.rounding - exact.Up(t.alpha*kl, 4) + math.Log(t.weight); !t.ruined {
				logs, largest = append(logs, log), max(largest, log)
			}
		}
	}
	if math.IsInf(largest, -1) {
		return largest
	}
	var sum exact.Sum
	for _, log := range logs {
		sum.Add(math.Exp(log - largest))
	}
	return exact.Down(largest+math.Log(sum.Value()), 4) - 512*unit // the last covers the weights and the exponentials
}
