package export_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// wantCode runs export, and wants it to be refused with the code, or to succeed if that is empty.
func wantCode(t *testing.T, code, args string) {
	t.Helper()
	cmd := command()
	cmd.SetArgs(strings.Fields(args))
	cmd.SetOut(new(strings.Builder))
	cmd.SetErr(new(strings.Builder))
	if err := cmd.ExecuteContext(t.Context()); notice.Of(err).Code != code || code == "" && err != nil {
		t.Errorf("export %s: got %v with the code %q, want %q", args, err, notice.Of(err).Code, code)
	}
}

// storeAccuracies stores a model with an accuracy of 0.6 and one with 0.95, as read from losses.csv.
func storeAccuracies(t *testing.T) {
	t.Chdir(t.TempDir())
	archive, err := store.Open(shell.Database(command()))
	check(t, err)
	for model, right := range map[string]int{"weak": 120, "strong": 190} {
		rows := make([][]float64, 200)
		for i := range rows {
			rows[i] = []float64{float64(min(1, max(0, right-i)))}
		}
		losses, err := coinbet.FromRows(rows)
		check(t, err)
		losses, err = losses.Described(coinbet.Description{Names: []string{"accuracy"}})
		check(t, err)
		result, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05})
		check(t, err)
		_, err = archive.SaveRuns(store.Run{Result: result, File: "losses.csv", Params: map[string]string{"model": model}})
		check(t, err)
	}
	check(t, archive.Close())
}

func TestBoldNeedsTheDirectionOfAScore(t *testing.T) {
	storeAccuracies(t)
	const table = "--columns model --value empirical --bold --format text"
	wantCode(t, "direction-needed", table)
	wantRun(t, 0, strings.Fields(table+" --higher-is-better"), "0.9500*", "0.6000\n")
	wantRun(t, 0, strings.Fields(table+" --lower-is-better"), "0.9500 ", "0.6000*")
}

func TestOutReplacesOnlyWhatWasExported(t *testing.T) {
	storeAccuracies(t)
	for _, name := range []string{"losses.csv", "paper.tex"} {
		check(t, os.WriteFile(name, []byte("accuracy\n1\n"), 0o644))
	}
	wantCode(t, "replaces-source", "--out losses.csv")
	wantCode(t, "replaces-source", "--out losses.csv --force")
	wantCode(t, "replaces-archive", "--out results.db --format csv --force")
	wantCode(t, "replaces-document", "--out paper.tex")
	wantCode(t, "", "--out paper.tex --force")
	if text, _ := os.ReadFile("paper.tex"); !strings.HasPrefix(string(text), "% coinbet export --format latex\n") {
		t.Errorf("--force gave, or recorded itself in:\n%s", text)
	}
	check(t, os.Mkdir("tables", 0o755))
	for range 2 {
		wantCode(t, "", "--out paper.tex --out tables/losses.csv")
	}
}

// Commit 1423aad exported these files from pkg/audit/testdata/format2.db, with --experiment bernoulli and:
// --value upper --name upper=Risk for t.*, --raw for raw.*, --width 6 --height 4 for f.*, and --format macros for m.tex.
func TestReleasedFilesAreCheckedAndReplaced(t *testing.T) {
	db, err := filepath.Abs("../../../pkg/audit/testdata/format2.db")
	check(t, err)
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/1423aad")))
	t.Chdir(folder)
	for _, name := range strings.Fields("t.tex t.md t.html t.json m.tex f.svg f.pdf f.pgf") {
		wantRun(t, 0, []string{"--db", db, "--check", name})
	}
	wantRun(t, 0, append(strings.Fields("--check t.csv --experiment bernoulli --value upper --name upper=Risk --db"), db))
	names, err := filepath.Glob("*")
	check(t, err)
	for _, name := range names {
		wantRun(t, 0, append(strings.Fields("--experiment bernoulli --value upper --name upper=Risk --n 50 --out "+name+" --db"),
			db))
	}
}

func TestAnAlteredRunIsNeverShown(t *testing.T) {
	inArchive(t)
	wantCode(t, "", "--out t.tex --out f.svg")
	db, err := sql.Open("sqlite", "results.db")
	check(t, err)
	_, err = db.Exec("UPDATE runs SET upper = 0.2")
	check(t, err)
	check(t, db.Close())
	for _, args := range []string{
		"", "--raw", "--raw --format text", "--format svg", "--check t.tex", "--check f.svg", "--cell 342/maurer",
		"--format svg --plot weights --n 342 --method maurer",
	} {
		wantCode(t, "altered", args)
	}
}

func TestOneCommandWritesATableAndAFigure(t *testing.T) {
	inArchive(t)
	wantRun(t, 0, strings.Fields("--value upper --bold --digits 2 --width 8 --out t.tex --out f.pdf"), "δ = 0.05")
	for _, name := range []string{"t.tex", "f.pdf"} {
		wantCode(t, "", "--check "+name)
	}
	wantCode(t, "idle-option", "--bold --out f.pdf --out f.svg")
	wantCode(t, "idle-option", "--width 8 --out t.tex")
}
