package jsonfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

const space = " \t\r\n"

var newline = []byte("\n")

// peek returns the start of a stream, without leading space. It waits for more bytes only until there are enough.
func peek(r *bufio.Reader, enough func(start string) bool) string {
	for n := 1; ; n = r.Buffered() + 1 {
		_, err := r.Peek(n) // a read error comes again later
		buffered, _ := r.Peek(r.Buffered())
		if start := strings.TrimLeft(string(buffered), space); err != nil || enough(start) {
			return start
		}
	}
}

// opening matches the start of an object, or a list's first line up to any object in it.
var opening = regexp.MustCompile(`^(\{\s*(["}]|$)|\[[^{\n]*\{?)`)

// Detect tells JSON from a table whose first line starts with a bracket, or is a title in JSON.
// On a live stream it waits for no more than the first record.
func Detect(r *bufio.Reader, live bool) bool {
	start := peek(r, func(start string) bool {
		return start != "" && !opening.MatchString(start) || live && strings.ContainsAny(start, "}\r\n")
	})
	if err := check(opening.FindString(start)); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return false
	}
	title, rest, _ := strings.Cut(start, "\n")
	rest = strings.TrimLeft(rest, space)
	return rest == "" || rest[0] == '{' || rest[0] == '[' || strings.Contains(rest, "\n{") || check(title) != nil
}

// check returns an error unless a text is one JSON value.
func check(text string) error {
	s := newStream(strings.NewReader(text))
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
	text   io.Reader
	breaks int // the line breaks that the decoder has read
}

func newStream(r io.Reader) *stream {
	s := &stream{text: transform.NewReader(r, new(pythonNumbers))}
	s.Decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return s
}

var errTooLong = notice.Refuse("too-long", "a record is never closed, or is longer than %d MiB", record.MaxBytes>>20)

// Read feeds the decoder, which neither counts lines nor limits a value's size.
func (s *stream) Read(p []byte) (int, error) {
	if len(s.UnreadBuffer()) > record.MaxBytes {
		return 0, errTooLong
	}
	n, err := s.text.Read(p)
	s.breaks += bytes.Count(p[:n], newline)
	return n, err
}

// lineAt returns the line of an offset that the decoder has read, but not passed.
func (s *stream) lineAt(offset int64) int {
	unread := s.UnreadBuffer()
	passed := min(max(0, int(offset-s.InputOffset())), len(unread))
	return 1 + s.breaks - bytes.Count(unread[passed:], newline)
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
	return entry{text: string(text), line: s.lineAt(s.InputOffset()) - bytes.Count(text, newline)}, nil
}

func (s *stream) explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !isSyntax:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return notice.Refuse("truncated", "it is cut short in line %d: a quotation or a bracket is never closed",
			s.lineAt(s.InputOffset()+int64(len(s.UnreadBuffer()))-1))
	}
	return notice.Refuse("invalid-json", "line %d is not valid JSON: %v", s.lineAt(syntax.ByteOffset), syntax.Err)
}

// records returns a function that gives each value of JSON Lines, or each element of one list, and then io.EOF.
func records(r *bufio.Reader) func() (entry, error) {
	start := peek(r, func(start string) bool {
		return strings.Contains(start, "{") || strings.Contains(strings.TrimSpace(start), "\n")
	})
	first, rest, _ := strings.Cut(start, "\n")
	listsByLine := !strings.Contains(first, "{") && strings.HasPrefix(strings.TrimSpace(rest), "[") && check(first) == nil
	if listsByLine || !strings.HasPrefix(first, "[") {
		return newStream(r).value
	}
	return newStream(r).recordsAt(".")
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
	for deepest := strings.Count(path, ".") + 2; ; {
		token, err := s.ReadToken()
		if err != nil || s.StackDepth() == 0 {
			return 0, cmp.Or(s.explain(err), notice.Refuse("no-such-path", "it has no list or object at %s",
				notice.Option{Go: "Options.Records", Flag: "records"}.Is(path)))
		}
		if kind := token.Kind(); (kind == '[' || kind == '{') && s.StackDepth() <= deepest {
			if path == "." || path == strings.Join(slices.Collect(s.StackPointer().Tokens()), ".") {
				return kind, nil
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
	}
	e, err := s.value()
	if err == nil {
		err = notice.Refuse("invalid-json", "line %d: more follows the end of the JSON document; "+
			"write one document, or one record to a line", e.line)
	}
	return err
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
