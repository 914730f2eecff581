package store_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/migrations"
	"github.com/coinbet/coinbet/pkg/store"
)

const format1 = "../audit/testdata/format1.db"

func init() {
	roles["open"] = func(path, _ string) error {
		db, err := store.Open(path)
		if err != nil {
			return err
		}
		return db.Close()
	}
	// The small cache makes SQLite write the new schema into the file before the commit, which never comes.
	roles["die while upgrading"] = func(path, _ string) error {
		db := must(store.OpenWith(path, firstStepOnly()))
		step := string(must(migrations.Files.ReadFile("0002_claims.sql")))
		must(db.Pragma("cache_size = 1; BEGIN; "+step+"; PRAGMA user_version = 2; UPDATE runs SET kind = 'half done'; "+
			"SELECT 1", true))
		os.Exit(0)
		return nil
	}
}

func firstStepOnly() fstest.MapFS {
	return fstest.MapFS{"0001_archive.sql": {Data: must(migrations.Files.ReadFile("0001_archive.sql"))}}
}

func copyOfFormat1(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "results.db")
	storetest.Do(os.WriteFile(path, must(os.ReadFile(format1)), 0o644))
	return path
}

// wantTheFixturesRuns reads an archive without writing to it, and compares it with the fixture.
func wantTheFixturesRuns(t *testing.T, path string, format int64) {
	t.Helper()
	db, fixture := must(store.OpenReadOnly(path)), must(store.OpenReadOnly(format1))
	defer func() { storetest.Do(db.Close()); storetest.Do(fixture.Close()) }()
	storetest.Do(db.CheckFile())
	storetest.Do(db.Walk(store.Filter{}, func(_ store.Run, altered error) error { return altered }))
	got, want := must(db.List(store.Filter{})), must(fixture.List(store.Filter{}))
	if found := must(db.Query("PRAGMA user_version")).Values[0][0]; len(got) != 60 || !reflect.DeepEqual(got, want) ||
		found != format {
		t.Errorf("format %d holds\n%v", found, got)
	}
}

func TestFormat1IsReadWithoutAWrite(t *testing.T) {
	path := copyOfFormat1(t)
	leavesAlone(t, path, func() {
		wantTheFixturesRuns(t, path, 1)
		db, _ := storetest.New(t)
		must(db.Merge(path))
	})
	wantOneFile(t, path)
}

func TestAReaderOfFormat1FollowsAnUpgrade(t *testing.T) {
	path := copyOfFormat1(t)
	reader, wanted := must(store.OpenReadOnly(path)), store.Filter{Params: map[string][]string{"lr": {"1"}}}
	defer func() { storetest.Do(reader.Close()) }()
	before := must(reader.Count(wanted))
	writer := must(store.Open(path))
	must(writer.SaveRuns(labelled(map[string]string{"lr": "1"}, nil)))
	storetest.Do(writer.Close())
	if after := must(reader.Count(wanted)); before != 0 || after != 1 {
		t.Error(before, after)
	}
}

func TestTwentyProcessesUpgradeAtOnce(t *testing.T) {
	path := copyOfFormat1(t)
	storetest.Do(together(20, "open", path))
	wantTheFixturesRuns(t, path, 2)
}

func TestAnUpgradeThatIsKilledLosesNothing(t *testing.T) {
	path := copyOfFormat1(t)
	storetest.Do(together(1, "die while upgrading", path))
	if bytes.Equal(must(os.ReadFile(path)), must(os.ReadFile(format1))) {
		t.Fatal("the process died before it touched the file")
	}
	wantTheFixturesRuns(t, path, 1)
	storetest.Do(together(1, "open", path))
	wantTheFixturesRuns(t, path, 2)
}

func TestACopyRestoredFromADumpIsAnArchive(t *testing.T) {
	shell := testenv.Program(t, "sqlite3")
	upgraded := copyOfFormat1(t)
	storetest.Do(together(1, "open", upgraded))
	for _, source := range []string{format1, upgraded} {
		path := filepath.Join(t.TempDir(), "restored.db")
		restore := exec.Command(shell, path)
		restore.Stdin = bytes.NewReader(must(exec.Command(shell, "-readonly", source, ".dump").Output()))
		storetest.Do(restore.Run())
		wantTheFixturesRuns(t, path, 0)
		storetest.Do(together(1, "open", path))
		wantTheFixturesRuns(t, path, 2)
	}
}
