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
	insertRun         = insertInto[runRow]("runs")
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

// A writer adds records within one transaction. It keeps its first error in err, and then does nothing.
type writer struct {
	tx         *sqlx.Tx
	statements map[string]*sql.Stmt // closed with the transaction
	written    map[[2]string]bool   // statement and hash of the shared rows
	err        error
}

func newWriter(tx *sqlx.Tx) *writer {
	return &writer{tx: tx, statements: map[string]*sql.Stmt{}, written: map[[2]string]bool{}}
}

// prepared returns nil after an error.
func (w *writer) prepared(statement string) *sql.Stmt {
	if w.err == nil && w.statements[statement] == nil {
		w.statements[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err != nil {
		return nil
	}
	return w.statements[statement]
}

// exec returns the number of the row that was last added.
func (w *writer) exec(statement string, values ...any) (row int64) {
	var result sql.Result
	if prepared := w.prepared(statement); prepared != nil {
		result, w.err = prepared.Exec(values...)
	}
	if w.err == nil {
		row, w.err = result.LastInsertId()
	}
	return row
}

// has asks before a run is inserted, since even a refused insert would advance the counter of runs, and so change the file.
func (w *writer) has(id string) (found bool) {
	if prepared := w.prepared("SELECT EXISTS (SELECT 1 FROM runs WHERE id = ?)"); prepared != nil {
		w.err = prepared.QueryRow(id).Scan(&found)
	}
	return found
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

// insert adds a record and, unless that is nil, its table. If the id is taken by a run that agrees,
// that run gains the tags and the table; if by one that differs, conflict says how.
func (w *writer) insert(rec *record, table *inputRow) (isNew bool, conflict error) {
	var stored numberedRun
	if isNew = !w.has(rec.ID); isNew {
		stored = numberedRun{w.exec(insertRun, appendValues(make([]any, 0, 48), &rec.runRow)...), rec.runRow}
		w.insertParts(stored.Number, rec)
	} else {
		w.err = w.tx.Get(&stored, selectByID, rec.ID)
		if err := Compare(stored.figures(), rec.figures()); err != nil {
			return false, fmt.Errorf("the archive holds other figures for the same inputs: %w", err)
		}
	}
	for _, tag := range rec.tags {
		w.exec(insertTag, stored.Number, tag)
	}
	// The run may have been stored before as the head of another table.
	if table != nil && stored.TableHash == rec.TableHash && w.first(insertTable, rec.TableHash) {
		w.exec(insertTable, table.Hash, table.N, table.M, table.Layout, table.Data)
	}
	return isNew, nil
}

func (w *writer) insertParts(run int64, rec *record) {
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
}
