//go:build unix

package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// hasLocks reports whether the file system of path can lock, or that this cannot be told.
// It tries a file of its own: closing the archive would drop the locks that this process holds on it.
func hasLocks(path string) bool {
	probe, err := os.CreateTemp(filepath.Dir(path), ".coinbet-lock-*")
	if err != nil {
		return true
	}
	err = syscall.FcntlFlock(probe.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	_ = errors.Join(probe.Close(), os.Remove(probe.Name())) // nothing was written
	return err == nil
}
