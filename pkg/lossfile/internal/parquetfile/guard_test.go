package parquetfile

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

func TestAPageUnpacksToNoMoreThanItsSize(t *testing.T) {
	plain := bytes.Repeat([]byte("loss"), 1<<22)
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
		body, err := codec.Encode(nil, plain)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decompress(nil, codec.CompressionCodec(), body, int32(len(plain))); err != nil ||
			!bytes.Equal(got, plain) {
			t.Errorf("%v: an honest page gave %d bytes and %v", codec, len(got), err)
		}
		if got, err := decompress(nil, codec.CompressionCodec(), body, 100); err == nil {
			t.Errorf("%v: a page of 100 bytes gave %d", codec, len(got))
		}
	}
}
