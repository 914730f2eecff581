package coinbet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// A ComparisonSequence compares models as rows arrive. Look whenever you like, and stop when you like:
// the probability that any verdict is ever wrong is at most δ. It keeps no rows.
type ComparisonSequence struct {
	method    Method // answers Pairs
	claim     Claim  // with no rows
	plan      pairPlan
	digest    *digest.Digest
	sequences []*Sequence
	decidedAt []int
	decided   int
}

// Sequence starts a comparison on rows of m losses. The method must be uniform over n.
func (c Comparer) Sequence(m int, d Description, req Request) (_ *ComparisonSequence, err error) {
	if c.NoWorseThan != nil {
		return nil, notice.Refuse("fixed-n", "a gate is asked once, of a finished table, and not as rows arrive")
	}
	req.Running, d = true, c.directed(d)
	s := &ComparisonSequence{method: c.method().Answering(Pairs), digest: digest.New()}
	if s.claim, err = s.method.guarded(Input{Kind: TableInput.Name, M: m, Description: d}, c.request(req)); err != nil {
		return nil, err
	}
	if s.plan, err = planPairs(s.claim); err != nil {
		return nil, err
	}
	req = (&Family{Claim: s.claim}).Share(req.Delta, s.plan.claims)
	for _, pair := range s.plan.pairs {
		sequence, err := NewSequence(c.method(), 1, d.ofDifference(s.plan.names[pair[0]], s.plan.names[pair[1]]), req)
		if err != nil {
			return nil, err
		}
		s.sequences, s.decidedAt = append(s.sequences, sequence), append(s.decidedAt, 0)
	}
	return s, nil
}

// Add takes one example's losses, on the scale [0, 1]; Range.Unit maps others there. A row that it refuses changes
// nothing. It returns an error once a pair's intervals have no point in common.
func (s *ComparisonSequence) Add(row ...float64) error {
	if err := s.claim.checkRow(row, s.N()); err != nil {
		return err
	}
	s.digest.Add(row)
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
func (s *ComparisonSequence) Comparisons() (Comparisons, error) { return s.WithRows(nil) }

// WithRows is Comparisons, given the table of the rows that were added.
func (s *ComparisonSequence) WithRows(rows *Losses) (Comparisons, error) {
	c, p := s.claim, Proof{Upper: 1, Notices: s.plan.notices}
	if c.N, c.Fingerprint = s.N(), s.digest.Sum(s.N(), c.M); rows != nil {
		if rows.table == nil || rows.Hash() != c.Fingerprint {
			return nil, errors.New("the table does not hold the rows that were added")
		}
		c.Losses, c.Fingerprint, c.Description.Shuffle = rows, "", cmp.Or(rows.description.Shuffle, c.Description.Shuffle)
	}
	for _, sequence := range s.sequences {
		d := sequence.claim.Description
		r, err := sequence.Result()
		if err != nil {
			return nil, fmt.Errorf("for %s, %w", d.Target, err)
		}
		member, err := memberOf(pairKeys(d), r)
		if err != nil {
			return nil, err
		}
		p.members = append(p.members, s.plan.judged(member))
	}
	family, err := s.method.resultOf(c, p)
	if err != nil {
		return nil, err
	}
	comparisons, err := comparisonsOf(family)
	for k := range comparisons {
		comparisons[k].DecidedAt = s.decidedAt[k]
	}
	return comparisons, err
}

// runThrough returns the running comparisons over a whole table.
func (c Comparer) runThrough(ctx context.Context, losses *Losses, req Request) (Comparisons, error) {
	ctx, release := host.Attach(ctx)
	defer release()
	in, err := losses.Input().InRandomOrder(req)
	if err == nil {
		err = c.method().Answering(Pairs).AppliesTo(in, req)
	}
	if err != nil {
		return nil, err
	}
	s, err := c.Sequence(in.M, in.Description, req)
	if err == nil {
		err = in.Losses.eachRow(ctx, s.Add)
	}
	if err != nil {
		return nil, err
	}
	return s.WithRows(in.Losses)
}
