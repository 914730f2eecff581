package lossfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/host"
)

// A jsonTable reads JSON Lines, or a JSON list, one record at a time. The first record's fields are its columns.
// A record is an object, or else a number or a list of numbers.
type jsonTable struct {
	*job
	plan
	records *recordReader
	pending []byte // the first record, until it is returned

	root      *field
	leaves    []*field // one for each column
	nameBytes int
	length    int // of each record, if they are lists

	rows    batch
	clipped int
}

// A field is a place in the first record.
type field struct {
	parent   *field
	children map[string]*field
	wanted   bool   // it is read, or holds a field that is
	value    []byte // in the present record
}

// maxDepth is how far dots reach into a record.
const maxDepth = 32

// hasJSONTitle reports whether a file is a table of text under one line of JSON, such as a run's settings.
func (j *job) hasJSONTitle(r *bufio.Reader) bool {
	size := r.Size()
	if j.live { // a first record must not wait for the second
		size = r.Buffered()
	}
	start, _ := r.Peek(size) // a read error comes again later
	title, rest, _ := bytes.Cut(bytes.TrimLeft(start, jsonSpace), []byte{'\n'})
	rest = bytes.TrimLeft(rest, jsonSpace)
	return len(rest) > 0 && rest[0] != '{' && rest[0] != '[' && !bytes.Contains(rest, []byte("\n{")) && json.Valid(title)
}

func (j *job) openJSON(r io.Reader) (table, error) {
	t := &jsonTable{job: j, records: newRecordReader(r), root: new(field)}
	first, err := t.records.next()
	switch {
	case errors.Is(err, io.EOF):
		return nil, errEmpty
	case err != nil:
		return nil, err
	case j.Header != Detect || j.Index != Detect:
		return nil, errors.New("JSON has no header or first column; name the field of the losses with Options.Loss, " +
			"and that of the labels with Options.Label")
	}
	objects := first[0] == '{'
	t.pending, t.schema = first, schema{named: objects, fields: objects}
	if err := t.addFields(t.root, "", first, 0); err != nil {
		return nil, err
	}
	t.length = len(t.root.children)
	if objects && j.weights == nil {
		if err := t.checkChoice(); err != nil {
			return nil, err
		}
	}
	named, err := j.findNamed(t.schema)
	if err != nil {
		return nil, err
	}
	if t.plan, err = j.makePlan(t.schema, named); err != nil {
		return nil, err
	}
	for _, column := range slices.Concat(t.losses, t.tagged) {
		for f := t.leaves[column]; f != nil; f = f.parent {
			f.wanted = true
		}
	}
	t.rows = batch{values: make([]float64, t.m), labels: make([]string, len(t.tags))}
	return t, nil
}

