package coinbet_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

func ExampleCompare() {
	comparisons, err := coinbet.Compare(datasets.FashionTestErrors(), coinbet.Request{Delta: 0.05})
	if err != nil {
		panic(err)
	}
	fmt.Println(comparisons[0].Sentence())
	// Output: network is better than logistic
}

var atFivePercent = coinbet.Request{Delta: 0.05}

// The expected ends are from NumPy code outside this program.
func TestComparisonMeetsTheReference(t *testing.T) {
	picked := must(datasets.FashionTestErrors().Select(0, 1))
	c := must(coinbet.Comparer{Method: classic.Gaffke, Planned: true}.Compare(t.Context(), picked, atFivePercent))[0]
	if math.Abs(c.Lower+0.05367059501188787) > 1e-10 || math.Abs(c.Upper+0.04118360125711029) > 1e-10 ||
		c.Verdict != coinbet.Better || c.Description.Target.Words != "network − logistic" {
		t.Errorf("got %v for %+v", c, c.Description.Target)
	}
}

func TestComparisonIsTheBoundOfTheDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	rows := make([][]float64, 300)
	for i := range rows {
		hard := 2 + 5*rng.Float64()
		rows[i] = []float64{hard + rng.Float64(), hard + 2*rng.Float64(), hard + rng.Float64()}
	}
	comparisons := must(coinbet.Compare(must(coinbet.FromScaled(rows, 2, 10)), atFivePercent))
	verdicts := []string{coinbet.Worse, coinbet.Undecided, coinbet.Better}
	for k, pair := range [][2]int{{0, 1}, {0, 2}, {1, 2}} {
		var differences [][]float64
		for _, row := range rows {
			differences = append(differences, []float64{row[pair[1]] - row[pair[0]]})
		}
		c := comparisons[k]
		want := must(coinbet.Mixture.Bound(must(coinbet.FromScaled(differences, -8, 8)), coinbet.Request{Delta: 0.05 / 3}))
		if c.Second != fmt.Sprint("column ", pair[1]+1) || c.Verdict != verdicts[k] || math.Abs(c.Lower-want.Lower)+math.Abs(c.Upper-want.Upper) > 1e-8 {
			t.Errorf("got %v, want %v and %s", c, want, verdicts[k])
		}
	}
	if err := coinbet.Verify(comparisons.Results()[0]); err != nil {
		t.Error(err)
	}
}

func TestHigherIsBetterTurnsOnlyTheVerdict(t *testing.T) {
	losses := must(coinbet.Compare(datasets.FashionTestErrors(), atFivePercent))[0]
	scores := must(coinbet.Comparer{HigherIsBetter: true}.Compare(t.Context(), datasets.FashionTestErrors(), atFivePercent))[0]
	if scores.Verdict != coinbet.Worse || scores.Upper != losses.Upper ||
		!strings.Contains(scores.String(), "Higher is better") {
		t.Errorf("got %v", scores)
	}
}

func TestPairsShareDelta(t *testing.T) {
	for _, c := range []struct {
		columns []int
		planned bool
		side    coinbet.Side
		pairs   int64
	}{
		{[]int{3, 1}, true, "both", 1}, {[]int{3, 1}, false, "both", 190}, {[]int{0, 1, 2}, true, "both", 3},
		{[]int{0, 1, 2, 3, 4}, true, "both", 10}, {[]int{3, 1}, false, "upper", 380}, {[]int{3, 1}, true, "lower", 1},
	} {
		picked := must(datasets.BreastCancerErrors().Select(c.columns...))
		for _, got := range must(coinbet.Comparer{Planned: c.planned}.Compare(t.Context(), picked, coinbet.Request{Delta: 0.05, Side: c.side})) {
			spent := new(big.Rat).Mul(new(big.Rat).SetFloat64(got.Share), big.NewRat(c.pairs, 1))
			if spent.Cmp(new(big.Rat).SetFloat64(0.05)) > 0 || got.Share*float64(c.pairs) < 0.05-1e-15 ||
				got.Delta != 0.05 || notes(got.Result, "planned") != c.planned {
				t.Errorf("%+v: δ is %v of %v, with the notices %q", c, got.Share, got.Delta, got.Notices)
			}
		}
	}
}

