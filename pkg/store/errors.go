package store

import (
	"errors"
	"fmt"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/coinbet/coinbet/internal/notice"
)

// code returns SQLite's extended result code, whose low byte is the primary one, or 0 for any other error.
func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

var optionPath = notice.Option{Go: "store.Open's path", Flag: "db"}

// noLocks is the code for a file system that cannot lock an archive. Only OpenShard and the sources of Merge work there.
const noLocks = "no-locks"

// altered says how a run's rows differ from the ones that were saved.
func altered(format string, args ...any) error {
	return notice.Refuse("altered", "it was changed after it was saved: "+format, args...)
}

func isAltered(err error) bool { return notice.Of(err).Code == "altered" }

// unreadable blames a value that cannot be read on an edit, since the archive writes none.
func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return altered("%w", err)
}

// refused returns an error for an altered run that was to be shown, and otherwise nil.
func refused(id string, problem error) error {
	if problem == nil {
		return nil
	}
	return fmt.Errorf("run %s: %w; restore the archive from a copy, or delete the run and compute it again", id, problem)
}

// mayLackLocks reports whether err is how SQLite reports a refused lock: ENOLCK as busy, and ENOSYS as a failed read.
func mayLackLocks(err error) bool { return busy(err) || code(err)&0xff == sqlite3.SQLITE_IOERR }

func busy(err error) bool { return code(err)&0xff == sqlite3.SQLITE_BUSY }

// explain gives an error of SQLite its cause and mend.
func (s *Store) explain(err error) error {
	switch extended := code(err); extended & 0xff {
	case sqlite3.SQLITE_BUSY:
		return notice.Refuse("locked", "%s has been locked by another program for %v: close that program or let it finish, "+
			"and try again", s, s.patience)
	case sqlite3.SQLITE_NOTADB:
		return notArchiveError(s.path)
	case sqlite3.SQLITE_CORRUPT:
		return s.damaged(err.Error())
	case sqlite3.SQLITE_FULL:
		return fmt.Errorf("the disk is full; %s keeps all that was stored before: "+
			"free some space there and in the temporary folder, and try again", s)
	case sqlite3.SQLITE_IOERR:
		return fmt.Errorf("the disk refused to read or write %s, which keeps all that was stored before: "+
			"check free space and quota (%w)", s, err)
	case sqlite3.SQLITE_READONLY:
		switch {
		case extended == sqlite3.SQLITE_READONLY && s.readOnly: // the pragma query_only refused
			return fmt.Errorf("%s was opened for reading only: use store.Open", s)
		case extended == sqlite3.SQLITE_READONLY_DBMOVED:
			return fmt.Errorf("%s was moved or deleted while it was open: open it again", s)
		case extended == sqlite3.SQLITE_READONLY_ROLLBACK:
			return fmt.Errorf("%s holds an unfinished write and is read-only: copy it, with %s-journal, "+
				"to a folder of your own", s, s.path)
		}
		return readOnlyError(s.path)
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return notice.Refuse("read-only", "cannot open %s: the file or its folder is read-only or not yours; "+
			"change the permissions, or name another file (%s)", s, optionPath)
	case sqlite3.SQLITE_ERROR: // SQLite has no code of its own for a missing table or column
		if strings.Contains(err.Error(), "no such") || strings.Contains(err.Error(), "no column") {
			return s.damaged(err.Error())
		}
	}
	return err
}

func (s *Store) damaged(detail string) error {
	return notice.Refuse("damaged", "%s is damaged, and was left as it was: restore it from a copy, "+
		"or name another file (%s); SQLite says: %s", s, optionPath, detail)
}

func readOnlyError(path string) error {
	return notice.Refuse("read-only", "the archive %s or its folder is read-only: make both writable, or name another file (%s)",
		path, optionPath)
}

func notArchiveError(path string) error {
	return notice.Refuse("not-an-archive", "%s is not a coinbet archive, or its header is damaged: name another file (%s)",
		path, optionPath)
}
