package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed python.py
var pythonScript string

func init() { groups["python"] = benchPython }

// benchPython times the checkout's Python package against the bare command, on a small table.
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
	times := make([]seconds, 4)
	must(fmt.Sscan(string(must(cmd.Output())), &times[0], &times[1], &times[2], &times[3]))
	t.costs("Python's `bound` on a 342 × 20 array, against the command on its .npy", times[:2], 2)
	t.costs("Python's `bound` on a 342 × 20 DataFrame, against the command on its CSV", times[2:], 2)
}
