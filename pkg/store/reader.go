package store

import (
	"cmp"
	"database/sql"
	"errors"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/internal/host"
)

// A page is some runs, in the order in which they were asked for. Runs that have since been deleted are left out.
type page struct {
	list     string // the runs' keys, as JSON
	records  []*record
	byNumber map[int64]*record
}

const inPage = " WHERE run IN (SELECT value FROM json_each(?))"

// eachRow hands visit the rows of a query in one reused struct.
func eachRow[Row any](tx *sqlx.Tx, query, arg string, visit func(*Row)) error {
	rows, err := tx.Queryx(query, arg)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports a failure
	var row Row
	for rows.Next() {
		if err := rows.StructScan(&row); err != nil {
			return err
		}
		visit(&row)
		row = *new(Row) // lest the next scan write through a pointer that visit kept
	}
	return rows.Err()
}

// readPage reads the runs table and the tags.
func readPage(tx *sqlx.Tx, numbers []int64) (*page, error) {
	list, err := toJSON(numbers)
	if err = cmp.Or(err, host.Interrupted()); err != nil {
		return nil, err
	}
	p := &page{list: string(list), byNumber: make(map[int64]*record, len(numbers))}
	err = eachRow(tx, "SELECT run, "+columnList[runRow]()+" FROM runs"+inPage, p.list, func(row *numberedRun) {
		p.byNumber[row.Number] = &record{runRow: row.runRow}
	})
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		if rec := p.byNumber[number]; rec != nil {
			p.records = append(p.records, rec)
		}
	}
	type tagRow struct {
		Number int64  `db:"run"`
		Tag    string `db:"tag"`
	}
	return p, eachRow(tx, "SELECT run, tag FROM tags"+inPage+" ORDER BY run, tag", p.list, func(row *tagRow) {
		if rec := p.byNumber[row.Number]; rec != nil {
			rec.tags = append(rec.tags, row.Tag)
		}
	})
}

// complete reads all else but the losses.
func (p *page) complete(tx *sqlx.Tx) error {
	type certificate struct {
		Number int64 `db:"run"`
		certificateRow
	}
	type step struct {
		Number int64 `db:"run"`
		traceRow
	}
	err := eachRow(tx, "SELECT run, "+columnList[certificateRow]()+" FROM certificates"+inPage+" ORDER BY run, side", p.list, func(row *certificate) {
		if rec := p.byNumber[row.Number]; rec != nil {
			rec.certificates = append(rec.certificates, row.certificateRow)
		}
	})
	if err != nil {
		return err
	}
	err = eachRow(tx, "SELECT run, "+columnList[traceRow]()+" FROM trace"+inPage+" ORDER BY run, side, pass", p.list, func(row *step) {
		if rec := p.byNumber[row.Number]; rec != nil {
			rec.trace = append(rec.trace, row.traceRow)
		}
	})
	if err != nil {
		return err
	}
	posteriors := shared[posteriorRow]{tx: tx, query: "SELECT " + columnList[posteriorRow]() + " FROM posteriors WHERE posterior_hash = ?"}
	texts := shared[optional]{tx: tx, query: "SELECT text FROM texts WHERE hash = ?"}
	for _, rec := range p.records {
		rec.posterior, rec.names, rec.spec = posteriors.get(optional(rec.PosteriorHash)), texts.get(rec.NamesHash), texts.get(rec.SpecHash)
	}
	return errors.Join(posteriors.err, texts.err)
}

// shared reads each row of a shared table once. A missing row is the zero value, which does not match its hash.
type shared[Row any] struct {
	tx    *sqlx.Tx
	query string
	rows  map[optional]Row
	err   error
}

func (s *shared[Row]) get(hash optional) Row {
	row, known := s.rows[hash]
	if known || hash == "" || s.err != nil {
		return row
	}
	if err := s.tx.Get(&row, s.query, string(hash)); !errors.Is(err, sql.ErrNoRows) {
		s.err = err
	}
	if s.rows == nil {
		s.rows = map[optional]Row{}
	}
	s.rows[hash] = row
	return row
}

// records returns whole records.
func (s *Store) records(numbers []int64) (records []*record, err error) {
	err = s.read(func(tx *sqlx.Tx) error {
		p, err := readPage(tx, numbers)
		if err != nil {
			return err
		}
		records = p.records
		return p.complete(tx)
	})
	return records, err
}

// input returns nil for a table that was not kept.
func (s *Store) input(hash optional) (row *inputRow, err error) {
	err = s.read(func(tx *sqlx.Tx) error {
		return eachRow(tx, "SELECT "+columnList[inputRow]()+" FROM inputs WHERE table_hash = ?", string(hash), func(found *inputRow) { row = new(*found) })
	})
	return row, err
}
