package mc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Model is a posterior that can be sampled, with the data to judge its draws on.
// Its functions are called from several threads at once. The same seed gives the same draws at any thread count.
type Model struct {
	// Sampler draws one parameter vector θ from the posterior. All its randomness must come from rng.
	Sampler func(rng *rand.Rand) []float64
	// KL is the divergence of the sampler's distribution from a prior that has not seen Data.
	KL float64
	// Data holds one slice for each example.
	Data [][]float64
	// Loss sets losses[i] to the loss, in [0, 1], of θ on data[i].
	Loss func(theta []float64, data [][]float64, losses []float64)
	// Draws is how many times to sample or, with DrawEvery, how many passes to make over Data.
	Draws int
	// DrawEvery, if not 0, samples afresh for every so many examples, and hands Loss only those.
	// Joint and NestedKL then need far fewer passes. The other methods do not apply.
	DrawEvery int
}

const (
	maxKeptLosses  = 1 << 22 // above this, Bound takes the draws one at a time if the method can
	maxTableLosses = 1 << 30
	maxDraws       = 1 << 26
)

func (m Model) check() error {
	switch {
	case m.Sampler == nil || m.Loss == nil:
		return errors.New("a model needs a Sampler and a Loss")
	case len(m.Data) == 0:
		return errors.New("a model needs at least one example in Data")
	case m.Draws < 1 || m.Draws > maxDraws:
		return fmt.Errorf("a model's Draws is %d; it must lie between 1 and %d", m.Draws, maxDraws)
	case m.DrawEvery < 0 || m.DrawEvery > len(m.Data):
		return fmt.Errorf("a model's DrawEvery is %d; it must be 0, or lie between 1 and its %d examples",
			m.DrawEvery, len(m.Data))
	}
	return nil
}

// Losses returns the table with one column for each draw or, with DrawEvery, for each pass.
func (m Model) Losses(seed uint64) (*coinbet.Losses, error) {
	ctx, release := host.Attach(context.Background())
	defer release()
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.table(ctx, seed)
}

func (m Model) table(ctx context.Context, seed uint64) (*coinbet.Losses, error) {
	if n := len(m.Data); m.Draws > maxTableLosses/n {
		return nil, fmt.Errorf("%d examples × %d draws are too many losses for one table: "+
			"Model.Bound with mc.Joint or mc.Dual needs none", n, m.Draws)
	}
	return streamOf(coinbet.Claim{Input: m.streamed(seed)}).table(ctx, upTo(m.Draws))
}

// kept returns the input that holds all losses.
func (m Model) kept(ctx context.Context, seed uint64) (coinbet.Input, error) {
	losses, err := m.table(ctx, seed)
	if m.DrawEvery > 0 {
		return Passes(losses, m.DrawEvery), err
	}
	return losses.Input(), err
}

// streamed returns the input that computes the losses on demand.
func (m Model) streamed(seed uint64) coinbet.Input {
	in := coinbet.Input{Kind: modelDraws.Name, N: len(m.Data), M: m.Draws, Columns: m.draws(seed)}
	if m.DrawEvery > 0 {
		in.Kind, in.Columns, in.Settings = modelPasses.Name, m.passes(seed), everyFact(m.DrawEvery)
	}
	return in
}

// admit refuses a bad request before any draw is made, and reports whether the method can do without a table.
func (m Model) admit(method coinbet.Method, req coinbet.Request) (streams bool, err error) {
	if err := m.check(); err != nil {
		return false, err
	}
	if err = method.AppliesTo(m.streamed(req.Seed), req); err == nil || m.DrawEvery > 0 {
		return err == nil, err
	}
	return false, method.AppliesTo(coinbet.Input{Kind: coinbet.TableInput.Name, M: m.Draws}, req)
}

// Bound draws with the request's seed, and returns the method's interval. The model stands for the request's posterior.
//
// Above about four million losses, every method but Algorithm 1 takes the draws a few at a time and keeps no
// table. The result's Losses is then nil, and Model.Verify checks it.
func (m Model) Bound(method coinbet.Method, req coinbet.Request) (coinbet.Result, error) {
	start := time.Now()
	ctx, release := host.Attach(context.Background())
	defer release()
	if p := req.Posterior; p.Weights != nil || p.Prior != nil || p.Asserted && p.KL != m.KL {
		return coinbet.Result{}, errors.New("a model is its own posterior: set the model's KL, " +
			"and leave out the request's Posterior")
	}
	req.Posterior = coinbet.Draws(m.KL)
	streams, err := m.admit(method, req)
	in := m.streamed(req.Seed)
	if err == nil && (!streams || m.Draws <= maxKeptLosses/len(m.Data)) {
		in, err = m.kept(ctx, req.Seed)
	}
	if err != nil {
		return coinbet.Result{}, err
	}
	r, err := method.BoundInput(ctx, in, req)
	if err != nil {
		return r, err
	}
	r.Request.Seed, r.Elapsed = req.Seed, time.Since(start) // the draws used the seed, even if the method did not
	return r, nil
}

// Verify draws again with the result's seed, and checks the result against those losses as coinbet.Method.Verify does.
func (m Model) Verify(r coinbet.Result) error {
	ctx, release := host.Attach(context.Background())
	defer release()
	found := slices.IndexFunc(Methods(), func(method coinbet.Method) bool { return method.Name == r.Method })
	if found < 0 {
		return fmt.Errorf("%q is no method for a model's draws", r.Method)
	}
	r, err := m.Redrawn(ctx, Methods()[found], r)
	if err != nil {
		return err
	}
	return Methods()[found].Verify(ctx, r)
}

// Redrawn returns a result of this model with the draws of its seed as its input, so that its method can verify or replay it.
func (m Model) Redrawn(ctx context.Context, method coinbet.Method, r coinbet.Result) (coinbet.Result, error) {
	in := m.streamed(r.Request.Seed)
	if r.KL != m.KL || r.M != m.Draws || r.N != len(m.Data) || !maps.Equal(r.Settings, in.Settings) {
		return r, fmt.Errorf("a result of %s with KL = %v, %d × %d losses and the settings %q is not this model's",
			r.Method, r.KL, r.N, r.M, r.Settings)
	}
	streams, err := m.admit(method, r.Request)
	if err == nil && !streams {
		in, err = m.kept(ctx, r.Request.Seed)
	}
	r.Input = in
	return r, err
}
