package store

import (
	"cmp"
	"errors"
	"fmt"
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

// Walk hands visit each selected run as Get returns it, and stops at visit's first error.
// Runs on the same losses come one after another. It holds no lock during a visit.
func (s *Store) Walk(f Filter, visit func(r Run, altered error) error) error {
	var table tableCache
	return s.eachPage(f, walkOrder, func(records []*record) error {
		for _, rec := range records {
			r, problem := rec.run()
			if problem == nil {
				if problem = s.fillTerms(r.Terms); problem != nil && !errors.Is(problem, ErrAltered) {
					return problem
				}
			}
			if r.HashOnly = rec.hashOnly; problem == nil && rec.TableHash != "" && !rec.hashOnly {
				if err := table.load(s, rec); err != nil {
					return err
				}
				problem = table.attach(&r, rec)
			}
			if err := visit(r, problem); err != nil {
				return err
			}
		}
		return nil
	})
}

// fillTerms gives each term its run's result, without losses.
func (s *Store) fillTerms(terms []coinbet.Term) error {
	for i, term := range terms {
		problem := fmt.Errorf("%w: the run %s, on which it rests, is missing", ErrAltered, term.ID)
		err := s.eachPage(Filter{IDs: []string{term.ID}}, "id", func(records []*record) error {
			for _, rec := range records {
				r, err := rec.run()
				if terms[i].Result, problem = r.Result, nil; err != nil {
					problem = fmt.Errorf("it rests on the run %s, and %w", term.ID, err)
				}
			}
			return nil
		})
		if err = cmp.Or(err, problem); err != nil {
			return err
		}
	}
	return nil
}

// attach gives a run its rows of the table.
func (t *tableCache) attach(r *Run, rec *record) (err error) {
	if t.whole == nil {
		r.HashOnly = t.problem == nil
		return t.problem
	}
	if r.sampled() && t.hash == rec.TableHash {
		r.Scenario.Source = t.whole
		return nil
	}
	if t.hash == rec.InputHash && r.Kind != coinbet.TableInput.Name { // such a table need not have a row for each example
		t.head = t.whole
	} else if t.head == nil || t.head.N() != r.N {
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
