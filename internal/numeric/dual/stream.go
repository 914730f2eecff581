package dual

import (
	"context"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Stream solves again after every row, at a cost that does not grow with n.
//
// It keeps each column's power sums at an anchor near the last solution, so a new row costs a Newton step or two on
// the expansions. Only when the solution drifts too far from the anchors does it need sums at new ones. It takes
// those from histograms of the rows.
type Stream struct {
	weights    []float64
	n          int
	moments    []vec.Moments
	histograms []histogram
	recent     []float64 // rows that are not yet in the histograms
	sides      [2]*streamSide
}

// recentRows bounds the rows that are kept as they are. A pass over so few is cheaper than one over bins.
const recentRows = 1024

// A streamSide is a Stream's state for one side.
type streamSide struct {
	newtonSolver
	side     int
	anchored bool
	before   []powerSums  // at the anchors, over the rows that were in the histograms when those were set
	since    []vec.Powers // and over all later rows
	solution Solution
}

// NewStream starts on no rows, with weights that sum to 1.
func NewStream(weights []float64, wanted [2]bool) *Stream {
	m := len(weights)
	s := &Stream{weights: weights, moments: vec.NewMoments(m), histograms: make([]histogram, m)}
	for side := range wanted {
		if wanted[side] {
			s.sides[side] = &streamSide{
				newtonSolver: newNewtonSolver(weights), side: side,
				before: make([]powerSums, m), since: make([]vec.Powers, m),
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
			s.histograms[i%len(row)].add(x)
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
		for _, t := range s.sides {
			if t != nil && t.anchored {
				t.since[j].Add(Mirror(t.side, x))
			}
		}
	}
	for _, t := range s.sides {
		if t == nil || t.anchored && s.continueNewton(t, epsilon) {
			continue
		}
		if t.anchored {
			if s.anchor(t); s.continueNewton(t, epsilon) {
				continue
			}
		}
		s.restart(t, epsilon)
	}
}

// Solution returns a side's current solution, without means or trace, or nil if the
// side is not wanted. The next Add overwrites it.
func (s *Stream) Solution(side int) *Solution {
	if s.sides[side] == nil {
		return nil
	}
	return &s.sides[side].solution
}

// anchor moves the anchors to the shifts that Newton's method would try next, and takes the sums there.
func (s *Stream) anchor(t *streamSide) {
	for j, shift := range t.next {
		t.before[j], t.since[j] = s.histograms[j].powerSums(t.side, shift), vec.NewPowers(shift)
	}
	var into [2][]vec.Powers
	into[t.side] = t.since
	vec.AddPowers(into, s.recent)
	t.anchored = true
}

// expand fills in the expansions at the anchors.
func (s *Stream) expand(t *streamSide, into []expansion) {
	for j := range into {
		e, before, since := &into[j], &t.before[j], &t.since[j]
		from, to := Mirror(t.side, s.moments[j].Min), Mirror(t.side, s.moments[j].Max)
		e.low, e.high = min(from, to), max(from, to)
		e.t = since.T
		e.set(powerSums{
			before.log + since.LogSum(), before.s1 + since.Inverse[0].Value(), before.s2 + since.Inverse[1].Value(),
			before.s3 + since.Inverse[2].Value(), before.s4 + since.Inverse[3].Value(),
		}, float64(s.n))
	}
}

// restart solves from the beginning, with the histograms and the recent rows in place of a table.
func (s *Stream) restart(t *streamSide, epsilon float64) {
	table := &Table{Columns: Summarize(s.moments, s.n), leastShare: 1 / float64(s.n)}
	table.expand = func(_ context.Context, sides [2][]expansion) error {
		for j := range t.next {
			t.next[j] = sides[t.side][j].t
		}
		s.anchor(t)
		s.expand(t, sides[t.side])
		return nil
	}
	t.anchored = false
	wanted := [2]bool{t.side == vec.Lower, t.side == vec.Upper}
	solutions, _ := Solve(context.Background(), table, s.weights, epsilon, wanted) // this table's passes cannot fail
	t.solution = *solutions[t.side]
	t.solution.Means, t.solution.Trace = nil, nil
	copy(t.next, t.solution.T)
}

// streamTolerance bounds both the rise that Newton's method leaves, and the series' error.
const streamTolerance = 1e-10

// continueNewton runs Newton's method from the last solution, and reports whether it converged close enough to the
// anchors. Only then does it store the new solution.
func (s *Stream) continueNewton(t *streamSide, epsilon float64) bool {
	s.expand(t, t.expansions)
	result, ok := t.maximise(epsilon, streamTolerance)
	if !ok || result.truncation > streamTolerance {
		return false
	}
	for j := range t.points {
		t.solution.T[j] = t.points[j].t
	}
	t.solution.Value, t.solution.Eta, t.solution.Converged = max(0, result.value), result.eta, true
	t.solution.Primal = t.solution.Value + 2*(result.gain+result.truncation+result.rounding)
	return true
}
