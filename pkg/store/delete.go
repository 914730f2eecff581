package store

import (
	"errors"

	"github.com/jmoiron/sqlx"
)

// Delete removes the selected runs, with the losses, posteriors and specs that no other run uses,
// and returns their number. It refuses a filter that selects everything. What it removes is
// overwritten in the file, whose space later runs reuse; Compact gives that space back.
func (s *Store) Delete(f Filter) (deleted int, err error) {
	if f.IsZero() {
		return 0, errors.New("deleting needs a filter, such as an experiment or an id; to delete every run, delete the file")
	}
	where, args, err := f.where()
	if err != nil {
		return 0, err
	}
	err = s.write(func(tx *sqlx.Tx) error {
		result, err := tx.Exec("DELETE FROM runs"+where, args...)
		if err != nil {
			return err
		}
		count, err := result.RowsAffected()
		if deleted = int(count); err != nil || deleted == 0 {
			return err
		}
		_, err = tx.Exec(`
			DELETE FROM inputs WHERE table_hash NOT IN (SELECT table_hash FROM runs WHERE table_hash NOT NULL);
			DELETE FROM posteriors WHERE posterior_hash NOT IN (SELECT posterior_hash FROM runs);
			DELETE FROM texts WHERE hash NOT IN (
				SELECT names_hash FROM runs WHERE names_hash NOT NULL UNION SELECT spec_hash FROM runs WHERE spec_hash NOT NULL)`)
		return err
	})
	if err != nil {
		return 0, err
	}
	return deleted, nil
}

// Compact shrinks the file to what it holds. It needs free disk space of twice that size.
func (s *Store) Compact() error {
	if err := s.writable(); err != nil {
		return err
	}
	return s.patiently(func() error {
		_, err := s.db.Exec("VACUUM")
		return err
	})
}
