// Package store is the archive: one SQLite file that holds runs with all that is needed to check them.
//
// A run's id is a hash of what determines it, so saving it twice changes nothing. Many
// processes may share a file on a local disk. On a network file system, give each its own
// file and Merge them.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/migrations"
)

// A Store is an open archive. It is safe for concurrent use. Between calls it holds
// no lock, and the file is complete, so that it may be copied.
type Store struct {
	db       *sqlx.DB
	path     string // as the user wrote it
	absolute string
	readOnly bool
	patience time.Duration // how long to wait for a lock whose holder writes nothing
}

// Open opens an archive to read and write, and creates it or brings it to the current format if need be.
// It leaves a file that is damaged, read-only, newer or no archive as it was.
func Open(path string) (*Store, error) { return open(path, migrations.Files) }

func open(path string, steps fs.FS) (*Store, error) {
	s, err := connect(path, false)
	if err != nil {
		return nil, err
	}
	if err := s.upgrade(steps); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// OpenReadOnly opens an existing archive. Nothing done through it creates or changes a file.
func OpenReadOnly(path string) (*Store, error) {
	s, err := connect(path, true)
	if err != nil {
		return nil, err
	}
	if err := s.requireCurrentFormat(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close closes the archive.
func (s *Store) Close() error { return s.db.Close() }

// Path returns the path that the archive was opened by.
func (s *Store) Path() string { return s.path }

// String names the archive.
func (s *Store) String() string { return "the archive " + s.path }

func connect(path string, readOnly bool) (*Store, error) {
	if err := checkPath(path, readOnly); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, absolute: absolute, readOnly: readOnly, patience: 2 * time.Minute}
	// A reader asks for rw, which falls back to ro, so that SQLite may undo the unfinished write of a killed process.
	mode := "rwc"
	if readOnly {
		mode = "rw"
	}
	if s.db, err = sqlx.Open("sqlite", s.dsn(mode)); err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(1)
	return s, nil
}

// checkPath names the causes that SQLite reports only as "unable to open database file".
func checkPath(path string, readOnly bool) error {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return errors.New("the archive's path is empty: name a file such as results.db")
	case errors.Is(err, fs.ErrNotExist) && readOnly:
		return fmt.Errorf("there is no archive %s: name another (--db), or store a run first: %w", path, fs.ErrNotExist)
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot create the archive %s: create the folder %s first", path, filepath.Dir(path))
		}
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a folder or a device, not an archive: name a file such as results.db", path)
	case info.Size() == 1: // SQLite would take it for empty, and overwrite it
		return notArchiveError(path)
	case !readOnly && info.Mode().Perm()&0o222 == 0: // SQLite would let root write to it
		return readOnlyError(path)
	}
	return nil
}

// dsn leaves SQLite on its rollback journal. Under WAL a reader would create two files beside
// the archive, fail in a read-only folder, and a copy of an open archive would lack runs.
func (s *Store) dsn(mode string) string {
	query := url.Values{
		"mode":    {mode},
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(1000)", "foreign_keys(1)", "trusted_schema(0)", "secure_delete(1)", "cache_size(-32768)"},
	}
	if mode != "rwc" {
		query.Add("_pragma", "query_only(1)")
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.absolute), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String()
}

// read runs work on one state of the archive.
func (s *Store) read(work func(*sqlx.Tx) error) error {
	return s.transact(&sql.TxOptions{ReadOnly: true}, work)
}

// write keeps all of work's changes or none.
func (s *Store) write(work func(*sqlx.Tx) error) error {
	if err := s.writable(); err != nil {
		return err
	}
	return s.transact(nil, work)
}

func (s *Store) writable() error {
	if s.readOnly {
		return fmt.Errorf("%s was opened for reading only: use store.Open", s)
	}
	return nil
}

// transact may run work several times, so work must start afresh at each call.
func (s *Store) transact(options *sql.TxOptions, work func(*sqlx.Tx) error) error {
	return s.patiently(func() error {
		tx, err := s.db.BeginTxx(context.Background(), options)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after Commit
		if err := work(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// patiently repeats an attempt while another process holds the lock, and puts its error in the user's terms.
// SQLite keeps no queue, so it waits for as long as others go on writing.
func (s *Store) patiently(attempt func() error) error {
	var modified time.Time
	for since := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := attempt()
		if !busy(err) {
			return s.explain(err)
		}
		if err := host.Interrupted(); err != nil {
			return err
		}
		if info, statErr := os.Stat(s.absolute); statErr == nil && !info.ModTime().Equal(modified) {
			modified, since = info.ModTime(), time.Now()
		} else if time.Since(since) > s.patience {
			return s.explain(err)
		}
	}
}
