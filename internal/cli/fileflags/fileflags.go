// Package fileflags gives a command the flags that say how to read a file of losses.
package fileflags

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

const standardInput = "standard input"

// Flags reads files as a command's flags say. For each method, the path "-" is the command's standard input.
type Flags struct {
	// Warnings holds what reading has warned of so far, for storing with a run. They have been printed.
	Warnings []notice.Notice

	options                          lossfile.Options
	scale                            string
	header, noHeader, index, noIndex bool
	inputTaken                       bool
	warning                          sync.Mutex // two files may be read at once
}

// Add gives cmd the flags.
func Add(cmd *cobra.Command) *Flags {
	f, flags := new(Flags), cmd.Flags()
	flags.StringVar(&f.options.Loss, "loss", "",
		"the `name` of the one column or JSON field that holds losses; dots reach inside")
	flags.StringVar(&f.options.Group, "group", "",
		"average the rows that share a value in the column of this `name`: they are one example")
	flags.StringVar(&f.options.Label, "label", "",
		"the `name` of the column that tells the examples apart (default: an id, or the first)")
	flags.BoolVar(&f.options.Independent, "independent", false, "rows are separate examples even where their labels repeat")
	flags.StringSliceVar(&f.options.SkipRows, "skip-rows", nil, "leave out the rows with these `labels`, such as mean,std")
	flags.StringSliceVar(&f.options.Columns, "columns", nil,
		"read only these `columns`: names, positions from 1, or spans such as 3-7")
	flags.BoolVar(&f.options.Transpose, "transpose", false, "the file has one row per hypothesis")
	flags.StringVar(&f.scale, "range", "", "the `low,high` of every possible loss, known in advance (default 0,1)")
	flags.BoolVar(&f.options.Clip, "clip", false, "move losses that rounding put just outside the range onto its ends")
	flags.BoolVar(&f.header, "header", false, "the first row holds names, even if they are numbers")
	flags.BoolVar(&f.noHeader, "no-header", false, "the first row holds losses")
	flags.BoolVar(&f.index, "index", false, "the first column holds row labels")
	flags.BoolVar(&f.noIndex, "no-index", false, "the first column holds losses")
	flags.BoolVar(&f.options.DecimalComma, "decimal-comma", false, "a comma is a decimal mark, and never separates cells")
	flags.StringVar(&f.options.Array, "array", "", "the `name` of the array to read from an .npz file")
	return f
}

// Read reads a whole table.
func (f *Flags) Read(cmd *cobra.Command, path string) (*coinbet.Losses, error) {
	o, err := f.prepare(cmd, path)
	switch {
	case err != nil:
		return nil, err
	case path == "-":
		return lossfile.Decode(cmd.InOrStdin(), standardInput, o)
	}
	return lossfile.ReadWith(path, o)
}

// ReadInMemory is Read for a table that is to be shuffled. It refuses at once a file too large for that.
func (f *Flags) ReadInMemory(cmd *cobra.Command, path string) (*coinbet.Losses, error) {
	f.options.InMemory = true
	defer func() { f.options.InMemory = false }()
	return f.Read(cmd, path)
}

// ReadLabelled reads a whole table with its rows' labels.
func (f *Flags) ReadLabelled(cmd *cobra.Command, path string) (*coinbet.Losses, lossfile.Labels, error) {
	o, err := f.prepare(cmd, path)
	switch {
	case err != nil:
		return nil, lossfile.Labels{}, err
	case path == "-":
		return lossfile.DecodeLabelled(cmd.InOrStdin(), standardInput, o)
	}
	return lossfile.ReadLabelled(path, o)
}

// Rows opens a table whose rows are wanted as they arrive.
func (f *Flags) Rows(cmd *cobra.Command, path string) (*lossfile.Rows, error) {
	o, err := f.prepare(cmd, path)
	switch {
	case err != nil:
		return nil, err
	case path == "-":
		return lossfile.DecodeRows(cmd.InOrStdin(), standardInput, o)
	}
	return lossfile.OpenRows(path, o)
}

