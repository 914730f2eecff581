package store

import (
	"errors"
	"fmt"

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
func (s *Store) Query(query string, args ...any) (queryRows, error) {
	var rows queryRows
	var mistake error
	err := s.patiently(func() (err error) {
		rows, err = s.query(query, args)
		switch code(err) {
		case sqlite3.SQLITE_READONLY:
			mistake = errors.New("a query may only read: change an archive with Save, Delete or Merge")
		case sqlite3.SQLITE_ERROR:
			mistake = fmt.Errorf("%w; SELECT sql FROM sqlite_schema shows the tables", err)
		default:
			return err
		}
		return nil
	})
	return rows, errors.Join(err, mistake)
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
	conn, err := db.Connx(ctx)
	if err != nil {
		return answer, err
	}
	defer func() { _ = conn.Close() }()
	if _, err := sqlite.Limit(conn.Conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return answer, err
	}
	rows, err := conn.QueryxContext(ctx, query, args...)
	if err != nil {
		return answer, err
	}
	defer func() { _ = rows.Close() }()
	if answer.Columns, err = rows.Columns(); err != nil {
		return answer, err
	}
	for rows.Next() {
		values, err := rows.SliceScan()
		if err != nil {
			return answer, err
		}
		answer.Values = append(answer.Values, values)
	}
	return answer, rows.Err()
}
