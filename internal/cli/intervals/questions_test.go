package intervals

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// An answer is a line of --json, with what the questions add to a record.
type answer struct {
	record
	Name, Group string
	RankBest    int `json:"rank_best"`
	RankWorst   int `json:"rank_worst"`
	Choice      json.RawMessage
}

func answers(t *testing.T, line string, wantStatus int) (all []answer) {
	t.Helper()
	stdout, stderr, status := run(t, line+" --json")
	if status != wantStatus {
		t.Fatalf("%s: status %d, want %d: %s", line, status, wantStatus, stderr)
	}
	for text := range strings.Lines(stdout) {
		var a answer
		must(0, json.Unmarshal([]byte(text), &a))
		all = append(all, a)
	}
	return all
}

// verifyAll fails unless the archive has so many runs, and each is proved.
func verifyAll(t *testing.T, want int) {
	t.Helper()
	archive := must(store.OpenReadOnly("results.db"))
	defer func() { must(0, archive.Close()) }()
	found := must(audit.Verify(archive, audit.Options{}))
	if found.Passed != want || len(found.Failed)+len(found.Unchecked) > 0 {
		t.Errorf("want %d proved runs, got %v", want, found)
	}
}

func wantEnds(t *testing.T, a answer, lower, upper float64) {
	t.Helper()
	if math.Abs(a.Lower-lower) > 1e-8 || math.Abs(float64(a.Upper)-upper) > 1e-8 {
		t.Errorf("got [%.9f, %.9f], want [%v, %v]", a.Lower, a.Upper, lower, upper)
	}
}

// The expected ends in this file were computed with SciPy.
func TestCountsQuantilesAndOneDraw(t *testing.T) {
	inFolder(t)
	wantEnds(t, answers(t, "bound --errors 30 --n 1000", 0)[0], 0.020330486, 0.042551402)
	wantEnds(t, answers(t, "bound fashion_test_scores.csv --loss wrong --log-ratio 1.5 --side upper", 0)[0], 0, 0.175186238)
	wantEnds(t, answers(t, "bound fashion_test_scores.csv --loss confidence --quantile 0.1", 0)[0], 0.516901, 0.532267)

	// Five latencies cannot bound their 0.95-quantile from above: all five lie below it with probability 0.77.
	must(0, os.WriteFile("latency.csv", []byte("ms\n120.5\n98.25\n3400.5\n87.5\n101.75\n"), 0o600))
	if a := answers(t, "bound latency.csv --loss ms --quantile 0.95", 0)[0]; a.Lower != 120.5 || !math.IsInf(float64(a.Upper), 1) {
		t.Errorf("got [%v, %v]", a.Lower, a.Upper)
	}
	verifyAll(t, 4)
	for _, line := range []string{
		"bound --errors 1001 --n 1000", "bound --errors -1 --n 10", "bound latency.csv --loss ms --range 0,inf",
		"bound coin.csv --log-ratio 1 --method gaffke", "bound coin.csv --quantile 1.5", "bound pair.csv --log-ratio 1",
	} {
		if got := refusal(t, line); got.Code == "" {
			t.Errorf("%s: the refusal has no code", line)
		}
	}
}

// With no error among n examples, the upper end is 1 − δ^(1/n).
func TestCountsAreStoredHoweverManyExamplesTheyHave(t *testing.T) {
	inFolder(t)
	got, want := records(t, "bound --errors 0 --n 1000000000 --side upper")[0].Upper, -math.Expm1(math.Log(0.05)/1e9)
	if got < want || got > 1.001*want {
		t.Errorf("got %v, want %v", got, want)
	}
	verifyAll(t, 1)
}

func TestGroupsAndRanks(t *testing.T) {
	inFolder(t)
	groups := answers(t, "bound fashion_test_scores.csv --loss wrong --by garment --in-order", 0)
	if len(groups) != 11 {
		t.Fatalf("got %d lines for ten garments and their mean", len(groups))
	}
	wantEnds(t, groups[10], 0.153074626, 0.169435900)
	for _, g := range groups {
		if g.Group == "shirt" {
			wantEnds(t, g, 0.387647170, 0.483198101)
		}
	}
	var ranks []string
	for _, a := range answers(t, "rank fashion_test_errors.csv", 0) {
		ranks = append(ranks, fmt.Sprintf("%s %d-%d", a.Name, a.RankBest, a.RankWorst))
	}
	if got := strings.Join(ranks, ", "); got != "tuned 1-2, network 1-2, logistic 3-3" {
		t.Error(got)
	}
	if top := answers(t, "rank fashion_test_errors.csv --higher-is-better", 0)[0]; top.Name != "logistic" || top.RankWorst != 1 {
		t.Errorf("as scores, got %+v first", top)
	}
	verifyAll(t, 3)
	wantRefusals(t, map[string]string{
		"rank fashion_test_errors.csv --method gaffke,mixture":              "one-method",
		"rank fashion_test_errors.csv --weights short.txt":                  "weights-need-groups",
		"compare fashion_test_errors.csv --stop --weights short.txt":        "weights-need-groups",
		"bound fashion_test_scores.csv --loss wrong --by garment --grid 10": "in-groups",
	})
}

func TestAGateThatIsNotPassedIsStillStored(t *testing.T) {
	inFolder(t)
	gate := func(columns, more string, status int) string {
		return answers(t, "compare fashion_test_errors.csv --planned --columns "+columns+" --no-worse-than "+more, status)[0].Gate
	}
	passed, worse := gate("logistic,network", "0.01", 0), gate("network,logistic", "0.01", 3)
	tooFew := gate("tuned,network", "0.001", 3)
	if passed == worse || worse == tooFew || gate("network,logistic", "0.01 --higher-is-better", 0) != passed {
		t.Errorf("got %q, %q and %q", passed, worse, tooFew)
	}
	verifyAll(t, 4)
	wantRefusals(t, map[string]string{"compare pair.csv --no-worse-than 0.1 --stop": "fixed-n"})
}

