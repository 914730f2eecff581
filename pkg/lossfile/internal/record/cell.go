package record

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Kind is what a cell's text looks like.
type Kind int

// The kinds.
const (
	Empty   Kind = iota
	Number       // also NaN, Inf, True and False
	Damaged      // meant as a number, such as NA, 12% or tensor(0.5)
	Word
)

// Counts holds how many cells there are of each kind.
type Counts [Word + 1]int

var (
	missingValue = regexp.MustCompile(`^(?i:<?NA>?|#?N/A|#NV|null|none|missing|-?nan(\(\w*\))?|#[A-Z/0]+[!?]|[-–—?.#]*)$`)
	almostNumber = regexp.MustCompile(`^[^\pL\d]*\p{Nd}+([.,]\d|[^\pL\d]*$)|^(tensor|array|Array|np\.\w+)\(`)
)

// Parse reads a cell, and returns NaN if it is no number. A comma that has not separated cells is a decimal mark.
func Parse(cell string) (x float64, ok bool) {
	switch cell {
	case "0", "False", "FALSE", "false":
		return 0, true
	case "1", "True", "TRUE", "true":
		return 1, true
	}
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil && strings.Contains(cell, ",") {
		x, err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	}
	if err != nil && !errors.Is(err, strconv.ErrRange) || strings.IndexByte(cell, '_') >= 0 {
		return math.NaN(), false
	}
	return x, true
}

// ParseAll reads each cell.
func ParseAll(cells []string) []float64 {
	values := make([]float64, len(cells))
	for i, cell := range cells {
		values[i], _ = Parse(cell)
	}
	return values
}

// IsMissing reports whether a cell is empty, or says that it is, as NA does.
func IsMissing(cell string) bool { return missingValue.MatchString(cell) }

// KindOf tells a cell's kind.
func KindOf(cell string) Kind {
	switch _, isNumber := Parse(cell); {
	case cell == "":
		return Empty
	case isNumber:
		return Number
	case IsMissing(cell) || almostNumber.MatchString(cell):
		return Damaged
	}
	return Word
}

// Count counts the cells of each kind.
func Count(cells []string) (counts Counts) {
	for _, cell := range cells {
		counts[KindOf(cell)]++
	}
	return counts
}

// Counting reports whether values go up in steps of one from 0 or 1.
func Counting(values []float64) bool {
	for i, x := range values {
		if x != values[0]+float64(i) {
			return false
		}
	}
	return len(values) > 0 && (values[0] == 0 || values[0] == 1)
}

// Distinct reports whether no value comes twice.
func Distinct[T comparable](values []T) bool {
	seen := make(map[T]bool, len(values))
	for _, x := range values {
		seen[x] = true
	}
	return len(seen) == len(values)
}

// MaxText is the length in bytes past which a text is shortened, so that memory does not grow with a log's texts.
const MaxText = 200

// Clean makes a cell fit to compare and to print. A long one becomes its start and a hash.
func Clean(cell string) string {
	if len(cell) > MaxText {
		hash := sha256.Sum256([]byte(strings.TrimSpace(cell)))
		return fmt.Sprintf("%s…%x", CleanName(fmt.Sprintf("%.40s", cell)), hash[:12])
	}
	if !utf8.ValidString(cell) { // cells that differ only in such bytes must stay apart
		cell = strings.Trim(strconv.Quote(cell), `"`)
	}
	return CleanName(cell)
}

// CleanName makes a field's name fit to print.
func CleanName(cell string) string {
	if !strings.ContainsFunc(cell, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(cell, "  ") {
		return strings.TrimSpace(cell)
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(cell, "\ufffd")), " ")
}

// Excerpt shortens a user's text for a message.
func Excerpt(text string) string {
	if short := fmt.Sprintf("%.60s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// List joins a user's names for a message.
func List(names []string) string {
	const most = 20
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, cmp.Or(Excerpt(name), `""`))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}
