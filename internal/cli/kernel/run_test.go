package kernel_test

import (
	"bufio"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"testing"
)

// writeNotebook writes study.ipynb. A cell that starts with "// tag" gets that tag.
func (u *user) writeNotebook(sources ...string) {
	var cells []map[string]any
	for _, source := range sources {
		tags := []string{}
		if comment, tagged := strings.CutPrefix(source, "// "); tagged {
			tags = strings.Fields(comment)[:1]
		}
		metadata := map[string]any{"tags": tags}
		cells = append(cells, map[string]any{"cell_type": "code", "source": source, "metadata": metadata})
	}
	text, err := json.Marshal(map[string]any{"cells": cells, "nbformat": 4, "nbformat_minor": 5})
	if err != nil {
		u.Fatal(err)
	}
	u.write("study.ipynb", string(text))
}

// outputs lists the kinds of output under each cell of done.ipynb, with | between cells.
func (u *user) outputs() string {
	var book struct {
		Cells []struct {
			Outputs []struct {
				Kind string `json:"output_type"`
			}
		}
	}
	if err := json.Unmarshal([]byte(u.read("done.ipynb")), &book); err != nil {
		u.Fatal(err)
	}
	var cells []string
	for _, cell := range book.Cells {
		var kinds []string
		for _, output := range cell.Outputs {
			kinds = append(kinds, output.Kind)
		}
		cells = append(cells, strings.Join(kinds, " "))
	}
	return strings.Join(cells, "|")
}

func TestRunAndFailingCells(t *testing.T) {
	const first, failing = "println(6)\ndisplay.Show(7)\nx := 8\nx", "y := x\npanic(y)"
	const before, strict = "stream display_data execute_result|", "--allow-errors=false"
	for name, c := range map[string]struct {
		second, flag, want string
		fails              bool
	}{
		"stops":            {failing, strict, before + "error|", true},
		"unread error":     {"import `strconv`\nn, err := strconv.Atoi(``)\nprintln(n)", strict, before + "error|", true},
		"unset":            {"x++\npanic(x)", "--allow-errors", before + "error|error", false},
		"allow-errors":     {failing, "--allow-errors", before + "error|execute_result", false},
		"raises-exception": {"// raises-exception\n" + failing, strict, before + "error|execute_result", false},
		"skip-execution":   {"// skip-execution\n" + failing, strict, before + "|execute_result", false},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.writeNotebook(first, c.second, "x")
			printed, err := u.command(self(t), "run", "study.ipynb", "--out", "done.ipynb", c.flag).CombinedOutput()
			if (err != nil) != c.fails || c.fails && !strings.Contains(string(printed), "In [2], line 2") {
				t.Errorf("got %v: %s", err, printed)
			}
			if got := u.outputs(); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestRunRefusesBeforeAnyCellRuns(t *testing.T) {
	u := newUser(t)
	u.writeNotebook(`println("a cell ran")`, "// parameters\nn := 1")
	u.write("set.ipynb", u.read("study.ipynb"))
	u.writeNotebook(`println("a cell ran")`)
	u.write("losses.csv", "0.1,0.2\n")
	u.write("old.ipynb", `{"nbformat": 3, "worksheets": []}`)
	u.write("python.ipynb", `{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}}`)
	for arguments, want := range map[string]string{
		"missing.ipynb":                    "missing.ipynb",
		"losses.csv":                       "not a Jupyter notebook",
		"old.ipynb":                        "not in nbformat 4",
		"python.ipynb":                     "is a python notebook",
		"study.ipynb --out nowhere/a.json": "needs a folder that exists",
		"study.ipynb --db other.db":        "cells open their own archive",
		"study.ipynb -p n=1":               "one code cell with the tag parameters",
		"set.ipynb -p m=1":                 "declares no m, only [n]",
		"set.ipynb -p n":                   "write -p NAME=VALUE",
		"set.ipynb -p n=1 -p n=2":          "sets n twice",
	} {
		printed, err := u.command(self(t), strings.Fields("run "+arguments)...).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), want) || strings.Contains(string(printed), "a cell ran") {
			t.Errorf("%s: got %v: %s", arguments, err, printed)
		}
	}
}

