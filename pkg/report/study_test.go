package report_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

// study returns two methods on two data sets of different n, for the seeds from 1. With the seeds 1 to 3, each mean
// is that of seed 2: upper ends of 1/8 for coinbet and 3/16 for maurer on spam, and twice those on digits; KL = 4;
// a test error of 1/16. Each standard deviation is half its mean.
func study(seeds int) (runs []store.Run) {
	for i, dataset := range []string{"spam", "digits"} {
		for seed := 1; seed <= seeds; seed++ {
			for method, upper := range map[string]float64{"coinbet": 1.0 / 16, "maurer": 3.0 / 32} {
				r := withKL(on(fmt.Sprint(dataset, seed), upper*float64(seed*(i+1))), float64(2*seed))
				r.Method, r.N, r.Metrics = method, 100*(i+1), map[string]float64{"test_error": float64(seed) / 32}
				runs = append(runs, labelled(r, "dataset", dataset, "lr", "0.01", "seed", fmt.Sprint(seed)))
			}
		}
	}
	return runs
}

func rival(upper float64, pairs ...string) store.Run {
	r := must(coinbet.Recorded(coinbet.Record{Method: "rival", Source: "Their Table 2", Delta: 0.05, Upper: &upper}))
	return labelled(store.Run{Experiment: "study", Result: r}, pairs...)
}

func mainTable() report.TableOptions {
	return report.TableOptions{
		Rows: []string{"dataset"}, Values: []report.Value{report.UpperEnd, report.KL, "test_error"},
		Spread: "sd", Percent: true, DigitsOf: map[report.Value]int{report.KL: 0}, Bold: true,
		Names: map[string]string{"dataset": "Data", "spam": "Spambase", "upper": "Risk", "test_error": "Test"},
		Order: map[string][]string{"dataset": {"spam"}, "method": {"maurer"}},
	}
}

func words(text any) string { return strings.Join(strings.Fields(fmt.Sprint(text)), " ") }

func TestAPapersMainTable(t *testing.T) {
	table := must(archived(t, append(study(3), rival(0.1, "dataset", "digits"))...).Table(mainTable()))
	const want = `Data      maurer, Risk (%)  coinbet, Risk (%)  rival ᵇ, Risk (%)  KL     Test (%)
Spambase  18.75 ± 9.38      12.50 ± 6.25*      –                  4 ± 2  6.25 ± 3.12
digits    37.50 ± 18.75     25.00 ± 12.50      10.00*             4 ± 2  6.25 ± 3.12
`
	wantAll(t, strings.NewReplacer(" ᵃ", "", " ᵇ", "").Replace(words(table)), strings.ReplaceAll(words(want), " ᵇ", ""),
		"lr = 0.01", "mean of 3 runs", "Recorded, and not checked: Their Table 2", "KL and Test: of the computed runs only")
	wantNone(t, table.String(), "pools", "also differ", "warning")
	wantAll(t, csvRows(table)[0], "Data:Spambase", "coinbet Risk (%):12.5 ", "coinbet Risk_sd (%):6.25", "coinbet runs:3",
		"kl:4 ", "Test (%):6.25", "rival Risk (%): ")
}

func TestValuesThatDifferStandUnderEachMethod(t *testing.T) {
	runs := study(1)
	for i, r := range runs {
		if r.Method == "maurer" && r.Params["dataset"] == "spam" {
			runs[i].Metrics = nil // so coinbet's must not pass for both
		}
	}
	o := report.TableOptions{Rows: []string{"dataset"}, Values: []report.Value{report.KL, report.UpperEnd, "test_error"}}
	table := must(archived(t, runs...).Table(o))
	wantAll(t, words(table), "dataset KL coinbet, upper coinbet, test_error maurer, upper maurer, test_error",
		"spam 2.0000 0.0625 0.0312 0.0938 –")
	wantAll(t, table.Latex(), `\multicolumn{2}{c}{coinbet} & \multicolumn{2}{c}{maurer}`,
		`\cmidrule(lr){3-4}\cmidrule(lr){5-6}`)
}

