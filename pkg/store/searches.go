package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Searches returns all the plain runs of the experiments that have the parameter over, in sets among which a user could pick
// by that parameter. A set shares its experiment, method, target, other parameters and repetition. Sample sizes part a
// set only if they form a grid, with every value of over at every size: a prior may well change n.
// Over may name several parameters, with commas between them. A try then has at least one.
func (s *Store) Searches(over string, experiments ...string) ([]Summaries, error) {
	all, err := s.unaltered(experiments...)
	return searchesAmong(all, over), err
}

// Try returns the run's value of the parameters over, or "" if it has none of them, and its other parameters.
func (r Run) Try(over string) (label string, others map[string]string) {
	names, own := strings.Split(over, ","), coinbet.Facts{}
	others = maps.Clone(r.Params)
	for _, name := range names {
		if value := r.Params[name]; value != "" {
			own[name] = value
		}
		delete(others, name)
	}
	if len(names) == 1 {
		return own[over], others
	}
	return own.String(), others
}

func (s *Store) unaltered(experiments ...string) (all Summaries, err error) {
	err = s.eachRecord(Filter{Experiments: experiments}, listOrder, false, func(rec *record) error {
		all = append(all, rec.Run)
		return refused(rec.ID, rec.problem)
	})
	return all, err
}

func searchesAmong(all Summaries, over string) (searches []Summaries) {
	labelOf := func(r Run) string { label, _ := r.Try(over); return label }
	all = slices.DeleteFunc(slices.Clone(all), func(r Run) bool { return r.Question != "" || labelOf(r) == "" })
	for _, set := range partition(all, func(r Run) string {
		_, others := r.Try(over)
		key := fmt.Sprintf("%q %q %q %q", r.Experiment, r.Method, r.Description.Target, others)
		if r.Scenario != nil {
			key += fmt.Sprintf("%q %d", r.Scenario.Name, r.Scenario.Repetition)
		}
		return key
	}) {
		values := func(runs Summaries) int { return len(partition(runs, labelOf)) }
		bySize := partition(set, func(r Run) string { return fmt.Sprint(r.N) })
		if slices.ContainsFunc(bySize, func(runs Summaries) bool { return values(runs) < values(set) }) {
			bySize = []Summaries{set}
		}
		searches = append(searches, bySize...)
	}
	return searches
}

// partition keeps the order in which each key first occurs.
func partition(runs Summaries, keyOf func(Run) string) (parts []Summaries) {
	positions := map[string]int{}
	for _, r := range runs {
		key := keyOf(r)
		if _, seen := positions[key]; !seen {
			positions[key], parts = len(parts), append(parts, nil)
		}
		parts[positions[key]] = append(parts[positions[key]], r)
	}
	return parts
}

// A searchCache holds the runs of the experiment that was last asked about.
type searchCache struct {
	experiment string
	all        Summaries
	searches   map[string][]Summaries // by parameter
}

// markStale sets Stale and Replaced, if the run's terms are the tries of a search.
func (c *searchCache) markStale(s *Store, r *Run) (err error) {
	over := r.SearchedOver()
	if over == "" {
		return nil
	}
	if c.experiment != r.Experiment {
		*c = searchCache{experiment: r.Experiment, searches: map[string][]Summaries{}}
		if c.all, err = s.unaltered(r.Experiment); err != nil {
			return err
		}
	}
	if c.searches[over] == nil {
		c.searches[over] = searchesAmong(c.all, over)
	}
	has := func(choice, try Run) bool {
		return slices.ContainsFunc(choice.Terms, func(t coinbet.Term) bool { return t.ID == try.ID })
	}
	r.Replaced = true
	for _, tries := range c.searches[over] {
		covers := func(choice Run) bool {
			return choice.SearchedOver() == over && !slices.ContainsFunc(tries, func(try Run) bool { return !has(choice, try) })
		}
		if slices.ContainsFunc(tries, func(try Run) bool { return has(*r, try) }) && !covers(*r) {
			r.Stale, r.Replaced = true, r.Replaced && slices.ContainsFunc(c.all, covers)
		}
	}
	r.Replaced = r.Replaced && r.Stale
	return nil
}
