package lossfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A page is checked before parquet-go decodes it, since one damaged byte inside can make that allocate without end.
// A page that is too short for its own lengths panics here, and decodeParquet reports it as damaged.
type page struct {
	format.PageHeader
	column *parquet.Column
}

func (p *page) values() int32 {
	return max(p.DataPageHeader.V.NumValues, p.DataPageHeaderV2.V.NumValues)
}

func (p *page) check(body []byte) (err error) {
	var levels []byte // they tell values from nulls
	encoding, compressed := p.DataPageHeader.V.Encoding, true
	if v2 := p.DataPageHeaderV2.V; p.Type == format.DataPageV2 {
		body = body[v2.RepetitionLevelsByteLength:]
		levels, body = body[:v2.DefinitionLevelsByteLength], body[v2.DefinitionLevelsByteLength:]
		encoding, compressed = v2.Encoding, !v2.IsCompressed.Valid || v2.IsCompressed.V
	}
	if compressed && len(body) > 0 {
		if body, err = decompress(p.column.Compression(), body, p.UncompressedPageSize); err != nil {
			return err
		}
	}
	if p.Type == format.DataPage && p.column.Optional() {
		end := 4 + int(binary.LittleEndian.Uint32(body))
		levels, body = body[4:end], body[end:]
	}
	if limit := uint64(p.values()); !runsFit(levels, 1, limit) || len(body) > 0 && !valuesFit(body, encoding, limit) {
		return errParquetSize
	}
	return nil
}

// decompress refuses a body that unpacks to more than its page's size.
func decompress(codec compress.Codec, body []byte, size int32) (plain []byte, err error) {
	var stream io.Reader = bytes.NewReader(body)
	switch codec.CompressionCodec() {
	case format.Lz4Raw: // on any error, parquet-go doubles its buffer and tries again
		plain = make([]byte, size)
		length, err := lz4.UncompressBlock(body, plain)
		return plain[:length], err
	case format.Snappy:
		if claimed, _ := binary.Uvarint(body); claimed > uint64(size) {
			return nil, errParquetSize
		}
		return codec.Decode(nil, body)
	case format.Gzip:
		stream, err = gzip.NewReader(stream)
	case format.Brotli:
		stream = brotli.NewReader(stream)
	case format.Zstd:
		var frame zstd.Header
		if err := frame.Decode(body); err != nil || frame.FrameContentSize > uint64(size) {
			return nil, cmp.Or(err, errParquetSize)
		}
		if frame.HasFCS {
			return codec.Decode(nil, body)
		}
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1)) // so it starts no goroutine, and needs no Close
	default:
		return codec.Decode(nil, body)
	}
	if err != nil {
		return nil, err
	}
	if plain, err = io.ReadAll(io.LimitReader(stream, int64(size)+1)); len(plain) > int(size) {
		return nil, errParquetSize
	}
	return plain, err
}

// valuesFit reports whether the counts inside encoded values stay within a limit.
func valuesFit(body []byte, encoding format.Encoding, limit uint64) bool {
	switch encoding {
	case format.RLEDictionary, format.PlainDictionary: //nolint:staticcheck // files of format 1.0 use it
		return runsFit(body[1:], uint64(body[0]), limit)
	case format.RLE:
		return runsFit(body[4:], 1, limit)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray:
		var count uint64
		for range 3 { // the count follows the sizes of a block
			var length int
			count, length = binary.Uvarint(body)
			body = body[length:]
		}
		return count <= limit
	}
	return true
}

// runsFit walks Parquet's hybrid of repeated values and packed groups of eight, each of the given width in bits.
func runsFit(runs []byte, width, limit uint64) bool {
	const padding = 1024 // writers fill up their last packed block
	for limit += padding; len(runs) > 0; {
		header, length := binary.Uvarint(runs)
		count, size := header>>1, (width+7)/8
		if length <= 0 || count > limit {
			return false
		}
		if header&1 == 1 {
			count, size = 8*count, count*width
		}
		if count > limit {
			return false
		}
		limit, runs = limit-count, runs[min(uint64(length)+size, uint64(len(runs))):]
	}
	return true
}
