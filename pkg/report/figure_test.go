package report_test

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

func wantValues(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestFiguresOfRuns(t *testing.T) {
	runs := of(made("maurer", 8, 0.125, 0.875), made("coinbet", 8, 0.25, 0.75), made("coinbet", 2, 0, 1)).WithTruth(0.8)
	widths, intervals, coverage := must(runs.Widths()), must(runs.Intervals()), must(runs.Coverage())
	if !widths.X.Log || !widths.Y.Log || widths.Series[0].Name != "coinbet" {
		t.Errorf("got %+v, want log axes and coinbet first", widths)
	}
	wantValues(t, "n", widths.Series[0].X, 2, 8)
	wantValues(t, "widths", widths.Series[0].Y, 1, 0.5)
	wantValues(t, "lower ends", intervals.Series[0].Lower, 0, 0.25)
	wantValues(t, "upper ends", intervals.Series[0].Upper, 1, 0.75)
	wantValues(t, "true mean", intervals.Series[2].Y, 0.8, 0.8)
	wantValues(t, "coverage", coverage.Series[0].Y, 1, 0)
	wantValues(t, "1 − δ", coverage.Series[2].Y, 0.95, 0.95)

	_, err := runs.Plot(report.PlotOptions{X: "size"})
	wantCode(t, err, "unknown-key")
}

func TestMethodsAtOneNStandSideBySide(t *testing.T) {
	f := must(of(made("coinbet", 8, 0.25, 0.75), made("maurer", 8, 0.125, 0.875)).Intervals())
	wantValues(t, "x", []float64{f.Series[0].X[0], f.Series[1].X[0]}, 0.92, 1.08)
	wantValues(t, "ends", slices.Concat(f.Series[1].Lower, f.Series[1].Upper), 0.125, 0.875)
	wantAll(t, f.Categories, "[8]")
}

func TestDrawsAtOneNAreTheDefaultX(t *testing.T) {
	few, many := made("dual-mc", 32, 0, 1), made("dual-mc", 32, 0, 0.5)
	few.M, many.M = 8, 64
	wantValues(t, "m", must(of(many, few).Widths()).Series[0].X, 8, 64)
}

func TestZeroOnALogAxis(t *testing.T) {
	f := must(of(made("bootstrap", 2, 0.5, 0.5), made("bootstrap", 4, 0.25, 0.5)).Widths())
	wantAll(t, f.SVG(), "Left out for not being positive on a log axis: 1 point.")
	if f := must(of(made("bootstrap", 2, 0.5, 0.5), made("bootstrap", 4, 0.5, 0.5)).Widths()); f.Y.Log {
		t.Error("widths that are all 0 got a log axis")
	}
}

func TestFiguresOfOneResult(t *testing.T) {
	losses, prior := must(datasets.BreastCancerBrier().Select(3, 1)), slices.Concat([]float64{0, 0.25, 0, 0.75},
		make([]float64, 16))
	r := must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05,
		Posterior: coinbet.WithPrior([]float64{0.125, 0.875}, prior)}))
	weights := must(report.Weights(r))
	wantValues(t, "posterior", weights.Series[0].Y, 0.125, 0.875)
	wantValues(t, "prior of the picked columns", weights.Series[1].Y, 0.75, 0.75, 0.25, 0.25)

	r.UpperCertificate = &coinbet.Certificate{Trace: []coinbet.Iteration{{Gap: 0.5}, {Gap: 0}}}
	trace := must(report.Trace(r))
	wantValues(t, "gaps, from before the first pass", trace.Series[0].Y, 1, 0.5, 1e-17)
	wantAll(t, trace, "is drawn at 10⁻¹⁷")
	_, err := report.Trace(made("maurer", 10, 0, 1))
	wantAll(t, err, "has no trace")
}

