package coinbet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Sequence is a confidence sequence for a fixed posterior: add rows, look at the interval
// whenever you like, and stop when you like. All its intervals hold together with probability
// 1 − δ. It keeps no rows, and a row costs the same however many came before.
type Sequence struct {
	method  Method
	inputs  Result // the checked request
	n       int
	moments []vec.Moments
	digest  *digest.Digest
	stream  *dual.Stream // nil unless the method is CoinBetting
	budget  func(n int) float64

	latest [2]float64 // the ends at n alone
	best   [2]sequenceEnd
}

// A sequenceEnd is the innermost end so far, on the scale [0, 1].
type sequenceEnd struct {
	end         float64
	n           int
	solution    dual.Solution // from the stream
	certificate *Certificate  // from any other method
}

// ErrEmptyIntersection says that a sequence's intervals have no point in common.
// For i.i.d. rows that has probability at most δ.
var ErrEmptyIntersection = errors.New("the running intersection is empty, which is evidence at level δ that the rows are not an i.i.d. sample")

// NewSequence starts a sequence on rows of m losses. The method must be uniform over n, as CoinBetting is.
func NewSequence(method Method, m int, d Description, req Request) (*Sequence, error) {
	if m < 1 {
		return nil, errEmpty
	}
	if err := d.check(m); err != nil {
		return nil, err
	}
	req.Running = true
	inputs, err := method.prepare(m, d.clone(), req)
	if err != nil {
		return nil, err
	}
	if err := method.admit(inputs); err != nil {
		return nil, err
	}
	s := &Sequence{method: method, inputs: inputs, moments: vec.NewMoments(m), digest: digest.New(), latest: [2]float64{0, 1}}
	s.best[vec.Upper].end = 1
	if method.Name == coinBettingName {
		s.stream = dual.NewStream(inputs.Weights(), inputs.Request.Side.wanted())
		s.budget = theorem.Budgets(inputs.KL, inputs.Request.Delta)
	}
	return s, nil
}

// Add takes one example's losses, on the scale [0, 1]; Range.Unit maps others there.
// A row that it refuses changes nothing.
func (s *Sequence) Add(row ...float64) error {
	if len(row) != s.inputs.M {
		return fmt.Errorf("row %d has %d losses, but the sequence has %d hypotheses", s.n+1, len(row), s.inputs.M)
	}
	if err := firstBadLoss(row, len(row), s.n); err != nil {
		return err
	}
	s.n++
	s.digest.Add(row)
	for j, x := range row {
		s.moments[j].Add(x, 1)
	}
	if s.stream == nil {
		return s.computeFromMoments()
	}
	s.inputs.Budget = s.budget(s.n)
	s.stream.Add(row, theorem.Epsilon(s.inputs.Budget, s.n))
	for side := range s.best {
		if solution := s.stream.Solution(side); solution != nil && s.offer(side, dual.End(side, solution.Value)) {
			kept := &s.best[side].solution
			shifts := append(kept.T[:0], solution.T...)
			*kept = *solution
			kept.T = shifts
		}
	}
	return nil
}

// current returns the inputs with the rows so far. Its losses hold their moments and nothing else.
func (s *Sequence) current() Result {
	r := s.inputs
	r.Warnings = slices.Clone(r.Warnings)
	r.observe(&Losses{
		n: s.n, m: r.M, description: r.Description, table: &dual.Table{Columns: dual.Summarize(s.moments, s.n)},
		scanner: func(func([]float64) error) error { return errors.New("a sequence keeps no rows") },
	})
	return r
}

func (s *Sequence) computeFromMoments() error {
	r := s.current()
	if err := s.method.Compute(context.Background(), &r); err != nil {
		return err
	}
	s.inputs.Budget = r.Budget
	if s.offer(vec.Lower, max(0, r.Lower)) {
		s.best[vec.Lower].certificate = r.LowerCertificate
	}
	if s.offer(vec.Upper, min(1, r.Upper)) {
		s.best[vec.Upper].certificate = r.UpperCertificate
	}
	return nil
}

