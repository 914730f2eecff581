package lossfile

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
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
	presences := []string{"", Present, Absent, ""}
	f.Fuzz(func(t *testing.T, data []byte, flags uint16) {
		o := Options{Header: presences[flags&3], Index: presences[flags>>2&3], Transpose: flags&16 != 0,
			DecimalComma: flags&32 != 0, Warn: quiet}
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
		losses, err := decode(bytes.NewReader(data), "input", o)
		rows, rowsErr := decodeRows(bytes.NewReader(data), "input", o)
		if rowsErr != nil {
			return
		}
		values, rowsErr := drain(rows)
		if slices.ContainsFunc(values, func(x float64) bool { return !(x >= 0 && x <= 1) }) {
			t.Errorf("the rows leave [0, 1]: %v", values)
		}
		// Text is laid out by its first row alone from a pipe, and guards judge the rows so far.
		if binary := bytes.IndexByte(data, 0) >= 0; binary && err == nil && rowsErr == nil &&
			!slices.Equal(values, valuesOf(t, losses)) {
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
		for _, of := range []*coinbet.Losses{all, picked} {
			weights, err := decodeWeights(bytes.NewReader(data), "input", of, quietly)
			if err == nil && (len(weights) != 3 && len(weights) != of.M() || !(slices.Min(weights) >= 0)) {
				t.Errorf("got %v", weights)
			}
		}
	})
}
