package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/coinbet/coinbet/internal/host"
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
	bar := host.Progress("merge", int64(total))
	defer bar.Finish()
	for _, path := range sources {
		if err := reading(path, func(source *Store) error { return s.mergeFrom(source, &merged, bar) }); err != nil {
			return merged, err
		}
	}
	if len(merged.Refused) > 0 {
		first := merged.Refused[0]
		return merged, fmt.Errorf("%w (%d in all), such as run %s of %s: %s", ErrRefused, len(merged.Refused), first.ID, first.Source, first.Reason)
	}
	return merged, nil
}

func reading(path string, work func(*Store) error) error {
	source, err := OpenReadOnly(path)
	if err != nil {
		return err
	}
	return errors.Join(work(source), source.Close())
}

func (s *Store) mergeFrom(source *Store, merged *Merged, bar host.Bar) error {
	numbers, err := source.numbers(Filter{}, "table_hash, run")
	if err != nil {
		return err
	}
	for some := range slices.Chunk(numbers, pageSize) {
		records, err := source.records(some)
		if err != nil {
			return err
		}
		for len(records) > 0 {
			batch, err := s.nextBatch(source, records)
			if err != nil {
				return err
			}
			var step Merged
			err = s.write(func(tx *sqlx.Tx) (err error) {
				step, err = batch.insert(tx, source.path)
				return err
			})
			if err != nil {
				return err
			}
			merged.Added, merged.Present = merged.Added+step.Added, merged.Present+step.Present
			merged.Refused = append(merged.Refused, step.Refused...)
			records = records[len(batch.records):]
			bar.Add(int64(len(batch.records)))
		}
	}
	return nil
}

// A mergeBatch is what one transaction adds. It is read beforehand, since a process
// that waited for one archive while it locked another could deadlock.
type mergeBatch struct {
	records []*record
	inputs  map[optional]*inputRow // nil for a table that is not to be copied
	altered map[optional]error
}

// nextBatch takes records from the front until their tables fill the memory set aside for them.
func (s *Store) nextBatch(source *Store, records []*record) (mergeBatch, error) {
	const tableBytes = 64 << 20
	batch := mergeBatch{records: records, inputs: map[optional]*inputRow{}, altered: map[optional]error{}}
	size := 0
	for i, rec := range records {
		if _, known := batch.inputs[rec.TableHash]; known || rec.TableHash == "" {
			continue
		}
		if size > tableBytes {
			batch.records = records[:i]
			break
		}
		batch.inputs[rec.TableHash] = nil
		kept, err := s.keeps(rec.TableHash)
		var row *inputRow
		if err == nil && !kept {
			row, err = source.input(rec.TableHash)
		}
		if err != nil {
			return batch, err
		}
		if row != nil {
			_, batch.altered[rec.TableHash] = row.losses()
			batch.inputs[rec.TableHash], size = row, size+len(row.Data)
		}
	}
	return batch, nil
}

func (b mergeBatch) insert(tx *sqlx.Tx, source string) (merged Merged, err error) {
	w := newWriter(tx)
	for _, rec := range b.records {
		problem := rec.intact()
		if problem == nil {
			problem = b.altered[rec.TableHash]
		}
		var isNew bool
		if problem == nil {
			isNew, problem = w.insert(rec, b.inputs[rec.TableHash])
		}
		switch {
		case w.err != nil:
			return merged, w.err
		case problem != nil:
			merged.Refused = append(merged.Refused, Refusal{ID: rec.ID, Source: source, Reason: problem.Error()})
		case isNew:
			merged.Added++
		default:
			merged.Present++
		}
	}
	return merged, nil
}
