package report_test

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/best"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

// member has the interval [upper − 1/8, upper], and conclusions from names and values in turn.
func member(key, name string, upper float64, conclusions ...string) coinbet.Member {
	m := coinbet.Member{
		Keys: coinbet.Facts{key: name}, N: 10, Side: coinbet.Both, Share: 0.0125, Conclusions: coinbet.Facts{},
		Lower: upper - 0.125, Empirical: upper - 0.0625, Upper: upper,
	}
	for i := 0; i < len(conclusions); i += 2 {
		m.Conclusions[conclusions[i]] = conclusions[i+1]
	}
	return m
}

// family returns the answer to a question that no package defines.
func family(data string, members ...coinbet.Member) store.Run {
	return changed(on(data, 1), func(r *store.Run) { r.Question, r.Members = "made up", members })
}

func leaderboard(data string) store.Run {
	return family(data, member("model", "zebra", 0.25, "rank_best", "1", "rank_worst", "2"),
		member("model", "ant_1", 0.375, "rank_best", "1", "rank_worst", "2"),
		member("model", "mole", 0.75, "rank_best", "3", "rank_worst", "3"))
}

// threeModels compares models that err on 10%, 12% and 50% of 400 examples.
func threeModels() coinbet.Results {
	rows := make([][]float64, 400)
	for i := range rows {
		rows[i] = make([]float64, 3)
		for j, errors := range []int{40, 48, 200} {
			if (i+20*j)%400 < errors {
				rows[i][j] = 1
			}
		}
	}
	losses := must(must(coinbet.FromRows(rows)).Described(coinbet.Description{Names: []string{"a", "b", "c"}}))
	return must(coinbet.Compare(losses, coinbet.Request{Delta: 0.05})).Results()
}

func TestAComparisonShowsItsVerdictsUnderTheJointDelta(t *testing.T) {
	results := threeModels()
	for _, runs := range []report.Runs{of(results...), archived(t, store.Run{Result: results[0]})} {
		table := must(runs.Table(report.TableOptions{}))
		for _, format := range append(readersFormats, "csv", "json") {
			files := []string{written(table, format)}
			if format != "macros" {
				files = append(files, written(raw{runs: runs}, format))
			}
			for _, file := range files {
				if wantNone(t, file, "0.01666"); strings.Count(file, "worse") != 2 || strings.Count(file, "undecided") != 1 ||
					!strings.Contains(file, "0.05") {
					t.Errorf("%s lacks the verdicts or their δ:\n%s", format, file)
				}
			}
		}
		wantAll(t, csvRows(table)[2], "pair:c − b", "delta:0.05 ", "mixture verdict:worse",
			fmt.Sprint("mixture upper:", results[0].Members[2].Upper))
		wantAll(t, written(table, "macros"), `/mixture/verdict}{\mbox{undecided}}`)
		for _, format := range checkable {
			file := written(table, format)
			if got := must(table.Compare(strings.Replace(file, "undecided", "better", 1), format)); len(got) != 1 {
				t.Errorf("%s, with a verdict edited, has the differences:\n%s", format, got)
			}
		}
	}
}

func TestAComparisonOfScoresSaysSoAndStandsApart(t *testing.T) {
	ofLosses := threeModels()[0]
	ofScores := must(coinbet.Comparer{HigherIsBetter: true}.Compare(t.Context(), ofLosses.Losses, ofLosses.Request)).Results()[0]
	wantAll(t, text(of(ofScores), report.TableOptions{}), "for the difference (higher is better)")
	both := text(of(ofLosses, ofScores), report.TableOptions{})
	if strings.Count(both, "worse") != 2 || strings.Count(both, "undecided") != 2 {
		t.Errorf("a verdict is lost:\n%s", both)
	}
}

func TestMembersKeepTheirFamilysOrder(t *testing.T) {
	runs := archived(t, leaderboard("a"))
	wantAll(t, words(text(runs, report.TableOptions{})),
		"zebra 10 [0.1250, 0.2500] 1 2 ant_1 10 [0.2500, 0.3750] 1 2 mole 10 [0.6250, 0.7500] 3 3")
	wantAll(t, words(text(runs, report.TableOptions{Value: "rank_worst", Order: map[string][]string{"model": {"mole"}}})),
		"mole 10 3 zebra 10 2 ant_1 10 2")

	groups := func(dataset string, names ...string) store.Run {
		var members []coinbet.Member
		for _, name := range names {
			members = append(members, member("group", name, 0.5))
		}
		return labelled(family(dataset, members...), "dataset", dataset)
	}
	runs = archived(t, groups("x", "s", "r", "mean"), groups("y", "r", "s", "t", "u", "mean"))
	labels := func(o report.TableOptions) (order string) {
		for _, row := range csvRows(must(runs.Table(o))) {
			order += row["group"] + " "
		}
		return order
	}
	wantAll(t, labels(report.TableOptions{}), "s r mean r s t u mean ")
	wantAll(t, labels(report.TableOptions{Rows: []string{"group"}, Columns: []string{"dataset"}}), "t u mean ")
}

