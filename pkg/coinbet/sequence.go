package coinbet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Sequence is a confidence sequence for a fixed posterior: add rows, look at the interval
// whenever you like, and stop when you like. All its intervals hold together with probability
// 1 − δ. With this package's methods it keeps no rows, and a row costs the same however many came before.
type Sequence struct {
	inputs   Result // the checked request
	weights  []float64
	follower Follower
	n        int
	moments  []vec.Moments
	digest   *digest.Digest

	latest [2]float64 // the ends at n alone
	best   [2]sequenceEnd
}

// A sequenceEnd is the innermost end so far, on the scale [0, 1].
type sequenceEnd struct {
	end float64
	n   int
}

// ErrEmptyIntersection says that a sequence's intervals have no point in common.
// For i.i.d. rows that has probability at most δ.
var ErrEmptyIntersection = errors.New("the running intersection is empty, " +
	"which is evidence at level δ that the rows are not an i.i.d. sample")

// NewSequence starts a sequence on rows of m losses. The method must be uniform over n, as CoinBetting is.
func NewSequence(method Method, m int, d Description, req Request) (*Sequence, error) {
	if m < 1 {
		return nil, errEmpty
	}
	req.Running = true
	inputs, err := method.admitted(Input{M: m, Description: d}, req)
	if err != nil {
		return nil, err
	}
	s := &Sequence{inputs: inputs, weights: inputs.Weights(), moments: vec.NewMoments(m), digest: digest.New()}
	s.latest[vec.Upper], s.best[vec.Upper].end = 1, 1
	if method.Follow != nil && method.declared() {
		s.follower = method.Follow(inputs.claim())
	} else {
		s.follower = method.followRows(inputs)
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
	lower, upper, err := s.follower.Add(row)
	if err == nil && (math.IsNaN(lower) || math.IsNaN(upper)) {
		err = fmt.Errorf("%s gave [%v, %v], which is no interval", s.inputs.Method, lower, upper)
	}
	if err != nil {
		return err
	}
	s.offer(Lower, max(0, lower))
	s.offer(Upper, min(1, upper))
	return nil
}

// offer records a side's end at the current n, and keeps it if it is the new innermost.
func (s *Sequence) offer(side Side, end float64) {
	if !s.inputs.Request.Side.wanted()[side.index()] {
		return
	}
	s.latest[side.index()] = end
	best := &s.best[side.index()]
	if best.n > 0 && (side == Lower && end < best.end || side == Upper && end > best.end) {
		return
	}
	best.end, best.n = end, s.n
	s.follower.Keep(side)
}

// N returns the number of rows so far.
func (s *Sequence) N() int { return s.n }

// Empirical returns the posterior's mean loss on the rows so far. It is NaN before the first.
func (s *Sequence) Empirical() float64 {
	var sum exact.Sum
	for j, w := range s.weights {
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
		return Result{}, fmt.Errorf("%w (the lower end was %v at n = %d, and the upper end %v at n = %d)",
			ErrEmptyIntersection, from, lower.n, to, upper.n)
	}
	r, p := s.inputs, s.follower.Proof()
	r.N, r.LowerN, r.UpperN, r.Fingerprint = s.n, cmp.Or(lower.n, s.n), cmp.Or(upper.n, s.n), s.digest.Sum(s.n, r.M)
	r.Warnings = slices.Concat(r.Warnings, p.Warnings)
	r.observe(dual.Summarize(s.moments, s.n), true)
	r.Empirical = r.Description.Range.at(r.Empirical, 0)
	r.Lower, r.Upper = s.Interval()
	r.LowerCertificate, r.UpperCertificate, r.Parts, r.Budget = p.LowerCertificate, p.UpperCertificate, p.Parts, p.Budget
	return r, nil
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
