package leaderboard_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/leaderboard"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/methods"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var atFivePercent = coinbet.Request{Delta: 0.05}

func coins(rng *rand.Rand, n int, chances ...float64) (rows [][]float64) {
	for range n {
		row := make([]float64, len(chances))
		for j, chance := range chances {
			row[j] = math.Floor(rng.Float64() + chance)
		}
		rows = append(rows, row)
	}
	return rows
}

func verified(t *testing.T, q coinbet.Question, r coinbet.Result) coinbet.Result {
	t.Helper()
	if err := must(methods.Lookup(r.Method)).Answering(q).Verify(t.Context(), r); err != nil {
		t.Error(err)
	}
	return r
}

// The expected ends are from NumPy code outside this program.
func TestGroupsMeetTheReference(t *testing.T) {
	losses := must(lossfile.ReadWith("../datasets/data/fashion_test_scores.csv", lossfile.Options{Loss: "wrong", By: "garment"}))
	r := verified(t, leaderboard.Groups, must(leaderboard.ByGroup(losses, coinbet.Request{Delta: 0.05, InOrder: true})))
	for group, want := range map[string][2]float64{"mean": {0.153074626, 0.169435900}, "shirt": {0.387647170, 0.483198101}} {
		m := r.Members[slices.IndexFunc(r.Members, func(m coinbet.Member) bool { return m.Keys["group"] == group })]
		if math.Abs(m.Lower-want[0]) > 1e-8 || math.Abs(m.Upper-want[1]) > 1e-8 {
			t.Errorf("%s: got [%.9f, %.9f], want %v", group, m.Lower, m.Upper, want)
		}
	}
	if len(r.Members) != 11 || r.Members[10].Keys["group"] != "mean" || r.Conclusions["worst"] != "shirt" {
		t.Error(r)
	}
	shuffled := verified(t, leaderboard.Groups, must(leaderboard.ByGroup(losses, atFivePercent)))
	if shuffled.Description.Shuffle == nil || shuffled.Members[0].Upper != r.Members[0].Upper || shuffled.Members[10].Upper == r.Members[10].Upper {
		t.Errorf("a shuffle must move the hands and no row out of its group: %v", shuffled)
	}
}

func TestTheMeanOverGroupsIsNearlyAsNarrowAsTheNormalApproximation(t *testing.T) {
	rng, chances, ratios := rand.New(rand.NewPCG(1, 2)), []float64{0.1, 0.25, 0.4, 0.6}, 0.0
	for range 20 {
		var rows [][]float64
		var names []string
		variance := 0.0
		for j, chance := range chances {
			task := coins(rng, 500, chance)
			mean := must(coinbet.FromRows(task)).Means()[0]
			rows, names = append(rows, task...), append(names, slices.Repeat([]string{fmt.Sprint(j)}, 500)...)
			variance += mean * (1 - mean) / 500 / 16
		}
		m := must(leaderboard.ByGroup(must(must(coinbet.FromRows(rows)).Grouped(names)), atFivePercent)).Members[4]
		ratios += (m.Upper - m.Lower) / (2 * 2.241402727604947 * math.Sqrt(variance)) / 20 // z at δ/2 = 0.025
	}
	if t.Logf("%.3f times the normal width", ratios); ratios > 1.15 {
		t.Fail()
	}
}

func TestGroupsCountByTheirWeightsAndNotTheirSizes(t *testing.T) {
	column := slices.Concat(slices.Repeat([]float64{8}, 30), slices.Repeat([]float64{2}, 1000))
	rows, names := slices.Collect(slices.Chunk(column, 1)), slices.Concat(slices.Repeat([]string{"mean"}, 30), slices.Repeat([]string{"b"}, 1000))
	losses := must(must(coinbet.FromScaled(rows, 0, 10)).Grouped(names))
	for want, table := range map[float64]*coinbet.Losses{5: losses, 3.5: must(losses.Weighted([]float64{0.25, 0.75}))} {
		r := verified(t, leaderboard.Groups, must(coinbet.Mixture.Answering(leaderboard.Groups).Bound(table, atFivePercent)))
		m := r.Members[2]
		if math.Abs(m.Empirical-want) > 1e-12 || m.N != 1030 || m.Keys["group"] != "mean of all" || r.Guarantee != coinbet.FixedN ||
			!slices.ContainsFunc(r.Notices, func(n coinbet.Notice) bool { return n.Code == "tiny-group" }) {
			t.Errorf("got %v, want the mean %v", r, want)
		}
	}
	testenv.WantCode(t, "in-groups")(coinbet.Bound(losses, atFivePercent))
	testenv.WantCode(t, "in-groups")(losses.Head(10))
	testenv.WantCode(t, "needs-identical-rows")(must(methods.Lookup("dkw")).Answering(leaderboard.Groups).Bound(losses, atFivePercent))
	testenv.WantCode(t, "no-groups")(leaderboard.ByGroup(datasets.FashionTestErrors(), atFivePercent))
	testenv.WantCode(t, "missing-group")(must(coinbet.FromColumns([]float64{0, 1})).Grouped([]string{"a", ""}))
}

