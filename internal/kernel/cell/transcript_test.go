package cell_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/coinbet/coinbet/internal/kernel/cell"
)

// TestTranscripts runs each section of testdata/*.txtar in a new session.
//
// A section is cells, separated by blank lines. Under a cell stands what it must
// give: "=> value", "!! part of its error" or "~~ part of a note", each as often as
// needed. With none, it must give nothing. "^C" interrupts it once it has started.
func TestTranscripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			t.Run(section.Name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				session := cell.NewSession()
				text := strings.ReplaceAll(string(section.Data), "\r\n", "\n")
				for i, block := range strings.Split(strings.TrimSpace(text), "\n\n") {
					runBlock(t, session, fmt.Sprintf("In [%d]", i+1), block)
				}
			})
		}
	}
}

func runBlock(t *testing.T, session *cell.Session, label, block string) {
	want := map[string][]string{}
	var lines []string
	for line := range strings.SplitSeq(block, "\n") {
		if kind, rest, _ := strings.Cut(line, " "); kind == "=>" || kind == "!!" || kind == "~~" || kind == "^C" {
			want[kind] = append(want[kind], rest)
		} else {
			lines = append(lines, line)
		}
	}
	code := strings.Join(lines, "\n")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if want["^C"] != nil {
		go interruptOnceStarted(ctx, interrupt)
		code = `import started "os"; started.WriteFile("started", nil, 0o600); ` + code
	}
	outcome, err := session.Run(ctx, label, code)

	failure := ""
	if err != nil {
		failure = err.Error()
	}
	for kind, got := range map[string]string{"!!": failure, "~~": strings.Join(outcome.Notes, "\n")} {
		if want[kind] == nil && got != "" {
			t.Fatalf("%s:\n%s\nunexpected %s %s", label, code, kind, got)
		}
		for _, part := range want[kind] {
			if !strings.Contains(got, part) {
				t.Fatalf("%s:\n%s\ngot %s %s\nwant %s", label, code, kind, got, part)
			}
		}
	}
	if got, want := outcome.Value.Text(), strings.Join(want["=>"], "\n"); got != want {
		t.Fatalf("%s:\n%s\ngot  %q\nwant %q", label, code, got, want)
	}
}

func interruptOnceStarted(ctx context.Context, interrupt func()) {
	for ctx.Err() == nil && os.Remove("started") != nil {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(100 * time.Millisecond)
	interrupt()
}
