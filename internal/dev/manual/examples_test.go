package manual

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	// A command goes on over lines that end with a backslash.
	command    = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	exitStatus = regexp.MustCompile(`(?m)^\(exit status (\d+)\)\n\z`)
)

func TestGuide(t *testing.T) {
	for _, page := range pages(t, "README.md", "docs/*.md") {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			r, printed := newReader(t), ""
			holdCurrent(t, page, rewriteBlocks(t, read(t, page), func(kind, body string) string {
				switch kind {
				case "console":
					return r.transcript(body)
				case "python":
					printed = r.python(body)
				case "go":
					printed = r.goProgram(body)
				case "text output":
					return printed
				case "text roughly":
					if !roughlyEqual(body, printed) {
						return printed
					}
				case "sh": // .ci/run runs it
				default:
					t.Errorf("nothing checks a block of the kind %q", kind)
				}
				return body
			}))
		})
	}
}

func TestReference(t *testing.T) {
	for _, page := range pages(t, "docs/reference/*.md") {
		if !strings.Contains(read(t, page), "```console") {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			r.transcript("$ coinbet init .\n")
			holdCurrent(t, page, rewriteBlocks(t, read(t, page), func(kind, body string) string {
				if kind == "console" {
					return r.transcript(body)
				}
				return body
			}))
		})
	}
}

func TestLeaderboardExample(t *testing.T) {
	t.Parallel()
	const folder = "examples/leaderboard"
	testenv.Program(t, "pdflatex")
	r := newReader(t)
	check(t, os.CopyFS(r.folder, os.DirFS(filepath.Join(checkout, folder))))
	holdCurrent(t, folder+"/README.md", rewriteBlocks(t, read(t, folder+"/README.md"), func(_, body string) string {
		return r.transcript(body)
	}))
	page, _, _ := r.shell("pdftotext -layout page.pdf -")
	if !regexp.MustCompile(`(?s)small +38\.7 +\[35\.3, 43\.3\] +5 +5.*large-distilled`).MatchString(page) {
		t.Errorf("the page lacks the table's last row, or the figure below it:\n%s", page)
	}
}

// rewriteBlocks replaces the body of each fenced block, in order.
func rewriteBlocks(t *testing.T, text string, rewrite func(kind, body string) string) string {
	if strings.Contains(fencedBlock.ReplaceAllString(text, ""), "```") {
		t.Error("a fence is indented, or is not closed")
	}
	return fencedBlock.ReplaceAllStringFunc(text, func(block string) string {
		parts := fencedBlock.FindStringSubmatch(block)
		return "```" + parts[1] + "\n" + rewrite(parts[1], parts[2]) + "```"
	})
}

// transcript runs the commands of a console block, and returns the block with what they print now.
// An exit status other than the one shown is fatal, so that -update never writes a failure into the manual.
func (r *reader) transcript(block string) string {
	outputs := command.Split(block, -1)
	if outputs[0] != "" {
		r.Fatalf("a console block must begin with a command:\n%s", block)
	}
	var current strings.Builder
	for i, line := range command.FindAllStringSubmatch(block, -1) {
		shown, ending := outputs[i+1], ""
		stdout, stderr, status := r.shell(line[1])
		if status != 0 {
			ending = fmt.Sprintf("(exit status %d)\n", status)
		}
		if ending != exitStatus.FindString(shown) {
			r.Fatalf("%sended with the status %d, which the page does not show:\n%s%s", line[0], status, stdout, stderr)
		}
		if status == 1 {
			stdout += stderr
		}
		current.WriteString(line[0] + shortenedAs(strings.TrimSuffix(shown, ending), stdout) + ending)
	}
	return current.String()
}

// shortenedAs cuts an output at the line where the shown one has its closing "…", if it has one.
func shortenedAs(shown, output string) string {
	lines, kept := slices.Collect(strings.Lines(output)), strings.Count(shown, "\n")-1
	if !strings.HasSuffix("\n"+shown, "\n…\n") || len(lines) <= kept {
		return output
	}
	return strings.Join(lines[:kept], "") + "…\n"
}

// roughlyEqual reports whether two outputs have the same words, and numbers within 0.005 and a tenth of each other.
func roughlyEqual(shown, output string) bool {
	return slices.EqualFunc(strings.Fields(shown), strings.Fields(output), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 0.005+math.Abs(x)/10
	})
}

func TestAStaleOutputIsFound(t *testing.T) {
	r := newReader(t)
	for _, c := range []struct{ shown, current string }{
		{"$ echo 2\n1\n$ echo a \\\n  b\n", "$ echo 2\n2\n$ echo a \\\n  b\na b\n"},
		{"$ seq 5\n0\n2\n…\n", "$ seq 5\n1\n2\n…\n"},
		{"$ seq 1\n1\n…\n", "$ seq 1\n1\n"},
		{"$ echo no >&2; exit 1\n(exit status 1)\n", "$ echo no >&2; exit 1\nno\n(exit status 1)\n"},
	} {
		if got := r.transcript(c.shown); got != c.current {
			t.Errorf("%q became %q, want %q", c.shown, got, c.current)
		}
	}
	for output, want := range map[string]bool{"upper  0.071": true, "upper 0.09": false, "lower 0.07": false, "": false} {
		if got := roughlyEqual("upper 0.07", output); got != want {
			t.Errorf("%q is roughly \"upper 0.07\": got %v, want %v", output, got, want)
		}
	}
}