func TestRunSetsParameters(t *testing.T) {
	u := newUser(t)
	u.writeNotebook("// parameters\nconst scale = 0.5\nconst small int8 = 1\nfile, sizes, delta := `a`, []int{1}, 0.05",
		"import `fmt`\nfmt.Sprintf(`%v %T %q %v %v`, 1/scale, small, file, sizes, delta)")
	printed := u.run(self(t), "run", "study.ipynb", "--out", "done.ipynb",
		"-p", "scale=2", "-p", "small=3", "-p", `file=b "c",d=e`, "-p", "sizes=[]int{2, 3}", "-p", "delta=1")
	if want := `0.5 int8 "b \"c\",d=e" [2 3] 1` + "\n"; printed != want {
		t.Errorf("got %s, want %s", printed, want)
	}
	printed = u.run(self(t), "run", "done.ipynb", "--out", "done.ipynb", "-p", "delta=0.1")
	if printed != `2 int8 "a" [1] 0.1`+"\n" || u.outputs() != "||execute_result" {
		t.Errorf("a second run gave %s and the outputs %s", printed, u.outputs())
	}
	failed, err := u.command(self(t), "run", "study.ipynb", "-p", "delta=x", "--allow-errors").CombinedOutput()
	if err == nil || !strings.Contains(string(failed), "delta = x") {
		t.Errorf("a bad value gave %v: %s", err, failed)
	}
}

func TestInterruptedRunKeepsItsOutputs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	u := newUser(t)
	u.writeNotebook("1", "println(`started`)\nfor {}", "2")
	run := u.command(self(t), "run", "study.ipynb", "--out", "done.ipynb", "--allow-errors")
	printed, err := run.StdoutPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(printed); lines.Text() != "started"; {
		if !lines.Scan() {
			t.Fatal("the loop did not start")
		}
	}
	if err := run.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := run.Wait(); err == nil || u.outputs() != "execute_result|stream error|" {
		t.Errorf("got %v and the outputs %s", err, u.outputs())
	}
}

func TestRunReplacesOnlyItsOwnNotebooks(t *testing.T) {
	u := newUser(t)
	u.writeNotebook("1")
	u.write("other.ipynb", u.read("study.ipynb"))
	u.run(self(t), "run", "study.ipynb", "--out", "earlier.ipynb")
	u.write("edited.ipynb", strings.ReplaceAll(u.read("earlier.ipynb"), `"1"`, `"2"`))
	u.write("runs.db", "SQLite format 3\x00 and its pages")
	for _, name := range []string{"paper.tex", "losses.csv", "weights.csv"} {
		u.write(name, "0.5\n")
	}
	u.writeNotebook("// parameters\nfile := ``", "println(`a cell ran`, \"./losses.csv\", `new.db`)")
	run := func(out string, more ...string) (string, error) {
		arguments := append([]string{"run", "study.ipynb", "-p", "file=weights.csv", "--out", out}, more...)
		printed, err := u.command(self(t), arguments...).CombinedOutput()
		return string(printed), err
	}
	for _, out := range []string{"runs.db", "losses.csv", "weights.csv", "new.db"} {
		if printed, err := run(out, "--force"); err == nil || strings.Contains(printed, "a cell ran") {
			t.Errorf("%s: got %v: %s", out, err, printed)
		}
	}
	for _, out := range []string{"paper.tex", "other.ipynb", "edited.ipynb"} {
		before := u.read(out)
		if printed, err := run(out); err == nil || !strings.Contains(printed, "--force") || u.read(out) != before {
			t.Errorf("%s: got %v: %s", out, err, printed)
		}
		if printed, err := run(out, "--force"); err != nil || !strings.Contains(u.read(out), "a cell ran") {
			t.Errorf("%s with --force: got %v: %s", out, err, printed)
		}
	}
	for _, out := range []string{"earlier.ipynb", "study.ipynb"} {
		if printed, err := run(out); err != nil {
			t.Errorf("%s: got %v: %s", out, err, printed)
		}
	}
}

func TestRunKeepsAnArchiveThatItsCellsMade(t *testing.T) {
	u := newUser(t)
	u.writeNotebook("import `os`\nos.WriteFile(`late`+`.db`, []byte(\"SQLite format 3\\x00\"), 0o600)")
	printed, err := u.command(self(t), "run", "study.ipynb", "--out", "late.db", "--force").CombinedOutput()
	if err == nil || u.read("late.db") != "SQLite format 3\x00" {
		t.Errorf("got %v: %s", err, printed)
	}
}