// With ends at the mean itself, only the rounding of the differences and of the range can put the true mean outside.
func TestDifferencesAreRoundedOutward(t *testing.T) {
	point := coinbet.Method{Name: "point", Compute: func(_ context.Context, c coinbet.Claim) (coinbet.Proof, error) {
		return coinbet.Proof{Lower: c.Empirical, Upper: c.Empirical}, nil
	}}
	rng := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		low := rng.NormFloat64() * math.Pow(1e6, rng.Float64())
		high := low + math.Pow(1e6, 2*rng.Float64()-1)
		a, b := low+(high-low)*rng.Float64(), low+(high-low)*rng.Float64()
		losses := must(coinbet.FromScaled([][]float64{{a, b}}, low, high))
		c := must(coinbet.Comparer{Method: point}.Compare(t.Context(), losses, coinbet.Request{Delta: 0.05, KnownRange: true}))[0]
		want := new(big.Rat).Sub(new(big.Rat).SetFloat64(b), new(big.Rat).SetFloat64(a))
		if want.Cmp(new(big.Rat).SetFloat64(c.Lower)) < 0 || want.Cmp(new(big.Rat).SetFloat64(c.Upper)) > 0 {
			t.Fatalf("%v − %v on [%v, %v] is outside [%v, %v]", b, a, low, high, c.Lower, c.Upper)
		}
	}
}

func TestOnlyTheLossesOwnRangeCanBeTakenFromTheData(t *testing.T) {
	for high, want := range map[float64]string{1: "", 7.3: "range-from-data"} {
		losses := must(coinbet.FromScaled([][]float64{{0, high}, {high, 0}}, 0, high))
		for _, running := range []bool{false, true} {
			wantCode(t, failure(coinbet.Compare(losses, coinbet.Request{Delta: 0.05, Running: running})), want)
		}
	}
}

func TestRunningComparisonKnowsWhenItWasDecided(t *testing.T) {
	losses := must(datasets.FashionTestErrors().Head(3000))
	all := must(coinbet.Compare(losses, coinbet.Request{Delta: 0.05, Running: true, InOrder: true}))
	c := all[0]
	if err := coinbet.Verify(all.Results()[0]); err != nil || c.Verdict != coinbet.Better {
		t.Fatal(c, err)
	}
	for n, want := range map[int]string{c.DecidedAt - 1: coinbet.Undecided, c.DecidedAt: coinbet.Better} {
		if got := must(coinbet.Compare(must(losses.Head(n)), atFivePercent))[0]; got.Verdict != want {
			t.Errorf("decided at %d, but %d rows give %v", c.DecidedAt, n, got)
		}
	}
}

// Each setting has models of one expected loss, so every verdict is wrong. The large δ makes a breach easy to see.
func TestStoppingOnEqualModelsErrsAtMostDelta(t *testing.T) {
	const delta = 0.3
	trials, rows := 60, 150
	if os.Getenv("CI") != "" {
		trials, rows = 400, 1000
	}
	coin := func(rng *rand.Rand, chance float64) float64 { return math.Floor(rng.Float64() + chance) }
	for name, draw := range map[string]func(*rand.Rand) []float64{
		"two coins":               func(r *rand.Rand) []float64 { return []float64{coin(r, 0.5), coin(r, 0.5)} },
		"steady against spiky":    func(r *rand.Rand) []float64 { return []float64{0.03, coin(r, 0.03)} },
		"three of unequal spread": func(r *rand.Rand) []float64 { return []float64{0.5, r.Float64(), coin(r, 0.5)} },
	} {
		rng, wrong := rand.New(rand.NewPCG(9, 10)), 0
		for range trials {
			s := must(coinbet.Comparer{}.Sequence(len(draw(rng)), coinbet.Description{}, coinbet.Request{Delta: delta}))
			var err error
			for s.N() < rows && s.Decided() == 0 && err == nil {
				err = s.Add(draw(rng)...)
			}
			if s.Decided() > 0 || codeOf(err) == "empty-intersection" { // either means that an interval missed
				wrong++
			} else if err != nil {
				t.Fatal(err)
			}
		}
		if t.Logf("%s: %d of %d trials erred", name, wrong, trials); float64(wrong) > delta*float64(trials) {
			t.Errorf("%s: that is more than δ = %v of them", name, delta)
		}
	}
}

