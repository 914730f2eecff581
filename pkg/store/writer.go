package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Each conflict is named, since INSERT OR IGNORE would also drop a row that breaks a constraint.
var (
	insertRun       = insertInto("runs", runColumns[:atQuestion]...)
	insertAnnex     = insertInto("annexes", append([]string{"run"}, runColumns[atQuestion:]...)...)
	insertParam     = insertInto("params", "run", "key", "value")
	insertText      = insertInto("texts", "hash", "text") + " ON CONFLICT (hash) DO NOTHING"
	insertTag       = insertInto("tags", "run", "tag") + " ON CONFLICT (run, tag) DO NOTHING"
	insertPosterior = insertInto("posteriors", append([]string{"posterior_hash"}, posteriorColumns...)...) +
		" ON CONFLICT (posterior_hash) DO NOTHING"
	upsertMetric = insertInto("metrics", "run", "key", "value") +
		" ON CONFLICT (run, key) DO UPDATE SET value = excluded.value WHERE value <> excluded.value"
)

// A writer adds records within one transaction. After an error it does nothing, as its reader does.
type writer struct {
	reader
	statements map[string]*sql.Stmt // closed with the transaction
	stored     map[string]*record   // by id: those that addAll found, and those that it added
	written    map[[2]string]bool   // statement and hash of the shared rows
}

func newWriter(tx transaction) *writer {
	return &writer{reader{tx: tx}, map[string]*sql.Stmt{}, map[string]*record{}, map[[2]string]bool{}}
}

// exec returns the number of the row that was last added.
func (w *writer) exec(statement string, values ...any) (number int64) {
	var result sql.Result
	if w.err == nil && w.statements[statement] == nil {
		w.statements[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err == nil {
		result, w.err = w.statements[statement].Exec(values...)
	}
	if w.err == nil {
		number, w.err = result.LastInsertId()
	}
	return number
}

func (w *writer) keeps(table string) (kept bool) {
	w.each("SELECT 1 FROM inputs WHERE table_hash = ?", table, func(row) { kept = true })
	return kept
}

// first reports whether a shared row is met for the first time.
func (w *writer) first(statement, hash string) bool {
	key := [2]string{statement, hash}
	if hash == "" || w.written[key] {
		return false
	}
	w.written[key] = true
	return true
}

// addAll adds each run that has no problem. It returns each run's problem, and the number that were new.
func addAll(tx transaction, runs []*record) (problems []error, added int, err error) {
	w, ids := newWriter(tx), []string{}
	for _, rec := range runs {
		ids = append(ids, rec.ID)
		for _, term := range rec.Terms {
			ids = append(ids, term.ID)
		}
	}
	for _, rec := range w.summaries(" WHERE id IN (SELECT value FROM json_each(?))", jsonOf(ids)) {
		w.stored[rec.ID] = rec
	}
	before := len(w.stored)
	for _, rec := range runs {
		problem := cmp.Or(rec.problem, w.checkTerms(rec.Terms), w.conflict(rec))
		if problem == nil {
			w.add(rec)
		}
		problems = append(problems, problem)
	}
	return problems, len(w.stored) - before, w.err
}

// checkTerms returns an error unless the archive holds each term's run, with the term's figures.
func (w *writer) checkTerms(terms []coinbet.Term) error {
	for _, term := range terms {
		if w.stored[term.ID] == nil {
			return notice.Refuse("term-missing", "it rests on the run %q, which the archive lacks: store that run first, "+
				"and give its whole id", term.ID)
		}
		if err := w.stored[term.ID].agrees(term.Result); err != nil {
			return fmt.Errorf("it rests on another run, and %w", err)
		}
	}
	return nil
}

// agrees returns nil if a stored run is intact and has these figures.
func (rec *record) agrees(given coinbet.Result) error {
	stored := rec.Run
	if stored.share != 0 && stored.Terms != nil { // its δ follows from its terms, which a writer does not read
		stored.Delta = given.Delta
	}
	if rec.problem != nil {
		return refused(rec.ID, rec.problem)
	} else if err := stored.Compare(given); err != nil {
		return notice.Refuse("figures-differ", "the archive holds other figures for the same inputs: %w; "+
			"coinbet runs verify %s checks the stored run", err, rec.ID)
	}
	return nil
}

// conflict says how a run differs from the one that is stored under its id, if it does.
func (w *writer) conflict(rec *record) error {
	stored := w.stored[rec.ID]
	if stored == nil {
		return nil
	}
	low, high := rec.Description.Range.Ends()
	if old, given := stored.Scenario, rec.Scenario; old != nil && given != nil && old.TrueMean != nil && given.TrueMean != nil &&
		!(math.Abs(*old.TrueMean-*given.TrueMean) <= limits.Tolerance*(high-low)) {
		return notice.Refuse("true-mean-differs", "the archive holds the true mean %v for the same scenario, not %v: "+
			"give the scenario another Version", *old.TrueMean, *given.TrueMean)
	}
	for _, key := range slices.Sorted(maps.Keys(rec.Metrics)) {
		if value, has := stored.Metrics[key]; has && !rec.Force && differ(value, rec.Metrics[key]) {
			return notice.Refuse("metric-differs", "its metric %s is %v, but the archive holds %v for run %s: "+
				"set the right one with coinbet runs set", notice.Named("metric", key), rec.Metrics[key], value, rec.ID)
		}
	}
	return stored.agrees(rec.Result)
}

// add stores a run. One that is there already gains the tags, the metrics and the losses.
func (w *writer) add(rec *record) {
	stored := w.stored[rec.ID]
	if stored == nil {
		stored = new(*rec)
		stored.Metrics, stored.HashOnly = nil, rec.HashOnly || rec.source != nil // it gains metrics and losses below
		stored.number, w.stored[rec.ID] = w.exec(insertRun, rec.main[:atQuestion]...), stored
		w.addDetails(stored)
	}
	for _, tag := range rec.Tags {
		w.exec(insertTag, stored.number, tag)
	}
	for key, value := range rec.Metrics {
		w.exec(upsertMetric, stored.number, key, value)
		stored.Metrics = withLabel(stored.Metrics, row{key, value})
	}
	switch {
	case rec.source != nil && stored.TableHash == rec.source.Hash():
		w.keep(rec.source)
	case rec.rows != nil && stored.HashOnly:
		// It was stored as the head of another table, which is not at hand.
		if head, err := rec.rows.Head(stored.N); err == nil && head.Hash() == stored.InputHash {
			w.keep(head)
		}
	}
}

var insertDetail = func() (statements []string) {
	for _, t := range detailTables {
		statements = append(statements, insertInto(t.name, append([]string{"run"}, t.columns...)...))
	}
	return statements
}()

func (w *writer) addDetails(rec *record) {
	if annex := rec.main[atQuestion:]; slices.ContainsFunc(annex, func(value any) bool { return value != nil }) {
		w.exec(insertAnnex, append(row{rec.number}, annex...)...)
	}
	for key, value := range rec.Params {
		w.exec(insertParam, rec.number, key, value)
	}
	for table, rows := range rec.details {
		for _, values := range rows {
			w.exec(insertDetail[table], append(row{rec.number}, values...)...)
		}
	}
	if w.first(insertPosterior, rec.PosteriorHash) {
		w.exec(insertPosterior, append(row{rec.PosteriorHash}, rec.posterior...)...)
	}
	for _, text := range [][2]string{{rec.namesHash, rec.names}, {rec.specHash, rec.spec}} {
		if w.first(insertText, text[0]) {
			w.exec(insertText, text[0], text[1])
		}
	}
}
