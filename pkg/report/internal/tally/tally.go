// Package tally sums numbers and names without rounding, so that the order of the terms changes no bit of a result.
package tally

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"math/bits"
)

// An expansion is an exact sum, held as floats that do not overlap (Shewchuk, 1997).
type expansion struct {
	parts []float64
	// rational takes the terms that floats might overflow or underflow on, and infinite those that are not finite.
	rational *big.Rat
	infinite float64
}

func (s *expansion) add(x float64) {
	switch {
	case math.IsInf(x, 0) || math.IsNaN(x):
		s.infinite += x
		return
	case math.Abs(x) > 0x1p900:
		s.addRational(new(big.Rat).SetFloat64(x))
		return
	}
	kept := s.parts[:0]
	for _, y := range s.parts {
		if math.Abs(x) < math.Abs(y) {
			x, y = y, x
		}
		sum := x + y
		if lost := y - (sum - x); lost != 0 {
			kept = append(kept, lost)
		}
		x = sum
	}
	s.parts = append(kept, x)
}

func (s *expansion) addRational(x *big.Rat) {
	if s.rational == nil {
		s.rational = new(big.Rat)
	}
	s.rational.Add(s.rational, x)
}

func (s *expansion) addSquare(x float64) {
	if size := math.Abs(x); size != 0 && (size < 0x1p-400 || size > 0x1p400) && size <= math.MaxFloat64 {
		exact := new(big.Rat).SetFloat64(x)
		s.addRational(exact.Mul(exact, exact))
		return
	}
	square := float64(x * x)
	s.add(square)
	s.add(math.FMA(x, x, -square))
}

func (s *expansion) exact() *big.Rat {
	total := new(big.Rat)
	if s.rational != nil {
		total.Set(s.rational)
	}
	for _, x := range s.parts {
		total.Add(total, new(big.Rat).SetFloat64(x))
	}
	return total
}

// Moments holds the count, sum and sum of squares of some numbers.
type Moments struct {
	Count        int64
	sum, squares expansion
}

// Add takes in x.
func (m *Moments) Add(x float64) {
	m.Count++
	m.sum.add(x)
	m.squares.addSquare(x)
}

// Mean returns the mean of at least one number, rounded up for a direction of 1, down for −1 and to nearest for 0.
func (m *Moments) Mean(direction int) float64 {
	if m.sum.infinite != 0 {
		return m.sum.infinite
	}
	mean := m.sum.exact()
	mean.Quo(mean, big.NewRat(m.Count, 1))
	nearest, _ := mean.Float64()
	if direction != 0 && mean.Cmp(new(big.Rat).SetFloat64(nearest)) == direction {
		return math.Nextafter(nearest, math.Inf(direction))
	}
	return nearest
}

// Deviation returns the standard deviation with divisor Count − 1, or NaN where there is none.
func (m *Moments) Deviation() float64 {
	if m.Count < 2 || m.sum.infinite != 0 {
		return math.NaN()
	}
	sum, variance := m.sum.exact(), m.squares.exact()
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
func (d Digest) String() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, d.high), d.low))
}
