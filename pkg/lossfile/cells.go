package lossfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A kind is what a cell's text looks like.
type kind int

const (
	empty   kind = iota
	number       // also NaN, Inf, True and False
	damaged      // meant as a number, such as NA, 12% or tensor(0.5)
	word
	kinds
)

var (
	missingValue = regexp.MustCompile(`^(?i:<?NA>?|#?N/A|#NV|null|none|missing|-?nan\(\w*\)|#[A-Z/0]+[!?]|[-–—?.#]+)$`)
	almostNumber = regexp.MustCompile(`^[^\pL\d]*\p{Nd}+([.,]\d|[^\pL\d]*$)|^(tensor|array|Array|np\.\w+)\(`)
	// endsInNumber matches a name that could be a mistyped loss, such as O.5 or "about 1".
	endsInNumber = regexp.MustCompile(`[\s.,]\d+$`)
	// thousands matches what could be 1.234 as well as 1234.
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	// pointedThousands matches the same in a file with decimal commas.
	pointedThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}\.\d{3}$`)
)

// parseNumber reads a cell. A comma that has not separated cells is a decimal mark.
func parseNumber(cell string) (x float64, ok bool) {
	cell = strings.Replace(cell, ",", ".", 1)
	switch cell {
	case "0", "False", "FALSE", "false":
		return 0, true
	case "1", "True", "TRUE", "true":
		return 1, true
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, (err == nil || errors.Is(err, strconv.ErrRange)) && strings.IndexByte(cell, '_') < 0
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// shortDecimal reads digits with at most one point, if they make an integer below 2⁵³. That and the power of ten
// are exact, so their quotient is rounded correctly: it is what strconv.ParseFloat gives, in a third of the time.
func shortDecimal(cell string) (x float64, ok bool) {
	if cell == "" || cell == "." || len(cell) > len(powersOfTen) {
		return 0, false
	}
	var digits uint64
	point := -1
	for i := range len(cell) {
		switch digit := cell[i] - '0'; {
		case digit <= 9:
			digits = 10*digits + uint64(digit)
		case cell[i] == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if x = float64(int64(digits)); point >= 0 {
		x /= powersOfTen[len(cell)-1-point]
	}
	return x, digits < 1<<53
}

func isNumber(cell string) bool {
	_, ok := parseNumber(cell)
	return ok
}

func kindOf(cell string) kind {
	if cell == "" {
		return empty
	}
	if isNumber(cell) {
		return number
	}
	if missingValue.MatchString(cell) || almostNumber.MatchString(cell) {
		return damaged
	}
	return word
}

// countKinds returns how many cells there are of each kind.
func countKinds(cells []string) (counts [kinds]int) {
	for _, cell := range cells {
		counts[kindOf(cell)]++
	}
	return counts
}

// loss reads a cell that must hold a loss, and checks it against the range.
func (t *textTable) loss(cell string) (float64, error) {
	x, ok := parseNumber(cell)
	switch {
	case cell == "":
		return 0, errors.New("the cell is empty; every cell needs a number")
	case !ok:
		return 0, fmt.Errorf("%q is not a number", excerpt(cell))
	case t.scale.large() && !t.DecimalComma && thousands.MatchString(cell):
		return 0, fmt.Errorf("the comma in %s could mark decimals or thousands; give Options.DecimalComma, or remove it", cell)
	case t.withCommas && pointedThousands.MatchString(cell):
		return 0, fmt.Errorf("the point in %s could mark thousands, since other cells have decimal commas; remove it", cell)
	case t.DecimalComma && strings.Contains(cell, "."):
		return 0, fmt.Errorf("%s has a point, but Options.DecimalComma was given", excerpt(cell))
	case !t.scale.takes(x):
		return 0, t.scale.refusal(x)
	}
	return x, nil
}

// bareInteger reads digits with no sign, point or exponent.
func bareInteger(cell string) (float64, bool) {
	n, err := strconv.ParseUint(cell, 10, 53)
	return float64(n), err == nil
}

// cleanName makes a header's cell fit to print.
func cleanName(cell string) string {
	if !strings.ContainsFunc(cell, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return cell
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(cell, "\ufffd")), " ")
}
