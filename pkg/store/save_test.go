package store_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// wantCode expects a refusal with the code, which names each of the values.
func wantCode(t *testing.T, err error, code string, values ...string) {
	t.Helper()
	if got := notice.Of(err).Code; got != code {
		t.Errorf("got the error %v with the code %q, want %q", err, got, code)
	}
	wantError(t, err, values...)
}

// listed returns the filter with the ids that it selects.
func listed(db *store.Store, f store.Filter) store.Filter { return store.Filter{IDs: must(db.IDs(f))} }

// spelled prints every field, so that two runs with a NaN can be equal.
func spelled(r store.Run) string {
	behind := []any{r.Scenario, r.MonteCarlo, r.Description.Shuffle, r.LowerCertificate, r.UpperCertificate}
	text := string(must(json.Marshal(behind)))
	for _, c := range []*coinbet.Certificate{r.LowerCertificate, r.UpperCertificate} {
		if c != nil {
			text += fmt.Sprint(c.Gap, c.Stop, c.Trace)
		}
	}
	r.Scenario, r.MonteCarlo, r.Description.Shuffle, r.LowerCertificate, r.UpperCertificate = nil, nil, nil, nil, nil
	return fmt.Sprintf("%s %#v", text, r)
}

func rowsOf(db *store.Store, table string) int64 {
	return must(db.Query("SELECT count(*) FROM " + table)).Values[0][0].(int64)
}

// leavesAlone fails the test if work changes a byte of the file.
func leavesAlone(t *testing.T, path string, work func()) {
	t.Helper()
	before := must(os.ReadFile(path))
	work()
	if !slices.Equal(before, must(os.ReadFile(path))) {
		t.Errorf("%s was changed", path)
	}
}

func TestEveryKindOfRunComesBackAsItWasSaved(t *testing.T) {
	runs := append(storetest.Kinds(), storetest.Families()...)
	db, ids := storetest.New(t, runs...)
	for i, want := range runs {
		got := must(db.Get(ids[i]))
		name := want.Experiment + " " + want.Method
		if got.Losses.Hash() != want.Losses.Hash() || !reflect.DeepEqual(got.Losses.Description(), want.Description) {
			t.Errorf("%s: the losses differ", name)
		}
		if got.ID != must(want.ComputeID()) || got.ID != must(got.ComputeID()) || time.Since(got.Saved).Abs() > time.Hour ||
			got.Program == "" {
			t.Errorf("%s: id %s, saved %v by %q", name, got.ID, got.Saved, got.Program)
		}
		if listed := must(db.List(store.Filter{IDs: ids[i : i+1]}))[0]; spelled(listed) != spelled(must(got.Summary())) {
			t.Errorf("%s: the list has\n%s\nwant\n%s", name, spelled(listed), spelled(must(got.Summary())))
		}
		want.Losses, want.ID, want.Program, want.Platform, want.Saved = got.Losses, got.ID, got.Program, got.Platform, got.Saved
		want.InputHash, want.TableHash, want.PosteriorHash = want.Losses.Hash(), want.Losses.Whole().Hash(), got.PosteriorHash
		want.Request.InOrder = want.Request.InOrder && want.Question != ""
		want.Notices = slices.DeleteFunc(want.Notices, func(n coinbet.Notice) bool { return n.Audience != notice.Reader })
		if len(want.Notices) == 0 {
			want.Notices = nil
		}
		if spelled(got) != spelled(want) {
			t.Errorf("%s:\n got %s\nwant %s", name, spelled(got), spelled(want))
		}
	}
}

func TestSavingTwiceChangesNothing(t *testing.T) {
	db, ids := storetest.New(t, storetest.Kinds()...)
	before := must(db.List(store.Filter{}))
	size := must(os.Stat(db.Path())).Size()
	if again := must(db.SaveRuns(storetest.Kinds()...)); !slices.Equal(again, ids) {
		t.Error("the ids differ")
	}
	if !reflect.DeepEqual(before, must(db.List(store.Filter{}))) || size != must(os.Stat(db.Path())).Size() ||
		len(before) != len(ids) {
		t.Error("the archive changed")
	}
	leavesAlone(t, db.Path(), func() { must(db.SaveRuns(storetest.Kinds()...)) })
}

