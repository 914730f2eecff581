package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Bound returns the coin-betting interval, which holds for all n and all posteriors at once.
func Bound(losses *Losses, req Request) (Result, error) { return CoinBetting.Bound(losses, req) }

// Bound returns the method's interval, or says why the method does not hold for this input.
func (m Method) Bound(losses *Losses, req Request) (Result, error) {
	return m.BoundInput(context.Background(), losses.Input(), req)
}

// BoundContext is Bound with a context that can end it.
func (m Method) BoundContext(ctx context.Context, losses *Losses, req Request) (Result, error) {
	return m.BoundInput(ctx, losses.Input(), req)
}

// BoundInput is BoundContext for an input of any kind that the method accepts.
func (m Method) BoundInput(ctx context.Context, in Input, req Request) (Result, error) {
	start := time.Now()
	ctx, release := host.Attach(ctx)
	defer release()
	if in.Kind == "" && in.Losses == nil {
		return Result{}, errNoLosses
	}
	r, err := m.admitted(in, req)
	if err != nil {
		return Result{}, err
	}
	if req.Running {
		r, err = m.runThrough(ctx, in.Losses, req)
	} else {
		err = r.complete(ctx, m.Compute)
	}
	if err != nil {
		return Result{}, err
	}
	r.Elapsed = time.Since(start)
	return r, nil
}

// admitted returns a result with its inputs checked and filled in, on the scale [0, 1], if the method holds for them.
func (m Method) admitted(in Input, req Request) (r Result, err error) {
	if in, err = in.checked(); err != nil {
		return r, err
	}
	if m.Compute == nil {
		return r, errors.New("the method is empty: use one such as coinbet.CoinBetting")
	}
	kind, accepted := m.kind(in.Kind)
	if !accepted {
		return r, fmt.Errorf("%s does not hold on %s", m, kindWords(in.Kind))
	}
	if req, err = m.checkedRequest(req, kind); err != nil {
		return r, err
	}
	r = Result{
		Method: m.Name, MethodVersion: m.Version, Guarantee: m.Guarantee, Delta: req.Delta, Upper: 1,
		Kind: in.Kind, N: in.N, LowerN: in.N, UpperN: in.N, M: in.M, Description: in.Description,
		Losses: in.Losses, columns: in.Columns, Fingerprint: in.Fingerprint,
		Settings: in.Settings, Figures: in.Figures, Terms: in.Terms,
	}
	if req.Posterior, r.KL, err = req.Posterior.resolve(in); err != nil {
		return r, err
	}
	r.Request = req
	r.Warnings = append(deltaWarnings(r.Delta), posteriorWarnings(r)...)
	if kind.Inspect != nil {
		if r.Empirical, err = kind.Inspect(in); err != nil {
			return r, err
		}
	}
	if in.Losses != nil {
		r.observe(in.Losses.table.Columns, kind.Inspect == nil)
	}
	return r, m.admit(r)
}

// checkedRequest checks all but the posterior, and fills in what was left out.
func (m Method) checkedRequest(req Request, kind Kind) (Request, error) {
	if err := errors.Join(theorem.CheckDelta(req.Delta), m.checkOptions(req.Tuning)); err != nil {
		return req, err
	}
	switch req.Side {
	case "":
		req.Side = Both
	case Both, Upper, Lower:
	default:
		return req, fmt.Errorf("the side is %q; it must be both, upper or lower", req.Side)
	}
	req.Posterior.Draws = req.Posterior.Draws || kind.Draws
	return m.Reads(req), nil
}

// observe warns of a range that the columns just reach. If they are the hypotheses, it also sets the empirical loss.
func (r *Result) observe(columns []dual.Column, hypotheses bool) {
	low, high := 1.0, 0.0
	for _, c := range columns {
		low, high = min(low, c.Min), max(high, c.Max)
	}
	if r.Description.Target == (Target{}) { // another target's range follows from that of the losses
		r.Warnings = append(r.Warnings, rangeWarnings(r.Description.Range, low, high)...)
	}
	if hypotheses {
		var sum exact.Sum
		for j, w := range r.Weights() {
			sum.Add(w * columns[j].Mean)
		}
		r.Empirical = min(high, max(low, sum.Value()))
	}
}

// complete finds the ends by a method's Compute or Check, and puts them on the user's scale.
func (r *Result) complete(ctx context.Context, find func(context.Context, *Result) error) (err error) {
	if err := find(ctx, r); err != nil {
		return err
	}
	r.columns = nil
	if math.IsNaN(r.Empirical) {
		return fmt.Errorf("%s found no empirical loss", r.Method)
	}
	r.Empirical = r.Description.Range.at(r.Empirical, 0)
	r.Lower, r.Upper, err = r.reported(r.Lower, r.Upper)
	return err
}

// reported clips ends to [0, 1], opens a side that was not asked for, and maps them to the user's scale.
func (r *Result) reported(lower, upper float64) (float64, float64, error) {
	if r.Request.Side == Upper {
		lower = 0
	}
	if r.Request.Side == Lower {
		upper = 1
	}
	lower, upper = min(1, max(0, lower)), max(0, min(1, upper))
	if !(lower <= upper) {
		return 0, 0, fmt.Errorf("%s gave [%v, %v], which is no interval", r.Method, lower, upper)
	}
	return r.Description.Range.at(lower, -1), r.Description.Range.at(upper, 1), nil
}
