package lossfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coinbet/coinbet/internal/format/npy"
)

// An input is a stream of bytes, which may be a regular file.
type input struct {
	name   string
	stream io.Reader
	opened *os.File // nil unless we opened it
	path   string   // absolute; empty unless the stream is a regular file from its start
	size   int64
}

func openInput(path string) (input, error) {
	if path == "-" {
		return input{name: "standard input", stream: os.Stdin}, nil
	}
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return input{}, fmt.Errorf("cannot read %s: %w", path, cause.Err)
	}
	in := input{name: path, stream: file, opened: file}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder; name a file in it", path)
	case info.Mode().IsRegular():
		in.size = info.Size()
		in.path, err = filepath.Abs(path)
	}
	if err != nil {
		in.close()
	}
	return in, err
}

func (in input) close() {
	if in.opened != nil {
		_ = in.opened.Close() // it was only read
	}
}

// A blob is bytes that can be read in any order.
type blob struct {
	*io.SectionReader
	path string // the file that holds them, if one does
}

func memory(data []byte) blob {
	return blob{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// part returns size bytes from an offset. Its Outer gives their place in the file.
func (b blob) part(offset, size int64) blob {
	outer, start, _ := b.Outer()
	return blob{io.NewSectionReader(outer, start+offset, size), b.path}
}

// blob gives random access to an input, of which buffered has consumed nothing.
func (in input) blob(buffered io.Reader) (blob, error) {
	if in.path != "" {
		return blob{io.NewSectionReader(in.opened, 0, in.size), in.path}, nil
	}
	data, err := io.ReadAll(&unpacked{buffered, maxUnpacked})
	return memory(data), err
}

// unpacked fails once more than a number of bytes have been read.
type unpacked struct {
	io.Reader
	left int64
}

func (u *unpacked) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if u.left -= int64(n); u.left < 0 {
		return 0, errUnpacked
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed data are truncated; copy or save the file again")
	}
	return n, err
}

// startsWith waits for no byte beyond the first that differs, so a pipe's short first line is not held up.
func startsWith(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := r.Peek(n); string(start) != magic[:n] { // a read error comes again later
			return false
		}
	}
	return true
}

// open returns a file's table of examples by hypotheses.
func (j *job) open(in input) (table, error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	t, err := j.openFormat(in)
	if _, isArray := t.(*arrayTable); err != nil || !j.Transpose || isArray { // an array is read in either order
		return t, err
	}
	return j.transposed(t)
}

// openFormat tells the format from the first bytes.
func (j *job) openFormat(in input) (table, error) {
	r := bufio.NewReaderSize(in.stream, bufferBytes)
	if startsWith(r, "\x1f\x8b") {
		plain, err := gzip.NewReader(r)
		if err != nil {
			return nil, fmt.Errorf("the gzip header is cut short or damaged: %w", err)
		}
		in, r = input{}, bufio.NewReaderSize(&unpacked{plain, maxUnpacked}, bufferBytes)
	}
	var decode func(blob) (table, error)
	switch {
	case startsWith(r, "PK\x03\x04"), startsWith(r, "PK\x05\x06"):
		decode = j.openNPZ
	case j.Array != "":
		return nil, errors.New("Options.Array is for .npz files, and this is none")
	case startsWith(r, npy.Magic) && in.path == "":
		return j.holdNPY(r)
	case startsWith(r, npy.Magic):
		decode = j.openNPY
	case startsWith(r, "PAR1\x15"):
		decode = j.openParquet
	case startsWith(r, "\x80"):
		return nil, errors.New("this is a Python pickle, which is never loaded; save the losses with numpy.save")
	default:
		if r = asUTF8(r); startsAsJSON(r) && !j.hasJSONTitle(r) {
			return j.openJSON(r)
		}
		return j.openText(r, in.size)
	}
	j.live = false
	data, err := in.blob(r)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

const bufferBytes = 1 << 16

// asUTF8 removes a byte-order mark, and converts the text that it announces.
func asUTF8(r *bufio.Reader) *bufio.Reader {
	// BOMOverride waits for three bytes, which would hold back a pipe's first line of "1".
	if first, _ := r.Peek(1); len(first) == 0 || first[0] < utf8.RuneSelf {
		return r
	}
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferBytes)
}
