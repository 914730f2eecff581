package export

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli/shellword"
	"github.com/coinbet/coinbet/pkg/report"
)

// unrecorded holds the flags that name paths or ask a question. No file records them, and none is taken from a file.
var unrecorded = []string{"db", "out", "check", "cell", "from"}

// commandLine returns the command in one spelling. It has no paths, so the same runs give the same bytes anywhere.
func (f *flags) commandLine(format report.Format) string {
	words := []string{"coinbet", "export", "--format", string(format)}
	f.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		items, isList := flag.Value.(pflag.SliceValue)
		switch name, value := "--"+flag.Name, flag.Value.String(); {
		case !flag.Changed || flag.Name == "format" || slices.Contains(unrecorded, flag.Name):
		case flag.NoOptDefVal != "" && value == "false":
		case flag.NoOptDefVal != "" && value == flag.NoOptDefVal:
			words = append(words, name)
		case flag.NoOptDefVal != "":
			words = append(words, name+"="+shellword.Quote(value))
		case flag.Name == "delta": // pflag prints floats with six decimals
			filter, _ := f.filter.Filter() // run reports the error
			words = append(words, name, strings.ReplaceAll(strings.Trim(fmt.Sprint(filter.Delta), "[]"), " ", ","))
		case isList && flag.Value.Type() == "stringArray":
			for _, item := range items.GetSlice() {
				words = append(words, name, shellword.Quote(item))
			}
		case isList && len(items.GetSlice()) == 0 && slices.Contains([]string{"rows", "columns", "lines"}, flag.Name):
			words = append(words, name, "none")
		case flag.Value.Type() == "stringSlice":
			words = append(words, name, shellword.Quote(value[1:len(value)-1]))
		default:
			words = append(words, name, shellword.Quote(value))
		}
	})
	return strings.Join(words, " ")
}

// An exported file is one that export wrote earlier.
type exported struct {
	path string
	text []byte
	// command and runs are what it records, such as "coinbet export --bold" and "45 runs, digest 9f…". Either may be empty.
	command, runs string
	format        report.Format
}

var (
	texComment     = regexp.MustCompile(`(?m)^% (.*?)\r?$`)
	htmlComment    = regexp.MustCompile(`(?m)^<!-- (.*) -->\r?$`)
	svgDescription = regexp.MustCompile(`<desc>(.*)</desc>`)
	pdfSubject     = regexp.MustCompile(`(?s)\n/Subject \((.*?)\)\n/`)
	// A figure of one run names that run, in place of a digest.
	provenance   = regexp.MustCompile(`(?m)(?:^|; )(\d+ runs?, digest [0-9a-f]{32}|run [0-9a-f]{32})`)
	recordedLine = regexp.MustCompile(`(?m)^coinbet export .*`)
)

func readExported(path string) (*exported, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	e, comments := &exported{path: path, text: text}, commentsOf(text)
	if at := provenance.FindStringSubmatchIndex(comments); at != nil {
		e.runs, comments = comments[at[2]:at[3]], comments[:at[0]]
	}
	e.command = recordedLine.FindString(comments)
	return e, nil
}

// commentsOf returns the comments of a file in any format, one a line.
func commentsOf(text []byte) string {
	var document struct {
		Command, Digest string
		Runs            int
	}
	if json.Unmarshal(text, &document) == nil {
		noun := map[bool]string{true: "run", false: "runs"}[document.Runs == 1]
		return fmt.Sprintf("%s\n%d %s, digest %s", document.Command, document.Runs, noun, document.Digest)
	}
	if subject := pdfSubject.FindSubmatch(text); subject != nil && bytes.HasPrefix(text, []byte("%PDF")) {
		raw := strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")", `\r`, "\r").Replace(string(subject[1]))
		units := make([]uint16, len(raw)/2)
		_, _ = binary.Decode([]byte(raw), binary.BigEndian, units) // raw is long enough
		return strings.TrimPrefix(string(utf16.Decode(units)), "\ufeff")
	}
	if description := svgDescription.FindSubmatch(text); description != nil && bytes.HasPrefix(text, []byte("<svg")) {
		return html.UnescapeString(string(description[1]))
	}
	var lines []string
	for _, match := range texComment.FindAllSubmatch(text, -1) {
		lines = append(lines, string(match[1]))
	}
	for _, match := range htmlComment.FindAllSubmatch(text, -1) {
		lines = append(lines, strings.NewReplacer("&lt;", "<", "&gt;", ">").Replace(string(match[1])))
	}
	return strings.Join(lines, "\n")
}

// adopt sets the flags that the file records and the user has not given. It keeps the file's format to itself.
func (f *flags) adopt(e *exported) error {
	words, err := shellquote.Split(strings.TrimPrefix(e.command, "coinbet export"))
	if err == nil {
		var own []string
		f.cmd.Flags().Visit(func(flag *pflag.Flag) { own = append(own, flag.Name) })
		parser := &cobra.Command{}
		addFlags(parser)
		err = parser.Flags().ParseAll(words, func(flag *pflag.Flag, value string) error {
			switch {
			case flag.Name == "format":
				e.format = report.Format(value)
			case !slices.Contains(own, flag.Name) && !slices.Contains(unrecorded, flag.Name):
				return f.cmd.Flags().Set(flag.Name, value)
			}
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("the command that %s records cannot be read: %w", e.path, err)
	}
	return nil
}
