package lossfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func streamEverything(t testing.TB) {
	held := heldCells
	heldCells = 0
	t.Cleanup(func() { heldCells = held })
}

func npyHeader(fortran, shape string) []byte {
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n",
		"{'descr': '<f4', 'fortran_order': "+fortran+", 'shape': ("+shape+"), }")
}

// saveRandom writes a float32 array of several blocks, after change has seen it.
func saveRandom(t testing.TB, n, m int, fortran bool, change func(rowMajor []float64)) (path string, rowMajor []float64) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	rowMajor = make([]float64, n*m)
	for i := range rowMajor {
		rowMajor[i] = float64(rng.Float32())
	}
	change(rowMajor)
	data := npyHeader(map[bool]string{true: "True", false: "False"}[fortran], fmt.Sprint(n, ", ", m))
	for k := range rowMajor {
		if fortran {
			k = k%n*m + k/n
		}
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(rowMajor[k])))
	}
	path = filepath.Join(t.TempDir(), "losses.npy")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path, rowMajor
}

func unchanged([]float64) {}

func TestAStreamedFileEqualsAHeldOne(t *testing.T) {
	for _, fortran := range []bool{false, true} {
		path, want := saveRandom(t, 9001, 41, fortran, unchanged)
		for i, o := range []Options{{}, {Transpose: true}, {Columns: []string{"40", "2-4"}},
			{Transpose: true, Columns: []string{"9000"}}, {Range: tenfold}} {
			t.Run(fmt.Sprint(fortran, i), func(t *testing.T) {
				held, err := ReadWith(path, o)
				if err != nil {
					t.Fatal(err)
				}
				streamEverything(t)
				streamed, err := ReadWith(path, o)
				if err != nil {
					t.Fatal(err)
				}
				got := valuesOf(t, streamed)
				if streamed.Hash() != held.Hash() || !slices.Equal(got, valuesOf(t, held)) || i == 0 && !slices.Equal(got, want) {
					t.Error("the tables differ")
				}
			})
		}
	}
}

func TestNumPyFixturesStream(t *testing.T) {
	streamEverything(t)
	for _, path := range fixtures(t, "losses/*.np[yz]") {
		losses, err := ReadWith(path, fixtureOptions(path))
		if err != nil {
			t.Fatal(err)
		}
		if _, want := fixtureTable(filepath.Base(path)); !slices.Equal(valuesOf(t, losses), want) {
			t.Error(path, "differs")
		}
	}
}

func TestAStreamNamesTheBadCell(t *testing.T) {
	streamEverything(t)
	path, _ := saveRandom(t, 9001, 41, false, func(x []float64) { x[8000*41+6] = 1.0000001 })
	for _, o := range []Options{{}, {Transpose: true}, {Columns: []string{"7"}}, {Range: coinbet.Range{Low: -1, High: 1}}} {
		_, err := ReadWith(path, o)
		wantError(t, err, "just-outside", "row 8001, column 7", "Options.Clip")
	}
	var warnings heard
	losses, err := ReadWith(path, Options{Clip: true, Warn: warnings.add})
	if err != nil || valuesOf(t, losses)[8000*41+6] != 1 || len(warnings) != 1 {
		t.Error(err, warnings)
	}
}

func TestAFileThatChangesBetweenScansIsAnError(t *testing.T) {
	streamEverything(t)
	for name, change := range map[string]func([]byte) []byte{
		"one bit":   func(data []byte) []byte { data[len(data)-4] ^= 1; return data },
		"truncated": func(data []byte) []byte { return data[:len(data)/2] },
	} {
		path, _ := saveRandom(t, 9001, 41, false, unchanged)
		losses, err := Read(path)
		if err = errors.Join(err, os.WriteFile(path, change(content(t, path)), 0o600)); err != nil {
			t.Fatal(err)
		}
		if _, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(41),
			0)}); notice.Of(err).Code != "file-changed" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATableTooLargeForMemoryIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.npy")
	header := npyHeader("False", "3000000, 100")
	if err := errors.Join(os.WriteFile(path, header, 0o600), os.Truncate(path, int64(len(header))+4*3e8)); err != nil {
		t.Fatal(err)
	}
	before := allocated()
	_, err := ReadWith(path, Options{InMemory: true})
	if wantError(t, err, "too-large-to-shuffle", "Request.InOrder"); allocated()-before > 1<<20 {
		t.Error("it took", allocated()-before, "bytes")
	}
}

type countingBar struct{ steps atomic.Int64 }

func (b *countingBar) Add(steps int64) { b.steps.Add(steps) }
func (b *countingBar) Finish()         {}

func TestAStreamShowsProgressAndStops(t *testing.T) {
	streamEverything(t)
	path, _ := saveRandom(t, 9001, 41, false, unchanged)
	var bar countingBar
	interrupt, stop := context.WithCancel(t.Context())
	defer host.Set(host.Host{Interrupt: interrupt, NewBar: func(string, int64) host.Bar { return &bar }})()
	losses, err := Read(path)
	if err != nil || bar.steps.Load() != 9001 {
		t.Fatal(err, bar.steps.Load())
	}
	stop()
	if err := losses.Scan(func([]float64) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Error("an interrupted scan gave", err)
	}
}

func TestABoastfulHeaderAllocatesNothing(t *testing.T) {
	for _, shape := range []string{"100000000, 1", "4294967296, 4294967296", "99999999999999999999,"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := decode(bytes.NewReader(append(npyHeader("False", shape), 0, 0, 0, 0)), "array", Options{})
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 1<<20 {
			t.Errorf("(%s): got %v after allocating %d bytes", shape, err, allocated)
		}
	}
}

// BenchmarkScan gives the time of one scan of a float32 file as a share of that of reading and hashing it.
func BenchmarkScan(b *testing.B) {
	for _, fortran := range []bool{false, true} {
		b.Run(fmt.Sprint("fortran=", fortran), func(b *testing.B) {
			path, _ := saveRandom(b, 500_000, 100, fortran, unchanged)
			losses, err := Read(path)
			if err != nil {
				b.Fatal(err)
			}
			scanning, hashing := time.Hour, time.Hour
			for b.Loop() {
				start := time.Now()
				scanErr := losses.Scan(func([]float64) error { return nil })
				middle := time.Now()
				file, openErr := os.Open(path)
				_, copyErr := io.Copy(sha256.New(), file)
				if err := errors.Join(scanErr, openErr, copyErr, file.Close()); err != nil {
					b.Fatal(err)
				}
				scanning, hashing = min(scanning, middle.Sub(start)), min(hashing, time.Since(middle))
			}
			b.ReportMetric(float64(scanning)/float64(hashing), "scan/hash")
		})
	}
}