// offer records a side's end at the current n, and reports whether it is the new innermost.
func (s *Sequence) offer(side int, end float64) bool {
	if !s.inputs.Request.Side.wanted()[side] {
		return false
	}
	s.latest[side] = end
	best := &s.best[side]
	if best.n > 0 && (side == vec.Lower && end < best.end || side == vec.Upper && end > best.end) {
		return false
	}
	best.end, best.n = end, s.n
	return true
}

// N returns the number of rows so far.
func (s *Sequence) N() int { return s.n }

// Empirical returns the posterior's mean loss on the rows so far. It is NaN before the first.
func (s *Sequence) Empirical() float64 {
	var sum exact.Sum
	for j, w := range s.inputs.Weights() {
		sum.Add(w * s.moments[j].Sum.Value() / float64(s.n))
	}
	return s.inputs.Description.Range.at(sum.Value(), 0)
}

// Interval returns the running intersection: the highest lower end and the lowest upper end so far.
// They cross once Empty is true.
func (s *Sequence) Interval() (lower, upper float64) {
	return s.scaled(s.best[vec.Lower].end, s.best[vec.Upper].end)
}

// Latest returns the interval of the current n alone, which Bound gives on the same rows.
func (s *Sequence) Latest() (lower, upper float64) {
	return s.scaled(s.latest[vec.Lower], s.latest[vec.Upper])
}

func (s *Sequence) scaled(lower, upper float64) (float64, float64) {
	scale := s.inputs.Description.Range
	return scale.at(lower, -1), scale.at(upper, 1)
}

// Empty reports whether the intervals so far have no point in common, which is evidence that the rows are not i.i.d.
func (s *Sequence) Empty() bool { return s.best[vec.Lower].end > s.best[vec.Upper].end }

// Result returns the running intersection with its certificates, or ErrEmptyIntersection. It holds no
// losses: to archive or verify it, set its Losses to the rows that were added.
func (s *Sequence) Result() (Result, error) {
	if s.n == 0 {
		return Result{}, errEmpty
	}
	lower, upper := s.best[vec.Lower], s.best[vec.Upper]
	if s.Empty() {
		from, to := s.Interval()
		return Result{}, fmt.Errorf("%w (the lower end was %v at n = %d, and the upper end %v at n = %d)", ErrEmptyIntersection, from, lower.n, to, upper.n)
	}
	r := s.current()
	r.Losses, r.Fingerprint = nil, s.digest.Sum(s.n, r.M)
	r.Empirical = r.Description.Range.at(r.Empirical, 0)
	r.Lower, r.Upper = s.Interval()
	if lower.n > 0 {
		r.LowerN, r.LowerCertificate = lower.n, lower.proof(vec.Lower)
	}
	if upper.n > 0 {
		r.UpperN, r.UpperCertificate = upper.n, upper.proof(vec.Upper)
	}
	return r, nil
}

func (e sequenceEnd) proof(side int) *Certificate {
	if e.solution.T == nil {
		return e.certificate
	}
	e.solution.T = slices.Clone(e.solution.T)
	e.solution.Trace = []dual.Step{{Value: e.solution.Value, Primal: e.solution.Primal, Eta: e.solution.Eta}}
	return certificateOf(side, &e.solution)
}

// runThrough returns the running intersection over a whole table.
func (m Method) runThrough(ctx context.Context, losses *Losses, req Request) (Result, error) {
	s, err := NewSequence(m, losses.m, losses.description, req)
	if err != nil {
		return Result{}, err
	}
	err = losses.Scan(func(rows []float64) error {
		for row := range slices.Chunk(rows, losses.m) {
			if err := errors.Join(ctx.Err(), s.Add(row...)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	r, err := s.Result()
	r.Losses, r.Fingerprint = losses, ""
	return r, err
}
