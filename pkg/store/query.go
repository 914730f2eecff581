package store

import (
	"errors"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/coinbet/coinbet/internal/host"
)

// queryRows is the answer to a query. It shows itself as a table.
type queryRows struct {
	Columns []string
	// Values holds each row's values: nil, int64, float64, string or []byte.
	Values [][]any
}

// Query runs SQL that only reads. Each "?" in it stands for the next argument.
func (s *Store) Query(query string, args ...any) (rows queryRows, err error) {
	err = s.patiently(func() error {
		rows, err = s.query(query, args)
		switch code(err) {
		case sqlite3.SQLITE_READONLY:
			return errors.New("a query may only read: change an archive with Save, Delete or Merge")
		case sqlite3.SQLITE_ERROR: // not wrapped, since a missing column is no sign of damage here
			return errors.New(err.Error() + "; SELECT sql FROM sqlite_schema shows the tables")
		}
		return err
	})
	return rows, err
}

// query has a connection of its own, which attaches no other file, and which no PRAGMA can make write to the archive.
func (s *Store) query(query string, args []any) (answer queryRows, err error) {
	ctx, cancel := host.Attach(s.ctx)
	defer cancel()
	var db *sqlx.DB
	if format, _, _ := s.format(s.db); format < len(steps) { // on an error, making the copy says why
		db, err = s.migratedCopy()
	} else {
		db, err = sqlx.Open("sqlite", s.dsn("ro"))
	}
	if err != nil {
		return answer, err
	}
	defer func() { _ = db.Close() }() // nothing was written
	conn, err := db.Conn(ctx)
	if err != nil {
		return answer, err
	}
	defer func() { _ = conn.Close() }()
	if _, err := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return answer, err
	}
	rows, err := conn.QueryContext(ctx, query, args...)
	if err == nil {
		answer.Columns, err = scan(rows, func(values row) { answer.Values = append(answer.Values, values) })
	}
	return answer, err
}
