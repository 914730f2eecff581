package report_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

var readersFormats = []string{"latex", "markdown", "html", "text", "macros"}

func text(runs report.Runs, o report.TableOptions) string { return must(runs.Table(o)).String() }

func TestEndsAreRoundedOutwardInEveryFormat(t *testing.T) {
	runs := of(made("coinbet", 10, 0.01236, 0.12344))
	for _, format := range readersFormats {
		for _, siunitx := range []bool{false, true} {
			got := written(must(runs.Table(report.TableOptions{Siunitx: siunitx})), format)
			if format != "macros" {
				got += written(raw{runs, report.TableOptions{Siunitx: siunitx}}, format)
			}
			wantAll(t, got, "0.0123", "0.1235")
			wantNone(t, got, "0.0124", "0.1234")
		}
	}
	wantAll(t, text(runs, report.TableOptions{Value: report.Width}), "0.1111") // 0.11108
}

func TestTinyEndsKeepTheirDigits(t *testing.T) {
	table := must(of(made("coinbet", 10, 0, 4.99e-9)).Table(report.TableOptions{}))
	wantAll(t, table, "[0.0000, 5.0e-09]")
	wantAll(t, table.Latex(), `5.0{\times}10^{-9}`)
}

func TestPrintedMeansEncloseTheExactOnes(t *testing.T) {
	rng, interval := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`\[(\S+), (\S+)\]`)
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	for range 500 {
		var results coinbet.Results
		lowers, uppers, count := new(big.Rat), new(big.Rat), 1+rng.IntN(4)
		for k := range count {
			// Short decimals lie next to the printed ones, where a careless rounding errs.
			scale := math.Pow10(-rng.IntN(12))
			r := made("seeded", 10, float64(rng.IntN(200)-100)/1000*scale, float64(100+rng.IntN(900))/1000*scale)
			r.Request.Seed = uint64(k)
			results = append(results, r)
			lowers.Add(lowers, exact(r.Lower))
			uppers.Add(uppers, exact(r.Upper))
		}
		o := report.TableOptions{Digits: 1 + rng.IntN(17), Spread: report.NoSpread}
		ends := interval.FindStringSubmatch(text(of(results...), o))
		o.Value = report.Width
		sum := func(mean string) *big.Rat {
			x, _ := new(big.Rat).SetString(mean)
			return x.Mul(x, big.NewRat(int64(count), 1))
		}
		width := strings.Fields(text(of(results...), o))[3]
		if sum(ends[1]).Cmp(lowers) > 0 || sum(ends[2]).Cmp(uppers) < 0 || sum(width).Cmp(new(big.Rat).Sub(uppers, lowers)) < 0 {
			t.Fatalf("%s of width %s is inside the mean of\n%v", ends[0], width, results)
		}
	}
}

func TestCSVAndJSONKeepEveryBit(t *testing.T) {
	results := breastCancer()
	table, list := must(of(results...).Table(report.TableOptions{Digits: 2})), raw{runs: of(results...)}
	found := map[string]bool{}
	for _, row := range csvRows(table) {
		for _, method := range []string{"coinbet", "kl-ver", "maurer", "mcallester"} {
			found[fmt.Sprint("csv", method, row["n"], must(strconv.ParseFloat(row[method+" lower"], 64)),
				must(strconv.ParseFloat(row[method+" upper"], 64)))] = true
		}
	}
	for _, row := range csvRows(list) {
		found[fmt.Sprint("raw csv", row["method"], row["n"], must(strconv.ParseFloat(row["lower"], 64)),
			must(strconv.ParseFloat(row["upper"], 64)))] = true
	}
	type entry struct {
		Method       string
		N            int
		Lower, Upper float64
	}
	var document, lines struct{ Cells []entry }
	asArray := `{"cells":[` + strings.ReplaceAll(strings.TrimSpace(written(list, "json")), "\n", ",") + "]}"
	must(0, json.Unmarshal([]byte(written(table, "json")), &document))
	must(0, json.Unmarshal([]byte(asArray), &lines))
	for source, entries := range map[string][]entry{"json": document.Cells, "raw json": lines.Cells} {
		for _, e := range entries {
			found[fmt.Sprint(source, e.Method, strconv.Itoa(e.N), e.Lower, e.Upper)] = true
		}
	}
	for _, r := range results {
		for _, source := range []string{"csv", "raw csv", "json", "raw json"} {
			if want := fmt.Sprint(source, r.Method, strconv.Itoa(r.N), r.Lower, r.Upper); !found[want] {
				t.Errorf("missing: %s", want)
			}
		}
	}
}

