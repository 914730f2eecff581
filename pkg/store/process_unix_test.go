//go:build unix

package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

func init() {
	roles["save over quota"] = func(path, _ string) error {
		storetest.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100 << 10, Max: 100 << 10}))
		_, err := must(store.Open(path)).SaveRuns(repetitions(500)...)
		return err
	}
	roles["read, then open, as a user"] = func(path, _ string) error {
		if os.Getuid() == 0 { // permissions do not bind root
			storetest.Do(syscall.Setuid(65534))
		}
		if reader := must(store.OpenReadOnly(path)); len(must(reader.List(store.Filter{}))) != 1 || rowsOf(reader, "runs") != 1 {
			panic("cannot read the run")
		}
		_, err := store.Open(path)
		return errors.New(notice.Of(err).Code)
	}
}

func TestAQuotaLosesNothing(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	leavesAlone(t, db.Path(), func() {
		wantError(t, together(1, "save over quota", db.Path()), "keeps all that was stored before", "quota")
	})
	wantOneFile(t, db.Path())
}

func TestAnArchiveInAReadOnlyFolderIsReadAndNotWritten(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	folder := filepath.Dir(db.Path())
	storetest.Do(os.Chmod(filepath.Dir(folder), 0o755))
	storetest.Do(os.Chmod(db.Path(), 0o666))
	storetest.Do(os.Chmod(folder, 0o555))
	defer func() { storetest.Do(os.Chmod(folder, 0o755)) }()
	leavesAlone(t, db.Path(), func() {
		wantError(t, together(1, "read, then open, as a user", db.Path()), "exit status 1", "read-only")
	})
	wantOneFile(t, db.Path())
}
