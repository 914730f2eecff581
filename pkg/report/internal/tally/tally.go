// Package tally sums numbers and names without rounding, so that the order of the terms changes no bit of a result.
package tally

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
)

// exactBits is the precision that holds any sum of squares of float64s: those span 2·2098 bits, and a count adds 63.
const exactBits = 2*2098 + 63

// Moments holds the count, sum and sum of squares of some numbers.
type Moments struct {
	Count        int64
	sum, squares big.Float
	// infinite sums the terms that are not finite.
	infinite float64
}

// Add takes in x.
func (m *Moments) Add(x float64) {
	if m.Count++; math.IsInf(x, 0) || math.IsNaN(x) {
		m.infinite += x
		return
	}
	term := big.NewFloat(x).SetPrec(exactBits) // a sum takes the precision of its terms
	m.sum.Add(&m.sum, term)
	m.squares.Add(&m.squares, term.Mul(term, term))
}

// Mean returns the mean, rounded up for a direction of 1, down for −1 and to nearest for 0. That of no numbers is NaN.
func (m *Moments) Mean(direction int) float64 {
	if m.Count == 0 {
		return math.NaN()
	} else if m.infinite != 0 {
		return m.infinite
	}
	mean, _ := m.sum.Rat(nil)
	mean.Quo(mean, big.NewRat(m.Count, 1))
	nearest, _ := mean.Float64()
	if direction != 0 && mean.Cmp(new(big.Rat).SetFloat64(nearest)) == direction {
		return math.Nextafter(nearest, math.Inf(direction))
	}
	return nearest
}

// Deviation returns the standard deviation with divisor Count − 1, or NaN where there is none.
func (m *Moments) Deviation() float64 {
	if m.Count < 2 || m.infinite != 0 {
		return math.NaN()
	}
	sum, _ := m.sum.Rat(nil)
	variance, _ := m.squares.Rat(nil)
	variance.Sub(variance, sum.Mul(sum, sum).Quo(sum, big.NewRat(m.Count, 1)))
	wide := new(big.Float).SetPrec(64).SetRat(variance.Quo(variance, big.NewRat(m.Count-1, 1)))
	deviation, _ := wide.Sqrt(wide).Float64()
	return deviation
}

// A Digest names a set of records: it is the sum of their SHA-256s, modulo 2^128.
type Digest struct{ high, low uint64 }

// Add takes in one record.
func (d *Digest) Add(record []byte) {
	sha := sha256.Sum256(record)
	var carry uint64
	d.low, carry = bits.Add64(d.low, binary.BigEndian.Uint64(sha[24:]), 0)
	d.high += binary.BigEndian.Uint64(sha[16:]) + carry
}

// String returns 32 hexadecimal digits.
func (d Digest) String() string { return fmt.Sprintf("%016x%016x", d.high, d.low) }
