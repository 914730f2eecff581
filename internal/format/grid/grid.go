// Package grid reads lists of sample sizes.
package grid

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Parse reads sizes separated by commas or spaces. A size is a number such as 100, 1e4
// or 2^8, or a range of powers such as 2^1..2^15. The result is sorted and has no repeats.
func Parse(text string) ([]int, error) {
	var sizes []int
	for _, item := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		more, ok := parseItem(item)
		if !ok {
			return nil, fmt.Errorf("%q is no sample size: write positive whole numbers such as 100,1000 or powers such as "+
				"2^1..2^15", item)
		}
		sizes = append(sizes, more...)
	}
	if len(sizes) == 0 {
		return nil, fmt.Errorf("%q holds no sample size: write a list such as 100,1000 or 2^1..2^15", text)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

const maxSize = 1 << 53

func parseItem(item string) ([]int, bool) {
	from, to, isRange := strings.Cut(item, "..")
	if !isRange {
		to = from
	}
	if !isRange && !strings.Contains(item, "^") {
		// A leading zero is most likely the tail of 10,000.
		size, err := strconv.ParseFloat(item, 64)
		return []int{int(size)}, err == nil && item[0] != '0' && size >= 1 && size <= maxSize && size == math.Trunc(size)
	}
	base, first, okFrom := parsePower(from)
	sameBase, last, okTo := parsePower(to)
	if !okFrom || !okTo || base != sameBase || first > last {
		return nil, false
	}
	var sizes []int
	for exponent := first; exponent <= last; exponent++ {
		sizes = append(sizes, int(math.Pow(float64(base), float64(exponent))))
	}
	return sizes, true
}

func parsePower(text string) (base, exponent int, ok bool) {
	left, right, _ := strings.Cut(text, "^")
	base, baseErr := strconv.Atoi(left)
	exponent, exponentErr := strconv.Atoi(right)
	ok = baseErr == nil && exponentErr == nil && base >= 2 && exponent >= 0
	return base, exponent, ok && math.Pow(float64(base), float64(exponent)) <= maxSize
}
