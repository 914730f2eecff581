package lossfile

import (
	"errors"
	"io"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Rows reads a table one row at a time, for a coinbet.Sequence. Text from a pipe
// yields each row as soon as its line arrives, so its layout is told from its first row alone.
type Rows struct {
	in      input
	job     *job
	table   table
	pending batch
	label   string
	err     error
}

// OpenRows opens a file, or standard input for "-". It returns once the first row has arrived.
func OpenRows(path string, o Options) (*Rows, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	return newRows(in, o)
}

// DecodeRows is OpenRows on a stream. Messages call it by the given name.
func DecodeRows(r io.Reader, name string, o Options) (*Rows, error) {
	return newRows(input{name: name, stream: r}, o)
}

func newRows(in input, o Options) (*Rows, error) {
	j := newJob(in.name, o)
	j.live = in.path == "" && !o.Transpose
	t, err := j.open(in)
	if err != nil {
		in.close()
		return nil, j.failed(err)
	}
	return &Rows{in: in, job: j, table: j.examplesOf(t)}, nil
}

// M returns the number of losses in a row.
func (r *Rows) M() int { return r.table.heading().m }

// Description returns the table's names, range and picked columns.
func (r *Rows) Description() coinbet.Description {
	d := r.table.heading().description
	d.Names, d.Picked = slices.Clone(d.Names), slices.Clone(d.Picked)
	return d
}

// Next returns the next row on the scale [0, 1], as Sequence.Add takes it, and io.EOF
// after the last. The following call may overwrite the row.
func (r *Rows) Next() ([]float64, error) {
	if r.err == nil && len(r.pending.values) == 0 {
		if r.pending, r.err = r.table.next(); !errors.Is(r.err, io.EOF) {
			r.err = r.job.failed(r.err)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	m := r.M()
	row := r.pending.values[:m:m]
	r.pending.values = r.pending.values[m:]
	if labels := r.pending.labels; len(labels) > 0 {
		r.label, r.pending.labels = labels[0], labels[1:]
	}
	return row, nil
}

// Label returns the label of the row that Next returned last, as in Labels, or "" if the file has none.
func (r *Rows) Label() string { return r.label }

// Close releases the file that OpenRows opened.
func (r *Rows) Close() { r.in.close() }
