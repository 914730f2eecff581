package dual

import (
	"context"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Solution bounds the posterior's mean of y from below.
type Solution struct {
	Value  float64   // at most V(T), or 0
	Primal float64   // Σ w Means: at least the exact end
	T      []float64 // the shifts
	Means  []float64 // means of y within the budget
	Eta    float64   // η, the exponential in V(T)
	// Converged is false if the gap would not close. Value is valid all the same.
	Converged bool
	Trace     []Step
}

// Stop says why the solver stopped, given whether the end that it was heading for is that of the range.
func (s *Solution) Stop(vacuous bool) string {
	switch {
	case vacuous:
		return "vacuous"
	case s.Converged:
		return "converged"
	}
	return "stalled"
}

// A Step is a Solution's state after one pass.
type Step struct{ Value, Primal, Eta float64 }

// End turns a lower bound on the mean of y into the given end for the mean of x.
func End(side int, value float64) float64 {
	if side == vec.Lower {
		return value
	}
	end := 1 - value
	if 1-end > value { // the subtraction rounded inward
		return math.Nextafter(end, 2)
	}
	return end
}

const (
	maxPasses = 100
	// Beyond this ε, V is below every positive float64.
	vacuousEpsilon = 1000
	// A proposal that multiplies t + y by more than this nearly always overshoots.
	trustedGrowth = 100
)

// Tolerance is the gap at which a search stops: 2e-10, or less for an end or a half-width that is itself small.
func Tolerance(value, mean float64) float64 {
	return max(1e-15, min(2e-10, 1e-6*value, 1e-6*(mean-value)))
}

// Solve returns the wanted sides' solutions for weights that sum to 1. The sides share each pass.
func Solve(
	ctx context.Context, table *Table, weights []float64, epsilon float64, wanted [2]bool,
) ([2]*Solution, error) {
	var (
		searches  [2]*search
		solutions [2]*Solution
	)
	vec.EachSide(len(weights), func(side int) {
		if wanted[side] {
			searches[side] = newSearch(table, side, weights, epsilon)
			solutions[side] = &searches[side].best
		}
	})
	return solutions, run(ctx, table, searches)
}

// run passes over the table until the searches are done.
func run(ctx context.Context, table *Table, searches [2]*search) error {
	for range maxPasses {
		var sides [2][]expansion
		for side, s := range searches {
			if s != nil && !s.done {
				sides[side] = s.expansions
			}
		}
		if sides[vec.Lower] == nil && sides[vec.Upper] == nil {
			break
		}
		if err := table.expand(ctx, sides); err != nil {
			return err
		}
		vec.EachSide(len(table.Columns), func(side int) {
			if sides[side] != nil {
				searches[side].usePass()
			}
		})
	}
	return nil
}

// A search maximises V for one side.
type search struct {
	newtonSolver
	table     *Table
	side      int
	epsilon   float64
	mean      float64 // Σ w mean(y)
	twoPoints []twoPoint
	eta       float64
	means     []float64 // reused by updateBounds

	fallback      []float64 // the anchors with the highest V so far, from which a bad step is taken again
	fallbackValue float64
	best          Solution
	done          bool
}

func newSearch(table *Table, side int, weights []float64, epsilon float64) *search {
	m := len(weights)
	s := &search{
		newtonSolver: newNewtonSolver(weights), table: table, side: side, epsilon: epsilon, fallbackValue: math.Inf(-1),
		twoPoints: make([]twoPoint, m), means: make([]float64, m),
		best: Solution{T: make([]float64, m), Means: make([]float64, m)},
	}
	var mean exact.Sum
	for j, c := range table.Columns {
		e := &s.expansions[j]
		e.mean, e.low, e.high = c.side(side)
		s.best.Means[j] = e.mean
		s.twoPoints[j] = twoPointOfMoments(c, side)
		mean.Add(weights[j] * s.best.Means[j])
	}
	s.mean = mean.Value()
	s.best.Primal = s.mean
	if epsilon > vacuousEpsilon {
		for j := range s.best.Means {
			s.best.Means[j] *= math.Exp(-epsilon) // mixing in mass at 0 costs at most ε
		}
		s.best.Primal, s.best.Converged, s.done = 0, true, true
		s.best.Trace = []Step{{}}
		return s
	}
	s.eta = firstEta(s.twoPoints, weights, epsilon)
	switch {
	case table.Binary():
		s.proposeByTwoPoints(1e-7)
	case s.eta >= smoothEta:
		s.proposeByTwoPoints(1e-2)
	default:
		s.proposeByRules()
	}
	s.setAnchors(s.next)
	return s
}

// refitTwoPoints fits each column's two values to its latest expansion.
func (s *search) refitTwoPoints() {
	for j := range s.twoPoints {
		s.twoPoints[j] = s.expansions[j].twoPoint()
	}
}

// proposeByTwoPoints sets eta and the next shifts to the solution for the two-point columns.
func (s *search) proposeByTwoPoints(tolerance float64) {
	leastShare := s.table.leastShare
	costAt := func(j int, eta float64) (float64, float64) { return s.twoPoints[j].costAt(eta, leastShare) }
	s.eta = bestEta(costAt, s.weights, s.epsilon, s.eta, tolerance)
	for j := range s.twoPoints {
		s.next[j] = s.twoPoints[j].shift(s.eta, leastShare)
	}
}

// proposeByRules does the same for the columns' Gauss rules.
func (s *search) proposeByRules() {
	rules, leastShare := s.table.rulesOf(s.side), s.table.leastShare
	costAt := func(j int, eta float64) (float64, float64) { return rules[j].costAt(eta, leastShare) }
	s.eta = bestEta(costAt, s.weights, s.epsilon, s.eta, 1e-2)
	for j := range rules {
		s.next[j], _ = rules[j].shift(s.eta, leastShare)
	}
}

// setAnchors chooses the shifts of the next pass.
func (s *search) setAnchors(t []float64) {
	for j := range s.expansions {
		s.expansions[j].t = t[j]
	}
}

// usePass improves the solution from the new expansions. If the maximum is too far from their anchors for
// Newton's method, it fits two points to each, and takes the next anchors from those.
func (s *search) usePass() {
	if s.closesGapByNewton() {
		s.best.Trace = append(s.best.Trace, Step{s.best.Value, s.best.Primal, s.eta})
		return
	}
	var anchors valueSum
	for j := range s.expansions {
		p := s.expansions[j].anchor()
		anchors.add(s.weights[j], &p)
	}
	value, _, rounding := anchors.lowerBound(s.epsilon, &s.exp)
	s.refitTwoPoints()
	s.proposeByTwoPoints(1e-6)
	s.updateBounds()
	s.best.Trace = append(s.best.Trace, Step{s.best.Value, s.best.Primal, s.eta})

	if value+rounding < s.fallbackValue {
		// The step overshot. V is concave and rose along it at first, so a shorter one gains.
		s.shorten(s.growth())
		return
	}
	s.fallbackValue, s.fallback = value, s.fallback[:0]
	for j := range s.expansions {
		s.fallback = append(s.fallback, s.expansions[j].t)
	}
	s.done = s.done || slices.Equal(s.fallback, s.next)
	s.setAnchors(s.next)
	if growth := s.growth(); growth > trustedGrowth {
		s.shorten(growth)
	}
}

// growth returns the factor by which the step from the fallback to the anchors multiplies each column's least t + y,
// as a weighted geometric mean.
func (s *search) growth() float64 {
	var log float64
	for j, w := range s.weights {
		e := &s.expansions[j]
		log += w * math.Log((e.t+e.low)/(s.fallback[j]+e.low))
	}
	return math.Exp(log)
}

// shorten moves the anchors halfway back to the fallback: on a log scale, if the step made them grow.
func (s *search) shorten(growth float64) {
	kept := 1 / (1 + math.Sqrt(max(1, growth)))
	for j, fallback := range s.fallback {
		s.expansions[j].t = max(vec.MinShift, fallback+kept*(s.expansions[j].t-fallback))
	}
}

// closesGapByNewton runs Newton's method from the anchors, and reports whether that ended the search.
func (s *search) closesGapByNewton() bool {
	for j := range s.expansions {
		s.next[j] = s.expansions[j].t
	}
	// The step after a rise this small leaves the budget spent to within the tolerance.
	if result, ok := s.maximise(s.epsilon, 1e-11); ok {
		s.eta = result.eta
		s.updateBounds()
	}
	return s.done
}

// updateBounds evaluates the expansions at the next shifts. V there may raise Value, and means within the budget may
// lower Primal. The search is done once the two meet.
func (s *search) updateBounds() {
	var (
		sum          valueSum
		cost, primal exact.Sum
	)
	shifts := make([]float64, len(s.weights))
	for j, w := range s.weights {
		p := s.expansions[j].near(s.next[j])
		sum.add(w, &p)
		mean, price := p.feasibleMean(s.eta)
		shifts[j], s.means[j] = p.t, mean
		cost.Add(w * price)
	}
	value, eta, rounding := sum.lowerBound(s.epsilon, &s.exp)
	if value > s.best.Value || s.best.Value == 0 {
		s.best.Value, s.best.T, s.best.Eta = max(0, value), shifts, eta
	}

	// ψ* is convex and 0 at the empirical mean, so shrinking towards it mends an overspent budget.
	keep := min(1, s.epsilon/cost.Value())
	for j, w := range s.weights {
		empirical := s.expansions[j].mean
		s.means[j] = max(0, min(empirical, (1-keep)*empirical+keep*s.means[j]))
		if w == 0 {
			s.means[j] = empirical
		}
		primal.Add(w * s.means[j])
	}
	if primal.Value() < s.best.Primal {
		s.best.Primal = primal.Value()
		s.best.Means, s.means = s.means, s.best.Means
	}
	s.best.Primal = max(s.best.Primal, s.best.Value)
	s.best.Converged = s.best.Primal-s.best.Value <= Tolerance(s.best.Primal, s.mean)+2*rounding
	s.done = s.best.Converged
}
