package coverage

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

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

	errs trial
}

// A trial draws data, answers the question at the request's δ, and reports whether that answer is wrong.
type trial func(*pinned.Stream, coinbet.Request) bool

// Decisions returns the part of the study that is about families, choices and targets other than a mean.
func Decisions() []Decision {
	return []Decision{
		{"groups of 20, 75 and 400", 4000, false, unequalGroups},
		{"ranks of five models, three of them tied", 4000, false, tiedRanks},
		{"a gate at its margin", 10_000, false, gateAtMargin},
		{"large losses go missing", 4000, false, missingWhenLarge(false)},
		{"invalid: the same, with those rows dropped", 1000, true, missingWhenLarge(true)},
		{"one draw from an overfitted posterior", 2000, false, overfittedDraw(false)},
		{"invalid: the same, at KL = 0", 1000, true, overfittedDraw(true)},
		{"best of 20 equal models", 2000, false, bestOfTwenty(false)},
		{"invalid: the same, at the whole δ", 1000, true, bestOfTwenty(true)},
		{"false negatives, tied scores", 10_000, false, tiedScores(threshold.FalseNegative)},
		{"false positives, tied scores", 10_000, false, tiedScores(threshold.FalsePositive)},
		{"false discoveries, tied scores", 2000, false, tiedScores(threshold.FalseDiscovery)},
		{"a risk that is not monotone", 4000, false, wavyRisk(false)},
		{"invalid: the same, by the last empirical risk within the limit", 1000, true, wavyRisk(true)},
		{"the 0.9-quantile of an exponential", 10_000, false, tailOfLatency(false)},
		{"the same, rounded to ties", 10_000, false, tailOfLatency(true)},
	}
}