// Posterior reads a weight for each picked column. The flags describe the losses, and do not apply to it.
func (f *Flags) Posterior(cmd *cobra.Command, path string, of lossfile.Hypotheses) ([]float64, error) {
	return f.weights(cmd, path, of, lossfile.Posterior)
}

// Prior reads a weight for each hypothesis of the losses' file, picked or not.
func (f *Flags) Prior(cmd *cobra.Command, path string, of lossfile.Hypotheses) ([]float64, error) {
	return f.weights(cmd, path, of, lossfile.Prior)
}

func (f *Flags) weights(cmd *cobra.Command, path string, of lossfile.Hypotheses, role lossfile.Role) ([]float64, error) {
	o := lossfile.WeightOptions{Role: role, Warn: f.warner(cmd)}
	switch err := f.takeInput(path); {
	case err != nil:
		return nil, err
	case path == "-":
		return lossfile.DecodeWeightsWith(cmd.InOrStdin(), standardInput, of, o)
	}
	return lossfile.ReadWeightsWith(path, of, o)
}

// Choices returns the flags that say which of a file's numbers became the losses, for storing with a run.
// The keys are loss, group and skip_rows, where those were given.
func (f *Flags) Choices() map[string]string {
	o := f.options
	choices := map[string]string{"loss": o.Loss, "group": o.Group, "skip_rows": strings.Join(o.SkipRows, ",")}
	if maps.DeleteFunc(choices, func(_, value string) bool { return value == "" }); len(choices) == 0 {
		return nil
	}
	return choices
}

func (f *Flags) warner(cmd *cobra.Command) func(string) {
	return func(message string) {
		f.warning.Lock()
		defer f.warning.Unlock()
		n := notice.ForAuthor("reading", "%s", message)
		f.Warnings = append(f.Warnings, n)
		shell.Warn(cmd, n)
	}
}

func (f *Flags) takeInput(path string) error {
	if path == "-" && f.inputTaken {
		return errors.New("standard input can stand for only one file; name the other")
	}
	f.inputTaken = f.inputTaken || path == "-"
	return nil
}

func (f *Flags) prepare(cmd *cobra.Command, path string) (o lossfile.Options, err error) {
	o = f.options
	o.Warn = f.warner(cmd)
	if o.Header, err = presence("header", f.header, f.noHeader); err != nil {
		return o, err
	}
	if o.Index, err = presence("index", f.index, f.noIndex); err != nil {
		return o, err
	}
	if cmd.Flags().Changed("columns") && len(o.Columns) == 0 {
		return o, errors.New("--columns needs at least one name or position")
	}
	if cmd.Flags().Changed("skip-rows") && len(o.SkipRows) == 0 {
		return o, errors.New("--skip-rows needs at least one label")
	}
	for _, flag := range []string{"loss", "group", "label", "array"} { // as from a shell variable that is not set
		if given := cmd.Flags().Lookup(flag); given.Changed && strings.TrimSpace(given.Value.String()) == "" {
			return o, fmt.Errorf("--%s needs a name", flag)
		}
	}
	if cmd.Flags().Changed("range") {
		if o.Range, err = ParseRange(f.scale); err != nil {
			return o, err
		}
	}
	return o, f.takeInput(path)
}

func presence(flag string, yes, no bool) (lossfile.Presence, error) {
	switch {
	case yes && no:
		return 0, fmt.Errorf("give either --%s or --no-%[1]s, not both", flag)
	case yes:
		return lossfile.Present, nil
	case no:
		return lossfile.Absent, nil
	}
	return lossfile.Detect, nil
}

// ParseRange reads the value of --range.
func ParseRange(text string) (coinbet.Range, error) {
	first, second, _ := strings.Cut(text, ",")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	r := coinbet.Range{Low: low, High: high}
	if lowErr != nil || highErr != nil || !(low < high) || math.IsInf(low, 0) || math.IsInf(high, 0) {
		return r, fmt.Errorf("--range needs two finite numbers, the lower one first, as in --range 0,10; got %q", text)
	}
	if err := r.Check(); err != nil {
		return r, fmt.Errorf("--range: %w", err)
	}
	return r, nil
}
