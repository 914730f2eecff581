package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/binomial"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A study is a goal on a population, with the method and the request that will judge it.
type study struct {
	ctx         context.Context
	method      coinbet.Method
	request     coinbet.Request
	description coinbet.Description
	population  population

	// The goal is that the interval be no wider than width, or else that the end of one side lie past value.
	width, value float64
	end          coinbet.Side

	words, unreachable string
}

func newStudy(ctx context.Context, pilot coinbet.Input, req coinbet.Request, goal Goal) (s *study, err error) {
	given := []bool{goal.Upper != nil, goal.Lower != nil, goal.Width != nil, goal.Verdict, goal.NoWorseThan != nil}
	if first := slices.Index(given, true); first < 0 || slices.Contains(given[first+1:], true) {
		named := func(field, flag string) notice.Option { return notice.Option{Go: "Goal." + field, Flag: flag} }
		return nil, notice.Refuse("one-goal", "a plan needs one goal: %s, %s, %s, %s or %s", named("Upper", "upper"),
			named("Lower", "lower"), named("Width", "width"), named("Verdict", "verdict"), named("NoWorseThan", "no-worse-than"))
	}
	if _, high := pilot.Description.Range.Ends(); math.IsInf(high, 1) {
		return nil, notice.Refuse("unbounded", "a plan is for a mean, which needs an upper limit on the losses (%s)",
			notice.Option{Go: "Description.Range", Flag: "range"})
	}
	s = &study{ctx: ctx, method: goal.Method, request: req, description: pilot.Description}
	var higher bool
	if goal.Verdict || goal.NoWorseThan != nil {
		if higher, err = pilot.Description.Higher(); err != nil && !goal.Verdict {
			return nil, err
		}
		if pilot, err = differenceOf(pilot); err != nil {
			return nil, err
		}
		s.description = pilot.Description
	}
	if s.population, err = s.populationOf(pilot); err != nil {
		return nil, err
	}
	if s.method.Compute == nil {
		if s.method = classic.Gaffke; req.Posterior.KL > 0 || pilot.M > 1 {
			s.method = coinbet.Mixture
		}
	}
	low, high := s.description.Range.Ends()
	s.setGoal(goal, higher, s.description.Range.Loss(s.population.mean))
	if s.width == 0 && !(low < s.value && s.value < high) || goal.Width != nil && !(s.width > 0 && s.width < high-low) ||
		goal.NoWorseThan != nil && !(*goal.NoWorseThan >= 0) {
		return nil, notice.Refuse("bad-goal", "%s is no goal on the range [%v, %v]: write 5%% as 0.05", s.words, low, high)
	}
	if s.request.Side != coinbet.Both && s.request.Side != s.end {
		return nil, notice.Refuse("wrong-side", "the side %s cannot give %s", s.request.Side, s.words)
	}
	in, err := s.input(s.population.typical(1000))
	if err != nil {
		return nil, err
	}
	s.request.KnownRange = true // the study's own rows will be judged
	return s, s.method.AppliesTo(in, s.request)
}

func differenceOf(pilot coinbet.Input) (coinbet.Input, error) {
	if !pilot.InRows() || pilot.M != 2 {
		return pilot, notice.Refuse("two-models", "a plan for a comparison needs a pilot of two models: pick them with %s",
			notice.Option{Go: "Losses.Select", Flag: "columns"})
	}
	losses, err := pilot.Losses.Described(pilot.Description)
	if err == nil {
		losses, err = losses.Difference(0, 1)
	}
	if err != nil || pilot.Description.Groups != nil {
		return pilot, cmp.Or(err, errUnplannable)
	}
	return losses.Input(), nil
}

