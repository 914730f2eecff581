package store

import (
	"cmp"
	"database/sql"
	"errors"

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
func eachRow[Row any](tx transaction, query, arg string, visit func(*Row)) error {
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

// A labelRow is a tag, a parameter or a metric.
type labelRow[Value string | float64] struct {
	Number int64  `db:"run"`
	Key    string `db:"key"`
	Value  Value  `db:"value"`
}

// readLabels reads the table params or metrics into the map that of points to.
func readLabels[Value string | float64](tx transaction, p *page, table string, of func(*record) *map[string]Value) error {
	return eachRow(tx, "SELECT run, key, value FROM "+table+inPage, p.list, func(row *labelRow[Value]) {
		if rec := p.byNumber[row.Number]; rec != nil {
			labels := of(rec)
			if *labels == nil {
				*labels = map[string]Value{}
			}
			(*labels)[row.Key] = row.Value
		}
	})
}

// readPage reads what a Summary holds.
func readPage(tx transaction, numbers []int64) (*page, error) {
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
	const lacksLosses = ` AND table_hash NOT NULL
		AND NOT EXISTS (SELECT 1 FROM inputs WHERE inputs.table_hash IN (runs.table_hash, runs.input_hash))`
	return p, cmp.Or(
		eachRow(tx, "SELECT run, tag AS key FROM tags"+inPage+" ORDER BY run, tag", p.list, func(row *labelRow[string]) {
			if rec := p.byNumber[row.Number]; rec != nil {
				rec.tags = append(rec.tags, row.Key)
			}
		}),
		eachRow(tx, "SELECT run FROM runs"+inPage+lacksLosses, p.list, func(row *labelRow[string]) {
			p.byNumber[row.Number].hashOnly = true
		}),
		readLabels(tx, p, "params", func(rec *record) *map[string]string { return &rec.params }),
		readLabels(tx, p, "metrics", func(rec *record) *map[string]float64 { return &rec.metrics }),
	)
}

// complete reads all else but the losses.
func (p *page) complete(tx transaction) error {
	type certificate struct {
		Number int64 `db:"run"`
		certificateRow
	}
	type step struct {
		Number int64 `db:"run"`
		traceRow
	}
	err := eachRow(tx, "SELECT run, "+columnList[certificateRow]()+" FROM certificates"+inPage+" ORDER BY run, side",
		p.list, func(row *certificate) {
			if rec := p.byNumber[row.Number]; rec != nil {
				rec.certificates = append(rec.certificates, row.certificateRow)
			}
		})
	if err != nil {
		return err
	}
	err = eachRow(tx, "SELECT run, "+columnList[traceRow]()+" FROM trace"+inPage+" ORDER BY run, side, pass", p.list,
		func(row *step) {
			if rec := p.byNumber[row.Number]; rec != nil {
				rec.trace = append(rec.trace, row.traceRow)
			}
		})
	if err != nil {
		return err
	}
	type part struct {
		Number int64 `db:"run"`
		partRow
	}
	err = eachRow(tx, "SELECT run, "+columnList[partRow]()+" FROM parts"+inPage+" ORDER BY run, position", p.list,
		func(row *part) {
			if rec := p.byNumber[row.Number]; rec != nil {
				rec.parts = append(rec.parts, row.partRow)
			}
		})
	if err != nil {
		return err
	}
	posteriors := shared[posteriorRow]{tx: tx, query: "SELECT " + columnList[posteriorRow]() +
		" FROM posteriors WHERE posterior_hash = ?"}
	texts := shared[optional]{tx: tx, query: "SELECT text FROM texts WHERE hash = ?"}
	for _, rec := range p.records {
		rec.posterior, rec.names, rec.spec = posteriors.get(optional(rec.PosteriorHash)), texts.get(rec.NamesHash), texts.get(rec.SpecHash)
	}
	return errors.Join(posteriors.err, texts.err)
}

// shared reads each row of a shared table once. A missing row is the zero value, which does not match its hash.
type shared[Row any] struct {
	tx    transaction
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
	err = s.read(func(tx transaction) error {
		p, err := readPage(tx, numbers)
		if err != nil {
			return err
		}
		records = p.records
		return p.complete(tx)
	})
	return records, err
}

// pageColumns bounds the sum of m over the whole runs that are held at once. Each has several lists of m numbers.
const pageColumns = 1 << 15

// eachPage hands visit the selected runs as whole records, in order, as many at a time as memory allows.
func (s *Store) eachPage(f Filter, order string, visit func([]*record) error) error {
	type sizedRun struct {
		Number int64 `db:"run"`
		M      int   `db:"m"`
	}
	runs, err := selectColumn[sizedRun](s, "run, m", f, order)
	for err == nil && len(runs) > 0 {
		var numbers []int64
		for columns := 0; len(runs) > 0 && columns < pageColumns && len(numbers) < pageSize; runs = runs[1:] {
			numbers, columns = append(numbers, runs[0].Number), columns+runs[0].M
		}
		var records []*record
		if records, err = s.records(numbers); err == nil {
			err = visit(records)
		}
	}
	return err
}
