package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Get returns the one run whose id begins with prefix. Its Losses are nil if a scenario regenerates or
// samples them, or if only their hash was kept; any hash is then its Fingerprint. A run that was changed after
// it was saved is returned as it stands, with an error that wraps ErrAltered.
func (s *Store) Get(prefix string) (Run, error) {
	f := Filter{IDs: []string{strings.TrimSpace(prefix)}}
	count, err := s.Count(f)
	switch {
	case err != nil:
		return Run{}, err
	case count > 1:
		return Run{}, fmt.Errorf("the ids of %d runs begin with %q: give more characters", count, prefix)
	}
	var run Run
	problem := fmt.Errorf("%s has no run whose id begins with %q: coinbet runs list shows the ids", s, prefix)
	err = s.Walk(f, func(r Run, err error) error {
		if run, problem = r, nil; err != nil {
			problem = fmt.Errorf("run %s: %w", r.ID, err)
		}
		return nil
	})
	return run, errors.Join(err, problem)
}

// walkOrder brings together the runs of one table.
const walkOrder = "table_hash, scenario, parameters, data_seed, m, n, id"

// wholeRuns is the number of whole runs that are held at once. Each has several lists of m numbers.
const wholeRuns = 100

// Walk hands visit each selected run as Get returns it, and stops at visit's first error.
// Runs on the same losses come one after another. It holds no lock during a visit.
func (s *Store) Walk(f Filter, visit func(r Run, altered error) error) error {
	numbers, err := s.numbers(f, walkOrder)
	if err != nil {
		return err
	}
	var table loadedTable
	for some := range slices.Chunk(numbers, wholeRuns) {
		records, err := s.records(some)
		if err != nil {
			return err
		}
		for _, rec := range records {
			r, problem := rec.run()
			if problem == nil && rec.TableHash != "" {
				if err := table.load(s, rec.TableHash); err != nil {
					return err
				}
				problem = table.attach(&r)
			}
			if err := visit(r, problem); err != nil {
				return err
			}
		}
	}
	return nil
}

// A loadedTable is the stored table that was last needed.
type loadedTable struct {
	hash        optional
	whole, head *coinbet.Losses // nil if the table was not kept
	problem     error
}

func (t *loadedTable) load(s *Store, hash optional) error {
	if t.hash == hash {
		return nil
	}
	*t = loadedTable{hash: hash}
	row, err := s.input(hash)
	if row != nil {
		t.whole, t.problem = row.losses()
	}
	return err
}

// attach gives a run its rows of the table.
func (t *loadedTable) attach(r *Run) (err error) {
	if t.whole == nil {
		r.HashOnly = t.problem == nil
		return t.problem
	}
	if r.sampled() {
		r.Scenario.Source = t.whole
		return nil
	}
	if t.head == nil || t.head.N() != r.N {
		if t.head, err = t.whole.Head(r.N); err != nil {
			return altered(err)
		}
	}
	if t.head.Hash() != r.Fingerprint {
		return fmt.Errorf("%w: the first %d stored rows do not match its input hash", ErrAltered, r.N)
	}
	r.Fingerprint = ""
	r.Losses, err = t.head.Described(r.Description)
	return altered(err)
}
