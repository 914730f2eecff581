package store

import (
	"cmp"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
)

// A page holds the records of some runs, by their keys in the file.
type page map[int64]*record

// keys lists, as JSON, the runs that meet a condition.
func (p page) keys(meets func(*record) bool) optional {
	list, _ := toJSON(slices.DeleteFunc(slices.Collect(maps.Keys(p)), func(key int64) bool { return !meets(p[key]) }))
	return list
}

const inPage = " WHERE run IN (SELECT value FROM json_each(?))"

// eachRow hands visit the rows of a table that belong to the listed runs. The clause follows the query.
func eachRow[Row any](tx transaction, table string, runs optional, clause string, visit func(run int64, row Row)) error {
	if runs == "" {
		return nil
	}
	var run int64
	var row Row
	rows, err := tx.Query("SELECT run, "+columnList[Row]()+" FROM "+table+inPage+clause, string(runs))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports a failure
	for into := append([]any{&run}, pointersInto(&row)...); rows.Next(); {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit(run, row)
	}
	return rows.Err()
}

type labelRow[Value string | float64] struct {
	Key   string `db:"key"`
	Value Value  `db:"value"`
}

func (row labelRow[Value]) addTo(labels *map[string]Value) {
	if *labels == nil {
		*labels = map[string]Value{}
	}
	(*labels)[row.Key] = row.Value
}

// readPage reads whole records but for their losses, or else what their summaries and their checksums need.
func readPage(tx transaction, runs []int64, whole bool) (page, error) {
	type mainRow struct {
		runRow
		HashOnly bool `db:"iif(table_hash IS NULL, 0, NOT EXISTS (SELECT 1 FROM inputs WHERE table_hash IN (runs.table_hash, input_hash)))"` //nolint:lll // a tag is one line
	}
	type tagRow struct {
		Tag string `db:"tag"`
	}
	p := make(page, len(runs))
	all, _ := toJSON(runs) // numbers always encode
	err := eachRow(tx, "runs", all, "", func(run int64, row mainRow) {
		p[run] = &record{runRow: row.runRow, number: run, hashOnly: row.HashOnly, whole: whole}
	})
	if err != nil {
		return nil, err
	}
	all = p.keys(func(*record) bool { return true })
	proven := p.keys((*record).needsProofs)
	err = cmp.Or(
		eachRow(tx, "tags", all, " ORDER BY run, tag", func(run int64, row tagRow) { p[run].tags = append(p[run].tags, row.Tag) }),
		eachRow(tx, "params", all, "", func(run int64, row labelRow[string]) { row.addTo(&p[run].params) }),
		eachRow(tx, "metrics", all, "", func(run int64, row labelRow[float64]) { row.addTo(&p[run].metrics) }),
		eachRow(tx, "members", all, " ORDER BY run, position", func(run int64, row memberRow) {
			p[run].members = append(p[run].members, row)
		}),
		eachRow(tx, "certificates", proven, " ORDER BY run, side", func(run int64, row certificateRow) {
			p[run].certificates = append(p[run].certificates, row)
		}),
		eachRow(tx, "trace", proven, " ORDER BY run, side, pass", func(run int64, row traceRow) {
			p[run].trace = append(p[run].trace, row)
		}),
		eachRow(tx, "parts", proven, " ORDER BY run, position", func(run int64, row partRow) {
			p[run].parts = append(p[run].parts, row)
		}),
	)
	texts, posteriors := map[optional]optional{}, map[optional]posteriorRow{}
	selectPosterior := "SELECT " + columnList[posteriorRow]() + " FROM posteriors WHERE posterior_hash = ?"
	const selectText = "SELECT text FROM texts WHERE hash = ?"
	for _, rec := range p {
		if rec.names = shared(tx, selectText, rec.NamesHash, texts, &err); whole {
			rec.spec = shared(tx, selectText, rec.SpecHash, texts, &err)
			rec.posterior = shared(tx, selectPosterior, optional(rec.PosteriorHash), posteriors, &err)
		}
	}
	return p, err
}

// shared reads each row of a shared table once. A row that is missing, or does not match its hash, is the zero value.
func shared[Row interface{ hash() optional }](tx transaction, query string, hash optional, known map[optional]Row,
	failure *error) (row Row) {
	if row, isKnown := known[hash]; isKnown || hash == "" || *failure != nil {
		return row
	}
	if err := tx.Get(&row, query, string(hash)); !errors.Is(err, sql.ErrNoRows) {
		*failure = err
	}
	if row.hash() != hash {
		row = *new(Row)
	}
	known[hash] = row
	return row
}

// A page is read under one lock. It has at most pageSize runs, with about pageWeight members and, in whole records,
// columns: each of those has several lists of m numbers.
const (
	pageSize   = 1000
	pageWeight = 1 << 15
)

// eachPage hands visit the records of the selected runs, in order, as many at a time as memory allows.
func (s *Store) eachPage(f Filter, order string, whole bool, visit func([]*record) error) error {
	ctx, release := host.Attach(s.ctx)
	defer release()
	weight := "iif(question IS NULL, 0, (SELECT count(*) FROM members WHERE run = runs.run))"
	if whole {
		weight += " + m"
	}
	runs, err := selectColumn[struct{ Run, Weight int64 }](s, "run, "+weight+" AS weight", f, order)
	for err == nil && len(runs) > 0 {
		var numbers []int64
		for held := int64(0); len(runs) > 0 && held < pageWeight && len(numbers) < pageSize; runs = runs[1:] {
			numbers, held = append(numbers, runs[0].Run), held+runs[0].Weight
		}
		var p page
		err = s.read(func(tx transaction) (err error) {
			p, err = readPage(tx, numbers, whole)
			return err
		})
		var records []*record
		for _, number := range numbers {
			if p[number] != nil { // or it has been deleted since
				records = append(records, p[number])
			}
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(records)
		}
	}
	return err
}
