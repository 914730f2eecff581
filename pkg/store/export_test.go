package store

import (
	"os"
	"time"
)

// DieWhileWriting ends the process within a write, whose small cache has made SQLite change the file already.
func (s *Store) DieWhileWriting(statement string) error {
	if _, err := s.Pragma("cache_size = 1; PRAGMA shrink_memory; SELECT 1", false); err != nil {
		return err
	}
	return s.write(func(tx transaction) error {
		tx.MustExec(statement)
		os.Exit(0)
		return nil
	})
}

// SetPatience shortens the wait for a lock.
func (s *Store) SetPatience(d time.Duration) { s.patience = d }

// Pragma runs a pragma on the store's own connection. With reconnect, it is a new one.
func (s *Store) Pragma(pragma string, reconnect bool) (value string, err error) {
	if reconnect {
		s.db.SetMaxIdleConns(0)
		s.db.SetMaxIdleConns(1)
	}
	err = s.db.Get(&value, "PRAGMA "+pragma)
	return value, err
}

type Rows = queryRows
