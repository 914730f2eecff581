package cell_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// TestTranscripts runs each section of testdata/*.txtar in a new session.
//
// A section is cells, separated by blank lines. Under a cell stands what it must give, each as
// often as needed: "=> value", "!! part of its error", "!/ what its error may not hold", "~~ part of a note or of
// what it shows", and "!~ what no note may hold". With none, it must give nothing. A cell that calls interrupt()
// is interrupted from then on.
func TestTranscripts(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // so that parallel loops are parallel
	files, err := fs.Glob(os.DirFS("."), "testdata/*.txtar")
	if len(files) == 0 {
		t.Fatalf("there are no transcripts: %v", err)
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil || len(archive.Files) == 0 {
			t.Fatalf("%s has no sections: %v", file, err)
		}
		for _, section := range archive.Files {
			t.Run(section.Name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				r := newReader(t)
				text := strings.ReplaceAll(string(section.Data), "\r\n", "\n")
				for i, block := range strings.Split(strings.TrimSpace(text), "\n\n") {
					r.runBlock(fmt.Sprintf("In [%d]", i+1), block)
				}
			})
		}
	}
}

// A reader runs the cells of one section.
type reader struct {
	*testing.T
	session *cell.Session

	mutex     sync.Mutex
	notes     []string
	interrupt context.CancelFunc
}

func newReader(t *testing.T) *reader {
	r := &reader{T: t}
	r.session = cell.NewSession(func(message string) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.notes = append(r.notes, message)
	})
	mime.SetPublisher(func(shown mime.Bundle) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if shown.Text() == "^C" {
			r.interrupt()
		} else {
			r.notes = append(r.notes, fmt.Sprint("shown ", map[string]any(shown)))
		}
	})
	r.runBlock("setup", `func interrupt() { display.Show("^C") }`)
	return r
}

func (r *reader) runBlock(label, block string) {
	want := map[string][]string{}
	var lines []string
	for line := range strings.SplitSeq(block, "\n") {
		if kind, rest, _ := strings.Cut(line, " "); slices.Contains([]string{"=>", "!!", "!/", "~~", "!~"}, kind) {
			want[kind] = append(want[kind], rest)
		} else {
			lines = append(lines, line)
		}
	}
	code := strings.Join(lines, "\n")
	ctx, interrupt := context.WithCancel(r.Context())
	defer interrupt()
	r.mutex.Lock()
	r.notes, r.interrupt = nil, interrupt
	r.mutex.Unlock()
	value, err := r.session.Run(ctx, label, code)

	r.mutex.Lock()
	defer r.mutex.Unlock()
	failure, notes := "", strings.Join(r.notes, "\n")
	if err != nil {
		failure = err.Error()
	}
	for kind, got := range map[string]string{"!!": failure, "~~": notes} {
		if want[kind] == nil && got != "" {
			r.Errorf("%s:\n%s\nunexpected %s %s", label, code, kind, got)
		}
		for _, part := range want[kind] {
			if !strings.Contains(got, part) {
				r.Errorf("%s:\n%s\ngot %s %s\nwant %s", label, code, kind, got, part)
			}
		}
	}
	for kind, got := range map[string]string{"!/": failure, "!~": notes} {
		for _, part := range want[kind] {
			if strings.Contains(got, part) {
				r.Errorf("%s:\n%s\ngot %s\nwant no %s", label, code, got, part)
			}
		}
	}
	if got, want := value.Text(), strings.Join(want["=>"], "\n"); got != want {
		r.Errorf("%s:\n%s\ngot  %q\nwant %q", label, code, got, want)
	}
}
