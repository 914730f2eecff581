// Package record is what every file format yields: a list of fields, and then records in batches.
// A format finds cells. It does not know what they are for.
package record

import (
	"fmt"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Source is an open file whose fields are known.
type Source interface {
	Schema() Schema
	// Sample returns a field's cells in the first records, at most SampleSize of them.
	Sample(field int) []string
	// Read visits all records, once. It reads only the given fields: some as numbers and some as texts.
	Read(numbers, texts []int, visit func(Batch) error) error
}

// A Schema describes a file's fields.
type Schema struct {
	Fields []Field
	Named  bool // the file names its fields
	Keyed  bool // each record names its own, so their positions mean nothing
	// Guessed says that the first record was taken for one, and not for a header, by its looks alone.
	Guessed bool
	Records int      // an estimate, or 0
	Titles  []string // the lines above a table of text
}

// A Field is a column, or a place in a nested record.
type Field struct {
	Name     string // with dots, if it is nested
	Type     Type
	TypeName string // as the format calls it
	Nested   bool
	Listed   bool   // it lies in a list
	Index    bool   // the file says that it names the records
	Added    bool   // no file holds it: it says where a record came from
	Place    string // for messages, where its position and name will not do
}

// A Type is what a file declares a field to hold.
type Type int

// The types.
const (
	Untyped    Type = iota // only the cells can tell
	Numbers                // or truth values
	Text                   // which may spell numbers
	Other                  // such as dates, which can be read as texts
	Unreadable             // such as lists
)

// A Batch is some records, one after another. The source may overwrite it once it has been visited.
type Batch struct {
	Len     int
	Numbers []float64 // NaN where a cell holds no number
	Texts   []string  // as Clean returns them, and empty where a cell is
	Notes   []Note    // one for each record, or nil
	Place   func(record int) string
	Whole   bool // it is the only batch, so it may be kept
}

// A Note says what is unusual about a record.
type Note struct {
	Flaw  error    // its numbers cannot be trusted, as when it has too few cells
	Blank bool     // it has no content at all
	Words []string // for each of its numbers, the cell's text if that is no number; or nil
}

// Spell notes that the k-th of a record's count numbers is a word.
func (n *Note) Spell(k, count int, word string) {
	if n.Words == nil {
		n.Words = make([]string, count)
	}
	n.Words[k] = word
}

// A file's layout is told from its first records, within these bounds.
const (
	SampleSize  = 1000
	SampleBytes = 1 << 18
)

// Limits, far above real use. They stop a damaged file before it exhausts memory.
const (
	MaxFields   = 1 << 22
	MaxBytes    = 1 << 27 // of one record
	MaxUnpacked = 1 << 31 // bytes, decompressed or held from a pipe
	MaxCells    = 1 << 28 // in memory
)

const saveAsNPY = "save it as an uncompressed .npy file, which is streamed"

// The errors that several formats share.
var (
	ErrEmpty = notice.Refuse("empty", "there are no losses in it: a table needs at least one row and one column "+
		"of numbers")
	ErrTooLarge = notice.Refuse("too-large", "it has more than %d cells; %s", MaxCells, saveAsNPY)
	ErrUnpacked = notice.Refuse("unpacks-too-large", "it unpacks to more than %d GiB; %s", MaxUnpacked>>30, saveAsNPY)
	ErrTooWide  = notice.Refuse("too-wide", "it has more than %d columns; for one row per hypothesis, save a .npy file "+
		"and use %s", MaxFields, notice.Option{Go: "Options.Transpose", Flag: "transpose"})
)

// Names returns the fields' names, or nil if they have none.
func (s Schema) Names() (names []string) {
	for _, f := range s.Fields {
		if s.Named || s.Fields[len(s.Fields)-1].Added {
			names = append(names, f.Name)
		}
	}
	return names
}

// Place says where a field is, as in "column 1 (id)".
func (s Schema) Place(field int) string {
	switch f := s.Fields[field]; {
	case f.Place != "":
		return f.Place
	case s.Keyed:
		return "field " + Excerpt(f.Name)
	case f.Name != "":
		return fmt.Sprintf("column %d (%s)", field+1, Excerpt(f.Name))
	}
	return fmt.Sprintf("column %d", field+1)
}

// Resize returns n elements, in s if they fit.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
