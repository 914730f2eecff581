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
	"math"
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
	// Names are fields that will be asked for. They are looked for beyond the first records.
	Names []string
	// AllFields lists every entry of long lists. Otherwise they cost no memory, and only Names reach far into them.
	AllFields bool
	// Live says that records are wanted as they arrive, so as few as possible are read ahead.
	Live bool
}

type file struct {
	Hints
	schema    record.Schema
	next      func() (entry, error)
	root      node
	leaves    []*node // one for each field
	nameBytes int
	missing   []string // the Names that no record has shown yet
	length    int      // of the first record, if it is a list

	sample []entry
	cells  [][]string // of each field in the sample
	err    error      // it follows the sample
}

// searchBytes is how far a name is looked for.
const searchBytes = 1 << 25

// Open reads the first records, whose fields are the file's.
func Open(r *bufio.Reader, hints Hints) (record.Source, error) {
	f := &file{Hints: hints, missing: slices.Clone(hints.Names)}
	if hints.Path == "" {
		f.next = records(r)
	} else {
		f.next = newStream(r).recordsAt(hints.Path)
	}
	for size := 0; len(f.sample) == 0 || len(f.missing) > 0 && size < searchBytes && f.schema.Keyed ||
		!f.Live && size < record.SampleBytes && len(f.sample) < record.SampleSize; {
		var e entry
		if e, f.err = f.next(); f.err != nil {
			break
		}
		value := gjson.Parse(e.text)
		if f.sample, size = append(f.sample, e), size+len(e.text); len(f.sample) == 1 {
			f.schema.Keyed, f.schema.Named, f.length = value.IsObject(), value.IsObject(), length(value)
			f.AllFields = f.AllFields || !value.IsObject()
		} else if !f.schema.Keyed || !value.IsObject() {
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
	return f, nil
}

// length returns the number of a list's entries, and −1 for any other value.
func length(value gjson.Result) int {
	if !value.IsArray() {
		return -1
	}
	return int(value.Get("#").Int())
}

func (f *file) Schema() record.Schema { return f.schema }

func (f *file) Sample(field int) []string {
	if f.cells == nil {
		f.cells = make([][]string, len(f.leaves))
		for _, e := range f.sample[:min(len(f.sample), record.SampleSize)] {
			_ = f.root.fill(gjson.Parse(e.text), true) // Read reports a flaw
			for at, leaf := range f.leaves {
				f.cells[at], leaf.value = append(f.cells[at], record.Clean(text(leaf.value))), gjson.Result{}
			}
		}
	}
	return f.cells[field]
}

// text returns a string's content, nothing for null, and any other value as it is written.
func text(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

func (f *file) Read(numbers, texts []int, visit func(record.Batch) error) error {
	wanted := slices.Concat(numbers, texts)
	for _, field := range wanted {
		for n := f.leaves[field]; n != nil; n = n.parent {
			n.wanted = true
		}
	}
	var e entry
	b := record.Batch{Len: 1, Numbers: make([]float64, len(numbers)), Texts: make([]string, len(texts)),
		Notes: make([]record.Note, 1), Place: func(int) string { return e.place() }}
	for {
		if len(f.sample) > 0 {
			e, f.sample[0], f.sample = f.sample[0], entry{}, f.sample[1:]
		} else {
			if f.err == nil {
				e, f.err = f.next()
			}
			if errors.Is(f.err, io.EOF) {
				return nil
			} else if f.err != nil {
				return f.err
			}
		}
		for _, field := range wanted {
			f.leaves[field].value = gjson.Result{}
		}
		f.parse(gjson.Parse(e.text), numbers, texts, b)
		if err := visit(b); err != nil {
			return err
		}
	}
}

// parse fills a batch of one record.
func (f *file) parse(value gjson.Result, numbers, texts []int, b record.Batch) {
	note := record.Note{Flaw: f.root.fill(value, false)}
	if !f.schema.Keyed && length(value) != f.length {
		note.Flaw = notice.Refuse("ragged", "it has %d value(s) where the first has %d; every row needs the same cells",
			max(1, length(value)), max(1, f.length))
	}
	for k, field := range texts {
		b.Texts[k] = record.Clean(text(f.leaves[field].value))
	}
	for k, field := range numbers {
		cell, ok := strings.TrimSpace(text(f.leaves[field].value)), false
		if b.Numbers[k], ok = record.Parse(cell); !ok || strings.Contains(cell, ",") {
			b.Numbers[k] = math.NaN()
			note.Spell(k, len(numbers), record.Clean(cell))
		}
	}
	b.Notes[0] = note
}