func TestAMetricThatSomeRunsLack(t *testing.T) {
	first, second := labelled(on("a", 0.25), "seed", "1"), labelled(on("b", 0.25), "seed", "2")
	repeat := func(seed uint64, metric float64) store.Run {
		return changed(first, func(r *store.Run) { r.Request.Seed, r.Metrics = seed, map[string]float64{"acc": metric} })
	}
	o := report.TableOptions{Value: "acc"}
	wantAll(t, text(archived(t, first, repeat(7, 0.5), second), o), "10  0.5000\n", "Some runs lack acc", "not counted")
	_, err := archived(t, repeat(7, 0.5), repeat(8, 0.75)).Table(o)
	wantCode(t, err, "runs-disagree")
}

func TestPercentKeepsTheEndsOutside(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for range 300 {
		scale := math.Pow10(-rng.IntN(9))
		r := made("coinbet", 10, float64(rng.IntN(2000)-1000)/1e4*scale, float64(1000+rng.IntN(9000))/1e4*scale)
		digits := rng.IntN(6)
		got := text(of(r), report.TableOptions{Percent: true, DigitsOf: map[report.Value]int{"interval": digits}})
		ends := strings.Split(got[strings.Index(got, "[")+1:strings.Index(got, "]")], ", ")
		for side, end := range []float64{r.Lower, r.Upper} {
			printed, _ := new(big.Rat).SetString(ends[side])
			excess, _ := printed.Sub(printed, new(big.Rat).Mul(new(big.Rat).SetFloat64(end), big.NewRat(100, 1))).Float64()
			if excess *= float64(2*side - 1); excess < 0 || excess > math.Pow10(-digits) {
				t.Fatalf("[%v, %v] is printed as %v percent", r.Lower, r.Upper, ends)
			}
		}
	}
}

func TestPercentLeavesWhatIsNoShare(t *testing.T) {
	runs := archived(t, changed(on("a", 0.25), func(r *store.Run) { r.Metrics = map[string]float64{"epochs": 30, "lr": 0.5} }))
	o := report.TableOptions{Values: []report.Value{report.UpperEnd, "epochs", "lr"}, Percent: true, Digits: 1}
	wantAll(t, words(text(runs, o)), "10 25.0 30.0 50.0")
	wantAdvice(t, must(runs.Table(o)).Advice(), "no-share values=epochs")
	outOf100 := changed(on("a", 95), func(r *store.Run) { r.Description.Range.High = 100 })
	wantAll(t, words(text(archived(t, outOf100), report.TableOptions{Value: report.UpperEnd, Percent: true})), "10 95.0000")
	o.PercentOf = []report.Value{report.UpperEnd}
	wantAll(t, words(text(runs, o)), "10 25.0 30.0 0.5")
}

func TestParametersSortAsNumbersAndNeverMix(t *testing.T) {
	var stored []store.Run
	for i, lr := range []string{"10", "9", "1e-3", "-1", "auto", "0.001"} {
		stored = append(stored, labelled(on("a", float64(i+1)/8), "lr", lr, "dataset", "spam"))
	}
	table := must(archived(t, stored...).Table(report.TableOptions{Rows: []string{"dataset"}, Value: report.UpperEnd}))
	var got []string
	for _, row := range csvRows(table) {
		got = append(got, row["lr"])
	}
	wantAll(t, got, "[-1 0.001 1e-3 9 10 auto]")
	wantAdvice(t, table.Advice(), "two-spellings")
}

