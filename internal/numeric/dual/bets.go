package dual

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Bet holds, for one η and each column, a lower bound on
//
//	γ(η) = min over v of [v + η ψ*(v)/n] = max over t of [η(1 + ℓ(t) − ln η) − t],
//
// where v is a mean of y, and the shift that proves it. For the upper side, g = 1 − γ.
type Bet struct{ Gamma, T []float64 }

// SolveBets solves every column at the given η of each side. A side whose η is 0 is left out.
func SolveBets(ctx context.Context, table *Table, eta [2]float64) ([2]Bet, error) {
	var (
		bets     [2]Bet
		sides    [2][]expansion
		brackets [2][][2]float64
	)
	m := len(table.Columns)
	for side := range sides {
		if eta[side] == 0 {
			continue
		}
		bets[side] = Bet{make([]float64, m), make([]float64, m)}
		sides[side], brackets[side] = make([]expansion, m), make([][2]float64, m)
		for j, c := range table.Columns {
			e, start := &sides[side][j], twoPointOfMoments(c, side)
			e.mean, e.low, e.high = c.side(side)
			e.t = start.shift(eta[side], table.leastShare)
			brackets[side][j] = [2]float64{0, math.Inf(1)}
		}
		if eta[side] < smoothEta && !table.Binary() {
			for j, r := range table.rulesOf(side) {
				sides[side][j].t, _ = r.shift(eta[side], table.leastShare)
			}
		}
	}
	for pass := 0; pass < maxPasses && (sides[vec.Lower] != nil || sides[vec.Upper] != nil); pass++ {
		if err := table.expand(ctx, sides); err != nil {
			return bets, err
		}
		vec.EachSide(m, func(side int) {
			done := true
			for j := range sides[side] {
				done = bets[side].usePass(j, &sides[side][j], &brackets[side][j], eta[side], table.leastShare) && done
			}
			if done {
				sides[side] = nil
			}
		})
	}
	return bets, nil
}

// usePass updates column j's γ from its new expansion, and reports whether the gap has closed. If not, it sets the
// next anchor, inside the bracket of shifts known to lie below and above the best.
func (b Bet) usePass(j int, e *expansion, bracket *[2]float64, eta, leastShare float64) bool {
	if eta*e.r > 1 {
		bracket[0] = e.t
	} else {
		bracket[1] = e.t
	}
	fitted := e.twoPoint()
	t := fitted.shift(eta, leastShare)
	p := e.near(t)
	logEta := math.Log(eta)
	rounding := roundingBound(eta, p.logSize()+math.Abs(logEta), 0, p.t)
	gamma := eta*(1+p.log-p.logErr-logEta) - p.t - rounding
	if gamma >= b.Gamma[j] {
		b.Gamma[j], b.T[j] = gamma, p.t
	}
	mean, cost := p.feasibleMean(eta)
	if mean+eta*cost-b.Gamma[j] <= 1e-10+2*rounding {
		return true
	}
	// Two-point fits overshoot, so a proposal at the far end of the bracket could cycle.
	if low, high := bracket[0], bracket[1]; low > 0 && high < math.Inf(1) {
		if position := math.Log(t/e.t) / math.Log(low*high/(e.t*e.t)); !(0 < position && position < 0.75) {
			t = math.Sqrt(low * high)
		}
	}
	e.t = t
	return false
}
