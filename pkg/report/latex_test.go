package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/report"
)

// pdflatex compiles a document and returns its log. go test -artifacts keeps the PDF, to look at.
func pdflatex(t *testing.T, document string) (log string, err error) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape",
		"paper.tex")
	cmd.Dir = t.ArtifactDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "paper.tex"), []byte(document), 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// typeset compiles a document, and returns the text of its pages.
func typeset(t *testing.T, document string) string {
	t.Helper()
	if log, err := pdflatex(t, document); err != nil {
		t.Fatalf("%v\n%s", err, log[max(0, len(log)-1500):])
	}
	return pdfText(t, filepath.Join(t.ArtifactDir(), "paper.pdf"))
}

func pdfText(t *testing.T, path string) string {
	t.Helper()
	return string(must(exec.Command(testenv.Program(t, "pdftotext"), "-layout", path, "-").Output()))
}

func paper(preamble string, parts ...string) string {
	return "\\documentclass{article}\n" + preamble + "\n\\begin{document}\n" + strings.Join(parts, "\n\\clearpage\n") +
		"\\end{document}\n"
}

func TestEveryTableStyleCompiles(t *testing.T) {
	t.Parallel()
	runs, parts := archived(t, awkward()...), []string(nil)
	for style := range 8 {
		if style != 0 && style != 7 && os.Getenv("CI") == "" {
			continue // pdflatex is slow
		}
		o := report.TableOptions{Bold: true, PowersOfTwo: true, Siunitx: style&1 != 0, Longtable: style&2 != 0}
		if style&4 != 0 {
			o.Caption, o.Label = hostile, "tab:a_"+string(rune('0'+style))
		}
		parts = append(parts, must(runs.Table(o)).Latex(),
			written(raw{runs, report.TableOptions{Siunitx: o.Siunitx, Longtable: o.Longtable}}, "latex"))
		// rows now begin with [ and *
		o.Rows, o.Columns, o.Value, o.Label = []string{"method"}, []string{"kl", "n"}, report.UpperEnd, ""
		parts = append(parts, must(runs.Pooling("experiment", "scenario").Table(o)).Latex())
		o.Rows, o.Columns, o.Value = []string{}, []string{}, "time"
		parts = append(parts, must(runs.Table(o)).Latex())
	}
	text := typeset(t, paper(`\usepackage[margin=1cm,landscape]{geometry}\usepackage{booktabs,siunitx,longtable,graphicx}`, parts...))
	wantAll(t, text, "95% & #1", "<g>", "δ", "--j", "=1+1", "U+4E2D", "Bayesian", "∞")
}

func TestAPlainTableNeedsOnlyBooktabs(t *testing.T) {
	t.Parallel()
	table := must(of(breastCancer()...).Table(report.TableOptions{Bold: true, Digits: 3})).Latex()
	text := typeset(t, paper(`\usepackage{booktabs}`, table, `\begin{table}\centering\caption{Mine}`+table+`\end{table}`,
		`\fbox{`+table+`}`))
	if count := strings.Count(text, "mcallester"); count != 3 {
		t.Errorf("the table appears %d times, want 3:\n%s", count, text)
	}
}

