package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Sequence is a confidence sequence for a fixed posterior: add rows, look at the interval
// whenever you like, and stop when you like. All its intervals hold together with probability
// 1 − δ. With this package's methods it keeps no rows, and a row costs the same however many came before.
type Sequence struct {
	method   Method
	claim    Claim // with no rows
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

// NewSequence starts a sequence on rows of m losses. The method must be uniform over n, as CoinBetting is.
func NewSequence(method Method, m int, d Description, req Request) (*Sequence, error) {
	req.Running = true
	c, err := method.guarded(Input{Kind: TableInput.Name, M: m, Description: d}, req)
	if err != nil {
		return nil, err
	}
	if method.question.Name != "" {
		return nil, errors.New("a Sequence follows one interval, and not a family")
	}
	return method.follow(c), nil
}

// follow starts a sequence on an admitted claim, whatever rows that holds.
func (m Method) follow(c Claim) *Sequence {
	c.N, c.Losses = 0, nil
	s := &Sequence{method: m, claim: c, weights: c.Weights(), moments: vec.NewMoments(c.M), digest: digest.New()}
	s.latest[vec.Upper], s.best[vec.Upper].end = 1, 1
	if m.Follow != nil {
		s.follower = m.Follow(c)
	} else {
		s.follower = m.followRows(c)
	}
	return s
}

// checkRow refuses a row that follows n others, unless it fits the claim.
func (c *Claim) checkRow(row []float64, n int) error {
	if len(row) != c.M {
		return fmt.Errorf("row %d has %d losses, but the sequence has %d columns", n+1, len(row), c.M)
	}
	if err := firstBadLoss(row, len(row), n); err != nil || c.Description.Range == (Range{}) {
		return err
	}
	return c.guardRange(slices.Min(row), slices.Max(row))
}

// Add takes one example's losses, on the scale [0, 1]; Range.Unit maps others there.
// A row that it refuses changes nothing.
func (s *Sequence) Add(row ...float64) error {
	if err := s.claim.checkRow(row, s.n); err != nil {
		return err
	}
	s.n++
	s.digest.Add(row)
	for j, x := range row {
		s.moments[j].Add(x, 1)
	}
	lower, upper, err := s.follower.Add(row)
	if err == nil && (math.IsNaN(lower) || math.IsNaN(upper)) {
		err = fmt.Errorf("%s gave [%v, %v], which is no interval", s.method, lower, upper)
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
	if !s.claim.Request.Side.wanted()[side.index()] {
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
	return s.claim.Description.Range.at(sum.Value(), 0)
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
	scale := s.claim.Description.Range
	return scale.at(lower, -1), scale.at(upper, 1)
}

// Empty reports whether the intervals so far have no point in common, which is evidence that the rows are not i.i.d.
func (s *Sequence) Empty() bool { return s.best[vec.Lower].end > s.best[vec.Upper].end }

// Result returns the running intersection with its certificates, or an error once that is Empty. It holds no
// losses: to archive or verify it, set its Losses to the rows that were added.
func (s *Sequence) Result() (Result, error) {
	p, err := s.proof()
	if err != nil {
		return Result{}, err
	}
	c := s.claim
	c.N, c.Fingerprint, c.moments = s.n, s.digest.Sum(s.n, c.M), dual.Summarize(s.moments, s.n)
	c.Empirical = c.weightedMean()
	return s.method.resultOf(c, p)
}

func (s *Sequence) proof() (Proof, error) {
	if s.n == 0 {
		return Proof{}, errEmpty
	}
	lower, upper := s.best[vec.Lower], s.best[vec.Upper]
	if s.Empty() {
		from, to := s.Interval()
		return Proof{}, notice.Refuse("empty-intersection", "the running intersection is empty, which is evidence at level δ "+
			"that the rows are not an i.i.d. sample (the lower end was %v at n = %d, and the upper end %v at n = %d)",
			from, lower.n, to, upper.n)
	}
	p := s.follower.Proof()
	p.Lower, p.Upper, p.LowerN, p.UpperN = lower.end, upper.end, lower.n, upper.n
	return p, nil
}

// runThrough proves the running intersection over a whole table.
func (m Method) runThrough(ctx context.Context, c Claim) (Proof, error) {
	c.Request.KnownRange = true // a new request's table was judged as a whole
	s := m.follow(c)
	if err := c.Losses.eachRow(ctx, s.Add); err != nil {
		return Proof{}, err
	}
	return s.proof()
}
