package store_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/migrations"
	"github.com/coinbet/coinbet/pkg/store"
)

var newest = len(migrations.Steps())

func init() {
	roles["list, then save"] = func(path, name string) error {
		db := must(store.Open(path))
		must(db.List(store.Filter{}))
		must(db.Save(name, storetest.Run().Result))
		must(db.List(store.Filter{}))
		return db.Close()
	}
	roles["die while upgrading"] = func(path, _ string) error {
		return must(store.Open(path)).DieWhileWriting("UPDATE runs SET upper = 0")
	}
}

func fixture(format int) string { return fmt.Sprintf("../audit/testdata/format%d.db", format) }

// onOlderFormats runs a test on a copy of each older format's fixture.
func onOlderFormats(t *testing.T, test func(t *testing.T, path string, format int)) {
	for format := 1; format < newest; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "results.db")
			storetest.Do(os.WriteFile(path, must(os.ReadFile(fixture(format))), 0o644))
			test(t, path, format)
		})
	}
}

// wantRuns reads an archive without writing to it, and expects a fixture's runs and that many more.
func wantRuns(t *testing.T, path string, ofFixture, more, format int) {
	t.Helper()
	db, original := must(store.OpenReadOnly(path)), must(store.OpenReadOnly(fixture(ofFixture)))
	defer func() { storetest.Do(db.Close()); storetest.Do(original.Close()) }()
	storetest.Do(db.CheckFile())
	storetest.Do(db.Walk(store.Filter{}, func(_ store.Run, altered error) error { return altered }))
	ids := must(original.IDs(store.Filter{}))
	got, want := must(db.List(store.Filter{IDs: ids})), must(original.List(store.Filter{}))
	if count := must(db.Count(store.Filter{})); len(ids) < 60 || got.String() != want.String() || count != len(ids)+more {
		t.Errorf("the archive holds %d runs, with\n%v", count, got)
	}
	if found := storetest.Format(t, path); found != format {
		t.Errorf("the format is %d, want %d", found, format)
	}
}

func TestOnlyAWriteThatSucceedsUpgrades(t *testing.T) {
	onOlderFormats(t, func(t *testing.T, path string, format int) {
		other := storetest.Run()
		other.Upper += 0.01
		leavesAlone(t, path, func() {
			db := must(store.Open(path))
			if rowsOf(db, "members") != 0 || len(must(db.List(store.Filter{}))) < 60 {
				t.Error("it is not read as the newest format")
			}
			_, err := db.SaveRuns(storetest.Families()[0], other)
			wantCode(t, err, "figures-differ")
			_, err = db.Query("PRAGMA query_only = 0; DELETE FROM runs")
			if must(db.Count(store.Filter{})) < 60 {
				t.Errorf("a query deleted runs, with the error %v", err)
			}
			storetest.Do(db.Close())
			elsewhere, _ := storetest.New(t)
			must(elsewhere.Merge(path))
		})
		wantOneFile(t, path)
		wantRuns(t, path, format, 0, format)
		storetest.Do(together(1, "list, then save", path))
		wantRuns(t, path, format, 1, newest)
	})
}

func TestAReaderOfAnOlderFormatFollowsItsWriters(t *testing.T) {
	onOlderFormats(t, func(t *testing.T, path string, _ int) {
		reader := must(store.OpenReadOnly(path))
		defer func() { storetest.Do(reader.Close()) }()
		before := must(reader.Count(store.Filter{}))
		must(storetest.Plain(t, path).Exec("DELETE FROM runs WHERE experiment = 'head'")) // as an older program would
		between := must(reader.Count(store.Filter{}))
		storetest.Do(together(1, "list, then save", path))
		if after := must(reader.Count(store.Filter{})); between != before-2 || after != before-1 {
			t.Errorf("the reader counts %d, %d and %d runs", before, between, after)
		}
	})
}

func TestTwentyProcessesUpgradeAtOnce(t *testing.T) {
	onOlderFormats(t, func(t *testing.T, path string, format int) {
		storetest.Do(together(20, "list, then save", path))
		wantRuns(t, path, format, 20, newest)
		wantOneFile(t, path)
	})
}

func TestAnUpgradeThatIsKilledLosesNothing(t *testing.T) {
	onOlderFormats(t, func(t *testing.T, path string, format int) {
		storetest.Do(together(1, "die while upgrading", path))
		if bytes.Equal(must(os.ReadFile(path)), must(os.ReadFile(fixture(format)))) {
			t.Fatal("the process died before it touched the file")
		}
		wantRuns(t, path, format, 0, format)
		storetest.Do(together(1, "list, then save", path))
		wantRuns(t, path, format, 1, newest)
	})
}

func TestACopyRestoredFromADumpIsAnArchive(t *testing.T) {
	shell := testenv.Program(t, "sqlite3")
	for format := 1; format <= newest; format++ {
		path := filepath.Join(t.TempDir(), "restored.db")
		restore := exec.Command(shell, path)
		restore.Stdin = bytes.NewReader(must(exec.Command(shell, "-readonly", fixture(format), ".dump").Output()))
		storetest.Do(restore.Run())
		wantRuns(t, path, format, 0, 0)
		storetest.Do(together(1, "list, then save", path))
		wantRuns(t, path, format, 1, newest)
	}
}