func TestRepetitionsAreSummarised(t *testing.T) {
	var stored []store.Run
	for k, eighths := range []float64{2, 4, 4, 4, 5, 5, 7, 9} { // mean 5, and squared deviations that sum to 32
		stored = append(stored, repeated(k, made("coinbet", 10, 0, eighths/8)))
	}
	runs := archived(t, stored...)
	for spread, want := range map[string]float64{"sd": math.Sqrt(32.0/7) / 8,
		"se": math.Sqrt(32.0/7/8) / 8} {
		row := csvRows(must(runs.Table(report.TableOptions{Value: report.UpperEnd, Spread: spread})))[0]
		if got := must(strconv.ParseFloat(row["coinbet upper_"+spread], 64)); math.Abs(got-want) > 1e-16 ||
			row["coinbet upper"] != "0.625" || row["coinbet runs"] != "8" {
			t.Errorf("%s: got %v, want 0.625 ± %v of 8 runs", spread, row, want)
		}
		wantAll(t, row["notes"], "A mean of ends is no bound")
	}
	wantAll(t, text(runs, report.TableOptions{Value: report.UpperEnd}), "0.6250 ± 0.0945",
		"mean of 8 runs, ± its standard error", "A mean of ends is no bound")
	wantAll(t, text(runs, report.TableOptions{Value: "coverage"}), "0.8750 ± 0.1250") // an end at the true mean holds it
}

func TestASpreadEndsAtTheLastDigitOfItsMean(t *testing.T) {
	for want, ends := range map[string][2]float64{ // the standard error of two is half their distance
		"0.2501 ± 0.0000":   {0.25, 0.25 + 4e-15},
		"2.6e-09 ± 0.0e-09": {2.55e-9, 2.55e-9 + 4e-24},
		"2.6e-09 ± 0.5e-09": {2.05e-9, 3.05e-9},
		"2.6e-09 ± 2.5e-07": {-2.5e-7, 2.551e-7},
	} {
		runs := archived(t, repeated(0, made("coinbet", 10, -1, ends[0])), repeated(1, made("coinbet", 10, -1, ends[1])))
		wantAll(t, text(runs, report.TableOptions{Value: report.UpperEnd}), want)
	}
}

func TestCoverageIsRoundedDownFromTheFraction(t *testing.T) {
	for hits, want := range map[int]string{57: "0.9500", 40: "0.6666", 60: "1.0000", 0: "0.0000"} {
		var results coinbet.Results
		for k := range 60 {
			r := made("coinbet", 10, 0, 0.25)
			if r.Fingerprint = fmt.Sprintf("%064x", k); k < hits {
				r.Upper = 0.75
			}
			results = append(results, r)
		}
		wantAll(t, text(of(results...).WithTruth(0.5), report.TableOptions{Value: "coverage"}), "10  "+want+" ±",
			"pools runs that differ in input")
	}
}

func TestUnlikeRunsNeverShareACellInSilence(t *testing.T) {
	for key, change := range map[string]func(*store.Run){
		"experiment": func(r *store.Run) { r.Experiment, r.Request.Seed = "other", 1 },
		"scenario":   func(r *store.Run) { r.Scenario = &store.Scenario{Name: "die"} },
		"delta":      func(r *store.Run) { r.Delta, r.Request.Delta = math.Nextafter(0.05, 1), math.Nextafter(0.05, 1) },
		"side":       func(r *store.Run) { r.Request.Side = coinbet.Upper },
		"running":    func(r *store.Run) { r.Request.Running = true },
		"range":      func(r *store.Run) { r.Description.Range = coinbet.Range{High: 4} },
		"m":          func(r *store.Run) { r.M = 2 },
		"tuning":     func(r *store.Run) { r.Request.Tuning.Blocks = 4 },
		"version":    func(r *store.Run) { r.MethodVersion = 2 },
		"kl":         func(r *store.Run) { r.KL, r.Request.Posterior = 2, coinbet.WithKL(nil, 2) },
		"input":      func(r *store.Run) { r.Fingerprint = strings.Repeat("b", 64) },
		"posterior":  func(r *store.Run) { r.Request.Posterior.Weights = []float64{1} },
	} {
		t.Run(key, func(t *testing.T) {
			one, other := store.Run{Result: made("mine", 10, 0, 0.25)}, store.Run{Result: made("mine", 10, 0, 0.75)}
			change(&other)
			runs := archived(t, one, other)
			apart := text(runs, report.TableOptions{})
			wantAll(t, apart, "0.2500", "0.7500")
			wantNone(t, apart, "mean")
			if key != "scenario" {
				wantAll(t, text(runs.Pooling(key), report.TableOptions{}), "0.5000", "A cell pools runs that differ in")
			}
		})
	}
}

