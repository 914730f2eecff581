package datasets

import (
	"bytes"
	"encoding/csv"
	"strconv"

	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Package lossfile would read these files, but its Parquet reader does not build as a Go plugin,
// which is how gophernotes imports a package.

// fromCSV reads a line of names, then rows of losses.
func fromCSV(file []byte) *coinbet.Losses {
	lines := must(csv.NewReader(bytes.NewReader(file)).ReadAll())
	names, rows := lines[0], lines[1:]
	var values []float64
	for _, row := range rows {
		for _, cell := range row {
			values = append(values, must(strconv.ParseFloat(cell, 64)))
		}
	}
	return must(must(coinbet.FromMatrix(len(rows), len(names), values)).Described(coinbet.Description{Names: names}))
}

// fromNumPy reads an array in C order.
func fromNumPy(file []byte) *coinbet.Losses {
	header := must(npy.ReadHeader(bytes.NewReader(file), int64(len(file))))
	values := make([]float64, header.Rows*header.Columns)
	header.Type.Convert(values, file[header.Offset:])
	return must(coinbet.FromMatrix(header.Rows, header.Columns, values))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // the embedded files are fixed and tested
	}
	return value
}
