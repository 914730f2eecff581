package coverage

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/leaderboard"
	"github.com/coinbet/coinbet/pkg/threshold"
)

// A Decision is a question put to data whose truth is known. It errs if anything that the answer states is wrong.
type Decision struct {
	Name        string
	Repetitions int
	// Naive marks a tempting form that the study must catch.
	Naive bool

	errs func(stream *pinned.Stream, req coinbet.Request) (bool, error)
}

// Decisions returns the part of the study that is about families, choices and targets other than a mean.
func Decisions() []Decision {
	return []Decision{
		{"groups of 20, 75 and 400", 4000, false, unequalGroups},
		{"ranks of five models, three of them tied", 4000, false, tiedRanks},
		{"a gate at its margin", 10_000, false, gateAtMargin},
		{"large losses go missing", 4000, false, missingWhenLarge(false)},
		{"the same, with those rows dropped", 1000, true, missingWhenLarge(true)},
		{"one draw from an overfitted posterior", 2000, false, overfittedDraw(false)},
		{"the same, at KL = 0", 1000, true, overfittedDraw(true)},
		{"best of 20 equal models", 2000, false, bestOfTwenty(false)},
		{"the same, at the whole δ", 1000, true, bestOfTwenty(true)},
		{"false negatives, tied scores", 10_000, false, tiedScores(threshold.FalseNegative)},
		{"false positives, tied scores", 10_000, false, tiedScores(threshold.FalsePositive)},
		{"false discoveries, tied scores", 2000, false, tiedScores(threshold.FalseDiscovery)},
		{"a risk that is not monotone", 4000, false, wavyRisk(false)},
		{"the same, by the last empirical risk within the limit", 1000, true, wavyRisk(true)},
		{"the 0.9-quantile of an exponential", 10_000, false, tailOfLatency(false)},
		{"the same, rounded to ties", 10_000, false, tailOfLatency(true)},
	}
}

// Run counts the errors at δ = 0.05 and at δ = 0.5. It returns an error if they are not as they should be.
func (d Decision) Run(repetitions int, seed uint64) (row string, fault error) {
	t := Tally{Repetitions: repetitions, Delta: [3]float64{0.05, 0.5}}
	var lock sync.Mutex
	parallel.For(repetitions, func(repetition int) {
		for i, delta := range t.Delta[:2] {
			erred, err := d.errs(pinned.New(pinned.Child(seed, uint64(repetition))), coinbet.Request{Delta: delta})
			lock.Lock()
			if err != nil {
				fault = fmt.Errorf("%s: %w", d.Name, err)
			} else if erred {
				t.Misses[i]++
			}
			lock.Unlock()
		}
	})
	if fault == nil && (d.Naive != t.exceeds(0) || !d.Naive && t.exceeds(1)) {
		fault = fmt.Errorf("%s: %d and %d errors in %d repetitions", d.Name, t.Misses[0], t.Misses[1], repetitions)
	}
	name := d.Name
	if d.Naive {
		name = "invalid: " + name
	}
	return fmt.Sprintf("| %s | %d | %s | %s |", name, repetitions, t.count(0), t.count(1)), fault
}

func flip(stream *pinned.Stream, chance float64) float64 {
	return math.Floor(stream.Uniform() + chance)
}

func flips(stream *pinned.Stream, n int, chances ...float64) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		for _, chance := range chances {
			rows[i] = append(rows[i], flip(stream, chance))
		}
	}
	return rows
}

func outside(m coinbet.Member, truth float64) bool { return truth < m.Lower || truth > m.Upper }

