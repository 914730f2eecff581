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
	counts, _ := coinbet.FromCounts([]coinbet.Count{{Loss: 0, Count: 9e11}, {Loss: 1, Count: 1e11}},
		[]coinbet.Count{{Loss: 0.3, Count: 1e12}})
	for _, losses := range []*coinbet.Losses{rows, counts} {
		row, file := encodeTable(f, losses)
		zip, _ := gzip.NewReader(file)
		plain, _ := io.ReadAll(zip)
		f.Add(row.N, row.M, row.Layout, plain)
	}
	zip, _ := gzip.NewWriterLevel(nil, gzip.NoCompression)
	f.Fuzz(func(t *testing.T, n, m int, layout string, file []byte) {
		var data bytes.Buffer
		zip.Reset(&data)
		_, _ = zip.Write(file)
		_ = zip.Close()
		losses, err := (&inputRow{N: n, M: m, Layout: layout}).decode(nil, &data)
		if err != nil {
			return
		}
		row, stored := encodeTable(t, losses)
		if back, err := row.decode(nil, stored); err != nil || back.Hash() != losses.Hash() {
			t.Fatal("the table came back changed: ", err)
		}
	})
}

func encodeTable(t testing.TB, losses *coinbet.Losses) (inputRow, *bytes.Buffer) {
	row, file := inputRow{N: losses.N(), M: losses.M()}, new(bytes.Buffer)
	err := row.encode(losses, func(block []byte) error {
		_, err := file.Write(block)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return row, file
}