func TestHistogramAndCorridor(t *testing.T) {
	bars := must(report.Histogram([]float64{0, 1, 1, 4}, 2)).Series[0]
	wantValues(t, "centres", bars.X, 1, 3)
	wantValues(t, "densities", bars.Y, 0.375, 0.125)
	wantValues(t, "equal values", must(report.Histogram([]float64{7, 7}, 0)).Series[0].Y, 1)
	_, err := report.Histogram([]float64{1, math.NaN()}, 0)
	wantAll(t, err, "value 2 is NaN")

	c := must(classic.DKW([]float64{20, 0}, 0.5))
	band := must(report.Corridor(c)).Series[0]
	wantValues(t, "x", band.X, -1, 0, 20, 21)
	wantValues(t, "CDF", band.Y, 0, 0.5, 1, 1)
	wantValues(t, "upper edge", band.Upper, c.Epsilon, 1, 1, 1)
}

func TestSVGKeepsNamesAsText(t *testing.T) {
	name := hostile + ` </text><script/> style="font-family:Liberation Sans;`
	f := &report.Figure{X: report.Axis{Label: name + "\x00"}, Comments: []string{"]]> --> \x01"},
		Series: []report.Series{{X: []float64{1}, Y: []float64{1}}}}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	must(0, xml.Unmarshal([]byte(f.SVG()), &svg))
	if !slices.Contains(svg.Texts, name+" ") {
		t.Errorf("the label is not among %q", svg.Texts)
	}
}

func TestAPNGHasItsSizeAt300DPI(t *testing.T) {
	f := &report.Figure{Width: 5.08, Height: 10.16, Series: []report.Series{{X: []float64{1, 2}, Y: []float64{1, 2}}}}
	if size := must(png.DecodeConfig(strings.NewReader(written(f, "png")))); size.Width != 600 || size.Height != 1200 {
		t.Errorf("got %d × %d pixels, want 600 × 1200", size.Width, size.Height)
	}
}

func TestLinesDifferWithoutColour(t *testing.T) {
	var results coinbet.Results
	for i := range 49 {
		results = append(results, made(fmt.Sprint("m", i), 2, 0, 1), made(fmt.Sprint("m", i), 4, 0, 0.5))
	}
	_, err := of(results...).Widths()
	wantCode(t, err, "too-many-lines")
	styles := map[string]bool{}
	for _, match := range regexp.MustCompile(`addplot\[color=\{.*?\}(.*)\]`).FindAllStringSubmatch(written(must(of(results[2:]...).Widths()), "pgfplots"), -1) {
		styles[match[1]] = true
	}
	if len(styles) != 48 {
		t.Errorf("48 lines have %d styles", len(styles))
	}
}

func TestThinningKeepsASpike(t *testing.T) {
	s := report.Series{X: make([]float64, 100_000), Y: make([]float64, 100_000)}
	for i := range s.X {
		s.X[i] = float64(i)
	}
	s.Y[54_321] = 7
	got := written(&report.Figure{Series: []report.Series{s}}, "pgfplots")
	if wantAll(t, got, "(54321,7)"); len(got) > 50_000 {
		t.Errorf("the line takes %d bytes", len(got))
	}
}

func TestAnyNumbersAreDrawnOrRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	odd := []float64{0, 0, 1, 1, -1, 0.5, 1 + 1e-15, 5e-324, 1e-300, 1e18, 1e300, -math.MaxFloat64, math.MaxFloat64,
		math.Inf(1), math.NaN()}
	some := func(count int) (values []float64) {
		for range count {
			values = append(values, odd[rng.IntN(len(odd))])
		}
		return values
	}
	drawn := 0
	for range 3000 {
		n := rng.IntN(4)
		s := report.Series{Name: "s", Kind: []string{"", report.Steps, "bars", report.Guide}[rng.IntN(4)],
			X: some(n), Y: some(n)}
		if rng.IntN(2) == 0 {
			s.Lower, s.Upper = some(n), some(n)
		}
		f := &report.Figure{X: report.Axis{Log: rng.IntN(2) == 0}, Y: report.Axis{Log: rng.IntN(2) == 0},
			Series: []report.Series{s}}
		if rng.IntN(4) == 0 {
			f.Y.Min, f.Y.Max = some(1)[0], some(1)[0]
		}
		if f.Write(io.Discard, "pgfplots") == nil {
			if got := written(f, "svg") + written(f, "pgfplots"); strings.Contains(got, "NaN") ||
				strings.Contains(got, "Inf") {
				t.Fatalf("a coordinate is not finite in %+v", *f)
			}
			drawn++
		}
	}
	if drawn < 300 {
		t.Errorf("only %d figures were drawn", drawn)
	}
	wantAll(t, (&report.Figure{Series: []report.Series{{X: []float64{1, 2}, Y: []float64{1}}}}).SVG(), "give one Y for each X")
}

