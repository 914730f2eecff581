package store

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Find returns the id of the one run whose id begins with prefix.
func (s *Store) Find(prefix string) (string, error) {
	ids, err := s.IDs(Filter{IDs: []string{strings.TrimSpace(prefix)}})
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", notice.Refuse("no-such-run", "%s has no run whose id begins with %q: coinbet runs list shows the ids, "+
			"and %s names the archive", s, prefix, optionPath)
	case len(ids) > 1:
		return "", notice.Refuse("several-runs", "the ids of %d runs begin with %q: give more characters", len(ids), prefix)
	}
	return ids[0], nil
}

// Get returns the one run whose id begins with prefix, unless it was changed after it was saved. Its Losses are nil
// if a scenario regenerates or samples them, or if only their hash was kept; any hash is then its Fingerprint.
func (s *Store) Get(prefix string) (run Run, err error) {
	id, err := s.Find(prefix)
	if err != nil {
		return run, err
	}
	err = s.Walk(Filter{IDs: []string{id}}, func(r Run, problem error) error {
		if problem != nil {
			return refused(r, problem)
		}
		run = r
		return nil
	})
	return run, err
}

// walkOrder brings together the runs of one table.
const walkOrder = "table_hash, scenario, parameters, data_seed, m, n, id"

// Walk hands visit each selected run as Get returns it, or what can be read of one that was altered. It stops at visit's
// first error. Runs on the same losses come one after another. It holds no lock during a visit.
func (s *Store) Walk(f Filter, visit func(r Run, altered error) error) error {
	var table tableCache
	return s.eachRun(f, walkOrder, true, func(r Run, rec *record, problem error) error {
		if problem == nil && rec.TableHash != "" && !rec.hashOnly {
			if err := table.load(s, rec); err != nil {
				return err
			}
			problem = table.attach(&r, rec)
		}
		return visit(r, problem)
	})
}

// eachRun hands visit the selected runs with their terms, and says how each was altered, if it was.
func (s *Store) eachRun(f Filter, order string, whole bool, visit func(Run, *record, error) error) error {
	var d decoder
	return s.eachPage(f, order, whole, func(records []*record) error {
		for _, rec := range records {
			r, problem := rec.run(&d)
			if problem == nil && r.Terms != nil {
				if problem = s.fillTerms(r.Terms); problem != nil && !isAltered(problem) {
					return problem
				}
				r.widenPicked(rec.Warnings)
			}
			if err := visit(r, rec, problem); err != nil {
				return err
			}
		}
		return nil
	})
}

// fillTerms gives each term its run's result, without losses. An id covers those of its terms, so there is no cycle.
func (s *Store) fillTerms(terms []coinbet.Term) error {
	for i, term := range terms {
		problem := altered("the run %s, on which it rests, is missing", term.ID)
		err := s.eachRun(Filter{IDs: []string{term.ID}}, "id", true, func(r Run, _ *record, err error) error {
			if terms[i].Result, problem = r.Result, nil; err != nil {
				problem = fmt.Errorf("it rests on the run %s, and %w", term.ID, err)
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
	if t.hash == rec.InputHash { // some kinds' tables have no row for each example
		t.head = t.whole
	} else if t.head == nil || t.head.N() != r.N {
		if t.head, err = t.whole.Head(r.N); err != nil {
			return unreadable(err)
		}
	}
	if t.head.Hash() != r.Fingerprint {
		return altered("the first %d stored rows do not match its input hash", r.N)
	}
	r.Fingerprint = ""
	r.Losses, err = t.head.Described(r.Description)
	return unreadable(err)
}
