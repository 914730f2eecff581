package threshold_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/threshold"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var atFivePercent = coinbet.Request{Delta: 0.05}

func chosen(t *testing.T, in coinbet.Input, limit float64, settings coinbet.Facts) coinbet.Result {
	t.Helper()
	r := must(threshold.Choose(in, limit, coinbet.Request{Delta: 0.05, Settings: settings}))
	if err := classic.Gaffke.Answering(threshold.Question).Verify(t.Context(), r); err != nil {
		t.Error(err)
	}
	return r
}

// The expected choices are from NumPy code outside this program.
func TestThresholdsOnScoresMeetTheReference(t *testing.T) {
	for _, c := range []struct {
		score, truth, risk string
		limit, want, rate  float64
	}{
		{"p_shirt", "is_shirt", threshold.FalseNegative, 0.1, 0.052464, 84.0 / 1000},
		{"p_shirt", "is_shirt", threshold.FalsePositive, 0.02, math.Nextafter(0.573107, 1), 157.0 / 9000},
		{"confidence", "right", threshold.FalseDiscovery, 0.05, 0.81, -1},
	} {
		column := func(name string) *coinbet.Losses {
			return must(lossfile.ReadWith("../datasets/data/fashion_test_scores.csv", lossfile.Options{Loss: name}))
		}
		r := chosen(t, must(threshold.Scores(column(c.score), column(c.truth), c.risk)), c.limit, nil)
		m := r.Members[0]
		if must(r.Conclusions.Number("choice")) != c.want || m.Upper != c.limit || c.rate >= 0 && math.Abs(m.Empirical-c.rate) > 1e-12 ||
			c.rate < 0 && m.Conclusions["flagged"] != "0.6521" {
			t.Errorf("%+v: got %v", c, r)
		}
		if curve := must(threshold.Curve(r)); curve.X[curve.Chosen] != c.want || math.Abs(curve.Y[curve.Chosen]-m.Empirical) > 1e-12 {
			t.Errorf("%+v: the figure marks (%v, %v)", c, curve.X[curve.Chosen], curve.Y[curve.Chosen])
		}
		r.Conclusions["choice"] = "0.5"
		if classic.Gaffke.Answering(threshold.Question).Verify(t.Context(), r) == nil {
			t.Error("a forged choice passed")
		}
	}
}

// Of 100 positives, 5 may be missed. Six have the score 3, so the threshold must not lie above that.
func TestTiedScoresOnAnotherScale(t *testing.T) {
	scores := slices.Concat(slices.Repeat([][]float64{{3}}, 6), slices.Repeat([][]float64{{7}}, 94), slices.Repeat([][]float64{{-1}}, 100))
	truths := must(coinbet.FromColumns(slices.Concat(slices.Repeat([]float64{1}, 100), make([]float64, 100))))
	for risk, want := range map[string][2]float64{threshold.FalseNegative: {3 - 1e-12, 3}, threshold.FalsePositive: {math.Nextafter(-1, 0), -1 + 1e-12}} {
		r := chosen(t, must(threshold.Scores(must(coinbet.FromScaled(scores, -3, 10)), truths, risk)), 0.1, nil)
		if got := must(r.Conclusions.Number("choice")); got < want[0] || got > want[1] || r.Members[0].Empirical != 0 {
			t.Errorf("%s: got %v", risk, r)
		}
	}
}

func columnsWith(n int, errors ...int) coinbet.Input {
	var columns [][]float64
	for _, count := range errors {
		columns = append(columns, slices.Concat(slices.Repeat([]float64{1}, count), make([]float64, n-count)))
	}
	return must(coinbet.FromColumns(columns...)).Input()
}

// At n = 1000 and the limit 0.1, up to 84 errors pass at δ = 0.05, up to 81 at 0.025, and up to 78 at 0.0125.
func TestTestingStopsAtTheFirstFailure(t *testing.T) {
	for _, c := range []struct {
		errors       []int
		starts, want string
	}{
		{[]int{10, 84, 85, 10}, "1", "column 2"}, {[]int{85, 10}, "1", "none"}, {[]int{85, 10, 81, 82}, "2", "column 3"},
		{[]int{10, 10, 84, 84}, "2", "column 4"}, {[]int{10, 82, 82, 10}, "2", "column 1"},
	} {
		if r := chosen(t, columnsWith(1000, c.errors...), 0.1, coinbet.Facts{"starts": c.starts}); r.Conclusions["choice"] != c.want {
			t.Errorf("%+v: got %v", c, r)
		}
	}
	picked := must(columnsWith(1000, 90, 78, 84, 90).Losses.Select(1, 2)).Input()
	for planned, want := range map[string]string{"": "column 2", "1": "column 3"} {
		if r := chosen(t, picked, 0.1, coinbet.Facts{"planned": planned}); r.Conclusions["choice"] != want {
			t.Errorf("planned = %q: got %v, want %s", planned, r, want)
		}
	}
}

// With no error, 59 examples are the fewest with 0.95^n ≤ 0.05.
func TestNoChoiceSaysHowManyExamplesWouldHelp(t *testing.T) {
	for code, errors := range map[string]int{"more-examples": 0, "none-at-any-n": 5} {
		r := chosen(t, columnsWith(40, errors), 0.05, nil)
		help := r.Notices[len(r.Notices)-1]
		if r.Members != nil || help.Code != code || errors == 0 && help.Facts["needed"] != "59" {
			t.Errorf("got %v", r)
		}
	}
	testenv.WantCode(t, "bad-limit")(threshold.Choose(columnsWith(40, 0), 5, atFivePercent))
	half := must(coinbet.FromColumns([]float64{0.5}))
	testenv.WantCode(t, "not-a-truth")(threshold.Choose(must(threshold.Scores(half, half, threshold.FalseNegative)), 0.1, atFivePercent))
}

// hoeffdingBentkus is the p-value of Bates, Angelopoulos, Lei, Malik and Jordan (2021).
func hoeffdingBentkus(risk, limit, n float64) float64 {
	risk = min(risk, limit)
	kl := risk*math.Log(risk/limit) + (1-risk)*math.Log((1-risk)/(1-limit))
	return min(math.Exp(-n*kl), math.E*distuv.Binomial{N: n, P: limit}.CDF(math.Ceil(n*risk)))
}

func TestOnGradedLossesTheChoiceIsAtLeastAsBoldAsHoeffdingBentkus(t *testing.T) {
	rng, asBold, bolder := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 100 {
		rows := make([][]float64, 1000)
		for i := range rows {
			hardness := rng.Float64()
			for j := range 30 {
				rows[i] = append(rows[i], math.Pow(hardness, 1/(0.04+0.004*float64(j))))
			}
		}
		losses := must(coinbet.FromRows(rows))
		theirs := slices.IndexFunc(losses.Means(), func(risk float64) bool { return hoeffdingBentkus(risk, 0.1, 1000) > 0.05 })
		ours := slices.Index(losses.Input().ColumnNames(), must(threshold.Choose(losses.Input(), 0.1, atFivePercent)).Conclusions["choice"]) + 1
		if ours >= theirs {
			asBold++
		}
		if ours > theirs {
			bolder++
		}
	}
	if t.Logf("as bold on %d of 100 samples, and bolder on %d", asBold, bolder); asBold < 95 {
		t.Fail()
	}
}
