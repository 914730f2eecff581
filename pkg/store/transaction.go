package store

import (
	"context"
	"database/sql"
	"os"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

type transaction = *sqlx.Tx

var readOnly = &sql.TxOptions{ReadOnly: true}

// read runs work on one state of the archive, in the newest format. It may do so several times, as write may.
func (s *Store) read(work func(transaction) error) error {
	return s.patiently(func() error {
		return transact(s.db, readOnly, func(tx transaction) error {
			migrated, err := s.currentCopy(tx)
			switch {
			case err != nil:
				return err
			case migrated != nil:
				return transact(migrated, readOnly, work)
			}
			return work(tx)
		})
	})
}

// selectAll returns a query's rows, each as a value or a struct.
func selectAll[T any](s *Store, query string, args ...any) (rows []T, err error) {
	err = s.read(func(tx transaction) error { return tx.Select(&rows, query, args...) })
	return rows, err
}

// write keeps all of work's changes or none, and with them the upgrade of an older file.
func (s *Store) write(work func(transaction) error) error {
	return s.patiently(func() error {
		return transact(s.db, nil, func(tx transaction) error {
			if err := s.upgrade(tx); err != nil {
				return err
			}
			return work(tx)
		})
	})
}

func transact(db *sqlx.DB, options *sql.TxOptions, work func(transaction) error) error {
	tx, err := db.BeginTxx(context.Background(), options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// patiently repeats an attempt while another process holds the lock, and puts its error in the user's terms.
// SQLite keeps no queue, so it waits for as long as others go on writing.
func (s *Store) patiently(attempt func() error) error {
	err := attempt()
	if mayLackLocks(err) && !hasLocks(s.absolute) {
		return notice.Refuse(noLocks, "cannot use %s: its file system has no locks, which SQLite needs to share a file; "+
			"keep the archive on a local disk, and let each job write a shard to merge", s)
	}
	ctx, release := host.Attach(s.ctx)
	defer release()
	var modified, since time.Time
	for tries := 1; busy(err); tries, err = tries+1, attempt() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if info, statErr := os.Stat(s.absolute); statErr == nil && !info.ModTime().Equal(modified) {
			modified, since = info.ModTime(), time.Now()
		} else if time.Since(since) > s.patience {
			break
		}
		if tries == 2 { // SQLite has waited for up to a second each time, which is more than a save takes
			host.Warn(ctx, notice.ForAuthor("waiting-for-lock", "waiting for another program that has locked %s", s))
		}
		time.Sleep(10 * time.Millisecond)
	}
	return s.explain(err)
}
