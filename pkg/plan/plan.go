// Package plan forecasts how many examples a goal needs, if new rows are drawn as a pilot's were.
//
// A plan is the smallest n from which on the goal is met with the asked probability, the power. It is a forecast, and no
// bound: the pilot is itself a sample, and its error is not counted.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Goal is what a study is to show. Give exactly one of its first five fields.
type Goal struct {
	// Upper asks for an upper end of at most this, and Lower for a lower end of at least this.
	Upper, Lower *float64
	// Width asks for an interval no wider than this.
	Width *float64
	// Verdict asks that a pilot's two models be told apart, and NoWorseThan that the second pass that gate.
	Verdict     bool
	NoWorseThan *float64

	// Power is the probability with which the goal is to be met. It is 0.8 if left out.
	Power float64
	// Method is the one that the study will use. If left out it is classic.Gaffke or, for a posterior, coinbet.Mixture.
	Method coinbet.Method
}

// A Plan is the number of examples for a goal.
type Plan struct {
	// N is 0 if the goal cannot be reached, and Reason then says why.
	N      int
	Reason string
	// Goal says what was planned for in words. Method, Side and Delta are what the study must use.
	Goal, Method string
	Side         coinbet.Side
	Delta, Power float64

	study *study
}

// mostExamples is where the search gives up.
const mostExamples = 1 << 40

// Examples returns the plan for a goal. The pilot is a table, or a coinbet.Summary whose n is ignored: its losses are
// taken for 0 or 1, which is their worst case. The request is the one that the study will make, and its seed drives the
// resampling. A goal for one end has that end as its side, unless the request gives another.
func Examples(ctx context.Context, pilot coinbet.Input, req coinbet.Request, goal Goal) (Plan, error) {
	ctx, release := host.Attach(ctx)
	defer release()
	goal.Power = cmp.Or(goal.Power, 0.8)
	if !(goal.Power >= 0.01 && goal.Power <= 0.99) {
		return Plan{}, notice.Refuse("bad-power", "%s is %v; it must lie between 0.01 and 0.99",
			notice.Option{Go: "Goal.Power", Flag: "power"}, goal.Power)
	}
	s, err := newStudy(ctx, pilot, req, goal)
	if err != nil {
		return Plan{}, err
	}
	p := Plan{
		Goal: s.words, Method: s.method.Name, Side: s.request.Side, Delta: s.request.Delta, Power: goal.Power,
		Reason: s.unreachable, study: s,
	}
	if p.Reason != "" {
		return p, nil
	}
	search := searchResampled
	if s.population.coin {
		search = s.searchSawtooth
	}
	if p.N, err = search(s.power, goal.Power); err == nil && p.N == 0 {
		p.Reason = fmt.Sprintf("it would take more than %d examples", mostExamples)
	}
	return p, err
}

// crossing returns an n that has the power, where n − n/precision has not. It returns 0 if no n up to the limit has.
func crossing(power func(int) (float64, error), wanted float64, precision int) (int, error) {
	below, above := 0, 0
	for n := 16; above == 0 || above-below > max(1, above/precision); {
		got, err := power(n)
		if err != nil {
			return 0, err
		}
		if got >= wanted {
			above = n
		} else if below = n; n >= mostExamples {
			return 0, nil
		}
		if n *= 4; above > 0 {
			n = (below + above) / 2
		}
	}
	return above, nil
}

// searchResampled asks for one standard error more than the power, so that the resamples' own error seldom makes n too small.
func searchResampled(power func(int) (float64, error), wanted float64) (int, error) {
	return crossing(power, wanted+math.Sqrt(wanted*(1-wanted)/resamples), 200)
}

// searchSawtooth goes on past a crossing. On 0/1 losses the power falls with n until one more error is allowed, and then
// jumps. Once it has held for two such teeth, it holds for good.
func (s *study) searchSawtooth(power func(int) (float64, error), wanted float64) (int, error) {
	from, err := crossing(power, wanted, 2000)
	if from == 0 || err != nil {
		return from, err
	}
	rate := max(min(s.population.mean, 1-s.population.mean), 1/float64(from))
	stride, teeth := max(1, from/2000), int(3/rate)
	for n := from; n < from+teeth; n += stride {
		got, err := power(n)
		if err != nil {
			return 0, err
		}
		if got < wanted {
			from = n + stride
		}
	}
	return from, nil
}

// Curve returns the power against n, up to twice the plan. report.Curve draws it.
func (p Plan) Curve(ctx context.Context) (coinbet.Curve, error) {
	if p.N == 0 {
		return coinbet.Curve{}, notice.Refuse("unreachable", "there is no power to draw: %s", cmp.Or(p.Reason, "the plan is empty"))
	}
	ctx, release := host.Attach(ctx)
	defer release()
	s := *p.study
	s.ctx = ctx // the plan's own context has ended
	c := coinbet.Curve{
		XLabel: "examples", YLabel: "probability of " + p.Goal, Name: "forecast", LimitName: "power", Limit: p.Power,
		ChosenName: fmt.Sprint("n = ", p.N),
	}
	const points = 40
	for i := 1; i <= points; i++ {
		n := (2*p.N*i + points - 1) / points
		if slices.Contains(c.X, float64(n)) {
			continue
		}
		power, err := s.power(n)
		if err != nil {
			return c, err
		}
		c.X, c.Y = append(c.X, float64(n)), append(c.Y, power)
	}
	c.Chosen = slices.Index(c.X, float64(p.N))
	return c, nil
}

// String gives the plan in words.
func (p Plan) String() string {
	if p.N == 0 {
		return fmt.Sprintf("No number of examples gives %s: %s.", p.Goal, p.Reason)
	}
	return fmt.Sprintf("From n = %d on, %s (side %s, δ = %v) gives %s with probability %v or more.\n"+
		"That is a forecast, and no bound: it takes new examples to be like the pilot's, and leaves out the pilot's own error.",
		p.N, p.Method, p.Side, p.Delta, p.Goal, p.Power)
}
