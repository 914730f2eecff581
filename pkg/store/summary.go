package store

import "slices"

// Summaries is a list of runs that shows itself as a table.
type Summaries []Run

// Summary returns the run as List would give it once it was stored.
func (r Run) Summary() (Run, error) {
	rec, err := newRecord(r, r.Saved)
	if err != nil {
		return Run{}, err
	}
	back := mainDecoder()(rec.main)
	back.details = rec.details
	back.decodeDetails()
	back.takeWarnings(noticesOfWarnings(back.warnings))
	back.Tags, back.Params, back.Metrics = slices.Compact(slices.Sorted(slices.Values(r.Tags))), r.Params, r.Metrics
	back.Terms, back.Description.Names, back.HashOnly = r.Terms, r.Description.Names, r.HashOnly
	back.widenSum()
	return back.Run, back.problem
}

// listOrder does not depend on the order in which runs were saved.
const listOrder = "experiment, scenario, parameters, method, n, m, requested_delta, repetition, id"

// Each hands visit each selected run, by experiment, scenario, method, n, m, δ, repetition and id. It stops at visit's
// first error, or at a run that was altered. It needs 16 bytes of memory a run, and holds no lock during a visit.
//
// The runs are summaries: they lack the losses, the posterior's lists, the spec and all proofs, which Get has.
func (s *Store) Each(f Filter, visit func(Run) error) error {
	var searches searchCache
	return s.eachRecord(f, listOrder, false, func(rec *record) error {
		if rec.problem != nil {
			return refused(rec.ID, rec.problem)
		}
		if err := searches.markStale(s, &rec.Run); err != nil {
			return err
		}
		return visit(rec.Run)
	})
}

// List returns the summaries that Each would visit.
func (s *Store) List(f Filter) (list Summaries, err error) {
	err = s.Each(f, func(r Run) error {
		list = append(list, r)
		return nil
	})
	return list, err
}
