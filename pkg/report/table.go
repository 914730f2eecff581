package report

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/format/exported"
	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/layout"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/notes"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
	"github.com/coinbet/coinbet/pkg/report/internal/tex"
	"github.com/coinbet/coinbet/pkg/store"
)

// A Value is what a cell or a point shows of its runs: "interval", "lower", "upper", "width", "coverage", "empirical",
// "kl", "time" in seconds, or the name of a metric. A table can also show a family's conclusion, such as "verdict".
type Value string

// The commonest values.
const (
	UpperEnd Value = "upper"
	Width    Value = "width"
	KL       Value = "kl"
)

// NoSpread is the Spread that shows a mean alone.
const NoSpread = "none"

// TableOptions lay out a table. The zero value gives intervals and any conclusions, with n down the side and methods across.
type TableOptions struct {
	// Rows and Columns name keys: parameters, or those that Keys lists. Nil is the default, and an empty slice means
	// none. Any other key in which the runs of a cell would differ is added.
	Rows, Columns []string
	Value         Value
	// Values takes the place of Value, for several side by side under each method.
	// An empirical loss, KL or metric that is the same for all methods stands once.
	Values []Value
	// Spread follows the mean of repeated runs: "se", the default, "sd" or NoSpread.
	Spread string
	// Percent shows all values in percent but KL, time, and those that reach beyond [−1, 1]. PercentOf names them instead.
	// Ends are still rounded outward.
	Percent   bool
	PercentOf []Value
	// Digits is the number of decimals: if left out 4, or 2 of a percentage. DigitsOf sets it for single values.
	// CSV and JSON keep full precision.
	Digits   int
	DigitsOf map[Value]int
	// Bold marks the best method of each row or, with one method, the best model. It goes by the first value that is
	// no metric. A Bayesian, asymptotic or "as printed" bound is never the best.
	Bold bool
	// HigherIsBetter and LowerIsBetter give the direction of runs that were stored without one.
	HigherIsBetter, LowerIsBetter bool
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
	// Macro is the name of the command that the format "macros" defines, coinbet if left out.
	Macro string
	// Command is recorded in a comment, beside the digest of the runs.
	Command string
	// Force lets Save replace a document that is no exported table or figure.
	Force bool
}

var (
	validLabel = regexp.MustCompile(`^[A-Za-z0-9:._/+-]*$`)
	validMacro = regexp.MustCompile(`^\\?[A-Za-z]*$`)

	optionDigitsOf  = notice.Option{Go: "TableOptions.DigitsOf", Flag: "digits"}
	optionPercentOf = notice.Option{Go: "TableOptions.PercentOf", Flag: "percent=VALUES"}
)

func (o TableOptions) check() error {
	digits := append(slices.Collect(maps.Values(o.DigitsOf)), o.Digits)
	switch {
	case len(o.Values) > 0 && o.Value != "":
		return notice.Refuse("two-values", "the options have both Value and Values: give one of them")
	case slices.Min(digits) < 0 || slices.Max(digits) > 17:
		return notice.Refuse("bad-digits", "a table prints at most 17 digits, and no fewer than 0")
	case slices.Contains(o.PercentOf, "time"):
		return notice.Refuse("no-share", "a time cannot be in percent")
	case !validLabel.MatchString(o.Label):
		return notice.Refuse("bad-label", "LaTeX cannot take the label %q: use letters, digits and : . _ / + -", o.Label)
	case !validMacro.MatchString(o.Macro):
		return notice.Refuse("bad-macro", "LaTeX cannot take the macro name %q: use letters alone", o.Macro)
	}
	return nil
}

func namesOf(values []Value) (names []string) {
	for _, value := range values {
		if value != "" {
			names = append(names, string(value))
		}
	}
	return names
}

func keysOf(names []string) (keys []cells.Key) {
	for _, name := range names {
		keys = append(keys, cells.ParseKey(name))
	}
	return keys
}

