package dual

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/vec"
)

// A Stream solves again after every row, at a cost that does not grow with n.
//
// It keeps each column's sums at an anchor near the last solution, so a new row costs
// a Newton step or two on the expansions. Only when the solution drifts beyond their
// reach does it take new sums, from the summaries.
type Stream struct {
	weights   []float64
	n         int
	moments   []vec.Moments
	summaries []summary
	recent    []float64 // rows that are not yet in the summaries
	trackers  [2]*tracker
}

// recentRows bounds the rows that are kept as they are. A pass over so few is cheaper than one over bins.
const recentRows = 1024

// A tracker follows one side's solution.
type tracker struct {
	side       int
	anchored   bool
	before     []sums       // at the anchors, of the rows in the summaries
	since      []vec.Powers // and of the others
	expansions []expansion
	points     []point
	next       []float64 // Newton's guess
	solution   Solution
}

// NewStream starts on no rows, with weights that sum to 1.
func NewStream(weights []float64, wanted [2]bool) *Stream {
	m := len(weights)
	s := &Stream{weights: weights, moments: vec.NewMoments(m), summaries: make([]summary, m)}
	for side := range wanted {
		if wanted[side] {
			s.trackers[side] = &tracker{
				side: side, before: make([]sums, m), since: make([]vec.Powers, m), expansions: make([]expansion, m),
				points: make([]point, m), next: make([]float64, m), solution: Solution{T: make([]float64, m), Converged: true},
			}
		}
	}
	return s
}

// Add takes a row of losses in [0, 1], and solves at the given ε.
func (s *Stream) Add(row []float64, epsilon float64) {
	if len(s.recent) == recentRows*len(row) {
		for i, x := range s.recent {
			s.summaries[i%len(row)].add(x)
		}
		s.recent = s.recent[:0]
	}
	s.n++
	for j, x := range row {
		if x < tiny {
			x = 0
		}
		s.recent = append(s.recent, x)
		s.moments[j].Add(x, 1)
		for _, t := range s.trackers {
			if t != nil && t.anchored {
				t.since[j].Add(Mirror(t.side, x))
			}
		}
	}
	for _, t := range s.trackers {
		if t == nil || t.anchored && s.follow(t, epsilon) {
			continue
		}
		if t.anchored {
			if s.anchor(t); s.follow(t, epsilon) {
				continue
			}
		}
		s.restart(t, epsilon)
	}
}

// Solution returns a side's current solution, without means or trace, or nil if the
// side is not wanted. The next Add overwrites it.
func (s *Stream) Solution(side int) *Solution {
	if s.trackers[side] == nil {
		return nil
	}
	return &s.trackers[side].solution
}

// anchor takes new sums at Newton's guess.
func (s *Stream) anchor(t *tracker) {
	for j, shift := range t.next {
		t.before[j], t.since[j] = s.summaries[j].sums(t.side, shift), vec.NewPowers(shift)
	}
	var into [2][]vec.Powers
	into[t.side] = t.since
	vec.AddPowers(into, s.recent)
	t.anchored = true
}

// expand fills in the expansions at the anchors.
func (s *Stream) expand(t *tracker, into []expansion) {
	for j := range into {
		e, total := &into[j], sumsOf(&t.since[j])
		for k := range total {
			total[k] += t.before[j][k]
		}
		_, e.low, e.high = Column{Min: s.moments[j].Min, Max: s.moments[j].Max}.side(t.side)
		e.t = t.since[j].T
		e.set(total, float64(s.n))
	}
}

// restart runs the full search.
func (s *Stream) restart(t *tracker, epsilon float64) {
	table := &Table{Columns: Summarize(s.moments, s.n), atom: 1 / float64(s.n)}
	table.expand = func(_ context.Context, sides [2][]expansion) error {
		for j := range t.next {
			t.next[j] = sides[t.side][j].t
		}
		s.anchor(t)
		s.expand(t, sides[t.side])
		return nil
	}
	t.anchored = false
	solutions, _ := Solve(context.Background(), table, s.weights, epsilon, [2]bool{t.side == vec.Lower, t.side == vec.Upper}) // this table's passes cannot fail
	t.solution = *solutions[t.side]
	t.solution.Means, t.solution.Trace = nil, nil
	copy(t.next, t.solution.T)
}

// follow runs Newton's method on the expansions, and reports whether it converged within their reach.
func (s *Stream) follow(t *tracker, epsilon float64) bool {
	s.expand(t, t.expansions)
	for range 4 {
		var dual tally
		for j, w := range s.weights {
			if w == 0 {
				continue
			}
			p, ok := t.expansions[j].at(t.next[j])
			if !ok {
				return false
			}
			t.points[j] = p
			dual.add(w, p)
		}
		value, eta, rounding := dual.value(epsilon)
		gain, ok := t.newton(s.weights, eta)
		if !ok || eta*dual.logErr > 1e-10 {
			return false
		}
		if gain <= 1e-10+rounding {
			for j := range t.points {
				t.solution.T[j] = t.points[j].t
			}
			value = max(0, value)
			t.solution.Value, t.solution.Eta, t.solution.Converged = value, eta, true
			t.solution.Primal = value + 2*(gain+eta*dual.logErr+rounding)
			return true
		}
	}
	return false
}

// newton moves the guess by one step, and returns the rise in V that it predicts. The Hessian is
// diagonal plus rank one. ok is false if the step is too long for the prediction to be trusted.
func (t *tracker) newton(weights []float64, eta float64) (gain float64, ok bool) {
	held := func(p *point) bool { return p.t == vec.MinShift && eta*p.r <= 1 }
	var pull, stiffness float64
	for j, w := range weights {
		if p := &t.points[j]; w > 0 && held(p) {
			stiffness += w
		} else if w > 0 {
			share := w / (1 + p.variance)
			pull += share * (1 - 1/(eta*p.r))
			stiffness += share * p.variance
		}
	}
	for j, w := range weights {
		p := &t.points[j]
		if w == 0 || held(p) {
			continue
		}
		step := (1 - 1/(eta*p.r) + pull/stiffness) / (p.r * (1 + p.variance))
		if !(math.Abs(step) <= (p.t+t.expansions[j].low)/4) {
			return 0, false
		}
		gain += w * (eta*p.r - 1) * step / 2
		t.next[j] = min(vec.MaxShift, max(vec.MinShift, p.t+step))
	}
	return gain, true
}
