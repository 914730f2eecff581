package store_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// repetitions returns copies of a run that need no losses.
func repetitions(count int) []store.Run {
	runs := slices.Repeat([]store.Run{storetest.Run()}, count)
	for i := range runs {
		runs[i].Scenario = &store.Scenario{Name: "copy", Repetition: i, Regenerable: true}
	}
	return runs
}

func TestFilters(t *testing.T) {
	runs := storetest.Kinds()
	db, ids := storetest.New(t, runs...)
	for _, c := range []struct {
		filter store.Filter
		meets  func(store.Run) bool
	}{
		{store.Filter{}, func(store.Run) bool { return true }},
		{store.Filter{Experiment: "tiny δ"}, func(r store.Run) bool { return r.Experiment == "tiny δ" }},
		{store.Filter{Scenario: "mine"}, func(r store.Run) bool { return r.Scenario != nil }},
		{store.Filter{Methods: []string{"Maurer", "kl-ver"}},
			func(r store.Run) bool { return r.Method == "maurer" || r.Method == "kl-ver" }},
		{store.Filter{N: []int{1, 1e12}}, func(r store.Run) bool { return r.N == 1 || r.N == 1e12 }},
		{store.Filter{Delta: []float64{1e-300, 0.1}}, func(r store.Run) bool { return r.Delta == 1e-300 || r.Delta == 0.1 }},
		{store.Filter{Delta: []float64{0.3}}, func(r store.Run) bool { return r.Method == "algorithm-1-as-printed" }},
		{store.Filter{Delta: []float64{0.05}, Experiment: "draws"}, func(r store.Run) bool { return r.Experiment == "draws" }},
		{store.Filter{Tags: []string{"table 1", "none"}, Methods: []string{"coinbet"}},
			func(r store.Run) bool { return r.Tags != nil && r.Method == "coinbet" }},
		{store.Filter{IDs: []string{strings.ToUpper(ids[0][:10]), ids[0]}},
			func(r store.Run) bool { return must(r.ComputeID()) == ids[0] }},
	} {
		var want []string
		for i, r := range runs {
			if c.meets(r) {
				want = append(want, ids[i])
			}
		}
		got := must(db.IDs(c.filter))
		if len(want) == 0 || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) ||
			db.Require(c.filter) != nil {
			t.Errorf("%v selects %d runs, want %d", c.filter, len(got), len(want))
		}
	}
	for _, f := range []store.Filter{{Experiment: "x' OR 1 --"}, {Experiment: "%"}, {IDs: []string{"%"}},
		{IDs: []string{""}}, {Methods: []string{""}}} {
		wantCode(t, db.Require(f), "no-runs", "experiments: asserted, block means, classic", "methods: algorithm-1",
			"tags: paper, table 1", "1e-300")
	}
	_, err := db.List(store.Filter{Delta: []float64{math.NaN()}})
	wantError(t, err, "must be finite")
}

func TestGetNeedsOneRun(t *testing.T) {
	db, ids := storetest.New(t, repetitions(40)...)
	slices.Sort(ids)
	for i := range ids[1:] {
		if ids[i][0] == ids[i+1][0] {
			_, err := db.Get(ids[i][:1])
			wantCode(t, err, "several-runs")
		}
	}
	for _, prefix := range []string{"", "xyz", ids[0] + "0"} {
		_, err := db.Get(prefix)
		wantCode(t, err, "no-such-run")
	}
}

func TestEachHasOneOrderAndHoldsNoLock(t *testing.T) {
	runs := repetitions(2100)
	forward, ids := storetest.New(t, runs...)
	slices.Reverse(runs)
	backward, _ := storetest.New(t, runs...)
	other := must(store.Open(backward.Path()))
	defer func() { storetest.Do(other.Close()) }()
	var visited []string
	storetest.Do(backward.Each(store.Filter{}, func(s store.Run) error {
		if visited = append(visited, s.ID); len(visited) == 1 {
			must(other.Delete(store.Filter{IDs: ids[2099:]}))
			must(backward.SaveRuns(storetest.Run()))
		}
		return nil
	}))
	if !slices.Equal(visited, ids[:2099]) || !slices.Equal(must(forward.IDs(store.Filter{})), ids) {
		t.Error("the runs are not in the order of their repetitions")
	}
	stop := errors.New("stop")
	if err := forward.Each(store.Filter{}, func(store.Run) error { return stop }); !errors.Is(err, stop) {
		t.Error(err)
	}
}

func TestQueryOnlyReads(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	elsewhere := filepath.Join(filepath.Dir(db.Path()), "other.db")
	for _, query := range []string{
		"DELETE FROM runs", "SELECT 1; DROP TABLE trace", "PRAGMA query_only = 0; DELETE FROM runs", "PRAGMA user_version = 9",
		"UPDATE runs SET n = 1 RETURNING n", "ATTACH '" + elsewhere + "' AS other", "PRAGMA query_only = 0; VACUUM INTO '" +
			elsewhere + "'",
	} {
		leavesAlone(t, db.Path(), func() {
			if _, err := db.Query(query); err == nil {
				t.Errorf("%s was allowed", query)
			}
		})
	}
	if files := must(os.ReadDir(filepath.Dir(db.Path()))); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
	_, err := db.Query("SELECT nonsense FROM runs")
	wantError(t, err, "no such column: nonsense", "sqlite_schema")

	rows := must(db.Query("SELECT n, ? AS '<b>', delta, NULL AS none, x'0102' AS data FROM runs", "<i>"))
	if !reflect.DeepEqual(rows.Values, [][]any{{int64(60), "<i>", 0.05, nil, []byte{1, 2}}}) {
		t.Errorf("got %#v", rows.Values)
	}
	if want := "n   <b>  delta  none  data\n60  <i>  0.05   NULL  (2 bytes)"; rows.String() != want {
		t.Errorf("got\n%s", rows)
	}
}

func TestNamesStayTextInHTML(t *testing.T) {
	r := storetest.Run()
	r.Experiment, r.Tags, r.Scenario = "<x>", []string{"<x>"}, &store.Scenario{Name: "<x>", Spec: "<x>"}
	db, ids := storetest.New(t, r)
	for _, page := range []string{must(db.Get(ids[0])).HTML(), must(db.List(store.Filter{})).HTML(),
		must(db.Query("SELECT experiment AS '<x>' FROM runs")).HTML()} {
		if strings.Contains(page, "<x>") || !strings.Contains(page, "&lt;x&gt;") {
			t.Error(page)
		}
	}
}

func TestListsRoundOutward(t *testing.T) {
	text := store.Summaries{{Result: coinbet.Result{Lower: 0.1234569, Upper: 0.2345671}}}.String()
	if !strings.Contains(text, "0.123456  0.234568") {
		t.Error(text)
	}
}
