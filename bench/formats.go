package main

import (
	_ "embed"
	"fmt"
	"os/exec"
)

//go:embed formats.py
var formatsScript string

func init() { groups["formats"] = benchFormats }

// benchFormats times `bound --no-save` against a Python program that only reads the same file.
func benchFormats(t *table) {
	w := newWorkshop()
	defer w.remove()
	script := func(text string) *exec.Cmd {
		cmd := exec.Command(*python, "-c", text)
		cmd.Dir = w.folder
		return cmd
	}
	if script("import pandas, pyarrow").Run() != nil {
		t.row("Parquet, CSV and JSON Lines", "not measured", "", false, "give -python an interpreter with pandas and pyarrow")
		return
	}
	succeed(script(formatsScript))
	bound := func(file, flags string) string { return "bound --no-save " + file + " " + flags }
	for _, f := range []struct {
		name, extension, flags, peer, program string
		limit                                 float64
	}{
		{"Parquet of 100,000 × 100", "parquet", "--prior uniform", "pandas.read_parquet",
			"import pandas; pandas.read_parquet('losses.parquet')", 1.5},
		{"CSV of 100,000 × 100", "csv", "--prior uniform", "pyarrow.csv.read_csv",
			"import pyarrow.csv; pyarrow.csv.read_csv('losses.csv')", 1.5},
		{"JSON Lines of 100,000 × 2 kB", "jsonl", "--loss acc", "pandas.read_json",
			"import pandas; pandas.read_json('losses.jsonl', lines=True)", 1.5},
	} {
		name := "`bound` on " + f.name
		times := fastest(3, w.job(bound("losses."+f.extension, f.flags)), func() { succeed(script(f.program)) },
			w.job(bound("tenfold."+f.extension, f.flags)))
		t.costs(fmt.Sprintf("%s, against `%s`", name, f.peer), times, f.limit)
		t.costs(name+": ten times the rows", []seconds{times[2], times[0]}, 12)
	}
	t.atMost("`bound` on Parquet of 100,000 × 100: memory",
		peakMegabytes(w.command(bound("losses.parquet", "--prior uniform"))), 200, " MB", "peak resident size")
	short := peakMegabytes(w.command(bound("losses.jsonl", "--loss acc")))
	long := peakMegabytes(w.command(bound("wordy.jsonl", "--loss acc")))
	t.atMost("`bound` on JSON Lines: memory with texts four times as long", long/short, 1.2, "×",
		fmt.Sprintf("%s MB against %s MB", figure(long), figure(short)))
}
