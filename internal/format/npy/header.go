// Package npy reads and writes the header of NumPy's .npy format, and converts its numbers.
// npyio would read a truncated file without an error, and hold a large one in memory.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

// maxHeader is far above the 128 bytes that an array of numbers needs.
const maxHeader = 1 << 16

// A Header describes an array of one or two dimensions. One dimension is one column.
type Header struct {
	Type          Type
	Rows, Columns int
	Fortran       bool  // the file holds one column after another
	Offset        int64 // of the first number
}

var (
	descrField   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	fortranField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)
	digits       = regexp.MustCompile(`\d+`)

	errHeader = notice.Refuse("damaged", "the .npy header is cut short or damaged; save the array again")
)

// ReadHeader reads a file's header, and nothing beyond it.
func ReadHeader(r io.Reader) (Header, error) {
	text, offset, err := readDictionary(r)
	if err != nil {
		return Header{}, err
	}
	descr, fortran := descrField.FindStringSubmatch(text), fortranField.FindStringSubmatch(text)
	shape := shapeField.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return Header{}, errHeader
	}
	h := Header{Columns: 1, Fortran: fortran[1] == "True", Offset: offset}
	if h.Type, err = parseType(descr[1]); err != nil {
		return Header{}, err
	}
	lengths := digits.FindAllString(shape[1], -1)
	if len(lengths) < 1 || len(lengths) > 2 {
		return Header{}, notice.Refuse("shape", "the array has shape (%s); it needs one or two dimensions, "+
			"examples × hypotheses", shape[1])
	}
	if h.Rows, err = strconv.Atoi(lengths[0]); err == nil && len(lengths) == 2 {
		h.Columns, err = strconv.Atoi(lengths[1])
	}
	if err != nil {
		return Header{}, errHeader
	}
	if h.Rows == 0 || h.Columns == 0 {
		return Header{}, notice.Refuse("empty", "the array is empty: its shape is (%s)", shape[1])
	}
	return h, nil
}

// Within reports whether the array's numbers take at most that many bytes.
func (h Header) Within(size int64) bool {
	return int64(h.Rows) <= size/int64(h.Type.Size)/int64(h.Columns)
}

// CheckSize returns an error unless the array's numbers take exactly the bytes that are held after the header.
func (h Header) CheckSize(held int64) error {
	if !h.Within(held) {
		return notice.Refuse("truncated", "the file is truncated: its header claims %d × %d numbers, "+
			"but it holds %d; copy or save it again", h.Rows, h.Columns, held/int64(h.Type.Size))
	}
	if extra := held - int64(h.Rows)*int64(h.Columns)*int64(h.Type.Size); extra > 0 {
		return notice.Refuse("trailing-bytes", "%d bytes follow the array of %d × %d numbers; if batches were saved "+
			"one after another, join them with numpy.concatenate and save once", extra, h.Rows, h.Columns)
	}
	return nil
}

func readDictionary(r io.Reader) (text string, offset int64, err error) {
	var start [12]byte // magic, major and minor version, then a length of 2 bytes in version 1 and of 4 later
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:6]) != Magic {
		return "", 0, errHeader
	}
	switch offset = 10; start[6] {
	case 1:
	case 2, 3:
		offset = 12
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return "", 0, errHeader
		}
	default:
		return "", 0, notice.Refuse("unsupported", "version %d of the .npy format is unknown; "+
			"save the array with numpy.save", start[6])
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return "", 0, errHeader
	}
	dictionary := make([]byte, length)
	if _, err := io.ReadFull(r, dictionary); err != nil {
		return "", 0, errHeader
	}
	return string(dictionary), offset + int64(length), nil
}

// WriteHeader starts a file of little-endian float64s in C order.
func WriteHeader(w io.Writer, shape ...int) error { return writeHeader(w, "<f8", shape) }

// WriteFloat32Header is WriteHeader for float32s.
func WriteFloat32Header(w io.Writer, shape ...int) error { return writeHeader(w, "<f4", shape) }

func writeHeader(w io.Writer, descr string, shape []int) error {
	lengths := ""
	for _, length := range shape {
		lengths += strconv.Itoa(length) + ", "
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, strings.TrimSpace(lengths))
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n" // the numbers start at a multiple of 64
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...))
	return err
}
