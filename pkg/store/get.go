package store

import (
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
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
		if problem == nil {
			run = r
		}
		return refused(id, problem)
	})
	return run, err
}

// walkOrder brings together the runs of one table.
const walkOrder = "table_hash, scenario, parameters, data_seed, m, n, id"

// Walk hands visit each selected run as Get returns it, or what can be read of one that was altered. It stops at visit's
// first error. Runs on the same losses come one after another. It holds no lock during a visit.
func (s *Store) Walk(f Filter, visit func(r Run, altered error) error) error {
	var table tableCache
	return s.eachRecord(f, walkOrder, true, func(rec *record) error {
		if err := table.load(s, rec); err != nil {
			return err
		}
		if rec.source != nil {
			rec.problem = table.attach(&rec.Run)
		}
		return visit(rec.Run, rec.problem)
	})
}

// attach gives a run its rows of the table.
func (t *tableCache) attach(r *Run) (err error) {
	if r.sampled() && t.hash == r.TableHash {
		r.Scenario.Source = t.whole
		return nil
	}
	if t.hash == r.InputHash { // some kinds' tables have no row for each example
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
