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
	// Methods holds methods of the caller's own, for the runs that they computed.
	Methods []coinbet.Method
}

// Verify checks each certificate against its losses by its formula, without the solver, and computes
// each closed form again. The error is nil only if every selected run was checked and passed,
// or is a recorded figure.
func Verify(db *store.Store, options Options) (Report, error) {
	return audit(db, options, check{"verify", verifyOnTable, verifyOnModel})
}

// Replay computes each run afresh, and compares the figures within store.Tolerance.
// The error is as that of Verify.
func Replay(db *store.Store, options Options) (Report, error) {
	return audit(db, options, check{"replay", replayOnTable, replayOnModel})
}

// A check returns why a run fails. On a table, the run holds its losses.
type check struct {
	name    string
	onTable func(context.Context, coinbet.Method, store.Run) error
	onModel func(context.Context, coinbet.Method, store.Run, mc.Model) error
}

// redrawn is how far, as a fraction of the range, a proven end may move when another kind of processor
// regenerates the losses: its exp and log may differ in the last bit.
const redrawn = 1e-12

func verifyOnTable(ctx context.Context, method coinbet.Method, r store.Run) error {
	if regenerable(r) && r.Platform != runtime.GOOS+"/"+runtime.GOARCH {
		low, high := r.Description.Range.Ends()
		r.Lower, r.Upper = r.Lower-redrawn*(high-low), r.Upper+redrawn*(high-low)
	}
	return method.Verify(ctx, r.Result)
}

func verifyOnModel(ctx context.Context, method coinbet.Method, r store.Run, model mc.Model) error {
	redrawn, err := model.Redrawn(ctx, method, r.Result)
	if err != nil {
		return err
	}
	return method.Verify(ctx, redrawn)
}

func replayOnTable(ctx context.Context, method coinbet.Method, r store.Run) error {
	fresh, err := method.Replay(ctx, r.Result)
	if err != nil {
		return err
	}
	return agree(r, fresh)
}

func replayOnModel(ctx context.Context, method coinbet.Method, r store.Run, model mc.Model) error {
	fresh, err := model.Redrawn(ctx, method, r.Result)
	if err == nil {
		fresh, err = method.Replay(ctx, fresh)
	}
	if err != nil {
		return err
	}
	return agree(r, fresh)
}

func agree(stored store.Run, fresh coinbet.Result) error {
	if stored.Guarantee != fresh.Guarantee {
		return fmt.Errorf("its guarantee is stored as %q, but is %q", stored.Guarantee, fresh.Guarantee)
	}
	if err := stored.Compare(fresh); err != nil {
		return fmt.Errorf("%w when computed afresh", err)
	}
	return nil
}

// unchecked is the reason why a run could be neither confirmed nor refuted.
type unchecked struct{ error }

// An auditor applies one check to the runs of one archive.
type auditor struct {
	check
	Options
	db       *store.Store
	supplied *suppliedTables
}

func (a auditor) judge(ctx context.Context, j job) Finding {
	r := j.run
	finding := Finding{ID: r.ID, Experiment: r.Experiment, Method: r.Method, N: r.N, KL: r.KL, asserted: assertions(r)}
	err := j.altered
	if finding.recorded = err == nil && r.Guarantee == coinbet.Unchecked; finding.recorded {
		finding.Reason = "computed elsewhere: " + r.Settings.String()
	} else if err == nil {
		err = a.run(ctx, j)
	}
	if err != nil {
		finding.Reason = err.Error()
		_, finding.unchecked = errors.AsType[unchecked](err)
	}
	return finding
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
	all = append(all, r.Settings.String(), r.Figures.String())
	for _, term := range r.Terms {
		all = append(all, assertions(store.Run{Result: term.Result}))
	}
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), ", ")
}

func (a auditor) method(r store.Run) (coinbet.Method, error) {
	if own := slices.IndexFunc(a.Methods, func(m coinbet.Method) bool { return m.Name == r.Method }); own >= 0 {
		return a.Methods[own], nil
	}
	method, err := methods.Lookup(r.Method)
	if err != nil {
		err = unchecked{fmt.Errorf("this coinbet has no method %q; the run was saved by version %s", r.Method, r.Program)}
	}
	return method, err
}

// terms checks the runs that a run rests on, selected or not.
func (a auditor) terms(ctx context.Context, terms []coinbet.Term) error {
	for _, term := range terms {
		r, err := a.db.Get(term.ID)
		if err == nil {
			err = a.run(ctx, job{run: r, input: func() (sweep.Sample, error) { return a.supplied.find(r) }})
		}
		if err != nil {
			return fmt.Errorf("it rests on the run %s: %w", term.ID, err)
		}
	}
	return nil
}

func (a auditor) run(ctx context.Context, j job) error {
	r := j.run
	method, err := a.method(r)
	if err == nil {
		err = a.terms(ctx, r.Terms)
	}
	if err != nil {
		return err
	}
	if r.Losses == nil && (r.Fingerprint != "" || r.Scenario != nil) {
		found, err := j.input()
		if _, missing := errors.AsType[unchecked](err); missing && r.Request.Posterior.Draws && !regenerable(r) {
			return a.onModels(ctx, method, r, a.Models, err)
		}
		if err == nil && regenerable(r) {
			err = fitsScenario(r, found)
		} else if err == nil && sampled(r) {
			err = fitsTrueMean(r, found)
		}
		if err == nil {
			r.Losses, err = found.Losses.Described(r.Description)
		}
		if err != nil {
			return err
		}
	}
	if err = a.onTable(ctx, method, r); err != nil && r.MethodVersion != method.Version {
		return unchecked{fmt.Errorf("it is from version %d of %s, and version %d does not confirm it (%w): "+
			"check it with coinbet %s", r.MethodVersion, method, method.Version, err, r.Program)}
	}
	return err
}

// onModels passes a run if a model of its shape does. With no such model it returns otherwise.
func (c check) onModels(ctx context.Context, method coinbet.Method, r store.Run, models []mc.Model, otherwise error) error {
	for _, model := range models {
		if model.Draws == r.M && len(model.Data) == r.N {
			err := c.onModel(ctx, method, r, model)
			if err == nil {
				return nil
			}
			otherwise = fmt.Errorf("on the given model, %w", err)
		}
	}
	return otherwise
}
