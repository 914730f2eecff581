package layout

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/numeric/rounding"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
)

// rounded prints a quantity. A figure that someone typed stays as it was typed, if the decimals hold it:
// the float nearest 0.1 lies just above it, and rounding up would print a published 0.1 as 0.1001.
func rounded(q cells.Quantity, x float64, decimals int, typed bool) string {
	nearest := strconv.FormatFloat(x, 'f', decimals, 64)
	again, _ := strconv.ParseFloat(nearest, 64) // strconv wrote it
	if q.Outward != 0 && again == x {
		// Package rounding takes every such x for typed. A computed end or mean must still go outward.
		printed, finite := new(big.Rat).SetString(nearest)
		if typed || !finite {
			return nearest
		} else if printed.Cmp(new(big.Rat).SetFloat64(x)) == -q.Outward {
			x = math.Nextafter(x, math.Inf(q.Outward))
		}
	}
	switch {
	case q.Outward > 0:
		return rounding.Up(x, decimals)
	case q.Outward < 0:
		return rounding.Down(x, decimals)
	case q.Name == "coverage" && x > 0 && x < 1: // it stands for a fraction, and the float nearest 19/20 lies below 0.95
		return rounding.Down(math.Nextafter(x, 1), decimals)
	case q.Name == "seconds":
		return fmt.Sprintf("%.2e", x)
	case x != 0 && decimals > 0 && math.Abs(x) < math.Pow10(-decimals):
		return strconv.FormatFloat(x, 'e', 1, 64)
	}
	return nearest
}

// timesHundred moves the point of a printed number that has an exponent or at least two decimals.
// Unlike a product of floats, that rounds nothing.
func timesHundred(text string) string {
	if digits, power, scientific := strings.Cut(text, "e"); scientific {
		exponent, _ := strconv.Atoi(power) // strconv wrote it
		return fmt.Sprintf("%se%+03d", digits, exponent+2)
	}
	unsigned := strings.TrimPrefix(text, "-")
	whole, decimals, ok := strings.Cut(unsigned, ".")
	if !ok {
		return text // it is not finite
	}
	whole += decimals[:2]
	whole = strings.TrimLeft(whole[:len(whole)-1], "0") + whole[len(whole)-1:]
	return text[:len(text)-len(unsigned)] + strings.TrimSuffix(whole+"."+decimals[2:], ".")
}

// InUnit returns x or, for a measure in percent, the float that reads as x does with its point moved.
func InUnit(m cells.Measure, x float64) float64 {
	if m.Percent {
		x, _ = strconv.ParseFloat(timesHundred(strconv.FormatFloat(x, 'e', -1, 64)), 64) // too large is infinite
	}
	return x
}

// printLike writes a spread to the last digit of its printed mean, so that rounding noise shows as 0.
func printLike(mean string, spread float64) string {
	digits, power, scientific := strings.Cut(mean, "e")
	_, decimals, _ := strings.Cut(digits, ".")
	if !scientific {
		return strconv.FormatFloat(spread, 'f', len(decimals), 64)
	}
	if unit, _ := strconv.ParseFloat("1e"+power, 64); spread < unit {
		return strconv.FormatFloat(spread/unit, 'f', len(decimals), 64) + "e" + power
	}
	return strconv.FormatFloat(spread, 'e', len(decimals), 64)
}
