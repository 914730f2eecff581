package parquetfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

var errSize = errors.New("a header claims more than the file holds")

// An unpacker hands parquet-go the pages of a chunk, checked and decompressed. Left to itself, the library allocates
// whatever a page claims, doubles a buffer without end on a damaged LZ4 block, and lacks the older LZ4 codec.
type unpacker struct {
	chunk    *format.ColumnMetaData
	stored   []byte
	pages    []byte // those still to come
	rows     int64  // in those pages
	maxLevel int    // the definition level of a value that is not null

	header, body, buffer []byte // what is left of the present page, and its memory
	err                  error
}

// unpackers lets one chunk use the buffers of another.
var unpackers = sync.Pool{New: func() any { return new(unpacker) }}

// bytesAt reads into buffer, if that is large enough.
func bytesAt(buffer []byte, data *io.SectionReader, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > data.Size()-offset {
		return nil, errSize
	}
	buffer = record.Resize(buffer, int(length))
	_, err := data.ReadAt(buffer, offset)
	return buffer, err
}

func decodeThrift[T any](data []byte, into *T) (length int, err error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

// ReadAt ignores the offset, since parquet-go reads a chunk from its start to its end.
func (u *unpacker) ReadAt(p []byte, _ int64) (int, error) {
	for u.err == nil && len(u.header)+len(u.body) == 0 {
		u.err = u.nextPage()
	}
	if u.err != nil {
		return 0, u.err
	}
	n := copy(p, u.header)
	more := copy(p[n:], u.body)
	u.header, u.body = u.header[n:], u.body[more:]
	return n + more, nil
}

func (u *unpacker) nextPage() error {
	var h format.PageHeader
	length, err := decodeThrift(u.pages, &h)
	if err != nil {
		return err
	}
	within := func(size int32, limit int64) bool { return size >= 0 && int64(size) <= limit }
	v1, v2 := &h.DataPageHeader.V, &h.DataPageHeaderV2.V
	count, codec, levels := max(v1.NumValues, v2.NumValues), u.chunk.Codec, int32(0)
	if u.pages = u.pages[length:]; !within(h.CompressedPageSize, int64(len(u.pages))) || !within(count, u.rows) ||
		!within(h.UncompressedPageSize, u.chunk.TotalUncompressedSize) || !within(v2.NumNulls, int64(count)) {
		return errSize
	}
	stored := u.pages[:h.CompressedPageSize:h.CompressedPageSize]
	if u.pages, u.rows = u.pages[len(stored):], u.rows-int64(count); h.CRC != 0 &&
		uint32(h.CRC) != crc32.ChecksumIEEE(stored) {
		return errors.New("a page's checksum is wrong")
	}
	if count == 0 && h.Type != format.DictionaryPage {
		return nil
	}
	if h.Type == format.DataPageV2 { // its levels are not compressed
		levels = v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength
	}
	if v2.IsCompressed.Valid && !v2.IsCompressed.V || int(levels) == len(stored) {
		codec = format.Uncompressed
	}
	if u.buffer, err = decompress(u.buffer, codec, stored[levels:], h.UncompressedPageSize); err != nil {
		return err
	}
	if u.body = u.buffer; levels > 0 {
		u.body = append(stored[:levels:levels], u.buffer...)
	}
	if !u.countsFit(&h, u.body, uint64(count)) {
		return errSize
	}
	h.CompressedPageSize, h.CRC = int32(len(u.body)), 0
	u.header, err = thrift.Marshal(new(thrift.CompactProtocol), &h)
	return err
}

// decompress reuses a buffer. It refuses a body that unpacks to more than its page's size.
func decompress(buffer []byte, codec format.CompressionCodec, body []byte, size int32) (plain []byte, err error) {
	var stream io.Reader = bytes.NewReader(body)
	switch codec {
	case format.Uncompressed:
		return append(buffer[:0], body...), nil
	case format.Lz4Raw, format.Lz4: //nolint:staticcheck // old files use it
		plain = record.Resize(buffer, int(size))
		if codec != format.Lz4Raw && unpackHadoop(plain, body) {
			return plain, nil
		}
		length, err := lz4.UncompressBlock(body, plain)
		return plain[:length], err
	case format.Snappy:
		if claimed, _ := binary.Uvarint(body); claimed > uint64(size) {
			return nil, errSize
		}
		return parquet.Snappy.Decode(buffer[:cap(buffer)], body)
	case format.Gzip:
		stream, err = gzip.NewReader(stream)
	case format.Brotli:
		stream = brotli.NewReader(stream)
	case format.Zstd:
		var frame zstd.Header
		if err := frame.Decode(body); err != nil || frame.FrameContentSize > uint64(size) {
			return nil, cmp.Or(err, errSize)
		}
		if frame.HasFCS {
			return parquet.Zstd.Decode(buffer[:0], body)
		}
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1)) // so it starts no goroutine, and needs no Close
	default:
		return nil, notice.Refuse("unsupported", "the Parquet file uses the codec %s, which is not supported; "+
			"write it again with pandas' or DuckDB's defaults", codec)
	}
	if err != nil {
		return nil, err
	}
	all := bytes.NewBuffer(buffer[:0])
	if _, err = all.ReadFrom(io.LimitReader(stream, int64(size)+1)); all.Len() > int(size) {
		return nil, errSize
	}
	return all.Bytes(), err
}

// countsFit reports whether the counts inside a page stay within the number of its values.
func (u *unpacker) countsFit(h *format.PageHeader, body []byte, limit uint64) bool {
	var levels []byte
	encoding := h.DataPageHeader.V.Encoding
	switch v2 := &h.DataPageHeaderV2.V; {
	case h.Type == format.DictionaryPage:
		return int(h.DictionaryPageHeader.V.NumValues) <= 8*len(body)
	case h.Type == format.DataPageV2:
		body, encoding = body[v2.RepetitionLevelsByteLength:], v2.Encoding
		levels, body = body[:v2.DefinitionLevelsByteLength], body[v2.DefinitionLevelsByteLength:]
	case u.maxLevel > 0:
		end := 4 + int(binary.LittleEndian.Uint32(body))
		levels, body = body[4:end], body[end:]
	}
	if !runsFit(levels, uint64(bits.Len(uint(u.maxLevel))), limit) {
		return false
	}
	switch encoding {
	case format.RLEDictionary, format.PlainDictionary: //nolint:staticcheck // format 1.0 uses it
		return len(body) == 0 || runsFit(body[1:], uint64(body[0]), limit)
	case format.RLE:
		return len(body) == 0 || runsFit(body[4:], 1, limit)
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

// unpackHadoop reports whether a body fills plain as LZ4 blocks that each follow their unpacked and packed sizes.
// Under the legacy LZ4 codec, some writers framed their blocks so, and some did not.
func unpackHadoop(plain, body []byte) bool {
	for len(body) >= 8 {
		size, packed := int64(binary.BigEndian.Uint32(body)), int64(binary.BigEndian.Uint32(body[4:]))
		if body = body[8:]; size > int64(len(plain)) || packed > int64(len(body)) {
			return false
		}
		if length, err := lz4.UncompressBlock(body[:packed], plain[:size]); err != nil || int64(length) != size {
			return false
		}
		plain, body = plain[size:], body[packed:]
	}
	return len(plain) == 0 && len(body) == 0
}
