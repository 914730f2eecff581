package lossfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A chunkReader walks the pages of a column's chunk, and reuses its buffers from one chunk to the next.
//
// parquet-go decodes the values, but allocates whatever their counts claim, so each page is checked first.
// A page that is too short for its own lengths panics here, and openParquet reports it as damaged.
type chunkReader[T float64 | string] struct {
	data    blob
	null    T
	convert func(*pageValues, []T) []T

	chunk, plain, levels []byte
	indices              []int32
	values               pageValues
	dictionary           []T
}

func (r *chunkReader[T]) readPages(c *parquetColumn, chunk *format.ColumnMetaData, out []T) (err error) {
	start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	if r.chunk, err = bytesAt(r.chunk, r.data, start, chunk.TotalCompressedSize); err != nil {
		return err
	}
	r.dictionary = r.dictionary[:0]
	for pages := r.chunk; len(pages) > 0; {
		var h format.PageHeader
		length, err := decodeThrift(pages, &h)
		if err != nil {
			return err
		}
		count := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues)
		if pages = pages[length:]; !within(h.CompressedPageSize, int64(len(pages))) ||
			!within(h.UncompressedPageSize, chunk.TotalUncompressedSize) || !within(count, int64(len(out))) {
			return errParquetSize
		}
		body := pages[:h.CompressedPageSize:h.CompressedPageSize]
		switch pages = pages[len(body):]; {
		case h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(body):
			err = errors.New("a page's checksum is wrong")
		case h.Type == format.DictionaryPage && h.DictionaryPageHeader.V.NumValues > 0:
			err = r.readDictionary(c, chunk.Codec, &h, body)
		case (h.Type == format.DataPage || h.Type == format.DataPageV2) && count > 0:
			err, out = r.readData(c, chunk.Codec, &h, body, out[:count:count]), out[count:]
		}
		if err != nil {
			return err
		}
	}
	if len(out) > 0 {
		return errors.New("a column has not one value for each row")
	}
	return nil
}

func within(size int32, limit int64) bool { return size >= 0 && int64(size) <= limit }

func (r *chunkReader[T]) readDictionary(c *parquetColumn, codec format.CompressionCodec, h *format.PageHeader,
	body []byte) (err error) {
	if r.plain, err = decompress(r.plain, codec, body, h.UncompressedPageSize); err != nil {
		return err
	}
	if err := r.values.decode(c, format.Plain, r.plain, int(h.DictionaryPageHeader.V.NumValues)); err != nil {
		return err
	}
	r.dictionary = r.convert(&r.values, r.dictionary[:0])
	return nil
}

// readData fills out, which has the page's length.
func (r *chunkReader[T]) readData(c *parquetColumn, codec format.CompressionCodec, h *format.PageHeader, body []byte,
	out []T) (err error) {
	var levels []byte // they tell values from nulls
	encoding := h.DataPageHeader.V.Encoding
	if v2 := &h.DataPageHeaderV2.V; h.Type == format.DataPageV2 {
		body = body[v2.RepetitionLevelsByteLength:]
		levels, body = body[:v2.DefinitionLevelsByteLength], body[v2.DefinitionLevelsByteLength:]
		if encoding = v2.Encoding; v2.IsCompressed.Valid && !v2.IsCompressed.V || len(body) == 0 {
			codec = format.Uncompressed
		}
	}
	if r.plain, err = decompress(r.plain, codec, body, h.UncompressedPageSize); err != nil {
		return err
	}
	body, present := r.plain, len(out)
	if c.maxLevel > 0 {
		if h.Type == format.DataPage {
			if h.DataPageHeader.V.DefinitionLevelEncoding != format.RLE {
				return unsupportedError("the old BIT_PACKED encoding")
			}
			end := 4 + int(binary.LittleEndian.Uint32(body))
			levels, body = body[4:end], body[end:]
		}
		if present, err = r.readLevels(levels, c.maxLevel, len(out)); err != nil {
			return err
		}
	}
	if present > 0 {
		if err := r.readValues(c, encoding, body, out[:present], len(out)); err != nil {
			return err
		}
	}
	for i := len(out) - 1; i >= present; i-- { // spreads the values among the nulls
		if out[i] = r.null; int(r.levels[i]) == c.maxLevel {
			present--
			out[i] = out[present]
		}
	}
	return nil
}

// readLevels returns how many of a page's values are not null.
func (r *chunkReader[T]) readLevels(encoded []byte, maxLevel, count int) (present int, err error) {
	e := rle.Encoding{BitWidth: bits.Len(uint(maxLevel))}
	if !runsFit(encoded, uint64(e.BitWidth), uint64(count)) {
		return 0, errParquetSize
	}
	if r.levels, err = e.DecodeLevels(r.levels, encoded); err != nil || len(r.levels) < count {
		return 0, cmp.Or(err, errParquetSize)
	}
	return bytes.Count(r.levels[:count], []byte{byte(maxLevel)}), nil
}

func (r *chunkReader[T]) readValues(c *parquetColumn, encoding format.Encoding, body []byte, out []T,
	limit int) (err error) {
	if !valuesFit(body, encoding, uint64(limit)) {
		return errParquetSize
	}
	if !isDictionary(encoding) {
		if err = r.values.decode(c, encoding, body, len(out)); err == nil {
			r.convert(&r.values, out[:0])
		}
		return err
	}
	if r.indices, err = parquet.RLEDictionary.DecodeInt32(r.indices, body); err != nil || len(r.indices) < len(out) {
		return cmp.Or(err, errParquetSize)
	}
	for i := range out {
		out[i] = r.dictionary[r.indices[i]]
	}
	return nil
}

func isDictionary(encoding format.Encoding) bool {
	return encoding == format.RLEDictionary || encoding == format.PlainDictionary //nolint:staticcheck // format 1.0 uses it
}

// decompress reuses a buffer. It refuses a body that unpacks to more than its page's size.
func decompress(buffer []byte, codec format.CompressionCodec, body []byte, size int32) (plain []byte, err error) {
	var stream io.Reader = bytes.NewReader(body)
	switch codec {
	case format.Uncompressed:
		return append(buffer[:0], body...), nil
	case format.Lz4Raw, format.Lz4: //nolint:staticcheck // old files use it
		plain = resize(buffer, int(size))
		if codec != format.Lz4Raw && unpackHadoop(plain, body) {
			return plain, nil
		}
		length, err := lz4.UncompressBlock(body, plain)
		return plain[:length], err
	case format.Snappy:
		if claimed, _ := binary.Uvarint(body); claimed > uint64(size) {
			return nil, errParquetSize
		}
		return parquet.Snappy.Decode(buffer[:cap(buffer)], body)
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
			return parquet.Zstd.Decode(buffer[:0], body)
		}
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1)) // so it starts no goroutine, and needs no Close
	default:
		return nil, unsupportedError("the codec " + codec.String())
	}
	if err != nil {
		return nil, err
	}
	all := bytes.NewBuffer(buffer[:0])
	if _, err = all.ReadFrom(io.LimitReader(stream, int64(size)+1)); all.Len() > int(size) {
		return nil, errParquetSize
	}
	return all.Bytes(), err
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

// valuesFit reports whether the counts inside encoded values stay within a limit.
func valuesFit(body []byte, encoding format.Encoding, limit uint64) bool {
	if isDictionary(encoding) {
		return runsFit(body[1:], uint64(body[0]), limit)
	}
	switch encoding {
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