// addFields adds a column for each number, text, truth value or null in a value of the first record.
func (t *jsonTable) addFields(f *field, name string, value []byte, depth int) error {
	if t.nameBytes += len(name); len(t.leaves) >= maxColumns || t.nameBytes > maxLine {
		return errors.New("its first record has too many fields; write one record for each example")
	}
	if !isContainer(value) || depth == maxDepth {
		f.value = value
		t.leaves, t.columns = append(t.leaves, f), append(t.columns, t.columnOf(cleanName(name), value, depth))
		return nil
	}
	if f.children = map[string]*field{}; depth > 0 {
		name += "."
	}
	for key, member := range members(value) {
		child := &field{parent: f}
		f.children[string(key)] = child
		if err := t.addFields(child, name+string(key), member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (t *jsonTable) columnOf(name string, value []byte, depth int) column {
	c := column{role: unread, text: value[0] == '"', nested: depth > 1}
	if t.fields {
		c.name = name
	}
	switch {
	case !c.nested && (idName.MatchString(c.name) || c.name == "index"),
		c.text && (t.weights != nil || depth == 1 && len(t.columns) == 0 && !isNumber(string(unquote(value)))):
		c.role = label
	case !t.fields, isNumber(string(value)):
		c.role = hypothesis
	}
	return c
}

// checkChoice refuses to choose among a record's fields: a log's numbers are ids and timings as well as scores.
func (t *jsonTable) checkChoice() error {
	switch {
	case t.Transpose:
		return errors.New("each JSON record is one example, so Options.Transpose does not apply")
	case t.Loss == "" && len(t.Columns) == 0:
		return fmt.Errorf("it holds JSON records, so name the field of the losses with Options.Loss; %s", t.candidates())
	case t.Loss != "" && !slices.Contains(t.names(), cleanName(t.Loss)):
		return fmt.Errorf("%s has no number in a field %q for Options.Loss; %s", t.records.place(), t.Loss, t.candidates())
	}
	return nil
}

// listed matches the name of a field that lies in a list, or in an object with numbered keys.
var listed = regexp.MustCompile(`\.\d+(\.|$)`)

// candidates lists the first record's numbers: first those in the range, and first those near the top.
func (t *jsonTable) candidates() string {
	var names []string
	rank := map[string]int{}
	for at, c := range t.columns {
		if x, _ := parseNumber(string(t.leaves[at].value)); c.role == hypothesis {
			if names, rank[c.name] = append(names, c.name), strings.Count(c.name, "."); !t.scale.holds(x) {
				rank[c.name] += maxDepth
			}
		}
	}
	if names == nil {
		return fmt.Sprintf("no field holds a number, true or false (the fields are %s)", list(t.names()))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })
	text := "these could serve: " + list(names)
	if len(names) > 2 && 2*len(slices.DeleteFunc(slices.Clone(names), listed.MatchString)) < len(names) {
		text += `; if this one record holds all the examples, write one record for each (pandas: orient="records")`
	}
	return text
}

func (t *jsonTable) next() (batch, error) {
	for {
		record, err := t.pending, error(nil)
		if t.pending = nil; record == nil {
			record, err = t.records.next()
		}
		if errors.Is(err, io.EOF) {
			t.warnClipped(t.clipped)
		}
		if err != nil {
			return batch{}, err
		}
		switch skip, err := t.parse(record); {
		case err != nil:
			return batch{}, fmt.Errorf("%s: %w", t.records.place(), err)
		case !skip:
			return t.rows, host.Interrupted()
		}
	}
}

// parse fills the row, unless SkipRows leaves the record out.
func (t *jsonTable) parse(record []byte) (skip bool, err error) {
	for _, columns := range [][]int{t.losses, t.tagged} {
		for _, column := range columns {
			t.leaves[column].value = nil
		}
	}
	t.root.value = nil
	length, err := t.root.fill(record)
	if err != nil {
		return false, err
	}
	if !t.fields && length != t.length {
		return false, fmt.Errorf("it has %d value(s) where the first has %d; every row needs the same cells", length, t.length)
	}
	for k, column := range t.tagged {
		if t.rows.labels[k] = ""; !isMissing(t.leaves[column].value) {
			t.rows.labels[k] = cleanLabel(cellOf(t.leaves[column].value))
		}
	}
	if label, skip := t.skips(t.rows.labels...); skip && !t.Transpose {
		t.skipped[label]++
		return true, nil
	}
	for k, column := range t.losses {
		if t.rows.values[k], err = t.loss(t.leaves[column].value); err != nil {
			return false, fmt.Errorf("%s: %w", t.place(column), err)
		}
	}
	if !t.Transpose {
		clipped, _ := t.scale.toUnit(t.rows.values) // loss has checked them
		if t.live && clipped > 0 && t.clipped == 0 {
			t.warn("Options.Clip moves losses onto an end of the range, first in %s", t.records.place())
		}
		t.clipped += clipped
	}
	return false, nil
}

// fill finds the wanted fields in a value, and returns the number of its members.
func (f *field) fill(value []byte) (length int, err error) {
	if f.value = value; f.children == nil || !isContainer(value) {
		return 0, nil
	}
	for key, member := range members(value) {
		length++
		child := f.children[string(key)]
		if child == nil || !child.wanted {
			continue
		}
		if child.children == nil && child.value != nil && !bytes.Equal(child.value, member) {
			return 0, fmt.Errorf("the field %q comes twice, with two values", excerpt(string(key)))
		}
		if _, err := child.fill(member); err != nil {
			return 0, err
		}
	}
	return length, nil
}

func isMissing(value []byte) bool { return value == nil || string(value) == "null" }

// cellOf returns a string's text, and any other value as it is written.
func cellOf(value []byte) string {
	if value[0] == '"' {
		return string(unquote(value))
	}
	return string(value)
}

// loss reads a number, true or false, in quotes or not, and checks it against the range.
func (t *jsonTable) loss(value []byte) (float64, error) {
	if isMissing(value) {
		return 0, errors.New("it is missing or null; every record needs a number there")
	}
	cell := strings.TrimSpace(cellOf(value))
	x, ok := parseNumber(cell)
	switch {
	case !ok || strings.Contains(cell, ","):
		return 0, fmt.Errorf("%s is not a number", excerpt(cleanName(string(value))))
	case !t.scale.takes(x):
		return 0, t.scale.refusal(x)
	}
	return x, nil
}
