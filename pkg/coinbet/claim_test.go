package coinbet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

func refuses(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("want an error with %q, got %v", part, err)
	}
}

func onSummary(m coinbet.Method, empirical float64, n int, req coinbet.Request) (coinbet.Result, error) {
	return m.BoundInput(context.Background(), coinbet.Summary(empirical, n), req)
}

// The three numbers of a table must never prove more than the table does.
func TestASummaryIsNoNarrowerThanAnyTableOfItsMean(t *testing.T) {
	forProblems(t, 60, func(p problem) error {
		for _, m := range tableMethods() {
			table, req := p.bound(m), p.req
			req.Posterior = coinbet.WithKL(nil, table.KL)
			summary, err := onSummary(m, table.Empirical, table.N, req)
			if m.Name == named("split-kl").Name {
				wantCode(t, err, "kind-not-accepted")
				continue
			}
			if err == nil {
				err = m.Verify(context.Background(), summary)
			}
			if err != nil || summary.Lower > table.Lower+1e-8 || summary.Upper < table.Upper-1e-8 {
				return fmt.Errorf("%s gives\n%v\nfor the table\n%v: %w", m, summary, table, err)
			}
		}
		return nil
	})
}

// At L = 0.1, n = 1000 and KL = 5 a constant column would give 0.111, where the three numbers justify 0.153.
func TestASummaryIsAZeroOneColumn(t *testing.T) {
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 5)}
	coin := must(coinbet.FromCounts([]coinbet.Count{{Loss: 0, Count: 900}, {Loss: 1, Count: 100}}))
	summary, table := must(onSummary(coinbet.CoinBetting, 0.1, 1000, req)), must(coinbet.Bound(coin, coinbet.Request{
		Delta: 0.05, Posterior: coinbet.WithKL([]float64{1}, 5)}))
	if err := sameEnds(summary, table.Lower, table.Upper, 1e-9); err != nil || math.Abs(summary.Upper-0.153) > 5e-4 {
		t.Error(summary, err)
	}
	// L·n = 100.4 lies between its neighbours.
	between, above := must(onSummary(coinbet.CoinBetting, 0.1004, 1000, req)), must(onSummary(coinbet.CoinBetting, 0.101,
		1000, req))
	if !(summary.Upper < between.Upper && between.Upper < above.Upper) {
		t.Error(summary, between, above)
	}
	between.Upper = summary.Upper
	refuses(t, coinbet.Verify(between), "lies inside")
}

func TestBadSummaries(t *testing.T) {
	good := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 1)}
	for _, c := range []struct {
		empirical float64
		n         int
		req       coinbet.Request
		want      string
	}{
		{12.5, 100, good, "must lie in"}, {math.NaN(), 100, good, "must lie in"}, {0.1, 0, good, "at least 1"},
		{0.1, 100, coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(1)}, "coinbet.DrawSummary"},
		{0.1, 100, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, []float64{1})}, "no columns"},
		{0.1, 100, coinbet.Request{Delta: 0.05, Running: true}, "no rows"},
	} {
		_, err := onSummary(coinbet.CoinBetting, c.empirical, c.n, c.req)
		refuses(t, err, c.want)
	}
}

func term(factor, lower, upper, delta float64, guarantee coinbet.Guarantee) coinbet.Term {
	return coinbet.Term{Factor: factor, Result: coinbet.Result{
		Method: "any", Guarantee: guarantee, Input: coinbet.Input{N: 10}, Delta: delta, Lower: lower, Upper: upper, Empirical: lower,
		Request: coinbet.Request{Side: coinbet.Both},
	}}
}

func TestCombine(t *testing.T) {
	a, b := term(0.5, 0.25, 0.5, 0.01, coinbet.Anytime), term(-2, 0.125, 0.375, 0.025, coinbet.FixedN)
	sum := must(coinbet.Combine("", a, b))
	// 0.5·0.25 − 2·0.375 and 0.5·0.5 − 2·0.125
	if err := sameEnds(sum, -0.625, 0, 1e-13); err != nil || sum.Lower > -0.625 || sum.Upper < 0 ||
		coinbet.Verify(sum) != nil {
		t.Error(sum, err, coinbet.Verify(sum))
	}
	if sum.Delta != 0.035 || sum.Guarantee != coinbet.FixedN || sum.Description.Range != (coinbet.Range{Low: -2, High: 0.5}) ||
		!strings.Contains(sum.String(), "weighted sum (0.5, -2)") {
		t.Errorf("%+v", sum)
	}
	if alone := must(coinbet.Combine("", a)); alone.Guarantee != coinbet.Anytime {
		t.Error(alone)
	}
	for _, forge := range []func(*coinbet.Result){
		func(r *coinbet.Result) { r.Upper -= 1e-6 },
		func(r *coinbet.Result) { r.Delta, r.Request.Delta = 0.03, 0.03 },
		func(r *coinbet.Result) { r.Guarantee = coinbet.Anytime },
		func(r *coinbet.Result) { r.Description.Range.High = 0.4 },
		func(r *coinbet.Result) { r.Terms, r.M = r.Terms[:1], 1 },
	} {
		forged := sum
		if forge(&forged); coinbet.Verify(forged) == nil {
			t.Errorf("a forgery passed: %v", forged)
		}
	}
	for want, bad := range map[string]coinbet.Term{
		"Bayesian":   term(1, 0, 1, 0.01, coinbet.Bayesian),
		"asymptotic": term(1, 0, 1, 0.01, coinbet.Asymptotic),
		"unchecked":  term(1, 0, 1, 0.01, coinbet.Unchecked),
		"sum to 1":   term(1, 0, 1, 0.99, coinbet.FixedN),
		"factor":     term(math.NaN(), 0, 1, 0.01, coinbet.FixedN),
		"no result":  {Factor: 1},
	} {
		_, err := coinbet.Combine("", a, bad)
		refuses(t, err, want)
	}
}

