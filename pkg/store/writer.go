package store

import (
	"database/sql"
	"fmt"
	"math"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// insertInto is the statement that adds a Row, preceded by the given key columns.
func insertInto[Row any](table string, keys ...string) string {
	columns := append(keys, columnsOf[Row]()...)
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, strings.Join(columns, ", "),
		strings.Repeat(", ?", len(columns)-1))
}

// Each conflict is named, since INSERT OR IGNORE would also drop a row that breaks a constraint.
var (
	insertRun         = insertInto[runRow]("runs")
	insertCertificate = insertInto[certificateRow]("certificates", "run")
	insertStep        = insertInto[traceRow]("trace", "run")
	insertPosterior   = insertInto[posteriorRow]("posteriors", "posterior_hash") + " ON CONFLICT (posterior_hash) DO NOTHING"
	insertPart        = insertInto[partRow]("parts", "run")
	insertTable       = insertInto[inputRow]("inputs")
	selectByID        = "SELECT run, " + columnList[runRow]() + " FROM runs WHERE id = ?"
)

const (
	insertText   = "INSERT INTO texts (hash, text) VALUES (?, ?) ON CONFLICT (hash) DO NOTHING"
	insertTag    = "INSERT INTO tags (run, tag) VALUES (?, ?) ON CONFLICT (run, tag) DO NOTHING"
	insertBlock  = "INSERT INTO input_blocks (table_hash, position, data) VALUES (?, ?, ?)"
	insertParam  = "INSERT INTO params (run, key, value) VALUES (?, ?, ?)"
	upsertMetric = `INSERT INTO metrics (run, key, value) VALUES (?, ?, ?)
		ON CONFLICT (run, key) DO UPDATE SET value = excluded.value WHERE value <> excluded.value`
)

// A numberedRun is a row of runs with the key that other tables know it by.
type numberedRun struct {
	Number int64 `db:"run"`
	runRow
}

// A writer adds records within one transaction. It keeps its first error in err, and then does nothing.
type writer struct {
	tx         transaction
	statements map[string]*sql.Stmt // closed with the transaction
	written    map[[2]string]bool   // statement and hash of the shared rows
	err        error
}

func newWriter(tx transaction) *writer {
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
func (w *writer) has(id string) bool {
	return w.asks("SELECT EXISTS (SELECT 1 FROM runs WHERE id = ?)", id)
}

func (w *writer) keeps(table optional) bool {
	return w.asks("SELECT EXISTS (SELECT 1 FROM inputs WHERE table_hash = ?)", string(table))
}

func (w *writer) asks(question string, args ...any) (answer bool) {
	if prepared := w.prepared(question); prepared != nil {
		w.err = prepared.QueryRow(args...).Scan(&answer)
	}
	return answer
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

// heldLosses are a run's own rows, and the table that they came from. Either may be nil.
type heldLosses struct{ table, rows *coinbet.Losses }

// insert adds a record and its losses. If the id is taken by a run that agrees, that run gains
// the tags, the metrics and the losses; if by one that differs, conflict says how.
func (w *writer) insert(rec *record, losses heldLosses) (isNew bool, conflict error) {
	var stored numberedRun
	if isNew = !w.has(rec.ID); isNew {
		stored = numberedRun{w.exec(insertRun, appendValues(make([]any, 0, 56), &rec.runRow)...), rec.runRow}
		w.insertDetails(stored.Number, rec)
	} else {
		w.err = w.tx.Get(&stored, selectByID, rec.ID)
		if err := Compare(stored.figures(), rec.figures()); err != nil {
			return false, fmt.Errorf("the archive holds other figures for the same inputs: %w", err)
		}
	}
	if old, given := stored.TrueMean, rec.TrueMean; old != nil && given != nil &&
		!(math.Abs(*old-*given) <= Tolerance*(rec.RangeHigh-rec.RangeLow)) {
		return false, fmt.Errorf("the archive holds the true mean %v for the same scenario, not %v: give the scenario "+
			"another Version", *old, *given)
	}
	for _, tag := range rec.tags {
		w.exec(insertTag, stored.Number, tag)
	}
	w.setMetrics(stored.Number, rec.metrics)
	switch {
	case losses.table != nil && stored.TableHash == optional(losses.table.Hash()):
		w.keep(losses.table)
	case losses.rows != nil && stored.TableHash != "" && !w.keeps(stored.TableHash):
		// It was stored as the head of another table, which is not at hand.
		if head, err := losses.rows.Head(int(stored.N)); err == nil && optional(head.Hash()) == stored.InputHash {
			w.keep(head)
		}
	}
	return isNew, nil
}

func (w *writer) setMetrics(run int64, metrics map[string]float64) {
	for key, value := range metrics {
		w.exec(upsertMetric, run, key, value)
	}
}

// checkTerms returns an error unless the archive holds each term's run, with the term's figures.
func (w *writer) checkTerms(terms []coinbet.Term) error {
	for _, term := range terms {
		if !w.has(term.ID) {
			return fmt.Errorf("it rests on the run %q, which the archive lacks: store that run first, and give its whole id",
				term.ID)
		}
		var stored numberedRun
		w.err = w.tx.Get(&stored, selectByID, term.ID)
		if err := Compare(stored.figures(), term.Result); err != nil {
			return fmt.Errorf("it rests on the run %s, for which the archive holds other figures: %w", term.ID, err)
		}
	}
	return nil
}

func (w *writer) insertDetails(run int64, rec *record) {
	for key, value := range rec.params {
		w.exec(insertParam, run, key, value)
	}
	for i := range rec.parts {
		w.exec(insertPart, appendValues([]any{run}, &rec.parts[i])...)
	}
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
