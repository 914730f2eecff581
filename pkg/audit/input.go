package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

var (
	optionTables = notice.Option{Go: "audit.Options.Tables", Flag: "file"}
	optionRange  = notice.Option{Go: "lossfile.Options.Range", Flag: "range"}
)

// inputOf spells how a run's losses are found, and counts those that checking it keeps in memory.
func inputOf(r store.Run) (key string, held float64) {
	if r.Losses != nil {
		return r.Losses.Whole().Hash(), float64(r.Losses.Whole().N()) * float64(r.M)
	}
	key = fmt.Sprint(r.Fingerprint, r.File, r.N, " ", viewOf(r))
	if s := r.Scenario; s != nil {
		key += fmt.Sprintf(" %s %s %d %p", s.Name, s.Parameters, s.Seed, s.Source)
	}
	if sampled(r) { // the true mean of a resampled table depends on the weights
		key += fmt.Sprint(r.Request.Posterior.Weights, r.Kind, r.Settings)
	}
	return key, float64(r.N) * float64(r.M)
}

// viewOf spells how a run's table was taken from its file.
func viewOf(r store.Run) string {
	view := fmt.Sprint(r.M, r.Description.Pool, r.Description.Picked, r.Description.Range)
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

// A finder returns the losses of a run that holds none. It does the work once.
type finder func() (sweep.Sample, error)

func (s *suppliedTables) finder(r store.Run) finder {
	return sync.OnceValues(func() (sweep.Sample, error) { return s.find(r) })
}

func (s *suppliedTables) find(r store.Run) (sweep.Sample, error) {
	if regenerable(r) || sampled(r) && r.Scenario.Source != nil {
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
		if found := within(table, r); found != nil {
			return sweep.Sample{Losses: found}, nil
		}
	}
	return sweep.Sample{}, unchecked{s.request(r)}
}

// within returns a run's losses if they are the table, its first rows, or a difference of two columns there, and else nil.
func within(table *coinbet.Losses, r store.Run) *coinbet.Losses {
	if table.Hash() != r.Fingerprint && table.N() > r.N && r.N > 0 && table.Counts() == nil && (table.M() == r.M || r.M == 1) {
		table, _ = table.Head(r.N)
	}
	if table == nil || table.Hash() == r.Fingerprint {
		return table
	}
	means, wanted := table.Means(), 2*r.Description.Range.Unit(r.Empirical)-1
	for i := 0; i < len(means) && r.M == 1 && !r.Description.Target.IsZero(); i++ {
		for j, second := range means {
			if math.Abs(second-means[i]-wanted) < 1e-9 {
				if d, err := table.Difference(i, j); err == nil && d.Hash() == r.Fingerprint {
					return d
				}
			}
		}
	}
	return nil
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
		if err == nil && r.Description.Shuffle != nil && (viewed.M() == r.M || r.M == 1) && viewed.Counts() == nil {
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
func (s *suppliedTables) request(r store.Run) error {
	code, text := "table-needed", "the archive has only the hash of its losses"
	if len(s.tables) > 0 {
		code, text = "table-differs", text+", which no given table matches"
	}
	text, args := text+": give %s with %s", []any{cmp.Or(r.File, "their file"), optionTables}
	if low, high := r.Description.Range.Ends(); (low != 0 || high != 1) && r.Description.Target.IsZero() {
		text, args = text+" and %s", append(args, optionRange.Is(fmt.Sprint(low, ",", high)))
	}
	if len(r.Description.Reading) > 0 {
		text, args = text+", read with %s", append(args, r.Description.Reading)
	}
	if r.Request.Posterior.Draws && r.File == "" {
		text += ", or their model in audit.Options"
	}
	return notice.Refuse(code, text, args...)
}
