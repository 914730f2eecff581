package plan_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/leaderboard"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var atFivePercent = coinbet.Request{Delta: 0.05}

func disagreeing(first, second int) *coinbet.Losses {
	return must(coinbet.FromRows(slices.Concat(slices.Repeat([][]float64{{1, 0}}, first), slices.Repeat([][]float64{{0, 1}}, second),
		slices.Repeat([][]float64{{0, 0}}, 1000-first-second))))
}

// The expected sizes are from binomial sums outside this program.
func TestPlansMeetTheReference(t *testing.T) {
	if p := must(plan.Examples(t.Context(), coinbet.Summary(0.08, 1), atFivePercent, plan.Goal{Upper: new(0.1)})); p.N != 1365 {
		t.Errorf("got %v, want 1365", p)
	}
	if p := must(plan.Examples(t.Context(), coinbet.Summary(0.92, 1), atFivePercent, plan.Goal{Lower: new(0.9)})); p.N != 1365 {
		t.Errorf("got %v, want 1365", p)
	}
	for _, pilot := range []*coinbet.Losses{disagreeing(30, 20), disagreeing(20, 30)} {
		if p := must(plan.Examples(t.Context(), pilot.Input(), atFivePercent, plan.Goal{Verdict: true})); math.Abs(float64(p.N)/4100-1) > 0.05 {
			t.Errorf("got %v, want about 4100", p)
		}
	}
}

func TestThePlannedSizeHasThePower(t *testing.T) {
	const trials = 300
	brier := datasets.BreastCancerBrier()
	one := must(brier.Alone(0))
	scores := must(disagreeing(20, 25).Described(coinbet.Description{HigherIsBetter: true}))
	uniform := coinbet.WithPrior(nil, coinbet.Uniform(4))
	four := must(coinbet.FromColumns(must(brier.Column(0)), must(brier.Column(1)), must(brier.Column(2)), must(brier.Column(3))))
	for name, c := range map[string]struct {
		pilot     *coinbet.Losses
		goal      plan.Goal
		posterior coinbet.Posterior
	}{
		"an upper end":   {pilot: one, goal: plan.Goal{Upper: new(one.Means()[0] + 0.015)}},
		"a width":        {pilot: one, goal: plan.Goal{Width: new(0.02), Power: 0.9}},
		"a coin's width": {pilot: must(datasets.BreastCancerErrors().Alone(0)), goal: plan.Goal{Width: new(0.04)}},
		"a posterior":    {four, plan.Goal{Upper: new(0.06), Method: coinbet.CoinBetting}, uniform},
		"a KL":           {one, plan.Goal{Upper: new(one.Means()[0] + 0.04), Power: 0.5}, coinbet.WithKL([]float64{1}, 10)},
		"a gate":         {pilot: scores, goal: plan.Goal{NoWorseThan: new(0.01)}},
	} {
		req := coinbet.Request{Delta: 0.05, Posterior: c.posterior}
		p := must(plan.Examples(t.Context(), c.pilot.Input(), req, c.goal))
		var pilot [][]float64
		must(0, c.pilot.Scan(func(rows []float64) error { pilot = slices.Collect(slices.Chunk(rows, c.pilot.M())); return nil }))
		rng, met, rows := rand.New(rand.NewPCG(1, 2)), 0.0, make([][]float64, p.N)
		for range trials {
			for i := range rows {
				rows[i] = pilot[rng.IntN(len(pilot))]
			}
			sample := must(must(coinbet.FromRows(rows)).Described(c.pilot.Description()))
			req.Side = p.Side
			if c.goal.NoWorseThan != nil {
				if must(leaderboard.Gate(sample, *c.goal.NoWorseThan, req)).Passed() {
					met++
				}
			} else if r := must(must(methods.Lookup(p.Method)).Bound(sample, req)); c.goal.Upper != nil && r.Upper <= *c.goal.Upper ||
				c.goal.Width != nil && r.Width() <= *c.goal.Width {
				met++
			}
		}
		slack := 3 * math.Sqrt(p.Power*(1-p.Power)/trials)
		if t.Logf("%s: n = %d, met %.3f for %v", name, p.N, met/trials, p.Power); math.Abs(met/trials-p.Power-0.01) > slack+0.01 {
			t.Errorf("%s: that is further than %.3f from the power", name, slack)
		}
	}
}

func TestAGoalThatNoSampleReaches(t *testing.T) {
	for _, c := range []struct {
		pilot coinbet.Input
		goal  plan.Goal
	}{
		{coinbet.Summary(0.1, 1), plan.Goal{Upper: new(0.1)}}, {disagreeing(20, 20).Input(), plan.Goal{Verdict: true}},
		{disagreeing(10, 30).Input(), plan.Goal{NoWorseThan: new(0.02)}}, {coinbet.Summary(0.5, 1), plan.Goal{Width: new(1e-9)}},
	} {
		if p := must(plan.Examples(t.Context(), c.pilot, atFivePercent, c.goal)); p.N != 0 || p.Reason == "" {
			t.Errorf("got %v", p)
		}
	}
	for code, goal := range map[string]plan.Goal{
		"one-goal": {}, "bad-goal": {Upper: new(10.0)}, "bad-power": {Upper: new(0.2), Power: 80}, "two-models": {Verdict: true},
	} {
		testenv.WantCode(t, code)(plan.Examples(t.Context(), coinbet.Summary(0.1, 1), atFivePercent, goal))
	}
	// 59 examples are the fewest with 0.95^n ≤ 0.05.
	if p := must(plan.Examples(t.Context(), coinbet.Summary(0, 1), atFivePercent, plan.Goal{Upper: new(0.05)})); p.N != 59 {
		t.Errorf("got %v, want 59", p)
	}
}
