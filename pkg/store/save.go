package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Save stores results under an experiment's name, with their losses, and returns their ids.
func (s *Store) Save(experiment string, results ...coinbet.Result) ([]string, error) {
	runs := make([]Run, len(results))
	for i, r := range results {
		runs[i] = Run{Experiment: experiment, Result: r}
	}
	return s.SaveRuns(runs...)
}

// SaveRuns stores all the runs or none, and returns their ids. A run that is already there gains the tags and the
// losses that it lacked, and takes the metrics; if its figures differ by more than Tolerance, that is an error.
// The Terms of a run must be stored already, or come before it.
// Each call waits for the disk once, so many runs are best saved some thousand at a time.
func (s *Store) SaveRuns(runs ...Run) ([]string, error) {
	now := time.Now()
	records, ids := make([]*record, len(runs)), make([]string, len(runs))
	for i, r := range runs {
		rec, err := newRecord(r, now)
		if table := r.table(); err == nil && table != nil && !r.HashOnly && sizeOf(table) > MaxKept {
			err = tooLargeToKeep(sizeOf(table))
		}
		if err != nil {
			return nil, fmt.Errorf("nothing was saved, because of result %d: %w", i+1, err)
		}
		records[i], ids[i] = rec, rec.ID
	}
	err := s.write(func(tx transaction) error {
		w := newWriter(tx)
		for i, rec := range records {
			var losses heldLosses
			if !runs[i].HashOnly {
				losses = heldLosses{table: runs[i].table(), rows: runs[i].Losses}
			}
			if problem := w.checkTerms(runs[i].Terms); problem != nil && w.err == nil {
				return fmt.Errorf("nothing was saved in %s, because of result %d: %w", s.path, i+1, problem)
			}
			if _, conflict := w.insert(rec, losses); conflict != nil && w.err == nil {
				return fmt.Errorf("nothing was saved in %s: %w; coinbet runs verify %s checks the stored run", s.path, conflict, rec.ID)
			}
		}
		return w.err
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// Has reports, for each whole id, whether the archive holds that run.
func (s *Store) Has(ids ...string) ([]bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM runs WHERE id = value) FROM (SELECT key, value FROM json_each(?)) ORDER BY key`
	found := make([]bool, 0, len(ids))
	for some := range slices.Chunk(ids, pageSize) {
		list, err := toJSON(some)
		if err != nil {
			return nil, err
		}
		var answers []bool
		if err = s.read(func(tx transaction) error { return tx.Select(&answers, query, string(list)) }); err != nil {
			return nil, err
		}
		found = append(found, answers...)
	}
	return found, nil
}
