package delimited

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// sample reads the first lines, comments included. From a pipe it stops at the first sure row.
func (t *table) sample() ([]line, error) {
	var sample []line
	withNumbers, size := 0, 0
	for withNumbers < 3 || len(sample) < record.SampleSize && size < record.SampleBytes && !t.Live {
		l, err := t.lines.next()
		if errors.Is(err, io.EOF) {
			t.Live = false
			break
		}
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(l.text, "sep=") && len(sample) == 0 { // a hint for Excel
			continue
		}
		sample = append(sample, l)
		if size += len(l.text); withNumbers == 0 && (len(sample) > 10*record.SampleSize || size > 2*record.MaxBytes) {
			return nil, notice.Refuse("empty", "its first %d lines hold no numbers", l.number)
		}
		if l.isComment() || withNumbers >= 3 {
			continue
		}
		if t.namedAt > 0 { // every later line is a row
			if withNumbers++; t.Live {
				break
			}
			continue
		}
		count := 0
		for _, separator := range separators {
			count += strings.Count(l.text, string(separator))
		}
		if count > record.MaxFields {
			return nil, record.ErrTooWide
		}
		if d, found := t.dialectOfName(l.text); found {
			t.namedAt, t.dialect, withNumbers = l.number, d, 0
			continue
		}
		r := t.bestReading(l.text)
		if r.values() == 0 && withNumbers == 0 {
			continue
		}
		withNumbers++
		could, outside := t.numericNames(r)
		unsure := could && (outside || r.cells[0] == "") || r.dialect == spaces && r.counts[record.Word] > 0 || t.Header
		headed := t.Header && len(sample) > 1 && len(r.split(nil, sample[len(sample)-2].text)) == len(r.cells) &&
			!sample[len(sample)-2].isComment()
		if t.Live && (withNumbers > 1 || headed || !unsure) {
			break
		}
	}
	return sample, nil
}

// dialectOfName returns the dialect in which one of a line's several cells is Hints.Name.
// That line is the header, however little the rows' texts look like a table.
// Spaces do not count, since a title may use the name as a word.
func (t *table) dialectOfName(text string) (d dialect, found bool) {
	if record.KindOf(t.Name) != record.Word || t.NoHeader {
		return d, false
	}
	for _, d := range dialects {
		if cells := d.split(nil, text); d != spaces && len(cells) > 1 && slices.ContainsFunc(cells, t.isName) {
			return d, true
		}
	}
	return d, false
}

func (t *table) isName(cell string) bool { return strings.EqualFold(record.CleanName(cell), t.Name) }

// findLayout settles the dialect and the header, and queues the sample's data.
func (t *table) findLayout() error {
	sample, err := t.sample()
	if err != nil {
		return err
	}
	if at := jsonBelowTitle(sample); at > 0 {
		return notice.Refuse("json-below-title", "JSON starts in line %d; remove the lines above it, "+
			"since JSON has no titles or comments", at)
	}
	header, data, err := t.splitSample(slices.DeleteFunc(slices.Clone(sample), line.isComment))
	if err != nil || len(data) == 0 {
		return cmp.Or(err, record.ErrEmpty)
	}
	names, start := header.cells, header.number+1
	switch {
	case names == nil:
		names, start = t.commentedHeader(sample, data[0]), data[0].number
	case t.namedAt == 0 || len(names) != t.width:
		if names = t.alignNames(names, data[0].cells); names == nil {
			return misfit(header, data[0])
		}
	}
	t.data, t.Source = data, record.Source{Fields: make([]record.Field, t.width), Named: names != nil,
		Guessed: header.cells == nil && !t.NoHeader}
	for at, name := range names {
		t.Fields[at].Name = record.CleanName(name)
	}
	for _, l := range sample {
		isRow := header.cells == nil && l.isComment() && !strings.HasPrefix(l.text, "# ") && t.fitsAsRow(t.split(nil, l.text))
		switch {
		case l.number >= start, isRow && t.NoHeader:
			t.queue = append(t.queue, l)
		case isRow:
			return notice.Refuse("comment-or-row", "line %d could be a comment or a row; put a space after the # of a comment, "+
				"or read it as a row with %s", l.number, optionNoHeader)
		case l.number != header.number:
			t.Titles = append(t.Titles, l.text)
		}
	}
	return nil
}

var startsRecord = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("[^"]*"\s*:.*\}[,\]]?\s*)?$`)

// jsonBelowTitle returns the line in which two or more JSON records start, or 0. Split at its spaces, JSON could pass
// for a table.
func jsonBelowTitle(sample []line) int {
	for i := 1; i < min(len(sample), 20); i++ {
		before := sample[i-1]
		if startsRecord.MatchString(sample[i].text) &&
			(strings.TrimSpace(before.text) == "[" || startsRecord.MatchString(before.text)) {
			return before.number
		}
	}
	return 0
}

// splitSample settles the dialect and the width, and returns the header, which may have no cells, and the data.
func (t *table) splitSample(lines []line) (header row, data []row, err error) {
	if t.namedAt == 0 {
		t.dialect, t.width, err = t.findDialect(lines)
		at := slices.IndexFunc(lines, func(l line) bool { return t.Name != "" && t.isName(strings.Trim(l.text, `" `)) })
		if at >= 0 && !t.NoHeader && record.KindOf(t.Name) == record.Word && (t.width == 1 || errors.Is(err, record.ErrEmpty)) {
			t.dialect, t.namedAt = oneColumn, lines[at].number
		} else if err != nil {
			return row{}, nil, err
		}
	}
	var rows []row
	for _, l := range lines {
		if r := (row{l, t.read(t.dialect, l.text)}); len(r.cells) > 0 {
			rows = append(rows, r)
		}
	}
	if t.namedAt == 0 {
		return t.findHeader(rows)
	}
	at := slices.IndexFunc(rows, func(r row) bool { return r.number == t.namedAt })
	header, data = rows[at], rows[at+1:]
	named := slices.IndexFunc(header.cells, t.isName)
	for _, above := range rows[:at] {
		if len(above.cells) == len(header.cells) && record.KindOf(above.cells[named]) == record.Number {
			return row{}, nil, notice.Refuse("row-above-header", "line %d looks like a row, but stands above the header "+
				"in line %d; move it below, or start a title with #", above.number, header.number)
		}
	}
	longer := 0 // R leaves out the name of the first column
	for _, r := range data {
		if len(trimEmpty(r.cells)) == len(header.cells)+1 {
			longer++
		}
	}
	if t.width = len(header.cells); 2*longer > len(data) {
		t.width++
	}
	return header, data, nil
}

// commentedHeader returns the names in a comment just above the data, where numpy.savetxt puts them, or nil.
func (t *table) commentedHeader(sample []line, first row) []string {
	at := slices.Index(sample, first.line) - 1
	if at < 0 || !sample[at].isComment() || t.width == 1 || t.NoHeader {
		return nil
	}
	r := t.read(t.dialect, strings.TrimLeft(sample[at].text, "# "))
	if len(r.cells) == t.width && r.counts[record.Word] == t.width {
		return r.cells
	}
	return nil
}
