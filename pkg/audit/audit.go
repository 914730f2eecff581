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

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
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

func (a auditor) judge(ctx context.Context, r store.Run, altered error, find finder) finding {
	f := finding{ID: r.ID, Experiment: r.Experiment, Method: r.Method, N: r.N, Err: altered}
	if f.recorded = f.Err == nil && r.Guarantee == coinbet.Unchecked; f.recorded {
		f.Reason = "computed elsewhere: " + r.Settings.String()
		return f
	}
	if f.Err == nil {
		_, f.Err = a.run(ctx, r, find)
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
	return withLosses(r, (&suppliedTables{tables: o.Tables}).finder(r))
}

// withLosses returns the run with its losses, if it has any.
func withLosses(r store.Run, find finder) (store.Run, error) {
	if r.Losses != nil || r.Fingerprint == "" && r.Scenario == nil {
		return r, nil
	}
	found, err := find()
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

// run checks a run and those that it rests on, selected or not. It returns the run's losses, if they are at hand.
func (a auditor) run(ctx context.Context, r store.Run, find finder) (*coinbet.Losses, error) {
	r.Result = r.AsComputed()
	method, err := a.method(r)
	if err != nil {
		return nil, err
	}
	r.Terms = slices.Clone(r.Terms)
	for i, term := range r.Terms {
		stored, err := a.db.Get(term.ID)
		if err == nil {
			r.Terms[i].Result.Losses, err = a.run(ctx, stored, a.supplied.finder(stored))
		}
		if err != nil {
			return nil, fmt.Errorf("it rests on the run %s: %w", term.ID, err)
		}
	}
	if r, err = withLosses(r, find); isUnchecked(err) && r.Request.Posterior.Draws && !regenerable(r) {
		return nil, a.onModels(ctx, method, r, err)
	} else if err != nil {
		return nil, err
	}
	if err = a.check(ctx, method, r); err != nil && r.MethodVersion != method.Version {
		err = unchecked{fmt.Errorf("it is from version %d of %s, and version %d does not confirm it (%w): "+
			"check it with coinbet %s", r.MethodVersion, method, method.Version, err, r.Program)}
	}
	return r.Losses, err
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
