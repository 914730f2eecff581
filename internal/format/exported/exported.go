// Package exported knows the files that package report writes, in this release or an earlier one: their formats,
// what they record of their making, and how to tell them from a user's own.
package exported

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/coinbet/coinbet/internal/notice"
)

var extensions = map[string]string{
	".csv": "csv", ".tex": "latex", ".md": "markdown", ".html": "html", ".json": "json", ".jsonl": "json", ".txt": "text",
	".svg": "svg", ".pdf": "pdf", ".png": "png", ".pgf": "pgfplots", ".tikz": "pgfplots",
}

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (string, error) {
	format, ok := extensions[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return "", notice.Refuse("no-format", "the name %q gives no format: end it in .csv, .tex, .md, .html, .json or .txt "+
			"for a table, or in .svg, .pdf, .png or .pgf for a figure", path)
	}
	return format, nil
}

// IsFigure reports whether a format is one of figures.
func IsFigure(format string) bool {
	return format == "svg" || format == "pdf" || format == "png" || format == "pgfplots"
}

// A File is one that was exported.
type File struct {
	Path, Text string
	// Command and Runs are what it records, such as "coinbet export --bold" and "45 runs, digest 9f…". Either may be empty.
	Command, Runs string
}

var (
	comment        = regexp.MustCompile(`(?m)^% (.*?)\r?$|^<!-- (.*) -->\r?$`)
	svgDescription = regexp.MustCompile(`\A<svg[^>]*>\s*<desc>(.*)</desc>`)
	pdfSubject     = regexp.MustCompile(`(?s)\n/Subject \((.*?)\)\n/`)
	// A figure of one run names that run, in place of a digest.
	provenance   = regexp.MustCompile(`(?m)(?:^|; )(\d+ runs?, digest [0-9a-f]{32}|run [0-9a-f]{32})`)
	recordedLine = regexp.MustCompile(`(?m)^coinbet export .*`)
)

// Read reads a file, with what it records.
func Read(path string) (File, error) {
	text, err := os.ReadFile(path)
	file, comments := File{Path: path, Text: string(text)}, commentsOf(text)
	if at := provenance.FindStringSubmatchIndex(comments); at != nil {
		file.Runs, comments = comments[at[2]:at[3]], comments[:at[0]]
	}
	file.Command = recordedLine.FindString(comments)
	return file, err
}

// commentsOf returns the comments of a file in any format, one a line.
func commentsOf(text []byte) (comments string) {
	var document struct {
		Command, Digest string
		Runs            int
	}
	if json.Unmarshal(text, &document) == nil {
		return fmt.Sprintf("%s\n%d runs, digest %s", document.Command, document.Runs, document.Digest)
	}
	if subject := pdfSubject.FindSubmatch(text); subject != nil && bytes.HasPrefix(text, []byte("%PDF")) {
		raw := strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")", `\r`, "\r").Replace(string(subject[1]))
		comments, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().String(raw) // it replaces what is invalid
		return comments
	}
	if description := svgDescription.FindSubmatch(text); description != nil {
		return html.UnescapeString(string(description[1]))
	}
	for _, match := range comment.FindAllSubmatch(text, -1) {
		comments += string(match[1]) + strings.NewReplacer("&lt;", "<", "&gt;", ">").Replace(string(match[2])) + "\n"
	}
	return comments
}
