package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/coinbet/coinbet/internal/format/npy"
)

const fileRows, fileColumns = 10_000_000, 100

// writeLarge writes a float32 .npy. Its rows are windows, at random, into a pool of losses, which is quicker than 10^9
// draws.
func writeLarge(path string, r regime) {
	const pool = 200_000
	var encoded []byte
	for _, x := range r.job(pool, fileColumns).values {
		encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(float32(x)))
	}
	file := must(os.Create(path))
	check(npy.WriteFloat32Header(file, fileRows, fileColumns))
	const window, rowBytes = 1000, 4 * fileColumns
	rng := rand.New(rand.NewPCG(3, 3))
	for range fileRows / window {
		must(file.Write(encoded[rng.IntN(pool-window)*rowBytes:][:window*rowBytes]))
	}
	check(file.Sync())
	check(file.Close())
}

func init() { groups["file"] = benchFile }

func benchFile(t *table) {
	w := newWorkshop()
	defer w.remove()
	path := w.path("losses.npy")
	writeLarge(path, network)
	bound := fmt.Sprint("bound losses.npy --hash-only --weights uniform --kl ", int(network.kl(fileRows)))
	hash := func() {
		file := must(os.Open(path))
		must(io.CopyBuffer(sha256.New(), struct{ io.Reader }{file}, make([]byte, 1<<18)))
		check(file.Close())
	}
	t.costs("`bound` on a 4 GB .npy, against reading and hashing it", fastest(3, w.job(bound), hash), 2)
	t.atMost("Its memory", peakMegabytes(w.command(bound)), 500, " MB", "peak resident size")
}
