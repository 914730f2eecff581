package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/coinbet/coinbet/internal/format/atomicfile"
)

// A Format is a kind of file.
type Format string

// The formats of tables.
const (
	CSV      Format = "csv"
	LaTeX    Format = "latex"
	Markdown Format = "markdown"
	HTML     Format = "html"
	JSON     Format = "json"
	Text     Format = "text"
	// Macros is LaTeX that defines each number of a table, for the running text.
	Macros Format = "macros"
)

// The formats of figures.
const (
	SVG      Format = "svg"
	PDF      Format = "pdf"
	PNG      Format = "png"
	PGFPlots Format = "pgfplots"
)

var extensions = map[string]Format{
	".csv": CSV, ".tex": LaTeX, ".md": Markdown, ".html": HTML, ".json": JSON, ".jsonl": JSON, ".txt": Text,
	".svg": SVG, ".pdf": PDF, ".png": PNG, ".pgf": PGFPlots, ".tikz": PGFPlots,
}

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (Format, error) {
	format, ok := extensions[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return "", fmt.Errorf("the name %q gives no format: end it in .csv, .tex, .md, .html, .json or .txt for a table, "+
			"or in .svg, .pdf, .png or .pgf for a figure", path)
	}
	return format, nil
}

// IsFigure reports whether f is a format of figures.
func (f Format) IsFigure() bool { return f == SVG || f == PDF || f == PNG || f == PGFPlots }

// save replaces a file, whole or not at all, in the format of its extension.
func save(path string, write func(io.Writer, Format) error) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return saveAs(path, format, write)
}

func saveAs(path string, format Format, write func(io.Writer, Format) error) error {
	return atomicfile.Write(path, func(w io.Writer) error { return write(w, format) })
}

// render returns what write writes or, in its place, what explain makes of the error.
func render(write func(io.Writer, Format) error, format Format, explain func(string) string) string {
	var out strings.Builder
	if err := write(&out, format); err != nil {
		return explain(err.Error())
	}
	return out.String()
}
