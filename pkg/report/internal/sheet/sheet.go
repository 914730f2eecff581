// Package sheet sets a finished table for readers: as LaTeX, HTML, Markdown or plain text.
package sheet

// A Sheet is a table whose numbers are already rounded. All its strings are plain text.
type Sheet struct {
	Caption string
	// Head has one row for each level of headings. The last has one heading for each column.
	Head [][]Heading
	Body [][]Entry
	// Blocks holds the rows of Body that begin a new block.
	Blocks []int
	// Notes is one paragraph.
	Notes    string
	Comments []string
}

// A Heading stands over Span columns.
type Heading struct {
	Text string
	Span int
	// Align is that of the column below.
	Align Align
}

// Align is a column's alignment, spelt as in LaTeX.
type Align string

// The alignments. A Decimal column holds one number in each entry, and only LaTeX has it.
const (
	Left    Align = "l"
	Centre  Align = "c"
	Right   Align = "r"
	Decimal Align = "S"
)

// An Entry is one place of the body.
type Entry struct {
	Text string
	// Numeric says that Text holds nothing but Go's numbers, brackets, commas and ±.
	Numeric bool
	Bold    bool
	// Marks holds superscripts that refer to notes.
	Marks string
}

func (s Sheet) columns() []Heading { return s.Head[len(s.Head)-1] }

// stacks returns the headings that stand over each column, from the top.
func (s Sheet) stacks() [][]Heading {
	stacks := make([][]Heading, len(s.columns()))
	for _, level := range s.Head {
		column := 0
		for _, h := range level {
			for range h.Span {
				stacks[column] = append(stacks[column], h)
				column++
			}
		}
	}
	return stacks
}
