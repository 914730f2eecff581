package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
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
	insertMember      = insertInto[memberRow]("members", "run")
)

const (
	countTable   = "SELECT count(*) FROM inputs WHERE table_hash = ?"
	insertText   = "INSERT INTO texts (hash, text) VALUES (?, ?) ON CONFLICT (hash) DO NOTHING"
	insertTag    = "INSERT INTO tags (run, tag) VALUES (?, ?) ON CONFLICT (run, tag) DO NOTHING"
	insertBlock  = "INSERT INTO input_blocks (table_hash, position, data) VALUES (?, ?, ?)"
	insertParam  = "INSERT INTO params (run, key, value) VALUES (?, ?, ?)"
	upsertMetric = `INSERT INTO metrics (run, key, value) VALUES (?, ?, ?)
		ON CONFLICT (run, key) DO UPDATE SET value = excluded.value WHERE value <> excluded.value`
)

// A writer adds records within one transaction. It keeps its first error in err, and then does nothing.
type writer struct {
	tx         transaction
	statements map[string]*sql.Stmt // closed with the transaction
	stored     map[string]*record   // by id: those that fetch found, and those added since
	written    map[[2]string]bool   // statement and hash of the shared rows
	err        error
}

func newWriter(tx transaction) *writer {
	return &writer{tx: tx, statements: map[string]*sql.Stmt{}, stored: map[string]*record{}, written: map[[2]string]bool{}}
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

func (w *writer) keeps(table optional) (kept bool) {
	if prepared := w.prepared(countTable); prepared != nil {
		w.err = prepared.QueryRow(string(table)).Scan(&kept)
	}
	return kept
}

// fetch reads what the archive holds under these ids, in one page.
func (w *writer) fetch(ids []string) {
	list, _ := toJSON(ids) // text always encodes
	var numbers []int64
	var p page
	if w.err == nil {
		w.err = w.tx.Select(&numbers, "SELECT run FROM runs WHERE id IN (SELECT value FROM json_each(?))", string(cmp.Or(list, "[]")))
	}
	if w.err == nil {
		p, w.err = readPage(w.tx, numbers, false)
	}
	for _, rec := range p {
		w.stored[rec.ID] = rec
	}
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

// An incoming run is one to add, with its losses unless they are not to be kept.
type incoming struct {
	*record
	terms []coinbet.Term
	// rows are the run's own, and table is the one that they came from.
	table, rows *coinbet.Losses
	force       bool
	problem     error // why it cannot be added
}

// addAll adds each run that has no problem, and tells added of each one's fate. It stops at added's first error.
func addAll(tx transaction, runs []incoming, added func(i int, isNew bool, problem error) error) error {
	w := newWriter(tx)
	var ids []string
	for _, in := range runs {
		ids = append(ids, in.ID)
		for _, term := range in.terms {
			ids = append(ids, term.ID)
		}
	}
	w.fetch(ids)
	for i, in := range runs {
		stored := w.stored[in.ID]
		problem := cmp.Or(in.problem, w.checkTerms(in.terms))
		if problem == nil && stored != nil {
			problem = in.conflictWith(stored)
		}
		if problem == nil {
			w.add(in)
		}
		if w.err != nil {
			return w.err
		}
		if err := added(i, stored == nil, problem); err != nil {
			return err
		}
	}
	return nil
}

// conflictWith says how a run differs from the one that is stored under its id, if it does.
func (in incoming) conflictWith(stored *record) error {
	old, err := stored.run(&decoder{})
	given, givenErr := in.summary(&decoder{})
	if err = cmp.Or(err, givenErr); err != nil {
		return fmt.Errorf("the archive has it already, but %w; delete that run first", err)
	}
	if err := old.Compare(given.Result); err != nil {
		return notice.Refuse("figures-differ", "the archive holds other figures for the same inputs: %w; "+
			"coinbet runs verify %s checks the stored run", err, in.ID)
	}
	if old, given := stored.TrueMean, in.TrueMean; old != nil && given != nil &&
		!(math.Abs(*old-*given) <= Tolerance*(in.RangeHigh-in.RangeLow)) {
		return notice.Refuse("true-mean-differs", "the archive holds the true mean %v for the same scenario, not %v: "+
			"give the scenario another Version", *old, *given)
	}
	for _, key := range slices.Sorted(maps.Keys(in.metrics)) {
		if value, has := stored.metrics[key]; has && !in.force && differ(value, in.metrics[key]) {
			return notice.Refuse("metric-differs", "its metric %s is %v, but the archive holds %v for run %s: "+
				"set the right one with coinbet runs set", notice.Named("metric", key), in.metrics[key], value, in.ID)
		}
	}
	return nil
}

// add stores a run. One that is there already gains the tags, the metrics and the losses.
func (w *writer) add(in incoming) {
	stored := w.stored[in.ID]
	if stored == nil {
		stored = new(*in.record)
		stored.number, stored.metrics = w.exec(insertRun, appendValues(make([]any, 0, 64), &in.runRow)...), nil
		w.stored[in.ID] = stored
		w.insertDetails(stored)
	}
	for _, tag := range in.tags {
		w.exec(insertTag, stored.number, tag)
	}
	w.setMetrics(stored, in.metrics)
	switch {
	case in.table != nil && stored.TableHash == optional(in.table.Hash()):
		w.keep(in.table)
	case in.rows != nil && stored.TableHash != "" && !w.keeps(stored.TableHash):
		// It was stored as the head of another table, which is not at hand.
		if head, err := in.rows.Head(int(stored.N)); err == nil && optional(head.Hash()) == stored.InputHash {
			w.keep(head)
		}
	}
}

func (w *writer) setMetrics(rec *record, metrics map[string]float64) {
	for key, value := range metrics {
		w.exec(upsertMetric, rec.number, key, value)
		labelRow[float64]{key, value}.addTo(&rec.metrics)
	}
}

// checkTerms returns an error unless the archive holds each term's run, with the term's figures.
func (w *writer) checkTerms(terms []coinbet.Term) error {
	for _, term := range terms {
		rec := w.stored[term.ID]
		if rec == nil {
			return notice.Refuse("term-missing", "it rests on the run %q, which the archive lacks: store that run first, "+
				"and give its whole id", term.ID)
		}
		stored, err := rec.run(&decoder{})
		if stored.share != nil && stored.Terms != nil { // its δ follows from its own terms, which are not read here
			stored.Delta = term.Result.Delta
		}
		if err = cmp.Or(err, stored.Compare(term.Result)); err != nil {
			return notice.Refuse("figures-differ", "it rests on the run %s, for which the archive holds other figures: %w",
				term.ID, err)
		}
	}
	return nil
}

func insertRows[Row any](w *writer, statement string, run int64, rows []Row) {
	for i := range rows {
		w.exec(statement, appendValues(append(make([]any, 0, 8), run), &rows[i])...)
	}
}

func (w *writer) insertDetails(rec *record) {
	for key, value := range rec.params {
		w.exec(insertParam, rec.number, key, value)
	}
	insertRows(w, insertMember, rec.number, rec.members)
	insertRows(w, insertPart, rec.number, rec.parts)
	insertRows(w, insertCertificate, rec.number, rec.certificates)
	insertRows(w, insertStep, rec.number, rec.trace)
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
