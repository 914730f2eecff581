// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path the bytes that write produces. If anything fails, the old file stays.
// A symbolic link is followed, and a device or pipe is written in place.
func Write(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fill(path, path, 0, write)
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	temporary := filepath.Join(filepath.Dir(target), ".coinbet-"+rand.Text())
	err = fill(path, temporary, os.O_CREATE|os.O_EXCL|os.O_SYNC, write)
	if err == nil && old != nil {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been created
	}
	return err
}

// fill writes to name, and reports that file's failures under the user's own path.
func fill(path, name string, flags int, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|flags, 0o666)
	if err == nil {
		buffered := bufio.NewWriterSize(file, 1<<20)
		if err = write(buffered); err == nil {
			err = buffered.Flush()
		}
		err = errors.Join(err, file.Close())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == name {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	return err
}