func TestMethodsStandSideBySideInEachCategory(t *testing.T) {
	runs := archived(t, append(study(3), rival(0.1, "dataset", "digits"))...)
	for _, x := range []string{"dataset", ""} {
		f := must(runs.Plot(report.PlotOptions{X: x, Value: report.UpperEnd, Spread: "sd", Percent: true}))
		wantAll(t, f.Categories, "[digits spam]")
		if len(f.Series) != 3 || f.Series[0].X[0] >= f.Series[1].X[0] || f.Series[2].X[0] >= 1.5 {
			t.Fatalf("the series are %+v", f.Series)
		}
		wantValues(t, "means", f.Series[0].Y, 25, 12.5)
		wantValues(t, "bars", f.Series[0].Upper, 37.5, 18.75)
		wantAll(t, written(f, "pgfplots"), "xticklabels={{digits},{spam}}", ",37.5)")
	}
}

func TestAParameterThatIsANumberIsAnAxis(t *testing.T) {
	runs := archived(t, labelled(on("a", 0.25), "lr", "0.1"), labelled(on("a", 0.5), "lr", "1e-3"), rival(0.3))
	f := must(runs.Plot(report.PlotOptions{X: "lr"}))
	wantValues(t, "lr", f.Series[0].X, 0.001, 0.1)
	if wantAll(t, f, "Left out: the runs that state no lr"); !f.X.Log {
		t.Error("two decades got no log axis")
	}
}

func TestASpreadAtALonePointIsABar(t *testing.T) {
	stored := []store.Run{repeated(0, made("coinbet", 8, 0, 0.25)), repeated(1, made("coinbet", 8, 0, 0.75))}
	for _, others := range [][]store.Run{nil, {repeated(0, made("maurer", 16, 0, 1))}} {
		f := must(archived(t, append(stored, others...)...).Plot(report.PlotOptions{Value: report.UpperEnd}))
		if !regexp.MustCompile(`\(([\d.]+),0.25\)\s+\(([\d.]+),0.75\)`).MatchString(written(f, "pgfplots")) {
			t.Errorf("no bar runs from 0.25 to 0.75:\n%s", written(f, "pgfplots"))
		}
	}
}

func TestAMethodKeepsItsLook(t *testing.T) {
	stored := study(1)
	for _, r := range stored[:4] {
		r.N++
		stored = append(stored, r)
	}
	looks := map[string]map[string]bool{}
	note := func(f *report.Figure) {
		legend := regexp.MustCompile(`addlegendimage\{color=(\{.*?\}).*(mark=\S+).*\n.addlegendentry\{\{(\w+)`)
		for _, match := range legend.FindAllStringSubmatch(written(f, "pgfplots"), -1) {
			if looks[match[3]] == nil {
				looks[match[3]] = map[string]bool{}
			}
			looks[match[3]][match[1]+match[2]] = true
		}
	}
	note(must(archived(t, stored...).Widths()))
	note(must(of(made("maurer", 2, 0, 1), made("maurer", 4, 0, 1)).Plot(
		report.PlotOptions{Order: map[string][]string{"method": {"coinbet", "maurer"}}})))
	if len(looks) != 2 || len(looks["coinbet"]) != 1 || len(looks["maurer"]) != 1 {
		t.Errorf("the looks are %v", looks)
	}
}

