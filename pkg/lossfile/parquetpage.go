package lossfile

import (
	"encoding/binary"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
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
		if body, err = p.decompress(body); err != nil {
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

func (p *page) decompress(body []byte) ([]byte, error) {
	codec, claimed := p.column.Compression(), uint64(0)
	switch codec.CompressionCodec() {
	case format.Lz4Raw: // on any error, parquet-go doubles its buffer and tries again
		plain := make([]byte, p.UncompressedPageSize)
		size, err := lz4.UncompressBlock(body, plain)
		return plain[:size], err
	case format.Snappy:
		claimed, _ = binary.Uvarint(body)
	case format.Zstd:
		var frame zstd.Header
		if err := frame.Decode(body); err != nil {
			return nil, err
		}
		claimed = frame.FrameContentSize
	}
	if claimed > uint64(p.UncompressedPageSize) {
		return nil, errParquetSize
	}
	return codec.Decode(nil, body)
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
