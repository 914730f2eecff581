package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/internal/host"
)

// A transaction's queries see the newest format, also in an older file that must not be written to.
type transaction struct {
	*sqlx.Tx
	prelude string
}

// format1Prelude shows a file of format 1 as its upgrade would be: with NULL columns and empty tables.
var format1Prelude = func() string {
	nulls := func(columns ...string) string { return "NULL AS " + strings.Join(columns, ", NULL AS ") }
	added := append(columnsOf[claimColumns](), columnsOf[readingColumns]()...)
	return "WITH runs AS NOT MATERIALIZED (SELECT *, " + nulls(added...) + " FROM main.runs), " +
		"inputs AS NOT MATERIALIZED (SELECT *, " + nulls("source_hash", "shuffle_seed") + " FROM main.inputs), " +
		"input_blocks AS (SELECT " + nulls("table_hash", "position", "data") + " WHERE false), " +
		"parts AS (SELECT " + nulls(append(columnsOf[partRow](), "run")...) + " WHERE false), " +
		"params AS (SELECT " + nulls("run", "key", "value") + " WHERE false), " +
		"metrics AS (SELECT * FROM params) "
}()

// Get, Select and Queryx are those of sqlx, for a query that starts with SELECT.

func (tx transaction) Get(into any, query string, args ...any) error {
	return tx.Tx.Get(into, tx.prelude+query, args...)
}

func (tx transaction) Select(into any, query string, args ...any) error {
	return tx.Tx.Select(into, tx.prelude+query, args...)
}

func (tx transaction) Queryx(query string, args ...any) (*sqlx.Rows, error) {
	return tx.Tx.Queryx(tx.prelude+query, args...)
}

// read runs work on one state of the archive.
func (s *Store) read(work func(transaction) error) error {
	return s.transact(&sql.TxOptions{ReadOnly: true}, func(tx transaction) error {
		if s.older { // asked each time, since another process may upgrade the file meanwhile
			format, _, err := s.format(tx, newestFormat)
			if err != nil {
				return err
			}
			if format == 1 {
				tx.prelude = format1Prelude
			}
		}
		return work(tx)
	})
}

// write keeps all of work's changes or none.
func (s *Store) write(work func(transaction) error) error {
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
func (s *Store) transact(options *sql.TxOptions, work func(transaction) error) error {
	return s.patiently(func() error {
		tx, err := s.db.BeginTxx(context.Background(), options)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after Commit
		if err := work(transaction{Tx: tx}); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// patiently repeats an attempt while another process holds the lock, and puts its error in the user's terms.
// SQLite keeps no queue, so it waits for as long as others go on writing.
func (s *Store) patiently(attempt func() error) error {
	var modified time.Time
	for since, first := time.Now(), true; ; time.Sleep(10 * time.Millisecond) {
		err := attempt()
		if first && mayLackLocks(err) && !hasLocks(s.absolute) {
			return fmt.Errorf("cannot use %s: %w; keep the archive on a local disk, and let each job write a shard to merge", s,
				ErrNoLocks)
		}
		if first = false; !busy(err) {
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
