package store_test

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// listening returns a context whose notices are appended to a list.
func listening(heard *[]notice.Notice) context.Context {
	return host.With(context.Background(), host.Host{Warn: func(n notice.Notice) { *heard = append(*heard, n) }})
}

func TestAListWithNothingInItNeverWidensAChange(t *testing.T) {
	db, ids := storetest.New(t, repetitions(3)...)
	none := must(db.IDs(store.Filter{Tags: []string{"draft"}}))
	leavesAlone(t, db.Path(), func() {
		for _, f := range []store.Filter{
			{}, {Experiment: "plain"}, {Experiment: "plain", Tags: nil}, {Experiment: "plain", IDs: none}, {IDs: []string{""}},
			{IDs: ids, Tags: []string{}}, {IDs: ids, Experiments: []string{}}, {IDs: ids, N: []int{}},
			{IDs: ids, Params: map[string][]string{"lr": nil}},
		} {
			want := map[bool]string{true: "ids-needed"}[f.IDs == nil]
			deleted, deleteErr := db.Delete(f)
			set, setErr := db.ReplaceMetrics(f, map[string]float64{"error": 1})
			if deleted+set != 0 || notice.Of(deleteErr).Code != want || notice.Of(setErr).Code != want {
				t.Errorf("%v deleted %d (%v) and set %d (%v), want none and the code %q", f, deleted, deleteErr, set, setErr, want)
			}
		}
	})
}

func TestSavingNothingIsAnError(t *testing.T) {
	db, _ := storetest.New(t)
	for _, results := range []coinbet.Results{nil, {}, {{}}} {
		_, err := db.Save("study", results...)
		wantCode(t, err, "no-result")
	}
}

func TestASaveThatWaitsForALockSaysSoOnce(t *testing.T) {
	db, _ := storetest.New(t)
	holder := storetest.Plain(t, db.Path())
	must(holder.Exec("BEGIN IMMEDIATE"))
	var heard []string
	ctx := host.With(t.Context(), host.Host{Warn: func(n notice.Notice) {
		heard = append(heard, n.Code)
		must(holder.Exec("ROLLBACK"))
	}})
	must(db.WithContext(ctx).SaveRuns(storetest.Run()))
	must(db.WithContext(ctx).SaveRuns(storetest.Summary()))
	if !slices.Equal(heard, []string{"waiting-for-lock"}) || rowsOf(db, "runs") != 2 {
		t.Errorf("heard %q, want one notice and both runs stored", heard)
	}
}

func TestNoValueOfAMetricIsLostUnasked(t *testing.T) {
	runs := repetitions(4)
	for i := range runs {
		runs[i].Metrics = map[string]float64{"error": 0.1 * float64(i+1)}
	}
	var heard []notice.Notice
	db, ids := storetest.New(t, runs...)
	db = db.WithContext(listening(&heard))
	all, zero, again := store.Filter{IDs: ids}, map[string]float64{"error": 0}, runs[0]
	again.Metrics = zero
	stale, _ := storetest.New(t, again)
	leavesAlone(t, db.Path(), func() {
		_, err := db.SetMetrics(all, zero)
		wantCode(t, err, "metric-differs")
		_, err = db.SaveRuns(again)
		wantCode(t, err, "metric-differs")
		_, err = db.Merge(stale.Path())
		wantCode(t, err, "merge-refused")
		must(db.SaveRuns(runs...))
	})
	must(db.SetMetrics(all, map[string]float64{"epochs": 3}))
	must(db.SetMetrics(store.Filter{IDs: ids[1:2]}, zero))
	if len(heard) != 1 || heard[0].Code != "metric-replaced" || heard[0].Facts["was"] != "error=0.2" {
		t.Errorf("a correction told %v, want the old value", heard)
	}
	again.Force = true
	must(db.SaveRuns(again))
	must(db.ReplaceMetrics(store.Filter{IDs: ids[2:]}, zero))
	for _, r := range must(db.List(all)) {
		if want := (map[string]float64{"error": 0, "epochs": 3}); !maps.Equal(r.Metrics, want) {
			t.Errorf("got %v, want %v", r.Metrics, want)
		}
	}
}

