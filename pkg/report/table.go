package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

// TableOptions lay out a table. The zero value gives intervals, with n down the side and methods across.
type TableOptions struct {
	// Rows and Columns name keys, as Keys lists them. Nil is the default, and an empty slice means none.
	// Any other key in which the runs of a cell would differ is added.
	Rows, Columns []string
	Value         Value
	// Spread follows the mean of repeated runs. The default is StandardError.
	Spread Spread
	// Digits is the number of decimals, 4 if left out. CSV and JSON keep full precision.
	Digits int
	// Bold marks the best method of each row. A Bayesian, asymptotic or "as printed" bound is never the best.
	Bold bool
	// PowersOfTwo prints an n or m of 1024 as 2¹⁰.
	PowersOfTwo bool
	// Names maps the name of a method, experiment or scenario to the one to print.
	Names map[string]string
	// Caption or Label makes the LaTeX table a float.
	Caption, Label string
	// NoNotes moves the notes into the file's comments, for an author who puts them in the caption.
	NoNotes bool

	// Siunitx gives each number a column of its own, which LaTeX aligns with that package.
	Siunitx bool
	// Longtable lets the LaTeX table run over several pages.
	Longtable bool
	// Standalone makes LaTeX and HTML a whole document.
	Standalone bool
	// Math lets $…$ in the caption and in names pass into LaTeX as it is.
	Math bool
	// Macro is the name of the command that the format Macros defines, coinbet if left out.
	Macro string
	// Command is recorded in a comment, beside the digest of the runs.
	Command string
}

var (
	validLabel = regexp.MustCompile(`^[A-Za-z0-9:._/+-]*$`)
	validMacro = regexp.MustCompile(`^[A-Za-z]+$`)
)

// completed fills in the defaults and checks what does not depend on the runs.
func (o TableOptions) completed() (TableOptions, error) {
	o.Value, o.Spread = cmp.Or(o.Value, Interval), cmp.Or(o.Spread, StandardError)
	o.Digits, o.Macro = cmp.Or(o.Digits, 4), cmp.Or(strings.TrimPrefix(o.Macro, `\`), "coinbet")
	switch {
	case o.Digits < 1 || o.Digits > 17:
		return o, fmt.Errorf("a table cannot print %d digits: give 1 to 17", o.Digits)
	case !validLabel.MatchString(o.Label):
		return o, fmt.Errorf("LaTeX cannot take the label %q: use letters, digits and : . _ / + -", o.Label)
	case !validMacro.MatchString(o.Macro):
		return o, fmt.Errorf("LaTeX cannot take the macro name %q: use letters alone", o.Macro)
	}
	return o, nil
}

// unnamed returns the first of the candidates that is in none of the lists, or none.
func unnamed(candidates []string, lists ...[]string) []string {
	for _, name := range candidates {
		if !slices.ContainsFunc(slices.Concat(lists...), func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), name) }) {
			return []string{name}
		}
	}
	return []string{}
}

// A Table summarises runs by row and column. It keeps no run, and stays valid after its archive is closed.
type Table struct {
	options TableOptions
	pivot   *pivot
	wording wording
}

// Table reads the runs once and lays them out.
func (runs Runs) Table(options TableOptions) (*Table, error) {
	o, err := options.completed()
	if err != nil {
		return nil, err
	}
	if o.Rows == nil {
		o.Rows = unnamed([]string{"n", "method"}, o.Columns, runs.pooled)
	}
	if o.Columns == nil {
		o.Columns = unnamed([]string{"method", "n"}, o.Rows, runs.pooled)
	}
	p, err := runs.pivot(o.Value, o.Spread, o.Rows, o.Columns, false)
	if err != nil {
		return nil, err
	}
	t := &Table{options: o, pivot: p, wording: p.wording(o.Names, o.PowersOfTwo)}
	if o.Bold {
		p.markBest(t.cellText)
	}
	return t, nil
}

// Write writes the table as CSV, LaTeX, Markdown, HTML, JSON, Text or Macros.
func (t *Table) Write(w io.Writer, format Format) error {
	if t.pivot == nil {
		return errNoRuns
	}
	switch format {
	case CSV:
		return t.writeCSV(w)
	case JSON:
		return t.writeJSON(w)
	case Macros:
		_, err := io.WriteString(w, t.macros())
		return err
	}
	return t.options.writeSheet(w, format, t.sheet(format))
}

func (o TableOptions) writeSheet(w io.Writer, format Format, s sheet.Sheet) error {
	if s.Caption = o.Caption; o.NoNotes {
		s.Comments, s.Notes = append(s.Comments, s.Notes...), nil
	}
	var text string
	switch format {
	case LaTeX:
		text = s.LaTeX(sheet.LaTeXStyle{Label: o.Label, Longtable: o.Longtable, Standalone: o.Standalone, Math: o.Math})
	case Markdown:
		text = s.Markdown()
	case HTML:
		text = s.HTML(o.Standalone)
	case Text:
		text = s.Text()
	default:
		return fmt.Errorf("this table cannot be written as %q: use csv, latex, markdown, html, json or text", format)
	}
	_, err := io.WriteString(w, text)
	return err
}

// Save replaces a file whose name ends in .csv, .tex, .md, .html, .json or .txt.
func (t *Table) Save(path string) error { return save(path, t.Write) }

// SaveMacros replaces a file with the table in the format Macros.
func (t *Table) SaveMacros(path string) error {
	return saveAs(path, Macros, t.Write)
}

// HTML returns the table for a notebook.
func (t *Table) HTML() string { return render(t.Write, HTML, html.EscapeString) }

// Latex returns the table as Write does.
func (t *Table) Latex() string { return render(t.Write, LaTeX, tex.Escape) }

// Markdown returns the table as Write does.
func (t *Table) Markdown() string { return render(t.Write, Markdown, html.EscapeString) }

// String returns the table and its notes as plain text.
func (t *Table) String() string {
	return strings.TrimSuffix(render(t.Write, Text, strings.Clone), "\n")
}
