package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

// A Figure is a set of series between two axes. Change any field before you show or save it, or build your own.
// Its colours suit colour-blind readers, and its lines differ in dashes and markers too.
type Figure struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Categories names the places 1, 2, 3 and so on of the x axis, which then shows no numbers.
	Categories []string
	// Notes are printed below the legend.
	Notes []string
	// Advice is for the author. A notebook shows it below the notes, and no file holds it.
	Advice []string
	// Width and Height are in centimetres: if left out 16 by 9.5, or for pgfplots 12 by 7.5,
	// which fits an article's text. The legend and the notes add to the height.
	Width, Height float64
	// Math lets $…$ in the title, the labels and the series' names pass into pgfplots as LaTeX.
	Math bool
	// Standalone makes pgfplots a whole document.
	Standalone bool
	// Comments go into an SVG, PDF or pgfplots file without being drawn.
	Comments []string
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
	Name         string
	Kind         Kind
	X, Y         []float64
	Lower, Upper []float64
	// Style numbers the colour and marker, and Dash the dashes, from 1. Series of one number look alike.
	// If left out, Style is the series' place in the figure, and Dash is Style.
	Style, Dash int
}

// A Kind is a way to draw a series.
type Kind string

// The kinds.
const (
	// Line joins the points, and marks them if they are few. It is the default.
	// It shades from Lower to Upper or, at a lone point, draws a bar.
	Line Kind = "line"
	// Points marks each Y, and draws a bar from each Lower to its Upper.
	Points Kind = "points"
	// Steps holds each value from its X up to the next.
	Steps Kind = "steps"
	// Bars stand on 0, centred on evenly spaced X.
	Bars Kind = "bars"
	// Guide is a thin grey line for reference.
	Guide Kind = "guide"
)

// Write writes the figure as SVG, PDF, PNG or PGFPlots. LaTeX means PGFPlots.
func (f *Figure) Write(w io.Writer, format Format) error {
	sized := *f
	if format == PGFPlots || format == LaTeX {
		sized.Width, sized.Height = cmp.Or(f.Width, 12), cmp.Or(f.Height, 7.5)
	}
	c, err := sized.chart()
	if err != nil {
		return err
	}
	switch description := strings.Join(f.Comments, "; "); format {
	case SVG:
		return c.WriteSVG(w, description)
	case PDF:
		return c.WritePDF(w, description)
	case PNG:
		return c.WritePNG(w)
	case PGFPlots, LaTeX:
		comments := tex.Comment(f.Comments...) + tex.Comment(`needs \usepackage{pgfplots}`)
		_, err := io.WriteString(w, comments+c.PGFPlots(f.Math, f.Standalone))
		return err
	}
	return fmt.Errorf("a figure cannot be written as %s: use svg, pdf, png or pgfplots", format)
}

// Save replaces a file whose name ends in .svg, .pdf, .png or, for pgfplots, in .tex, .pgf or .tikz.
func (f *Figure) Save(path string) error { return save(path, f.Write) }

// SVG returns the figure for a notebook. If it cannot be drawn, the picture says why.
func (f *Figure) SVG() string {
	shown := *f
	shown.Notes = slices.Concat(f.Notes, asWarnings(f.Advice))
	return render(shown.Write, SVG, func(cause string) string {
		return `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="24"><text y="16" fill="#d55e00">` +
			html.EscapeString(cause) + `</text></svg>`
	})
}

// String says what the figure shows.
func (f *Figure) String() string {
	if _, err := f.chart(); err != nil {
		return err.Error()
	}
	var names []string
	for _, s := range f.Series {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	summary := fmt.Sprintf("Figure of %s against %s: %s", f.Y.Label, f.X.Label, strings.Join(names, "; "))
	return strings.Join(slices.Concat([]string{strings.TrimSuffix(summary, ": ")}, f.Notes, asWarnings(f.Advice)), "\n")
}
