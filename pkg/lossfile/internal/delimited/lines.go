package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A line is a row of a text file that is not blank.
type line struct {
	number int // from 1
	text   string
	gap    int // blank lines just above it
}

var (
	// spreadsheetError matches a cell such as #N/A or #DIV/0!, which starts like a comment.
	spreadsheetError = regexp.MustCompile(`^#(N/A|NV|[A-Z/0]+[!?]|#+)([,;\t|]|$| +[\d#])`)
	openQuote        = regexp.MustCompile(`(^|[,;\t|])"([^"]|"")*$`)
)

func (l line) isComment() bool {
	text := strings.TrimLeft(l.text, " ")
	return strings.HasPrefix(text, "#") && (!spreadsheetError.MatchString(text) || strings.Trim(text, "#") == "")
}

// A lineReader finds the rows of a file before its separator is known, which encoding/csv cannot do.
// Nor does that take CR for a line's end, or count the blank lines.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
	afterCR bool
	scanned int // bytes of the coming line that are known to hold no line end
}

func newLineReader(r *bufio.Reader) *lineReader {
	lines := &lineReader{scanner: bufio.NewScanner(r)}
	lines.scanner.Buffer(make([]byte, 1<<16), record.MaxBytes)
	lines.scanner.Split(lines.split)
	return lines
}

// split ends a line at LF, CR or CRLF, without waiting to see what follows a CR.
func (r *lineReader) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	start := 0
	if r.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	for from := max(start, r.scanned); from < len(data); from += lineWindow {
		if end := from + lineEnd(data[from:]); end >= from {
			r.afterCR, r.scanned = data[end] == '\r', 0
			return end + 1, data[start:end], nil
		}
	}
	if r.scanned = len(data); atEOF && len(data) > start {
		r.scanned = 0
		return len(data), data[start:], nil
	}
	return 0, nil, nil
}

// lineEnd is bytes.IndexAny for CR and LF, which is several times too slow.
func lineEnd(data []byte) int {
	data = data[:min(len(data), lineWindow)]
	end := bytes.IndexByte(data, '\n')
	if end >= 0 {
		data = data[:end]
	}
	if cr := bytes.IndexByte(data, '\r'); cr >= 0 {
		return cr
	}
	return end
}

// lineWindow keeps a file without LF from being searched to its end for each line.
const lineWindow = 1 << 10

func (r *lineReader) scan() (string, error) {
	r.number++
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", notice.Refuse("too-long", "line %d is longer than %d MiB; save so wide a table as a .npy file",
			r.number, record.MaxBytes>>20)
	case err != nil:
		return "", err
	case !more:
		return "", io.EOF
	case bytes.IndexByte(r.scanner.Bytes(), 0) >= 0:
		return "", notice.Refuse("not-text", "line %d holds a zero byte, so this is neither UTF-8 text nor .npy, .npz "+
			"or Parquet; save the losses as one of those", r.number)
	}
	return r.scanner.Text(), nil
}

// next returns io.EOF after the last line.
func (r *lineReader) next() (line, error) {
	for gap := 0; ; gap++ {
		text, err := r.scan()
		if err != nil {
			return line{}, err
		}
		if strings.Trim(text, " \u00a0") == "" {
			continue
		}
		l := line{r.number, text, gap}
		if endsInQuotation(text) && !l.isComment() {
			l.text, err = r.finishQuotation(l)
		}
		return l, err
	}
}

func endsInQuotation(text string) bool {
	return strings.Count(text, `"`)%2 == 1 && openQuote.MatchString(text)
}

// finishQuotation joins the lines of a row whose quoted cells hold line breaks.
func (r *lineReader) finishQuotation(first line) (string, error) {
	var row strings.Builder
	for row.WriteString(first.text); ; {
		text, err := r.scan()
		if errors.Is(err, io.EOF) || row.Len() > record.MaxBytes || opensAnother(text) {
			err = notice.Refuse("open-quotation", "line %d opens a quotation that is never closed", first.number)
		}
		if err != nil {
			return "", err
		}
		row.WriteString(" " + text)
		if strings.Contains(text, `"`) && !endsInQuotation(`"`+text) {
			return row.String(), nil
		}
	}
}

// opensAnother reports whether a line's first lone quote starts a cell, where it should end one.
// Taking it for the end would swallow the rows in between.
func opensAnother(text string) bool {
	before, after, found := strings.Cut(strings.ReplaceAll(text, `""`, "_"), `"`)
	after = strings.TrimLeft(after, " ")
	return found && after != "" && !strings.ContainsAny(after[:1], separators) &&
		before != "" && strings.ContainsAny(before[len(before)-1:], separators)
}
