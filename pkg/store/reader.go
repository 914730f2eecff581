package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/internal/host"
)

// A reader runs queries within one transaction. It keeps its first error in err, and then does nothing.
type reader struct {
	tx  transaction
	err error
}

// each hands visit the rows of a query.
func (r *reader) each(query string, arg any, visit func(row)) {
	if r.err != nil {
		return
	}
	var rows *sql.Rows
	if rows, r.err = r.tx.Query(query, arg); r.err == nil {
		_, r.err = scan(rows, visit)
	}
}

// scan hands visit each row, closes the rows, and returns the names of their columns.
func scan(rows *sql.Rows, visit func(row)) ([]string, error) {
	names, err := rows.Columns()
	for places := make([]any, len(names)); err == nil && rows.Next(); {
		values := make(row, len(names))
		for i := range values {
			places[i] = &values[i]
		}
		if err = rows.Scan(places...); err == nil {
			visit(values)
		}
	}
	return names, cmp.Or(err, rows.Err(), rows.Close())
}

// ofRuns hands visit the rows of a table that belong to the listed runs, each with its run's key.
func (r *reader) ofRuns(runs []int64, table string, columns []string, order string, visit func(run int64, values row)) {
	if len(runs) > 0 {
		query := fmt.Sprintf(`SELECT run, %s FROM %s WHERE EXISTS (SELECT 1 FROM %[2]s) -- an empty table costs nothing
			AND run IN (SELECT value FROM json_each(?)) ORDER BY run%s`, strings.Join(columns, ", "), table, order)
		r.each(query, jsonOf(runs), func(values row) {
			run, _ := values[0].(int64)
			visit(run, values[1:])
		})
	}
}

// shared returns a row that runs share, or nil if it is missing or does not match its hash.
func (r *reader) shared(query, hash string) (found row) {
	r.each(query, hash, func(values row) {
		if digestOf(values...) == hash {
			found = values
		}
	})
	return found
}

// remembered returns a function that calls compute once for each key. The key "" has the zero value.
func remembered[Value any](compute func(key string) Value) func(string) Value {
	known := map[string]Value{"": *new(Value)}
	return func(key string) Value {
		if _, isKnown := known[key]; !isKnown {
			known[key] = compute(key)
		}
		return known[key]
	}
}

// withLabel adds a row of params or metrics to a map, which may be nil.
func withLabel[Value string | float64](labels map[string]Value, values row) map[string]Value {
	if labels == nil {
		labels = map[string]Value{}
	}
	key, _ := values[0].(string)
	labels[key], _ = values[1].(Value)
	return labels
}

const withAnnexes = "runs LEFT JOIN annexes USING (run)"

const lacksLosses = `iif(table_hash IS NULL, 0,
	NOT EXISTS (SELECT 1 FROM inputs WHERE table_hash IN (runs.table_hash, input_hash)))`

