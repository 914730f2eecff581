package kernel_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	// goExample matches a fenced block of Go, or a hidden one between "<!-- go" and "-->".
	goExample = regexp.MustCompile("(?ms)^[ \t]*(?:```go(?:lang)?\n(.*?)^[ \t]*```|<!-- go\n(.*?)^[ \t]*-->)")
	goFence   = regexp.MustCompile("(?i)(```|~~~) *go|<!-- go")
)

// TestManual runs the Go examples of each page of the reference as the cells of a notebook, after testdata/manual.txt.
func TestManual(t *testing.T) {
	t.Parallel()
	pages := glob(t, "../../../docs/reference/*.md")
	examples := 0
	for _, page := range pages {
		text := strings.ReplaceAll(readFile(t, page), "\r\n", "\n")
		var cells []string
		for _, match := range goExample.FindAllStringSubmatch(text, -1) {
			cells = append(cells, match[1]+match[2])
		}
		if fences := len(goFence.FindAllString(text, -1)); fences != len(cells) {
			t.Errorf("%s opens %d blocks of Go, of which %d can be read", page, fences, len(cells))
		}
		if examples += len(cells); len(cells) > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) { runExamples(t, cells) })
		}
	}
	if examples == 0 {
		t.Error("the manual has no Go examples")
	}
}

func runExamples(t *testing.T, cells []string) {
	u := newUser(t)
	u.run(self(t), "init", ".")
	u.write("losses.csv", u.read("data/breast_cancer_brier.csv"))
	u.write("losses.npy", u.read("data/digits_brier.npy"))
	given := readFile(t, "testdata/manual.txt")
	for _, source := range glob(t, "../../../pkg/*") {
		if info, err := os.Stat(source); err == nil && info.IsDir() && info.Name() != "internal" {
			given += `import "github.com/coinbet/coinbet/pkg/` + info.Name() + "\"\n"
		}
	}
	u.writeNotebook(append([]string{given}, cells...)...)
	u.run(self(t), "run", "study.ipynb")
}
