package dual

import (
	"context"

	"github.com/coinbet/coinbet/internal/numeric/vec"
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
	climber
	side     int
	anchored bool
	before   []sums       // at the anchors, of the rows in the summaries
	since    []vec.Powers // and of the others
	solution Solution
}

// NewStream starts on no rows, with weights that sum to 1.
func NewStream(weights []float64, wanted [2]bool) *Stream {
	m := len(weights)
	s := &Stream{weights: weights, moments: vec.NewMoments(m), summaries: make([]summary, m)}
	for side := range wanted {
		if wanted[side] {
			s.trackers[side] = &tracker{
				climber: newClimber(weights), side: side, before: make([]sums, m), since: make([]vec.Powers, m),
				solution: Solution{T: make([]float64, m), Converged: true},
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
		e, before, since := &into[j], &t.before[j], &t.since[j]
		from, to := Mirror(t.side, s.moments[j].Min), Mirror(t.side, s.moments[j].Max)
		e.low, e.high = min(from, to), max(from, to)
		e.t = since.T
		e.set(sums{
			before.log + since.LogSum(), before.s1 + since.Inverse[0].Value(), before.s2 + since.Inverse[1].Value(),
			before.s3 + since.Inverse[2].Value(), before.s4 + since.Inverse[3].Value(),
		}, float64(s.n))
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

// streamTolerance bounds both the rise that Newton's method leaves, and the series' error.
const streamTolerance = 1e-10

// follow reports whether Newton's method converged within the reach of the expansions.
func (s *Stream) follow(t *tracker, epsilon float64) bool {
	s.expand(t, t.expansions)
	top, ok := t.climb(epsilon, streamTolerance)
	if !ok || top.truncation > streamTolerance {
		return false
	}
	for j := range t.points {
		t.solution.T[j] = t.points[j].t
	}
	t.solution.Value, t.solution.Eta, t.solution.Converged = max(0, top.value), top.eta, true
	t.solution.Primal = t.solution.Value + 2*(top.gain+top.truncation+top.rounding)
	return true
}
