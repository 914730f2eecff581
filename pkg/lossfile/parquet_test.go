package lossfile

import (
	"bytes"
	"runtime/metrics"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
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

func TestAPageUnpacksToNoMoreThanItsSize(t *testing.T) {
	plain := bytes.Repeat([]byte("loss"), 1<<22)
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
		body, err := codec.Encode(nil, plain)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decompress(nil, codec.CompressionCodec(), body, int32(len(plain))); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%v: an honest page gave %d bytes and %v", codec, len(got), err)
		}
		if got, err := decompress(nil, codec.CompressionCodec(), body, 100); err == nil {
			t.Errorf("%v: a page of 100 bytes gave %d", codec, len(got))
		}
	}
}
