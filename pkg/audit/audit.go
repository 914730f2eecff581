// Package audit checks an archive's runs, with nothing but the archive.
//
// Verify shows that each stored interval is valid for its stored inputs, and Replay that this
// program gives the same numbers. Neither can show that the rows are i.i.d., that the prior has
// not seen them, or that what the user asserted, such as a KL, is right.
package audit

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// Options says which runs to check, and supplies what the archive did not keep. The zero value checks all runs.
type Options struct {
	Filter store.Filter
	// Tables holds losses of which the archive has only the hash. Give a file's whole table:
	// a run's columns, shuffle and first n rows are taken from it.
	Tables []*coinbet.Losses
	// Models holds the Monte Carlo models whose draws were too many to keep.
	Models []mc.Model
	// Methods and Questions hold the caller's own, for the runs that they computed.
	Methods   []coinbet.Method
	Questions []coinbet.Question
}

// Verify checks each certificate against its losses by its formula, without the solver, and computes
// each closed form again. The error is nil only if every selected run was checked and passed,
// or is a recorded figure. If the check ran to its end and some did not, the error has the code "not-passed".
func Verify(db *store.Store, options Options) (Report, error) {
	return audit(db, options, "verify", verify)
}

// Replay computes each run afresh, and compares the figures within 1e-9.
// The error is as that of Verify.
func Replay(db *store.Store, options Options) (Report, error) {
	return audit(db, options, "replay", replay)
}

// A check returns why a run fails. The run holds its losses.
type check func(context.Context, coinbet.Method, store.Run) error

// redrawn is how far, as a fraction of the range, a proven end may move when another kind of processor
// regenerates the losses: its exp and log may differ in the last bit.
const redrawn = 1e-12

func verify(ctx context.Context, method coinbet.Method, r store.Run) error {
	if regenerable(r) && r.Platform != runtime.GOOS+"/"+runtime.GOARCH {
		low, high := r.Description.Range.Ends()
		r.Lower, r.Upper = r.Lower-redrawn*(high-low), r.Upper+redrawn*(high-low)
	}
	return method.Verify(ctx, r.Result)
}

func replay(ctx context.Context, method coinbet.Method, r store.Run) error {
	fresh, err := method.Replay(ctx, r.Result)
	if err != nil {
		return err
	}
	if r.Guarantee != fresh.Guarantee {
		return fmt.Errorf("its guarantee is stored as %q, but is %q", r.Guarantee, fresh.Guarantee)
	}
	if err := r.Compare(fresh); err != nil {
		return fmt.Errorf("%w when computed afresh", err)
	}
	return nil
}

// unchecked is the reason why a run could be neither confirmed nor refuted.
type unchecked struct{ error }

func (u unchecked) Unwrap() error { return u.error }

func isUnchecked(err error) bool { return errors.As(err, new(unchecked)) }

// An auditor applies one check to the runs of one archive.
type auditor struct {
	Options
	check    check
	db       *store.Store
	supplied *suppliedTables
}

func (a auditor) judge(ctx context.Context, j job) finding {
	r := j.run
	f := finding{ID: r.ID, Experiment: r.Experiment, Method: r.Method, N: r.N, Err: j.altered}
	if f.recorded = f.Err == nil && r.Guarantee == coinbet.Unchecked; f.recorded {
		f.Reason = "computed elsewhere: " + r.Settings.String()
		return f
	}
	if f.Err == nil {
		f.Err = a.run(ctx, j)
	}
	if f.Err != nil {
		f.Reason = f.Err.Error()
	} else if asserted := assertions(r); asserted != "" {
		f.Reason = "rests on the asserted " + asserted
	}
	return f
}

// assertions lists what a run takes on the user's word. A scenario computes its own again.
func assertions(r store.Run) string {
	if regenerable(r) {
		return ""
	}
	var all []string
	if r.Request.Posterior.Asserted {
		all = append(all, fmt.Sprintf("KL = %v", r.KL))
	}
	if r.SearchedOver() == "" { // a search's one setting only names a parameter
		all = append(all, r.Settings.String(), r.Figures.String())
	}
	for _, term := range r.Terms {
		all = append(all, assertions(store.Run{Result: term.Result}))
	}
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), ", ")
}