func TestConclusionsAreShownOnlyWhereAllRunsAgree(t *testing.T) {
	other := family("b", member("model", "ant_1", 0.125, "rank_best", "1", "rank_worst", "1"),
		member("model", "zebra", 0.75, "rank_best", "2", "rank_worst", "3"), member("model", "mole", 0.75, "rank_worst", "3"))
	table := must(archived(t, labelled(leaderboard("a"), "seed", "1"), labelled(other, "seed", "2")).Table(
		report.TableOptions{Values: []report.Value{report.UpperEnd, "rank_best", "rank_worst"}, Spread: report.NoSpread}))
	wantAll(t, words(table), "zebra 10 0.5000 – –", "ant_1 10 0.2500 1 –", "mole 10 0.7500 – 3", "where the runs disagree")
}

func TestAChoiceMayBeNone(t *testing.T) {
	choice := func(dataset, chosen string, members ...coinbet.Member) store.Run {
		r := labelled(family(dataset, members...), "dataset", dataset)
		r.Conclusions = coinbet.Facts{"choice": chosen}
		return r
	}
	runs := archived(t, choice("x", "none"), choice("y", "t9", member("candidate", "t9", 0.25)))
	wantAll(t, words(text(runs, report.TableOptions{})), "x – 10 – none", "y t9 10 [0.1250, 0.2500] t9")
	wantAll(t, csvRows(raw{runs: runs}), "choice:none", " upper: ")
	wantAll(t, words(text(archived(t, choice("x", "none")), report.TableOptions{Bold: true})), "10 – none")
}

func TestAQuestionsSettingsActAsParameters(t *testing.T) {
	limited := func(limit float64) store.Run {
		r := family("a", member("candidate", "t9", limit))
		r.Request.Settings, r.Conclusions = coinbet.Facts{}.With("at_most", limit), coinbet.Facts{"choice": "t9"}
		return r
	}
	wantAll(t, words(text(archived(t, limited(0.1)), upperEnds)), "t9 10 0.1000", "at_most = 0.1")
	wantAll(t, words(text(archived(t, limited(0.1), limited(0.2)), upperEnds)), "0.1 t9 10 0.1000 0.2 t9 10 0.2000")
}

func TestAFamilyNeverSharesACellWithAnotherClaim(t *testing.T) {
	seed := func(r store.Run, seed string) store.Run { return labelled(r, "model", "zebra", "seed", seed) }
	bare := member("", "", 0.25)
	bare.Keys = nil
	planned := changed(family("b", bare), func(r *store.Run) { r.Request.Settings = coinbet.Facts{"planned": "1"} })
	got := text(archived(t, seed(family("a", bare), "1"), seed(planned, "2"),
		seed(on("c", 0.5), "3"), seed(leaderboard("d"), "4")), upperEnds)
	wantNone(t, got, "mean of")
}

func TestTargetsWithOtherParametersStandApart(t *testing.T) {
	for _, words := range []string{"quantile", "quantile 0.9 or 0.95"} {
		at := func(level, seed string, upper float64) store.Run {
			r := labelled(on(seed, upper), "seed", seed)
			r.Description.Target = coinbet.Target{Name: "quantile", Words: words, Parameters: coinbet.Facts{"level": level}}
			return r
		}
		wantAll(t, text(archived(t, at("0.9", "1", 0.25), at("0.95", "2", 0.75)), upperEnds), "0.2500", "0.7500", "0.95")
	}
}

func TestBoldHonoursTheDirection(t *testing.T) {
	models := func(d coinbet.Description) report.Runs {
		var stored []store.Run
		for model, ends := range map[string][2]float64{"low": {0.5, 0.625}, "high": {0.75, 1}} {
			r := labelled(on(model, ends[1]), "model", model)
			r.Lower, r.Empirical, r.Description = ends[0], ends[0]+0.0625, d
			stored = append(stored, r)
		}
		return archived(t, stored...)
	}
	named, starred := []string{"val_accuracy"}, regexp.MustCompile(`(?m)^(\w+) .*\*`)
	for _, value := range []report.Value{"interval", "lower", "upper", "empirical"} {
		for _, c := range []struct {
			stored        coinbet.Description
			higher, lower bool
			want          string
		}{
			{want: "low"},
			{higher: true, want: "high"},
			{stored: coinbet.Description{HigherIsBetter: true}, want: "high"},
			{stored: coinbet.Description{Names: named}, higher: true, want: "high"},
			{stored: coinbet.Description{Names: named}, lower: true, want: "low"},
			{stored: coinbet.Description{Names: named, LowerIsBetter: true}, want: "low"},
			{stored: coinbet.Description{Names: named}, want: "direction-needed"},
			{stored: coinbet.Description{Reading: coinbet.Facts{"loss": "exact_match"}}, want: "direction-needed"},
			{stored: coinbet.Description{HigherIsBetter: true}, lower: true, want: "two-directions"},
		} {
			table, err := models(c.stored).Table(report.TableOptions{Value: value, Bold: true,
				HigherIsBetter: c.higher, LowerIsBetter: c.lower})
			if err != nil {
				wantCode(t, err, c.want)
			} else if got := starred.FindAllStringSubmatch(table.String(), -1); len(got) != 1 || got[0][1] != c.want {
				t.Errorf("%s, %+v: the marks are wrong in\n%s", value, c, table)
			}
		}
	}
	// A table that marks nothing, or only the narrowest, needs no direction.
	must(models(coinbet.Description{Names: named}).Table(report.TableOptions{}))
	must(models(coinbet.Description{Names: named}).Table(report.TableOptions{Value: report.Width, Bold: true}))

	// On the same scores, the best method is the one with the tightest end.
	runs := of(made("coinbet", 10, 0.5, 0.75), made("maurer", 10, 0.25, 1))
	for value, want := range map[report.Value]string{"lower": "0.5000* 0.2500", "upper": "0.7500* 1.0000"} {
		wantAll(t, words(text(runs, report.TableOptions{Value: value, Bold: true, HigherIsBetter: true})), want)
	}
}

