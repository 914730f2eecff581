package report

import (
	"io"
	"strings"

	"github.com/coinbet/coinbet/internal/format/exported"
	"github.com/coinbet/coinbet/pkg/store"
)

// save writes a file whole or not at all, in the given format or else in that of its extension.
func save(archive *store.Store, path, format string, force bool, write func(io.Writer, string) error) (err error) {
	if format == "" {
		if format, err = exported.FormatOf(path); err != nil {
			return err
		}
	}
	target := exported.Target{Path: path, Force: force}
	if archive != nil {
		target.Sources = archive.Files
	}
	return target.Write(func(w io.Writer) error { return write(w, format) })
}

// render returns what write writes or, in its place, what explain makes of the error.
func render(write func(io.Writer, string) error, format string, explain func(string) string) string {
	var out strings.Builder
	if err := write(&out, format); err != nil {
		return explain(err.Error())
	}
	return out.String()
}