func TestComparisonRefuses(t *testing.T) {
	two := must(coinbet.FromColumns([]float64{0, 1}, []float64{1, 1}))
	counts := []coinbet.Count{{Loss: 1, Count: 3}}
	for want, c := range map[string]struct {
		losses *coinbet.Losses
		req    coinbet.Request
	}{
		"no losses":           {nil, atFivePercent},
		"at least two models": {must(two.Select(0)), atFivePercent},
		"belong to one":       {must(coinbet.FromCounts(counts, counts)), atFivePercent},
		"at most 200":         {must(coinbet.FromRows([][]float64{make([]float64, 201)})), atFivePercent},
		"takes no weights":    {two, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 1)}},
		"δ":                   {datasets.FashionTestErrors(), coinbet.Request{Delta: 2}},
	} {
		if _, err := coinbet.Compare(c.losses, c.req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := (coinbet.Comparer{Method: classic.Gaffke}).Sequence(2, coinbet.Description{}, atFivePercent); err == nil {
		t.Error("a sequence takes a method for a fixed n")
	}
	s := must(coinbet.Comparer{}.Sequence(2, coinbet.Description{}, atFivePercent))
	if s.Add(1.2, 1.1) == nil || s.Add(0.5) == nil || s.N() != 0 {
		t.Error("a sequence takes a bad row")
	}
	if _, err := s.WithRows(two); errors.Join(s.Add(0, 0), s.Add(1, 1)) != nil || err == nil {
		t.Error("a sequence without rows gives comparisons")
	}
	if _, err := s.WithRows(two); err == nil {
		t.Error("a sequence takes other rows for its own")
	}
}

func TestSortedRowsEmptyARunningComparison(t *testing.T) {
	rows := slices.Concat(slices.Repeat([][]float64{{0, 1}}, 100), slices.Repeat([][]float64{{1, 0}}, 300))
	_, err := coinbet.Compare(must(coinbet.FromRows(rows)), coinbet.Request{Delta: 0.05, Running: true, InOrder: true})
	wantCode(t, err, "empty-intersection")
}

func TestAFamilyVerifiesOnlyAsItWasProved(t *testing.T) {
	for _, method := range []coinbet.Method{coinbet.Mixture, coinbet.CoinBetting, classic.Gaffke} {
		check := method.Answering(coinbet.Pairs)
		for name, forge := range map[string]func(r *coinbet.Result){
			"":           func(*coinbet.Result) {},
			"an end":     func(r *coinbet.Result) { r.Members[2].Upper -= 1e-9 },
			"a verdict":  func(r *coinbet.Result) { r.Members[2].Conclusions["verdict"] = "better" },
			"a key":      func(r *coinbet.Result) { r.Members[0].Keys, r.Members[1].Keys = r.Members[1].Keys, r.Members[0].Keys },
			"a share":    func(r *coinbet.Result) { r.Members[0].Share /= 2 },
			"the mean":   func(r *coinbet.Result) { r.Members[0].Empirical -= 0.001 },
			"δ":          func(r *coinbet.Result) { r.Delta, r.Request.Delta = 0.01, 0.01 },
			"a member":   func(r *coinbet.Result) { r.Members = r.Members[:2] },
			"a choice":   func(r *coinbet.Result) { r.Conclusions = coinbet.Facts{"choice": "tuned"} },
			"a question": func(r *coinbet.Result) { r.Question = "" },
			"direction":  func(r *coinbet.Result) { r.Description.HigherIsBetter = true },
		} {
			r := must(coinbet.Comparer{Method: method}.Compare(t.Context(), datasets.FashionTestErrors(), atFivePercent)).Results()[0]
			forge(&r)
			if err := check.Verify(t.Context(), r); (err == nil) != (name == "") {
				t.Errorf("%s, with %q forged: %v", method, name, err)
			}
		}
	}
}

func TestAPairIsCombinedAtItsFamilysDelta(t *testing.T) {
	all := must(coinbet.Compare(datasets.FashionTestErrors(), atFivePercent))
	wantCode(t, failure(coinbet.Combine("", coinbet.Term{Factor: 1, Result: all.Results()[0]})), "which-member")
	picked := must(coinbet.Compare(must(datasets.FashionTestErrors().Select(0, 2)), atFivePercent))
	for _, term := range []coinbet.Term{{Member: 2, Result: all.Results()[0]}, {Result: picked.Results()[0]}} {
		term.Factor = 1
		if sum := must(coinbet.Combine("", term)); sum.Delta != 0.05 || sameEnds(sum, all[1].Lower, all[1].Upper, 1e-12) != nil {
			t.Errorf("got %v, want %v", sum, all[1])
		}
	}
}

func TestComparisonsShowNamesAsText(t *testing.T) {
	losses := must(coinbet.FromRows([][]float64{{0, 1, 0}}))
	losses = must(losses.Described(coinbet.Description{Names: []string{"<b>", "<b>", ""}}))
	page := must(coinbet.Compare(losses, atFivePercent)).HTML()
	if strings.Contains(page, "<b>") || !strings.Contains(page, "column 3 − &lt;b&gt; (column 2)") {
		t.Error(page)
	}
}
