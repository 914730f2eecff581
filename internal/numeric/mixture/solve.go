package mixture

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Solver maximises D for one side. Asked again after its table has grown, it starts from its last solution.
type Solver struct {
	table   *Table
	weights []float64
	eta     float64   // 0 before the first solution
	minima  []minimum // at eta; empty for a column without weight

	// The latest means that spend more than the budget, and the latest that do not.
	over, under candidate
	solution    dual.Solution
}

// A candidate is one mean for each column.
type candidate struct {
	means  []float64
	total  float64 // Σ w v
	excess float64 // at least Σ w ln M(v) − A
}

// NewSolver takes weights that sum to 1.
func NewSolver(table *Table, weights []float64) *Solver {
	m := len(weights)
	return &Solver{
		table: table, weights: weights, minima: make([]minimum, m),
		over: candidate{means: make([]float64, m)}, under: candidate{means: make([]float64, m)},
		solution: dual.Solution{Means: make([]float64, m)},
	}
}

const (
	maxRounds = 200
	// The means e^−ε · mean are within the budget nε, so beyond this ε the end is below 1e-34.
	vacuousEpsilon = 80
)

// Solve returns the end for the budget A, with one step of the trace for each η that it tried.
// The solution has no shifts T. The next call overwrites it.
func (s *Solver) Solve(ctx context.Context, budget float64) (*dual.Solution, error) {
	n, best := s.table.n, &s.solution
	mean := s.reset(budget)
	if budget/n > vacuousEpsilon || mean <= dual.Tolerance(0, 0) {
		for j := range best.Means {
			best.Means[j] *= math.Exp(-budget / n)
		}
		best.Primal, best.Converged = mean*math.Exp(-budget/n), true
		best.Trace = append(best.Trace, dual.Step{Primal: best.Primal})
		return best, nil
	}
	total, excess := s.start(budget)
	tolerance := dual.Tolerance(total, mean)
	// The means are not at their minima yet, so only a short step can be trusted.
	s.eta = scaled(s.eta, min(0.3, max(-0.2, s.newtonStep(excess, tolerance))))

	search := etaSearch{high: math.Inf(1), least: 0x1p-50, reach: 1, steps: guard{math.Inf(1), math.Inf(1), false}}
	for range maxRounds {
		search.require(tolerance)
		g := newObjective(n, s.eta, tolerance/8)
		value, total, excess := s.minimiseAll(&g, budget)
		if value > best.Value || best.Value == 0 {
			best.Value, best.Eta = max(0, value), s.eta
		}
		s.improvePrimal(total, excess)
		best.Trace = append(best.Trace, dual.Step{Value: best.Value, Primal: best.Primal, Eta: s.eta})
		tolerance = dual.Tolerance(best.Primal, mean)
		if best.Converged = best.Primal-best.Value <= tolerance+2*g.rounding; best.Converged {
			break
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// D is concave, and each candidate gives a line above it. The two lines meet at this η.
		crossing := n * (s.under.total - s.over.total) / (s.over.excess - s.under.excess)
		s.eta = search.next(s.eta, excess > 0, s.newtonStep(excess, tolerance+g.rounding), crossing)
	}
	return best, nil
}

// reset makes the empirical means the only candidate, and returns their weighted mean. No bet gains there: M ≤ 1.
func (s *Solver) reset(budget float64) float64 {
	var mean exact.Sum
	for j, w := range s.weights {
		v := s.table.columns[j].mean
		s.under.means[j], s.solution.Means[j] = v, v
		mean.Add(w * v)
	}
	s.under.total, s.under.excess, s.over.excess = mean.Value(), -budget, 0
	s.solution = dual.Solution{Primal: mean.Value(), Means: s.solution.Means, Trace: s.solution.Trace[:0]}
	return mean.Value()
}

// start evaluates the columns at the last solution, or at a guess if there is none.
// It returns Σ w v and Σ w ln M − A there.
func (s *Solver) start(budget float64) (total, excess float64) {
	t := s.table
	if s.eta == 0 {
		variance := 0.0
		for j, w := range s.weights {
			variance += w * t.columns[j].variance
		}
		s.eta = firstEta(s.under.total, variance, (budget+2.3)/t.n) // mixing costs about 2.3 nats
		for j := range s.minima {
			s.minima[j].v = t.columns[j].start(s.eta)
		}
	}
	for j, w := range s.weights {
		if m := &s.minima[j]; w > 0 {
			m.point = t.columns[j].at(t.n, m.v)
			total, excess = total+w*m.v, excess+w*m.log
		}
	}
	return total, excess - budget
}

// firstEta guesses η for the budget ε for each example. It is the larger of the answer for a constant column,
// and a fit to the answer for a scaled Poisson count, whose end is mean · e^−fall.
func firstEta(mean, variance, epsilon float64) float64 {
	eta := mean * math.Exp(-epsilon)
	if fall := math.Sqrt(2*epsilon*variance) / mean; fall > 0 {
		eta = max(eta, variance/mean/math.Expm1(fall+fall*fall/5))
	}
	return min(MaxEta, max(minEta, eta))
}

// minimiseAll moves every column to its minimum. It returns a number below D(η), then Σ w v and Σ w ln M − A.
func (s *Solver) minimiseAll(g *objective, budget float64) (value, total, excess float64) {
	var gammas, means, logs exact.Sum
	for j, w := range s.weights {
		if m := &s.minima[j]; w > 0 {
			guess := m.v
			if !m.held {
				guess = m.newton(g.eta)
			}
			*m = g.minimise(&s.table.columns[j], guess)
			gammas.Add(w * m.bound)
			means.Add(w * m.v)
			logs.Add(w * m.log)
		}
	}
	return gammas.Value() - g.eta/g.n*budget - g.rounding, means.Value(), logs.Value() - budget
}

// improvePrimal records the current means as a candidate. ln M is convex, so a blend of two candidates
// is within the budget if their excesses cancel.
func (s *Solver) improvePrimal(total, excess float64) {
	latest, best := &s.under, &s.solution
	if excess > 0 {
		latest = &s.over
	}
	latest.total, latest.excess = total, excess
	for j, w := range s.weights {
		if latest.means[j] = s.minima[j].v; w == 0 {
			latest.means[j] = s.table.columns[j].mean
		}
	}
	overShare, underShare := 0.0, 1.0
	if span := s.over.excess - s.under.excess; s.over.excess > 0 && s.over.total < s.under.total {
		overShare, underShare = -s.under.excess/span, s.over.excess/span
	}
	if blend := overShare*s.over.total + underShare*s.under.total; blend < best.Primal {
		best.Primal = blend
		for j := range best.Means {
			best.Means[j] = min(1, overShare*s.over.means[j]+underShare*s.under.means[j])
		}
	}
	best.Primal = max(best.Primal, best.Value)
}

// newtonStep returns the change of ln η after which the columns' minima spend the budget, to first order.
// It aims a quarter of the tolerance short, so that they are within the budget. It is infinite if every column is held.
func (s *Solver) newtonStep(excess, tolerance float64) float64 {
	miss, slope := excess/s.table.n+tolerance/(4*s.eta), 0.0
	for j, w := range s.weights {
		if m := &s.minima[j]; w > 0 && !m.held {
			share := w / (m.harmonic * m.rise)
			miss, slope = miss-share*(s.eta-m.harmonic), slope+share*s.eta
		}
	}
	if miss == 0 {
		return 0
	}
	return miss / slope
}

// An etaSearch holds the bracket of the best η: the means overspend at low, and do not at high.
type etaSearch struct {
	low, high    float64 // 0 and +Inf until the search has been on that side
	least, reach float64 // the shortest and the longest step in ln η until then; both grow
	doubts       int     // how often Newton's method pointed away from the other side
	loosest      float64 // tolerance with which the bracket's ends were found
	steps        guard
}

// require notes the tolerance of the next round. It shrinks as an end nears 0,
// and a bracket that was found with a much looser one may not hold the best η.
func (e *etaSearch) require(tolerance float64) {
	if tolerance < e.loosest/4 {
		e.low, e.high, e.loosest = 0, math.Inf(1), 0
	}
	e.loosest = max(e.loosest, tolerance)
}

// next returns the η to try after eta, from which Newton's method proposes the given step in ln η.
func (e *etaSearch) next(eta float64, overspent bool, step, crossing float64) float64 {
	if overspent != (step > 0) {
		// Newton's step allows for means that are slightly off their minima, so it is usually right.
		// But only the true spending makes a bracket that is sure to close the gap.
		if e.doubts++; e.doubts <= 2 && math.Abs(step) < 0.01 {
			return scaled(eta, step)
		}
		step = -step
	}
	if overspent {
		e.low = eta
	} else {
		e.high = eta
	}
	if e.low > 0 && e.high <= MaxEta {
		return e.steps.choose(eta, eta*math.Exp(step), crossing, math.Sqrt(e.low*e.high), e.low, e.high)
	}
	e.least *= 16
	length := max(math.Abs(step), e.least)
	if length > e.reach {
		length, e.reach = e.reach, 2*e.reach
	}
	if !overspent {
		length = -length
	}
	return scaled(eta, length)
}

// scaled returns η after a step in ln η, within its range.
func scaled(eta, step float64) float64 { return min(MaxEta, max(minEta, eta*math.Exp(step))) }

// Solve returns the solutions of the sides that have a table.
func Solve(ctx context.Context, tables [2]*Table, weights []float64, budget float64) ([2]*dual.Solution, error) {
	var solutions [2]*dual.Solution
	vec.EachSide(4*len(weights), func(side int) { // a column takes several times as long here as in package dual
		if tables[side] != nil {
			solutions[side], _ = NewSolver(tables[side], weights).Solve(ctx, budget) // only ctx can fail it
		}
	})
	return solutions, ctx.Err()
}
