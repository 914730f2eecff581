// Package best picks the best of an archive's tries, such as several priors, and pays for the search.
//
// k tries hold together at δ if each is computed at δ/k. So each stored run is computed again from its stored input, and
// the one with the best end is reported at δ. The archive must hold every try that was made.
package best

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
)

// Options may be left empty.
type Options struct {
	// Filter selects the runs that may be chosen. Any other try of the same search is paid for all the same.
	Filter store.Filter
	// Delta is the δ of each answer. If left out it is that of the tries, which must then agree.
	Delta float64
	// HigherIsBetter and LowerIsBetter state the direction, if the tries do not.
	HigherIsBetter, LowerIsBetter bool
	// Tables holds losses of which the archive has only the hash.
	Tables []*coinbet.Losses
}

// Over returns the best run over a parameter, or several with commas between them, for each setting of the others. Each is a
// family with one member and the conclusion "choice".
// It has the tries' other parameters, the chosen one's metrics and the tag "best". Save it with SaveRuns.
func Over(db *store.Store, parameter string, options Options) (answers []store.Run, err error) {
	selected, err := db.List(options.Filter)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(parameter, ",") {
		if !slices.ContainsFunc(selected, func(r store.Run) bool { return r.Question == "" && r.Params[name] != "" }) {
			return nil, cmp.Or(db.Require(options.Filter), notice.Refuse("no-tries", "no selected run has the parameter %q: "+
				"store each try with %s", name, notice.Option{Go: "Run.Params", Flag: "param"}.Is(name+"=VALUE")))
		}
	}
	var experiments []string
	eligible := map[string]bool{}
	for _, r := range selected {
		experiments, eligible[r.ID] = append(experiments, r.Experiment), true
	}
	searches, err := db.Searches(parameter, slices.Compact(experiments)...)
	if err != nil {
		return nil, err
	}
	ctx, release := host.Attach(db.Context())
	defer release()
	for _, tries := range searches {
		if slices.ContainsFunc(tries, func(r store.Run) bool { return eligible[r.ID] }) {
			answer, err := choose(db.WithContext(ctx), parameter, tries, eligible, options)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
	}
	adviseOfUnpaid(ctx, parameter, selected, answers)
	return answers, nil
}

// adviseOfUnpaid tells of the choices that are left to the user, and that no answer pays for.
func adviseOfUnpaid(ctx context.Context, over string, selected, answers []store.Run) {
	if len(answers) > 1 {
		host.Warn(ctx, notice.ForAuthor("several-searches", "these are %d searches, and the best of them is no bound at δ: "+
			"to choose among them, name the parameters that differ too, as in %s", len(answers),
			notice.Option{Go: "the parameter", Flag: "over"}.Is(over+",NAME")))
	}
	for _, r := range selected {
		if label, _ := r.Try(over); label == "" && r.Question == "" && slices.ContainsFunc(answers, func(a store.Run) bool {
			return a.Experiment == r.Experiment && a.Method == r.Method
		}) {
			host.Warn(ctx, notice.ForAuthor("not-a-try", "runs without %s, such as %.12s, are taken for no tries", over, r.ID))
			return
		}
	}
}

func choose(db *store.Store, over string, tries store.Summaries, eligible map[string]bool, o Options) (store.Run, error) {
	slices.SortFunc(tries, func(a, b store.Run) int { return cmp.Compare(a.ID, b.ID) })
	first, req := tries[0], coinbet.Request{Delta: cmp.Or(o.Delta, tries[0].Request.Delta)}
	terms := make([]coinbet.Term, len(tries))
	for i, try := range tries {
		if o.Delta == 0 && try.Request.Delta != req.Delta {
			return store.Run{}, notice.Refuse("delta-needed", "the tries were run at δ = %v and at %v: give the answer's with %s",
				req.Delta, try.Request.Delta, notice.Option{Go: "Options.Delta", Flag: "delta"})
		}
		label, _ := try.Try(over)
		loaded, err := audit.Options{Tables: o.Tables}.Load(db, try.ID)
		if err != nil {
			return store.Run{}, fmt.Errorf("the try %s=%s, run %s, cannot be computed again: %w", over, label, try.ID, err)
		}
		if terms[i] = (coinbet.Term{ID: try.ID, Label: label, Result: loaded.Result}); eligible[try.ID] {
			terms[i].Factor = 1
		}
	}
	method, err := methods.Lookup(first.Method)
	if err != nil {
		return store.Run{}, fmt.Errorf("run %s cannot be computed again: %w", first.ID, err)
	}
	in := coinbet.Tries(over, terms...)
	in.Description.HigherIsBetter = in.Description.HigherIsBetter || o.HigherIsBetter
	in.Description.LowerIsBetter = in.Description.LowerIsBetter || o.LowerIsBetter
	answer := store.Run{Experiment: first.Experiment, Tags: []string{"best"}}
	if answer.Result, err = method.Answering(coinbet.BestOf).BoundInput(db.Context(), in, req); err != nil {
		return answer, err
	}
	if _, answer.Params = first.Try(over); first.Scenario != nil {
		answer.Params["of_scenario"], answer.Params["repetition"] = first.Scenario.Name, strconv.Itoa(first.Scenario.Repetition)
	}
	for i, try := range tries {
		answer.Terms[i].Result.Losses = nil // so that one search's tables are held at a time
		sameLosses := math.Abs(try.Empirical-answer.Members[0].Empirical) <= 1e-9*try.Description.Range.Size(try.Empirical)
		if eligible[try.ID] && terms[i].Label == answer.Conclusions["choice"] && sameLosses {
			answer.Metrics = try.Metrics
		}
	}
	return answer, nil
}
