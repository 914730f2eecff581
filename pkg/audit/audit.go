// Package audit checks an archive's runs, with nothing but the archive.
//
// Verify shows that each stored interval is valid for its stored inputs, and Replay that this
// program gives the same numbers. Neither can show that the rows are i.i.d., that the prior has
// not seen them, or that a KL which the user asserted is right.
package audit

import (
	"context"
	"errors"
	"fmt"
	"runtime"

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
}

// Verify checks each certificate against its losses by its formula, without the solver, and computes
// each closed form again. The error is nil only if every selected run was checked and passed.
func Verify(db *store.Store, options Options) (Report, error) {
	return audit(db, options, check{"verify", verifyOnTable, verifyOnModel})
}

// Replay computes each run afresh, and compares the figures within store.Tolerance.
// The error is nil only if every selected run was checked and passed.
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

func verifyOnModel(_ context.Context, _ coinbet.Method, r store.Run, model mc.Model) error {
	return model.Verify(r.Result)
}

func replayOnTable(ctx context.Context, method coinbet.Method, r store.Run) error {
	fresh, err := method.BoundContext(ctx, r.Losses, r.Request)
	if err != nil {
		return err
	}
	return agree(r.Result, fresh)
}

func replayOnModel(ctx context.Context, method coinbet.Method, r store.Run, model mc.Model) error {
	fresh, err := model.BoundContext(ctx, method, r.Request)
	if err != nil {
		return err
	}
	return agree(r.Result, fresh)
}

func agree(stored, fresh coinbet.Result) error {
	if stored.Guarantee != fresh.Guarantee {
		return fmt.Errorf("its guarantee is stored as %q, but is %q", stored.Guarantee, fresh.Guarantee)
	}
	if err := store.Compare(stored, fresh); err != nil {
		return fmt.Errorf("%w when computed afresh", err)
	}
	return nil
}

// unchecked is the reason why a run could be neither confirmed nor refuted.
type unchecked struct{ error }

func (c check) judge(ctx context.Context, j job, models []mc.Model) Finding {
	r := j.run
	finding := Finding{
		ID: r.ID, Experiment: r.Experiment, Method: r.Method, N: r.N, KL: r.KL,
		asserted: r.Request.Posterior.Asserted && !regenerable(r), // a scenario's KL is computed again
	}
	err := j.altered
	if err == nil {
		err = c.run(ctx, j, models)
	}
	if err != nil {
		finding.Reason = err.Error()
		_, finding.unchecked = errors.AsType[unchecked](err)
	}
	return finding
}

func (c check) run(ctx context.Context, j job, models []mc.Model) error {
	r := j.run
	method, err := methods.Lookup(r.Method)
	if err != nil {
		return unchecked{fmt.Errorf("this coinbet has no method %q; the run was saved by version %s", r.Method, r.Program)}
	}
	if r.Losses == nil {
		found, err := j.input()
		if _, missing := errors.AsType[unchecked](err); missing && r.Request.Posterior.Draws && !regenerable(r) {
			return c.onModels(ctx, method, r, models, err)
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
	if err = c.onTable(ctx, method, r); err != nil && r.MethodVersion != method.Version {
		return unchecked{fmt.Errorf("it is from version %d of %s, and version %d does not confirm it (%w): check it with coinbet %s", r.MethodVersion, method, method.Version, err, r.Program)}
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
