package lossfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Each patch is a count of about 2²⁷, as a repeated and as a packed run.
func TestDamagedParquetAllocatesLittle(t *testing.T) {
	names := []string{"real-named-snappy", "binary-named-version2"}
	if os.Getenv("CI") != "" {
		names = append(names, "real-named-groups", "real-named-zstd", "real-named-lz4", "real-named-none",
			"real-named-decimal", "binary-named")
	}
	for _, name := range names {
		data := content(t, "testdata/losses/"+name+".parquet")
		for at := range data {
			for _, patch := range []string{"\xfe\xff\xff\x7f", "\xff\xff\xff\x7f"} {
				damaged := bytes.Clone(data)
				copy(damaged[at:], patch)
				before := allocated()
				_, err := decode(bytes.NewReader(damaged), name, Options{Warn: quiet})
				if size := allocated() - before; size > 32<<20 {
					t.Fatalf("%s with %q at byte %d took %d MiB: %v", name, patch, at, size>>20, err)
				}
			}
		}
	}
}

// craftParquet writes a required column of doubles, with a version-2 page for each slice. No writer at hand makes
// empty pages or uses the legacy codec. DuckDB reads the former, and pyarrow the latter.
func craftParquet(t *testing.T, codec format.CompressionCodec, pack func([]byte) []byte, pages ...[]float64) []byte {
	t.Helper()
	check := func(data []byte, err error) []byte {
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	file, protocol := []byte("PAR1"), new(thrift.CompactProtocol)
	chunk := format.ColumnMetaData{Type: format.Double, Codec: codec, PathInSchema: []string{"loss"}, DataPageOffset: 4}
	for _, values := range pages {
		var plain, body []byte
		for _, x := range values {
			plain = binary.LittleEndian.AppendUint64(plain, math.Float64bits(x))
		}
		if plain != nil {
			body = pack(plain)
		}
		count := int32(len(values))
		header := check(thrift.Marshal(protocol, &format.PageHeader{
			Type: format.DataPageV2, UncompressedPageSize: 8 * count, CompressedPageSize: int32(len(body)),
			DataPageHeaderV2: thrift.New(format.DataPageHeaderV2{NumValues: count, NumRows: count}),
		}))
		file = slices.Concat(file, header, body)
		chunk.NumValues += int64(count)
		chunk.TotalUncompressedSize += int64(len(header) + len(plain))
	}
	chunk.TotalCompressedSize = int64(len(file) - 4)
	footer := check(thrift.Marshal(protocol, &format.FileMetaData{
		Version: 2, NumRows: chunk.NumValues,
		Schema: []format.SchemaElement{
			{Name: "root", NumChildren: thrift.New[int32](1)},
			{Name: "loss", Type: thrift.New(format.Double), RepetitionType: thrift.New(format.Required)},
		},
		RowGroups: []format.RowGroup{{NumRows: chunk.NumValues, Columns: []format.ColumnChunk{{MetaData: chunk}}}},
	}))
	return append(binary.LittleEndian.AppendUint32(append(file, footer...), uint32(len(footer))), "PAR1"...)
}

func TestRareParquetPages(t *testing.T) {
	with := func(codec compress.Codec) func([]byte) []byte {
		return func(plain []byte) []byte {
			body, err := codec.Encode(nil, plain)
			if err != nil {
				t.Fatal(err)
			}
			return body
		}
	}
	hadoop := func(plain []byte) (body []byte) {
		for part := range slices.Chunk(plain, 8) {
			block := with(&parquet.Lz4Raw)(part)
			body = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(body, uint32(len(part))), uint32(len(block)))
			body = append(body, block...)
		}
		return body
	}
	const legacyLZ4 = format.CompressionCodec(5)
	for name, file := range map[string][]byte{
		"empty":  craftParquet(t, format.Snappy, with(&parquet.Snappy), nil, []float64{0.5}, nil, []float64{0.25, 1}),
		"hadoop": craftParquet(t, legacyLZ4, hadoop, []float64{0.5, 0.25, 1}),
		"bare":   craftParquet(t, legacyLZ4, with(&parquet.Lz4Raw), []float64{0.5, 0.25, 1}),
	} {
		losses, err := decode(bytes.NewReader(file), name, Options{})
		if err != nil || !slices.Equal(valuesOf(t, losses), []float64{0.5, 0.25, 1}) {
			t.Errorf("%s: got %v, %v", name, losses, err)
		}
	}
	_, err := decode(bytes.NewReader(craftParquet(t, format.LZO, slices.Clone, []float64{0.5})), "file", Options{})
	wantError(t, err, "unsupported", "LZO")
}
