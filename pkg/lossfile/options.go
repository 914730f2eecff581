// Package lossfile reads tables of losses, and weights, from the files that NumPy, pandas,
// R and spreadsheets write: delimited text, .npy, .npz and Parquet, each also gzipped.
//
// The format is told from the content. Headers and row labels are recognised, and never read
// as losses. No row is dropped or repaired silently: a bad cell is an error with its place,
// and where a file can be read in two ways, the error or warning names the option that settles it.
// Messages spell options as the coinbet program's flags.
package lossfile

import (
	"errors"
	"fmt"
	"os"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Options say how to read a file. The zero value suits most files.
type Options struct {
	// Columns picks hypotheses by name, by position from 1, or by a span of positions such as "3-7".
	// The table remembers how many the file had, and a prior is over all of them.
	Columns []string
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
	// Warn receives each warning. If it is nil, they go to standard error.
	Warn func(message string)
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

var (
	errEmpty        = errors.New("there are no losses in it: a table needs at least one row and one column of numbers")
	errTooManyCells = fmt.Errorf("it has more than %d cells; save it as an uncompressed .npy file, which is streamed", maxCells)
	errUnpacked     = fmt.Errorf("it unpacks to more than %d GiB; save it as an uncompressed .npy file, which is streamed", maxUnpacked>>30)
	errTooWide      = fmt.Errorf("it has more than %d columns; for one row per hypothesis, save a .npy file and use --transpose", maxColumns)
)

// A job is the reading of one file.
type job struct {
	Options
	name  string // for messages
	scale scale
	live  bool // rows are wanted as they arrive, so nothing may wait for later ones
	// settle, if not nil, says whether a first row that could be either is a header.
	settle func() bool
}

func newJob(name string, o Options) *job {
	return &job{Options: o, name: name, scale: newScale(o.Range, o.Clip)}
}

func (j *job) warn(format string, args ...any) {
	message := j.name + ": " + fmt.Sprintf(format, args...)
	if j.Warn == nil {
		fmt.Fprintln(os.Stderr, "warning:", message)
		return
	}
	j.Warn(message)
}

// named puts the file's name before an error.
func (j *job) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", j.name, err)
}
