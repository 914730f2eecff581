package lossfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A file's layout is told from its first lines, within these bounds.
const sampleLines, sampleBytes = 1000, 1 << 18

// openText takes the file's size in bytes, or 0 if that is unknown.
func (j *job) openText(r *bufio.Reader, size int64) (table, error) {
	t := &textTable{job: j, lines: newLineReader(r)}
	if err := t.findLayout(); err != nil {
		return nil, err
	}
	sampled := 0
	for _, l := range t.queue {
		sampled += len(l.text) + 1
	}
	t.expectedRows = int(min(1.03*float64(size)*float64(len(t.queue))/float64(sampled), float64(size)/float64(t.m)))
	return t, nil
}

// sample reads the first lines, comments included. From a pipe it stops at the first sure row of losses.
func (t *textTable) sample() ([]line, error) {
	var sample []line
	withNumbers, size := 0, 0
	for withNumbers < 3 || len(sample) < sampleLines && size < sampleBytes && !t.live {
		l, err := t.lines.next()
		if errors.Is(err, io.EOF) {
			t.live = false
			break
		}
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(l.text, "sep=") && len(sample) == 0 { // a hint for Excel
			continue
		}
		sample = append(sample, l)
		if size += len(l.text); withNumbers == 0 && (len(sample) > 10*sampleLines || size > 2*maxLine) {
			return nil, fmt.Errorf("its first %d lines hold no numbers", l.number)
		}
		if l.isComment() || withNumbers >= 3 {
			continue
		}
		if t.namedAt > 0 { // every later line is a row
			if withNumbers++; t.live {
				break
			}
			continue
		}
		count := 0
		for _, separator := range separators {
			count += strings.Count(l.text, string(separator))
		}
		if count > maxColumns {
			return nil, errTooWide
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
		unsure := could && (outside || r.cells[0] == "") || r.dialect == spaces && r.counts[word] > 0 || t.Header == Present
		if t.live && (withNumbers > 1 || !unsure) {
			break
		}
	}
	return sample, nil
}

// dialectOfName returns the dialect in which one of a line's several cells is the name in Loss.
// That line is the header, however little the rows' texts look like a table.
// Spaces do not count, since a title may use the name as a word.
func (j *job) dialectOfName(text string) (d dialect, found bool) {
	if kindOf(cleanName(j.Loss)) != word || j.Transpose || j.Header == Absent {
		return d, false
	}
	for _, d := range dialects {
		if cells := d.split(nil, text); d != spaces && len(cells) > 1 && slices.ContainsFunc(cells, j.isLossName) {
			return d, true
		}
	}
	return d, false
}

func (j *job) isLossName(cell string) bool { return cleanName(cell) == cleanName(j.Loss) }

// findLayout settles the dialect, the header and what each column is for, and queues the sample's data.
func (t *textTable) findLayout() error {
	sample, err := t.sample()
	if err != nil {
		return err
	}
	if at := jsonBelowTitle(sample); at > 0 {
		return fmt.Errorf("JSON starts in line %d; remove the lines above it, since JSON has no titles or comments", at)
	}
	header, data, err := t.splitSample(slices.DeleteFunc(slices.Clone(sample), line.isComment))
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return errEmpty
	}
	var names []string
	switch {
	case header.cells == nil:
		names = t.commentedHeader(sample, data[0])
	case t.namedAt > 0 && len(header.cells) == t.width:
		names = header.cells
	default:
		if names = t.alignNames(header.cells, data[0].cells); names == nil {
			return misfit(header, data[0])
		}
	}
	s := schema{columns: make([]column, t.width), named: names != nil}
	for at, name := range names {
		s.columns[at].name = cleanName(name)
	}
	named, err := t.findNamed(s)
	if err != nil {
		return err
	}
	if err := t.findRoles(s, named, data); err != nil {
		return err
	}
	if t.plan, err = t.makePlan(s, named); err != nil {
		return err
	}
	t.withCommas = t.scale.large() && slices.ContainsFunc(t.losses, func(column int) bool {
		return slices.ContainsFunc(cellsOf(data, column), func(cell string) bool { return strings.Contains(cell, ",") })
	})
	start := header.number + 1
	if header.cells == nil {
		start = data[0].number
	}
	for _, l := range sample {
		if l.number >= start {
			t.queue = append(t.queue, l)
			continue
		}
		if l.number != header.number {
			t.titles = append(t.titles, l.text)
		}
		if header.cells == nil && l.isComment() && !strings.HasPrefix(l.text, "# ") && t.fitsAsRow(t.split(nil, l.text)) {
			t.warn("line %d starts with #, so it is skipped as a comment; if it is a row, put a header above it", l.number)
		}
	}
	if header.cells == nil && t.Header == Detect {
		t.unsureLine = data[0].number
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
func (t *textTable) splitSample(lines []line) (header row, data []row, err error) {
	if t.namedAt == 0 {
		if t.dialect, t.width, err = t.findDialect(lines); err != nil {
			return row{}, nil, err
		}
	}
	var rows []row
	for _, l := range lines {
		if r := (row{l, t.read(l.text)}); len(r.cells) > 0 {
			rows = append(rows, r)
		}
	}
	if t.namedAt == 0 {
		return t.findHeader(rows)
	}
	at := slices.IndexFunc(rows, func(r row) bool { return r.number == t.namedAt })
	header, data = rows[at], rows[at+1:]
	loss := slices.IndexFunc(header.cells, t.isLossName)
	for _, above := range rows[:at] {
		if len(above.cells) == len(header.cells) && isNumber(above.cells[loss]) {
			return row{}, nil, fmt.Errorf("line %d looks like a row, but stands above the header in line %d; "+
				"move it below, or start a title with #", above.number, header.number)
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
func (t *textTable) commentedHeader(sample []line, first row) []string {
	at := slices.Index(sample, first.line) - 1
	if at < 0 || !sample[at].isComment() || t.width == 1 || t.Header == Absent {
		return nil
	}
	r := t.read(strings.TrimLeft(sample[at].text, "# "))
	if len(r.cells) == t.width && (r.counts[word] == t.width || t.weights != nil && t.weights.areLabels(r.cells)) {
		return r.cells
	}
	return nil
}