func TestWhatDiffersBetweenMethodsIsNoted(t *testing.T) {
	other := changed(labelled(on("b", 0.5), "dataset", "spam", "lr", "2"), func(r *store.Run) { r.Method, r.N = "maurer", 20 })
	runs := archived(t, labelled(on("a", 0.25), "dataset", "spam", "lr", "1"), other)
	got := text(runs, report.TableOptions{Rows: []string{"dataset"}, Value: report.UpperEnd})
	wantAll(t, words(got), "spam 0.2500 0.5000", "also differ in lr, n and input")
}

func TestARecordFindsItsRow(t *testing.T) {
	stored := append(study(1), rival(0.3, "dataset", "spam"))
	wantAll(t, words(text(archived(t, stored...), upperEnds)), "spam 100 0.0625 0.0938 0.3000", "Its n is not stated")

	stored = append(study(1), rival(0.3))
	wantAll(t, words(text(archived(t, stored...), upperEnds)), "0.0938 – – – – – 0.3000",
		"does not state their dataset or n")

	stored = append(study(1), rival(0.3, "dataset", "spam"), rival(0.4, "dataset", "spam"))
	got := text(archived(t, stored...), upperEnds)
	wantAll(t, got, "0.3000", "0.4000")
	wantNone(t, got, "mean")
}

func TestANoteFollowsItsAudienceAndNotItsWords(t *testing.T) {
	r := on("a", 0.25)
	r.Notices = []coinbet.Notice{
		notice.ForAuthor("text-column", "clip moved.csv has a column of text"),
		notice.ForReader("grave", "line 7 of mc.Passes was given with --kl: use it with care").Advising("see /home/me"),
	}
	for _, runs := range []report.Runs{archived(t, r), of(r.Result)} {
		table := must(runs.Table(report.TableOptions{}))
		for _, format := range []string{"latex", "html", "csv", "json", "text", "macros"} {
			wantAll(t, written(table, format), "Line 7 of mc.Passes was given with", "use it with care.")
			wantNone(t, written(table, format)+written(raw{runs: runs}, "csv"), "clip", "/home/me")
		}
	}
}

func TestAdviceIsNoNote(t *testing.T) {
	table := must(archived(t, on("a", 0.25)).Table(report.TableOptions{Names: map[string]string{"cionbet": "C", "coinbet": "C"},
		Order: map[string][]string{"method": {"coinbet", "murer"}}}))
	wantAdvice(t, table.Advice(), "unused-name name=cionbet", "unused-order levels=murer")
	wantNone(t, written(table, "latex")+written(table, "html")+written(table, "json"), "cionbet", "murer")
	wantAll(t, table, "cionbet")
	wantAll(t, table.HTML(), "cionbet")
}

func TestRawHasParametersAndMetrics(t *testing.T) {
	runs := archived(t, append(study(1), rival(0.3, "dataset", "spam"))...)
	rows := csvRows(raw{runs: runs})
	wantAll(t, rows[0], "dataset:spam", "lr:0.01", " seed:1", "method_seed:0", "test_error:0.03125")
	wantAll(t, rows[len(rows)-1], " n: ", " m: ", " kl: ", " seed: ", "test_error: ", "settings:source=Their Table 2")
	wantAll(t, words(written(raw{runs: runs}, "text")), "dataset lr seed method", "0.3000 –")
}

