// Package fileflags gives a command the flags that say how to read a file of losses.
package fileflags

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

const standardInput = "standard input"

// Flags reads files as a command's flags say. For each method, the path "-" is the command's standard input.
type Flags struct {
	// Warnings holds what reading has warned of so far, for storing with a run. They have been printed.
	Warnings []string

	options                          lossfile.Options
	scale                            string
	header, noHeader, index, noIndex bool
	inputTaken                       bool
}

// Add gives cmd the flags.
func Add(cmd *cobra.Command) *Flags {
	f, flags := new(Flags), cmd.Flags()
	flags.StringSliceVar(&f.options.Columns, "columns", nil, "read only these `columns`: names, positions from 1, or spans such as 3-7")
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

// Weights reads a posterior or a prior. The flags describe the losses, and do not apply to it.
func (f *Flags) Weights(cmd *cobra.Command, path string, of lossfile.Hypotheses) ([]float64, error) {
	switch err := f.takeInput(path); {
	case err != nil:
		return nil, err
	case path == "-":
		return lossfile.DecodeWeights(cmd.InOrStdin(), standardInput, of)
	}
	return lossfile.ReadWeights(path, of)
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
	o.Warn = func(message string) {
		f.Warnings = append(f.Warnings, message)
		shell.Warn(cmd, message)
	}
	if o.Header, err = presence("header", f.header, f.noHeader); err != nil {
		return o, err
	}
	if o.Index, err = presence("index", f.index, f.noIndex); err != nil {
		return o, err
	}
	if cmd.Flags().Changed("columns") && len(o.Columns) == 0 {
		return o, errors.New("--columns needs at least one name or position")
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
