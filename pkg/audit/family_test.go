package audit_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/best"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/leaderboard"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/threshold"
)

// exceedance proves a target that no package knows: the share of losses above a level, by Hoeffding's inequality.
var exceedance = coinbet.Method{
	Name: "exceedance", Version: 1, Guarantee: coinbet.FixedN, Deterministic: true,
	Accepts: []coinbet.Kind{{Name: "sample", Inspect: shareAbove}},
	Proves: []coinbet.Target{
		{Name: "share above", Words: "share above {level}", Parameters: coinbet.Facts{"level": "a loss"}},
	},
	Compute: func(_ context.Context, c coinbet.Claim) (coinbet.Proof, error) {
		radius := math.Sqrt(math.Log(2/c.Delta) / float64(2*c.N))
		return coinbet.Proof{Lower: c.Empirical - radius, Upper: c.Empirical + radius}, nil
	},
}

func shareAbove(in coinbet.Input) (float64, error) {
	level, err := in.Description.Target.Parameters.Number("level")
	above := slices.DeleteFunc(must(in.Losses.Column(0)), func(x float64) bool { return x <= level })
	return float64(len(above)) / float64(in.N), err
}

func above(level float64, column []float64) coinbet.Input {
	target := coinbet.Target{Name: "share above", Parameters: coinbet.Facts{}.With("level", level)}
	return coinbet.Input{
		Kind: "sample", N: len(column), M: 1, Losses: must(coinbet.FromColumns(column)),
		Description: coinbet.Description{Target: target},
	}
}

// firstWithin is a question that no package knows. It chooses the first model whose share of losses above ½ is shown
// to be within a limit.
var firstWithin = coinbet.Question{
	Name: "first within", Settings: []coinbet.Option{{Name: "limit"}},
	Answer: func(ctx context.Context, f *coinbet.Family) error {
		limit, err := f.Request.Settings.Number("limit")
		f.Conclusions = coinbet.Facts{"choice": "none"}
		for j := 0; j < f.M && err == nil; j++ {
			var m coinbet.Member
			name := f.Description.Names[j]
			m, err = f.Bound(ctx, coinbet.Facts{"model": name}, above(0.5, must(f.Losses.Column(j))), f.Share(f.Delta, f.M))
			if f.Members = append(f.Members, m); m.Upper <= limit && f.Conclusions["choice"] == "none" {
				f.Conclusions["choice"] = name
			}
		}
		return err
	},
}

// ofFive returns 1,000 losses, of which that many in five are 0.9, and the rest 0.2.
func ofFive(large int) []float64 {
	return slices.Repeat(append(slices.Repeat([]float64{0.9}, large), slices.Repeat([]float64{0.2}, 5-large)...), 200)
}

func exceedanceRun(level float64) store.Run {
	r := must(exceedance.BoundInput(context.Background(), above(level, ofFive(2)), coinbet.Request{Delta: 0.05}))
	return store.Run{Experiment: "own target", Result: r}
}

func choiceRun(limit float64) store.Run {
	table := must(must(coinbet.FromColumns(ofFive(2), ofFive(1))).Described(coinbet.Description{Names: []string{"small", "large"}}))
	req := coinbet.Request{Delta: 0.05, Settings: coinbet.Facts{}.With("limit", limit)}
	return store.Run{Experiment: fmt.Sprint("limit ", limit), Result: must(exceedance.Answering(firstWithin).Bound(table, req))}
}

func wantInTable(t *testing.T, db *store.Store, experiment string, parts ...string) {
	t.Helper()
	table := must(report.FromStore(db, store.Filter{Experiment: experiment}).Table(report.TableOptions{})).String()
	for _, want := range parts {
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %q:\n%s", want, table)
		}
	}
}

func TestATargetAndAFamilyOfOnesOwnAreStoredVerifiedMergedAndExported(t *testing.T) {
	source, ids := storetest.New(t, exceedanceRun(0.5), exceedanceRun(0.95), choiceRun(0.3), choiceRun(0.01))
	db, _ := storetest.New(t)
	if merged := must(db.Merge(source.Path(), source.Path())); merged.Added != 4 || merged.Present != 4 {
		t.Fatal(merged)
	}
	wantCounts(t, db, notKept(), 4, 0, 0)
	unknown := wantCounts(t, db, audit.Options{Methods: notKept().Methods}, 2, 0, 2).Unchecked[0]
	if code := notice.Of(unknown.Err).Code; code != "no-such-question" {
		t.Errorf("without its question, a family is not checked for the reason %q", code)
	}
	for i, want := range map[int]string{2: "large", 3: "none"} {
		if r := must(db.Get(ids[i])); r.Conclusions["choice"] != want || r.Members[1].Target.Parameters["level"] != "0.5" {
			t.Errorf("got\n%v\nwant the choice %s", r, want)
		}
	}
	// 0.4 ± √(ln 40 / 2000) = 0.4 ± 0.042947; each of two members has √(ln 80 / 2000) = 0.046808.
	wantInTable(t, db, "own target", "share above 0.5", "share above 0.95", "0.3570", "0.4430")
	wantInTable(t, db, "limit 0.3", "small", "0.3531", "0.4469", "large", "0.1531", "0.2469", "δ = 0.05", "choice")
	wantInTable(t, db, "limit 0.01", "none")
}

