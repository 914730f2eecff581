package export

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/cli/shellword"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/report"
)

var (
	formats = []string{"csv", "latex", "markdown", "html", "json", "text", "macros", "svg", "pdf", "png", "pgfplots"}
	values  = []string{"interval", "lower", "upper", "width", "coverage", "empirical", "time"}
	plots   = map[string]func(coinbet.Result) (*report.Figure, error){"trace": report.Trace, "weights": report.Weights}
)

type flags struct {
	cmd    *cobra.Command
	filter *filterflags.Flags
	format report.Format
	out    string
	raw    bool
	table  report.TableOptions
	pool   []string
	names  []string
	truth  float64

	plot, x       string
	lines         []string
	width, height float64
}

func addFlags(cmd *cobra.Command) *flags {
	f, set := &flags{cmd: cmd}, cmd.Flags()
	o := &f.table
	set.SortFlags = false
	set.StringVar((*string)(&f.format), "format", "", "the `format`: "+strings.Join(formats, ", ")+" (default: that of --out, or csv)")
	set.StringVar(&f.out, "out", "", "replace this `file` (default: standard output)")
	set.BoolVar(&f.raw, "raw", false, "one row for each run")
	f.filter = filterflags.Add(cmd)

	set.StringVar((*string)(&o.Value), "value", "", "`what` to show: "+strings.Join(values, ", ")+" (default: interval in a table, width in a figure)")
	set.StringSliceVar(&o.Rows, "rows", nil, "the `keys` down the side, or none: "+strings.Join(report.Keys(), ", ")+" (default n)")
	set.StringSliceVar(&o.Columns, "columns", nil, "the `keys` across, or none (default method)")
	set.StringSliceVar(&f.pool, "pool", nil, "average runs that differ in these `keys`, with a note")
	set.StringVar((*string)(&o.Spread), "spread", "se", "the `spread` of repetitions: se, sd or none")
	set.Float64Var(&f.truth, "truth", 0, "the true `mean`, for the coverage of runs that store none")

	set.IntVar(&o.Digits, "digits", 4, "`decimals` to print; csv and json keep all")
	set.BoolVar(&o.Bold, "bold", false, "the best method of each row in bold")
	set.BoolVar(&o.PowersOfTwo, "powers-of-two", false, "print n = 1024 as 2¹⁰")
	set.StringArrayVar(&f.names, "name", nil, "print a method, experiment or scenario under another name, as `OLD=NEW`; may be repeated")
	set.StringVar(&o.Caption, "caption", "", "a table's caption or a figure's title, as `text`")
	set.StringVar(&o.Label, "label", "", "the LaTeX table's `label`")
	set.BoolVar(&o.NoNotes, "no-notes", false, "move the notes into the file's comments")
	set.BoolVar(&o.Siunitx, "siunitx", false, "align the LaTeX table's numbers with siunitx")
	set.BoolVar(&o.Longtable, "longtable", false, "let the LaTeX table run over several pages")
	set.BoolVar(&o.Standalone, "standalone", false, "a whole LaTeX or HTML document")
	set.BoolVar(&o.Math, "math", false, "pass $…$ in the caption and in names to LaTeX as it is")
	set.StringVar(&o.Macro, "macro", "coinbet", "the `name` of the command that --format macros defines")

	set.StringVar(&f.x, "x", "", "a figure's x: the `key` n, m, delta, kl or repetition (default n, or m if only that varies)")
	set.StringSliceVar(&f.lines, "lines", nil, "the `keys` that tell a figure's lines apart (default method)")
	set.StringVar(&f.plot, "plot", "", "draw this `part` of one run instead: trace or weights")
	set.Float64Var(&f.width, "width", 0, "a figure's width in `cm` (default 16, or 12 for pgfplots)")
	set.Float64Var(&f.height, "height", 0, "a figure's height in `cm`, without its legend and notes (default 9.5, or 7.5 for pgfplots)")

	for name, choices := range map[string][]string{
		"format": formats, "value": values, "spread": {"se", "sd", "none"}, "plot": slices.Sorted(maps.Keys(plots)),
		"rows": report.Keys(), "columns": report.Keys(), "pool": report.Keys(), "lines": report.Keys(), "x": {"n", "m", "delta", "kl", "repetition"},
	} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	return f
}

