package report

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

// TableOptions lay out a table. The zero value gives intervals, with n down the side and methods across.
type TableOptions struct {
	// Rows and Columns name keys: parameters, or those that Keys lists. Nil is the default, and an empty slice means
	// none. Any other key in which the runs of a cell would differ is added.
	Rows, Columns []string
	Value         Value
	// Values takes the place of Value, for several side by side under each method.
	// An empirical loss, KL or metric that is the same for all methods stands once.
	Values []Value
	// Spread follows the mean of repeated runs. The default is StandardError.
	Spread Spread
	// Percent shows all values in percent but KL, Time and metrics outside [−1, 1]. PercentOf names them instead.
	// Ends are still rounded outward.
	Percent   bool
	PercentOf []Value
	// Digits is the number of decimals: if left out 4, or 2 of a percentage. DigitsOf sets it for single values.
	// CSV and JSON keep full precision.
	Digits   int
	DigitsOf map[Value]int
	// Bold marks the best method of each row, in the first value that is no metric.
	// A Bayesian, asymptotic or "as printed" bound is never the best.
	Bold bool
	// PowersOfTwo prints an n or m of 1024 as 2¹⁰.
	PowersOfTwo bool
	// Names maps a name to the one to print: that of a value, a key, a method, an experiment or a scenario, or a
	// parameter's value. "lr:0.1" renames 0.1 for the parameter lr alone.
	Names map[string]string
	// Order lists, for any key, the rows or columns that come first.
	Order map[string][]string
	// Caption or Label makes the LaTeX table a float.
	Caption, Label string
	// NoNotes moves the notes into the file's comments, for an author who puts them in the caption.
	NoNotes bool

	// Siunitx gives each number a column of its own, which LaTeX aligns with that package.
	Siunitx bool
	// Longtable lets the LaTeX table run over several pages.
	Longtable bool
	// Wide makes the LaTeX float span both columns of a two-column paper, as it does for several values.
	Wide bool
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
	if len(o.Values) > 0 && o.Value != "" {
		return o, errors.New("the options have both Value and Values: give one of them")
	}
	if len(o.Values) == 0 {
		o.Values = []Value{cmp.Or(o.Value, Interval)}
	}
	o.Spread, o.Macro = cmp.Or(o.Spread, StandardError), cmp.Or(strings.TrimPrefix(o.Macro, `\`), "coinbet")
	o.Names = maps.Clone(o.Names)
	for _, value := range slices.Sorted(maps.Keys(o.DigitsOf)) {
		if digits := o.DigitsOf[value]; digits < 0 || digits > 17 {
			return o, fmt.Errorf("a table cannot print %d digits of %s: give 0 to 17", digits, value)
		}
	}
	switch {
	case o.Digits < 0 || o.Digits > 17:
		return o, fmt.Errorf("a table cannot print %d digits: give 1 to 17", o.Digits)
	case !validLabel.MatchString(o.Label):
		return o, fmt.Errorf("LaTeX cannot take the label %q: use letters, digits and : . _ / + -", o.Label)
	case !validMacro.MatchString(o.Macro):
		return o, fmt.Errorf("LaTeX cannot take the macro name %q: use letters alone", o.Macro)
	}
	return o, nil
}

// checkValues refuses an option for a value that is not among those shown.
func (o TableOptions) checkValues(shown []measure) error {
	for option, values := range map[string][]Value{
		optionDigitsOf: slices.Sorted(maps.Keys(o.DigitsOf)), optionPercentOf: o.PercentOf,
	} {
		for _, value := range values {
			if !slices.ContainsFunc(shown, func(m measure) bool { return m.value == value }) {
				return fmt.Errorf("%s names %q, which is not among the table's values", option, value)
			}
		}
	}
	if slices.Contains(o.PercentOf, Time) {
		return errors.New("a time cannot be in percent")
	}
	return nil
}

func (o TableOptions) digitsOf(m measure) int {
	if digits, ok := o.DigitsOf[m.value]; ok {
		return digits
	}
	if m.percent {
		return cmp.Or(o.Digits, 2)
	}
	return cmp.Or(o.Digits, 4)
}

// unnamed returns the first of the candidates that is in none of the lists, or none.
func unnamed(candidates []string, lists ...[]string) []string {
	for _, name := range candidates {
		if !slices.Contains(parseKeys(slices.Concat(lists...)), key(name)) {
			return []string{name}
		}
	}
	return []string{}
}

// A Table summarises runs by row and column. Of its runs it keeps only the ids, and it outlives its archive.
type Table struct {
	options TableOptions
	pivot   *pivot
	labels  labeller
	columns []valueColumn
	// bold is the value whose best is marked.
	bold   measure
	advice []string
	// shift moves each computed number by so many times its tolerance. Only Check sets it.
	shift float64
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
	p, err := runs.pivot(layout{
		values: o.Values, spread: o.Spread, rows: o.Rows, columns: o.Columns, order: o.Order,
		defaultRows: options.Rows == nil,
	})
	if err != nil {
		return nil, err
	}
	if err := o.checkValues(p.measures); err != nil {
		return nil, err
	}
	t := &Table{options: o, pivot: p, labels: p.labeller(o.Names, o.PowersOfTwo)}
	t.advice = p.advice(t.labels, optionTableNames, optionTableOrder)
	if o.Percent || len(o.PercentOf) > 0 {
		t.advice = append(t.advice, percentAdvice(p.choosePercent(o.PercentOf))...)
	}
	if o.NoNotes && len(p.caveats) > 0 {
		t.advice = append(t.advice, optionNoNotes+" leaves out what your text must then say: "+
			strings.Join(p.caveats.sentences(), " "))
	}
	for i, m := range p.measures {
		p.measures[i].digits = o.digitsOf(m)
	}
	t.columns = p.valueColumns()
	if o.Bold {
		i := slices.IndexFunc(p.measures, func(m measure) bool { return !m.isMetric() })
		if i < 0 {
			return nil, fmt.Errorf("%s cannot tell whether more or less of a metric is better: "+
				"leave it out, or add a value such as upper", optionBold)
		}
		t.bold = p.measures[i]
		p.markBest(t.bold, func(c *cell) string { return t.cellText(c, t.bold) })
	}
	return t, nil
}

// Advice returns what the table's author should know, and its reader need not. No file holds it.
func (t *Table) Advice() []string { return slices.Clone(t.advice) }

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
		text, err := t.macros()
		if err == nil {
			_, err = io.WriteString(w, text)
		}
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
		text = s.LaTeX(sheet.LaTeXStyle{
			Label: o.Label, Longtable: o.Longtable, Standalone: o.Standalone, Math: o.Math,
			Wide: o.Wide || len(o.Values) > 1,
		})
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

// HTML returns the table for a notebook, followed by the advice.
func (t *Table) HTML() string {
	page := render(t.Write, HTML, html.EscapeString)
	for _, line := range asWarnings(t.advice) {
		page += fmt.Sprintf("<div class=%q><small><em>%s</em></small></div>\n", texttable.NoMathJax, html.EscapeString(line))
	}
	return page
}

// Latex returns the table as Write does.
func (t *Table) Latex() string { return render(t.Write, LaTeX, tex.Escape) }

// Markdown returns the table as Write does.
func (t *Table) Markdown() string { return render(t.Write, Markdown, html.EscapeString) }

// String returns the table, its notes and the advice as plain text.
func (t *Table) String() string {
	text := strings.TrimSuffix(render(t.Write, Text, strings.Clone), "\n")
	return strings.Join(append([]string{text}, asWarnings(t.advice)...), "\n")
}