func TestSweepsThatOnlyLookLikeRepetitions(t *testing.T) {
	one, other := repeated(0, made("coinbet", 10, 0, 0.25)), repeated(0, made("coinbet", 10, 0, 0.75))
	other.Scenario.Parameters = "p=0.9"
	wantAll(t, text(archived(t, one, other), report.TableOptions{}), "p=0.5", "0.2500", "p=0.9", "0.7500")

	one.Scenario.Regenerable, one.Fingerprint = false, strings.Repeat("a", 64)
	other.Scenario, other.Fingerprint, other.KL = one.Scenario, strings.Repeat("b", 64), 1
	runs := archived(t, one, other)
	wantAll(t, text(runs, report.TableOptions{}), "0.2500", "0.7500", "differ in input, so they stand apart")
	wantAll(t, text(runs.Pooling("input"), report.TableOptions{}), "0.5000", "pools runs that differ in KL and input")
}

func TestCaveatsReachEveryFormat(t *testing.T) {
	runs := archived(t, awkward()...)
	table := must(runs.Table(report.TableOptions{}))
	for _, format := range append(readersFormats, "csv", "json") {
		wantAll(t, written(table, format), "Bayesian", "Asymptotic", "As printed", "0.3, not 0.05", "KL is asserted",
			"Mind", "no bound")
	}
	wantAll(t, must(runs.Widths()), "Bayesian", "Asymptotic", "As printed", "KL is asserted", "Mind", "no bound")
	wantAll(t, table, "=1+1 ᶜ", "ᶜ As printed")
	wantAll(t, must(runs.Table(report.TableOptions{NoNotes: true})).Latex(), "% ᶜ As printed")
}

func TestNoticesThatDifferInEveryRunAreMergedAndNoneIsDropped(t *testing.T) {
	var results coinbet.Results
	for n := 1; n <= 30; n++ {
		r := made("coinbet", n, 0, 1)
		r.Notices = []coinbet.Notice{notice.ForReader("counted", "number %02d", n),
			notice.ForReader(fmt.Sprint(n%9), "kind %d", n%9)}
		results = append(results, r)
	}
	got := written(must(of(results...).Table(report.TableOptions{})), "text")
	wantAll(t, got, "Number 01 (in one run", "Kind 0.", "Kind 8.")
	wantNone(t, got, "Number 07")
}

func TestBoldGoesToTheBestProvenMethod(t *testing.T) {
	credible := made("bayes-uniform", 10, 0.375, 0.5)
	credible.Guarantee = coinbet.Bayesian
	runs := of(made("coinbet", 10, 0.25, 0.75), made("maurer", 10, 0, 0.625), credible, made("coinbet", 20, 0.25, 0.5),
		made("maurer", 20, 0.25, 0.5))
	for value, want := range map[report.Value]string{
		"interval": "[0.2500, 0.7500] [0.2500, 0.5000] [0.2500, " +
			"0.5000]", report.UpperEnd: "0.6250 0.5000 0.5000", "lower": "0.2500 0.2500 0.2500",
	} {
		var bold []string
		for _, match := range regexp.MustCompile(`\*\*(.+?)\*\*`).FindAllStringSubmatch(must(runs.Table(report.TableOptions{Value: value, Bold: true})).Markdown(), -1) {
			bold = append(bold, match[1])
		}
		if got := strings.Join(bold, " "); got != want {
			t.Errorf("%s: %s are bold, want %s", value, got, want)
		}
	}
	transposed := text(runs, report.TableOptions{Rows: []string{"method"}, Value: report.UpperEnd, Bold: true})
	wantAll(t, strings.Join(strings.Fields(transposed), " "), "n = 10 n = 20 coinbet 0.7500 0.5000* maurer 0.6250* 0.5000*")
}

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{"=1+1", "+1", "-1", "@SUM(A1)", " =1"} {
		runs := archived(t, store.Run{Experiment: name, Result: made(name, 10, -0.5, 1)})
		if row := csvRows(raw{runs: runs})[0]; row["experiment"] != "'"+name || row["method"] != "'"+name ||
			row["lower"] != "-0.5" {
			t.Errorf("%q gave %v", name, row)
		}
		if row := csvRows(must(runs.Table(report.TableOptions{})))[0]; row["'"+name+" upper"] != "1" {
			t.Errorf("%q gave %v", name, row)
		}
	}
	name := "<script>a|b</script> --> $x$ \n *y*"
	table := must(of(made("coinbet", 10, 0, 1)).Table(report.TableOptions{Caption: name, Command: name,
		Names: map[string]string{"coinbet": name}}))
	wantNone(t, table.HTML()+table.Markdown(), "<script", "--> $x")
	wantAll(t, table.Markdown(), `a\|b`, `&#36;x&#36;   \*y\*`)
	wantNone(t, table.Latex(), "\n *y")
}

