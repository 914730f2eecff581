package store

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/coinbet/coinbet/migrations"
)

// applicationID marks the file's header with the letters "coin".
const applicationID = 0x636f696e

// checkedOnOpen is the size in bytes up to which Open reads the whole file for damage before it writes.
const checkedOnOpen = 16 << 20

var newestFormat = len(stepNames(migrations.Files))

// formatsByTables recognises a copy restored from SQLite's .dump, which drops the header's marks.
// The number after the tables counts the columns of runs.
var formatsByTables = map[string]int{
	"certificates inputs posteriors runs tags texts trace 45":                                   1,
	"certificates input_blocks inputs metrics params parts posteriors runs tags texts trace 53": 2,
}

// format returns the file's format, which is 0 for an empty file, and refuses a foreign or newer one.
// marked says that the header states it.
func (s *Store) format(tx transaction, newest int) (format int, marked bool, err error) {
	var application, objects int
	err = tx.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &format, &objects)
	if err != nil || application == 0 && format == 0 && objects == 0 {
		return 0, false, err
	}
	marked = application == applicationID
	if application == 0 && format == 0 {
		var tables string
		err = tx.QueryRow(`SELECT concat(group_concat(name, ' ' ORDER BY name), ' ', (SELECT count(*) FROM pragma_table_info('runs')))
			FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`).Scan(&tables)
		application, format = applicationID, formatsByTables[tables]
	}
	switch {
	case err != nil:
		return 0, false, err
	case application != applicationID || format < 1:
		return 0, false, fmt.Errorf("%s is another program's database, not a coinbet archive, and was left as it was: "+
			"name another file%s", s.path, optionPath)
	case format > newest:
		return 0, false, fmt.Errorf("%s has format %d, from a newer version of coinbet, "+
			"and this one knows only up to format %d: "+
			"upgrade coinbet", s, format, newest)
	}
	return format, marked, nil
}

func stepNames(steps fs.FS) []string {
	names, _ := fs.Glob(steps, "*.sql") // the pattern is well-formed
	return names
}

func (s *Store) requireArchive() error {
	return s.read(func(tx transaction) error {
		format, _, err := s.format(tx, newestFormat)
		if err == nil && format == 0 {
			return fmt.Errorf("%s is an empty file, with no archive in it yet: name another%s, or store a run first", s.path,
				optionPath)
		}
		s.older = format < newestFormat
		return err
	})
}

// upgrade applies the steps that the file lacks. It reads the format again under the write
// lock, so that of several processes exactly one applies each step.
func (s *Store) upgrade(steps fs.FS) error {
	names := stepNames(steps)
	var format int
	var marked bool
	err := s.read(func(tx transaction) (err error) {
		if format, marked, err = s.format(tx, len(names)); err != nil {
			return err
		}
		var size int64
		if err := tx.Get(&size, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`); err != nil ||
			size > checkedOnOpen {
			return err
		}
		return s.checkPages(tx, "quick_check")
	})
	if err != nil || format == len(names) && marked {
		return err
	}
	return s.write(func(tx transaction) error {
		format, marked, err := s.format(tx, len(names))
		if err != nil || format == len(names) && marked {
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
	return s.read(func(tx transaction) error { return s.checkPages(tx, "integrity_check") })
}

func (s *Store) checkPages(tx transaction, pragma string) error {
	var finding string
	if err := tx.Tx.Get(&finding, "PRAGMA "+pragma+"(1)"); err != nil || finding == "ok" {
		return err
	}
	return s.damaged(strings.Join(strings.Fields(finding), " "))
}