// Recursive PAC-Bayes on MNIST (Wu, Zhang, Chérief-Abdellatif and Seldin, 2024): six stages with γ = ½ sum to 0.1890.
func TestCombineSumsTheStagesOfARecursion(t *testing.T) {
	var stages []coinbet.Term
	for i, upper := range []float64{0.45417, 0.1531, 0.1116, 0.0938, 0.0806, 0.0876} {
		stage := term(math.Exp2(float64(i-5)), 0, upper, 0.035/6, coinbet.FixedN)
		stage.Result.Request.Side, stage.Result.N = coinbet.Upper, 60000-i
		stages = append(stages, stage)
	}
	sum := must(coinbet.Combine("π_T's loss", stages...))
	if math.Abs(sum.Upper-0.1890) > 1e-4 || sum.Delta != 0.035 || sum.Request.Side != coinbet.Upper || sum.N != 0 {
		t.Error(sum)
	}
}

func TestAMethodWithoutAFollowerRunsInASequence(t *testing.T) {
	losses := must(coinbet.FromColumns(slices.Repeat([]float64{0.1, 0.3, 0.2, 0.9}, 10)))
	req := coinbet.Request{Delta: 0.05, Running: true}
	want := must(coinbet.Bound(losses, req))

	renamed := coinbet.CoinBetting
	renamed.Name = "mine"
	if err := sameEnds(must(renamed.Bound(losses, req)), want.Lower, want.Upper, 0); err != nil {
		t.Error(err)
	}
	widened := renamed
	widened.Follow = nil
	widened.Compute = func(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
		p, err := coinbet.CoinBetting.Compute(ctx, c)
		p.Upper += 0.01 * float64(c.Losses.M())
		return p, err
	}
	if err := sameEnds(must(widened.Bound(losses, req)), want.Lower, want.Upper+0.01, 1e-9); err != nil {
		t.Error(err)
	}
}

func TestAMethodKeepsOnlyWhatItReads(t *testing.T) {
	losses := must(coinbet.FromColumns([]float64{0.1, 0.3}))
	req := coinbet.Request{Delta: 0.05, Seed: 7, Tuning: coinbet.Tuning{Pilot: 3}.With("margin", 0.5)}
	if got := must(coinbet.Bound(losses, req)).Request; got.Seed != 0 || !got.Tuning.IsZero() {
		t.Errorf("%+v", got)
	}
	var back coinbet.Tuning
	text := must(json.Marshal(req.Tuning))
	if err := json.Unmarshal(text, &back); err != nil || back.String() != "pilot=3 margin=0.5" || string(text) != `{"pilot":3,"margin":0.5}` {
		t.Error(string(text), back, err)
	}
}

func TestAProofThatForgetsItsUpperEndIsRefused(t *testing.T) {
	careless := coinbet.Method{Name: "careless", Guarantee: coinbet.FixedN,
		Compute: func(context.Context, coinbet.Claim) (coinbet.Proof, error) { return coinbet.Proof{}, nil }}
	_, err := careless.Bound(must(coinbet.FromColumns([]float64{0.5})), coinbet.Request{Delta: 0.05})
	refuses(t, err, "upper end 0")
}

func TestTheLimitsOfARange(t *testing.T) {
	for _, r := range []coinbet.Range{{High: 1e-320}, {Low: 1e308, High: 1.7e308}, {Low: -1.7e308},
		{Low: 1e-300, High: 2e-300}} {
		_, err := coinbet.FromScaled([][]float64{{r.Low}}, r.Low, r.High)
		refuses(t, err, "past the limits")
	}
	// At the limits, scaling by a power of two is exact, so the ends must lie outside the scaled ones of [0, 1].
	req, unit := coinbet.Request{Delta: 0.05}, [][]float64{{0.25}, {0.5}, {0.375}, {0.125}}
	plain := must(coinbet.Bound(must(coinbet.FromRows(slices.Repeat(unit, 50))), req))
	for _, width := range []float64{0x1p-963, 0x1p963} {
		var rows [][]float64
		for _, row := range slices.Repeat(unit, 50) {
			rows = append(rows, []float64{row[0] * width})
		}
		r := must(coinbet.Bound(must(coinbet.FromScaled(rows, 0, width)), req))
		if lower, upper := r.Lower/width, r.Upper/width; !(lower < plain.Lower && upper > plain.Upper &&
			upper < plain.Upper+1e-12) {
			t.Error(width, lower, upper, plain)
		}
	}
}
