package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/numeric/rounding"
)

var printUp, printDown = rounding.Up, rounding.Down

// printShare rounds down the fraction that x stands for: the float nearest 19/20 lies just below 0.95.
func printShare(x float64, decimals int) string {
	if x > 0 && x < 1 {
		x = math.Nextafter(x, 1)
	}
	return rounding.Down(x, decimals)
}

func printNearest(x float64, decimals int) string {
	if x != 0 && decimals > 0 && math.Abs(x) < math.Pow10(-decimals) {
		return strconv.FormatFloat(x, 'e', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func printSeconds(x float64, _ int) string { return fmt.Sprintf("%.2e", x) }

// text rounds x. A figure that someone typed stays as it was typed, if the decimals hold it:
// the float nearest 0.1 lies just above it, and rounding up would print a published 0.1 as 0.1001.
func (q quantity) text(x float64, decimals int, percent, typed bool) string {
	if percent {
		return timesHundred(q.text(x, decimals+2, false, typed))
	}
	if text := strconv.FormatFloat(x, 'f', decimals, 64); typed && q.outward != 0 {
		if again, _ := strconv.ParseFloat(text, 64); again == x {
			return text
		}
	}
	return q.print(x, decimals)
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

// inPercent returns the float that reads as x does, with its point moved.
func inPercent(x float64) float64 {
	scaled, _ := strconv.ParseFloat(timesHundred(strconv.FormatFloat(x, 'e', -1, 64)), 64) // too large is infinite
	return scaled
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
