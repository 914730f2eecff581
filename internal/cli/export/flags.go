package export

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/format/exported"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
)

var (
	formats = []string{"csv", "latex", "markdown", "html", "json", "text", "macros", "svg", "pdf", "png", "pgfplots"}
	values  = []string{"interval", "lower", "upper", "width", "coverage", "empirical", "kl", "time"}
	plots   = map[string]func(coinbet.Result) (*report.Figure, error){"trace": report.Trace, "weights": report.Weights}
)

// allShares is what a bare --percent holds.
const allShares = "true"

type flags struct {
	cmd               *cobra.Command
	filter            *filterflags.Flags
	format            string
	outs              []string
	raw               bool
	from, check, cell string
	pool              []string
	truth             float64

	// table is completed from the five lists.
	table                                 report.TableOptions
	values, digits, percent, names, order []string

	plot, x       string
	lines         []string
	width, height float64

	// told holds the notices that have been printed.
	told map[string]bool
}

func addFlags(cmd *cobra.Command) *flags {
	f, set := &flags{cmd: cmd, told: map[string]bool{}}, cmd.Flags()
	o := &f.table
	set.SortFlags = false
	set.StringVar(&f.format, "format", "",
		"the `format`: "+strings.Join(formats, ", ")+" (default: that of --out, or csv)")
	set.StringArrayVar(&f.outs, "out", nil, "write this `file`; may be repeated (default: standard output)")
	set.BoolVar(&o.Force, "force", false, "let --out replace a document that is no exported table or figure")
	set.BoolVar(&f.raw, "raw", false, "one row for each run")
	set.StringVar(&f.check, "check", "", "say whether the archive still gives the numbers in this exported `file`")
	set.StringVar(&f.cell, "cell", "", "list the runs behind the cell or macro `key`, such as spam/coinbet")
	set.StringVar(&f.from, "from", "", "take the flags that are not given from this exported `file`")
	f.filter = filterflags.Add(cmd)

	set.Var(list{&f.values}, "value", "the `values` to show: metrics, conclusions, or "+strings.Join(values, ", ")+
		" (default: interval and conclusions in a table, width in a figure)")
	set.Var(list{&o.Rows}, "rows",
		"the `keys` down the side, or none: parameters, or "+strings.Join(report.Keys(), ", ")+" (default n)")
	set.Var(list{&o.Columns}, "columns", "the `keys` across, or none (default method)")
	set.Var(list{&f.pool}, "pool", "average runs that differ in these `keys`, with a note")
	set.StringVar(&o.Spread, "spread", "se", "the `spread` of repetitions: se, sd or none")
	set.Float64Var(&f.truth, "truth", 0, "the true `mean`, for the coverage of runs that store none")

	set.Var(list{&f.percent}, "percent", "show all values but kl and time in percent; --percent=a,b names the `values`")
	set.Lookup("percent").NoOptDefVal = allShares
	set.Var(list{&f.digits}, "digits",
		"`decimals` to print, as in 3 or 2,kl=1; csv and json keep all (default 4, or 2 in percent)")
	set.BoolVar(&o.Bold, "bold", false, "the best method of each row in bold or, with one method, the best model")
	set.BoolVar(&o.HigherIsBetter, "higher-is-better", false, "runs that store no direction are of scores, such as accuracies")
	set.BoolVar(&o.LowerIsBetter, "lower-is-better", false, "runs that store no direction are of losses, whatever their names")
	set.BoolVar(&o.PowersOfTwo, "powers-of-two", false, "print n = 1024 as 2¹⁰")
	set.StringArrayVar(&f.names, "name", nil,
		"rename a method, value, key, experiment, scenario or parameter's value, as `OLD=NEW`; may be repeated")
	set.StringArrayVar(&f.order, "order", nil, "put these rows or columns first, as `KEY=A,B`; may be repeated")
	set.StringVar(&o.Caption, "caption", "", "a table's caption or a figure's title, as `text`")
	set.StringVar(&o.Label, "label", "", "the LaTeX table's `label`")
	set.BoolVar(&o.NoNotes, "no-notes", false, "move a table's notes into the file's comments")
	set.BoolVar(&o.Siunitx, "siunitx", false, "align the LaTeX table's numbers with siunitx")
	set.BoolVar(&o.Longtable, "longtable", false, "let the LaTeX table run over several pages")
	set.BoolVar(&o.Wide, "wide", false, "let the LaTeX float span two columns, as it does for several values")
	set.BoolVar(&o.Standalone, "standalone", false, "a whole LaTeX or HTML document")
	set.BoolVar(&o.Math, "math", false, "pass $…$ in the caption and in names to LaTeX as it is")
	set.StringVar(&o.Macro, "macro", "coinbet", "the `name` of the command that --format macros defines")

	set.StringVar(&f.x, "x", "", "the `key` along a figure's x (default n, or m or a parameter if only that varies)")
	set.Var(list{&f.lines}, "lines", "the `keys` that tell a figure's lines apart (default method)")
	set.StringVar(&f.plot, "plot", "", "draw this `part` of one run instead: trace or weights")
	set.Float64Var(&f.width, "width", 0, "a figure's width in `cm` (default 16, or 12 for pgfplots)")
	set.Float64Var(&f.height, "height", 0,
		"a figure's height in `cm`, without its legend (default 9.5, or 7.5 for pgfplots)")

	keys := report.Keys()
	for name, choices := range map[string][]string{
		"format": formats, "value": values, "spread": {"se", "sd", "none"}, "plot": slices.Sorted(maps.Keys(plots)),
		"rows": keys, "columns": keys, "pool": keys, "lines": keys, "x": keys,
	} {
		complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
	}
	return f
}

