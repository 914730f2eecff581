package coinbet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Bound returns the coin-betting interval, which holds for all n and all posteriors at once.
func Bound(losses *Losses, req Request) (Result, error) { return CoinBetting.Bound(losses, req) }

// Bound returns the method's interval, or says why the method does not hold for this input.
func (m Method) Bound(losses *Losses, req Request) (Result, error) {
	return m.BoundContext(context.Background(), losses, req)
}

// BoundContext is Bound with a context that can end it.
func (m Method) BoundContext(ctx context.Context, losses *Losses, req Request) (Result, error) {
	start := time.Now()
	ctx, cancel := host.Interruptible(ctx)
	defer cancel()
	r, err := m.admitted(losses, req)
	if err != nil {
		return Result{}, err
	}
	if req.Running {
		r, err = m.runThrough(ctx, losses, req)
	} else {
		err = m.complete(ctx, &r)
	}
	if err != nil {
		return Result{}, err
	}
	r.Elapsed = time.Since(start)
	return r, nil
}

// admitted returns the result's inputs, checked, if the method holds for them.
func (m Method) admitted(losses *Losses, req Request) (Result, error) {
	if losses == nil || losses.table == nil {
		return Result{}, errors.New("there are no losses: build them with FromRows, FromColumns or FromCounts")
	}
	r, err := m.prepare(losses.m, losses.description, req)
	if err != nil {
		return Result{}, err
	}
	r.observe(losses)
	return r, m.admit(r)
}

// prepare checks a request for a table of the given columns.
func (m Method) prepare(columns int, d Description, req Request) (r Result, err error) {
	if m.Compute == nil {
		return r, errors.New("the method is empty: use one such as coinbet.CoinBetting")
	}
	if err := theorem.CheckDelta(req.Delta); err != nil {
		return r, err
	}
	switch req.Side {
	case "":
		req.Side = Both
	case Both, Upper, Lower:
	default:
		return r, fmt.Errorf("the side is %q; it must be both, upper or lower", req.Side)
	}
	r = Result{Method: m.Name, MethodVersion: m.Version, Guarantee: m.Guarantee, Description: d, M: columns, Delta: req.Delta, Upper: 1}
	req.Posterior, r.KL, err = req.Posterior.resolve(columns, d)
	r.Request = req
	r.Warnings = posteriorWarnings(r)
	return r, err
}

// observe fills in what the losses say, on the scale [0, 1].
func (r *Result) observe(losses *Losses) {
	r.Losses, r.N, r.LowerN, r.UpperN = losses, losses.n, losses.n, losses.n
	var sum exact.Sum
	low, high := 1.0, 0.0
	for j, w := range r.Weights() {
		c := losses.table.Columns[j]
		sum.Add(w * c.Mean)
		low, high = min(low, c.Min), max(high, c.Max)
	}
	r.Empirical = min(high, max(low, sum.Value()))
	r.Warnings = append(r.Warnings, rangeWarnings(r.Description.Range, low, high)...)
}

// complete computes the ends and puts them on the user's scale.
func (m Method) complete(ctx context.Context, r *Result) (err error) {
	if err := m.Compute(ctx, r); err != nil {
		return err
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
