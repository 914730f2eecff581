package mc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/proof"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Bound draws with the request's seed, and returns the method's interval. The model stands for the request's posterior.
//
// Above about four million losses, Dual, NestedKL and Algorithm2 take the draws one at a time and keep no
// table. The result's Losses is then nil, and Model.Verify checks it.
func (m Model) Bound(method coinbet.Method, req coinbet.Request) (coinbet.Result, error) {
	return m.BoundContext(context.Background(), method, req)
}

// BoundContext is Bound with a context that can end it.
func (m Model) BoundContext(ctx context.Context, method coinbet.Method, req coinbet.Request) (coinbet.Result, error) {
	start := time.Now()
	ctx, cancel := host.Interruptible(ctx)
	defer cancel()
	if p := req.Posterior; p.Weights != nil || p.Prior != nil || p.Asserted && p.KL != m.KL {
		return coinbet.Result{}, errors.New("a model is its own posterior: set the model's KL, and leave out the request's Posterior")
	}
	req.Posterior = coinbet.Draws(m.KL)
	if err := m.admit(method, req); err != nil {
		return coinbet.Result{}, err
	}
	bound := m.boundTable
	if m.Draws > maxKeptLosses/len(m.Data) && streams(method) {
		bound = m.boundStream
	}
	r, err := bound(ctx, method, req)
	r.Elapsed = time.Since(start)
	return r, err
}

// admit refuses a bad request before any draw is made.
func (m Model) admit(method coinbet.Method, req coinbet.Request) error {
	one, err := coinbet.FromColumns([]float64{0})
	if err = errors.Join(err, m.check()); err != nil {
		return err
	}
	return method.Applies(one, req)
}

func streams(method coinbet.Method) bool {
	return slices.Contains([]string{Dual.Name, NestedKL.Name, Algorithm2.Name, Algorithm2AsPrinted.Name}, method.Name)
}

func (m Model) boundTable(ctx context.Context, method coinbet.Method, req coinbet.Request) (coinbet.Result, error) {
	losses, err := m.table(ctx, req.Seed, everyDraw(m.Draws))
	if err != nil {
		return coinbet.Result{}, err
	}
	return method.BoundContext(ctx, losses, req)
}

func (m Model) boundStream(ctx context.Context, method coinbet.Method, req coinbet.Request) (r coinbet.Result, err error) {
	visit := func(int, []float64, *dual.Table) error { return nil }
	if method.Name == Dual.Name {
		p, eta, err := m.runPilot(ctx, req)
		if err != nil {
			return r, err
		}
		var bets [2]dual.Bet
		for side := range bets {
			bets[side] = dual.Bet{Gamma: make([]float64, m.Draws), T: make([]float64, m.Draws)}
		}
		visit = func(j int, _ []float64, column *dual.Table) error {
			own, err := dual.SolveBets(ctx, column, eta)
			for side, bet := range own {
				copy(bets[side].Gamma[j:], bet.Gamma)
				copy(bets[side].T[j:], bet.T)
			}
			return err
		}
		method.Compute = func(ctx context.Context, r *coinbet.Result) error { return p.conclude(ctx, r, eta, bets) }
	}
	means, err := m.stream(ctx, req.Seed, visit)
	if err != nil {
		return r, err
	}
	if r, err = method.BoundContext(ctx, means, req); err == nil {
		r.Losses, r.Fingerprint = nil, means.Hash()
	}
	return r, err
}

func (m Model) runPilot(ctx context.Context, req coinbet.Request) (p plan, eta [2]float64, err error) {
	if req.Side == "" {
		req.Side = coinbet.Both
	}
	if p, err = newPlan(req, len(m.Data), m.Draws); err != nil {
		return p, eta, err
	}
	losses, err := m.table(ctx, req.Seed, p.Pilot)
	if bad, ok := errors.AsType[*coinbet.LossError](err); ok {
		bad.Column = p.Pilot[bad.Column-1] + 1
	}
	if err != nil {
		return p, eta, err
	}
	pilot, err := tableOf(losses, nil)
	if err == nil {
		eta, err = p.chooseEta(ctx, pilot)
	}
	return p, eta, err
}

// stream visits each draw's checked losses. It returns a stand-in for the table, whose columns are constant at their means.
func (m Model) stream(ctx context.Context, seed uint64, visit func(j int, losses []float64, column *dual.Table) error) (*coinbet.Losses, error) {
	means := make([][]coinbet.Count, m.Draws)
	err := m.evaluate(ctx, seed, everyDraw(m.Draws), func(j int, losses []float64) error {
		column := dual.FromMatrix(losses, 1)
		if !column.Valid() {
			i := slices.IndexFunc(losses, func(x float64) bool { return !(x >= 0 && x <= 1) })
			return &coinbet.LossError{Row: i + 1, Column: j + 1, Value: losses[i]}
		}
		means[j] = []coinbet.Count{{Loss: column.Columns[0].Mean, Count: len(losses)}}
		return visit(j, losses, column)
	})
	if err != nil {
		return nil, err
	}
	return coinbet.FromCounts(means...)
}

// Verify draws again with the result's seed, and checks the result against those losses as coinbet.Method.Verify does.
func (m Model) Verify(r coinbet.Result) (err error) {
	ctx, cancel := host.Interruptible(context.Background())
	defer cancel()
	found := slices.IndexFunc(Methods(), func(method coinbet.Method) bool { return method.Name == r.Method })
	if found < 0 || r.KL != m.KL || r.M != m.Draws {
		return fmt.Errorf("a result of %s with KL = %v and %d draws is not this model's", r.Method, r.KL, r.M)
	}
	method := Methods()[found]
	if err := m.admit(method, r.Request); err != nil {
		return err
	}
	if !streams(method) {
		r.Losses, err = m.table(ctx, r.Request.Seed, everyDraw(m.Draws))
	} else {
		var gains [2][]float64
		r.Losses, gains, err = m.streamGains(ctx, r)
		if method.Name == Dual.Name {
			method.Check = func(_ context.Context, r *coinbet.Result) error {
				return checkDual(r, func(side int, _ *coinbet.Certificate) ([]float64, error) { return gains[side], nil })
			}
		}
	}
	if err != nil {
		return err
	}
	return method.Verify(ctx, r)
}

// streamGains is stream, with the bounds on γ that r's certificates prove.
func (m Model) streamGains(ctx context.Context, r coinbet.Result) (means *coinbet.Losses, gains [2][]float64, err error) {
	var logs [2]*proof.Logs
	certificates := [2]*coinbet.Certificate{vec.Lower: r.LowerCertificate, vec.Upper: r.UpperCertificate}
	for side, c := range certificates {
		if c == nil {
			continue
		}
		if logs[side], err = proof.New(side == vec.Upper, c.T, m.Draws); err != nil {
			return nil, gains, err
		}
		gains[side] = make([]float64, m.Draws)
	}
	means, err = m.stream(ctx, r.Request.Seed, func(j int, losses []float64, _ *dual.Table) error {
		for side, c := range certificates {
			if c == nil {
				continue
			}
			for _, x := range losses {
				logs[side].Add(j, x, 1)
			}
			gains[side][j] = logs[side].Gain(j, float64(len(losses)), c.Eta)
		}
		return nil
	})
	return means, gains, err
}
