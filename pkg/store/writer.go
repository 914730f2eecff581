package store

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"
)

// insertInto is the statement that adds a Row, preceded by the given key columns.
func insertInto[Row any](table string, keys ...string) string {
	columns := append(keys, columnsOf[Row]()...)
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-1))
}

// Each conflict is named, since INSERT OR IGNORE would also drop a row that breaks a constraint.
var (
	insertRun         = insertInto[runRow]("runs") + " ON CONFLICT (id) DO NOTHING"
	insertCertificate = insertInto[certificateRow]("certificates", "run")
	insertStep        = insertInto[traceRow]("trace", "run")
	insertPosterior   = insertInto[posteriorRow]("posteriors", "posterior_hash") + " ON CONFLICT (posterior_hash) DO NOTHING"
	insertTable       = insertInto[inputRow]("inputs") + " ON CONFLICT (table_hash) DO NOTHING"
	selectByID        = "SELECT run, " + columnList[runRow]() + " FROM runs WHERE id = ?"
)

const (
	insertText = "INSERT INTO texts (hash, text) VALUES (?, ?) ON CONFLICT (hash) DO NOTHING"
	insertTag  = "INSERT INTO tags (run, tag) VALUES (?, ?) ON CONFLICT (run, tag) DO NOTHING"
)

// A numberedRun is a row of runs with the key that other tables know it by.
type numberedRun struct {
	Number int64 `db:"run"`
	runRow
}

// A writer adds records within one transaction. After its first error it does nothing.
type writer struct {
	tx         *sqlx.Tx
	statements map[string]*sql.Stmt // closed with the transaction
	written    map[[2]string]bool   // statement and hash of the shared rows
	err        error
}

func newWriter(tx *sqlx.Tx) *writer {
	return &writer{tx: tx, statements: map[string]*sql.Stmt{}, written: map[[2]string]bool{}}
}

// exec returns the number of the row that it added, or 0.
func (w *writer) exec(statement string, values ...any) (row int64) {
	if w.err == nil && w.statements[statement] == nil {
		w.statements[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err != nil {
		return 0
	}
	var result sql.Result
	if result, w.err = w.statements[statement].Exec(values...); w.err != nil {
		return 0
	}
	if row, w.err = result.RowsAffected(); row > 0 {
		row, w.err = result.LastInsertId()
	}
	return row
}

// first reports whether a shared row is met for the first time.
func (w *writer) first(statement string, hash optional) bool {
	key := [2]string{statement, string(hash)}
	if hash == "" || w.written[key] {
		return false
	}
	w.written[key] = true
	return true
}

// insert adds a record. If its id is taken, it returns the run that has it, and adds only
// the tags, provided that the two agree.
func (w *writer) insert(rec *record) (*runRow, error) {
	run := w.exec(insertRun, appendValues(make([]any, 0, 48), &rec.runRow)...)
	if w.err != nil {
		return nil, w.err
	}
	if run == 0 {
		var old numberedRun
		if w.err = w.tx.Get(&old, selectByID, rec.ID); Compare(old.figures(), rec.figures()) == nil {
			w.tag(old.Number, rec.tags)
		}
		return &old.runRow, w.err
	}
	w.tag(run, rec.tags)
	for i := range rec.certificates {
		w.exec(insertCertificate, appendValues(append(make([]any, 0, 8), run), &rec.certificates[i])...)
	}
	for i := range rec.trace {
		w.exec(insertStep, appendValues(append(make([]any, 0, 8), run), &rec.trace[i])...)
	}
	if w.first(insertPosterior, optional(rec.PosteriorHash)) {
		w.exec(insertPosterior, appendValues([]any{rec.PosteriorHash}, &rec.posterior)...)
	}
	if w.first(insertText, rec.NamesHash) {
		w.exec(insertText, string(rec.NamesHash), string(rec.names))
	}
	if w.first(insertText, rec.SpecHash) {
		w.exec(insertText, string(rec.SpecHash), string(rec.spec))
	}
	return nil, w.err
}

func (w *writer) tag(run int64, tags []string) {
	for _, tag := range tags {
		w.exec(insertTag, run, tag)
	}
}

// insertInput keeps a record's table, which fetch gives or not, unless the run was stored before as the head of another.
func (w *writer) insertInput(rec *record, old *runRow, fetch func() (*inputRow, error)) error {
	if old != nil && old.TableHash != rec.TableHash || !w.first(insertTable, rec.TableHash) {
		return nil
	}
	row, err := fetch()
	if err != nil || row == nil {
		return err
	}
	w.exec(insertTable, row.Hash, row.N, row.M, row.Layout, row.Data)
	return w.err
}
