// Package rounding prints an interval's ends so that the printed bound is still a bound.
package rounding

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Up returns the least number of the given decimals that is not below x.
// A number that those decimals would lose is written like 5.0e-09, with two digits.
func Up(x float64, decimals int) string { return format(x, decimals, 1) }

// Down is Up's mirror image.
func Down(x float64, decimals int) string { return format(x, decimals, -1) }

func format(x float64, decimals, direction int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Sprint(x)
	}
	decimals = max(decimals, 0)
	if isTyped(x, min(decimals, 9)) && math.Abs(x) < math.Pow10(15-decimals) {
		return strconv.FormatFloat(x+0, 'f', decimals, 64)
	}
	if text, ok := formatInFloats(x, decimals, direction); ok {
		return text
	}
	return formatInRationals(x, decimals, direction)
}

// isTyped reports whether x is the float64 nearest to a number of that many decimals. Such an end is a limit or a loss
// as someone wrote it, and stands for that number: the float of 0.1 lies above 0.1, and would round up to 0.100001.
func isTyped(x float64, decimals int) bool {
	power := math.Pow10(decimals)
	return math.Abs(x)*power < 1e12 && math.Round(x*power)/power == x
}

// formatInFloats is exact and fast where x·10^decimals is 0, or from 1 up to 2^52.
func formatInFloats(x float64, decimals, direction int) (string, bool) {
	power := math.Pow10(decimals)
	scaled := float64(x * power)
	if decimals < 1 || decimals > 15 || x != 0 && !(math.Abs(scaled) > 1 && math.Abs(scaled) < 1<<52) {
		return "", false
	}
	rest, step := math.FMA(x, power, -scaled), float64(direction) // x·power is exactly scaled + rest
	whole := step * math.Ceil(step*scaled)
	if whole == scaled && rest*step > 0 {
		whole += step
	}
	digits := strconv.FormatInt(int64(math.Abs(whole)), 10)
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	if whole < 0 {
		digits = "-" + digits
	}
	point := len(digits) - decimals
	return digits[:point] + "." + digits[point:], true
}

func formatInRationals(x float64, decimals, direction int) string {
	value := new(big.Rat).SetFloat64(x)
	if x == 0 || decimals == 0 || math.Abs(x) >= math.Pow10(-decimals) {
		whole := new(big.Rat).SetInt(units(value, decimals, direction))
		return whole.Quo(whole, powerOfTen(decimals)).FloatString(decimals)
	}
	// 800 digits hold any float64 exactly, so this exponent is not one that rounding raised.
	_, tail, _ := strings.Cut(strconv.FormatFloat(x, 'e', 800, 64), "e")
	exponent, _ := strconv.Atoi(tail)
	tenths := units(value, 1-exponent, direction).Int64()
	if tenths == 100 || tenths == -100 {
		tenths, exponent = tenths/10, exponent+1
	}
	return fmt.Sprintf("%.1fe%+03d", float64(tenths)/10, exponent)
}

// units returns value·10^decimals, rounded to a whole number in the given direction.
func units(value *big.Rat, decimals, direction int) *big.Int {
	scaled := new(big.Rat).Mul(value, powerOfTen(decimals))
	floor, rest := new(big.Int).DivMod(scaled.Num(), scaled.Denom(), new(big.Int))
	if direction > 0 && rest.Sign() != 0 {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}

func powerOfTen(exponent int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil))
}
