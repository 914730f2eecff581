package lossfile

import (
	"errors"
	"io"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Read reads a table with one row per example and one column per hypothesis. The path "-" is
// standard input. A large .npy file is not held in memory, so it must stay as it is while the table is in use.
func Read(path string) (*coinbet.Losses, error) { return ReadWith(path, Options{}) }

// ReadWith is Read with options.
func ReadWith(path string, o Options) (*coinbet.Losses, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	return readInput(in, o)
}

// Decode reads a table from r. Messages call it by the given name.
func Decode(r io.Reader, name string, o Options) (*coinbet.Losses, error) {
	return readInput(input{name: name, stream: r}, o)
}

func readInput(in input, o Options) (*coinbet.Losses, error) {
	j := newJob(in.name, o)
	t, err := j.open(in)
	if err != nil {
		return nil, j.named(err)
	}
	losses, err := t.losses()
	return losses, j.named(err)
}

// A table is a file whose layout is known, and whose losses are still to be read.
type table interface {
	// shape returns the number of columns that were picked, and their description.
	shape() (int, coinbet.Description)
	// next returns one or more further rows on the scale [0, 1], or io.EOF. The next call may overwrite them.
	next() ([]float64, error)
	// losses reads all rows. It is called in place of next.
	losses() (*coinbet.Losses, error)
}

// collect reads all rows into memory, where room is made for the given number of cells.
func collect(t table, cells int) (*coinbet.Losses, error) {
	values := make([]float64, 0, cells)
	for {
		rows, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if len(values)+len(rows) > maxCells {
			return nil, errTooManyCells
		}
		values = append(values, rows...)
	}
	m, d := t.shape()
	losses, err := coinbet.FromMatrix(len(values)/m, m, values)
	if err != nil {
		return nil, err
	}
	return losses.Described(d)
}
