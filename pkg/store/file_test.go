package store_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func wantOneFile(t *testing.T, path string) {
	t.Helper()
	if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 || files[0].Name() != filepath.Base(path) {
		t.Errorf("the folder holds %v, want only %s", files, filepath.Base(path))
	}
}

func TestBadFilesAreNamedAndLeftAlone(t *testing.T) {
	db, _ := storetest.New(t, storetest.Kinds()...)
	archive := must(os.ReadFile(db.Path()))
	made := func(start []byte, statement string) []byte {
		path := filepath.Join(t.TempDir(), "made.db")
		storetest.Do(os.WriteFile(path, start, 0o644))
		plain := storetest.Plain(t, path)
		must(plain.Exec(statement))
		storetest.Do(plain.Close())
		return must(os.ReadFile(path))
	}
	overwritten := bytes.Clone(archive)
	copy(overwritten[len(archive)/4096/2*4096:], bytes.Repeat([]byte{0xab}, 2*4096))
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"text":     {[]byte("a,b\n0.1,0.2\n"), "not-an-archive"},
		"one byte": {[]byte("\n"), "not-an-archive"},
		"foreign":  {made(nil, "CREATE TABLE runs (id)"), "not-an-archive"},
		"foreign, WAL": {made(nil, "PRAGMA journal_mode = WAL; CREATE TABLE t (x); PRAGMA user_version = 1"),
			"not-an-archive"},
		"foreign, marked": {made(nil, "PRAGMA application_id = 7"), "not-an-archive"},
		"newer":           {made(archive, "PRAGMA user_version = 99"), "newer-format"},
		"truncated":       {archive[:len(archive)/2], "damaged"},
		"overwritten":     {overwritten, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "results.db")
			storetest.Do(os.WriteFile(path, c.content, 0o644))
			leavesAlone(t, path, func() {
				_, err := store.Open(path)
				wantCode(t, err, c.want, path)
				reader, err := store.OpenReadOnly(path)
				if err == nil {
					err = errors.Join(reader.CheckFile(), reader.Close())
				}
				wantCode(t, err, c.want, path)
			})
			wantOneFile(t, path)
		})
	}
}

func TestADroppedTableIsDamage(t *testing.T) {
	db, ids := storetest.New(t, storetest.Run())
	must(storetest.Plain(t, db.Path()).Exec("DROP TABLE trace"))
	leavesAlone(t, db.Path(), func() {
		_, err := db.Get(ids[0])
		wantCode(t, err, "damaged", "trace")
		_, err = db.Save("other", storetest.Run().Result)
		wantCode(t, err, "damaged", "trace")
	})
}

func TestBadPaths(t *testing.T) {
	folder := t.TempDir()
	for path, want := range map[string]string{"": "path is empty", folder: "is a folder",
		filepath.Join(folder, "no", "results.db"): "create the folder"} {
		_, err := store.Open(path)
		wantError(t, err, want)
	}
	if _, err := store.OpenReadOnly(filepath.Join(folder, "results.db")); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	if files := must(os.ReadDir(folder)); len(files) > 0 {
		t.Errorf("created %v", files)
	}
}

func TestAFileNameIsTakenLiterally(t *testing.T) {
	names := []string{"a#b.db", "%41.db", "δ 1 & 2.db"}
	if runtime.GOOS != "windows" {
		names = append(names, "a?mode=memory", ":memory:", "file:x.db")
	}
	for _, name := range names {
		t.Chdir(t.TempDir())
		db := must(store.Open(name))
		must(db.SaveRuns(storetest.Run()))
		if rowsOf(db, "runs") != 1 {
			t.Errorf("%s is empty", name)
		}
		storetest.Do(db.Close())
		wantOneFile(t, name)
	}
}

func TestEveryConnectionHasThePragmas(t *testing.T) {
	db, _ := storetest.New(t)
	for pragma, want := range map[string]string{
		"busy_timeout": "1000", "foreign_keys": "1", "trusted_schema": "0", "secure_delete": "1", "cache_size": "-32768",
		"journal_mode": "delete", "synchronous": "2", "query_only": "0", "application_id": "1668245870",
	} {
		if got := must(db.Pragma(pragma, true)); got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
	reader := must(store.OpenReadOnly(db.Path()))
	defer func() { storetest.Do(reader.Close()) }()
	if must(reader.Pragma("query_only", true)) != "1" {
		t.Error("a reader may write")
	}
}

func TestAnOpenArchiveIsOneCompleteFileThatReadersLeaveAlone(t *testing.T) {
	db, ids := storetest.New(t, storetest.Run())
	wantOneFile(t, db.Path())
	copied := filepath.Join(t.TempDir(), "copy.db")
	storetest.Do(os.WriteFile(copied, must(os.ReadFile(db.Path())), 0o644))
	leavesAlone(t, copied, func() {
		reader := must(store.OpenReadOnly(copied))
		must(reader.Get(ids[0]))
		wantOneFile(t, copied)
		_, saveErr := reader.Save("other", storetest.Run().Result)
		_, deleteErr := reader.Delete(store.Filter{IDs: ids})
		_, mergeErr := reader.Merge(db.Path())
		for _, err := range []error{saveErr, deleteErr, mergeErr, reader.Compact()} {
			wantError(t, err, "reading only")
		}
		storetest.Do(reader.Close())
	})
}

func TestAReadOnlyFileIsReadAndNotWritten(t *testing.T) {
	db, ids := storetest.New(t, storetest.Run())
	storetest.Do(os.Chmod(db.Path(), 0o444))
	leavesAlone(t, db.Path(), func() {
		_, err := store.Open(db.Path())
		wantCode(t, err, "read-only")
		reader := must(store.OpenReadOnly(db.Path()))
		must(reader.Get(ids[0]))
		storetest.Do(reader.Close())
	})
}

func TestAFullDiskLosesNothing(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	must(db.Pragma("max_page_count = 34", false)) // SQLite then fails as it does on a full disk
	leavesAlone(t, db.Path(), func() {
		_, err := db.SaveRuns(repetitions(500)...)
		wantError(t, err, "the disk is full")
	})
	wantOneFile(t, db.Path())
	must(db.Pragma("max_page_count = 100000", false))
	if must(db.SaveRuns(repetitions(500)...)); rowsOf(db, "runs") != 501 {
		t.Error("the store did not recover")
	}
}

func TestALockIsWaitedForAndThenNamed(t *testing.T) {
	db, _ := storetest.New(t)
	plain := storetest.Plain(t, db.Path())
	must(plain.Exec("BEGIN IMMEDIATE"))
	db.SetPatience(0)
	_, err := db.SaveRuns(storetest.Run())
	wantCode(t, err, "locked")
	must(plain.Exec("ROLLBACK"))
	must(db.SaveRuns(storetest.Run()))
}

func TestSavingToADeletedFileFails(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not delete an open file")
	}
	db, _ := storetest.New(t, storetest.Run())
	storetest.Do(os.Remove(db.Path()))
	_, err := db.Save("other", must(coinbet.Maurer.Bound(storetest.Table(), storetest.Request())))
	wantError(t, err, "moved or deleted")
}