func TestAHiddenLineIsDrawnWiderAndFirst(t *testing.T) {
	x := []float64{1, 2, 3}
	f := &report.Figure{Series: []report.Series{{X: x, Y: x}, {X: x, Y: []float64{1, 2, 3.001}},
		{X: x, Y: []float64{3, 2, 1}}}}
	var widths []string
	for _, match := range regexp.MustCompile(`line width=(\S+)pt`).FindAllStringSubmatch(written(f, "pgfplots"), -1) {
		widths = append(widths, match[1])
	}
	wantAll(t, widths, "[2.4 0.9 0.9]")
}

func TestWeightsStandUnderTheirNames(t *testing.T) {
	r := made("coinbet", 10, 0, 1)
	r.M, r.Description.Names = 2, []string{"forest", "net"}
	wantAll(t, must(report.Weights(r)).SVG(), ">forest<", ">net<")
	r.M, r.Description.Names, r.Request.Posterior.Weights = 50, slices.Repeat([]string{"tree"}, 50), make([]float64, 50)
	r.Description.Names[41], r.Request.Posterior.Weights[41] = "best", 1
	wantAll(t, must(report.Weights(r)), "The heaviest: best (column 42, 1)")
}

func TestASavedFigureHasItsNotesBesideIt(t *testing.T) {
	f := must(of(made("bootstrap", 2, 0.5, 0.5), made("bootstrap", 4, 0.25, 0.5)).Widths())
	wantAll(t, f.Caption(), "δ = 0.05", "Left out")
	description, drawing, _ := strings.Cut(written(f, "svg"), "</desc>")
	comments, picture, _ := strings.Cut(written(f, "pgfplots"), `\begin{tikzpicture}`)
	wantAll(t, description, "δ = 0.05", "Left out")
	wantAll(t, comments, "δ = 0.05", "Left out")
	wantNone(t, drawing+picture, "= 0.05", "Left out")
	bare := *f
	if bare.Notes = nil; written(f, "png") != written(&bare, "png") {
		t.Error("the notes change the PNG")
	}
}

func TestACertificateStandsBesideTheTestError(t *testing.T) {
	runs := archived(t, study(3)...)
	o := report.PlotOptions{X: "dataset", Values: []report.Value{report.UpperEnd, "test_error"}, Percent: true, Spread: "sd"}
	f := must(runs.Plot(o))
	if len(f.Series) != 3 || f.Series[1].Name != "maurer, upper end" || f.Series[2].Name != "test_error" {
		t.Fatalf("the series are %+v", f.Series)
	}
	wantValues(t, "coinbet's certificates", f.Series[0].Y, 25, 12.5)
	wantValues(t, "test errors", f.Series[2].Y, 6.25, 6.25)
	wantValues(t, "their bars", f.Series[2].Upper, 9.375, 9.375)
	_, err := runs.Plot(report.PlotOptions{Values: []report.Value{report.UpperEnd, report.KL}})
	wantCode(t, err, "two-scales")
}

func TestAFamilyIsDrawnWithOneIntervalARow(t *testing.T) {
	runs := archived(t, leaderboard("a"))
	for _, f := range []*report.Figure{must(runs.Plot(report.PlotOptions{})), must(runs.Intervals())} {
		wantAll(t, f.Categories, "[zebra ant_1 mole]")
		wantValues(t, "lower ends", f.Series[0].Lower, 0.125, 0.25, 0.625)
		wantValues(t, "markers", f.Series[0].Y, 0.1875, 0.3125, 0.6875)
		wantValues(t, "upper ends", f.Series[0].Upper, 0.25, 0.375, 0.75)
		// The axis rises, so the first member has the last tick.
		wantAll(t, written(f, "pgfplots"), `yticklabels={{mole},{ant\_1},{zebra}}`, "(0.1875,3)", "(0.75,1)")
	}
	_, err := runs.Plot(report.PlotOptions{Value: "rank_best"})
	wantCode(t, err, "no-number")
}
