package coinbet

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A ComparisonSequence compares models as rows arrive. Look whenever you like, and stop when you like:
// the probability that any verdict is ever wrong is at most δ. It keeps no rows.
type ComparisonSequence struct {
	plan        comparePlan
	sequences   []*Sequence
	decidedAt   []int
	decided     int
	least, most float64
}

// Sequence starts a comparison on rows of m losses. The method must be uniform over n.
func (c Comparer) Sequence(m int, d Description, req Request) (*ComparisonSequence, error) {
	p, err := c.plan(m, d, req)
	if err != nil {
		return nil, err
	}
	s := &ComparisonSequence{plan: p, decidedAt: make([]int, len(p.pairs)), least: 1}
	for _, pair := range p.pairs {
		sequence, err := NewSequence(p.Method, 1, d.ofDifference(p.names[pair[0]], p.names[pair[1]]), p.request)
		if err != nil {
			return nil, err
		}
		s.sequences = append(s.sequences, sequence)
	}
	return s, nil
}

// Add takes one example's losses, on the scale [0, 1]; Range.Unit maps others there. A row that it refuses changes
// nothing. It returns ErrEmptyIntersection once a pair's intervals have no point in common.
func (s *ComparisonSequence) Add(row ...float64) error {
	if len(row) != len(s.plan.names) {
		return fmt.Errorf("row %d has %d losses, but there are %d models", s.N()+1, len(row), len(s.plan.names))
	}
	if err := firstBadLoss(row, len(row), s.N()); err != nil {
		return err
	}
	s.least, s.most = min(s.least, slices.Min(row)), max(s.most, slices.Max(row))
	for k, pair := range s.plan.pairs {
		sequence := s.sequences[k]
		if err := sequence.Add(unitDifference(row[pair[0]], row[pair[1]])); err != nil {
			return err
		}
		if s.decidedAt[k] == 0 && s.plan.verdict(sequence.Interval()) != Undecided {
			s.decidedAt[k], s.decided = sequence.N(), s.decided+1
		}
	}
	if slices.ContainsFunc(s.sequences, (*Sequence).Empty) {
		_, err := s.Comparisons()
		return err
	}
	return nil
}

// N returns the number of rows so far.
func (s *ComparisonSequence) N() int { return s.sequences[0].N() }

// Decided returns the number of pairs that have a verdict.
func (s *ComparisonSequence) Decided() int { return s.decided }

// Undecided returns the number of pairs that have none.
func (s *ComparisonSequence) Undecided() int { return len(s.sequences) - s.decided }

// Comparisons returns each pair's running intersection. They hold no losses: to archive or verify them, use WithRows.
func (s *ComparisonSequence) Comparisons() (Comparisons, error) {
	comparisons := make(Comparisons, len(s.sequences))
	for k, sequence := range s.sequences {
		r, err := sequence.Result()
		if errors.Is(err, ErrEmptyIntersection) {
			err = fmt.Errorf("for %s, %w", sequence.inputs.Description.Target, err)
		}
		if err != nil {
			return nil, err
		}
		comparisons[k] = s.plan.comparison(s.plan.pairs[k], r, s.least, s.most)
		comparisons[k].DecidedAt = s.decidedAt[k]
	}
	return comparisons, nil
}

// WithRows is Comparisons, given the table of the rows that were added.
func (s *ComparisonSequence) WithRows(rows *Losses) (Comparisons, error) {
	comparisons, err := s.Comparisons()
	if err != nil {
		return nil, err
	}
	for k := range comparisons {
		c := &comparisons[k]
		differences, err := rows.Difference(c.Columns[0], c.Columns[1])
		if err != nil {
			return nil, err
		}
		if differences.Hash() != c.Fingerprint {
			return nil, errors.New("the table does not hold the rows that were added")
		}
		if c.Losses, err = differences.Described(c.Description); err != nil {
			return nil, err
		}
		c.Fingerprint = ""
	}
	return comparisons, nil
}

// runThrough returns the running comparisons over a whole table.
func (c Comparer) runThrough(ctx context.Context, losses *Losses, req Request) (Comparisons, error) {
	s, err := c.Sequence(losses.m, losses.description, req)
	if err != nil {
		return nil, err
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
		return nil, err
	}
	return s.WithRows(losses)
}
