package store

import (
	"cmp"
	"database/sql"
	"errors"

	"github.com/coinbet/coinbet/internal/notice"
)

// Delete removes the selected runs, with the losses, posteriors and specs that no other run uses,
// and returns their number. It refuses to leave a run without its Terms.
// The filter needs IDs, since a nil list looks like one that was left out: the method IDs lists those of any filter.
// What it removes is overwritten in the file, whose space later runs reuse; Compact gives that space back.
func (s *Store) Delete(f Filter) (deleted int, err error) {
	where, args, err := f.whereToChange()
	if err != nil {
		return 0, err
	}
	err = s.write(func(tx transaction) error {
		if err := refuseOrphans(tx, where, args); err != nil {
			return err
		}
		result, err := tx.Exec("DELETE FROM runs"+where, args...)
		if err != nil {
			return err
		}
		count, err := result.RowsAffected()
		if deleted = int(count); err != nil || deleted == 0 {
			return err
		}
		_, err = tx.Exec(`
			WITH RECURSIVE used (hash) AS (
				SELECT table_hash FROM runs UNION SELECT input_hash FROM runs
				UNION SELECT source_hash FROM inputs JOIN used ON table_hash = hash)
			DELETE FROM inputs WHERE table_hash NOT IN (SELECT hash FROM used WHERE hash NOT NULL);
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

// refuseOrphans returns an error if a run that is to stay rests on one that is selected.
func refuseOrphans(tx transaction, where string, args []any) error {
	var orphan, term string
	err := tx.QueryRow(`WITH selected AS (SELECT id FROM runs`+where+`)
		SELECT runs.id, term.value ->> 'id' FROM runs, json_each(terms) AS term
		WHERE terms NOT NULL AND runs.id NOT IN selected AND term.value ->> 'id' IN selected`, args...).Scan(&orphan, &term)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return cmp.Or(err, notice.Refuse("run-needed",
		"nothing was deleted: run %s rests on run %s, so delete it first or with it", orphan, term))
}

// Compact shrinks the file to what it holds. It needs free disk space of twice that size.
func (s *Store) Compact() error {
	return s.patiently(func() error {
		_, err := s.db.Exec("VACUUM")
		return err
	})
}