func TestTheIDFollowsTheInputsAlone(t *testing.T) {
	base := storetest.Run()
	base.Scenario = &store.Scenario{Name: "mine"}
	id := func(change func(*store.Run)) string {
		r := base
		r.Scenario = new(*base.Scenario)
		change(&r)
		return must(r.ComputeID())
	}
	plain := id(func(*store.Run) {})
	seen := map[string]string{plain: "nothing"}
	for name, change := range map[string]func(*store.Run){
		"experiment":   func(r *store.Run) { r.Experiment = "other" },
		"method":       func(r *store.Run) { r.Method = "maurer" },
		"version":      func(r *store.Run) { r.MethodVersion++ },
		"δ":            func(r *store.Run) { r.Request.Delta = math.Nextafter(0.05, 1) },
		"side":         func(r *store.Run) { r.Request.Side = coinbet.Upper },
		"running":      func(r *store.Run) { r.Request.Running = true },
		"seed":         func(r *store.Run) { r.Request.Seed = 1 },
		"tuning":       func(r *store.Run) { r.Request.Tuning.Pilot = 2 },
		"weights":      func(r *store.Run) { r.Request.Posterior.Weights = nil },
		"prior":        func(r *store.Run) { r.Request.Posterior.Prior = []float64{0.1, 0.2, 0.3, 0.4} },
		"KL 1":         func(r *store.Run) { r.Request.Posterior = coinbet.WithKL(nil, 1) },
		"KL 2":         func(r *store.Run) { r.Request.Posterior = coinbet.WithKL(nil, 2) },
		"draws":        func(r *store.Run) { r.Request.Posterior = coinbet.Draws(1) },
		"range":        func(r *store.Run) { r.Description.Range = coinbet.Range{High: 2} },
		"picked":       func(r *store.Run) { r.Description.Pool, r.Description.Picked = 5, []int{0, 1, 2, 3} },
		"losses":       func(r *store.Run) { r.Losses = must(r.Losses.Shuffled(1)) },
		"question":     func(r *store.Run) { r.Question = "rank" },
		"its settings": func(r *store.Run) { r.Question, r.Request.Settings = "rank", coinbet.Facts{"margin": "1"} },
		"its order":    func(r *store.Run) { r.Question, r.Request.InOrder = "rank", true },
		"level":        func(r *store.Run) { r.Description.Target.Parameters = coinbet.Facts{"level": "0.5"} },
		"higher":       func(r *store.Run) { r.Description.HigherIsBetter = true },
		"lower":        func(r *store.Run) { r.Description.LowerIsBetter = true },
		"scenario":     func(r *store.Run) { r.Scenario.Name = "yours" },
		"parameters":   func(r *store.Run) { r.Scenario.Parameters = "p=1" },
		"data seed":    func(r *store.Run) { r.Scenario.Seed = 1 },
		"repetition":   func(r *store.Run) { r.Scenario.Repetition = 1 },
		"regenerable":  func(r *store.Run) { r.Scenario.Regenerable = true },
		"n":            func(r *store.Run) { r.Scenario.Regenerable, r.Losses, r.N = true, nil, 7 },
		"m":            func(r *store.Run) { r.Scenario.Regenerable, r.Losses, r.M = true, nil, 7 },
	} {
		if other, taken := seen[id(change)]; taken {
			t.Errorf("changing %s gives the id of changing %s", name, other)
		}
		seen[id(change)] = name
	}
	if plain != id(func(r *store.Run) {
		r.Lower, r.Upper, r.KL, r.Elapsed, r.Tags, r.HashOnly, r.File, r.Description.Names = 0, 1, 9, 5, []string{"x"}, true, "f", nil
		r.Scenario.Spec, r.Scenario.TrueMean, r.Request.Side, r.Description.Range = "spec", new(0.5), "", coinbet.Range{High: 1}
	}) {
		t.Error("the id depends on more than the inputs")
	}
}

func TestAGridStoresItsTableOnce(t *testing.T) {
	db, _ := storetest.New(t)
	req := storetest.Request()
	req.InOrder = true
	must(db.Save("", must(coinbet.Grid(storetest.Table(), req, []int{2, 8, 60}, storetest.OfTables()...))...))
	if rowsOf(db, "inputs") != 1 || rowsOf(db, "posteriors") != 1 || rowsOf(db, "texts") != 1 ||
		must(db.Count(store.Filter{Experiment: "default"})) != 3*len(storetest.OfTables()) {
		t.Error(must(db.Query("SELECT * FROM inputs")))
	}
}

func TestARunGainsTagsAndLossesWhenSavedAgain(t *testing.T) {
	r := storetest.Run()
	r.HashOnly, r.Tags = true, []string{"b", "b"}
	db, ids := storetest.New(t, r)
	if got := must(db.Get(ids[0])); got.Losses != nil || !got.HashOnly || got.Fingerprint != r.Losses.Hash() ||
		rowsOf(db, "inputs") != 0 {
		t.Errorf("the losses were kept: %v", got)
	}
	r.HashOnly, r.Tags = false, []string{"a"}
	must(db.SaveRuns(r))
	if got := must(db.Get(ids[0])); got.Losses == nil || got.HashOnly || !slices.Equal(got.Tags, []string{"a", "b"}) {
		t.Errorf("got %v", got)
	}
}

func TestATableAboveTheLimitIsKeptOnlyByHashAndOnRequest(t *testing.T) {
	block := make([]float64, 1<<12)
	huge := must(coinbet.FromScanner(1, func(visit func([]float64) error) error {
		for range limits.MaxKept / len(block) {
			if err := visit(block); err != nil {
				return err
			}
		}
		return visit([]float64{1})
	}))
	r := store.Run{Result: must(coinbet.Maurer.Bound(huge, coinbet.Request{Delta: 0.05}))}
	db, _ := storetest.New(t)
	_, err := db.SaveRuns(r)
	wantCode(t, err, "too-large-to-keep")
	r.HashOnly = true
	ids := must(db.SaveRuns(r))
	if got := must(db.Get(ids[0])); got.Losses != nil || got.Fingerprint != huge.Hash() || got.N != limits.MaxKept+1 {
		t.Errorf("got %v", got)
	}
}

