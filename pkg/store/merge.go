package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Merged says what a merge did.
type Merged struct {
	// Added counts the new runs, and Present those that were already there and agree.
	Added, Present int
	// Refused lists the runs that were left out.
	Refused []Refusal
}

// A Refusal is a run that a merge left out: it was altered, or the archive holds other figures under its id.
type Refusal struct {
	ID, Source, Reason string
}

// String gives the counts, and a line for each refusal.
func (m Merged) String() string {
	text := fmt.Sprintf("%d added, %d already there, %d refused", m.Added, m.Present, len(m.Refused))
	for _, r := range m.Refused {
		text += fmt.Sprintf("\nrun %s of %s: %s", r.ID, r.Source, r.Reason)
	}
	return text
}

// ErrRefused says that a merge left out some runs, which Merged.Refused lists.
var ErrRefused = errors.New("some runs were left out of the merge")

// Merge adds the runs of other archives, with their losses, tags, versions and times, and only reads those archives.
// Merging twice changes nothing, so a merge that was interrupted may be repeated.
//
// It adds nothing unless every source opens. A run whose figures differ from the archive's by more than
// Tolerance, or that was altered, is left out; the rest are merged, and the error wraps ErrRefused.
func (s *Store) Merge(sources ...string) (Merged, error) {
	var merged Merged
	var total int
	if err := s.writable(); err != nil {
		return merged, err
	}
	for _, path := range sources {
		err := reading(path, func(source *Store) error {
			count, err := source.Count(Filter{})
			if total += count; err != nil {
				return err
			}
			return source.CheckFile()
		})
		if err != nil {
			return merged, fmt.Errorf("nothing was merged: %w", err)
		}
	}
	ctx, release := host.Attach(context.Background())
	defer release()
	bar := host.Start(ctx, "merge", int64(total))
	defer bar.Finish()
	for _, path := range sources {
		if err := reading(path, func(source *Store) error { return s.mergeFrom(source, &merged, bar) }); err != nil {
			return merged, err
		}
	}
	if len(merged.Refused) > 0 {
		first := merged.Refused[0]
		return merged, fmt.Errorf("%w (%d in all), such as run %s of %s: %s", ErrRefused, len(merged.Refused), first.ID,
			first.Source, first.Reason)
	}
	return merged, nil
}

func reading(path string, work func(*Store) error) error {
	source, err := openUnshared(path, true)
	if err != nil {
		return err
	}
	return errors.Join(work(source), source.Close())
}

// mergeOrder brings together the runs of one table, and puts each run after its terms.
const mergeOrder = "terms NOT NULL, iif(terms IS NULL, table_hash, NULL), run"

func (s *Store) mergeFrom(source *Store, merged *Merged, bar host.Bar) error {
	var table tableCache
	return source.eachPage(Filter{}, mergeOrder, func(records []*record) error {
		for len(records) > 0 {
			batch, err := s.nextBatch(source, records, &table)
			if err != nil {
				return err
			}
			var step Merged
			err = s.write(func(tx transaction) (err error) {
				step, err = insertBatch(tx, batch, source.path)
				return err
			})
			if err != nil {
				return err
			}
			merged.Added, merged.Present = merged.Added+step.Added, merged.Present+step.Present
			merged.Refused = append(merged.Refused, step.Refused...)
			records = records[len(batch):]
			bar.Add(int64(len(batch)))
		}
		return nil
	})
}

// An incoming run is read before the transaction that adds it, since a process
// that waited for one archive while it locked another could deadlock.
type incoming struct {
	*record
	terms   []coinbet.Term
	losses  heldLosses
	problem error
}

// nextBatch takes records from the front until their tables fill the memory set aside for them.
func (s *Store) nextBatch(source *Store, records []*record, table *tableCache) (batch []incoming, err error) {
	const batchLosses = 1 << 23
	held, kept := 0, map[optional]bool{"": true}
	for _, rec := range records {
		in := incoming{record: rec, problem: rec.intact()}
		if in.problem == nil && rec.Terms != "" {
			in.problem = cmp.Or(rec.Terms.decode(&in.terms), source.fillTerms(in.terms))
		}
		if _, known := kept[rec.TableHash]; !known && !rec.hashOnly {
			if held > batchLosses {
				break
			}
			if kept[rec.TableHash], err = s.keeps(rec.TableHash); err != nil {
				return nil, err
			}
		}
		if in.problem == nil && !rec.hashOnly && !kept[rec.TableHash] {
			last := table.whole
			if err := table.load(source, rec); err != nil {
				return nil, err
			}
			if table.whole != nil && table.whole != last {
				held += sizeOf(table.whole)
			}
			in.losses, in.problem = heldLosses{table: table.whole, rows: table.whole}, table.problem
		}
		batch = append(batch, in)
	}
	return batch, nil
}

func (s *Store) keeps(table optional) (kept bool, err error) {
	err = s.read(func(tx transaction) error {
		w := newWriter(tx)
		kept = w.keeps(table)
		return w.err
	})
	return kept, err
}

func insertBatch(tx transaction, batch []incoming, source string) (merged Merged, err error) {
	w := newWriter(tx)
	for _, in := range batch {
		var isNew bool
		problem := cmp.Or(in.problem, w.checkTerms(in.terms), w.checkMetrics(in.record))
		if problem == nil {
			isNew, problem = w.insert(in.record, in.losses)
		}
		switch {
		case w.err != nil:
			return merged, w.err
		case problem != nil:
			merged.Refused = append(merged.Refused, Refusal{ID: in.ID, Source: source, Reason: problem.Error()})
		case isNew:
			merged.Added++
		default:
			merged.Present++
		}
	}
	return merged, nil
}

// checkMetrics returns an error if the archive holds another value of one of a run's metrics: neither is known to be newer.
func (w *writer) checkMetrics(rec *record) error {
	const differs = "SELECT EXISTS (SELECT 1 FROM metrics JOIN runs USING (run) WHERE id = ? AND key = ? AND value <> ?)"
	for _, key := range slices.Sorted(maps.Keys(rec.metrics)) {
		if w.asks(differs, rec.ID, key, rec.metrics[key]) {
			return fmt.Errorf("its metric %s is %v, but the archive holds another value: set the right one in both", key,
				rec.metrics[key])
		}
	}
	return nil
}
