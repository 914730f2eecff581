package sweep

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/coinbet/coinbet/pkg/store"
)

// An idSet holds 16 bytes for each run that need not be computed again.
type idSet map[[16]byte]struct{}

func shortID(id string) [16]byte {
	sum := sha256.Sum256([]byte(id))
	return [16]byte(sum[:16])
}

// storedRuns reads the ids once, so that the workers never wait for the archive's lock.
// It leaves out a run that lacks one of the tags: saving that again adds them.
func storedRuns(ctx context.Context, archive *store.Store, filter store.Filter, tags []string) (idSet, error) {
	ids := idSet{}
	err := archive.Each(filter, func(s store.Summary) error {
		if !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(s.Tags, tag) }) {
			ids[shortID(s.ID)] = struct{}{}
		}
		return ctx.Err()
	})
	return ids, err
}

func (ids idSet) holds(run store.Run) (bool, error) {
	if len(ids) == 0 {
		return false, nil
	}
	id, err := store.ID(run)
	_, found := ids[shortID(id)]
	return found, err
}

// A batch is saved once it has this many runs, holds this many numbers, or is this old. A kill loses no more.
const (
	batchRuns    = 2000
	batchNumbers = 1 << 24
	batchAge     = 256 * time.Millisecond
	// The first batches are younger, so that an archive that cannot be written fails the sweep at once.
	firstAge = 4 * time.Millisecond
)

// A saver stores runs in the background, many to a transaction.
type saver struct {
	queue chan []store.Run
	// finish saves what is left and waits. Only then may saved and warnings be read.
	finish   func()
	saved    int
	warnings []string

	lock    sync.Mutex
	pending []store.Run
	numbers int
}

// startSaver hands its first error to fail, and saves nothing after that.
func startSaver(archive *store.Store, fail func(error)) *saver {
	s := &saver{queue: make(chan []store.Run)}
	var background sync.WaitGroup
	background.Go(func() {
		age := firstAge
		clock := time.NewTimer(age)
		defer clock.Stop()
		var err error
		for open := true; open; {
			var batch []store.Run
			select {
			case batch, open = <-s.queue:
			case <-clock.C:
			}
			if batch == nil {
				batch = s.take()
			}
			if err == nil && len(batch) > 0 {
				if err = s.save(archive, batch); err != nil {
					fail(err)
				}
			}
			age = min(2*age, batchAge)
			clock.Reset(age)
		}
	})
	s.finish = sync.OnceFunc(func() {
		close(s.queue)
		background.Wait()
	})
	return s
}

// add waits while a full batch cannot be handed over, which bounds the memory in use.
func (s *saver) add(run store.Run) {
	s.lock.Lock()
	if last := len(s.pending) - 1; run.Losses != nil && (last < 0 || s.pending[last].Losses.Whole() != run.Losses.Whole()) {
		s.numbers += run.Losses.Whole().N() * run.M
	}
	s.pending, s.numbers = append(s.pending, run), s.numbers+4*run.M
	full := len(s.pending) >= batchRuns || s.numbers >= batchNumbers
	s.lock.Unlock()
	if full {
		s.queue <- s.take()
	}
}

func (s *saver) take() (batch []store.Run) {
	s.lock.Lock()
	defer s.lock.Unlock()
	batch, s.pending, s.numbers = s.pending, nil, 0
	return batch
}

func (s *saver) save(archive *store.Store, batch []store.Run) error {
	if _, err := archive.SaveRuns(batch...); err != nil {
		return err
	}
	s.saved += len(batch)
	for _, run := range batch {
		for _, warning := range run.Warnings {
			if !slices.Contains(s.warnings, warning) {
				s.warnings = append(s.warnings, warning)
			}
		}
	}
	return nil
}