func (f *flags) given(name string) bool { return f.cmd.Flags().Changed(name) }

// An output is a file to write, or standard output if it has no path.
type output struct {
	path   string
	format string
}

// outputs gives each --out its format: that of --format, of its name, or else the fallback.
func (f *flags) outputs(fallback string) (outputs []output, err error) {
	format := strings.ToLower(f.format)
	if format != "" && !slices.Contains(formats, format) {
		return nil, fmt.Errorf("there is no format %q; the formats are %s", format, strings.Join(formats, ", "))
	}
	paths := f.outs
	if len(paths) == 0 {
		paths = []string{""}
	}
	for _, path := range paths {
		if path == "-" {
			path = ""
		}
		out := output{path, cmp.Or(format, fallback)}
		// Macros and pgfplots share .tex with tables, so a file with the extension of --from's takes its format.
		likeFrom := f.from != "" && f.cell == "" && filepath.Ext(path) == filepath.Ext(f.from)
		if format == "" && path != "" && !likeFrom {
			if out.format, err = exported.FormatOf(path); err != nil {
				return nil, fmt.Errorf("%w, or give --format", err)
			}
		}
		outputs = append(outputs, out)
	}
	return outputs, nil
}

// refuseIdleFlags names a flag that serves none of the outputs.
func (f *flags) refuseIdleFlags(outputs []output) error {
	idle := f.idleFlags(outputs[0].format)
	for _, out := range outputs {
		if f.raw && out.format == "macros" {
			return notice.Refuse("idle-option", "--raw has no macros: leave it out")
		}
		also := f.idleFlags(out.format)
		maps.DeleteFunc(idle, func(name, _ string) bool { return also[name] == "" })
	}
	if len(idle) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(idle)))
		return notice.Refuse("idle-option", "%s %s", notice.Option{Flag: name, Go: "--" + name}, idle[name])
	}
	return nil
}

// idleFlags returns the given flags that ask for something other than what the format would hold, each with the reason.
func (f *flags) idleFlags(format string) map[string]string {
	figure, idle := exported.IsFigure(format), map[string]string{}
	for _, rule := range []struct {
		applies   bool
		idle, why string
	}{
		{figure, "raw rows columns bold digits label siunitx longtable wide macro cell higher-is-better lower-is-better",
			"is for tables, and --format " + format + " is a figure, which --x and --lines lay out"},
		{!figure, "plot x lines width height", "is for figures: give --format svg, pdf, png or pgfplots"},
		{f.raw, "rows columns pool spread bold percent order cell higher-is-better lower-is-better",
			"has no place beside --raw, which gives each run a row"},
		{f.raw, "check", "compares cells, which --raw has none of: coinbet runs verify checks runs"},
		{f.raw && !slices.Equal(f.values, []string{"time"}), "value",
			"can only be time beside --raw, which gives all other values"},
		{f.plot != "", "value x lines pool spread truth percent order", "has no place beside --plot, which draws one run"},
		{f.given("check"), "out cell from", "has no place beside --check, which only compares"},
	} {
		for name := range strings.FieldsSeq(rule.idle) {
			if rule.applies && f.given(name) {
				idle[name] = rule.why
			}
		}
	}
	return idle
}

// completeOptions turns the list flags into the table's options.
func (f *flags) completeOptions() error {
	if f.plot != "" && plots[f.plot] == nil {
		return fmt.Errorf("there is no --plot %q: use trace or weights; --value chooses among the figures of many runs",
			f.plot)
	}
	o := &f.table
	for _, keys := range []*[]string{&o.Rows, &o.Columns, &f.lines} {
		if slices.Equal(*keys, []string{"none"}) {
			*keys = []string{}
		}
	}
	for _, value := range f.values {
		o.Values = append(o.Values, report.Value(strings.TrimSpace(value)))
	}
	for _, value := range f.percent {
		if value == allShares || value == "false" {
			o.Percent = value == allShares
		} else {
			o.PercentOf = append(o.PercentOf, report.Value(strings.TrimSpace(value)))
		}
	}
	o.Names, o.Order = map[string]string{}, map[string][]string{}
	for _, text := range f.names {
		pair := split(text, "=", 2)
		if len(pair) < 2 {
			return fmt.Errorf("--name %s gives no new name: write it as in --name 'coinbet=Coin betting'", text)
		}
		o.Names[pair[0]] = pair[1]
	}
	for _, text := range f.order {
		pair := split(text, "=", 2)
		if len(pair) < 2 {
			return fmt.Errorf("--order %s names no key: write it as in --order method=maurer,coinbet", text)
		}
		for _, item := range split(pair[1], ",", -1) {
			o.Order[pair[0]] = append(o.Order[pair[0]], strings.TrimSpace(item))
		}
	}
	return f.completeDigits()
}

func (f *flags) completeDigits() error {
	given := map[report.Value]int{} // "" stands for all values
	for _, item := range f.digits {
		cut := strings.LastIndex(item, "=")
		value := report.Value(strings.TrimSpace(item[:max(cut, 0)]))
		digits, err := strconv.Atoi(strings.TrimSpace(item[cut+1:]))
		switch {
		case err != nil:
			return fmt.Errorf("--digits %s gives no whole number: write it as in --digits 3 or --digits 2,kl=1", item)
		case value == "" && digits == 0:
			return errors.New("a table cannot print 0 digits: give 1 to 17, or 0 for one value, as in kl=0")
		}
		given[value] = digits
	}
	f.table.Digits, f.table.DigitsOf = given[""], given
	delete(given, "")
	return nil
}