func TestADocumentsSiunitxSettingsChangeNoNumber(t *testing.T) {
	t.Parallel()
	runs := of(made("coinbet", 10, 0.01999, 0.67371), made("coinbet", 20, 0, 5e-9))
	table := must(runs.Table(report.TableOptions{Siunitx: true, Bold: true}))
	for name, preamble := range map[string]string{
		"version 3": `\usepackage{siunitx}\sisetup{round-mode=places,round-precision=2,drop-exponent}`,
		"version 2": `\usepackage{siunitx}[=v2]\sisetup{round-mode=places,round-precision=2,table-omit-exponent}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAll(t, typeset(t, paper(`\usepackage{booktabs}`+preamble, table.Latex())), "0.0199", "0.6738", "10−9")
		})
	}
}

func TestTablesAndMacrosCompileBesideThePackageUnderscore(t *testing.T) {
	t.Parallel()
	table := must(archived(t, leaderboard("a")).Table(report.TableOptions{Siunitx: true, Bold: true}))
	body := table.Latex() + `Rank \coinbet{model=ant_1/n=10/coinbet/rank_worst}.`
	for _, version := range []string{"", "[=v2]"} {
		preamble := `\usepackage{booktabs,underscore}\usepackage{siunitx}` + version + "\n" + written(table, "macros")
		wantAll(t, typeset(t, paper(preamble, body)), "0.3750", "Rank 2.")
	}
}

func TestWideAndLongTablesFitEveryPaper(t *testing.T) {
	t.Parallel()
	o := mainTable()
	o.Caption, o.Digits = "Risk", 5
	runs := archived(t, append(study(3), rival(0.1, "dataset", "digits"))...)
	float := must(runs.Table(o)).Latex()
	o.Longtable = true
	body := float + must(runs.Table(o)).Latex() + "After the table."
	for _, columns := range []string{"onecolumn", "twocolumn"} {
		t.Run(columns, func(t *testing.T) {
			t.Parallel()
			document := strings.Replace(paper(`\usepackage{booktabs,graphicx,longtable}`, body), "{article}",
				"["+columns+"]{article}", 1)
			log, err := pdflatex(t, document)
			if wantNone(t, log, "Overfull"); err != nil {
				t.Fatal(err, log)
			}
			if text := pdfText(t, filepath.Join(t.ArtifactDir(), "paper.pdf")); strings.Count(text, "37.50000") != 2 {
				t.Errorf("the paper lacks a table:\n%s", text)
			}
		})
	}
	log, _ := pdflatex(t, paper(`\usepackage{booktabs,longtable}\textwidth=3cm`, body[len(float):]))
	wantAll(t, log, "This longtable is too wide")
}

func TestOddParametersCompile(t *testing.T) {
	t.Parallel()
	stored, o := oddStudy()
	table := must(archived(t, stored...).Table(o))
	macros := written(table, "macros")
	var uses string
	for _, match := range definition.FindAllStringSubmatch(macros, -1) {
		uses += `\section{\coinbet{` + match[1] + "}}\n"
	}
	text := typeset(t, paper(`\usepackage{booktabs,graphicx}`+"\n"+macros, table.Latex(), `\tableofcontents`+uses))
	wantAll(t, text, "5%", "=1+1", "<b>", "λ")
	wantAll(t, uses, "λ данные/coinbet/upper")
	if count := strings.Count(text, "0.6250"); count != 2 {
		t.Errorf("the last upper end appears %d times:\n%s", count, text)
	}
}

func TestStandaloneDocumentsLoseNothing(t *testing.T) {
	t.Parallel()
	var long coinbet.Results
	for n := 1; n <= 150; n++ {
		long = append(long, made("coinbet", n, 0, float64(n)/256))
	}
	for name, c := range map[string]struct {
		document string
		last     string
	}{
		"wide": {must(archived(t, awkward()...).Table(report.TableOptions{Standalone: true, Siunitx: true, Bold: true,
			Caption: hostile})).Latex(), "0.7104"},
		"long": {must(of(long...).Table(report.TableOptions{Standalone: true, Caption: "Long"})).Latex(), "0.5860"},
		"figure": {written(with(must(of(breastCancer()...).Widths()), func(f *report.Figure) { f.Standalone = true }),
			"pgfplots"), "mcallester"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := typeset(t, c.document)
			wantAll(t, text, c.last)
			if pages := strings.Count(text, "\f"); (pages > 1) != (name == "long") {
				t.Errorf("the document has %d pages", pages)
			}
		})
	}
}

func with(f *report.Figure, change func(*report.Figure)) *report.Figure {
	change(f)
	return f
}

func TestMathPassesOnlyOnRequest(t *testing.T) {
	t.Parallel()
	o := report.TableOptions{Caption: `At $\delta_1$, 95% & more`, Names: map[string]string{"coinbet": `$\psi^*$ kl_bound`}}
	wantAll(t, must(of(made("coinbet", 10, 0, 1)).Table(o)).Latex(), `\$\textbackslash{}delta\_1\$`)
	o.Math = true
	table := must(of(made("coinbet", 10, 0, 1)).Table(o)).Latex()
	wantAll(t, table, `At $\delta_1$, 95\% \& more`, `$\psi^*$ kl\_bound`)
	wantAll(t, typeset(t, paper(`\usepackage{booktabs}`, table)), "ψ")
}

func TestMacros(t *testing.T) {
	t.Parallel()
	table := must(of(made("coinbet", 342, 5e-9, 0.12344), made("a_b", 342, 0.1, 0.25), made("a%b", 342, 0.1, 0.75),
		made(hostile, 342, 0, 1)).Table(report.TableOptions{Macro: "risk"}))
	macros := written(table, "macros")
	use := `\section{At most \risk{n=342/coinbet/upper}} In \risk{n=342/coinbet/interval}; $\risk{n=342/a(25)b/upper}$ and \risk{n=342/a_b/upper}.`
	wantAll(t, typeset(t, paper(macros+macros, use)), "At most 0.1235", "10−9", "0.7500 and 0.2500")
	for want, document := range map[string]string{
		"No number is called n=343":    paper(macros, `\risk{n=343/coinbet/upper}`),
		"Two numbers are called n=342": paper(macros+strings.ReplaceAll(macros, "0.1235", "0.5"), use),
		`\risk already defined`:        paper(`\newcommand{\risk}{R}`+"\n"+macros, use),
	} {
		log, _ := pdflatex(t, document)
		wantAll(t, log, want, "Fatal error")
	}
}

func TestNoCharacterStopsLaTeX(t *testing.T) {
	t.Parallel()
	var results coinbet.Results
	names := map[string]string{}
	for _, first := range []rune{0x20, 0x60, 0xa0, 0xe0, 0x120, 0x160, 0x2c0, 0x300, 0x380, 0x3c0, 0x400, 0x1d40, 0x1e00,
		0x2000, 0x2070, 0x2100, 0x2200, 0x1f600} {
		name := ""
		for r := first; r < first+0x40; r++ {
			name += string(r)
		}
		results, names[fmt.Sprint(first)] = append(results, made(fmt.Sprint(first), 10, 0, 1)), name
	}
	table := must(of(results...).Table(report.TableOptions{Rows: []string{"method"}, Names: names})).Latex()
	wantAll(t, typeset(t, paper(`\usepackage{booktabs,graphicx}`, table)), "ABCDEF")
}

// gallery returns one figure of each kind.
func gallery(t *testing.T) map[string]*report.Figure {
	rng, sample := rand.New(rand.NewPCG(1, 2)), make([]float64, 50_000)
	for i := range sample {
		sample[i] = rng.NormFloat64()
	}
	digits, runs := datasets.DigitsBrier(), awkward()
	best, hostileRuns := must(coinbet.Optimize(digits, coinbet.Uniform(digits.M()), 0.05)), archived(t, runs[:len(runs)-1]...)
	many := made("coinbet", 10, 0, 1)
	many.M = len(sample)
	for _, x := range sample {
		many.Request.Posterior.Weights = append(many.Request.Posterior.Weights, math.Exp(x)/82_000)
	}
	name := func(f *report.Figure) { f.Title, f.X.Label = hostile, hostile }
	return map[string]*report.Figure{
		"intervals":     must(of(breastCancer()...).WithTruth(0.045).Intervals()),
		"widths":        must(of(breastCancer()...).Widths()),
		"hostile":       with(must(hostileRuns.Widths()), name),
		"coverage":      must(hostileRuns.WithTruth(0.61).Coverage()),
		"one n":         must(of(made("coinbet", 342, 0.1, 0.2), made("maurer", 342, 0.05, 0.3)).WithTruth(0.15).Intervals()),
		"trace":         must(report.Trace(best)),
		"weights":       must(report.Weights(best)),
		"many weights":  must(report.Weights(many)),
		"corridor":      must(report.Corridor(must(classic.DKW(sample[:30], 0.05)))),
		"long corridor": must(report.Corridor(must(classic.DKW(sample, 0.05)))),
		"histogram":     must(report.Histogram(sample[:2000], 0)),
		"categories":    must(archived(t, study(3)...).Plot(report.PlotOptions{X: "dataset", Value: report.UpperEnd})),
		"leaderboard":   must(archived(t, leaderboard("a")).Plot(report.PlotOptions{})),
		"named weights": must(report.Weights(must(coinbet.Optimize(datasets.BreastCancerBrier(), coinbet.Uniform(20), 0.05)))),
		"column": with(must(of(breastCancer()...).Widths()),
			func(f *report.Figure) { f.Width, f.Height, f.Title = 8, 5, strings.Repeat("long_name", 9) }),
		"small": {Width: 5, Height: 4, X: report.Axis{Label: hostile},
			Y: report.Axis{Label: "width of the interval, rounded up",
				Log: true}, Series: []report.Series{{X: []float64{1e6, 3e6}, Y: []float64{0.002, 3}}}},
		"zoomed": {Y: report.Axis{Min: 0, Max: 0.01},
			Series: []report.Series{{X: []float64{1, 2, 3}, Y: []float64{1e6, 0.005, 0.002}}}},
		"extreme": {X: report.Axis{Label: "δ", Log: true},
			Series: []report.Series{{X: []float64{1e-300, 1e-100, 0.05}, Y: []float64{-3e9, 0, 4e9}}}},
	}
}

func TestEveryFigureCompiles(t *testing.T) {
	if os.Getenv("CI") == "" {
		t.Skip("pdflatex is slow on so many figures: set CI to run this")
	}
	t.Parallel()
	var parts []string
	for name, f := range gallery(t) {
		path := filepath.Join(t.ArtifactDir(), strings.ReplaceAll(name, " ", "-"))
		for _, extension := range []string{".pdf", ".png", ".svg"} {
			if err := f.Save(path + extension); err != nil {
				t.Fatal(err)
			}
		}
		parts = append(parts, written(f, "pgfplots"), `\includegraphics{`+filepath.Base(path)+`.pdf}`)
	}
	text := typeset(t, paper(`\usepackage[margin=1cm,paperwidth=19cm,paperheight=18cm]{geometry}\usepackage{pgfplots}`,
		parts...))
	wantAll(t, text, "95% & #1", "=1+1", "duality gap", "DKW corridor")
}

func TestAPDFKeepsItsLabelsAsText(t *testing.T) {
	path := filepath.Join(t.ArtifactDir(), "figure.pdf")
	if err := with(must(of(breastCancer()...).Widths()),
		func(f *report.Figure) { f.Title = hostile + " (🙂" }).Save(path); err != nil {
		t.Fatal(err)
	}
	wantAll(t, pdfText(t, path), hostile, "mcallester")
}