func unequalGroups(stream *pinned.Stream, req coinbet.Request) (bool, error) {
	truths := []float64{0.6, 0.3, 0.05, 0.95 / 3}
	var rows [][]float64
	var names []string
	for j, n := range []int{20, 75, 400} {
		rows, names = append(rows, flips(stream, n, truths[j])...), append(names, slices.Repeat([]string{strconv.Itoa(j)}, n)...)
	}
	losses, err := coinbet.FromRows(rows)
	if err == nil {
		losses, err = losses.Grouped(names)
	}
	if err != nil {
		return false, err
	}
	r, err := leaderboard.ByGroup(losses, req)
	return !slices.EqualFunc(r.Members, truths, func(m coinbet.Member, truth float64) bool { return !outside(m, truth) }), err
}

// Tied models may stand in any order, so each range must hold all their ranks.
func tiedRanks(stream *pinned.Stream, req coinbet.Request) (bool, error) {
	truths, ranks := []float64{0.2, 0.3, 0.3, 0.3, 0.36}, [][2]int{{1, 1}, {2, 4}, {2, 4}, {2, 4}, {5, 5}}
	losses, err := coinbet.FromRows(flips(stream, 300, truths...))
	if err != nil {
		return false, err
	}
	r, err := leaderboard.Rank(losses, req)
	return slices.ContainsFunc(r.Members, func(m coinbet.Member) bool {
		j := slices.Index(r.ColumnNames(), m.Keys["model"])
		best, _ := m.Conclusions.Whole("rank_best")
		worst, _ := m.Conclusions.Whole("rank_worst")
		return outside(m, truths[j]) || best > ranks[j][0] || worst < ranks[j][1]
	}), err
}

func gateAtMargin(stream *pinned.Stream, req coinbet.Request) (bool, error) {
	losses, err := coinbet.FromRows(flips(stream, 400, 0.2, 0.25+1e-9))
	if err != nil {
		return false, err
	}
	gate, err := leaderboard.Gate(losses, 0.05, req)
	return gate.Passed(), err
}

// A loss is uniform, and half of those above 0.7 go missing.
func missingWhenLarge(dropped bool) func(*pinned.Stream, coinbet.Request) (bool, error) {
	return func(stream *pinned.Stream, req coinbet.Request) (bool, error) {
		var high, low []float64
		for range 300 {
			if x := stream.Uniform(); x < 0.7 || stream.Uniform() < 0.5 {
				high, low = append(high, x), append(low, x)
			} else if !dropped {
				high, low = append(high, 1), append(low, 0)
			}
		}
		floor, err := coinbet.FromColumns(low)
		losses := floor
		if err == nil && !dropped {
			if losses, err = coinbet.FromColumns(high); err == nil {
				losses, err = losses.WithFloor(floor)
			}
		}
		if err != nil {
			return false, err
		}
		r, err := classic.Gaffke.Bound(losses, req)
		return !r.Contains(0.5), err
	}
}

// fairCoins returns the errors of that many models, each with the true error ½, on n examples.
func fairCoins(stream *pinned.Stream, models, n int) []int {
	errors := make([]int, models)
	for j := range errors {
		for range n {
			errors[j] += int(flip(stream, 0.5))
		}
	}
	return errors
}

func overfittedDraw(free bool) func(*pinned.Stream, coinbet.Request) (bool, error) {
	return func(stream *pinned.Stream, req coinbet.Request) (bool, error) {
		const n = 32
		errors, total := fairCoins(stream, 1000, n), 0.0
		weight := func(j int) float64 { return math.Exp(-2 * float64(errors[j])) }
		for j := range errors {
			total += weight(j)
		}
		drawn := 0
		for left := stream.Uniform() * total; drawn < len(errors)-1 && left > weight(drawn); drawn++ {
			left -= weight(drawn)
		}
		ratio := math.Log(weight(drawn) / total * float64(len(errors)))
		if free {
			ratio = 0
		}
		losses, err := coinbet.Errors(errors[drawn], n)
		if err != nil {
			return false, err
		}
		r, err := coinbet.Mixture.BoundInput(context.Background(), coinbet.OneDraw(losses, ratio), req)
		return !r.Contains(0.5), err
	}
}

