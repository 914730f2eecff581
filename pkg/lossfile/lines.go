package lossfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A line is a row of a text file that is not blank.
type line struct {
	number int // from 1
	text   string
}

var (
	// spreadsheetError matches a cell such as #N/A or #DIV/0!, which starts like a comment.
	spreadsheetError = regexp.MustCompile(`^#(N/A|NV|[A-Z/0]+[!?]|#+)([,;\t]|$| +[\d#])`)
	openQuote        = regexp.MustCompile(`(^|[,;\t])"([^"]|"")*$`)
)

func (l line) isComment() bool {
	text := strings.TrimLeft(l.text, " ")
	return strings.HasPrefix(text, "#") && (!spreadsheetError.MatchString(text) || strings.Trim(text, "#") == "")
}

// maxBreaks is the most line breaks that quoted cells may put in one row.
const maxBreaks = 100

type lineReader struct {
	scanner *bufio.Scanner
	number  int
	afterCR bool
	scanned int // bytes of the coming line that are known to hold no line end
}

func newLineReader(r *bufio.Reader) *lineReader {
	var text io.Reader = r
	// BOMOverride waits for three bytes, which would hold back a pipe's first line of "1".
	if first, _ := r.Peek(1); len(first) == 1 && first[0] >= utf8.RuneSelf {
		text = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	}
	lines := &lineReader{scanner: bufio.NewScanner(text)}
	lines.scanner.Buffer(make([]byte, 1<<12), maxLine)
	lines.scanner.Split(lines.split)
	return lines
}

// split ends a line at LF, CR or CRLF, without waiting to see what follows a CR.
func (r *lineReader) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	start := 0
	if r.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := min(max(start, r.scanned), len(data))
	if end := bytes.IndexAny(data[from:], "\r\n"); end >= 0 {
		end += from
		r.afterCR, r.scanned = data[end] == '\r', 0
		return end + 1, data[start:end], nil
	}
	if r.scanned = len(data); atEOF && len(data) > start {
		r.scanned = 0
		return len(data), data[start:], nil
	}
	return 0, nil, nil
}

func (r *lineReader) scan() (string, error) {
	r.number++
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("line %d is longer than %d MiB; save so wide a table as a .npy file", r.number, maxLine>>20)
	case err != nil:
		return "", err
	case !more:
		return "", io.EOF
	case bytes.IndexByte(r.scanner.Bytes(), 0) >= 0:
		return "", fmt.Errorf("line %d holds a zero byte, so this is neither UTF-8 text nor .npy, .npz or Parquet; save the losses as one of those", r.number)
	}
	return r.scanner.Text(), nil
}

// next returns io.EOF after the last line.
func (r *lineReader) next() (line, error) {
	for {
		text, err := r.scan()
		if err != nil {
			return line{}, err
		}
		if strings.Trim(text, " \u00a0") == "" {
			continue
		}
		l := line{r.number, text}
		for strings.Count(l.text, `"`)%2 == 1 && !l.isComment() && openQuote.MatchString(l.text) {
			text, err := r.scan()
			if errors.Is(err, io.EOF) || r.number > l.number+maxBreaks || len(l.text) > maxLine {
				err = fmt.Errorf("line %d opens a quotation that is never closed", l.number)
			}
			if err != nil {
				return line{}, err
			}
			l.text += " " + text
		}
		return l, nil
	}
}
