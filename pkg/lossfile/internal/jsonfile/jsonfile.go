// Package jsonfile reads JSON Lines, one JSON list, or the records inside a document, a record at a time.
//
// A record is an object, a list or a single value. Its fields are the values in it, named by their paths: metrics.acc,
// scores.0 for an entry of a list, or stats.exact.mean for the entry that calls itself exact.
// jsontext checks the syntax, and gjson walks each record.
package jsonfile

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// Hints are what is known of a file before it is read.
type Hints struct {
	// Path leads to the list or the object that holds the records of a document. "." is the document itself.
	Path string
	// Wanted names the fields that will be asked for. They are looked for beyond the first records.
	Wanted []string
	// AllFields lists every entry of long lists. Otherwise they cost no memory, and only Wanted reaches far into them.
	AllFields bool
	// Live says that records are wanted as they arrive, so as few as possible are read ahead.
	Live bool
}

type file struct {
	Hints
	record.Source
	next      func() (entry, error)
	root      node
	leaves    []*node // one for each field
	nameBytes int
	missing   []string // those of Wanted that no record has shown yet
	length    int      // of the first record, if it is a list

	sample []entry
	cells  [][]string // of each field in the sample
	err    error      // it follows the sample
}

// searchBytes is how far a name is looked for.
const searchBytes = 1 << 25

// Open reads the first records, whose fields are the file's.
func Open(r *bufio.Reader, hints Hints) (*record.Source, error) {
	f := &file{Hints: hints, missing: slices.Clone(hints.Wanted)}
	if hints.Path == "" {
		f.next = records(r)
	} else {
		f.next = newStream(r).recordsAt(hints.Path)
	}
	for size := 0; len(f.sample) == 0 || len(f.missing) > 0 && size < searchBytes && f.Keyed ||
		!f.Live && size < record.SampleBytes && len(f.sample) < record.SampleSize; {
		var e entry
		if e, f.err = f.next(); f.err != nil {
			break
		}
		value := gjson.Parse(e.text)
		if f.sample, size = append(f.sample, e), size+len(e.text); len(f.sample) == 1 {
			f.Keyed, f.Named, f.length = value.IsObject(), value.IsObject(), length(value)
			f.AllFields = f.AllFields || !value.IsObject()
		} else if !f.Keyed || !value.IsObject() {
			continue
		}
		if f.learn(&f.root, record.Field{}, value, 0); len(f.leaves) > record.MaxFields || f.nameBytes > record.MaxBytes {
			return nil, notice.Refuse("too-wide", "its records have too many fields; write one record for each example")
		}
	}
	switch {
	case f.err != nil && !errors.Is(f.err, io.EOF) && !f.Live:
		return nil, f.err
	case len(f.leaves) == 0:
		return nil, record.ErrEmpty
	}
	f.Sample, f.Read = f.sampleOf, f.read
	return &f.Source, nil
}

// length returns the number of a list's entries, and −1 for any other value.
func length(value gjson.Result) int {
	if !value.IsArray() {
		return -1
	}
	return int(value.Get("#").Int())
}

func (f *file) sampleOf(field int) []string {
	if f.cells == nil {
		f.cells = make([][]string, len(f.leaves))
		for _, e := range f.sample[:min(len(f.sample), record.SampleSize)] {
			_ = f.root.fill(gjson.Parse(e.text), true) // Read reports a flaw
			for at, leaf := range f.leaves {
				f.cells[at], leaf.value = append(f.cells[at], record.Clean(f.cell(at))), gjson.Result{}
			}
		}
	}
	return f.cells[field]
}

// cell returns a field of the present record: a string's content, nothing for null, and any other value as it is written.
func (f *file) cell(field int) string {
	if field < 0 {
		return ""
	}
	value := f.leaves[field].value
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

func (f *file) read(numbers, texts []int, visit func(*record.Record) error) error {
	wanted := slices.DeleteFunc(slices.Concat(numbers, texts), func(field int) bool { return field < 0 })
	for _, field := range wanted {
		for n := f.leaves[field]; n != nil; n = n.parent {
			n.wanted = f.leaves[field]
		}
	}
	r := new(record.Record)
	for {
		e, err := f.pop()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, field := range wanted {
			f.leaves[field].value = gjson.Result{}
		}
		r.Place = e.place
		f.parse(r, gjson.Parse(e.text), numbers, texts)
		if err := visit(r); err != nil {
			return err
		}
	}
}

// pop returns the sample's records, and then the later ones.
func (f *file) pop() (e entry, err error) {
	if len(f.sample) > 0 {
		e, f.sample[0], f.sample = f.sample[0], entry{}, f.sample[1:]
		return e, nil
	} else if f.err != nil {
		return e, f.err
	}
	return f.next()
}

func (f *file) parse(r *record.Record, value gjson.Result, numbers, texts []int) {
	r.Reset(numbers, texts)
	r.Flaw = f.root.fill(value, false)
	if !f.Keyed && length(value) != f.length {
		r.Flaw = notice.Refuse("ragged", "it has %d value(s) where the first has %d; every row needs the same cells",
			max(1, length(value)), max(1, f.length))
	}
	for k, field := range texts {
		r.Texts[k] = record.Clean(f.cell(field))
	}
	for k, field := range numbers {
		if cell := strings.TrimSpace(f.cell(field)); r.Parse(k, cell) && strings.Contains(cell, ",") {
			r.Spell(k, cell) // JSON has no decimal commas
		}
	}
}