func TestThresholdChoosesOrSaysThatItCannot(t *testing.T) {
	inFolder(t)
	const shirts = "threshold fashion_test_scores.csv --score p_shirt --truth is_shirt --risk false-negative --at-most "
	if a := answers(t, shirts+"0.1 --figure risk.svg", 0)[0]; string(a.Choice) != "0.052464" || a.Upper != 0.1 {
		t.Errorf("chose %s, with the claim %v", a.Choice, a.Upper)
	}
	if figure := must(os.ReadFile("risk.svg")); !strings.Contains(string(figure), "<svg") {
		t.Error("no figure")
	}
	// No miss among 1,000 positives still leaves a risk of 1 − 0.05^(1/1000) = 0.003.
	answers(t, shirts+"0.002", 3)
	verifyAll(t, 2)
	if _, _, status := run(t, shirts+"0.1 --figure fashion_test_scores.csv --force"); status != 1 {
		t.Error("the figure may replace the input")
	}
}

func TestBestPaysForEveryTry(t *testing.T) {
	inFolder(t)
	for i, empirical := range []string{"0.3", "0.1", "0.2"} {
		records(t, fmt.Sprintf("bound --empirical %s --n 1000 --kl 5 --side upper --param sigma=%d", empirical, i+1))
	}
	want := records(t, fmt.Sprint("bound --empirical 0.1 --n 1000 --kl 5 --side upper --no-save --delta ", 0.05/3))[0]
	got := answers(t, "best --over sigma", 0)
	if len(got) != 1 || string(got[0].Choice) != `"2"` || got[0].Delta != 0.05 {
		t.Fatalf("got %+v", got)
	}
	wantEnds(t, got[0], 0, want.Upper)
	verifyAll(t, 4)
}

func TestPlanStoresNothing(t *testing.T) {
	inFolder(t)
	if n := answers(t, "plan --empirical 0.08 --upper 0.1", 0)[0].N; n != 1365 {
		t.Errorf("planned %d examples", n)
	}
	if n := answers(t, "plan --empirical 0.12 --upper 0.1", 3)[0].N; n != 0 {
		t.Errorf("planned %d examples for an end below the mean", n)
	}
	if _, err := os.Stat("results.db"); err == nil {
		t.Error("a plan made an archive")
	}
}

func TestForceReplacesAMetric(t *testing.T) {
	inFolder(t)
	records(t, "bound coin.csv --metric test=0.2")
	wantRefusals(t, map[string]string{"bound coin.csv --metric test=0.3": "metric-differs"})
	records(t, "bound coin.csv --metric test=0.3 --force")
	if runs := stored(t); len(runs) != 1 || runs[0].Metrics["test"] != 0.3 {
		t.Errorf("stored %+v", runs)
	}
}

func TestAGateNeedsToKnowTheDirection(t *testing.T) {
	inFolder(t)
	for name, value := range map[string]string{"old": "1,0", "new": "0,1"} {
		must(0, os.WriteFile(name+".csv", []byte("result,wrong\n"+strings.Repeat(value+"\n", 100)), 0o600))
	}
	const gate = "compare old.csv new.csv --no-worse-than 0.01 --loss "
	wantRefusals(t, map[string]string{gate + "result": "direction-needed"})
	for _, more := range []string{"result --higher-is-better", "wrong"} {
		if a := answers(t, gate+more, 3)[0]; a.Verdict != coinbet.Worse {
			t.Errorf("%s: got %+v", more, a)
		}
	}
}

func TestBestPaysForSeveralParameters(t *testing.T) {
	inFolder(t)
	for i, params := range []string{"sigma=1", "sigma=2", "sigma=2 --param lr=0.1", "lr=0.3"} {
		records(t, fmt.Sprintf("bound --empirical 0.%d --n 1000 --kl 5 --side upper --param %s", 4-i%3, params))
	}
	want := records(t, "bound --empirical 0.2 --n 1000 --kl 5 --side upper --no-save --delta 0.0125")[0]
	got := answers(t, "best --over sigma,lr", 0)
	if len(got) != 1 || string(got[0].Choice) != `"lr=0.1 sigma=2"` {
		t.Fatalf("got %+v", got)
	}
	wantEnds(t, got[0], 0, want.Upper)
	verifyAll(t, 5)
}

func TestTheTruthsCodesLeaveTheScoresAlone(t *testing.T) {
	inFolder(t)
	must(0, os.WriteFile("coded.csv", []byte("p,y\n"+strings.Repeat("1,2\n0.25,1\n", 100)), 0o600))
	const line = "threshold coded.csv --score p --truth y --risk false-negative --at-most 0.1"
	wantRefusals(t, map[string]string{line: "out-of-range"})
	if a := answers(t, line+" --map 1=0,2=1", 0)[0]; string(a.Choice) != "1" {
		t.Errorf("chose %s", a.Choice)
	}
}

func TestAFileOnStandardInputIsShuffledToo(t *testing.T) {
	inFolder(t)
	file := must(os.Open("sorted.csv"))
	defer func() { must(0, file.Close()) }()
	var out strings.Builder
	status := shell.Run(t.Context(), program(), strings.Fields("sequence - --no-header --no-save --grid 200 --json"), file, &out, io.Discard)
	if want, _, _ := run(t, "sequence sorted.csv --no-header --no-save --grid 200 --json"); status != 0 || out.String() != want {
		t.Errorf("got %s, want %s", out.String(), want)
	}
}