// settle checks the flags against each other, and completes the options.
func (f *flags) settle() error {
	if err := f.settleFormat(); err != nil {
		return err
	}
	if err := f.refuseIdleFlags(); err != nil {
		return err
	}
	if f.plot != "" && plots[f.plot] == nil {
		return fmt.Errorf("there is no --plot %q: use trace or weights; --value chooses among the figures of many runs", f.plot)
	}
	if f.table.Digits == 0 {
		return errors.New("a table cannot print 0 digits: give 1 to 17")
	}
	for _, list := range []*[]string{&f.table.Rows, &f.table.Columns, &f.lines} {
		if slices.Equal(*list, []string{"none"}) {
			*list = []string{}
		}
	}
	f.table.Names = map[string]string{}
	for _, pair := range f.names {
		old, name, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--name %s gives no new name: write it as in --name 'coinbet=Coin betting'", pair)
		}
		f.table.Names[old] = name
	}
	f.table.Command = f.commandLine()
	return nil
}

func (f *flags) settleFormat() error {
	if f.out == "-" {
		f.out = ""
	}
	f.format = report.Format(strings.ToLower(string(f.format)))
	if f.format != "" && !slices.Contains(formats, string(f.format)) {
		return fmt.Errorf("there is no format %q; the formats are %s", f.format, strings.Join(formats, ", "))
	}
	switch {
	case f.format != "":
	case f.out != "":
		var err error
		if f.format, err = report.FormatOf(f.out); err != nil {
			return fmt.Errorf("%w, or give --format", err)
		}
	default:
		f.format = report.CSV
	}
	return f.cmd.Flags().Set("format", string(f.format))
}

// refuseIdleFlags names a flag that asks for something other than what would be written.
func (f *flags) refuseIdleFlags() error {
	figure, format := f.format.IsFigure(), "--format "+string(f.format)
	for _, rule := range []struct {
		applies bool
		idle    string
		why     string
	}{
		{figure, "raw rows columns bold digits label siunitx longtable macro", "is for tables, and " + format + " is a figure, which --x and --lines lay out"},
		{!figure, "plot x lines width height", "is for figures: give --format svg, pdf, png or pgfplots"},
		{f.raw, "rows columns pool spread bold", "has no place beside --raw, which gives each run a row"},
		{f.raw && f.table.Value != report.Time, "value", "can only be time beside --raw, which gives all other values"},
		{f.format == report.Macros, "raw", "has no macros: leave it out"},
		{f.plot != "", "value x lines pool spread truth", "has no place beside --plot, which draws one run"},
	} {
		for name := range strings.FieldsSeq(rule.idle) {
			if rule.applies && f.cmd.Flags().Changed(name) {
				return fmt.Errorf("--%s %s", name, rule.why)
			}
		}
	}
	return nil
}

// commandLine returns the command in one spelling. It leaves out the paths, so that the same runs give the same bytes anywhere.
func (f *flags) commandLine() string {
	words := []string{"coinbet", "export"}
	f.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		switch value := flag.Value.String(); {
		case !flag.Changed || flag.Name == "db" || flag.Name == "out" || value == "false" && flag.NoOptDefVal != "":
		case flag.NoOptDefVal != "":
			words = append(words, "--"+flag.Name)
		case flag.Name == "delta": // pflag prints floats with six decimals
			filter, _ := f.filter.Filter() // run reports the error
			words = append(words, "--delta", strings.ReplaceAll(strings.Trim(fmt.Sprint(filter.Delta), "[]"), " ", ","))
		case isList && flag.Value.Type() == "stringArray":
			for _, item := range list.GetSlice() {
				words = append(words, "--"+flag.Name, shellword.Quote(item))
			}
		case isList && len(list.GetSlice()) == 0:
			words = append(words, "--"+flag.Name, "none")
		case isList:
			words = append(words, "--"+flag.Name, shellword.Quote(value[1:len(value)-1]))
		default:
			words = append(words, "--"+flag.Name, shellword.Quote(value))
		}
	})
	return strings.Join(words, " ")
}
