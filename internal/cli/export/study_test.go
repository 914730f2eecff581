package export_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

// oddMetric holds what a flag's parser, a shell or a format might not take for text.
const oddMetric = `<b>"it's", 5%`

// storeSeed adds two methods on two data sets to results.db, and returns the ids.
func storeSeed(t *testing.T, seed int, sets ...string) []string {
	t.Helper()
	var runs []store.Run
	for _, dataset := range sets {
		losses, err := datasets.BreastCancerBrier().Shuffled(uint64(seed))
		check(t, err)
		request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}
		results, err := coinbet.Grid(losses, request, []int{20 * len(dataset)}, coinbet.McAllester, coinbet.Maurer)
		check(t, err)
		for _, r := range results {
			runs = append(runs, store.Run{Result: r, Metrics: map[string]float64{oddMetric: float64(seed) / 8},
				Params: map[string]string{"dataset": dataset, "seed": strconv.Itoa(seed)}})
		}
	}
	archive, err := store.Open("results.db")
	check(t, err)
	ids, err := archive.SaveRuns(runs...)
	check(t, err)
	check(t, archive.Close())
	return ids
}

// wantRun runs export, and looks for each part in its two streams together.
func wantRun(t *testing.T, wantStatus int, args []string, parts ...string) string {
	t.Helper()
	stdout, stderr, status := run(t, args...)
	if status != wantStatus || slices.ContainsFunc(parts,
		func(part string) bool { return !strings.Contains(stdout+stderr, part) }) {
		t.Errorf("export %q: status %d, want %d and %q:\n%s%s", args, status, wantStatus, parts, stdout, stderr)
	}
	return stdout + stderr
}

var mainTable = []string{
	"--rows", "dataset", "--value", `upper,<b>"it's"\, 5%`, "--spread", "sd", "--percent", "--digits", "1", "--digits", "upper=3",
	"--order", "dataset=spam", "--order", "dataset=a=b", "--name", `a\=b=$x\=y$`, "--name", "upper=Risk",
}

func TestAStudyFromExportToCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	ids := storeSeed(t, 1, "spam", "a=b")
	storeSeed(t, 3, "spam", "a=b")
	tables, figures := []string{"t.tex", "t.md", "t.html", "t.json", "m.tex"}, []string{"f.pdf", "f.svg", "f.tex"}
	got := wantRun(t, 0, slices.Concat(mainTable,
		strings.Fields("--out t.tex --out t.md --out t.html --out t.json --out t.csv")))
	if got != "" {
		t.Errorf("the advice is %q", got)
	}
	wantRun(t, 0, strings.Fields("--from t.tex --format macros --out m.tex"))
	wantRun(t, 0, strings.Fields("--from t.md --format text"), oddMetric+" (%)", "25.0 ± 17.7", `$x\=y$`) // 1/8 and 3/8
	figure := strings.Fields("--x dataset --percent=upper --value upper --name spam=(ß)")
	wantRun(t, 0, append(figure, strings.Fields("--out f.pdf --out f.svg --out f.png")...))
	wantRun(t, 0, append(figure, strings.Fields("--out f.tex --format pgfplots")...))
	for _, file := range slices.Concat(tables, figures) {
		wantRun(t, 0, []string{"--check", file}, "still gives the numbers")
	}
	wantRun(t, 0, append(slices.Clip(mainTable), "--check", "t.csv"), "still gives the numbers")
	wantRun(t, 1, []string{"--check", "t.csv"}, "records no command")
	wantRun(t, 1, []string{"--check", "f.png"}, "holds no digest")
	if got := wantRun(t, 0, strings.Fields("--from m.tex --cell dataset=spam/maurer/upper --format csv"),
		ids[1]); strings.Contains(got, ids[0]) {
		t.Errorf("the cell has another method's run:\n%s", got)
	}

	storeSeed(t, 5, "spam")
	for _, file := range tables {
		if got := wantRun(t, 1, []string{"--check", file}, "spam", "maurer", "→ 37.5"); strings.Contains(got, "=y") {
			t.Errorf("%s: a row that did not move is named:\n%s", file, got)
		}
	}
	for _, file := range figures {
		wantRun(t, 1, []string{"--check", file}, "drawn from 8 runs", "gives 10 runs")
	}
	for _, file := range slices.Concat(tables, figures) {
		wantRun(t, 0, []string{"--from", file, "--out", file})
		wantRun(t, 0, []string{"--check", file})
	}
	if text, _ := os.ReadFile("m.tex"); !strings.Contains(string(text), "coinbetdefine") {
		t.Errorf("the macros became:\n%s", text)
	}
}

func TestAFileCannotNameWhatIsWritten(t *testing.T) {
	inArchive(t)
	check(t, os.WriteFile("t.tex", []byte("% coinbet export --format text --out other.txt\n"), 0o644))
	wantRun(t, 0, []string{"--from", "t.tex"}, "[0.0272, 0.0720]")
}

// The file is what commit db4287d exported from its own archive of format 1, with the command in its first line.
func TestAReleasedFileCanBeChecked(t *testing.T) {
	wantRun(t, 0, strings.Fields("--db ../../../pkg/audit/testdata/format1.db --check testdata/released.tex"), "still gives")
}

func TestMistakesAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	storeSeed(t, 1, "spam")
	wantRun(t, 0, strings.Fields("--name cionbet=C --order size=1"), `--name renames "cionbet"`, "--order lists size=1")
	for args, want := range map[string]string{
		"--rows datset":                    "and dataset",
		"--value uper":                     "and " + oddMetric,
		"--digits kl=1":                    `names "kl"`,
		"--digits many":                    "no whole number",
		"--order spam":                     "names no key",
		"--value upper,kl --format svg":    "a figure of its own",
		"--value kl --percent --out f.svg": "no share",
		"--raw --percent":                  "beside --raw",
		"--check nothing.tex":              "nothing.tex",
		"--check=":                         "is empty",
		"--cell spam":                      "no cell is called",
	} {
		wantRun(t, 1, strings.Fields(args), want)
	}
}
