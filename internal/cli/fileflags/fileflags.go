// Package fileflags gives a command the flags that say how to read a file of losses.
package fileflags

import (
	"bytes"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// Flags reads files as a command's flags say. For each method, the path "-" is the command's standard input.
type Flags struct {
	// Options are what the flags set.
	Options lossfile.Options
	// Warnings holds the notices of reading so far. They have been printed.
	Warnings []notice.Notice
	// Joins says that several files are one model's, and not a model each.
	Joins bool
	// Compares says that the command needs several models, so advice that leaves it one is no example.
	Compares bool

	scale                            string
	header, noHeader, index, noIndex bool
	inputTaken                       bool
	warning                          sync.Mutex // a pipe is read while its rows are used
}

// Add gives cmd the flags.
func Add(cmd *cobra.Command) *Flags {
	f, flags := new(Flags), cmd.Flags()
	o := &f.Options
	flags.StringVar(&o.Loss, "loss", "",
		"the `name` of the one column or JSON field that holds losses; dots reach inside")
	flags.StringVar(&o.Records, "records", "", "the `path` of the examples inside a JSON document (. for itself) or a zip")
	flags.StringToStringVar(&o.Map, "map", nil, "turn grades and codes into numbers, by `pairs` such as C=1,I=0,-1=missing")
	flags.StringVar(&o.Missing, "missing", "", "what an unscored example counts as: a `number`, or worst for any loss")
	flags.StringVar(&o.By, "by", "", "the `field` that divides the examples into groups, such as task, file or folder")
	flags.StringArrayVar(&o.Where, "where", nil, "keep the records with this `field=value`; may be repeated")
	flags.StringVar(&o.Model, "model", "", "the `field` that names each record's model; each model becomes a column")
	flags.StringSliceVar(&o.Across, "across", nil, "confirm that --group is to average over the values of these `fields`")
	flags.StringVar(&o.Group, "group", "",
		"average the rows that share a value in the column of this `name`: they are one example")
	flags.StringVar(&o.Label, "label", "",
		"the `name` of the column that tells the examples apart (default: an id, or the first)")
	flags.BoolVar(&o.Independent, "independent", false, "every row is a separate example, whatever repeats in it")
	flags.BoolVar(&o.ByPosition, "by-position", false,
		"pair rows, or weights, by position, whatever their labels are")
	flags.BoolVar(&o.SameExamples, "same-examples", false,
		"rows with one label are one example, although the files describe it differently")
	flags.BoolVar(&o.SkipBlank, "skip-blank", false, "blank rows between others are no missing losses")
	flags.StringSliceVar(&o.SkipRows, "skip-rows", nil, "leave out the rows with these `labels`, such as mean,std")
	flags.StringSliceVar(&o.Columns, "columns", nil,
		"read only these `columns`: names, positions from 1, or spans such as 3-7")
	flags.BoolVar(&o.Transpose, "transpose", false, "the file has one row per hypothesis")
	flags.StringVar(&f.scale, "range", "", "the `low,high` of every possible loss, known in advance (default 0,1)")
	flags.BoolVar(&o.Clip, "clip", false, "move losses that rounding put just outside the range onto its ends")
	flags.BoolVar(&f.header, "header", false, "the first row holds names, even if they are numbers")
	flags.BoolVar(&f.noHeader, "no-header", false, "the first row holds losses")
	flags.BoolVar(&f.index, "index", false, "the first column holds row labels")
	flags.BoolVar(&f.noIndex, "no-index", false, "the first column holds losses")
	flags.BoolVar(&o.DecimalComma, "decimal-comma", false, "a comma is a decimal mark, and never separates cells")
	flags.StringVar(&o.Array, "array", "", "the `name` of the array to read from an .npz file")
	cmd.MarkFlagsMutuallyExclusive("header", "no-header")
	cmd.MarkFlagsMutuallyExclusive("index", "no-index")
	return f
}

// Read reads a whole table, from one file or from several.
func (f *Flags) Read(cmd *cobra.Command, paths ...string) (*coinbet.Losses, error) {
	o, err := f.prepare(cmd, paths)
	if err != nil {
		return nil, err
	}
	losses, err := f.reader(o)(paths...)
	if err != nil {
		return nil, f.withExample(cmd, paths, err)
	}
	return losses, nil
}

func (f *Flags) reader(o lossfile.Options) func(paths ...string) (*coinbet.Losses, error) {
	if f.Joins {
		return o.Read
	}
	return o.ReadModels
}

// ReadColumns reads each named column as --loss would. The range is that of the first.
// The others hold 0 and 1, and the numbers in --map are their codes.
func (f *Flags) ReadColumns(cmd *cobra.Command, path string, names ...string) (columns []*coinbet.Losses, err error) {
	o, err := f.prepare(cmd, []string{path})
	if err == nil && (o.By != "" || o.Missing != "") {
		return nil, notice.Refuse("bad-options", "%s and %s are for losses, and these columns hold none",
			notice.Option{Flag: "by"}, notice.Option{Flag: "missing"})
	}
	var piped []byte
	if info, statErr := os.Stat(path); err == nil && path == "-" {
		piped, err = io.ReadAll(o.Input)
	} else if err == nil && statErr == nil && info.Mode()&os.ModeNamedPipe != 0 {
		piped, err = os.ReadFile(path)
		path = "-"
	}
	for i := 0; i < len(names) && err == nil; i++ {
		o.Loss, o.Input, columns = names[i], bytes.NewReader(piped), append(columns, nil)
		if o.Map = maps.Clone(f.Options.Map); i == 0 { // a code of the other columns may be a number of this one
			maps.DeleteFunc(o.Map, func(from, _ string) bool { _, err := strconv.ParseFloat(from, 64); return err == nil })
		}
		if columns[i], err = o.Read(path); i > 0 && notice.Of(err).Code == "out-of-range" {
			err = notice.Refuse("out-of-range", "the column %q must hold 0 and 1: say what its codes mean, as in %s",
				names[i], notice.Option{Flag: "map"}.Is("-1=0"))
		}
		// The rows have been judged, and their notices given.
		o.Range, o.Independent, o.Warn = coinbet.Range{}, true, func(notice.Notice) {}
	}
	return columns, err
}

// Rows is Read for rows that are wanted as they arrive.
func (f *Flags) Rows(cmd *cobra.Command, paths ...string) (*lossfile.Rows, error) {
	o, err := f.prepare(cmd, paths)
	if err != nil {
		return nil, err
	}
	return o.Open(paths...)
}

// Weights reads a posterior or a prior over an input's columns. Of the flags, only --by-position applies to it.
func (f *Flags) Weights(cmd *cobra.Command, path, role string, of coinbet.Input) ([]float64, error) {
	o, err := f.prepare(cmd, []string{path})
	if err != nil {
		return nil, err
	}
	return lossfile.ReadWeightsWith(path, columns{of},
		lossfile.WeightOptions{Role: role, ByPosition: o.ByPosition, Warn: o.Warn, Input: o.Input})
}

// columns are an input's, as what weights are matched to.
type columns struct{ of coinbet.Input }

func (c columns) M() int                           { return c.of.M }
func (c columns) Description() coinbet.Description { return c.of.Description }

func (f *Flags) prepare(cmd *cobra.Command, paths []string) (o lossfile.Options, err error) {
	o = f.Options
	o.Context, o.Input, o.Header, o.Index = cmd.Context(), cmd.InOrStdin(), presence(f.header, f.noHeader),
		presence(f.index, f.noIndex)
	o.Warn = func(n notice.Notice) {
		f.warning.Lock()
		defer f.warning.Unlock()
		f.Warnings = append(f.Warnings, n)
		shell.Warn(cmd, n)
	}
	if f.inputTaken && slices.Contains(paths, "-") {
		return o, notice.Refuse("bad-options", "standard input can stand for only one file; name the other")
	}
	f.inputTaken = f.inputTaken || slices.Contains(paths, "-")
	for _, name := range []string{"loss", "records", "missing", "by", "model", "group", "across", "label", "array",
		"columns", "skip-rows"} {
		// As from a shell variable that is not set.
		if given := cmd.Flags().Lookup(name); given.Changed && strings.Trim(given.Value.String(), "[] ") == "" {
			return o, notice.Refuse("bad-options", "%s needs a name", notice.Option{Flag: name})
		}
	}
	if cmd.Flags().Changed("range") {
		o.Range, err = ParseRange(f.scale)
	}
	return o, err
}

func presence(yes, no bool) string {
	switch {
	case yes:
		return lossfile.Present
	case no:
		return lossfile.Absent
	}
	return ""
}

// ParseRange reads the value of --range.
func ParseRange(text string) (coinbet.Range, error) {
	first, second, _ := strings.Cut(text, ",")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	r := coinbet.Range{Low: low, High: high}
	if lowErr != nil || highErr != nil || !(low < high) || math.IsInf(low, 0) {
		return r, notice.Refuse("bad-options", "a range is two numbers, the lower one first, as in %s; got %q",
			notice.Option{Flag: "range"}.Is("0,10"), text)
	}
	return r, r.Check()
}
