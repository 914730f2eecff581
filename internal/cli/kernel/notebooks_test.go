package kernel_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/store"
)

// TestNotebooks runs each shipped notebook in an empty folder, under both front ends.
func TestNotebooks(t *testing.T) {
	t.Parallel()
	notebooks, _ := filepath.Glob(absolute(t, "../../../notebooks/*.ipynb"))
	if len(notebooks) < 7 {
		t.Fatalf("found only %v", notebooks)
	}
	u := withKernel(t)
	var executed []string
	for _, shipped := range notebooks {
		name := filepath.Base(shipped)
		t.Run("run/"+name, func(t *testing.T) {
			work := u.workingOn(t, shipped)
			work.run(self(t), "run", name, "--out", "executed.ipynb")
			executed = append(executed, work.finished())
		})
		t.Run("nbconvert/"+name, func(t *testing.T) {
			work := u.workingOn(t, shipped)
			work.run(testenv.Program(t, "jupyter-nbconvert"), "--to", "notebook", "--execute", name, "--output", "executed.ipynb")
			executed = append(executed, work.finished())
		})
	}
	t.Run("nbformat", func(t *testing.T) {
		(&user{t, u.home, u.env}).python("nbformat", "validate.py", append(executed, notebooks...)...)
	})
}

func TestQuickstartWritesItsFiles(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	printed := u.run(self(t), "run", absolute(t, "../../../notebooks/quickstart.ipynb"))
	for _, name := range []string{"results.db", "quickstart.csv", "quickstart.tex"} {
		if _, err := os.Stat(filepath.Join(u.home, name)); err != nil || !strings.Contains(printed, name) {
			t.Errorf("%s was not written, or not named: %v", name, err)
		}
	}
	const heading, runs = 1, 16
	if lines := strings.Count(u.read("quickstart.csv"), "\n"); lines != heading+runs {
		t.Errorf("the CSV file has %d lines", lines)
	}
	u.write("paper.tex", `\documentclass{article}\usepackage{booktabs}\begin{document}\input{quickstart.tex}\end{document}`)
	u.run(testenv.Program(t, "pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
}

// workingOn returns the user in a new folder that holds only a copy of a notebook.
func (u *user) workingOn(t *testing.T, notebook string) *user {
	folder := filepath.Join(u.home, strings.ReplaceAll(t.Name(), "/", "-"))
	text, err := os.ReadFile(notebook)
	if err == nil {
		err = os.Mkdir(folder, 0o755)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, filepath.Base(notebook)), text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &user{t, folder, u.env}
}

// finished checks that a notebook stored runs, and returns its executed copy.
func (u *user) finished() string {
	archive, err := store.OpenReadOnly(filepath.Join(u.home, "results.db"))
	if err != nil {
		u.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	if count, err := archive.Count(store.Filter{}); count == 0 {
		u.Errorf("the notebook stored no runs: %v", err)
	}
	return filepath.Join(u.home, "executed.ipynb")
}