// records reads and checks runs, in the order given: whole but for their losses, or else as summaries.
// It leaves out a run that has been deleted.
func (r *reader) records(runs []int64, whole bool) (list []*record) {
	page, decode := make(map[int64]*record, len(runs)), mainDecoder()
	var found, families, proven []int64
	r.ofRuns(runs, withAnnexes, append(slices.Clip(runColumns), lacksLosses), "", func(run int64, values row) {
		rec := decode(values[:len(runColumns)])
		rec.number, rec.whole, rec.HashOnly = run, whole, values[len(runColumns)] == int64(1)
		page[run], found = rec, append(found, run)
		if rec.Question != "" {
			families = append(families, run)
		}
		if whole || rec.proofsHash == "" {
			proven = append(proven, run)
		}
	})
	for table, t := range detailTables {
		wanted := proven
		if table == members && !whole {
			wanted = families
		}
		r.ofRuns(wanted, t.name, t.columns, ", "+t.order, func(run int64, values row) {
			page[run].details[table] = append(page[run].details[table], values)
		})
	}
	pair := []string{"key", "value"}
	r.ofRuns(found, "params", pair, "", func(run int64, v row) { page[run].Params = withLabel(page[run].Params, v) })
	r.ofRuns(found, "metrics", pair, "", func(run int64, v row) { page[run].Metrics = withLabel(page[run].Metrics, v) })
	r.ofRuns(found, "tags", []string{"tag"}, ", tag", func(run int64, values row) {
		tag, _ := values[0].(string)
		page[run].Tags = append(page[run].Tags, tag)
	})

	posterior := remembered(func(hash string) row {
		return r.shared("SELECT "+strings.Join(posteriorColumns, ", ")+" FROM posteriors WHERE posterior_hash = ?", hash)
	})
	text := remembered(func(hash string) (text string) {
		if found := r.shared("SELECT text FROM texts WHERE hash = ?", hash); found != nil {
			text, _ = found[0].(string)
		}
		return text
	})
	names := remembered(func(hash string) (names []string) {
		_ = json.Unmarshal([]byte(text(hash)), &names) // intact reports a text that is not the one stored
		return slices.Clip(names)
	})
	classified := remembered(noticesOfWarnings)
	for _, run := range runs {
		rec := page[run]
		if rec == nil {
			continue
		}
		if rec.names, rec.Description.Names = text(rec.namesHash), names(rec.namesHash); whole {
			rec.spec, rec.posterior = text(rec.specHash), posterior(rec.PosteriorHash)
		}
		rec.decodeDetails()
		rec.problem = cmp.Or(rec.intact(), unreadable(rec.problem))
		rec.takeWarnings(classified(rec.warnings))
		list = append(list, rec)
	}
	return list
}

// summaries reads the runs that meet a WHERE clause.
func (r *reader) summaries(where string, args ...any) []*record {
	var runs []int64
	r.err = r.tx.Select(&runs, "SELECT run FROM runs"+where, args...)
	return r.records(runs, false)
}

// A page is read under one lock. It has at most pageSize runs, with about pageWeight members and, in whole records,
// columns: each of those has several lists of m numbers.
const (
	pageSize   = 1000
	pageWeight = 1 << 15
)

// eachRecord hands visit the selected runs in order, with their terms' results.
// It reads the next page while it visits one.
func (s *Store) eachRecord(f Filter, order string, whole bool, visit func(*record) error) error {
	ctx, release := host.Attach(s.ctx)
	defer release()
	weight := "(SELECT count(*) FROM members WHERE run = runs.run)"
	if whole {
		weight += " + m"
	}
	runs, err := selectColumn[struct{ Run, Weight int64 }](s, "run, "+weight+" AS weight", f, order)
	var next []*record
	var reading sync.WaitGroup
	defer reading.Wait()
	for err == nil && len(next)+len(runs) > 0 {
		var numbers []int64
		for held := int64(0); len(runs) > 0 && held < pageWeight && len(numbers) < pageSize; runs = runs[1:] {
			numbers, held = append(numbers, runs[0].Run), held+runs[0].Weight
		}
		page := next
		if next = nil; numbers != nil {
			reading.Go(func() {
				err = cmp.Or(ctx.Err(), s.read(func(tx transaction) error {
					r := reader{tx: tx}
					next = r.records(numbers, whole)
					return r.err
				}))
			})
		}
		for i, rec := range page {
			page[i] = nil // visit may give it a table, which the page must not keep
			if err := s.fillTerms(rec); err != nil {
				return err
			} else if err := visit(rec); err != nil {
				return err
			}
		}
		reading.Wait()
	}
	return err
}

// fillTerms gives each term its run's result, without losses. An id covers those of its terms, so there is no cycle.
func (s *Store) fillTerms(rec *record) error {
	for i := 0; i < len(rec.Terms) && rec.problem == nil; i++ {
		term := &rec.Terms[i]
		rec.problem = altered("the run %s, on which it rests, is missing", term.ID)
		err := s.eachRecord(Filter{IDs: []string{term.ID}}, "id", true, func(found *record) error {
			if term.Result, rec.problem = found.Result, nil; found.problem != nil {
				rec.problem = fmt.Errorf("it rests on the run %s, and %w", term.ID, found.problem)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	rec.widenSum()
	return nil
}
