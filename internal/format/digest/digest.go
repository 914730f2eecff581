// Package digest names a table of losses by its values, whatever file they came from.
// Archives hold these names, so the encoding must never change.
//
// The name is the SHA-256 of the values in row-major order, in blocks of 4096,
// followed by n and m as 64-bit integers. A block is the byte 4 and float32s if
// that loses nothing, and otherwise the byte 8 and float64s. All is little-endian, and −0 is 0.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"math"
	"slices"
	"sync"
)

const (
	blockValues = 4096
	batchBytes  = 1 << 20
)

// A Digest takes in values. One batch is hashed in the background while the next is encoded.
type Digest struct {
	sha            hash.Hash
	pending        []float64 // less than a block
	batch, hashing []byte
	background     sync.WaitGroup
}

// New returns the digest of no values.
func New() *Digest { return &Digest{sha: sha256.New()} }

// Add takes in further values.
func (d *Digest) Add(values []float64) {
	for len(values) > 0 {
		take := min(len(values), blockValues-len(d.pending))
		block := values[:take]
		values = values[take:]
		if take < blockValues {
			if d.pending = append(d.pending, block...); len(d.pending) < blockValues {
				return
			}
			block, d.pending = d.pending, d.pending[:0]
		}
		if d.batch = appendBlock(d.batch, block); len(d.batch) >= batchBytes {
			d.background.Wait()
			d.batch, d.hashing = d.hashing[:0], d.batch
			d.background.Go(func() { d.sha.Write(d.hashing) })
		}
	}
}

// Sum returns the name of the values so far, as a table of n rows and m columns. More may be added afterwards.
func (d *Digest) Sum(n, m int) string {
	d.background.Wait()
	sha, err := d.sha.(hash.Cloner).Clone()
	if err != nil {
		panic(err) // crypto/sha256 always clones
	}
	sha.Write(d.batch)
	var tail []byte
	if len(d.pending) > 0 {
		tail = appendBlock(nil, d.pending)
	}
	sha.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(tail, uint64(n)), uint64(m)))
	return hex.EncodeToString(sha.Sum(nil))
}

func appendBlock(to []byte, block []float64) []byte {
	to = slices.Grow(to, 1+8*len(block))
	if narrow := to[len(to):][:1+4*len(block)]; fillNarrow(narrow[1:], block) {
		narrow[0] = 4
		return to[:len(to)+len(narrow)]
	}
	to = append(to, 8)
	for _, x := range block {
		to = binary.LittleEndian.AppendUint64(to, math.Float64bits(math.Abs(x)))
	}
	return to
}

func fillNarrow(to []byte, block []float64) bool {
	for i, x := range block {
		narrow := float32(x)
		if float64(narrow) != x {
			return false
		}
		binary.LittleEndian.PutUint32(to[4*i:4*i+4], math.Float32bits(narrow)&^(1<<31))
	}
	return true
}
