package testenv

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// FashionCells returns a column of fashion_test_scores.csv, for a test of a package directly under pkg.
func FashionCells(t *testing.T, name string) (cells []string) {
	t.Helper()
	file, err := os.ReadFile("../datasets/data/fashion_test_scores.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(file))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

// FashionColumn is FashionCells for a column of numbers.
func FashionColumn(t *testing.T, name string) *coinbet.Losses {
	t.Helper()
	var values []float64
	for _, cell := range FashionCells(t, name) {
		x, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, x)
	}
	losses, err := coinbet.FromColumns(values)
	if err != nil {
		t.Fatal(err)
	}
	return losses
}
