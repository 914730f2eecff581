package store

import (
	"strings"
	"testing"
)

// The sentences are those of the commits db4287d and 1423aad.
func TestOldWarningsGetTheirCodes(t *testing.T) {
	for _, c := range [][2]string{
		{"clipped", "secret/a.csv: --clip moved 2 of the losses onto an end of [0, 1]"},
		{"clipped", "secret/a.csv: Options.Clip moves losses onto an end of the range, first in line 7"},
		{"", "secret/clip moved.csv: column 2 (secret) holds text, so it is no hypothesis"},
		{"", "secret: line 1 (secret) is taken for the header; if it is a loss, mend it"},
		{"", `C:\secret\a.csv: no row is labelled "secret", so --skip-rows leaves none out for it`},
		{"blank-lines", "secret/a.csv: line 3 is blank, and is skipped; if blank lines stand for missing losses, the " +
			"rest are no fair sample"},
		{"skipped-rows", "secret/a.csv: 2 row(s) were left out by their label (secret); the interval holds only if " +
			"their losses had no part in that choice"},
		{"uneven-groups", "secret/a.csv: the groups have from 1 to 9 rows and each counts once, so the interval is for " +
			"the mean loss of a group, not of a row"},
		{"paired-by-position", "secret/a.csv has no row labels, so the rows are paired by position: all files must list the " +
			"examples in one order"},
		{"in-order", "--stop takes the rows in the file's order; if they are sorted or grouped, the verdict may be " +
			"wrong: use --shuffle"},
		{"range-from-data", "the range's end 0.8731 equals the largest loss; a range taken from the data makes the " +
			"interval too narrow, so --range must hold every possible loss"},
		{"", "the range's end 10 equals the largest loss; a range taken from the data makes the interval " +
			"too narrow, so --range must hold every possible loss"},
		{"warning", "there are too few resamples to reach this δ, so the bootstrap interval is too narrow: use " +
			"more resamples or a larger δ"},
		{"bca-undefined", "BCa is undefined here: the resamples' statistics lie on one side of the sample's, as those of " +
			"a minimum or maximum do, or of too few resamples"},
		{"too-few-draws", "joint-mc says nothing on so few draws: it needs 3 passes"},
		{"warning", "dual-mc says nothing with fewer than 2 draws"},
		{"warning", "the passes' mean losses differ too much for a fresh draw every 1 rows; if a draw scored more " +
			"rows than that, this interval is too narrow"},
		{"warning", "the rows were resampled from a table, so this interval is for that table's own mean, and no " +
			"certificate for new data"},
		{"warning", "my own method is loose below 0.01."},
	} {
		want, warning, got, note := c[0], c[1], "", ""
		for _, n := range noticesOfWarnings(jsonOf([]string{warning})) {
			got, note = n.Code, n.Note
		}
		if got != want || strings.Contains(note, "secret") || strings.Contains(note, "--") || got != "" && len(note) < 20 {
			t.Errorf("%s\ngives the code %q and the note %q, want the code %q", warning, got, note, want)
		}
	}
}
