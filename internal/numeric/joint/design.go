// Package joint solves the joint Monte Carlo bound, in which one event covers the examples and the draws.
//
// There are R passes over n examples, each cut into blocks of at most B rows with a fresh draw for every block.
// With y = x for the lower end and y = 1 − x for the upper, a shift t and a power α give the wealth
//
//	W(t, α, v) = exp(−α KL) Π over blocks of [1 + (α/R) Σ_{i in block} ln((t + y_i)/(t + v))].
//
// The end is the mean v of y at which a fixed mixture of these falls to 1/δ.
// docs/reference/monte-carlo.md has the proof.
//
// The solver writes a block's factor as 1 + κ(a − b), where L = ln(1 + 1/t) and
//
//	a = mean_i ln(1 + y_i/t) / L    is the block's score, in [0, 1],
//	b = ln(1 + v/t) / L             is the score of v,
//	κ = α · size · L / R            is the stake, at most 1.
//
// One pass over the losses gives a histogram of the scores for each shift, and the search for v reads only those.
// For example, 0/1 losses with a draw for each row score 0 or 1 at every shift, so each histogram has two
// bins, and ln W = −α KL + ones · ln(1 + κ(1 − b)) + zeros · ln(1 − κb).
//
// Every approximation lowers the wealth, and so moves the end outward.
package joint

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// The sides of an interval, as indices.
const (
	Lower = iota // y = x
	Upper        // y = 1 − x
)

const (
	unit = exact.Unit
	// powers is the number of powers α = 2^−a.
	powers = 17
	// shifts is the number of shifts. Index k of this package is theorem.FirstShift + k.
	shifts = theorem.LastShift - theorem.FirstShift + 1
)

// A Design says how the draws were made. It must be chosen before the examples are seen.
type Design struct {
	N      int // examples
	Passes int // R
	Every  int // B, from 1 to N
}

// A block has B rows, or is the shorter last one of its pass.
const (
	fullBlock = iota
	shortBlock
)

// sizes is indexed by fullBlock and shortBlock. The second is 0 if B divides n.
func (d Design) sizes() [2]int { return [2]int{d.Every, d.N % d.Every} }

// blocks counts those of all passes.
func (d Design) blocks() int { return d.Passes * ((d.N-1)/d.Every + 1) }

// A shift holds t, ln t and L = ln(1 + 1/t), which is the range of ln(t + y).
type shift struct{ t, log, span float64 }

var grid = func() (grid [shifts]shift) {
	for k := range grid {
		t := theorem.Shift(theorem.FirstShift + k)
		grid[k] = shift{t, math.Log(t), math.Log1p(1 / t)}
	}
	return grid
}()

// score maps y to ln(1 + y/t)/L.
func (s shift) score(y float64) float64 { return math.Log1p(y/s.t) / s.span }

func alpha(power int) float64 { return 1 / float64(int(1)<<power) }

// stake returns κ for a block of that many rows.
func (d Design) stake(k, power, size int) float64 {
	return alpha(power) * float64(size) * grid[k].span / float64(d.Passes)
}

// allowed reports whether no factor of the term can be negative.
func (d Design) allowed(k, power int) bool { return exact.Up(d.stake(k, power, d.Every), 16) <= 1 }

func (d Design) anyAllowed() bool { return d.allowed(shifts-1, powers-1) }

// logWeights returns the logarithm of each term's weight in the mixture, or −Inf for a term that is not allowed.
func (d Design) logWeights() *[powers][shifts]float64 {
	var logs [powers][shifts]float64
	for power := range logs {
		share, total := 0.75, 0.0
		if power > 0 {
			share = 1 / float64(4*power*(power+1))
		}
		for k := range shifts {
			if d.allowed(k, power) {
				total += theorem.ShiftWeight(theorem.FirstShift + k)
			}
		}
		scale := math.Log(share / total)
		for k := range shifts {
			logs[power][k] = math.Inf(-1)
			if d.allowed(k, power) {
				logs[power][k] = scale + logShiftWeights[k]
			}
		}
	}
	return &logs
}

var logShiftWeights = func() (logs [shifts]float64) {
	for k := range logs {
		logs[k] = math.Log(theorem.ShiftWeight(theorem.FirstShift + k))
	}
	return logs
}()

// mirror maps x to the side's y.
func mirror(side int, x float64) float64 {
	if side == Upper {
		return 1 - x
	}
	return x
}
