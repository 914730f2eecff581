package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed python.py
var pythonScript string

func init() { groups["python"] = benchPython }

// benchPython times the checkout's Python package against the bare command, and a frame against its array.
func benchPython(t *table) {
	if exec.Command(*python, "-c", "import pandas").Run() != nil {
		t.row("A Python call", "not measured", "", false, "give -python an interpreter with pandas")
		return
	}
	w := newWorkshop()
	defer w.remove()
	bin := w.path("bin")
	check(os.Mkdir(bin, 0o777))
	check(os.Symlink(w.program, filepath.Join(bin, "coinbet")))
	interpreter := must(filepath.Abs(must(exec.LookPath(*python))))
	losses := must(filepath.Abs("pkg/datasets/data/breast_cancer_brier.csv"))
	cmd := exec.Command(interpreter, "-c", pythonScript, losses)
	cmd.Dir, cmd.Stderr = w.folder, os.Stderr
	cmd.Env = append(os.Environ(), "PATH="+bin, "PYTHONPATH="+must(filepath.Abs("python")))
	printed := bytes.NewReader(must(cmd.Output()))
	for _, row := range []struct {
		work  string
		limit float64
	}{
		{"Python's `bound` on a 342 × 20 array, against the command on its .npy", 2},
		{"Python's `bound` on a 342 × 20 DataFrame, against the command on its CSV", 2},
		{"Python's `bound` on a 100,000 × 100 DataFrame, against its array", 2},
		{"`Sequence.add` of one row, against writing a line to the command and parsing its answer", 1},
	} {
		times := make([]seconds, 2)
		must(fmt.Fscan(printed, &times[0], &times[1]))
		t.costs(row.work, times, row.limit)
	}
}
