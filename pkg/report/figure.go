package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/chart"
	"github.com/coinbet/coinbet/pkg/report/internal/tex"
	"github.com/coinbet/coinbet/pkg/store"
)

// A Figure is a set of series between two axes. Change any field before you show or save it, or build your own.
// Its colours suit colour-blind readers, and its lines differ in dashes and markers too.
type Figure struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Categories names the places 1, 2, 3 and so on of the x axis, which then shows no numbers.
	Categories []string
	// Sideways lays the categories down the side, from the top, and the values across.
	Sideways bool
	// Notes make the Caption. A notebook shows them below the legend, and a file holds them only as comments.
	Notes []string
	// Advice is for the author. A notebook shows it below the notes, and no file holds it.
	Advice []coinbet.Notice
	// Width and Height are in centimetres: if left out 16 by 9.5, or for pgfplots 12 by 7.5,
	// which fits an article's text. The legend adds to the height.
	Width, Height float64
	// Math lets $…$ in the title, the labels and the series' names pass into pgfplots as LaTeX.
	Math bool
	// Standalone makes pgfplots a whole document.
	Standalone bool
	// Comments go into an SVG, PDF or pgfplots file without being drawn.
	Comments []string
	// Force lets Save replace a document that is no exported table or figure.
	Force bool

	archive *store.Store
}

// An Axis fits the data unless Min < Max. On a log axis, points that are not positive are left out, with a note.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64
	// Whole puts ticks at whole numbers only.
	Whole bool
}

// A Series has a Y for each X, or a Lower and an Upper, or all three. Points that are not finite are left out.
type Series struct {
	// Name is the entry in the legend, if there is to be one.
	Name string
	// Kind is Points, Steps, Guide, "bars", which stand on 0 at evenly spaced X, or the default, "line".
	// A line marks its points if they are few, and shades from Lower to Upper or, at a lone point, draws a bar.
	Kind         string
	X, Y         []float64
	Lower, Upper []float64
	// Style numbers the colour and marker, and Dash the dashes, from 1. Series of one number look alike.
	// If left out, Style is the series' place in the figure, and Dash is Style.
	Style, Dash int
}

// Some kinds of series.
const (
	// Points marks each Y, and draws a bar from each Lower to its Upper.
	Points = "points"
	// Steps holds each value from its X up to the next.
	Steps = "steps"
	// Guide is a thin grey line for reference.
	Guide = "guide"
)

// chart checks the figure, and makes every choice that its formats share. Only the default size depends on the format.
func (f *Figure) chart(format string) (*chart.Chart, error) {
	if f == nil {
		return nil, notice.Refuse("no-figure", "there is no figure: see the error of the call that was to make it")
	}
	width, height := 16.0, 9.5
	if format == "pgfplots" || format == "latex" {
		width, height = 12, 7.5
	}
	axis := func(a Axis) chart.Axis {
		return chart.Axis{Label: a.Label, Log: a.Log, Whole: a.Whole, Min: a.Min, Max: a.Max}
	}
	c := &chart.Chart{
		Title: f.Title, X: axis(f.X), Y: axis(f.Y), Width: cmp.Or(f.Width, width), Height: cmp.Or(f.Height, height),
		Notes: slices.Clone(f.Notes), Sideways: f.Sideways,
	}
	c.X.Categories = f.Categories
	series := make([]chart.Series, len(f.Series))
	for i, s := range f.Series {
		series[i] = chart.Series(s)
	}
	return c, c.Draw(series)
}

// drawable returns the figure if it can be drawn.
func (f *Figure) drawable() (*Figure, error) {
	if _, err := f.chart("svg"); err != nil {
		return nil, err
	}
	return f, nil
}

// Caption returns the notes as one paragraph, for the caption that goes beside a saved figure.
func (f *Figure) Caption() string {
	c, err := f.chart("svg")
	if err != nil {
		return err.Error()
	}
	return strings.Join(c.Notes, " ")
}

// Write writes the figure as "svg", "pdf", "png" or "pgfplots". "latex" means "pgfplots". The notes are not drawn.
func (f *Figure) Write(w io.Writer, format string) error {
	c, err := f.chart(format)
	if err != nil {
		return err
	}
	comments := slices.Concat(f.Comments, c.Notes)
	c.Notes = nil
	switch description := strings.Join(comments, "; "); format {
	case "svg":
		return c.WriteSVG(w, description)
	case "pdf":
		return c.WritePDF(w, description)
	case "png":
		return c.WritePNG(w)
	case "pgfplots", "latex":
		comments = append(comments, `needs \usepackage{pgfplots}`)
		_, err := io.WriteString(w, tex.Comment(comments...)+c.PGFPlots(f.Math, f.Standalone))
		return err
	}
	return notice.Refuse("wrong-format", "a figure cannot be written as %s: use svg, pdf, png or pgfplots", format)
}

// Save writes a file whose name ends in .svg, .pdf, .png or, for pgfplots, in .tex, .pgf or .tikz.
// It replaces only what Table.Save would.
func (f *Figure) Save(path string) error {
	if _, err := f.drawable(); err != nil {
		return err
	}
	return save(f.archive, path, "", f.Force, f.Write)
}

// SVG returns the figure for a notebook, with its caption and its advice. If it cannot be drawn, the picture says why.
func (f *Figure) SVG() string {
	return render(func(w io.Writer, _ string) error {
		c, err := f.chart("svg")
		if err != nil {
			return err
		}
		c.Notes = strings.FieldsFunc(strings.Join(c.Notes, " ")+notice.Text(f.Advice), func(r rune) bool { return r == '\n' })
		return c.WriteSVG(w, strings.Join(f.Comments, "; "))
	}, "svg", func(cause string) string {
		return `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="24"><text y="16" fill="#d55e00">` +
			html.EscapeString(cause) + `</text></svg>`
	})
}

// String says what the figure shows.
func (f *Figure) String() string {
	if _, err := f.drawable(); err != nil {
		return err.Error()
	}
	var names []string
	for _, s := range f.Series {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	summary := fmt.Sprintf("Figure of %s against %s: %s", f.Y.Label, f.X.Label, strings.Join(names, "; "))
	return strings.TrimSuffix(strings.TrimSuffix(summary, ": ")+"\n"+f.Caption(), "\n") + notice.Text(f.Advice)
}
