package lossfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A file's layout is told from its first lines, within these bounds.
const sampleLines, sampleBytes = 1000, 1 << 18

func (j *job) openText(r *bufio.Reader) (table, error) {
	t := &textTable{job: j, lines: newLineReader(r)}
	if err := t.findLayout(); err != nil {
		return nil, err
	}
	if j.Transpose {
		a, err := t.toArray()
		if err != nil {
			return nil, err
		}
		return j.openArray(a)
	}
	var err error
	if t.description, err = j.describe(len(t.hypotheses), t.names); err != nil {
		return nil, err
	}
	if picked := t.description.Picked; picked != nil {
		all := t.hypotheses
		t.hypotheses = make([]int, len(picked))
		for k, column := range picked {
			t.hypotheses[k] = all[column]
		}
	}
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
		if strings.Count(l.text, ",")+strings.Count(l.text, ";")+strings.Count(l.text, "\t") > maxColumns {
			return nil, errTooWide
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

// findLayout settles the dialect, the header and what each column is for, and queues the sample's data.
func (t *textTable) findLayout() error {
	sample, err := t.sample()
	if err != nil {
		return err
	}
	content := slices.DeleteFunc(slices.Clone(sample), line.isComment)
	if t.dialect, t.width, err = t.findDialect(content); err != nil {
		return err
	}
	rows := make([]row, len(content))
	for i, l := range content {
		rows[i] = row{l, t.read(l.text)}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) == 0 })
	header, data, err := t.findHeader(rows)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return errEmpty
	}
	var names []string
	if header.cells == nil {
		names = t.commentedHeader(sample, data[0])
	} else if names = t.alignNames(header.cells, data[0].cells); names == nil {
		return misfit(header, data[0])
	}
	if t.roles, err = t.findRoles(names, data); err != nil {
		return err
	}
	for column, role := range t.roles {
		if role != hypothesis {
			continue
		}
		if t.hypotheses = append(t.hypotheses, column); names != nil {
			t.names = append(t.names, cleanName(names[column]))
		}
	}
	if len(t.hypotheses) == 0 {
		return errEmpty
	}
	t.queue = slices.DeleteFunc(sample, func(l line) bool {
		return l.number <= header.number || header.cells == nil && l.number < data[0].number
	})
	if header.cells == nil && t.Header == Detect {
		t.unsureLine = data[0].number
	}
	return nil
}

// commentedHeader returns the names in a comment just above the data, where numpy.savetxt puts them, or nil.
func (t *textTable) commentedHeader(sample []line, first row) []string {
	at := slices.Index(sample, first.line) - 1
	if at < 0 || !sample[at].isComment() || t.width == 1 || t.Header == Absent {
		return nil
	}
	if r := t.read(strings.TrimLeft(sample[at].text, "# ")); r.counts[word] == t.width && len(r.cells) == t.width {
		return r.cells
	}
	return nil
}