// method returns the one that computed a run, answering the run's question.
func (a auditor) method(r store.Run) (method coinbet.Method, err error) {
	if own := slices.IndexFunc(a.Methods, func(m coinbet.Method) bool { return m.Name == r.Method }); own >= 0 {
		method = a.Methods[own]
	} else if method, err = methods.Lookup(r.Method); err != nil {
		return method, unchecked{notice.Refuse("no-such-method", "this coinbet has no method %q; the run was saved by version %s",
			r.Method, r.Program)}
	}
	for _, question := range slices.Concat(a.Questions, methods.Questions(), []coinbet.Question{{}}) {
		if question.Name == r.Question {
			return method.Answering(question), nil
		}
	}
	return method, unchecked{notice.Refuse("no-such-question", "this coinbet has no question %q; "+
		"the run was saved by version %s", r.Question, r.Program)}
}

// Load returns a stored run with its losses: those of the archive or of Tables, or else those that its scenario draws.
func (o Options) Load(db *store.Store, id string) (store.Run, error) {
	r, err := db.Get(id)
	if err != nil {
		return r, err
	}
	return job{run: r, input: func() (sweep.Sample, error) { return (&suppliedTables{tables: o.Tables}).find(r) }}.loaded()
}

// loaded returns the job's run with its losses, if it has any.
func (j job) loaded() (r store.Run, err error) {
	if r = j.run; r.Losses != nil || r.Fingerprint == "" && r.Scenario == nil {
		return r, nil
	}
	found, err := j.input()
	if err == nil && regenerable(r) {
		err = fitsScenario(r, found)
	} else if err == nil && sampled(r) {
		err = fitsTrueMean(r, found)
	}
	if err == nil {
		r.Losses, err = found.Losses.Described(r.Description)
	}
	return r, err
}

// terms checks the runs that a run rests on, selected or not. It returns the terms with the losses that are at hand.
func (a auditor) terms(ctx context.Context, terms []coinbet.Term) ([]coinbet.Term, error) {
	terms = slices.Clone(terms)
	for i, term := range terms {
		r, err := a.db.Get(term.ID)
		j := job{run: r, input: sync.OnceValues(func() (sweep.Sample, error) { return a.supplied.find(r) })}
		if err == nil {
			err = a.run(ctx, j)
		}
		if err != nil {
			return nil, fmt.Errorf("it rests on the run %s: %w", term.ID, err)
		}
		if r, err = j.loaded(); err == nil {
			terms[i].Result.Losses = r.Losses
		}
	}
	return terms, nil
}

func (a auditor) run(ctx context.Context, j job) error {
	j.run.Result = j.run.AsComputed()
	method, err := a.method(j.run)
	if err == nil {
		j.run.Terms, err = a.terms(ctx, j.run.Terms)
	}
	if err != nil {
		return err
	}
	r, err := j.loaded()
	if isUnchecked(err) && r.Request.Posterior.Draws && !regenerable(r) {
		return a.onModels(ctx, method, r, err)
	} else if err != nil {
		return err
	}
	if err = a.check(ctx, method, r); err != nil && r.MethodVersion != method.Version {
		return unchecked{fmt.Errorf("it is from version %d of %s, and version %d does not confirm it (%w): "+
			"check it with coinbet %s", r.MethodVersion, method, method.Version, err, r.Program)}
	}
	return err
}

// onModels passes a run if a model of its shape does. With no such model it returns otherwise.
func (a auditor) onModels(ctx context.Context, method coinbet.Method, r store.Run, otherwise error) error {
	for _, model := range a.Models {
		if model.Draws == r.M && len(model.Data) == r.N {
			redrawn, err := model.Redrawn(ctx, method, r.Result)
			if err == nil {
				err = a.check(ctx, method, store.Run{Result: redrawn})
			}
			if err == nil {
				return nil
			}
			otherwise = fmt.Errorf("on the given model, %w", err)
		}
	}
	return otherwise
}
