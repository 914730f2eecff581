package store

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/migrations"
)

// applicationID marks the file's header with the letters "coin".
const applicationID = 0x636f696e

// checkedOnOpen is the size in bytes up to which Open reads the whole file for damage before it writes.
const checkedOnOpen = 16 << 20

// format returns the file's format, which is 0 for an empty file, and refuses a foreign or newer one.
func (s *Store) format(tx *sqlx.Tx, newest int) (int, error) {
	var application, format, objects int
	err := tx.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &format, &objects)
	switch {
	case err != nil || application == 0 && format == 0 && objects == 0:
		return 0, err
	case application != applicationID || format < 1:
		return 0, fmt.Errorf("%s is another program's database, not a coinbet archive, and was left as it was: name another file (--db)", s.path)
	case format > newest:
		return 0, fmt.Errorf("%s has format %d, from a newer version of coinbet, and this one knows only up to format %d: upgrade coinbet", s, format, newest)
	}
	return format, nil
}

func stepNames(steps fs.FS) []string {
	names, _ := fs.Glob(steps, "*.sql") // the pattern is well-formed
	return names
}

func (s *Store) requireCurrentFormat() error {
	newest := len(stepNames(migrations.Files))
	return s.read(func(tx *sqlx.Tx) error {
		format, err := s.format(tx, newest)
		if err == nil && format < newest {
			return fmt.Errorf("%s is an empty file, with no archive in it yet: name another (--db), or store a run first", s.path)
		}
		return err
	})
}

// upgrade applies the steps that the file lacks. It reads the format again under the write
// lock, so that of several processes exactly one applies each step.
func (s *Store) upgrade(steps fs.FS) error {
	names := stepNames(steps)
	var format int
	err := s.read(func(tx *sqlx.Tx) (err error) {
		if format, err = s.format(tx, len(names)); err != nil {
			return err
		}
		var size int64
		if err := tx.Get(&size, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`); err != nil || size > checkedOnOpen {
			return err
		}
		return s.checkPages(tx, "quick_check")
	})
	if err != nil || format == len(names) {
		return err
	}
	return s.write(func(tx *sqlx.Tx) error {
		format, err := s.format(tx, len(names))
		if err != nil || format == len(names) {
			return err
		}
		for _, name := range names[format:] {
			step, err := fs.ReadFile(steps, name)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(string(step)); err != nil {
				return err
			}
		}
		_, err = tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(names)))
		return err
	})
}

// CheckFile reads the whole file, and returns an error if SQLite finds it damaged. Package audit checks the runs.
func (s *Store) CheckFile() error {
	return s.read(func(tx *sqlx.Tx) error { return s.checkPages(tx, "integrity_check") })
}

func (s *Store) checkPages(tx *sqlx.Tx, pragma string) error {
	var finding string
	if err := tx.Get(&finding, "PRAGMA "+pragma+"(1)"); err != nil || finding == "ok" {
		return err
	}
	return s.damaged(strings.Join(strings.Fields(finding), " "))
}