func ranksOf(r coinbet.Result) (ranks string) {
	for _, m := range r.Members {
		ranks += fmt.Sprintf("%s %s-%s; ", m.Keys["model"], m.Conclusions["rank_best"], m.Conclusions["rank_worst"])
	}
	return ranks
}

func TestRanksMeetTheReference(t *testing.T) {
	losses := datasets.FashionTestErrors()
	r := verified(t, leaderboard.Ranks, must(leaderboard.Rank(losses, atFivePercent)))
	own := must(classic.ClopperPearson(int(math.Round(losses.Means()[0]*10000)), 10000, 0.025/3))
	if got, want := ranksOf(r), "tuned 1-2; network 1-2; logistic 3-3; "; got != want || math.Abs(r.Members[2].Upper-own.Upper) > 1e-9 {
		t.Errorf("got %s and %v, want %s and %v", got, r.Members[2].Upper, want, own.Upper)
	}
	d := losses.Description()
	d.HigherIsBetter = true
	if got, want := ranksOf(must(leaderboard.Rank(must(losses.Described(d)), atFivePercent))), "logistic 1-1; network 2-3; tuned 2-3; "; got != want {
		t.Errorf("as scores: got %s, want %s", got, want)
	}
	r.Members[0].Conclusions["rank_worst"] = "1"
	if classic.Gaffke.Answering(leaderboard.Ranks).Verify(t.Context(), r) == nil {
		t.Error("a forged rank passed")
	}
}

// A rank's quick test at 0 must agree with the interval that a comparison at the same share reports.
func TestRanksFollowFromTheVerdictsOfAComparison(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 40 {
		rows := coins(rng, 20+rng.IntN(300), 0.2, 0.3, 0.35, 0.5)
		for _, row := range rows[:len(rows)*(trial%2)] {
			for j := range row {
				row[j] = row[j]*0.8 + 0.2*rng.Float64()
			}
		}
		losses, method := must(coinbet.FromRows(rows)), []coinbet.Method{classic.Gaffke, coinbet.Mixture}[trial/2%2]
		want := map[string][2]int{"column 1": {1, 4}, "column 2": {1, 4}, "column 3": {1, 4}, "column 4": {1, 4}}
		for _, c := range must(coinbet.Comparer{Method: method}.Compare(t.Context(), losses, coinbet.Request{Delta: 0.025})) {
			better, worse := c.Second, c.First
			if c.Verdict == coinbet.Worse {
				better, worse = worse, better
			}
			if c.Verdict != coinbet.Undecided {
				want[better], want[worse] = [2]int{want[better][0], want[better][1] - 1}, [2]int{want[worse][0] + 1, want[worse][1]}
			}
		}
		r := verified(t, leaderboard.Ranks, must(method.Answering(leaderboard.Ranks).Bound(losses, atFivePercent)))
		for name, ranks := range want {
			if !strings.Contains(ranksOf(r), fmt.Sprintf("%s %d-%d;", name, ranks[0], ranks[1])) {
				t.Fatalf("trial %d: got %s, want %v", trial, ranksOf(r), want)
			}
		}
	}
}

func TestPickedModelsPayForThePool(t *testing.T) {
	picked := must(datasets.BreastCancerErrors().Select(1, 2, 3))
	for planned, share := range map[string]float64{"": 0.025 / 20, "1": 0.025 / 3} {
		r := must(leaderboard.Rank(picked, coinbet.Request{Delta: 0.05, Settings: coinbet.Facts{"planned": planned}}))
		if math.Abs(r.Members[0].Share/share-1) > 1e-12 {
			t.Errorf("got the share %v, want %v", r.Members[0].Share, share)
		}
	}
}

