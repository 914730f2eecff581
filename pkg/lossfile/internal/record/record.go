// Package record is what every file format yields: a list of fields, and then records.
// A format finds cells. It does not know what they are for.
package record

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Source is an open file whose fields are known.
type Source struct {
	Fields []Field
	Named  bool // the file names its fields
	Keyed  bool // each record names its own, so their positions mean nothing
	// Guessed says that the first record was taken for one, and not for a header, by its looks alone.
	Guessed bool
	Whole   bool     // the numbers of all records lie one after another, in memory that may be kept
	Records int      // an estimate, or 0
	Titles  []string // the lines above a table of text

	// Sample returns a field's cells in the first records, at most SampleSize of them.
	Sample func(field int) []string
	// Read visits all records, once. It reads only the given fields: some as numbers and some as texts.
	// The field −1 is empty in every record.
	Read func(numbers, texts []int, visit func(*Record) error) error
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

// A Record holds the fields that were asked for. The source may overwrite it once it has been visited.
type Record struct {
	Numbers []float64      // NaN where a cell holds no number
	Words   map[int]string // the text of those cells, by their position in Numbers
	Texts   []string       // as Clean returns them, and empty where a cell is
	Flaw    error          // its numbers cannot be trusted, as when it has too few cells
	Blank   bool           // it has no content at all
	Place   func() string
}

// Reset makes room for another record.
func (r *Record) Reset(numbers, texts []int) {
	r.Numbers, r.Texts, r.Flaw, r.Blank = Resize(r.Numbers, len(numbers)), Resize(r.Texts, len(texts)), nil, false
	clear(r.Words)
}

// Parse sets the k-th number from a cell, and reports whether that holds one.
func (r *Record) Parse(k int, cell string) (ok bool) {
	if r.Numbers[k], ok = Parse(cell); !ok {
		r.Spell(k, cell)
	}
	return ok
}

// Spell notes that the k-th number is a word.
func (r *Record) Spell(k int, word string) {
	if r.Words == nil {
		r.Words = map[int]string{}
	}
	r.Numbers[k], r.Words[k] = math.NaN(), Clean(word)
}

// Clone returns a record that the source does not overwrite.
func (r Record) Clone() *Record {
	place := r.Place()
	r.Numbers, r.Words, r.Texts = slices.Clone(r.Numbers), maps.Clone(r.Words), slices.Clone(r.Texts)
	r.Place = func() string { return place }
	return &r
}

// All returns the records that are not blank. It refuses one that has a flaw.
func (s *Source) All(numbers, texts []int) (all []*Record, err error) {
	err = s.Read(numbers, texts, func(r *Record) error {
		switch {
		case r.Flaw != nil:
			return fmt.Errorf("%s: %w", r.Place(), r.Flaw)
		case (len(all)+1)*len(numbers) > MaxCells:
			return ErrTooLarge
		case !r.Blank:
			all = append(all, r.Clone())
		}
		return nil
	})
	if err == nil && all == nil {
		return nil, ErrEmpty
	}
	return all, err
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
func (s *Source) Names() (names []string) {
	for _, f := range s.Fields {
		if s.Named || s.Fields[len(s.Fields)-1].Added {
			names = append(names, f.Name)
		}
	}
	return names
}

// Place says where a field is, as in "column 1 (id)".
func (s *Source) Place(field int) string {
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
