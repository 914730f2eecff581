// Package capture takes over the process's standard output and error.
package capture

import (
	"bytes"
	"crypto/rand"
	"log"
	"os"
	"sync"
	"time"
	"unicode/utf8"
)

// pace is the least time between two deliveries. It joins a loop's many small
// writes, and holds back a flood, either of which would swamp a browser.
const pace = 20 * time.Millisecond

// A Capture passes on what is written to os.Stdout and os.Stderr.
type Capture struct {
	streams  []*stream
	flushing sync.Mutex
}

type stream struct {
	name     string
	variable **os.File
	original *os.File
	writer   *os.File
	marker   []byte // Flush writes it, and waits for it to come through
	hurry    chan struct{}
	flushed  chan struct{}
}

// Start begins to pass text to deliver, with "stdout" or "stderr" as its stream.
func Start(deliver func(stream, text string)) (*Capture, error) {
	c := &Capture{}
	for _, s := range []*stream{{name: "stdout", variable: &os.Stdout}, {name: "stderr", variable: &os.Stderr}} {
		reader, writer, err := os.Pipe()
		if err != nil {
			c.Stop()
			return nil, err
		}
		s.original, s.writer, s.marker = *s.variable, writer, []byte("\x00"+rand.Text())
		s.hurry, s.flushed = make(chan struct{}, 1), make(chan struct{}, 1)
		*s.variable = writer
		c.streams = append(c.streams, s)
		go s.read(reader, deliver)
	}
	log.SetOutput(os.Stderr)
	return c, nil
}

// Flush returns once all that was written so far has been delivered.
func (c *Capture) Flush() {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	for _, s := range c.streams {
		if _, err := s.writer.Write(s.marker); err == nil {
			s.hurry <- struct{}{}
			<-s.flushed
			select {
			case <-s.hurry:
			default:
			}
		}
	}
}

// Stop delivers the rest, and gives the streams back.
func (c *Capture) Stop() {
	c.Flush()
	for _, s := range c.streams {
		*s.variable = s.original
		_ = s.writer.Close() // a cell may have closed it
	}
	log.SetOutput(os.Stderr)
}

func (s *stream) read(reader *os.File, deliver func(stream, text string)) {
	defer func() { _ = reader.Close() }()
	var pending []byte
	chunk := make([]byte, 1<<16)
	for {
		n, err := reader.Read(chunk)
		if err != nil {
			return
		}
		text, rest, flush := bytes.Cut(append(pending, chunk[:n]...), s.marker)
		if !flush {
			whole := s.wholeLength(text)
			text, rest = text[:whole], text[whole:]
		}
		if len(text) > 0 {
			deliver(s.name, string(text))
		}
		pending = bytes.Clone(rest)
		if flush {
			s.flushed <- struct{}{}
		} else {
			select {
			case <-s.hurry:
			case <-time.After(pace):
			}
		}
	}
}

// wholeLength returns the length of text without a last character or marker that is still arriving.
func (s *stream) wholeLength(text []byte) int {
	if start := bytes.LastIndexByte(text, s.marker[0]); start >= 0 && bytes.HasPrefix(s.marker, text[start:]) {
		return start
	}
	for start := len(text) - 1; start >= max(0, len(text)-utf8.UTFMax); start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			return start
		}
	}
	return len(text)
}