func bestOfTwenty(free bool) func(*pinned.Stream, coinbet.Request) (bool, error) {
	return func(stream *pinned.Stream, req coinbet.Request) (bool, error) {
		var tries []coinbet.Term
		lowest := 1.0
		for j, errors := range fairCoins(stream, 20, 200) {
			losses, err := coinbet.Errors(errors, 200)
			if err != nil {
				return false, err
			}
			r, err := classic.Gaffke.Bound(losses, coinbet.Request{Delta: req.Delta, Side: coinbet.Upper})
			if err != nil {
				return false, err
			}
			tries, lowest = append(tries, coinbet.Term{Factor: 1, Label: strconv.Itoa(j), Result: r}), min(lowest, r.Upper)
		}
		if free {
			return lowest < 0.5, nil
		}
		r, err := classic.Gaffke.Answering(coinbet.BestOf).BoundInput(context.Background(), coinbet.Tries("model", tries...), req)
		return err == nil && outside(r.Members[0], 0.5), err
	}
}

// A score is one of 0, 0.05, …, 1, each as likely, and is the probability that its example is a positive.
func tiedScores(risk string) func(*pinned.Stream, coinbet.Request) (bool, error) {
	const limit = 0.13
	return func(stream *pinned.Stream, req coinbet.Request) (bool, error) {
		scores, truths := make([]float64, 600), make([]float64, 600)
		for i := range scores {
			scores[i] = float64(stream.Index(21)) / 20
			truths[i] = flip(stream, scores[i])
		}
		first, _ := coinbet.FromColumns(scores) // Scores refuses a nil table
		second, _ := coinbet.FromColumns(truths)
		in, err := threshold.Scores(first, second, risk)
		if err != nil {
			return false, err
		}
		r, err := threshold.Choose(in, limit, req)
		if err != nil || r.Members == nil {
			return false, err
		}
		t, err := r.Conclusions.Number("choice")
		var positives, negatives float64 // that are flagged, of 10.5 each
		for k := 0.0; k <= 20; k++ {
			if k/20 >= t {
				positives, negatives = positives+k/20, negatives+1-k/20
			}
		}
		return map[string]float64{
			threshold.FalseNegative: 1 - positives/10.5, threshold.FalsePositive: negatives / 10.5,
			threshold.FalseDiscovery: negatives / (negatives + positives),
		}[risk] > limit, err
	}
}

func wavyRisk(empirical bool) func(*pinned.Stream, coinbet.Request) (bool, error) {
	const limit = 0.1
	risks := []float64{0.01, 0.05, 0.1001, 0.03, 0.1001, 0.1001, 0.04, 0.101, 0.105, 0.11}
	return func(stream *pinned.Stream, req coinbet.Request) (bool, error) {
		losses, err := coinbet.FromRows(flips(stream, 400, risks...))
		if err != nil {
			return false, err
		}
		if empirical {
			for j, mean := range slices.Backward(losses.Means()) {
				if mean <= limit {
					return risks[j] > limit, nil
				}
			}
		}
		req.Settings = coinbet.Facts{"starts": "3"}
		r, err := threshold.Choose(losses.Input(), limit, req)
		j := slices.Index(r.ColumnNames(), r.Conclusions["choice"])
		return j >= 0 && risks[j] > limit, err
	}
}

func tailOfLatency(rounded bool) func(*pinned.Stream, coinbet.Request) (bool, error) {
	return func(stream *pinned.Stream, req coinbet.Request) (bool, error) {
		seen := func(x float64) float64 {
			if rounded {
				return math.Floor(4*x) / 4
			}
			return x
		}
		rows := make([][]float64, 200)
		for i := range rows {
			rows[i] = []float64{seen(-math.Log(stream.Uniform()))}
		}
		losses, err := coinbet.FromScaled(rows, 0, math.Inf(1))
		if err != nil {
			return false, err
		}
		r, err := classic.Quantile(losses, 0.9, req)
		return !r.Contains(seen(math.Ln10)), err
	}
}
