package lossfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

// A log is mostly long texts that no bound needs, and encoding/json would take them a byte at a time.
// So this file only finds where values end, which is quick. encoding/json checks the syntax of each record,
// with its strings left empty, and decodes the strings that are used.

const jsonSpace = " \t\r\n"

// startsAsJSON tells JSON from a line of text that starts with a bracket. It waits for no more than it needs.
func startsAsJSON(r *bufio.Reader) bool {
	for blanks, n := 0, 1; ; n++ {
		peeked, err := r.Peek(n)
		start := peeked[blanks:]
		switch {
		case len(start) == 1 && isJSONSpace(start[0]):
			blanks++
		case len(start) == 0 || start[0] != '{' && start[0] != '[':
			return false
		case start[0] == '{' && (err != nil || len(start) > 1 && !isJSONSpace(start[len(start)-1])):
			return err != nil || start[len(start)-1] == '"' || start[len(start)-1] == '}'
		case start[0] == '[' && start[len(start)-1] == '{', start[0] == '[' && (err != nil || start[len(start)-1] == '\n'):
			return couldBeJSON(start)
		}
	}
}

// couldBeJSON reports whether the start of a file is one JSON value, or the start of one.
func couldBeJSON(start []byte) bool {
	text := pythonNumbers.Replace(string(start))
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) || json.Valid([]byte(text))
}

// pythonNumbers replaces what Python's json module writes, and JSON lacks.
var pythonNumbers = strings.NewReplacer("NaN", "null", "-Infinity", "null", "Infinity", "null")

func isJSONSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// A skimmer finds the end of the value that starts a text. It can go on when more of the text has arrived.
type skimmer struct {
	at, depth int
	quoted    bool
	outline   []byte // if not nil, it receives the value with every string empty
}

// skim reports whether the value ends at s.at.
func (s *skimmer) skim(text []byte) bool {
	for s.at < len(text) {
		if s.quoted && !s.skimString(text) {
			return false
		}
		from, done := s.at, s.at > 0 && s.depth == 0 && text[0] == '"'
		for !done && !s.quoted && s.at < len(text) {
			switch c := text[s.at]; {
			case s.depth == 0 && s.at > 0 && (c == ',' || c == ']' || c == '}' || isJSONSpace(c)): // after a number or a word
				done = true
				continue
			case c == '"':
				s.quoted = true
			case c == '{' || c == '[':
				s.depth++
			case c == '}' || c == ']':
				s.depth--
				done = s.depth <= 0
			}
			s.at++
		}
		if s.outline != nil {
			s.outline = append(s.outline, text[from:s.at]...)
		}
		if done {
			return true
		}
	}
	return false
}

// skimString moves past the first quote that has an even number of backslashes before it.
func (s *skimmer) skimString(text []byte) bool {
	for {
		quote := bytes.IndexByte(text[s.at:], '"')
		if quote < 0 {
			s.at = len(text)
			return false
		}
		s.at += quote + 1
		backslashes := 0
		for text[s.at-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			if s.quoted = false; s.outline != nil {
				s.outline = append(s.outline, '"')
			}
			return true
		}
	}
}

// cutValue splits a checked text after its first value, and removes the comma or colon that follows.
func cutValue(text []byte) (value, rest []byte) {
	var s skimmer
	s.skim(text)
	value, rest = text[:s.at], text[s.at:]
	for len(rest) > 0 && (rest[0] == ',' || rest[0] == ':' || isJSONSpace(rest[0])) {
		rest = rest[1:]
	}
	return value, rest
}

func isContainer(value []byte) bool { return value[0] == '{' || value[0] == '[' }

// members yields the keys and values of a checked object, or the positions from 0 and the values of a checked list.
func members(container []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key, value, digits []byte
		rest := bytes.TrimLeft(container[1:len(container)-1], jsonSpace)
		for position := int64(0); len(rest) > 0; position++ {
			if container[0] == '[' {
				digits = strconv.AppendInt(digits[:0], position, 10)
				key = digits
			} else {
				key, rest = cutValue(rest)
				key = unquote(key)
			}
			if value, rest = cutValue(rest); !yield(key, value) {
				return
			}
		}
	}
}

