package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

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

// SaveRuns stores all the runs or none, and returns their ids. A run that is already there gains only
// tags and losses that it lacked; if its figures differ by more than Tolerance, that is an error.
// Each call waits for the disk once, so many runs are best saved some thousand at a time.
func (s *Store) SaveRuns(runs ...Run) ([]string, error) {
	now := time.Now()
	records, ids := make([]*record, len(runs)), make([]string, len(runs))
	tables := map[optional]*coinbet.Losses{}
	for i, r := range runs {
		rec, err := newRecord(r, now)
		if err != nil {
			return nil, fmt.Errorf("nothing was saved, because of result %d: %w", i+1, err)
		}
		if table := r.table(); table != nil && !r.HashOnly {
			tables[rec.TableHash] = table
		}
		records[i], ids[i] = rec, rec.ID
	}
	for {
		inputs, err := s.compressMissing(tables)
		if err != nil {
			return nil, err
		}
		stale := false
		err = s.write(func(tx *sqlx.Tx) error {
			// Another process may have deleted a table since it was found to be there.
			for hash := range tables {
				if _, ready := inputs[hash]; !ready {
					if kept, err := hasInput(tx, hash); err != nil || !kept {
						stale = true
						return err
					}
				}
			}
			return s.insertAll(tx, records, inputs)
		})
		if err != nil {
			return nil, err
		}
		if !stale {
			return ids, nil
		}
	}
}

// compressMissing prepares the tables that the archive lacks, before the write lock is taken. Too large a table maps to nil.
func (s *Store) compressMissing(tables map[optional]*coinbet.Losses) (map[optional]*inputRow, error) {
	inputs := map[optional]*inputRow{}
	for hash, losses := range tables {
		kept, err := s.keeps(hash)
		if err == nil && !kept {
			inputs[hash], err = newInputRow(losses)
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func hasInput(tx *sqlx.Tx, hash optional) (kept bool, err error) {
	err = tx.Get(&kept, `SELECT EXISTS (SELECT 1 FROM inputs WHERE table_hash = ?)`, string(hash))
	return kept, err
}

func (s *Store) keeps(hash optional) (kept bool, err error) {
	err = s.read(func(tx *sqlx.Tx) (err error) {
		kept, err = hasInput(tx, hash)
		return err
	})
	return kept, err
}

func (s *Store) insertAll(tx *sqlx.Tx, records []*record, inputs map[optional]*inputRow) error {
	w := newWriter(tx)
	for _, rec := range records {
		if _, conflict := w.insert(rec, inputs[rec.TableHash]); conflict != nil && w.err == nil {
			return fmt.Errorf("nothing was saved in %s: %w; coinbet runs verify %s checks the stored run", s.path, conflict, rec.ID)
		}
	}
	return w.err
}

// Has reports, for each whole id, whether the archive holds that run.
func (s *Store) Has(ids ...string) ([]bool, error) {
	found := make([]bool, 0, len(ids))
	for some := range slices.Chunk(ids, pageSize) {
		list, err := toJSON(some)
		if err != nil {
			return nil, err
		}
		var answers []bool
		err = s.read(func(tx *sqlx.Tx) error {
			return tx.Select(&answers, `SELECT EXISTS (SELECT 1 FROM runs WHERE id = value) FROM (SELECT key, value FROM json_each(?)) ORDER BY key`, string(list))
		})
		if err != nil {
			return nil, err
		}
		found = append(found, answers...)
	}
	return found, nil
}
