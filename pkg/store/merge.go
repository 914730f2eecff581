package store

import (
	"errors"
	"fmt"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// mergeCounts says what a merge did.
type mergeCounts struct {
	// Added counts the new runs, and Present those that were already there and agree.
	Added, Present int
	// Refused lists the runs that were left out: they were altered, or the archive holds other figures under their ids.
	Refused []refusal
}

type refusal = struct{ ID, Source, Reason string }

// String gives the counts, and a line for each refusal.
func (m mergeCounts) String() string {
	text := fmt.Sprintf("%d added, %d already there, %d refused", m.Added, m.Present, len(m.Refused))
	for _, r := range m.Refused {
		text += fmt.Sprintf("\nrun %s of %s: %s", r.ID, r.Source, r.Reason)
	}
	return text
}

// Merge adds the runs of other archives, with their losses, tags, versions and times, and only reads those archives.
// Merging twice changes nothing, so a merge that was interrupted may be repeated.
//
// It adds nothing unless every source opens. A run whose figures differ from the archive's by more than
// 1e-9, or that was altered, is left out; the rest are merged, and the error has the code "merge-refused".
func (s *Store) Merge(sources ...string) (mergeCounts, error) {
	var merged mergeCounts
	var total int
	for _, path := range sources {
		err := s.reading(path, func(source *Store) error {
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
	ctx, release := host.Attach(s.ctx)
	defer release()
	bar := host.Start(ctx, "merge", int64(total))
	defer bar.Finish()
	for _, path := range sources {
		if err := s.reading(path, func(source *Store) error { return s.mergeFrom(source, &merged, bar) }); err != nil {
			return merged, err
		}
	}
	if len(merged.Refused) > 0 {
		first := merged.Refused[0]
		return merged, notice.Refuse("merge-refused", "some runs were left out of the merge (%d in all), "+
			"such as run %s of %s: %s", len(merged.Refused), first.ID, first.Source, first.Reason)
	}
	return merged, nil
}

func (s *Store) reading(path string, work func(*Store) error) error {
	source, err := openUnshared(file{path: path, readOnly: true})
	if err != nil {
		return err
	}
	return errors.Join(work(source.WithContext(s.ctx)), source.Close())
}

// mergeOrder brings together the runs of one table, and puts each run after its terms.
const mergeOrder = "terms NOT NULL, iif(terms IS NULL, table_hash, NULL), run"

// mergeFrom reads each batch before the transaction that adds it, since a process that waited for one archive while
// it locked another could deadlock.
func (s *Store) mergeFrom(source *Store, merged *mergeCounts, bar host.Bar) error {
	const batchLosses = 1 << 23
	var (
		table tableCache
		batch []*record
		held  int
	)
	flush := func() error {
		var problems []error
		var added int
		err := s.write(func(tx transaction) (err error) {
			problems, added, err = addAll(tx, batch)
			return err
		})
		if err != nil {
			return err
		}
		merged.Added, merged.Present = merged.Added+added, merged.Present+len(batch)-added
		for i, problem := range problems {
			if problem != nil {
				merged.Refused = append(merged.Refused, refusal{batch[i].ID, source.path, problem.Error()})
				merged.Present--
			}
		}
		bar.Add(int64(len(batch)))
		batch, held = nil, 0
		return nil
	}
	err := source.eachRecord(Filter{}, mergeOrder, true, func(rec *record) error {
		last := table.whole
		if err := table.load(source, rec); err != nil {
			return err
		}
		if rec.source != nil && rec.source != last {
			held += sizeOf(rec.source)
		}
		if batch, held = append(batch, rec), held+256*(rec.M+len(rec.Members)); len(batch) < pageSize && held < batchLosses {
			return nil
		}
		return flush()
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return flush()
}
