package report_test

import (
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

func TestSavingAgainIsFree(t *testing.T) {
	t.Chdir(t.TempDir())
	runs := archived(t, study(2)...)
	renamed := mainTable()
	renamed.Names["delta"], renamed.NoNotes = "risk level", true
	for i, o := range []report.TableOptions{
		{}, {Standalone: true, Caption: "A"}, {Rows: []string{"method"}, Columns: []string{}},
		{Columns: []string{"method", "delta"}}, renamed,
	} {
		for _, name := range []string{"t.csv", "t.tex", "t.md", "t.html", "t.json", "t.txt"} {
			// Each replaces one of another layout, and then itself.
			table := must(runs.Table(o))
			for range 2 {
				if err := table.Save(name); err != nil {
					t.Errorf("layout %d: %v", i, err)
				}
			}
			must(0, runs.SaveRaw("raw-"+name, report.TableOptions{Standalone: o.Standalone}))
		}
		must(0, must(runs.Table(o)).SaveMacros("m.tex"))
	}
	for _, f := range []*report.Figure{must(runs.Widths()), must(report.Histogram([]float64{1, 2}, 0)), must(runs.Widths())} {
		for _, name := range []string{"f.svg", "f.pdf", "f.png", "f.tex"} {
			must(0, f.Save(name))
		}
	}
}

func TestSavingReplacesNothingElse(t *testing.T) {
	t.Chdir(t.TempDir())
	archive := must(store.Open("results.csv"))
	defer func() { must(0, archive.Close()) }()
	must(archive.SaveRuns(changed(on("a", 0.25), func(r *store.Run) { r.File = "losses.csv and more.tex" })))
	runs := report.FromStore(archive, store.Filter{})
	var picture strings.Builder
	must(0, png.Encode(&picture, image.NewRGBA(image.Rect(0, 0, 9, 9))))
	table := must(runs.Table(report.TableOptions{}))
	documents := map[string]string{
		"paper.tex": "\\documentclass{article}\n" + table.Latex(), "README.md": "# Results\n" + table.Markdown(),
		"mine.csv": "method,delta,score\na,0.05,1\n", "mine.json": `{"value": 1}`,
		"mine.html": "<!DOCTYPE html>\n<p>", "mine.txt": "a\nb\n\nc\n",
		"mine.svg": "<svg/>", "mine.pdf": "%PDF-1.4\n", "mine.png": picture.String(),
		"losses.csv": "loss\n0\n1\n", "more.tex": "0\n",
	}
	for name, text := range documents {
		must(0, os.WriteFile(name, []byte(text), 0o644))
	}
	must(0, os.Symlink("losses.csv", "link.csv"))
	save := func(name string, force bool) (errs []error) {
		o, f := report.TableOptions{Force: force}, must(runs.Widths())
		if f.Force = force; strings.Contains(".svg .pdf .png", filepath.Ext(name)) {
			return []error{f.Save(name)}
		}
		return []error{must(runs.Table(o)).Save(name), must(runs.Table(o)).SaveMacros(name), runs.SaveRaw(name, o)}
	}
	for _, force := range []bool{false, true} {
		for name, code := range map[string]string{
			"results.csv": "replaces-archive", "losses.csv": "replaces-source",
			"link.csv": "replaces-source", "more.tex": "replaces-source",
		} {
			for _, err := range save(name, force) {
				wantCode(t, err, code)
			}
		}
	}
	for name, text := range documents {
		if name != "losses.csv" && name != "more.tex" {
			for _, err := range save(name, false) {
				wantCode(t, err, "replaces-document")
			}
		}
		if got := string(must(os.ReadFile(name))); got != text {
			t.Errorf("%s became %q", name, got)
		}
	}
	for _, name := range []string{"paper.tex", "mine.png"} {
		if err := save(name, true)[0]; err != nil || string(must(os.ReadFile(name))) == documents[name] {
			t.Errorf("Force did not replace %s: %v", name, err)
		}
	}
}