// setGoal takes the population's mean on the user's scale.
func (s *study) setGoal(goal Goal, higher bool, mean float64) {
	side := coinbet.Both
	switch {
	case goal.Width != nil:
		s.width, s.words = *goal.Width, fmt.Sprint("a width of at most ", *goal.Width)
	case goal.Upper != nil:
		s.end, s.value, s.words = coinbet.Upper, *goal.Upper, fmt.Sprint("an upper end of at most ", *goal.Upper)
		side = s.end
	case goal.Lower != nil:
		s.end, s.value, s.words = coinbet.Lower, *goal.Lower, fmt.Sprint("a lower end of at least ", *goal.Lower)
		side = s.end
	case goal.Verdict:
		if s.end, s.words = coinbet.Upper, "a verdict"; mean > 0 {
			s.end = coinbet.Lower
		}
	default:
		s.end, s.value, s.words = coinbet.Upper, *goal.NoWorseThan, fmt.Sprint("a pass at the margin ", *goal.NoWorseThan)
		if higher {
			s.end, s.value = coinbet.Lower, -s.value
		}
		side = s.end
	}
	s.request.Side = cmp.Or(s.request.Side, side)
	rounding := 1e-12 * s.description.Range.Size(0)
	if s.end == coinbet.Upper && mean >= s.value-rounding || s.end == coinbet.Lower && mean <= s.value+rounding {
		s.unreachable = fmt.Sprintf("the pilot's own %s is %.6g", cmp.Or(s.description.Target.Name, "mean"), mean)
	}
}

func (s *study) input(counts []int) (coinbet.Input, error) {
	losses, err := coinbet.FromCounts(s.population.columns(counts)...)
	in := losses.Input()
	in.Description = s.description
	return in, err
}

// meets reports whether a sample, given by its count in each of the population's bins, meets the goal.
func (s *study) meets(counts []int) (bool, error) {
	in, err := s.input(counts)
	if err = cmp.Or(err, s.ctx.Err()); err != nil {
		return false, err
	}
	if s.width > 0 {
		r, err := s.method.Replay(s.ctx, coinbet.Result{Input: in, Request: s.request})
		return r.Width() <= s.width, err
	}
	side, err := s.method.Test(s.ctx, in, s.request, s.value)
	return side == s.end, err
}

// power returns the probability that n examples meet the goal.
func (s *study) power(n int) (float64, error) {
	if s.population.coin {
		return s.coinPower(n)
	}
	return s.resampledPower(n)
}

// coinPower is a binomial sum. The samples that meet the goal are those with few ones, with few zeros, or for a width both.
func (s *study) coinPower(n int) (power float64, err error) {
	for ones, chance := range [2]float64{1 - s.population.mean, s.population.mean} {
		most := n + 1
		if s.width > 0 { // an interval is widest near the middle
			most = (n + 1 + ones) / 2
		} else if (s.end == coinbet.Upper) != (ones == 1) {
			continue
		}
		failing := sort.Search(most, func(rare int) bool {
			counts := []int{rare, rare}
			counts[1-ones] = n - rare
			met, meetsErr := s.meets(counts)
			err = cmp.Or(err, meetsErr)
			return !met
		})
		power += binomial.AtMost(failing-1, n, chance)
	}
	return min(1, power), err
}

// resamples gives the power a standard error of 0.006 at most.
const resamples = 6400

// resampledPower draws many samples, and has the method judge few. They are sorted by how well a normal approximation
// says they do, and a stretch between two that agree is taken to agree with them.
func (s *study) resampledPower(n int) (float64, error) {
	type resample struct {
		counts []int
		merit  float64
	}
	drawn, value := make([]resample, resamples), s.description.Range.Unit(s.value)
	const chunk = resamples / 16
	parallel.For(resamples/chunk, func(part int) {
		stream := newStream(s.request.Seed, part)
		for i := part * chunk; i < (part+1)*chunk; i++ {
			counts := s.population.draw(stream, n)
			mean, variance := s.population.moments(counts)
			if drawn[i] = (resample{counts, variance}); s.width == 0 {
				drawn[i].merit = (value - mean) / math.Sqrt(variance+1/float64(n))
			}
		}
	})
	slices.SortStableFunc(drawn, func(a, b resample) int { return cmp.Compare(a.merit, b.merit) })
	var err error
	judge := func(i int) bool {
		met, meetsErr := s.meets(drawn[i].counts)
		err = cmp.Or(err, meetsErr)
		return met
	}
	// count returns how many of the samples after from, up to to, meet the goal.
	var count func(from, to int, first, last bool) int
	count = func(from, to int, first, last bool) int {
		if to-from == 1 || first == last && to-from <= resamples/8 {
			return map[bool]int{true: to - from}[last]
		}
		middle := (from + to) / 2
		met := judge(middle)
		return count(from, middle, first, met) + count(middle, to, met, last)
	}
	met := count(0, resamples-1, judge(0), judge(resamples-1))
	return float64(met) / (resamples - 1), err
}
