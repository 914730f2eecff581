// Package delimited reads tables of text, as pandas, R, NumPy and spreadsheets write them.
// It tells the separator, the decimal mark and the header from the first lines, which encoding/csv must be told.
package delimited

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// Hints are what is known of a table before it is read.
type Hints struct {
	Header, NoHeader, DecimalComma bool
	// Name is a name that the header holds, or empty.
	Name string
	// Low and High enclose the numbers that the rows are expected to hold.
	Low, High float64
	// IsGrade reports whether a word stands for a number.
	IsGrade func(cell string) bool
	// Live says that rows are wanted as they arrive, so the first one alone decides the layout.
	Live bool
	Size int64 // of the file in bytes, or 0
	Warn func(notice.Notice)
}

var (
	optionHeader       = notice.Option{Go: "Options{Header: Present}", Flag: "header"}
	optionNoHeader     = notice.Option{Go: "Options{Header: Absent}", Flag: "no-header"}
	optionDecimalComma = notice.Option{Go: "Options.DecimalComma", Flag: "decimal-comma"}
)

func (h *Hints) expects(x float64) bool { return x >= h.Low && x <= h.High }

type table struct {
	Hints
	dialect
	record.Source
	lines   *lineReader
	data    []row  // the sample's rows
	queue   []line // read, but not yet parsed
	width   int    // cells in a row
	filled  int    // cells up to the last that has a name or content; any more are the trace of separators
	namedAt int    // the line that holds Hints.Name, or 0

	spacing    int  // the blank lines that stand between any two rows, and so mean nothing
	started    bool // a line was taken from the queue
	withCommas bool // the first rows have decimal commas
}

// Open reads a table's first lines.
func Open(r *bufio.Reader, hints Hints) (*record.Source, error) {
	t := &table{Hints: hints, lines: newLineReader(r)}
	if err := t.findLayout(); err != nil {
		return nil, err
	}
	sampled := 0
	for _, l := range t.queue {
		sampled += len(l.text) + 1
	}
	t.Records = int(1.03 * float64(t.Size) * float64(len(t.queue)) / float64(sampled))
	t.Records = min(t.Records, int(t.Size)/t.width)
	t.filled = len(trimEmpty(t.Names()))
	for _, r := range t.data {
		t.filled = max(t.filled, min(t.width, len(trimEmpty(r.cells))))
	}
	if len(t.data) > 2 {
		t.spacing = slices.MinFunc(t.data[1:], func(a, b row) int { return a.gap - b.gap }).gap
	}
	t.Sample, t.Read = t.sampleOf, t.readRows
	return &t.Source, nil
}

func (t *table) sampleOf(field int) (cells []string) {
	for _, r := range t.data {
		if r.counts[record.Empty] < len(r.cells) {
			cells = append(cells, record.Clean(cellAt(r.cells, field)))
		}
	}
	return cells
}

func cellAt(cells []string, at int) string {
	if at >= 0 && at < len(cells) {
		return cells[at]
	}
	return ""
}

// A batch of lines ends at one of these sizes, and is shared out among the cores in parts of about partBytes.
const batchBytes, batchLines, partBytes = 1 << 21, 1 << 14, 1 << 16

