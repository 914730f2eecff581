// Package pinned gives random numbers that are the same in every release.
// Archives hold a seed in place of the data, so nothing here may ever change.
package pinned

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Child returns the seed of item index, such as a repetition or a resample, under a seed that a user chose.
// Two different pairs of numbers below 2^32 never give the same result, since both steps below are then one-to-one.
// Any other two pairs do so with a chance of about 2^-64.
func Child(seed, index uint64) uint64 {
	const label = 0x6368696c64 // "child" in ASCII
	high, low := seed>>32<<32|index>>32, seed<<32|index&math.MaxUint32
	return mix(low ^ mix(high^label))
}

// Derive returns a seed that depends on seed and on each number of path.
// Derive(a, b) equals Derive(b, a), so a path is safe only under a seed that looks random, such as a result of Child.
func Derive(seed uint64, path ...uint64) uint64 {
	seed = mix(seed)
	for _, step := range path {
		seed = mix(seed ^ mix(step))
	}
	return seed
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A Stream is a PCG-DXSM generator. Each of its numbers uses exactly one output.
type Stream struct{ rand.PCG }

// New starts the stream that seed and path name. Derive says when a path is safe.
func New(seed uint64, path ...uint64) *Stream {
	seed = Derive(seed, path...)
	return &Stream{*rand.NewPCG(seed, mix(seed))}
}

// Uniform returns a number strictly between 0 and 1.
func (s *Stream) Uniform() float64 { return (float64(s.Uint64()>>12) + 0.5) / (1 << 52) }

// Normal returns a standard normal number, by inverting the CDF.
func (s *Stream) Normal() float64 { return math.Sqrt2 * math.Erfinv(2*s.Uniform()-1) }

// Index returns one of 0, …, n−1. Its bias is below n/2^64.
func (s *Stream) Index(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Pebble returns a point of the square (−1, 1)², and whether it lies in the unit circle.
func (s *Stream) Pebble() (x, y float64, hit bool) {
	x, y = 2*s.Uniform()-1, 2*s.Uniform()-1
	return x, y, float64(x*x)+float64(y*y) < 1 // the conversions forbid a fused multiply-add
}