func TestBoldAcrossAParameterIsNoBound(t *testing.T) {
	const caveat = "The best of several values of sigma, picked after seeing them, is no bound"
	tries := archived(t, labelled(on("a", 0.25), "sigma", "1"), labelled(on("b", 0.5), "sigma", "2"))
	for _, o := range []report.TableOptions{{Rows: []string{"sigma"}}, {Columns: []string{"sigma"}}} {
		wantNone(t, text(tries, o), "The best")
		o.Bold = true
		for _, format := range append(readersFormats, "json") {
			wantAll(t, written(must(tries.Table(o)), format), caveat)
		}
		o.Value = "empirical"
		wantNone(t, text(tries, o), "The best")
	}
	wantNone(t, text(archived(t, leaderboard("a")), report.TableOptions{Bold: true}), "The best") // its δ is joint
}

func TestTheBestOfASearchIsShownOnlyWhileItHolds(t *testing.T) {
	archive := must(store.Open(filepath.Join(t.TempDir(), "results.db")))
	defer func() { must(0, archive.Close()) }()
	try := func(seed, sigma string, errors int) {
		column := slices.Repeat([]float64{0}, 100)
		copy(column, slices.Repeat([]float64{1}, errors))
		r := must(coinbet.Bound(must(coinbet.FromColumns(column)), coinbet.Request{Delta: 0.05}))
		must(archive.SaveRuns(labelled(store.Run{Result: r}, "seed", seed, "sigma", sigma)))
	}
	choose := func() (upper float64) {
		answers := must(best.Over(archive, "sigma", best.Options{}))
		must(archive.SaveRuns(answers...))
		return (answers[0].Members[0].Upper + answers[1].Members[0].Upper) / 2
	}
	runs := report.FromStore(archive, store.Filter{Tags: []string{"best"}})
	wantRow := func(upper float64, choice, note string) {
		t.Helper()
		rows := csvRows(must(runs.Table(report.TableOptions{})))
		if got := must(strconv.ParseFloat(rows[0]["coinbet upper"], 64)); len(rows) != 1 || math.Abs(got-upper) > 1e-15 ||
			rows[0]["coinbet choice"] != choice || rows[0]["coinbet runs"] != "2" || rows[0]["delta"] != "0.05" {
			t.Errorf("got %v, want the mean %v of 2 runs and the choice %q", rows, upper, choice)
		}
		wantAll(t, rows[0]["notes"], note)
	}
	try("1", "0.1", 10)
	try("1", "0.3", 20)
	try("2", "0.1", 12)
	try("2", "0.3", 30)
	wantRow(choose(), "0.1", "Best of 2")
	try("1", "1", 40)
	try("2", "1", 5)
	_, err := runs.Table(report.TableOptions{})
	wantCode(t, err, "stale")
	wantRow(choose(), "", "Best of 3")
}

func TestAnUpperEndMayBeInfinite(t *testing.T) {
	unbounded := func(seed string, upper float64) store.Run {
		r := labelled(on(seed, upper), "seed", seed)
		r.Description.Range, r.Empirical = coinbet.Range{High: math.Inf(1)}, 2
		return r
	}
	runs := archived(t, unbounded("1", 3), unbounded("2", math.Inf(1)), labelled(unbounded("3", 4), "dataset", "b"))
	table := must(runs.Table(report.TableOptions{Values: []report.Value{"interval", report.Width}, Spread: report.NoSpread}))
	wantAll(t, table.Latex(), `[0.0000, \infty]`, "[0.0000, 4.0000]")
	wantAll(t, csvRows(table), "coinbet upper:Infinity", "coinbet width:Infinity")
	for _, format := range checkable {
		edited := strings.ReplaceAll(written(table, format), "4", "3")
		if len(must(table.Compare(written(table, format), format))) > 0 || len(must(table.Compare(edited, format))) == 0 {
			t.Errorf("%s is not checked", format)
		}
	}
	wantAll(t, must(runs.Plot(report.PlotOptions{Value: report.UpperEnd})).Caption(), "no upper limit")
}