func TestAGateSaysWhyItIsNotPassed(t *testing.T) {
	all := datasets.FashionTestErrors()
	for _, c := range []struct {
		old, new int
		margin   float64
		want     string
	}{
		{1, 2, 0.01, "passed"}, {2, 1, 0.001, "too few examples"}, {1, 0, 0.01, "worse"},
		{1, 0, 0.047, "worse, perhaps within the margin"}, {1, 0, 0.06, "passed"},
	} {
		columns := [][]float64{must(all.Column(c.old)), must(all.Column(c.new))}
		losses := must(coinbet.FromColumns(columns...))
		for _, column := range columns {
			for i := range column {
				column[i] = 1 - column[i]
			}
		}
		scores := must(must(coinbet.FromColumns(columns...)).Described(coinbet.Description{HigherIsBetter: true}))
		want := must(classic.Gaffke.Bound(must(losses.Difference(0, 1)), coinbet.Request{Delta: 0.05, Side: coinbet.Upper})).Upper
		for _, table := range []*coinbet.Losses{losses, scores} {
			got := must(leaderboard.Gate(table, c.margin, atFivePercent))
			verified(t, coinbet.Pairs, got.Results()[0])
			if harm := min(got[0].Upper, -got[0].Lower); got[0].Gate != c.want || got.Passed() != (c.want == "passed") || math.Abs(harm-want) > 1e-9 {
				t.Errorf("%+v: got %v, want the end %v", c, got, want)
			}
		}
	}
	testenv.WantCode(t, "bad-margin")(leaderboard.Gate(all, 1, atFivePercent))
	testenv.WantCode(t, "wrong-side")(leaderboard.Gate(all, 0.01, coinbet.Request{Delta: 0.05, Side: coinbet.Lower}))
}

// Of 100 examples, 10 have the loss 1 and 5 were not scored.
func TestAnUnscoredExampleCountsAgainstEachEnd(t *testing.T) {
	column := func(ones int) []float64 {
		return slices.Concat(slices.Repeat([]float64{1}, ones), make([]float64, 100-ones))
	}
	losses := must(must(coinbet.FromColumns(column(15))).WithFloor(must(coinbet.FromColumns(column(10)))))
	lower, upper := must(classic.ClopperPearson(10, 100, 0.05)).Lower, must(classic.ClopperPearson(15, 100, 0.05)).Upper
	for _, table := range []*coinbet.Losses{losses, must(losses.Shuffled(1))} {
		if r := must(classic.Gaffke.Bound(table, atFivePercent)); math.Abs(r.Lower-lower) > 1e-9 || math.Abs(r.Upper-upper) > 1e-9 || r.Empirical != 0.15 {
			t.Errorf("got %v, want [%v, %v]", r, lower, upper)
		}
	}
	for _, m := range must(methods.Select([]string{"all"}, losses.Input(), atFivePercent)) {
		r := verified(t, coinbet.Question{}, must(m.Bound(losses, atFivePercent)))
		if r.Lower = must(m.Bound(must(coinbet.FromColumns(column(15))), atFivePercent)).Lower; r.Lower > 0.02 && m.Verify(t.Context(), r) == nil {
			t.Errorf("%s: the lower end of the highest losses passed", m)
		}
	}
	pair := must(must(coinbet.FromColumns(column(15), column(12))).WithFloor(must(coinbet.FromColumns(column(10), column(12)))))
	differences := must(pair.Difference(0, 1))
	if high, low := differences.Means()[0], differences.Floor().Means()[0]; math.Abs(high-0.51) > 1e-12 || math.Abs(low-0.485) > 1e-12 {
		t.Errorf("the differences lie between %v and %v, want −0.03 and 0.02", 2*low-1, 2*high-1)
	}
	grouped := must(pair.Grouped(slices.Repeat([]string{"a", "b"}, 50)))
	if r := verified(t, leaderboard.Ranks, must(leaderboard.Rank(grouped, atFivePercent))); math.Abs(r.Members[1].Empirical-0.15) > 1e-15 {
		t.Error(r)
	}
	testenv.WantCode(t, "unscored")(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Running: true}))
}

// Two hands take the second group's three rows as two and one. In the file's order their own mean is not the groups'.
func TestAMeanOverGroupsStatesAllItsRows(t *testing.T) {
	rows := [][]float64{{0, 1}, {1, 1}, {0, 0}, {1, 0}, {0, 1}}
	both := must(must(coinbet.FromRows(rows)).Grouped([]string{"a", "a", "b", "b", "b"}))
	first, second := (1.0/2+1.0/3)/2, (1+1.0/3)/2
	req := coinbet.Request{Delta: 0.05, InOrder: true}
	ranks := verified(t, leaderboard.Ranks, must(leaderboard.Rank(both, req)))
	groups := verified(t, leaderboard.Groups, must(leaderboard.ByGroup(must(both.Alone(0)), req)))
	gate := must(leaderboard.Gate(both, 0.1, req))[0]
	for i, c := range []struct {
		coinbet.Result
		want float64
	}{
		{ranks.Intervals()[0], first}, {ranks.Intervals()[1], second}, {groups.Intervals()[2], first}, {gate.Result, second - first},
	} {
		if c.N != len(rows) || math.Abs(c.Empirical-c.want) > 1e-15 {
			t.Errorf("case %d: the mean of %d rows is %v, want %v", i, c.N, c.Empirical, c.want)
		}
	}
}
