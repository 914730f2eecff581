// Package datasets holds the losses of real classifiers, for examples and tests.
//
// A row is a held-out example. A column is a logistic regression on a random half of the
// features, fitted on a separate 40% of the data, so a uniform prior over the columns has
// not seen these rows. Brier losses are halved to lie in [0, 1].
//
// The source data are from the UCI Machine Learning Repository, under CC BY 4.0: Breast Cancer
// Wisconsin (Diagnostic) by Wolberg, Mangasarian, Street and Street, and Optical Recognition
// of Handwritten Digits by Alpaydin and Kaynak.
package datasets

import (
	"bytes"
	"embed"
	"encoding/binary"
	"encoding/csv"
	"strconv"
	"sync"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

//go:embed data
var files embed.FS

var (
	breastCancerBrier  = embedded("breast_cancer_brier.csv")
	breastCancerErrors = embedded("breast_cancer_errors.csv")
	digitsBrier        = embedded("digits_brier.npy")
)

// BreastCancerBrier returns the Brier losses of 20 classifiers on 342 tumours.
func BreastCancerBrier() *coinbet.Losses { return breastCancerBrier() }

// BreastCancerErrors returns the 0/1 errors of the same classifiers on the same tumours.
func BreastCancerErrors() *coinbet.Losses { return breastCancerErrors() }

// DigitsBrier returns the Brier losses of 50 classifiers on 1079 handwritten digits.
func DigitsBrier() *coinbet.Losses { return digitsBrier() }

func embedded(name string) func() *coinbet.Losses {
	return sync.OnceValue(func() *coinbet.Losses {
		data := must(files.ReadFile("data/" + name))
		var values []float64
		if name == "digits_brier.npy" {
			narrow := make([]float32, 1079*50)
			must(binary.Decode(data[128:], binary.LittleEndian, narrow))
			for _, x := range narrow {
				values = append(values, float64(x))
			}
			return must(coinbet.FromMatrix(1079, 50, values))
		}
		rows := must(csv.NewReader(bytes.NewReader(data)).ReadAll())
		for _, row := range rows[1:] {
			for _, cell := range row {
				values = append(values, must(strconv.ParseFloat(cell, 64)))
			}
		}
		return must(must(coinbet.FromMatrix(len(rows)-1, len(rows[0]), values)).Described(coinbet.Description{Names: rows[0]}))
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // the embedded files are fixed and tested
	}
	return value
}
