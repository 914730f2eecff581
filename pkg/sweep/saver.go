package sweep

import (
	"slices"
	"sync"
	"time"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// A batch is saved once it has this many runs, holds this many numbers, or is this old. A kill loses no more.
const (
	batchRuns    = 2000
	batchNumbers = 1 << 24
	batchAge     = 250 * time.Millisecond
)

// A saver stores runs, many to a transaction.
type saver struct {
	archive *store.Store
	before  map[runID]storedRun
	fail    func(error)

	adding  sync.Mutex
	pending []store.Run
	numbers int

	// added counts the saved runs that were not there before, and notices holds theirs. Read them after the last flush.
	saving  sync.Mutex
	added   int
	notices []coinbet.Notice
}

// add waits for a full batch to be saved, which bounds the memory in use.
func (s *saver) add(run store.Run) {
	s.adding.Lock()
	last := len(s.pending) - 1
	if last < 0 {
		time.AfterFunc(batchAge, s.flush)
	}
	if run.Losses != nil && (last < 0 || s.pending[last].Losses == nil || s.pending[last].Losses.Whole() != run.Losses.Whole()) {
		s.numbers += run.Losses.Whole().N() * run.Losses.M()
	}
	s.pending, s.numbers = append(s.pending, run), s.numbers+4*run.M
	full := len(s.pending) >= batchRuns || s.numbers >= batchNumbers
	s.adding.Unlock()
	if full {
		s.flush()
	}
}

func (s *saver) flush() {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.adding.Lock()
	batch := s.pending
	s.pending, s.numbers = nil, 0
	s.adding.Unlock()
	if batch == nil {
		return
	}
	ids, err := s.archive.SaveRuns(batch...)
	if err != nil {
		s.fail(err)
	}
	for i, id := range ids {
		if _, stored := s.before[parseID(id)]; stored {
			continue
		}
		s.added++
		for _, n := range batch[i].Notices {
			if !slices.ContainsFunc(s.notices, func(seen coinbet.Notice) bool { return seen.Code == n.Code && seen.Note == n.Note }) {
				s.notices = append(s.notices, n)
			}
		}
	}
}
