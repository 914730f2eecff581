// Package datasets holds the losses of real classifiers, for examples and tests.
//
// A row is a held-out example. In the breast-cancer and digits tables, a column is a logistic
// regression on a random half of the features, fitted on a separate 40% of the data, so a uniform
// prior over the columns has not seen these rows. Brier losses are halved to lie in [0, 1].
//
// Their source data are from the UCI Machine Learning Repository, under CC BY 4.0: Breast Cancer
// Wisconsin (Diagnostic) by Wolberg, Mangasarian, Street and Street, and Optical Recognition
// of Handwritten Digits by Alpaydin and Kaynak.
package datasets

import (
	"bytes"
	"embed"
	"io/fs"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

//go:embed data
var files embed.FS

// BreastCancerBrier returns the Brier losses of 20 classifiers on 342 tumours.
func BreastCancerBrier() *coinbet.Losses { return read("breast_cancer_brier.csv") }

// BreastCancerErrors returns the 0/1 errors of the same classifiers on the same tumours.
func BreastCancerErrors() *coinbet.Losses { return read("breast_cancer_errors.csv") }

// DigitsBrier returns the Brier losses of 50 classifiers on 1079 handwritten digits.
func DigitsBrier() *coinbet.Losses { return read("digits_brier.npy") }

// FashionTestErrors returns the 0/1 errors of three fixed models, named logistic, network and tuned,
// on the 10,000 test images of Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research; MIT licence).
func FashionTestErrors() *coinbet.Losses { return read("fashion_test_errors.csv") }

// Files returns the tables as CSV and .npy files, with their credits, in a folder named data.
func Files() fs.FS { return files }

func read(name string) *coinbet.Losses {
	data, _ := files.ReadFile("data/" + name)
	losses, err := lossfile.Options{Input: bytes.NewReader(data)}.Read("-")
	if err != nil {
		panic(err) // the embedded files are fixed and tested
	}
	return losses
}
