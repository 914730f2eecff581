package lossfile

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// fuzzTable checks that no input panics, and that a table read whole has the rows that are read one by one.
func fuzzTable(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		for _, path := range fixtures(f, pattern) {
			f.Add(content(f, path), uint16(0))
			if strings.Contains(path, "logs") {
				f.Add(content(f, path), uint16(0x2100)) // metrics.loss
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, flags uint16) {
		o := Options{Header: Presence(flags&3) % 3, Index: Presence(flags>>2&3) % 3, Transpose: flags&16 != 0,
			DecimalComma: flags&32 != 0, Warn: func(string) {}}
		if flags&64 != 0 {
			o.Columns = []string{"2", "1"}
		}
		if flags&128 != 0 {
			o.Range, o.Clip = tenfold, true
		}
		if flags&256 != 0 {
			o.Loss = []string{"a", "2", "metrics.loss", "small"}[flags>>12&3]
		}
		if flags&512 != 0 {
			o.Group = []string{"1", "doc_id"}[flags>>14&1]
		}
		if flags&1024 != 0 {
			o.SkipRows = []string{"mean", "0"}
		}
		losses, err := Decode(bytes.NewReader(data), "input", o)
		rows, rowsErr := DecodeRows(bytes.NewReader(data), "input", o)
		if rowsErr != nil {
			return
		}
		values, rowsErr := drain(rows)
		if slices.ContainsFunc(values, func(x float64) bool { return !(x >= 0 && x <= 1) }) {
			t.Errorf("the rows leave [0, 1]: %v", values)
		}
		// Text and groups are read in another way from a pipe.
		e, ungrouped := rows.table.(*examples)
		if !ungrouped {
			return
		}
		if _, isText := e.source.(*textTable); !isText && (err == nil) != (rowsErr == nil) {
			t.Errorf("whole: %v; by rows: %v", err, rowsErr)
		} else if !isText && err == nil && !slices.Equal(values, valuesOf(t, losses)) {
			t.Error("the rows differ from the whole")
		}
	})
}

func FuzzText(f *testing.F) {
	for _, c := range accepted {
		f.Add([]byte(c.text), uint16(0))
	}
	for _, c := range refused {
		f.Add([]byte(c.text), uint16(0))
	}
	fuzzTable(f, "losses/*.csv*", "losses/*.t[sx]*", "logs/*.[cjt]*", "losses/*.json")
}

func FuzzNPY(f *testing.F)     { fuzzTable(f, "*/*.npy") }
func FuzzNPZ(f *testing.F)     { fuzzTable(f, "*/*.npz") }
func FuzzParquet(f *testing.F) { fuzzTable(f, "*/*.parquet") }

func FuzzWeights(f *testing.F) {
	for _, path := range fixtures(f, "weights/*.[cjt]*") {
		f.Add(content(f, path))
	}
	all, picked := namedTable(f), namedTable(f, "large", "small")
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, of := range []Hypotheses{all, picked} {
			weights, err := DecodeWeightsWith(bytes.NewReader(data), "input", of, quietly)
			if err == nil && (len(weights) != 3 && len(weights) != of.M() || !(slices.Min(weights) >= 0)) {
				t.Errorf("got %v", weights)
			}
		}
	})
}

func FuzzShortDecimal(f *testing.F) {
	for _, cell := range []string{"0.1", ".5", "1.", ".", "1.2.3", "9007199254740991", "0.9007199254740993",
		"0.00000000000000001"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		want, err := strconv.ParseFloat(cell, 64)
		if got, ok := shortDecimal(cell); ok && (err != nil || got != want) {
			t.Errorf("got %v, want %v, %v", got, want, err)
		}
	})
}