// unquote returns the text of a JSON string. One with a faulty escape stays as it is written.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') >= 0 {
		var text string
		if json.Unmarshal(quoted, &text) == nil {
			return []byte(text)
		}
	}
	return quoted[1 : len(quoted)-1]
}

// A recordReader yields the values of JSON Lines, or the elements of one JSON list.
type recordReader struct {
	scanner *bufio.Scanner
	skimmer skimmer
	state   listState
	byLine  bool // the first record took one line, so one that runs on is damaged
	count   int  // of records so far
	breaks  int  // line breaks so far
	line    int  // where the latest record starts
}

// A listState says what may come next between records.
type listState int

const (
	atStart listState = iota
	noList
	afterBracket
	afterRecord
	afterComma
	afterList
)

func newRecordReader(r io.Reader) *recordReader {
	records := &recordReader{scanner: bufio.NewScanner(r), skimmer: skimmer{outline: []byte{}}}
	records.scanner.Buffer(make([]byte, 4*bufferBytes), maxLine)
	records.scanner.Split(records.split)
	return records
}

// place names the latest record.
func (r *recordReader) place() string {
	if r.state == noList {
		return fmt.Sprint("line ", r.line)
	}
	return fmt.Sprintf("record %d (line %d)", r.count, r.line)
}

// next returns a checked record, which the next call overwrites, or io.EOF.
func (r *recordReader) next() ([]byte, error) {
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s is never closed, or is longer than %d MiB", r.place(), maxLine>>20)
	case err != nil:
		return nil, err
	case !more:
		return nil, io.EOF
	}
	if outline := r.skimmer.outline; !json.Valid(outline) {
		if err := json.Unmarshal([]byte(pythonNumbers.Replace(string(outline))), new(json.RawMessage)); err != nil {
			return nil, fmt.Errorf("%s is not valid JSON: %w", r.place(), err)
		}
	}
	return r.scanner.Bytes(), nil
}

func (r *recordReader) split(data []byte, atEOF bool) (advance int, record []byte, err error) {
	s := &r.skimmer
	if s.at == 0 {
		if advance, err = r.skipToRecord(data, atEOF); err != nil || advance == len(data) {
			return advance, nil, err
		}
		r.count, r.line, s.outline = r.count+1, r.breaks+1, s.outline[:0]
	}
	data, from := data[advance:], s.at
	done := s.skim(data) || atEOF && s.depth == 0 && !s.quoted
	r.breaks += bytes.Count(data[from:s.at], []byte{'\n'})
	if !done && atEOF || r.byLine && r.breaks >= r.line {
		return 0, nil, fmt.Errorf("%s is cut short: a quotation or a bracket is never closed", r.place())
	}
	if !done {
		return advance, nil, nil
	}
	record, *s = data[:s.at], skimmer{outline: s.outline}
	if r.state != noList {
		r.state = afterRecord
	} else if r.count == 1 {
		r.byLine = r.breaks < r.line
	}
	return advance + len(record), record, nil
}

// skipToRecord passes white space, and the brackets and commas of a list.
func (r *recordReader) skipToRecord(data []byte, atEOF bool) (int, error) {
	for at, c := range data {
		switch {
		case c == '\n':
			r.breaks++
		case isJSONSpace(c):
		case r.state == atStart && c == '[':
			r.state = afterBracket
		case r.state == atStart:
			r.state = noList
			return at, nil
		case c == ']' && (r.state == afterBracket || r.state == afterRecord):
			r.state = afterList
		case c == ',' && r.state == afterRecord:
			r.state = afterComma
		case r.state == afterList:
			return 0, fmt.Errorf("line %d: more follows the end of the JSON list; write one list, or one object to a line",
				r.breaks+1)
		case r.state == afterRecord:
			return 0, fmt.Errorf("line %d is not valid JSON: a comma must follow record %d", r.breaks+1, r.count)
		default:
			return at, nil
		}
	}
	if atEOF && r.state != noList && r.state != afterList {
		return 0, errors.New("the JSON list is never closed, so the file is cut short")
	}
	return len(data), nil
}
