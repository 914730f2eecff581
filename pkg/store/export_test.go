package store

import "time"

// OpenWith is Open with other migrations.
var OpenWith = open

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
