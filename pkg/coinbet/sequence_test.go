package coinbet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// followsTheBatchSolver compares a sequence with Bound on every prefix that check picks.
func followsTheBatchSolver(method coinbet.Method, p problem, check func(n int) bool) error {
	losses := p.losses()
	s := must(coinbet.NewSequence(method, losses.M(), coinbet.Description{}, p.req))
	lowest, highest := 1.0, 0.0
	for i, row := range p.rows {
		if err := s.Add(row...); err != nil {
			return err
		}
		lower, upper := s.Latest()
		highest, lowest = max(highest, lower), min(lowest, upper)
		if from, to := s.Interval(); from != highest || to != lowest {
			return fmt.Errorf("n = %d: the intersection is [%v, %v], want [%v, %v]", i+1, from, to, highest, lowest)
		}
		if check(i + 1) {
			if err := sameEnds(must(method.Bound(must(losses.Head(i+1)), p.req)), lower, upper, 1e-9); err != nil {
				return fmt.Errorf("n = %d: %w", i+1, err)
			}
		}
	}
	r, err := s.Result()
	if err != nil && s.Empty() {
		return nil // at δ = 1 the intervals may well be disjoint
	}
	if r.Losses = losses; err != nil || r.Fingerprint != losses.Hash() {
		return fmt.Errorf("the fingerprint is %q: %w", r.Fingerprint, err)
	}
	return coinbet.Verify(r)
}

func TestSequenceFollowsTheBatchSolver(t *testing.T) {
	forProblems(t, 200, func(p problem) error {
		return followsTheBatchSolver(coinbet.CoinBetting, p, func(n int) bool { return n < 40 || n%97 == 0 })
	})
	for _, m := range []coinbet.Method{coinbet.KLVer, coinbet.RelaxedKL, coinbet.RelaxedBernstein, coinbet.RelaxedMcAllester} {
		forProblems(t, 20, func(p problem) error { return followsTheBatchSolver(m, p, func(n int) bool { return n%7 == 1 }) })
	}
}

func TestALongSequenceDoesNotDrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, kl := range []float64{0, 20_000} {
		p := problem{req: coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL([]float64{1}, kl)}}
		for range 200_000 {
			p.rows = append(p.rows, []float64{math.Pow(rng.Float64(), 8)})
		}
		if err := followsTheBatchSolver(coinbet.CoinBetting, p, func(n int) bool { return n%20_000 == 0 }); err != nil {
			t.Errorf("KL = %v: %v", kl, err)
		}
	}
}

func TestAShiftEmptiesTheIntersection(t *testing.T) {
	s := must(coinbet.NewSequence(coinbet.CoinBetting, 1, coinbet.Description{}, coinbet.Request{Delta: 0.05}))
	for i := range 400 {
		if err := s.Add(0.1 + 0.8*float64(min(1, i/100))); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := s.Result(); !s.Empty() || codeOf(err) != "empty-intersection" {
		t.Errorf("Empty is %v, and the error %v", s.Empty(), err)
	}
}

func TestARefusedRowChangesNothing(t *testing.T) {
	s := must(coinbet.NewSequence(coinbet.CoinBetting, 2, coinbet.Description{},
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(2), 0)}))
	wantError(t, s.Add(0.5, math.NaN()), "row 1, column 2")
	wantError(t, s.Add(0.5), "2 columns")
	if err := s.Add(0.5, 0.5); err != nil {
		t.Fatal(err)
	}
	if err := sameEnds(must(s.Result()), 0.0125, 0.9875, 1e-9); err != nil || s.N() != 1 {
		t.Error(s.N(), err)
	}
}