// Run counts the errors at δ = 0.05 and at δ = 0.5. It returns an error if they are not as they should be.
func (d Decision) Run(seed uint64) (row string, fault error) {
	t := &Tally{Name: d.Name, Invalid: d.Naive, Repetitions: d.Repetitions}
	repeat(d.Name, d.Repetitions, seed, func(seed uint64) {
		for i, delta := range []float64{0.05, 0.5} {
			t.add(i, d.errs(pinned.New(seed), coinbet.Request{Delta: delta}), delta)
		}
	})
	return fmt.Sprintf("| %s | %d | %s | %s |", d.Name, d.Repetitions, t.count(0), t.count(1)), t.check("Decisions")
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

func unequalGroups(stream *pinned.Stream, req coinbet.Request) bool {
	truths := []float64{0.6, 0.3, 0.05, 0.95 / 3}
	var rows [][]float64
	var names []string
	for j, n := range []int{20, 75, 400} {
		rows, names = append(rows, flips(stream, n, truths[j])...), append(names, slices.Repeat([]string{strconv.Itoa(j)}, n)...)
	}
	r := must(leaderboard.ByGroup(must(must(coinbet.FromRows(rows)).Grouped(names)), req))
	return !slices.EqualFunc(r.Members, truths, func(m coinbet.Member, truth float64) bool { return !outside(m, truth) })
}

// Tied models may stand in any order, so each range must hold all their ranks.
func tiedRanks(stream *pinned.Stream, req coinbet.Request) bool {
	truths, ranks := []float64{0.2, 0.3, 0.3, 0.3, 0.36}, [][2]int{{1, 1}, {2, 4}, {2, 4}, {2, 4}, {5, 5}}
	r := must(leaderboard.Rank(must(coinbet.FromRows(flips(stream, 300, truths...))), req))
	return slices.ContainsFunc(r.Members, func(m coinbet.Member) bool {
		j := slices.Index(r.ColumnNames(), m.Keys["model"])
		best, worst := must(m.Conclusions.Whole("rank_best")), must(m.Conclusions.Whole("rank_worst"))
		return outside(m, truths[j]) || best > ranks[j][0] || worst < ranks[j][1]
	})
}

func gateAtMargin(stream *pinned.Stream, req coinbet.Request) bool {
	losses := must(coinbet.FromRows(flips(stream, 400, 0.2, 0.25+1e-9)))
	return must(leaderboard.Gate(losses, 0.05, req)).Passed()
}

// A loss is uniform, and half of those above 0.7 go missing.
func missingWhenLarge(dropped bool) trial {
	return func(stream *pinned.Stream, req coinbet.Request) bool {
		var high, low []float64
		for range 300 {
			if x := stream.Uniform(); x < 0.7 || stream.Uniform() < 0.5 {
				high, low = append(high, x), append(low, x)
			} else if !dropped {
				high, low = append(high, 1), append(low, 0)
			}
		}
		losses := must(coinbet.FromColumns(high))
		if !dropped {
			losses = must(losses.WithFloor(must(coinbet.FromColumns(low))))
		}
		return !must(classic.Gaffke.Bound(losses, req)).Contains(0.5)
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

func overfittedDraw(free bool) trial {
	return func(stream *pinned.Stream, req coinbet.Request) bool {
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
		in := coinbet.OneDraw(must(coinbet.Errors(errors[drawn], n)), ratio)
		return !must(coinbet.Mixture.BoundInput(context.Background(), in, req)).Contains(0.5)
	}
}

func bestOfTwenty(free bool) trial {
	return func(stream *pinned.Stream, req coinbet.Request) bool {
		var tries []coinbet.Term
		lowest := 1.0
		for j, errors := range fairCoins(stream, 20, 200) {
			r := must(classic.Gaffke.Bound(must(coinbet.Errors(errors, 200)), coinbet.Request{Delta: req.Delta, Side: coinbet.Upper}))
			tries, lowest = append(tries, coinbet.Term{Factor: 1, Label: strconv.Itoa(j), Result: r}), min(lowest, r.Upper)
		}
		if free {
			return lowest < 0.5
		}
		r := must(classic.Gaffke.Answering(coinbet.BestOf).BoundInput(context.Background(), coinbet.Tries("model", tries...), req))
		return outside(r.Members[0], 0.5)
	}
}

// A score is one of 0, 0.05, …, 1, each as likely, and is the probability that its example is a positive.
func tiedScores(risk string) trial {
	const limit = 0.13
	return func(stream *pinned.Stream, req coinbet.Request) bool {
		scores, truths := make([]float64, 600), make([]float64, 600)
		for i := range scores {
			scores[i] = float64(stream.Index(21)) / 20
			truths[i] = flip(stream, scores[i])
		}
		in := must(threshold.Scores(must(coinbet.FromColumns(scores)), must(coinbet.FromColumns(truths)), risk))
		r := must(threshold.Choose(in, limit, req))
		if r.Members == nil {
			return false
		}
		t := must(r.Conclusions.Number("choice"))
		var positives, negatives float64 // that are flagged, of 10.5 each
		for k := 0.0; k <= 20; k++ {
			if k/20 >= t {
				positives, negatives = positives+k/20, negatives+1-k/20
			}
		}
		return map[string]float64{
			threshold.FalseNegative: 1 - positives/10.5, threshold.FalsePositive: negatives / 10.5,
			threshold.FalseDiscovery: negatives / (negatives + positives),
		}[risk] > limit
	}
}

func wavyRisk(empirical bool) trial {
	const limit = 0.1
	risks := []float64{0.01, 0.05, 0.1001, 0.03, 0.1001, 0.1001, 0.04, 0.101, 0.105, 0.11}
	return func(stream *pinned.Stream, req coinbet.Request) bool {
		losses := must(coinbet.FromRows(flips(stream, 400, risks...)))
		if empirical {
			for j, mean := range slices.Backward(losses.Means()) {
				if mean <= limit {
					return risks[j] > limit
				}
			}
		}
		req.Settings = coinbet.Facts{"starts": "3"}
		r := must(threshold.Choose(losses.Input(), limit, req))
		j := slices.Index(r.ColumnNames(), r.Conclusions["choice"])
		return j >= 0 && risks[j] > limit
	}
}

func tailOfLatency(rounded bool) trial {
	return func(stream *pinned.Stream, req coinbet.Request) bool {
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
		losses := must(coinbet.FromScaled(rows, 0, math.Inf(1)))
		return !must(classic.Quantile(losses, 0.9, req)).Contains(seen(math.Ln10))
	}
}
