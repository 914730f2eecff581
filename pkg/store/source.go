package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
)

var (
	optionHashOnly = notice.Option{Go: "Run.HashOnly", Flag: "hash-only"}
	optionTables   = notice.Option{Go: "audit.Options.Tables", Flag: "file"}
)

// betweenFiles joins the names in Run.File.
const betweenFiles = " and "

// mostCopied is the size, in losses, past which a table that stays in its file is not copied into the archive.
const mostCopied = 1 << 24

// ReadFrom sets File and HashOnly for a table of that many losses, read from these paths. Call it before the work.
// A large table is left in files that last. One from a pipe or a temporary file is kept, or else refused.
func (r *Run) ReadFrom(ctx context.Context, losses int, paths ...string) error {
	var names []string
	for _, path := range paths {
		if path != "-" {
			names = append(names, filepath.Base(path))
		}
	}
	r.File = strings.Join(names, betweenFiles)
	switch {
	case r.HashOnly || losses <= mostCopied:
	case len(paths) > 0 && !slices.ContainsFunc(paths, fleeting):
		r.HashOnly = true
		host.Warn(ctx, notice.ForAuthor("left-in-file", "of these %d losses the archive keeps only the hash: "+
			"keep %s, which a check of the run will need (%s)", losses, r.File, optionTables))
	case losses > limits.MaxKept:
		return tooLargeToKeep(losses)
	}
	return nil
}

func tooLargeToKeep(losses int) error {
	return notice.Refuse("too-large-to-keep", "the archive keeps at most %d losses of a table, and without these %d the run "+
		"could never be checked: read them from a file outside the temporary folder or, if you keep them yourself, use %s",
		limits.MaxKept, losses, optionHashOnly)
}

// fleeting reports whether a path is a pipe, a device or a temporary file.
func fleeting(path string) bool {
	info, err := os.Stat(path)
	if path == "-" || err != nil || !info.Mode().IsRegular() {
		return true
	}
	absolute, err := resolve(path)
	return err != nil || slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/dev", "/proc"}, func(folder string) bool {
		if real, err := filepath.EvalSymlinks(folder); err == nil {
			folder = real
		}
		inside, err := filepath.Rel(folder, absolute)
		return err == nil && filepath.IsLocal(inside)
	})
}
