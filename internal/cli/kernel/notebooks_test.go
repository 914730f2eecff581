package kernel_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/internal/kernel/notebook"
	"github.com/coinbet/coinbet/pkg/store"
)

var update = flag.Bool("update", false, "write the outputs of the shipped notebooks again")

const (
	shippedNotebooks = "../../../notebooks/*.ipynb"
	quickstart       = "../../../notebooks/quickstart.ipynb"
)

// TestNotebooks runs each shipped notebook in an empty folder, and compares its outputs with the saved ones.
func TestNotebooks(t *testing.T) {
	t.Parallel()
	for _, shipped := range glob(t, shippedNotebooks) {
		t.Run(filepath.Base(shipped), func(t *testing.T) {
			if !*update && shipped != absolute(t, quickstart) {
				onlyInCI(t)
			}
			u := newUser(t)
			u.run(self(t), "run", shipped, "--out", "done.ipynb")
			u.checkStoredRuns()
			if *update {
				if err := os.WriteFile(shipped, []byte(u.read("done.ipynb")), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			saved, fresh := readNotebook(t, shipped), readNotebook(t, filepath.Join(u.home, "done.ipynb"))
			for i, c := range saved.Cells {
				if difference := outputsDiffer(c, fresh.Cells[i]); difference != "" {
					t.Errorf("In [%s] is out of date: %s\nrun: go test ./internal/cli/kernel -run TestNotebooks -update",
						c.Count, difference)
				}
			}
		})
	}
}

func readNotebook(t *testing.T, path string) *notebook.Notebook {
	book, err := notebook.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

// outputsDiffer describes the first difference that another processor would not explain, or returns "".
// The figure of a cell tagged rounding-noise draws the last bits themselves, so it is not compared.
func outputsDiffer(saved, fresh *notebook.Cell) string {
	if len(saved.Outputs) != len(fresh.Outputs) {
		return fmt.Sprintf("it has %d outputs, not %d", len(saved.Outputs), len(fresh.Outputs))
	}
	for i := range saved.Outputs {
		was, is := textsOf(saved.Outputs[i]), textsOf(fresh.Outputs[i])
		kinds := slices.Sorted(maps.Keys(is))
		if !slices.Equal(kinds, slices.Sorted(maps.Keys(was))) {
			return fmt.Sprintf("output %d is now of the kinds %v", i+1, kinds)
		}
		for _, kind := range kinds {
			tolerance := 1e-9
			if kind == "image/svg+xml" {
				tolerance = 0.011 // points: the last digit of a coordinate
			}
			difference := textsDiffer(was[kind], is[kind], tolerance)
			if difference != "" && !saved.HasTag("rounding-noise") {
				return kind + " " + difference
			}
		}
	}
	return ""
}

// textsOf returns an output's texts by their MIME type, or by the name of their stream.
func textsOf(output notebook.Output) map[string]string {
	data, ok := output["data"].(map[string]any)
	if !ok {
		data = map[string]any{fmt.Sprint(output["name"]): output["text"]}
	}
	texts := map[string]string{}
	for kind, lines := range data {
		texts[kind] = fmt.Sprint(lines)
	}
	return texts
}

var (
	digest = regexp.MustCompile(`digest [0-9a-f]+|\b[0-9a-f]*[a-f][0-9a-f]{7,}\b|\b[0-9a-f]{7,}[a-f][0-9a-f]*\b`)
	token  = regexp.MustCompile(`[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|[^0-9]+`)
)

// textsDiffer compares numbers up to a tolerance, and leaves out digests, which follow their last bits.
func textsDiffer(was, is string, tolerance float64) string {
	split := func(text string) []string {
		return append(token.FindAllString(digest.ReplaceAllString(text, "#"), -1), "its end")
	}
	a, b := split(was), split(is)
	for i := range min(len(a), len(b)) {
		x, errX := strconv.ParseFloat(a[i], 64)
		y, errY := strconv.ParseFloat(b[i], 64)
		if a[i] != b[i] && (errX != nil || errY != nil || math.Abs(x-y) > tolerance) {
			return fmt.Sprintf("has %.80q where a new run gives %.80q", a[i], b[i])
		}
	}
	return ""
}

func TestComparisonOfOutputs(t *testing.T) {
	const saved = "upper 0.0720 of 16 runs, digest 0a1b, gap 0.07880951416441165"
	for fresh, differs := range map[string]bool{
		"upper 0.0720 of 16 runs, digest 99ff, gap 0.07880951416441154": false,
		"upper 0.0721 of 16 runs, digest 0a1b, gap 0.07880951416441165": true,
		"lower 0.0720 of 16 runs, digest 0a1b, gap 0.07880951416441165": true,
		saved + "\n": true,
	} {
		if got := textsDiffer(saved, fresh, 1e-9); (got != "") != differs {
			t.Errorf("%q: got %q", fresh, got)
		}
	}
}

// JupyterLab does not wrap code, and shows about this many columns in a window of 1,200 pixels.
func TestShippedCellsFitTheWindow(t *testing.T) {
	const columns = 95
	for _, shipped := range glob(t, shippedNotebooks) {
		for _, c := range readNotebook(t, shipped).Cells {
			for line := range strings.SplitSeq(strings.ReplaceAll(string(c.Source), "\t", "    "), "\n") {
				if c.Type == "code" && utf8.RuneCountInString(line) > columns {
					t.Errorf("%s has a line of more than %d columns: %s", filepath.Base(shipped), columns, line)
				}
			}
		}
	}
}

func TestShippedNotebooksUnderJupyter(t *testing.T) {
	onlyInCI(t)
	t.Parallel()
	u, shipped := withKernel(t), glob(t, shippedNotebooks)
	nbconvert := []string{"--to", "notebook", "--execute", "--output-dir", "done"}
	var executed []string
	for _, path := range shipped {
		name := filepath.Base(path)
		u.write(name, readFile(t, path))
		nbconvert, executed = append(nbconvert, name), append(executed, filepath.Join("done", name))
	}
	u.run(testenv.Program(t, "jupyter-nbconvert"), nbconvert...)
	u.checkStoredRuns()
	u.python("nbformat", "validate.py", append(executed, shipped...)...)
}

func TestQuickstartWritesItsFiles(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	printed := u.run(self(t), "run", absolute(t, quickstart))
	for _, name := range []string{"results.db", "quickstart.csv", "quickstart.tex"} {
		if _, err := os.Stat(filepath.Join(u.home, name)); err != nil || !strings.Contains(printed, name) {
			t.Errorf("%s was not written, or not named: %v", name, err)
		}
	}
	const heading, runs = 1, 16
	if lines := strings.Count(u.read("quickstart.csv"), "\n"); lines != heading+runs {
		t.Errorf("the CSV file has %d lines", lines)
	}
	u.write("paper.tex",
		`\documentclass{article}\usepackage{booktabs}\begin{document}\input{quickstart.tex}\end{document}`)
	u.run(testenv.Program(t, "pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
}

func (u *user) checkStoredRuns() {
	archive, err := store.OpenReadOnly(filepath.Join(u.home, "results.db"))
	if err != nil {
		u.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	if count, err := archive.Count(store.Filter{}); count == 0 {
		u.Errorf("the notebook stored no runs: %v", err)
	}
}