// orDefault returns the keys that the user named or, for nil, the first candidate that is not taken.
func orDefault(named []string, taken []cells.Key, candidates ...cells.Key) []cells.Key {
	if named != nil {
		return keysOf(named)
	}
	free := cells.Without(candidates, func(k cells.Key) bool { return slices.Contains(taken, k) })
	return free[:min(1, len(free))]
}

// A Table summarises runs by row and column. It outlives its archive.
type Table struct {
	laid    layout.Table
	advice  []notice.Notice
	archive *store.Store
	force   bool
}

// Table reads the runs once and lays them out.
func (runs Runs) Table(options TableOptions) (*Table, error) { return runs.table(options, false) }

func (runs Runs) table(o TableOptions, listing bool) (*Table, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	source, want := runs.source(), runs.request(append([]Value{o.Value}, o.Values...), o.Order, o.Spread)
	source.Higher, source.Lower = o.HigherIsBetter, o.LowerIsBetter
	want.RowKeys = orDefault(o.Rows, slices.Concat(want.Pooled, keysOf(o.Columns)), cells.N, cells.Method)
	want.ColumnKeys = orDefault(o.Columns, slices.Concat(want.Pooled, want.RowKeys), cells.Method, cells.N)
	want.DefaultRows, want.Listing, want.Bold = o.Rows == nil, listing, o.Bold
	collection, err := cells.Collect(source, want)
	if err != nil {
		return nil, err
	}
	g, err := collection.Grid()
	if err != nil {
		return nil, err
	}
	t := &Table{archive: runs.archive, force: o.Force, laid: layout.Table{
		Words: notes.For(g, o.Names), Caption: o.Caption, Command: o.Command, NoNotes: o.NoNotes, Siunitx: o.Siunitx,
		Macro: cmp.Or(strings.TrimPrefix(o.Macro, `\`), "coinbet"),
		Style: sheet.LaTeXStyle{
			Label: o.Label, Longtable: o.Longtable, Standalone: o.Standalone, Math: o.Math, Wide: o.Wide || len(o.Values) > 1,
		},
	}}
	t.laid.PowersOfTwo, t.advice = o.PowersOfTwo, t.laid.Advice()
	if err := t.setUnits(o); err != nil {
		return nil, err
	}
	if o.NoNotes && len(g.Caveats) > 0 {
		t.advice = append(t.advice, notice.ForAuthor("notes-left-out", "%s leaves out what your text must then say: %s",
			notice.Option{Go: "TableOptions.NoNotes", Flag: "no-notes"}, strings.Join(g.Caveats.Sentences(), " ")))
	}
	if o.Bold {
		if t.laid.Bold, err = g.MarkBest(t.laid.CellText); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// setUnits settles which values are in percent, and their decimals.
func (t *Table) setUnits(o TableOptions) error {
	g := t.laid.Grid
	for _, value := range slices.Concat(slices.Sorted(maps.Keys(o.DigitsOf)), o.PercentOf) {
		if !g.ShowsValue(string(value)) {
			return notice.Refuse("unknown-value", "%s or %s names %q, which is not among the table's values",
				optionDigitsOf, optionPercentOf, notice.Named("name", value))
		}
	}
	if o.Percent || len(o.PercentOf) > 0 {
		if noShares := g.ChoosePercent(namesOf(o.PercentOf)); len(noShares) > 0 {
			t.advice = append(t.advice, notice.ForAuthor("no-share", "not in percent, for reaching beyond [−1, 1]: %s (%s names "+
				"the values to scale)", notice.Named("values", markup.Listed(noShares, "and")), optionPercentOf))
		}
	}
	for i, m := range g.Measures {
		digits, given := o.DigitsOf[Value(m.Value)]
		if !given && m.Percent {
			digits = cmp.Or(o.Digits, 2)
		} else if !given {
			digits = cmp.Or(o.Digits, 4)
		}
		g.Measures[i].Digits = digits
	}
	return nil
}

// usable refuses a table that Runs.Table did not make, such as the nil that comes with an error.
func (t *Table) usable() error {
	if t == nil || t.laid.Grid == nil {
		return notice.Refuse("no-table", "there is no table: see the error of the call that was to make it")
	}
	return nil
}

// Advice returns what the table's author should know, and its reader need not. No file holds it.
func (t *Table) Advice() []coinbet.Notice { return slices.Clone(cmp.Or(t, new(Table)).advice) }

// Write writes the table as "csv", "latex", "markdown", "html", "json", "text" or "macros".
func (t *Table) Write(w io.Writer, format string) error {
	if err := t.usable(); err != nil {
		return err
	}
	return t.laid.Write(w, format)
}

// Save writes a file whose name ends in .csv, .tex, .md, .html, .json or .txt. It replaces an exported table or figure,
// and with the option Force another document, but never an archive or a file that a run was read from.
func (t *Table) Save(path string) error { return t.save(path, "") }

// SaveMacros is Save for LaTeX that defines each number of the table, for the running text.
func (t *Table) SaveMacros(path string) error { return t.save(path, "macros") }

func (t *Table) save(path, format string) error {
	if err := t.usable(); err != nil {
		return err
	}
	return save(t.archive, path, format, t.force, t.Write)
}

// HTML returns the table for a notebook, followed by the advice.
func (t *Table) HTML() string {
	page := render(t.Write, "html", html.EscapeString)
	if advice := t.Advice(); len(advice) > 0 {
		page += fmt.Sprintf("<div class=%q>%s</div>\n", texttable.NoMathJax, notice.HTML(advice))
	}
	return page
}

// Latex returns the table as Write does.
func (t *Table) Latex() string { return render(t.Write, "latex", tex.Escape) }

// Markdown returns the table as Write does.
func (t *Table) Markdown() string { return render(t.Write, "markdown", html.EscapeString) }

// String returns the table, its notes and the advice as plain text.
func (t *Table) String() string {
	return strings.TrimSuffix(render(t.Write, "text", strings.Clone), "\n") + notice.Text(t.Advice())
}

// IDs returns the ids of the runs behind one cell. The cell is named by a macro key, such as
// "dataset=spam/maurer/upper", or by as many of its row's and column's labels as single it out, such as "spam/maurer".
// A run that only repeats another's computation is not behind any cell.
func (t *Table) IDs(cellName string) ([]string, error) {
	if err := t.usable(); err != nil {
		return nil, err
	}
	c, err := t.laid.Find(cellName)
	if err != nil {
		return nil, err
	}
	if t.archive == nil {
		return nil, notice.Refuse("not-stored", "the runs behind %q are not from an archive, so they have no ids", cellName)
	}
	return c.IDs(), nil
}

// A difference is a cell in which a file and a table disagree. Old is empty if the file lacks the cell,
// and New if the table does.
type difference struct{ Cell, Old, New string }

// Differences is a list that shows itself, one cell a line.
type Differences []difference

// String lists the cells.
func (list Differences) String() string {
	var lines []string
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%s: %s → %s", d.Cell, cmp.Or(d.Old, "absent"), cmp.Or(d.New, "absent")))
	}
	return cmp.Or(strings.Join(lines, "\n"), "The numbers are the same.")
}

// Check compares the table with a file that Save or SaveMacros wrote, from the same options.
// It returns the cells whose numbers differ, by more than the same runs can between two processors.
func (t *Table) Check(path string) (Differences, error) {
	format, err := exported.FormatOf(path)
	text, readErr := os.ReadFile(path)
	if err = cmp.Or(err, readErr); err != nil {
		return nil, err
	}
	return t.Compare(string(text), format)
}

// Compare is Check for what Write wrote, in any format but "text".
func (t *Table) Compare(written, format string) (list Differences, err error) {
	if err = t.usable(); err == nil {
		err = t.laid.Compare(written, format, func(cell, old, now string) { list = append(list, difference{cell, old, now}) })
	}
	return list, err
}
