package classic

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Corridor is an empirical CDF with the band that holds the whole true CDF with probability 1 − δ.
// All three are step functions: entry i holds from X[i] up to X[i+1]. Left of X[0] the band is [0, Epsilon].
type Corridor struct {
	// X holds the sample's distinct values, in rising order.
	X, CDF, Lower, Upper []float64
	N                    int
	// Epsilon is the band's half-width, √(ln(2/δ)/(2n)).
	Delta, Epsilon float64
}

// DKW returns the empirical CDF of an i.i.d. sample, in its Dvoretzky–Kiefer–Wolfowitz corridor.
func DKW(sample []float64, delta float64) (Corridor, error) {
	l, err := bothEnds(delta)
	if err == nil {
		err = checkSample(sample)
	}
	if err != nil {
		return Corridor{}, err
	}
	return corridor(tally(sample), len(sample), l), nil
}

// tally returns the distinct values, in rising order, with their counts.
func tally(sample []float64) (counts []coinbet.Count) {
	sorted := slices.Clone(sample)
	slices.Sort(sorted)
	for _, x := range sorted {
		counts = addCount(counts, coinbet.Count{Loss: x, Count: 1})
	}
	return counts
}

// addCount appends c, or adds it to the last entry if that has the same value.
func addCount(counts []coinbet.Count, c coinbet.Count) []coinbet.Count {
	if last := len(counts) - 1; last >= 0 && counts[last].Loss == c.Loss {
		counts[last].Count += c.Count
	} else if c.Count > 0 {
		counts = append(counts, c)
	}
	return counts
}

func corridor(counts []coinbet.Count, n int, l level) Corridor {
	c := Corridor{N: n, Delta: l.delta}
	if l.side != coinbet.Both {
		l.delta = min(l.delta, 0.5) // Massart's one-sided inequality goes no further
	}
	c.Epsilon = hoeffdingRadius(n, l)
	seen := 0
	for _, count := range counts {
		seen += count.Count
		share := float64(seen) / float64(n)
		c.X, c.CDF = append(c.X, count.Loss), append(c.CDF, share)
		c.Lower = append(c.Lower, max(0, exact.Down(exact.Down(share, 1)-c.Epsilon, 1)))
		c.Upper = append(c.Upper, min(1, exact.Up(share+c.Epsilon, 2)))
	}
	return c
}

// At returns the empirical CDF at x, and the band around it.
func (c Corridor) At(x float64) (cdf, lower, upper float64) {
	return c.step(sort.Search(len(c.X), func(i int) bool { return c.X[i] > x }) - 1)
}

func (c Corridor) step(i int) (cdf, lower, upper float64) {
	if i < 0 {
		return 0, 0, min(1, c.Epsilon)
	}
	return c.CDF[i], c.Lower[i], c.Upper[i]
}

// Contains reports whether a CDF stays inside the corridor everywhere.
func (c Corridor) Contains(cdf func(x float64) float64) bool {
	for i, x := range c.X {
		_, _, upperBefore := c.step(i - 1)
		if !(cdf(x) >= c.Lower[i] && cdf(math.Nextafter(x, math.Inf(-1))) <= upperBefore) {
			return false
		}
	}
	return true
}

// String gives the sample size and the band's half-width.
func (c Corridor) String() string {
	return fmt.Sprintf("the empirical CDF of %d values ± %.6g, at δ = %g", c.N, c.Epsilon, c.Delta)
}

// meanEnds returns the least and the greatest mean of a CDF on [0, 1] inside the corridor:
// the integrals of 1 − Upper and of 1 − Lower.
func (c Corridor) meanEnds() (lower, upper float64) {
	var least, greatest exact.Sum
	from := 0.0
	for i, to := range append(slices.Clone(c.X), 1) {
		_, low, high := c.step(i - 1)
		least.Add((to - from) * (1 - high))
		greatest.Add((to - from) * (1 - low))
		from = to
	}
	return exact.Down(least.Value(), 6), min(1, exact.Up(greatest.Value(), 6))
}
