package lossfile

import (
	"bytes"
	"runtime/metrics"
	"testing"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Each patch is a count of about 2²⁷, as a repeated and as a packed run.
func TestDamagedParquetAllocatesLittle(t *testing.T) {
	for _, name := range []string{"real-named-snappy", "real-named-groups", "real-named-zstd", "real-named-lz4", "real-named-none", "binary-named"} {
		data := content(t, "testdata/losses/"+name+".parquet")
		for at := range data {
			for _, patch := range []string{"\xfe\xff\xff\x7f", "\xff\xff\xff\x7f"} {
				damaged := bytes.Clone(data)
				copy(damaged[at:], patch)
				before := allocated()
				_, err := Decode(bytes.NewReader(damaged), name, Options{Warn: func(string) {}})
				if size := allocated() - before; size > 32<<20 {
					t.Fatalf("%s with %q at byte %d took %d MiB: %v", name, patch, at, size>>20, err)
				}
			}
		}
	}
}
