package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/wording"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// The Go names that messages use, each with the flag that the command line prints in its place.
var (
	optionTables = wording.Option("audit.Options.Tables", "--file")
	optionRange  = wording.Option("lossfile.Options.Range", "--range")
)

// An inputKey is equal for runs whose losses are found in the same way.
type inputKey struct {
	hash, view, file string
	name, parameters string
	seed             uint64
	n, m             int
}

func keyOf(r store.Run) inputKey {
	switch {
	case r.Losses != nil:
		return inputKey{hash: r.Losses.Whole().Hash()}
	case regenerable(r):
		return inputKey{name: r.Scenario.Name, parameters: r.Scenario.Parameters, seed: r.Scenario.Seed, n: r.N, m: r.M}
	case sampled(r): // the true mean of a resampled table depends on the weights
		view := fmt.Sprintf("%s %v %p", viewOf(r), r.Request.Posterior.Weights, r.Scenario.Source) + r.Kind + r.Settings.String()
		return inputKey{
			hash: r.Fingerprint, view: view, file: r.File,
			parameters: r.Scenario.Parameters, seed: r.Scenario.Seed, n: r.N, m: r.M,
		}
	}
	return inputKey{hash: r.Fingerprint, view: viewOf(r), file: r.File}
}

// heldLosses is the number of losses that checking a run keeps in memory.
func heldLosses(r store.Run) float64 {
	if r.Losses != nil {
		return float64(r.Losses.Whole().N()) * float64(r.M)
	}
	return float64(r.N) * float64(r.M)
}

// viewOf spells how a run's table was taken from its file.
func viewOf(r store.Run) string {
	view := fmt.Sprint(r.Description.Pool, r.Description.Picked, r.Description.Range)
	if r.Description.Shuffle != nil {
		view += fmt.Sprint(*r.Description.Shuffle)
	}
	return view
}

// suppliedTables finds a run's losses among the user's tables.
type suppliedTables struct {
	tables []*coinbet.Losses

	mutex sync.Mutex
	view  string            // the last one asked for
	views []*coinbet.Losses // the tables, as they are and in that view
}

// find returns the losses of a run that holds none.
func (s *suppliedTables) find(r store.Run) (sweep.Sample, error) {
	if regenerable(r) {
		return regenerate(r)
	}
	if sampled(r) && r.Scenario.Source != nil {
		return redraw(r, r.Scenario.Source)
	}
	views, err := s.viewed(r)
	if err != nil {
		return sweep.Sample{}, unchecked{err}
	}
	for _, table := range views {
		if sampled(r) {
			if sample, err := redraw(r, table); err == nil {
				return sample, nil
			}
		}
		if r.Kind != coinbet.TableInput.Name && table.Hash() == r.Fingerprint { // such a table need not have a row for each example
			return sweep.Sample{Losses: table}, nil
		}
		if table.M() != r.M {
			continue
		}
		if head, err := table.Head(r.N); err == nil && head.Hash() == r.Fingerprint {
			return sweep.Sample{Losses: head}, nil
		}
	}
	if compared(r) {
		return findDifference(r, s.tables)
	}
	return sweep.Sample{}, unchecked{errors.New(s.request(r))}
}

func (s *suppliedTables) viewed(r store.Run) ([]*coinbet.Losses, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.view == viewOf(r) {
		return s.views, nil
	}
	views := slices.DeleteFunc(slices.Clone(s.tables), func(table *coinbet.Losses) bool { return table == nil })
	for _, table := range slices.Clone(views) {
		var err error
		viewed := table
		if d := r.Description; table.M() == d.Pool && table.Description().Pool == 0 {
			viewed, err = table.Select(d.Picked...)
		}
		if err == nil && viewed != table {
			views = append(views, viewed)
		}
		if err == nil && r.Description.Shuffle != nil && viewed.M() == r.M && viewed.Counts() == nil {
			viewed, err = viewed.Shuffled(*r.Description.Shuffle)
			views = append(views, viewed)
		}
		if err != nil {
			return nil, err
		}
	}
	s.view, s.views = viewOf(r), views
	return views, nil
}

// request asks for a run's file.
func (s *suppliedTables) request(r store.Run) string {
	text := "the archive has only the hash of its losses"
	if len(s.tables) > 0 {
		text += ", which no given table matches"
	}
	text += fmt.Sprintf(": give %s with %s", cmp.Or(r.File, "their file"), optionTables)
	if scale := r.Description.Range; scale != (coinbet.Range{}) {
		text += fmt.Sprintf(" and %s=%v,%v", optionRange, scale.Low, scale.High)
	}
	if len(r.Description.Reading) > 0 {
		text += ", read with " + r.Description.Reading.String()
	}
	if r.Request.Posterior.Draws && r.File == "" {
		text += ", or their model in audit.Options"
	}
	return text
}
