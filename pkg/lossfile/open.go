package lossfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/delimited"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/jsonfile"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/numpy"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/parquetfile"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

const (
	standardInput = "standard input"
	bufferBytes   = 1 << 16
)

// An input is a stream of bytes, which may be a regular file.
type input struct {
	stream io.Reader
	opened *os.File // nil unless we opened it
	path   string   // absolute; empty unless the stream is a regular file from its start
	size   int64
}

// openAll opens one file, or joins several. It also gives the reading its name.
func (r *reading) openAll(paths []string) (source *record.Source, array *numpy.Array, in input, err error) {
	r.name = cmp.Or(r.name, shownName(paths[0]))
	if len(paths) > 1 {
		r.name = fmt.Sprintf("%s and %d more", r.name, len(paths)-1)
	}
	if len(paths) > 1 || isFolder(paths[0]) {
		members, err := r.members(paths)
		if err != nil {
			return nil, nil, in, err
		}
		r.live = false
		source, err = r.join(members)
		return source, nil, in, r.failed(err)
	}
	if in, err = r.openInput(paths[0]); err != nil {
		return nil, nil, in, err
	}
	r.live = r.live && in.path == ""
	source, array, err = r.open(in)
	return source, array, in, r.failed(err)
}

func shownName(path string) string {
	if path == "-" {
		return standardInput
	}
	return path
}

func (r *reading) openInput(path string) (in input, err error) {
	if data, held := r.piped[path]; held {
		return input{stream: bytes.NewReader(data)}, nil
	}
	if in.stream = cmp.Or[io.Reader](r.Input, os.Stdin); path != "-" {
		in, err = openFile(path)
	}
	if err != nil || in.path != "" || r.piped == nil {
		return in, err
	}
	defer in.close()
	r.piped[path], err = io.ReadAll(&unpacked{in.stream, record.MaxUnpacked})
	return input{stream: bytes.NewReader(r.piped[path])}, err
}

func openFile(path string) (input, error) {
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return input{}, notice.Refuse("unreadable", "cannot read %s: %w", path, cause.Err)
	}
	in := input{stream: file, opened: file}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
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

// section gives random access to an input, of which buffered has consumed nothing.
func (in input) section(buffered io.Reader) (*io.SectionReader, error) {
	if in.path != "" {
		return io.NewSectionReader(in.opened, 0, in.size), nil
	}
	data, err := io.ReadAll(&unpacked{buffered, record.MaxUnpacked})
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// unpacked fails once more than a number of bytes have been read.
type unpacked struct {
	io.Reader
	left int64
}

func (u *unpacked) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if u.left -= int64(n); u.left < 0 {
		return 0, record.ErrUnpacked
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = notice.Refuse("truncated", "the compressed data are truncated; copy or save the file again")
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

// open tells the format from the first bytes. A file holds either records or an array.
func (r *reading) open(in input) (source *record.Source, array *numpy.Array, err error) {
	stream := bufio.NewReaderSize(in.stream, bufferBytes)
	if startsWith(stream, "\x1f\x8b") {
		plain, err := gzip.NewReader(stream)
		if err != nil {
			return nil, nil, notice.Refuse("damaged", "the gzip header is cut short or damaged: %w", err)
		}
		in, stream = input{}, bufio.NewReaderSize(&unpacked{plain, record.MaxUnpacked}, bufferBytes)
	}
	isZip, isArray := startsWith(stream, "PK\x03\x04") || startsWith(stream, "PK\x05\x06"), startsWith(stream, npy.Magic)
	switch {
	case r.Array != "" && !isZip:
		return nil, nil, misuse("%s is for .npz files, and this is none", numpy.OptionArray)
	case r.Records != "" && (isArray || startsWith(stream, parquetfile.Magic)):
		return nil, nil, errNoDocument
	case startsWith(stream, "\x80"):
		return nil, nil, notice.Refuse("pickle", "this is a Python pickle, which is never loaded; save the losses "+
			"with numpy.save")
	case isArray && in.path == "":
		array, err = numpy.Hold(stream)
		return nil, array, err
	case !isZip && !isArray && !startsWith(stream, parquetfile.Magic):
		source, err = r.openText(stream, in.size)
		return source, nil, err
	}
	r.live = false
	data, err := in.section(stream)
	switch {
	case err != nil:
	case isZip:
		return r.openZip(data, in.path)
	case isArray:
		array, err = numpy.Open(data, in.path)
	default:
		source, err = parquetfile.Open(data)
	}
	return source, array, err
}

func (r *reading) openZip(data *io.SectionReader, path string) (source *record.Source, array *numpy.Array, err error) {
	archive, err := zip.NewReader(data, data.Size())
	switch {
	case err != nil:
		err = notice.Refuse("damaged", "the zip archive is truncated or damaged; copy or save it again")
	case slices.ContainsFunc(archive.File, func(member *zip.File) bool { return member.Name == numpy.FrameMember }):
		source, err = numpy.OpenFrame(archive)
	default:
		own := *r
		if members := own.zipMembers(archive); members != nil && !slices.ContainsFunc(archive.File, isArray) {
			source, err = own.join(members)
		} else {
			array, err = numpy.OpenArchive(archive, data, path, r.Array)
		}
	}
	return source, array, err
}

func isArray(member *zip.File) bool { return strings.HasSuffix(member.Name, ".npy") }

var errNoDocument = notice.Refuse("no-such-path", "%s is for JSON, and this file does not start with { or [",
	optionRecords)

func (r *reading) openText(stream *bufio.Reader, size int64) (*record.Source, error) {
	// BOMOverride waits for three bytes, which would hold back a pipe's first line of "1".
	if first, _ := stream.Peek(1); len(first) > 0 && first[0] >= utf8.RuneSelf {
		stream = bufio.NewReaderSize(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)), bufferBytes)
	}
	if isJSON := jsonfile.Detect(stream, r.live); !isJSON && r.Records != "" {
		return nil, errNoDocument
	} else if !isJSON {
		hints := delimited.Hints{Header: r.Header == Present, NoHeader: r.Header == Absent, DecimalComma: r.DecimalComma,
			Low: r.scale.low - r.scale.slack, High: r.scale.high + r.scale.slack, Live: r.live, Size: size, Warn: r.warn}
		if !r.Transpose {
			hints.Name = record.CleanName(r.Loss)
		}
		hints.IsGrade = func(cell string) bool { _, mapped := r.Map[cell]; return mapped && cell != "" }
		source, err := delimited.Open(stream, hints)
		if notice.Of(err).Code == "empty" && size > 0 && r.Map == nil {
			err = fmt.Errorf("%w; %w", err, notice.Refuse("empty", "words such as grades need %s", optionMap))
		}
		return source, err
	}
	if r.Header != "" || r.Index != "" {
		return nil, misuse("JSON has no header or first column; name the field of the losses with %s, "+
			"and that of the labels with %s", optionLoss, optionLabel)
	}
	return jsonfile.Open(stream, jsonfile.Hints{Path: r.Records, Wanted: r.namedFields(), Live: r.live,
		AllFields: r.Columns != nil && r.Loss == ""})
}
