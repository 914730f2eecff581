package coinbet

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/dual"
)

// A Count says how many examples had a loss.
type Count struct {
	Loss  float64
	Count int
}

// maxExamples keeps n exact as a float64.
const maxExamples = 1 << 53

var errNoRows = errors.New("a table of counts has no rows to take in order: build it with FromRows")

// FromCounts takes each hypothesis's losses as (loss, count) pairs, so that the work
// does not grow with n. Every hypothesis must count the same number of examples.
func FromCounts(hypotheses ...[]Count) (*Losses, error) {
	l := &Losses{m: len(hypotheses)}
	for j, counts := range hypotheses {
		n := 0
		for i, c := range counts {
			if !(c.Loss >= 0 && c.Loss <= 1) {
				return nil, &LossError{Row: i + 1, Column: j + 1, Value: c.Loss}
			}
			if c.Count < 0 || c.Count > maxExamples-n {
				return nil, fmt.Errorf("count %d of hypothesis %d is %d; counts must be 0 or more, and at most 2^53 in all", i+1,
					j+1, c.Count)
			}
			n += c.Count
		}
		if j > 0 && n != l.n {
			return nil, fmt.Errorf("the table is ragged: hypothesis %d counts %d examples, but hypothesis 1 counts %d", j+1, n, l.n)
		}
		l.n = n
		l.counts = append(l.counts, slices.Clone(counts))
	}
	if l.n == 0 {
		return nil, errEmpty
	}
	atoms := make([][]dual.Atom, l.m)
	for j, counts := range l.counts {
		for _, c := range counts {
			atoms[j] = append(atoms[j], dual.Atom{Loss: c.Loss, Share: float64(c.Count) / float64(l.n)})
		}
	}
	l.table = dual.FromAtoms(atoms)
	l.hash = sync.OnceValue(func() string {
		d := digest.New()
		for _, counts := range l.counts {
			d.Add([]float64{float64(len(counts))})
			for _, c := range counts {
				d.Add([]float64{c.Loss, float64(c.Count)})
			}
		}
		return d.Sum(0, l.m) // no table of rows has n = 0
	})
	return l, nil
}

// Errors returns the table of one model that erred on that many of n examples.
func Errors(count, n int) (*Losses, error) {
	if count < 0 || count > n || n < 1 {
		return nil, notice.Refuse("bad-count", "%d errors among %d examples cannot be: there must be at least one example, "+
			"and from 0 to that many errors", count, n)
	}
	return FromCounts([]Count{{Loss: 0, Count: n - count}, {Loss: 1, Count: count}})
}

// Counts returns a copy of the pairs of a table from FromCounts, and nil for any other.
func (l *Losses) Counts() [][]Count {
	var counts [][]Count
	for _, column := range l.counts {
		counts = append(counts, slices.Clone(column))
	}
	return counts
}