func TestAForgedTargetOrFamilyFails(t *testing.T) {
	for _, c := range []struct {
		run  store.Run
		edit string
	}{
		{exceedanceRun(0.5), `UPDATE annexes SET target_parameters = '{"level":"0.1"}'`},
		{exceedanceRun(0.5), `UPDATE annexes SET target_parameters = '{"level":"0.1"}'; UPDATE runs SET target_words = 'share above 0.1'`},
		{exceedanceRun(0.5), "UPDATE runs SET target_words = 'median'"},
		{choiceRun(0.01), `UPDATE annexes SET conclusions = '{"choice":"large"}'`},
		{choiceRun(0.3), `UPDATE annexes SET question_settings = '{"limit":"0.01"}'`},
		{choiceRun(0.3), "UPDATE members SET upper = upper - 1e-6 WHERE position = 1"},
		{choiceRun(0.3), "UPDATE members SET share = 0.05"},
		{choiceRun(0.3), "UPDATE members SET keys = replace(keys, 'small', 'other')"},
		{choiceRun(0.3), "UPDATE members SET target_words = 'median'"},
		{choiceRun(0.3), "DELETE FROM members WHERE position = 1"},
		{choiceRun(0.3), "UPDATE runs SET delta = 0.025, requested_delta = 0.025"},
		{storetest.Families()[0], `UPDATE members SET conclusions = '{"verdict":"better"}'`},
		{storetest.Families()[0], "UPDATE members SET lower = lower + 1e-6"},
		{storetest.Families()[0], "UPDATE annexes SET higher_is_better = 1"},
	} {
		t.Run(c.edit, func(t *testing.T) {
			db, plain := edited(t, c.run, c.edit)
			if _, err := db.List(store.Filter{}); notice.Of(err).Code != "altered" {
				t.Errorf("the list gives %v, want the code altered", err)
			}
			recomputeDigests(plain)
			must(db.List(store.Filter{}))
			wantCounts(t, db, notKept(), 0, 1, 0)
		})
	}
}

func TestFamiliesPassWithTheirTableOrByHash(t *testing.T) {
	runs := storetest.Families()
	db, _ := storetest.New(t, runs...)
	wantCounts(t, db, audit.Options{}, len(runs), 0, 0)
	for i := range runs {
		runs[i].HashOnly = true
	}
	db, _ = storetest.New(t, runs...)
	wantCounts(t, db, audit.Options{}, 0, 0, len(runs))
	wantCounts(t, db, audit.Options{Tables: []*coinbet.Losses{storetest.Models()}}, len(runs), 0, 0)
}

// saveAnswers stores an answer to each built-in question but the comparison, a quantile and one draw's certificate.
func saveAnswers(db *store.Store) {
	models, req := storetest.Models(), coinbet.Request{Delta: 0.05}
	column := func(j int) *coinbet.Losses { return must(coinbet.FromColumns(must(models.Column(j)))) }
	tasks := slices.Repeat([]string{"algebra", "algebra", "algebra", "geometry"}, 100)
	scores := must(threshold.Scores(must(coinbet.FromColumns(ofFive(2)[:400])), column(1), threshold.FalseNegative))
	must(db.Save("answers",
		must(leaderboard.Rank(models, req)), must(leaderboard.Rank(must(models.Grouped(tasks)), req)),
		must(leaderboard.ByGroup(must(column(0).Grouped(tasks)), req)),
		must(leaderboard.ByGroup(must(column(0).Grouped(tasks)), coinbet.Request{Delta: 0.05, InOrder: true})),
		must(leaderboard.Gate(models, 0.1, req)).Results()[0],
		must(threshold.Choose(models.Input(), 0.2, req)), must(threshold.Choose(models.Input(), 0.01, req)),
		must(threshold.Choose(scores, 0.9, req)), must(classic.Quantile(must(coinbet.FromColumns(ofFive(1))), 0.5, req)),
		must(coinbet.Mixture.BoundInput(context.Background(), coinbet.OneDraw(column(0), 1.5), req))))
	for j, sigma := range []string{"0.01", "0.03"} {
		try := must(coinbet.Bound(column(j), req))
		must(db.SaveRuns(store.Run{Experiment: "search", Params: map[string]string{"sigma": sigma}, Result: try}))
	}
	must(db.SaveRuns(must(best.Over(db, "sigma", best.Options{Filter: store.Filter{Experiment: "search"}}))...))
}

func TestEveryBuiltInQuestionPassesAfterAMerge(t *testing.T) {
	source, _ := storetest.New(t, storetest.Families()[0])
	saveAnswers(source)
	db, _ := storetest.New(t)
	if merged := must(db.Merge(source.Path(), source.Path())); merged.Added != 14 || merged.Present != 14 {
		t.Error(merged)
	}
	recomputeDigests(storetest.Plain(t, db.Path())) // the documented digests are the stored ones, or best loses its tries
	wantCounts(t, db, audit.Options{}, 14, 0, 0)
	for _, q := range methods.Questions() {
		if !slices.ContainsFunc(must(db.List(store.Filter{})), func(r store.Run) bool { return r.Question == q.Name }) {
			t.Errorf("no run answers %q", q.Name)
		}
	}
}

func TestAComparisonOfAHundredModelsTakesItsInputAndAKilobyteAPair(t *testing.T) {
	const n, m, pairs = 200, 100, 100 * 99 / 2
	rng, values, names := rand.New(rand.NewPCG(1, 2)), make([]float64, n*m), make([]string, m)
	for i := range values {
		values[i], names[i%m] = rng.Float64(), fmt.Sprint("organisation/model-", i%m, "-instruct")
	}
	table := must(must(coinbet.FromMatrix(n, m, values)).Described(coinbet.Description{Names: names}))
	family := must(coinbet.Compare(table, coinbet.Request{Delta: 0.05})).Results()[0]
	db, ids := storetest.New(t, store.Run{Result: family})
	size := must(os.Stat(db.Path())).Size()
	if t.Logf("%d bytes a pair", (size-8*n*m)/pairs); size > 8*n*m+1000*pairs || len(must(db.Get(ids[0])).Members) != pairs {
		t.Errorf("the archive has %d bytes, want at most %d", size, 8*n*m+1000*pairs)
	}
}
