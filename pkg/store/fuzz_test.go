package store

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// FuzzStoredTable gives the reader any .npy file. What it accepts must be stored and read back under one hash.
func FuzzStoredTable(f *testing.F) {
	rows, _ := coinbet.FromColumns([]float64{0, 0.25, 1}, []float64{0.5, 1e-300, 0.1})
	counts, _ := coinbet.FromCounts([]coinbet.Count{{Loss: 0, Count: 9e11}, {Loss: 1, Count: 1e11}}, []coinbet.Count{{Loss: 0.3, Count: 1e12}})
	for _, losses := range []*coinbet.Losses{rows, counts} {
		row, err := newInputRow(losses)
		if err != nil {
			f.Fatal(err)
		}
		zip, _ := gzip.NewReader(bytes.NewReader(row.Data))
		file, _ := io.ReadAll(zip)
		f.Add(row.N, row.M, row.Layout, file)
	}
	zip, _ := gzip.NewWriterLevel(nil, gzip.NoCompression)
	f.Fuzz(func(t *testing.T, n, m int, layout string, file []byte) {
		var data bytes.Buffer
		zip.Reset(&data)
		_, _ = zip.Write(file)
		_ = zip.Close()
		losses, err := (&inputRow{N: n, M: m, Layout: layout, Data: data.Bytes()}).decode()
		if err != nil {
			return
		}
		row, err := newInputRow(losses)
		if err == nil {
			_, err = row.losses()
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
