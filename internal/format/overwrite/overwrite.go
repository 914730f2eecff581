// Package overwrite decides whether a file may be replaced by one that the program writes.
package overwrite

import (
	"io"
	"os"
	"path/filepath"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Target is a file that is about to be written.
type Target struct {
	Path string
	// Sources are the files that the work reads or stores into, whether they exist yet or not.
	Sources []string
	// Ours reports whether the file holds what the same command writes, so that writing it again loses nothing.
	Ours func(path string) bool
	// Force replaces a document that is not Ours. It never replaces a source or a database.
	Force bool
}

const sqliteHeader = "SQLite format 3\x00"

// Check returns an error if writing the target would destroy what is not the program's to replace.
func (t Target) Check() error {
	info, err := os.Stat(t.Path)
	absolute, _ := filepath.Abs(t.Path)
	for _, source := range t.Sources {
		other, otherErr := os.Stat(source)
		if path, _ := filepath.Abs(source); path == absolute || err == nil && otherErr == nil && os.SameFile(info, other) {
			return notice.Refuse("replaces-source", "writing %s would replace %s, which this work rests on: name another file",
				t.Path, source)
		}
	}
	switch {
	case err != nil || !info.Mode().IsRegular() || info.Size() == 0: // writing reports what is wrong with these, if anything
		return nil
	case string(Head(t.Path, int64(len(sqliteHeader)))) == sqliteHeader:
		return notice.Refuse("replaces-archive", "%s is a database, and is never replaced: name another file", t.Path)
	case !t.Force && !t.Ours(t.Path):
		return notice.Refuse("replaces-document", "%s holds something that coinbet did not write there: name another file, "+
			"or replace it with %s", t.Path, notice.Option{Go: "Force", Flag: "force"})
	}
	return nil
}

// Head returns at most so many bytes from the start of a file, and leaves out what cannot be read.
func Head(path string, size int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return head
}
