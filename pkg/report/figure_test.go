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
	wantAll(t, err, `no key "size"`)
}

func TestMethodsAtOneNStandSideBySide(t *testing.T) {
	f := must(of(made("coinbet", 8, 0.25, 0.75), made("maurer", 8, 0.125, 0.875)).Intervals())
	wantValues(t, "x", f.Series[1].X, 2, 2)
	wantValues(t, "y", f.Series[1].Y, 0.125, 0.875)
	wantAll(t, f, "n = 8", "2: maurer")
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
	losses, prior := must(datasets.BreastCancerBrier().Select(3, 1)), slices.Concat([]float64{0, 0.25, 0, 0.75}, make([]float64, 16))
	r := must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior([]float64{0.125, 0.875}, prior)}))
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
	f := &report.Figure{X: report.Axis{Label: name + "\x00"}, Comments: []string{"]]> --> \x01"}, Series: []report.Series{{X: []float64{1}, Y: []float64{1}}}}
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
	if size := must(png.DecodeConfig(strings.NewReader(written(f, report.PNG)))); size.Width != 600 || size.Height != 1200 {
		t.Errorf("got %d × %d pixels, want 600 × 1200", size.Width, size.Height)
	}
}

func TestLinesDifferWithoutColour(t *testing.T) {
	var results coinbet.Results
	for i := range 49 {
		results = append(results, made(fmt.Sprint("m", i), 2, 0, 1), made(fmt.Sprint("m", i), 4, 0, 0.5))
	}
	_, err := of(results...).Widths()
	wantAll(t, err, "49 lines")
	styles := map[string]bool{}
	for _, match := range regexp.MustCompile(`addplot\[color=\{.*?\}(.*)\]`).FindAllStringSubmatch(written(must(of(results[2:]...).Widths()), report.PGFPlots), -1) {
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
	got := written(&report.Figure{Series: []report.Series{s}}, report.PGFPlots)
	if wantAll(t, got, "(54321,7)"); len(got) > 50_000 {
		t.Errorf("the line takes %d bytes", len(got))
	}
}

func TestAnyNumbersAreDrawnOrRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	odd := []float64{0, 0, 1, 1, -1, 0.5, 1 + 1e-15, 5e-324, 1e-300, 1e18, 1e300, -math.MaxFloat64, math.MaxFloat64, math.Inf(1), math.NaN()}
	some := func(count int) (values []float64) {
		for range count {
			values = append(values, odd[rng.IntN(len(odd))])
		}
		return values
	}
	drawn := 0
	for range 3000 {
		n := rng.IntN(4)
		s := report.Series{Name: "s", Kind: []report.Kind{"", report.Steps, report.Bars, report.Guide}[rng.IntN(4)], X: some(n), Y: some(n)}
		if rng.IntN(2) == 0 {
			s.Lower, s.Upper = some(n), some(n)
		}
		f := &report.Figure{X: report.Axis{Log: rng.IntN(2) == 0}, Y: report.Axis{Log: rng.IntN(2) == 0}, Series: []report.Series{s}}
		if rng.IntN(4) == 0 {
			f.Y.Min, f.Y.Max = some(1)[0], some(1)[0]
		}
		if f.Write(io.Discard, report.PGFPlots) == nil {
			if got := written(f, report.SVG) + written(f, report.PGFPlots); strings.Contains(got, "NaN") || strings.Contains(got, "Inf") {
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
