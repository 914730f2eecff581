// Package store is the archive: one SQLite file that holds runs with all that is needed to check them.
//
// A run's id is a hash of what determines it, so saving it twice changes nothing. Many
// processes may share a file on a local disk. On a network file system, give each its own
// file and Merge them.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Store is an open archive. It is safe for concurrent use. Between calls it holds
// no lock, and the file is complete, so that it may be copied.
type Store struct {
	*file
	ctx context.Context
}

// A file is what a Store shares with those that WithContext makes of it.
type file struct {
	db       *sqlx.DB
	path     string // as the user wrote it
	absolute string
	readOnly bool
	unlocked bool          // the file system has no locks, so none are taken
	patience time.Duration // how long to wait for a lock whose holder writes nothing

	// An older format is read from a migrated copy. Only a transaction of db, which has one connection, touches these.
	migrated      *sqlx.DB
	copiedVersion int // SQLite's data_version when the copy was made
}

// Open opens an archive to read and write, and creates it if need be. It refuses a file that is damaged, read-only,
// newer or no archive. An older format stays as it is until a write succeeds.
func Open(path string) (*Store, error) { return open(file{path: path}) }

// OpenReadOnly opens an existing archive, of this format or an older one. Nothing done through it changes the file.
func OpenReadOnly(path string) (*Store, error) { return open(file{path: path, readOnly: true}) }

// OpenShard is Open for a file that only this process uses. It also works on a file system that has no locks.
func OpenShard(path string) (*Store, error) { return openUnshared(file{path: path}) }

func openUnshared(f file) (*Store, error) {
	s, err := open(f)
	if f.unlocked = notice.Of(err).Code == noLocks; f.unlocked {
		return open(f)
	}
	return s, err
}

func open(f file) (_ *Store, err error) {
	if err := checkPath(f.path, f.readOnly); err != nil {
		return nil, err
	}
	if f.absolute, err = resolve(f.path); err != nil {
		return nil, err
	}
	f.patience = 2 * time.Minute
	// A reader asks for rw, which falls back to ro, so that SQLite may undo the unfinished write of a killed process.
	// Without locks it cannot tell such a write from one in progress.
	mode := "rwc"
	if f.readOnly {
		mode = map[bool]string{false: "rw", true: "ro"}[f.unlocked]
	}
	s := &Store{&f, context.Background()}
	if s.db, err = sqlx.Open("sqlite", s.dsn(mode)); err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(1)
	if err := s.inspect(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close closes the archive.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.dropCopy()) }

// WithContext returns the same open archive, on which long reads, checks and waits for a lock end with ctx.
func (s *Store) WithContext(ctx context.Context) *Store { return &Store{s.file, ctx} }

// Context returns what WithContext was given.
func (s *Store) Context() context.Context { return s.ctx }

// Path returns the path that the archive was opened by.
func (s *Store) Path() string { return s.path }

// String names the archive.
func (s *Store) String() string { return "the archive " + s.path }

// resolve returns the absolute path that the system means. filepath.Abs alone would cancel ".." against a symbolic link.
func resolve(path string) (string, error) {
	folder, name := filepath.Split(path)
	folder, err := filepath.EvalSymlinks(folder + ".")
	if err != nil || !strings.HasPrefix(folder, "..") {
		absolute, absErr := filepath.Abs(filepath.Join(folder, name))
		return absolute, cmp.Or(err, absErr)
	}
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	return filepath.Join(working, folder, name), err
}

// missingArchive names an archive of the same name in a folder below, where a notebook would have made it.
func missingArchive(path string) error {
	mend := ", or store a run first"
	if nearby, _ := fs.Glob(os.DirFS("."), "*/"+filepath.ToSlash(path)); len(nearby) > 0 {
		mend = ", such as " + strings.Join(nearby, " or ")
	}
	// %.0w wraps the cause and prints none of it.
	return notice.Refuse("no-archive", "there is no archive %s: name another (%s)%s%.0w", path, optionPath, mend, fs.ErrNotExist)
}

// checkPath names the causes that SQLite reports only as "unable to open database file".
func checkPath(path string, readOnly bool) error {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return errors.New("the archive's path is empty: name a file such as results.db")
	case errors.Is(err, fs.ErrNotExist) && readOnly:
		return missingArchive(path)
	case errors.Is(err, fs.ErrNotExist):
		folder, _ := filepath.Split(path)
		if _, err := os.Stat(folder + "."); err != nil {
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

const cacheSize = "cache_size(-32768)" // KiB

// dsn leaves SQLite on its rollback journal. Under WAL a reader would create two files beside
// the archive, fail in a read-only folder, and a copy of an open archive would lack runs.
func (s *Store) dsn(mode string) string {
	query := url.Values{
		"mode":    {mode},
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(1000)", "foreign_keys(1)", "trusted_schema(0)", "secure_delete(1)", cacheSize},
	}
	if mode != "rwc" {
		query.Add("_pragma", "query_only(1)")
	}
	if s.unlocked {
		query.Set("nolock", "1")
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.absolute), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String()
}
