package manual

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/cli"
	"github.com/coinbet/coinbet/internal/cli/shell"
)

var update = flag.Bool("update", false, "rewrite the manual's outputs and generated lists")

// checkout is the repository's root.
var checkout, _ = filepath.Abs("../../..")

// TestMain lets this binary stand in for coinbet under that name, which spares the tests a second link.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "coinbet" {
		shell.Main(cli.Command())
	}
	os.Exit(m.Run())
}

// pages returns the paths, from the checkout, that match the patterns. Each must match some.
func pages(t *testing.T, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(checkout, pattern))
		if len(matches) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, match := range matches {
			paths = append(paths, filepath.ToSlash(match[len(checkout)+1:]))
		}
	}
	return paths
}

func read(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, page))
	check(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// holdCurrent fails if a page differs from the text that it should have or, with -update, writes that text.
func holdCurrent(t *testing.T, page, current string) {
	t.Helper()
	shown := read(t, page)
	if shown == current {
		return
	}
	if *update {
		check(t, os.WriteFile(filepath.Join(checkout, page), []byte(current), 0o644))
		return
	}
	has, wants := strings.Split(shown+"\n(the end)", "\n"), strings.Split(current+"\n(the end)", "\n")
	i := 0
	for has[i] == wants[i] {
		i++
	}
	t.Errorf("%s:%d is stale; run go test ./internal/dev/manual -update\n   the page: %s\nthe program: %s",
		page, i+1, has[i], wants[i])
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
