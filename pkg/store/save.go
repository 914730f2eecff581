package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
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

// SaveRuns stores all the runs or none, and returns their ids. A run that is already there gains the tags, metrics and
// losses that it lacked. If its figures differ by more than 1e-9, or a metric does without Force, that is an error.
// The Terms of a run must be stored already, or come before it.
// Each call waits for the disk once, so many runs are best saved some thousand at a time.
func (s *Store) SaveRuns(runs ...Run) ([]string, error) {
	if len(runs) == 0 {
		return nil, notice.Refuse("no-result", "there are no results to save in %s: the step before gave none", s.path)
	}
	now := time.Now()
	batch, ids := make([]*record, len(runs)), make([]string, len(runs))
	failed := func(i int, problem error) error {
		if code := notice.Of(problem).Code; code == "metric-differs" {
			problem = notice.Refuse(code, "%w, or replace it with %s", problem, optionForce)
		}
		return fmt.Errorf("nothing was saved in %s, because of result %d: %w", s.path, i+1, problem)
	}
	for i, r := range runs {
		rec, err := newRecord(r, now)
		if err == nil && rec.source != nil && sizeOf(rec.source) > limits.MaxKept {
			err = tooLargeToKeep(sizeOf(rec.source))
		}
		if err != nil {
			return nil, failed(i, err)
		}
		batch[i], ids[i] = rec, rec.ID
	}
	err := s.write(func(tx transaction) error {
		problems, _, err := addAll(tx, batch)
		if first := cmp.Or(problems...); err == nil && first != nil {
			return failed(slices.Index(problems, first), first)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}