func TestNoEditedFigureIsShown(t *testing.T) {
	edit := func(t *testing.T, db *store.Store, statement string) {
		id := must(db.IDs(store.Filter{}))[0]
		must(storetest.Plain(t, db.Path()).Exec(statement))
		list, err := db.List(store.Filter{})
		wantCode(t, err, "altered")
		r, err := db.Get(id)
		if wantCode(t, err, "altered"); len(list) > 0 || r.ID != "" {
			t.Errorf("after %s, got\n%v\n%v", statement, list, r)
		}
		if deleted := must(db.Delete(store.Filter{IDs: []string{id}})); deleted != 1 {
			t.Error("an altered run cannot be deleted")
		}
	}
	for _, statement := range []string{
		"UPDATE runs SET upper = 0.2", "UPDATE runs SET delta = 0.01", "UPDATE members SET upper = 0.2", "DELETE FROM annexes",
		"DELETE FROM members WHERE position = 3", "UPDATE annexes SET notices = NULL", "UPDATE annexes SET proofs_hash = NULL",
		`UPDATE texts SET text = '["b","a","c"]'`, "INSERT INTO params VALUES (1, 'lr', '1')",
	} {
		db, _ := storetest.New(t, storetest.Families()[0])
		edit(t, db, statement)
	}
	onOlderFormats(t, func(t *testing.T, path string, _ int) {
		db := must(store.Open(path))
		edit(t, db, "UPDATE runs SET upper = 0.2")
		storetest.Do(db.Close())
	})
}

func TestARunKeptByHashStoresNoFolderAndNoLabel(t *testing.T) {
	r := storetest.Run()
	r.HashOnly, r.File, r.Description.Reading = true, filepath.Join("secret", "a.csv"), coinbet.Facts{"skip_rows": "secret-17"}
	r.Scenario = &store.Scenario{Name: "mine", Spec: "file = 'secret/a.csv'"}
	r.Notices = []coinbet.Notice{
		notice.ForAuthor("text-column", "secret/a.csv has text"),
		notice.ForReader("clipped", "%d losses were clipped", notice.Named("count", 2)).Advising("see secret/a.csv"),
	}
	db, ids := storetest.New(t, r)
	got := must(db.Get(ids[0]))
	if len(got.Notices) != 1 || got.Notices[0].Code != "clipped" || got.Notices[0].Facts["count"] != "2" || got.File != "a.csv" {
		t.Errorf("got\n%v", got)
	}
	if bytes.Contains(must(os.ReadFile(db.Path())), []byte("secret")) || rowsOf(db, "inputs") != 0 {
		t.Error("the archive holds more than the hash")
	}
}

func TestALargeTableIsLeftOnlyInAFileThatLasts(t *testing.T) {
	temporary := filepath.Join(t.TempDir(), "losses.npy")
	storetest.Do(os.WriteFile(temporary, nil, 0o644))
	t.Setenv("TMPDIR", filepath.Dir(temporary))
	lasting := map[bool]string{false: "/bin/sh", true: `C:\Windows\win.ini`}[runtime.GOOS == "windows"]
	for _, c := range []struct {
		losses   int
		paths    []string
		hashOnly bool
		code     string
	}{
		{1 << 24, []string{lasting}, false, ""},
		{1<<24 + 1, []string{lasting}, true, "left-in-file"},
		{limits.MaxKept + 1, []string{lasting}, true, "left-in-file"},
		{limits.MaxKept, []string{temporary}, false, ""},
		{limits.MaxKept, []string{lasting, "-"}, false, ""},
		{limits.MaxKept + 1, []string{temporary}, false, "too-large-to-keep"},
		{limits.MaxKept + 1, nil, false, "too-large-to-keep"},
	} {
		var r store.Run
		var heard []notice.Notice
		err := r.ReadFrom(listening(&heard), c.losses, c.paths...)
		if got := append(heard, notice.Of(err))[0].Code; r.HashOnly != c.hashOnly || got != c.code {
			t.Errorf("%d losses from %q: HashOnly is %v, with %q; want %v, with %q", c.losses, c.paths, r.HashOnly, got, c.hashOnly, c.code)
		}
	}
}

func TestATableOfManyBlocksIsReadInTheMemoryOfItsNumbers(t *testing.T) {
	const n, m = 170_000, 100 // past the 2^24 losses that a file which lasts would keep
	block := make([]float64, 1000*m)
	for i := range block {
		block[i] = float64(i % 7 / 6)
	}
	table := must(coinbet.FromScanner(m, func(visit func([]float64) error) (err error) {
		for i := 0; i < n/1000 && err == nil; i++ {
			err = visit(block)
		}
		return err
	}))
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(m))}
	source, ids := storetest.New(t, store.Run{Result: must(coinbet.Maurer.Bound(table, req))})
	merged, _ := storetest.New(t)
	for name, work := range map[string]func(){
		"Get":   func() { storetest.Do(coinbet.Verify(must(source.Get(ids[0])).Result)) },
		"Merge": func() { must(merged.Merge(source.Path())) },
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		work()
		runtime.ReadMemStats(&after)
		if each := float64(after.TotalAlloc-before.TotalAlloc) / (n * m); each > 9 {
			t.Errorf("%s allocated %.1f bytes a loss, want at most 9", name, each)
		}
	}
	if must(merged.List(store.Filter{}))[0].HashOnly {
		t.Error("the merge left the table behind")
	}
}
