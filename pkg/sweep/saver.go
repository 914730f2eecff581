package sweep

import (
	"slices"
	"sync"
	"time"

	"github.com/coinbet/coinbet/pkg/store"
)

// A batch is saved once it has this many runs, holds this many numbers, or is this old. A kill loses no more.
const (
	batchRuns    = 2000
	batchNumbers = 1 << 24
	batchAge     = 256 * time.Millisecond
	// The first batches are younger, so that an archive that cannot be written fails the sweep at once.
	firstAge = 4 * time.Millisecond
)

// A queued run is new to the archive, or is saved again to gain tags, metrics or losses.
type queued struct {
	store.Run
	isNew bool
}

// A saver stores runs in the background, many to a transaction.
type saver struct {
	queue chan []queued
	// finish saves what is left and waits. Only then may added and warnings be read.
	finish   func()
	added    int
	warnings []string

	lock    sync.Mutex
	pending []queued
	numbers int
}

// startSaver hands its first error to fail, and saves nothing after that.
func startSaver(archive *store.Store, fail func(error)) *saver {
	s := &saver{queue: make(chan []queued)}
	var background sync.WaitGroup
	background.Go(func() {
		age := firstAge
		clock := time.NewTimer(age)
		defer clock.Stop()
		var err error
		for open := true; open; {
			var batch []queued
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
func (s *saver) add(run store.Run, isNew bool) {
	s.lock.Lock()
	if last := len(s.pending) - 1; run.Losses != nil {
		if whole := run.Losses.Whole(); last < 0 || s.pending[last].Losses == nil || s.pending[last].Losses.Whole() != whole {
			s.numbers += whole.N() * whole.M()
		}
	}
	s.pending, s.numbers = append(s.pending, queued{run, isNew}), s.numbers+4*run.M
	full := len(s.pending) >= batchRuns || s.numbers >= batchNumbers
	s.lock.Unlock()
	if full {
		s.queue <- s.take()
	}
}

func (s *saver) take() (batch []queued) {
	s.lock.Lock()
	defer s.lock.Unlock()
	batch, s.pending, s.numbers = s.pending, nil, 0
	return batch
}

func (s *saver) save(archive *store.Store, batch []queued) error {
	runs := make([]store.Run, len(batch))
	for i, run := range batch {
		runs[i] = run.Run
	}
	if _, err := archive.SaveRuns(runs...); err != nil {
		return err
	}
	for _, run := range batch {
		if !run.isNew {
			continue
		}
		s.added++
		for _, n := range run.Notices {
			if warning := n.String(); !slices.Contains(s.warnings, warning) {
				s.warnings = append(s.warnings, warning)
			}
		}
	}
	return nil
}
