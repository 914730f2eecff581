package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/migrations"
)

// applicationID marks the file's header with the letters "coin".
const applicationID = 0x636f696e

// checkedOnOpen is the size in bytes up to which Open reads the whole file for damage before it writes.
const checkedOnOpen = 16 << 20

// steps holds the SQL that takes a file from each format to the next.
var steps = migrations.Steps()

// formatsByTables recognises a copy restored from SQLite's .dump, which drops the header's marks.
// The number after the tables counts the columns of runs.
var formatsByTables = map[string]int{
	"certificates inputs posteriors runs tags texts trace 45":                                                   1,
	"certificates input_blocks inputs metrics params parts posteriors runs tags texts trace 53":                 2,
	"annexes certificates input_blocks inputs members metrics params parts posteriors runs tags texts trace 53": 3,
}

// format returns the file's format, which is 0 for an empty file, and refuses a foreign or newer one.
// marked says that the header states it.
func (s *Store) format(tx sqlx.Queryer) (format int, marked bool, err error) {
	var application, objects int
	err = tx.QueryRowx(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &format, &objects)
	if err != nil || application == 0 && format == 0 && objects == 0 {
		return 0, false, err
	}
	marked = application == applicationID
	if application == 0 && format == 0 {
		var tables string
		err = tx.QueryRowx(`SELECT concat(group_concat(name, ' ' ORDER BY name), ' ', (SELECT count(*) FROM pragma_table_info('runs')))
			FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`).Scan(&tables)
		application, format = applicationID, formatsByTables[tables]
	}
	switch {
	case err != nil:
		return 0, false, err
	case application != applicationID || format < 1:
		return 0, false, notice.Refuse("not-an-archive", "%s is another program's database, not a coinbet archive, "+
			"and was left as it was: name another file (%s)", s.path, optionPath)
	case format > len(steps):
		return 0, false, notice.Refuse("newer-format", "%s has format %d, from a newer version of coinbet, "+
			"and this one knows only up to format %d: upgrade coinbet", s, format, len(steps))
	}
	return format, marked, nil
}

// inspect finds a file that cannot serve as it was opened to. It changes none but an empty one, which it makes an archive.
func (s *Store) inspect() error {
	var format int
	err := s.patiently(func() error {
		tx, err := s.db.BeginTxx(s.ctx, readOnly)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // undoes the trial below
		if format, _, err = s.format(tx); err != nil || s.readOnly || format == 0 {
			return err
		}
		var size int64
		err = tx.Get(&size, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`)
		if err == nil && size <= checkedOnOpen {
			err = s.checkPages(tx, "quick_check")
		}
		if err != nil {
			return err
		}
		// Only a write shows that the file and its folder allow one. While another process writes, the save will tell.
		if _, err := tx.Exec(fmt.Sprint("PRAGMA user_version = ", format)); !busy(err) {
			return err
		}
		return nil
	})
	switch {
	case err != nil || format > 0:
		return err
	case s.readOnly:
		return notice.Refuse("no-archive", "%s is an empty file, with no archive in it yet: name another (%s), "+
			"or store a run first", s.path, optionPath)
	}
	return s.write(func(transaction) error { return nil })
}

// upgrade applies the steps that a file lacks. It runs under the write lock, so one process applies each step.
func (s *Store) upgrade(tx transaction) error {
	format, marked, err := s.format(tx)
	if err != nil || format == len(steps) && marked {
		return err
	}
	_, err = tx.Exec(strings.Join(steps[format:], "") +
		fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(steps)))
	return err
}

// currentCopy returns nil for a file of the newest format, and otherwise a migrated copy of the state that tx reads.
func (s *Store) currentCopy(tx transaction) (*sqlx.DB, error) {
	format, _, err := s.format(tx)
	if err != nil || format == len(steps) {
		return nil, errors.Join(err, s.dropCopy())
	}
	var version int
	if err := tx.Get(&version, "PRAGMA data_version"); err != nil || s.migrated != nil && version == s.copiedVersion {
		return s.migrated, err
	}
	if err = s.dropCopy(); err == nil {
		s.migrated, err = s.migratedCopy()
	}
	s.copiedVersion = version
	return s.migrated, err
}

func (s *Store) dropCopy() error {
	if s.migrated == nil {
		return nil
	}
	defer func() { s.migrated = nil }()
	return s.migrated.Close()
}

// migratedCopy copies the file into a database with no name, which SQLite keeps in the temporary folder where no other
// program sees it, and which is gone with its one connection even if the process is killed.
func (s *Store) migratedCopy() (*sqlx.DB, error) {
	db, err := sqlx.Open("sqlite", "file:?_pragma=trusted_schema(0)&_pragma="+cacheSize)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	conn, err := db.Conn(context.Background())
	if err == nil {
		err = errors.Join(conn.Raw(s.copyInto), conn.Close())
	}
	if err == nil {
		err = transact(db, nil, s.upgrade)
	}
	if err == nil {
		_, err = db.Exec("PRAGMA query_only = 1")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (s *Store) copyInto(conn any) error {
	backup, err := conn.(interface {
		NewRestore(source string) (*sqlite.Backup, error)
	}).NewRestore(s.dsn("ro"))
	if err != nil {
		return err
	}
	_, err = backup.Step(-1) // all pages
	return errors.Join(err, backup.Finish())
}

// CheckFile reads the whole file, and returns an error if SQLite finds it damaged. Package audit checks the runs.
func (s *Store) CheckFile() error {
	return s.read(func(tx transaction) error { return s.checkPages(tx, "integrity_check") })
}

func (s *Store) checkPages(tx transaction, pragma string) error {
	var finding string
	if err := tx.Get(&finding, "PRAGMA "+pragma+"(1)"); err != nil || finding == "ok" {
		return err
	}
	return s.damaged(strings.Join(strings.Fields(finding), " "))
}
