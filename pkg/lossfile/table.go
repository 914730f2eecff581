package lossfile

import (
	"fmt"
	"io"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A table is a file whose layout is known, and whose rows are still to be read. Each format has one.
//
// Its losses are on the scale [0, 1], without the rows of SkipRows. A file that is to be transposed is the exception:
// it gives all its numbers as they are, and the transposed table does the rest.
type table interface {
	heading() *head
	// next returns one or more further rows, or io.EOF.
	next() (batch, error)
}

// A head is what is known of a table before its rows are read.
type head struct {
	m            int // losses in a row
	description  coinbet.Description
	tags         []tag
	expectedRows int      // an estimate, or 0
	titles       []string // the titles and comments above a text file's table
}

func (h *head) heading() *head { return h }

// A tag is a column whose cells say something about their rows.
type tag struct {
	name  string // empty if the column has none
	place string // for messages
	key   bool   // it tells the examples apart, alone or with the other keys
}

// A batch is some rows of a table, one after another. The table's next batch may overwrite it.
type batch struct {
	values []float64
	labels []string // for each row, one for each tag
	whole  bool     // it is the only batch, so it may be kept
}

// A frame is a table that is in memory, on the file's own scale.
type frame struct {
	*job
	head
	rows batch
	// place names the cell of the file that holds a row's k-th loss. It is nil if the losses were checked as they were read.
	place func(row, k int) string
	done  bool
}

func (f *frame) next() (batch, error) {
	if f.done {
		return batch{}, io.EOF
	}
	f.done = true
	kept, clipped, width := 0, 0, len(f.tags)
	for i := range len(f.rows.values) / f.m {
		values, labels := f.rows.values[i*f.m:][:f.m], f.rows.labels[i*width:][:width]
		if label, skip := f.skips(labels...); skip {
			f.skipped[label]++
			continue
		}
		count, refused := f.scale.toUnit(values)
		if refused >= 0 {
			return batch{}, fmt.Errorf("%s: %w", f.place(i, refused), f.scale.refusal(values[refused]))
		}
		if kept < i {
			copy(f.rows.values[kept*f.m:], values)
			copy(f.rows.labels[kept*width:], labels)
		}
		kept, clipped = kept+1, clipped+count
	}
	f.warnClipped(clipped)
	if kept == 0 {
		return batch{}, errEmpty
	}
	return batch{f.rows.values[:kept*f.m], f.rows.labels[:kept*width], true}, nil
}

// unscaled reads the whole of a file that is to be transposed.
func (j *job) unscaled(t table) (*frame, error) {
	if f, ok := t.(*frame); ok {
		return f, nil
	}
	rows, err := readAll(t, true)
	return &frame{job: j, head: *t.heading(), rows: rows}, err
}

// tagCells returns the cells of one of the frame's tags.
func (f *frame) tagCells(k int) (cells []string) {
	for row := range slices.Chunk(f.rows.labels, len(f.tags)) {
		cells = append(cells, row[k])
	}
	return cells
}

// transposed makes the file's rows the hypotheses, named by their labels, and its columns the examples.
func (j *job) transposed(t table) (table, error) {
	file, err := j.unscaled(t)
	if err != nil {
		return nil, err
	}
	var names []string
	if key := slices.IndexFunc(file.tags, func(t tag) bool { return t.key }); key >= 0 {
		names = file.tagCells(key)
	}
	f, n := &frame{job: j}, file.m
	picked, err := j.pick(&f.head, len(file.rows.values)/n, names)
	if err != nil {
		return nil, err
	}
	f.rows.values = make([]float64, n*f.m)
	for k, row := range picked {
		for i, x := range file.rows.values[row*n:][:n] {
			f.rows.values[i*f.m+k] = x
		}
	}
	if f.rows.labels = file.description.Names; f.rows.labels != nil {
		f.tags = []tag{{place: "the header", key: true}}
	}
	f.place = func(i, k int) string { return file.place(picked[k], i) }
	return f, nil
}
