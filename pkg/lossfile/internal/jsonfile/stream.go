package jsonfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

const space = " \t\r\n"

// Detect tells JSON from a table whose first line starts with a bracket, or is a title in JSON.
// On a live stream it waits for no more than the first record.
func Detect(r *bufio.Reader, live bool) bool {
	if !startsAsJSON(r) {
		return false
	}
	size := r.Size()
	if live {
		size = r.Buffered()
	}
	start, _ := r.Peek(size) // a read error comes again later
	title, rest, _ := bytes.Cut(bytes.TrimLeft(start, space), []byte{'\n'})
	rest = bytes.TrimLeft(rest, space)
	return len(rest) == 0 || rest[0] == '{' || rest[0] == '[' || bytes.Contains(rest, []byte("\n{")) || check(title) != nil
}

func startsAsJSON(r *bufio.Reader) bool {
	for blanks, n := 0, 1; ; n++ {
		peeked, err := r.Peek(n)
		start := peeked[blanks:]
		if len(start) == 0 {
			return false
		}
		switch first, last := start[0], start[len(start)-1]; {
		case len(start) == 1 && isSpace(first) && err == nil:
			blanks++
		case first != '{' && first != '[':
			return false
		case first == '{' && (err != nil || len(start) > 1 && !isSpace(last)):
			return err != nil || last == '"' || last == '}'
		case first == '[' && (last == '{' || last == '\n' || err != nil):
			err := check(start)
			return err == nil || errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

func isSpace(c byte) bool { return strings.IndexByte(space, c) >= 0 }

// check returns an error unless a text is one JSON value.
func check(text []byte) error {
	s := newStream(bytes.NewReader(text))
	if err := s.SkipValue(); err != nil {
		return err
	}
	if err := s.SkipValue(); !errors.Is(err, io.EOF) {
		return errors.New("more follows")
	}
	return nil
}

// A stream checks the syntax of JSON, and finds where its values end.
type stream struct {
	*jsontext.Decoder
	text     io.Reader
	offset   int64   // bytes that the decoder has read
	accepted int64   // those up to the end of the latest record
	breaks   []int64 // the offsets of the line breaks after that record's start
	passed   int     // line breaks before it
}

func newStream(r io.Reader) *stream {
	s := &stream{text: transform.NewReader(r, new(pythonNumbers))}
	s.Decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return s
}

var errTooLong = notice.Refuse("too-long", "a record is never closed, or is longer than %d MiB", record.MaxBytes>>20)

// Read feeds the decoder, which neither counts lines nor limits a value's size.
func (s *stream) Read(p []byte) (int, error) {
	if s.offset-s.accepted > record.MaxBytes {
		return 0, errTooLong
	}
	n, err := s.text.Read(p)
	for line := range bytes.Lines(p[:n]) {
		if s.offset += int64(len(line)); line[len(line)-1] == '\n' {
			s.breaks = append(s.breaks, s.offset)
		}
	}
	return n, err
}

// lineAt returns the line of an offset. Offsets must not decrease.
func (s *stream) lineAt(offset int64) int {
	for len(s.breaks) > 0 && s.breaks[0] <= offset {
		s.breaks, s.passed = s.breaks[1:], s.passed+1
	}
	return s.passed + 1
}

// An entry is the text of one record, with its place.
type entry struct {
	text         string
	number, line int // the number is 0 outside a list
}

func (e entry) place() string {
	if e.number == 0 {
		return fmt.Sprint("line ", e.line)
	}
	return fmt.Sprintf("record %d (line %d)", e.number, e.line)
}

// value returns the next value, or io.EOF.
func (s *stream) value() (entry, error) {
	text, err := s.ReadValue()
	if err != nil {
		return entry{}, s.explain(err)
	}
	s.accepted = s.InputOffset()
	return entry{text: string(text), line: s.lineAt(s.accepted - int64(len(text)))}, nil
}

func (s *stream) explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !isSyntax:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return notice.Refuse("truncated", "it is cut short in line %d: a quotation or a bracket is never closed",
			s.lineAt(s.offset-1))
	}
	return notice.Refuse("invalid-json", "line %d is not valid JSON: %v", s.lineAt(syntax.ByteOffset), syntax.Err)
}

// records returns a function that gives each value of JSON Lines, or each element of one list, and then io.EOF.
func records(r *bufio.Reader) func() (entry, error) {
	lists := startsListsByLine(r)
	s := newStream(r)
	if lists || s.PeekKind() != '[' {
		return s.value
	}
	return s.recordsAt(".")
}

// keyField holds the key under which an object keeps a record. A record that is no object becomes the field value.
const keyField = "_key"

// recordsAt is records for the list or the object at a path in the only document.
func (s *stream) recordsAt(path string) func() (entry, error) {
	kind, failure := s.enter(path)
	count := 0
	return func() (e entry, err error) {
		var key entry
		if failure != nil {
			return e, failure
		}
		if next := s.PeekKind(); next == ']' || next == '}' {
			return e, s.finish()
		}
		if kind == '{' {
			key, err = s.value()
		}
		if err == nil {
			e, err = s.value()
		}
		if count++; kind == '{' && err == nil {
			members, isObject := strings.CutPrefix(e.text, "{")
			if !isObject {
				members = `"value":` + members + "}"
			}
			e.text = `{"` + keyField + `":` + key.text + "," + members // gjson passes a comma before the end
		}
		e.number = count
		return e, err
	}
}

// enter moves into the list or the object at a path, and returns its kind.
func (s *stream) enter(path string) (jsontext.Kind, error) {
	absent := notice.Refuse("no-such-path", "it has no list or object at %s",
		notice.Option{Go: "Options.Records", Flag: "records"}.Is(path))
	for rest := strings.TrimPrefix(path+".", ".."); ; {
		token, err := s.ReadToken()
		kind := token.Kind()
		if err != nil || kind != '[' && kind != '{' {
			return kind, cmp.Or(s.explain(err), absent)
		} else if rest == "" {
			return kind, nil
		}
		for position, found := 0, false; !found; position++ {
			key := strconv.Itoa(position)
			if next := s.PeekKind(); next == ']' || next == '}' {
				return kind, absent
			} else if kind == '{' {
				token, err = s.ReadToken()
				key = token.String()
			}
			if rest, found = strings.CutPrefix(rest, key+"."); !found && err == nil {
				err, s.accepted = s.SkipValue(), s.InputOffset()
			}
			if err != nil {
				return kind, s.explain(err)
			}
		}
	}
}

// finish checks the rest of the document, and returns io.EOF if nothing follows it.
func (s *stream) finish() error {
	for s.StackDepth() > 0 {
		if _, err := s.ReadToken(); err != nil {
			return s.explain(err)
		}
		s.accepted = s.InputOffset()
	}
	e, err := s.value()
	if err == nil {
		err = notice.Refuse("invalid-json", "line %d: more follows the end of the JSON document; "+
			"write one document, or one record to a line", e.line)
	}
	return err
}

// startsListsByLine reports whether the first line is a whole list, and the next starts another.
func startsListsByLine(r *bufio.Reader) bool {
	for n := 1; ; n++ {
		peeked, err := r.Peek(n)
		start := bytes.TrimLeft(peeked, space)
		switch {
		case err != nil, len(start) > 0 && (start[0] != '[' || start[len(start)-1] == '{'):
			return false
		case len(start) > 1 && !isSpace(start[len(start)-1]) && bytes.IndexByte(start, '\n') >= 0:
			return start[len(start)-1] == '[' && check(start[:len(start)-1]) == nil
		}
	}
}

// pythonNumbers puts quotes around NaN and Infinity, which Python's json module writes and no library here accepts.
type pythonNumbers struct{ quoted, escaped bool }

func (p *pythonNumbers) Reset() { *p = pythonNumbers{} }

func (p *pythonNumbers) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const longest = len(`"-Infinity"`)
	for ; read < len(src); read, written = read+1, written+1 {
		if written+longest > len(dst) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		switch dst[written] = c; {
		case p.escaped:
			p.escaped = false
		case c == '"':
			p.quoted = !p.quoted
		case p.quoted:
			p.escaped = c == '\\'
		case c == 'N' || c == 'I' || c == '-':
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if rest := src[read:]; bytes.HasPrefix(rest, []byte(word)) {
					read, written = read+len(word)-1, written+copy(dst[written:], `"`+word+`"`)-1
					break
				} else if !atEOF && len(rest) < len(word) && strings.HasPrefix(word, string(rest)) {
					return written, read, transform.ErrShortSrc
				}
			}
		}
	}
	return written, read, nil
}
