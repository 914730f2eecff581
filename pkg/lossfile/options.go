// Package lossfile reads tables of losses, and weights, from the files that NumPy, pandas, R, spreadsheets and
// evaluation tools write: delimited text, JSON, .npy, .npz and Parquet, each also gzipped.
//
// The format is told from the content. Headers and row labels are recognised, and never read
// as losses. No row is dropped or repaired silently: a bad cell is an error with its place,
// and where a file can be read in two ways, the error or warning names the option that settles it.
package lossfile

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Options say how to read a file. The zero value suits most files.
type Options struct {
	// Columns picks hypotheses by name, by position from 1, or by a span of positions such as "3-7".
	// The table remembers how many the file had, and a prior is over all of them.
	Columns []string
	// Loss names the one column that holds losses. The file's other columns are then no hypotheses, and may hold
	// anything. Dots reach into JSON and into Parquet's records, as in "metrics.acc" or "scores.0".
	// Here and in Group and Label, a position from 1 among all the file's columns may stand for a name.
	Loss string
	// Group names a column. Rows that share its value are one example, and are averaged into one row.
	Group string
	// Label names the column that tells the examples apart, where that is not one named like an id, or the first.
	Label string
	// Independent says that rows are separate examples even where their labels repeat.
	Independent bool
	// SkipRows lists the labels of rows to leave out, such as "mean" and "std".
	SkipRows []string
	// Transpose says that the file has one row per hypothesis.
	Transpose bool
	// Range holds every possible loss. The zero value means [0, 1].
	Range coinbet.Range
	// Clip moves a loss that rounding has put just outside the range onto its end.
	Clip bool
	// Header says whether the file's first row holds names.
	Header Presence
	// Index says whether the file's first column holds row labels.
	Index Presence
	// DecimalComma says that a comma is a decimal mark, and never separates cells.
	DecimalComma bool
	// Array names the array to take from an .npz file that has several.
	Array string
	// InMemory holds even a large .npy file in memory, as Losses.Shuffled needs. One past the limit is refused at once.
	InMemory bool
	// Warn receives each warning. If it is nil, they go to standard error.
	Warn func(message string)
}

func (o Options) check() error {
	switch {
	case o.Header < Detect || o.Header > Absent || o.Index < Detect || o.Index > Absent:
		return errors.New("a Presence must be Detect, Present or Absent")
	case o.Loss != "" && len(o.Columns) > 0:
		return errors.New("give either Options.Loss, for the one column of losses, or Options.Columns, to pick among hypotheses")
	case o.Group != "" && o.Transpose:
		return errors.New("Options.Group needs one row for each example, so it does not go with Options.Transpose")
	case slices.Contains(o.SkipRows, ""):
		return errors.New("Options.SkipRows holds an empty label")
	}
	return o.Range.Check()
}

// Presence says whether a file has a header, or row labels.
type Presence int

// The zero Presence leaves it to the file's content.
const (
	Detect Presence = iota
	Present
	Absent
)

// Limits, far above real use. They stop a damaged file before it exhausts memory.
const (
	maxColumns  = 1 << 22
	maxLine     = 1 << 27 // bytes
	maxUnpacked = 1 << 31 // bytes, decompressed or held from a pipe
	maxCells    = 1 << 28 // in memory; a .npy file on disk is streamed, and has no limit
)

const saveAsNPY = "save it as an uncompressed .npy file, which is streamed"

var (
	errEmpty        = errors.New("there are no losses in it: a table needs at least one row and one column of numbers")
	errTooManyCells = fmt.Errorf("it has more than %d cells; %s", maxCells, saveAsNPY)
	errUnpacked     = fmt.Errorf("it unpacks to more than %d GiB; %s", maxUnpacked>>30, saveAsNPY)
	errTooWide      = fmt.Errorf("it has more than %d columns; "+
		"for one row per hypothesis, save a .npy file and use Options.Transpose", maxColumns)
)

// A job is the reading of one file.
type job struct {
	Options
	name  string // for messages
	scale scale
	live  bool // rows are wanted as they arrive, so nothing may wait for later ones
	whole bool // all rows are wanted at once

	skipped map[string]int // how many rows each label of SkipRows has left out
	weights *weightHints   // nil unless the file holds weights
}

func newJob(name string, o Options) *job {
	o.SkipRows = slices.Clone(o.SkipRows)
	for i, label := range o.SkipRows {
		o.SkipRows[i] = cleanLabel(label)
	}
	return &job{Options: o, name: name, scale: newScale(o.Range, o.Clip), skipped: map[string]int{}}
}

func (j *job) warn(format string, args ...any) {
	message := j.name + ": " + fmt.Sprintf(format, args...)
	if j.Warn == nil {
		fmt.Fprintln(os.Stderr, "warning:", message)
		return
	}
	j.Warn(message)
}

// advice is the part of a message that names options. A file of weights has none.
func (j *job) advice(text string) string {
	if j.weights != nil {
		return ""
	}
	return text
}

// failed puts the file's name before an error.
func (j *job) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", j.name, err)
}
