package lossfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Read reads a table with one row per example and one column per hypothesis. The path "-" is
// standard input. A large .npy file is not held in memory, so it must stay as it is while the table is in use.
func Read(path string) (*coinbet.Losses, error) { return ReadWith(path, Options{}) }

// ReadWith is Read with options.
func ReadWith(path string, o Options) (*coinbet.Losses, error) { return readPath(path, o, nil) }

// Decode reads a table from r. Messages call it by the given name.
func Decode(r io.Reader, name string, o Options) (*coinbet.Losses, error) {
	return readInput(input{name: name, stream: r}, o, nil)
}

// Labels say which example each row of a table is. They come from the column that Options.Group or Options.Label
// names, or else from the columns named like an id, or else from the leading column of labels.
type Labels struct {
	// Column says where the labels stand, as in "column 1 (id)".
	Column string
	// Values holds one label for each row, and is nil if the file has none. Labels may repeat. The cells of
	// several columns are joined by "/", and a long text is shortened to its start and a hash.
	Values []string
}

// ReadLabelled is ReadWith that also returns the rows' labels.
func ReadLabelled(path string, o Options) (losses *coinbet.Losses, labels Labels, err error) {
	losses, err = readPath(path, o, &labels)
	return losses, labels, err
}

// DecodeLabelled is Decode that also returns the rows' labels.
func DecodeLabelled(r io.Reader, name string, o Options) (losses *coinbet.Losses, labels Labels, err error) {
	losses, err = readInput(input{name: name, stream: r}, o, &labels)
	return losses, labels, err
}

func readPath(path string, o Options, labels *Labels) (*coinbet.Losses, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	return readInput(in, o, labels)
}

// readInput fills labels, unless that is nil.
func readInput(in input, o Options, labels *Labels) (*coinbet.Losses, error) {
	j := newJob(in.name, o)
	j.whole = true
	t, err := j.open(in)
	if err != nil {
		return nil, j.failed(err)
	}
	var losses *coinbet.Losses
	switch a, isArray := t.(*arrayTable); {
	case isArray && a.isStreamed():
		losses, err = a.streamed()
	case isArray && a.rows*a.m > maxCells:
		err = fmt.Errorf("its %d × %d losses are wanted in memory, as for shuffling, where at most %d fit; "+
			"shuffle the file's rows beforehand", a.rows, a.m, maxCells)
	default:
		losses, err = collect(j.examplesOf(t), labels)
	}
	return losses, j.failed(err)
}

// collect reads all rows into memory.
func collect(t table, labels *Labels) (*coinbet.Losses, error) {
	h := t.heading()
	all, err := readAll(t, labels != nil)
	if err != nil {
		return nil, err
	}
	if labels != nil && h.tags != nil {
		*labels = Labels{Column: h.tags[0].place, Values: all.labels}
	}
	losses, err := coinbet.FromMatrix(len(all.values)/h.m, h.m, all.values)
	if err != nil {
		return nil, err
	}
	return losses.Described(h.description)
}

// readAll joins a table's batches.
func readAll(t table, withLabels bool) (all batch, err error) {
	h := t.heading()
	for {
		b, err := t.next()
		switch {
		case errors.Is(err, io.EOF) && len(all.values) == 0:
			return all, errEmpty
		case errors.Is(err, io.EOF):
			return all, nil
		case err != nil:
			return all, err
		case len(all.values)+len(b.values) > maxCells:
			return all, errTooManyCells
		case b.whole:
			all = b
			continue
		case all.values == nil:
			all.values = make([]float64, 0, min(h.expectedRows, maxCells/h.m)*h.m)
		}
		all.values = append(all.values, b.values...)
		if withLabels {
			all.labels = append(all.labels, b.labels...)
		}
	}
}