func (t *table) readRows(numbers, texts []int, visit func(*record.Record) error) (err error) {
	t.withCommas = slices.ContainsFunc(numbers, func(field int) bool {
		return t.expectsThousands() && strings.Contains(strings.Join(t.Sample(field), ""), ",")
	})
	var lines, next []line
	var records []record.Record
	var number, size int
	place := func() string { return fmt.Sprint("line ", number) }
	readNext := func() { next, size, err = t.readLines(next[:0]) }
	for readNext(); len(next) > 0; {
		lines, next, records = next, lines[:0], record.Resize(records, len(next))
		parts, more := size/partBytes+1, err == nil
		parallel.For(parts, func(part int) {
			if part == 0 && more && !t.Live { // a file's next lines are found while these are parsed
				readNext()
			}
			var cells []string
			for i := part * len(lines) / parts; i < (part+1)*len(lines)/parts; i++ {
				cells = t.split(cells[:0], lines[i].text)
				t.parse(&records[i], lines[i], cells, numbers, texts)
			}
		})
		for i := range records {
			number, records[i].Place = lines[i].number, place
			if err := visit(&records[i]); err != nil {
				return err
			}
		}
		if more && t.Live {
			readNext()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readLines appends the next rows. From a pipe it takes one, since the next may be long in coming.
func (t *table) readLines(lines []line) (_ []line, size int, err error) {
	for len(lines) == 0 || !t.Live && size < batchBytes && len(lines) < min(batchLines, batchBytes/t.width) {
		var l line
		if len(t.queue) > 0 {
			l, t.queue = t.queue[0], t.queue[1:]
		} else if l, err = t.lines.next(); err != nil {
			break
		}
		if l.isComment() && !t.fitsAsRow(t.split(nil, l.text)) ||
			t.width > 1 && len(l.text) < t.width-1 && strings.Trim(l.text, separators) == "" || t.isWhiteSpace(l.text) {
			t.started = false
			continue
		}
		// In a table of one column, a row with an empty cell is a blank line.
		for above := l.gap; above > t.spacing && t.width == 1 && t.started; above -= t.spacing + 1 {
			lines = append(lines, line{number: l.number - above})
		}
		lines, size, t.started = append(lines, l), size+len(l.text), true
	}
	return lines, size, err
}

func (t *table) isWhiteSpace(text string) bool {
	return strings.TrimSpace(text) == "" && (t.separator != '\t' || !strings.Contains(text, "\t"))
}

// fitsAsRow reports whether a line that starts with # is a row whose first cell does.
func (t *table) fitsAsRow(cells []string) bool {
	first := t.data[0].cells[0]
	_, numbered := bareInteger(first)
	return len(cells) == t.width && record.Count(cells[1:])[record.Number] > 0 &&
		(t.namedAt > 0 || record.KindOf(first) != record.Number || numbered && t.Named)
}

// parse fills a record with a line's cells. It changes nothing in t.
func (t *table) parse(r *record.Record, l line, cells []string, numbers, texts []int) {
	r.Reset(numbers, texts)
	used := len(trimEmpty(cells))
	if used > t.width || len(cells) < t.filled && used > 0 {
		r.Flaw = notice.Refuse("ragged", "it has %d cell(s) where the table has %d; every row needs the same cells",
			len(cells), t.width)
	}
	r.Blank = used == 0 && l.text != `""`
	for k, field := range texts {
		r.Texts[k] = record.Clean(cellAt(cells, field))
	}
	doubtful := t.DecimalComma || t.expectsThousands()
	for k, field := range numbers {
		if cell := cellAt(cells, field); r.Parse(k, cell) && doubtful && r.Flaw == nil {
			r.Flaw = t.checkMark(cell)
		}
	}
}

// thousands matches what could be 1.234 as well as 1234.
var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

func (t *table) expectsThousands() bool { return max(t.High, -t.Low) >= 1000 }

// checkMark refuses a number whose point or comma may not be a decimal mark.
func (t *table) checkMark(cell string) error {
	switch point := strings.Contains(cell, "."); {
	case !point && !t.DecimalComma && thousands.MatchString(cell):
		return notice.Refuse("mark-unclear", "the comma in %s could mark decimals or thousands; give %s, or remove it",
			cell, optionDecimalComma)
	case point && t.withCommas && thousands.MatchString(cell):
		return notice.Refuse("mark-unclear", "the point in %s could mark thousands, since other cells have decimal commas; "+
			"remove it", cell)
	case point && t.DecimalComma:
		return notice.Refuse("mark-unclear", "%s has a point, but %s was given", record.Excerpt(cell), optionDecimalComma)
	}
	return nil
}
