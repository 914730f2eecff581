package lossfile

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
)

var errParquetSize = errors.New("a header claims more than the file holds")

// openParquet checks the sizes in a file's footer: parquet-go allocates whatever they claim.
func openParquet(data blob) (*parquet.File, error) {
	tail, err := bytesAt(data, data.Size()-8, 8)
	if err != nil || string(tail[4:]) != "PAR1" {
		return nil, errors.New("it has no footer")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	footer, err := bytesAt(data, data.Size()-8-length, length)
	if err != nil {
		return nil, err
	}
	if _, err := decodeThrift(footer, &struct{}{}); err != nil { // skips every field, and so walks every list
		return nil, err
	}
	return parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// checkColumn checks the sizes that the pages of a flat column claim, in their headers and inside.
func checkColumn(data blob, file *parquet.File, column *parquet.Column) error {
	for _, group := range file.Metadata().RowGroups {
		chunk := &group.Columns[column.Index()].MetaData
		pages, err := bytesAt(data, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize)
		if err != nil {
			return err
		}
		for len(pages) > 0 {
			p := page{column: column}
			length, err := decodeThrift(pages, &p.PageHeader)
			if err != nil {
				return err
			}
			if pages = pages[length:]; !within(p.CompressedPageSize, int64(len(pages))) ||
				!within(p.UncompressedPageSize, chunk.TotalUncompressedSize) || !within(p.values(), file.NumRows()) ||
				!within(p.DictionaryPageHeader.V.NumValues, int64(p.UncompressedPageSize)) {
				return errParquetSize
			}
			if err := p.check(pages[:p.CompressedPageSize]); err != nil {
				return err
			}
			pages = pages[p.CompressedPageSize:]
		}
	}
	return nil
}

func within(size int32, limit int64) bool { return size >= 0 && int64(size) <= limit }

func bytesAt(data blob, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > data.Size()-offset {
		return nil, errParquetSize
	}
	part := make([]byte, length)
	_, err := data.ReadAt(part, offset)
	return part, err
}

func decodeThrift[T any](data []byte, into *T) (length int, err error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}
