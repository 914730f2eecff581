package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

var lockErrors = []unix.Errno{unix.ENOSYS, unix.ENOLCK}

func init() {
	for _, errno := range lockErrors {
		roles["shard under "+errno.Error()] = func(path, _ string) error { return useWithoutLocks(path, errno) }
	}
}

// refuseLocks makes each request of this process for a lock fail, as it does on Lustre or NFS without locks.
func refuseLocks(errno unix.Errno) error {
	const load, equals, finish = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: load, K: 0}, // the number of the system call
		{Code: equals, K: unix.SYS_FCNTL, Jf: 4},
		{Code: load, K: 24}, // its second argument
		{Code: equals, K: unix.F_SETLK, Jt: 1},
		{Code: equals, K: unix.F_GETLK, Jf: 1},
		{Code: finish, K: unix.SECCOMP_RET_ERRNO | uint32(errno)},
		{Code: finish, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread() // the next two calls must be made by one thread
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, failure := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
		uintptr(unsafe.Pointer(&program)))
	if failure != 0 {
		return failure
	}
	return nil
}

func useWithoutLocks(path string, errno unix.Errno) error {
	storetest.Do(refuseLocks(errno))
	shard := must(store.OpenShard(path))
	must(shard.SaveRuns(storetest.Run()))
	storetest.Do(shard.Close())
	for _, open := range []func(string) (*store.Store, error){store.Open, store.OpenReadOnly} {
		if _, err := open(path); notice.Of(err).Code != "no-locks" {
			return fmt.Errorf("a shared archive must be refused for want of locks, not with: %w", err)
		}
	}
	second := must(store.OpenShard(path + "2"))
	must(second.Merge(path))
	return second.Close()
}

func TestAShardWorksWhereThereAreNoLocks(t *testing.T) {
	for _, errno := range lockErrors {
		path := filepath.Join(t.TempDir(), "shard.db")
		if err := together(1, "shard under "+errno.Error(), path); err != nil {
			t.Fatal(errno, err)
		}
		db := must(store.OpenReadOnly(path + "2"))
		if count := must(db.Count(store.Filter{})); count != 1 || db.Close() != nil {
			t.Error(errno, count)
		}
	}
}

func TestAPathThroughALinkMeansWhatTheSystemSays(t *testing.T) {
	t.Chdir(t.TempDir())
	storetest.Do(errors.Join(os.MkdirAll("far/inner", 0o755), os.Symlink("far/inner", "link")))
	wantArchive := func(path, lies string) {
		storetest.Do(must(store.Open(path)).Close())
		storetest.Do(must(store.OpenReadOnly(path)).Close())
		must(os.Stat(lies))
	}
	wantArchive("link/../x.db", "far/x.db")
	_, err := store.OpenReadOnly("x.db")
	wantCode(t, err, "no-archive", "far/x.db")
	t.Chdir(filepath.Join(must(os.Getwd()), "link"))
	wantArchive("../y.db", "../../far/y.db")
}