func TestTheOrderOfStoringChangesNoByte(t *testing.T) {
	rng, stored := rand.New(rand.NewPCG(5, 6)), awkward()
	for k := 3; k < 200; k++ {
		r := made("maurer", 8, rng.Float64()*math.Pow10(-rng.IntN(20)), 1+rng.Float64())
		r.Notices = []coinbet.Notice{notice.ForReader("w", "w%d", rng.IntN(30))}
		stored = append(stored, repeated(k, r))
	}
	export := func() map[string]string {
		rng.Shuffle(len(stored), func(i, j int) { stored[i], stored[j] = stored[j], stored[i] })
		runs, files := archived(t, stored...), map[string]string{}
		table, figure := must(runs.Table(report.TableOptions{Bold: true})), must(runs.Widths())
		for _, format := range []string{"csv", "json", "latex", "markdown", "html", "text"} {
			files[format], files["raw "+format] = written(table, format), written(raw{runs: runs}, format)
		}
		for _, format := range []string{"svg", "pdf", "png", "pgfplots"} {
			files[format] = written(figure, format)
		}
		files["macros"] = written(table, "macros")
		return files
	}
	want := export()
	for range 3 {
		for name, got := range export() {
			if got != want[name] {
				t.Errorf("the %s differs", name)
			}
		}
	}
}

func TestTheDigestFollowsTheResults(t *testing.T) {
	digest := func(upper float64) string {
		return regexp.MustCompile(`digest \w{32}`).FindString(must(of(made("coinbet", 10, 0,
			upper)).Table(report.TableOptions{})).Latex())
	}
	if one, other := digest(0.5), digest(0.5001); one == other {
		t.Errorf("two results have the %q", one)
	}
	if one, other := digest(0.5), digest(0.5-1e-10); one != other {
		t.Errorf("another processor turns the %s into the %s", one, other)
	}
}

func TestBadTables(t *testing.T) {
	runs := of(made("coinbet", 10, 0, 1))
	for code, all := range map[string][]report.TableOptions{
		"unknown-key":    {{Rows: []string{"size"}}},
		"named-twice":    {{Rows: []string{"n"}, Columns: []string{"N"}}, {Values: []report.Value{report.KL, report.KL}}},
		"unknown-value":  {{Value: "area"}, {DigitsOf: map[report.Value]int{report.KL: 1}}, {PercentOf: []report.Value{"lower"}}},
		"unknown-spread": {{Spread: "iqr"}},
		"bad-digits":     {{Digits: -1}, {DigitsOf: map[report.Value]int{"interval": 18}}},
		"bad-label":      {{Label: "a}b"}},
		"bad-macro":      {{Macro: "x1"}},
		"two-values":     {{Value: report.Width, Values: []report.Value{report.KL}}},
		"no-true-mean":   {{Value: "coverage"}},
		"two-directions": {{HigherIsBetter: true, LowerIsBetter: true}},
	} {
		for _, o := range all {
			_, err := runs.Table(o)
			wantCode(t, err, code)
		}
	}
	for _, empty := range []report.Runs{{}, of(), report.FromStore(nil, store.Filter{})} {
		_, err := empty.Table(report.TableOptions{})
		wantCode(t, err, "no-runs")
	}
	_, err := of(coinbet.Result{}).Table(report.TableOptions{})
	wantAll(t, err, "result 1")
}

func TestANilTableOrFigureGivesAMessage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.tex")
	for _, table := range []*report.Table{nil, {}} {
		_, checkErr := table.Compare("", "csv")
		_, idsErr := table.IDs("a")
		for _, err := range []error{table.Save(path), table.SaveMacros(path), table.Write(io.Discard, "csv"), checkErr, idsErr} {
			wantCode(t, err, "no-table")
		}
		for _, shown := range []string{table.String(), table.HTML(), table.Latex(), table.Markdown()} {
			wantAll(t, shown, "no table")
		}
	}
	var figure *report.Figure
	wantCode(t, figure.Save(path), "no-figure")
	wantCode(t, figure.Write(io.Discard, "svg"), "no-figure")
	wantAll(t, figure.SVG(), "no figure")
	wantAll(t, figure.String(), "no figure")
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	path, table := filepath.Join(t.TempDir(), "old.svg"), must(of(made("coinbet", 10, 0, 1)).Table(report.TableOptions{}))
	must(0, os.WriteFile(path, []byte("old"), 0o644))
	wantCode(t, table.Save(path), "wrong-format")
	wantCode(t, table.Save(path+".xlsx"), "no-format")
	if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 || string(must(os.ReadFile(path))) != "old" {
		t.Errorf("the folder now holds %v", files)
	}
}