func TestASequenceIsStoredByHashOrWithItsRows(t *testing.T) {
	rows := []float64{0.2, 0.4, 0.1, 0.3}
	sequence := must(coinbet.NewSequence(coinbet.CoinBetting, 1, coinbet.Description{Names: []string{"net"}},
		coinbet.Request{Delta: 0.1}))
	for _, x := range rows {
		storetest.Do(sequence.Add(x))
	}
	result := must(sequence.Result())
	db, ids := storetest.New(t, store.Run{Result: result})
	result.Losses = must(coinbet.FromColumns([]float64{0, 0, 0, 0}))
	_, err := db.Save("", result)
	wantError(t, err, "not the ones that it was computed on")
	result.Losses = must(coinbet.FromColumns(rows))
	if again := must(db.Save("", result)); again[0] != ids[0] || coinbet.Verify(must(db.Get(ids[0])).Result) != nil {
		t.Error("the rows did not complete the stored run")
	}
}

func TestABadRunSpoilsItsWholeBatch(t *testing.T) {
	db, _ := storetest.New(t)
	for want, spoil := range map[string][]func(*store.Run){
		"NaN": { // SQLite would turn it into NULL
			func(r *store.Run) { r.Upper = math.NaN() },
			func(r *store.Run) { r.Empirical = math.NaN() },
			func(r *store.Run) { r.UpperCertificate.T[0] = math.NaN() },
			func(r *store.Run) { r.LowerCertificate.Trace[0].Gap = math.NaN() },
			func(r *store.Run) { r.Request.Posterior.Weights[0] = math.NaN() },
			func(r *store.Run) { r.Scenario = &store.Scenario{Name: "s", TrueMean: new(math.NaN())} },
		},
		"is no result":    {func(r *store.Run) { r.Lower, r.Upper = r.Upper, r.Lower }},
		"lacks a method":  {func(r *store.Run) { r.Result = coinbet.Result{} }},
		"neither losses":  {func(r *store.Run) { r.Losses = nil }},
		"its table has":   {func(r *store.Run) { r.N++ }},
		"request asserts": {func(r *store.Run) { r.Request.Posterior = coinbet.WithKL(nil, 5) }},
		"one line of UTF-": {func(r *store.Run) { r.Experiment = "a\x00b" }, func(r *store.Run) { r.Experiment = "\xff" },
			func(r *store.Run) { r.Tags = []string{""} }},
		"other figures": {func(r *store.Run) { r.Upper += 2e-9 }},
	} {
		for _, change := range spoil {
			bad := storetest.Run()
			change(&bad)
			leavesAlone(t, db.Path(), func() {
				_, err := db.SaveRuns(storetest.Run(), bad)
				wantError(t, err, "nothing was saved", want)
			})
		}
	}
}

func TestNegativeZeroSurvivesSQLite(t *testing.T) {
	minus := math.Copysign(0, -1)
	result := must(coinbet.Bound(must(coinbet.FromColumns([]float64{minus, 0.5})),
		coinbet.Request{Delta: 0.1, Posterior: coinbet.WithKL(nil, minus)}))
	db, ids := storetest.New(t, store.Run{Result: result})
	if _, err := db.Get(ids[0]); err != nil {
		t.Error(err)
	}
}

func TestPlainSQLReadsSeedsTimesAndInfiniteKL(t *testing.T) {
	db, _ := storetest.New(t, storetest.Kinds()...)
	var seed string
	var age, kl float64
	storetest.Do(storetest.Plain(t, db.Path()).QueryRow(`SELECT
		(SELECT seed FROM runs WHERE experiment = 'seeded'), (SELECT max(kl) FROM runs),
		(SELECT max(abs(unixepoch() - unixepoch(datetime(saved_at)))) FROM runs)`).Scan(&seed, &kl, &age))
	if seed != "18446744073709551615" || !math.IsInf(kl, 1) || age > 3600 {
		t.Errorf("seed %s, KL %v, saved %v seconds ago", seed, kl, age)
	}
}

func TestTablesAreStrict(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	for _, value := range []any{math.NaN(), "high"} {
		if _, err := storetest.Plain(t, db.Path()).Exec("UPDATE runs SET upper = ?", value); err == nil {
			t.Errorf("an end may be %v", value)
		}
	}
	if lax := must(db.Query("SELECT name FROM pragma_table_list WHERE NOT strict AND name NOT LIKE " +
		"'sqlite%'")); len(lax.Values) > 0 {
		t.Error(lax)
	}
}

func TestARowThatBreaksAConstraintIsNotDroppedInSilence(t *testing.T) {
	db, _ := storetest.New(t)
	must(storetest.Plain(t, db.Path()).Exec("CREATE UNIQUE INDEX one_run_a_method ON runs (method)"))
	result := storetest.Run().Result
	must(db.Save("first", result))
	_, err := db.Save("second", result)
	wantError(t, err, "UNIQUE")
}