func TestACellLeadsToItsRuns(t *testing.T) {
	stored := study(3)
	var want []string
	for _, r := range stored {
		if r.Method == "maurer" && r.Params["dataset"] == "spam" {
			want = append(want, must(r.ComputeID()))
		}
	}
	slices.Sort(want)
	table := must(archived(t, stored...).Table(mainTable()))
	for _, name := range []string{"dataset=spam/maurer/upper-sd", "dataset=spam/maurer", "maurer/Spambase",
		"spam/method=maurer/kl"} {
		if got := must(table.IDs(name)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	var document struct{ Cells []struct{ IDs []string } }
	if must(0, json.Unmarshal([]byte(written(table, "json")), &document)); !slices.Equal(document.Cells[0].IDs, want) {
		t.Errorf("the first cell has %v, want %v", document.Cells[0].IDs, want)
	}
	for name, want := range map[string]string{"spam": "several-cells", "mnist/maurer": "no-such-cell", "": "no-such-cell"} {
		_, err := table.IDs(name)
		wantCode(t, err, want)
	}
}

var checkable = []string{"latex", "macros", "markdown", "html", "csv", "json"}

func TestCheckNamesTheCellsThatMoved(t *testing.T) {
	stored := append(study(3), rival(0.1, "dataset", "digits"))
	before, elsewhere := archived(t, stored...), slices.Clone(stored)
	for i := range len(stored) - 1 {
		elsewhere[i].Upper += 1e-12 // each printed end lay on a boundary, so it changes
	}
	otherProcessor := archived(t, elsewhere...)
	seed := changed(labelled(withKL(on("new", 0.75), 4), "dataset", "spam", "lr", "0.01", "seed", "4"),
		func(r *store.Run) { r.N = 100 })
	after := archived(t, append(stored, seed)...)
	for style := range 4 {
		o := mainTable()
		o.Values, o.DigitsOf, o.Siunitx, o.Longtable = o.Values[:1], nil, style&1 != 0, style&2 != 0
		for _, format := range checkable {
			file := written(must(before.Table(o)), format)
			compare := func(runs report.Runs) report.Differences {
				return must(must(runs.Table(o)).Compare(file, format))
			}
			if got := append(compare(before), compare(otherProcessor)...); len(got) > 0 {
				t.Errorf("%s differs from the same runs:\n%s", format, got)
			}
			moved := compare(after)
			wantAll(t, moved, "12.5", "28.1") // (1/16 + 2/16 + 3/16 + 3/4) / 4
			for _, d := range moved {
				if cell := strings.ToLower(d.Cell); !strings.Contains(cell, "spam") || !strings.Contains(cell, "coinbet") {
					t.Errorf("%s: %v is named too", format, d)
				}
			}
		}
	}
}

func TestCheckSeesAnyEditedNumber(t *testing.T) {
	runs := archived(t, awkward()...)
	for _, o := range []report.TableOptions{{Bold: true, PowersOfTwo: true}, {Siunitx: true, Bold: true, Caption: hostile}} {
		table := must(runs.Table(o))
		for _, format := range checkable {
			file := written(table, format)
			if got := must(table.Compare(file, format)); len(got) > 0 {
				t.Errorf("%s differs from itself:\n%s", format, got)
			}
			for _, number := range []string{"0.710", "-0.25"} {
				edited := strings.Replace(file, number, strings.NewReplacer("7", "6", "-", "").Replace(number), 1)
				if got := must(table.Compare(edited, format)); len(got) != 1 {
					t.Errorf("%s, with %s edited, has the differences:\n%s", format, number, got)
				}
			}
			_, err := table.Compare("", format)
			wantCode(t, err, "no-table")
		}
	}
}

func TestCheckSeesAnEditedNumberInTheNotes(t *testing.T) {
	for _, o := range []report.TableOptions{{}, {NoNotes: true}, {Siunitx: true, Longtable: true}, {Caption: "At δ = 0.05"}} {
		table := must(of(threeModels()...).Table(o))
		for _, format := range []string{"latex", "macros", "markdown", "html", "json"} {
			file := written(table, format)
			got := must(table.Compare(strings.Replace(file, " = 0.05", " = 0.01", 1), format))
			if got.String() != "δ in the notes: 0.01 → 0.05" {
				t.Errorf("%s, with δ edited, has the differences:\n%s", format, got)
			}
			for _, reworded := range []string{" is five percent", " = 5e-2", " = 0.05 and k = 3"} {
				if got := must(table.Compare(strings.Replace(file, " = 0.05", reworded, 1), format)); len(got) > 0 {
					t.Errorf("%s, with %q, has the differences:\n%s", format, reworded, got)
				}
			}
		}
	}
}

func TestCheckNamesRowsThatComeAndGo(t *testing.T) {
	path, o := filepath.Join(t.TempDir(), "numbers.tex"), report.TableOptions{Value: report.UpperEnd}
	old, now := must(of(made("coinbet", 1, 0, 1),
		made("coinbet", 2, 0, 0.5)).Table(o)), must(of(made("coinbet", 3, 0, 0.5)).Table(o))
	must(0, old.Save(path))
	wantAll(t, must(now.Check(path)), "3 / coinbet: absent → 0.5000\n1 / coinbet: 1.0000 → absent\n2 / coinbet")
	must(0, old.SaveMacros(path))
	wantAll(t, must(now.Check(path)), "n=1/coinbet/upper: 1.0000 → absent")
}

// oddNames holds what LaTeX, HTML, Markdown or a spreadsheet might not take for text.
var oddNames = []string{`say "5%" it's`, "a_b", "=1+1", "<b>", "λ данные"}

func oddStudy() (runs []store.Run, o report.TableOptions) {
	o.Values = []report.Value{report.UpperEnd}
	for i, name := range oddNames {
		r := labelled(on("a", float64(i+1)/8), "<b>_%\"ключ", name)
		r.Metrics, o.Values = map[string]float64{name: 0.5}, append(o.Values, report.Value(name))
		runs = append(runs, r)
	}
	o.Rows = []string{"<b>_%\"ключ"}
	return runs, o
}

func TestParametersAndMetricsStayText(t *testing.T) {
	stored, o := oddStudy()
	runs := archived(t, stored...)
	table := must(runs.Table(o))
	wantNone(t, written(table, "html")+written(table, "markdown")+written(raw{runs: runs}, "html"), "<b>")
	wantAll(t, written(table, "markdown"), `a\_b`, "λ данные")
	for _, rows := range [][]map[string]string{csvRows(table), csvRows(raw{runs: runs})} {
		wantAll(t, rows, o.Rows[0]+":'=1+1", o.Rows[0]+":"+oddNames[0])
		wantNone(t, fmt.Sprint(rows), ":=1+1", "map[=1+1")
	}
	var document struct{ Cells []map[string]any }
	must(0, json.Unmarshal([]byte(written(table, "json")), &document))
	for _, c := range document.Cells {
		if name, _ := c[o.Rows[0]].(string); c[name] != 0.5 {
			t.Errorf("the cell %v lacks its metric", c)
		}
	}
	for _, format := range checkable {
		if got := must(table.Compare(written(table, format), format)); len(got) > 0 {
			t.Errorf("%s differs from itself:\n%s", format, got)
		}
	}
	wantNone(t, must(runs.Plot(report.PlotOptions{X: o.Rows[0], Value: "<b>"})).SVG(), "<b>")
}

type countingBar struct{ done, total int64 }

func (b *countingBar) Add(steps int64) { b.done += steps }
func (b *countingBar) Finish()         {}

func TestTheBarReachesItsTotal(t *testing.T) {
	var results coinbet.Results
	for n := range 300 {
		results = append(results, made("coinbet", n+1, 0, 1))
	}
	bar := new(countingBar)
	ctx := host.With(t.Context(), host.Host{NewBar: func(_ string, total int64) host.Bar { bar.total = total; return bar }})
	if must(of(results...).WithContext(ctx).Table(upperEnds)); bar.done != 300 || bar.total != 300 {
		t.Errorf("the bar ends at %d of %d", bar.done, bar.total)
	}
}

func TestRunsSayWhatTheyAre(t *testing.T) {
	wantAll(t, archived(t, study(1)...).Pooling("lr"), "4 stored runs, pooling lr.")
	wantAll(t, of(made("coinbet", 1, 0, 1)), "1 result.")
	wantAll(t, report.Runs{}, "no runs")
}
