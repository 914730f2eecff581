package datasets_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// The expected ends were computed outside this program.
func TestTablesGiveTheReferenceIntervals(t *testing.T) {
	for losses, want := range map[*coinbet.Losses][2]float64{
		datasets.BreastCancerBrier():  {0.027222521, 0.071999236},
		datasets.BreastCancerErrors(): {0.018568844, 0.104093392},
		datasets.DigitsBrier():        {0.073513052, 0.114375386},
	} {
		posterior := coinbet.WithPrior(nil, coinbet.Uniform(losses.M()))
		r, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: posterior})
		if err != nil || math.Abs(r.Lower-want[0]) > 1e-9 || math.Abs(r.Upper-want[1]) > 1e-9 {
			t.Errorf("%v: got [%v, %v], %v; want %v", losses, r.Lower, r.Upper, err, want)
		}
	}
}

// A run must have the same id whether its table came from this package or from the file.
func TestTablesAreThoseThatLossfileReads(t *testing.T) {
	for name, got := range map[string]*coinbet.Losses{
		"breast_cancer_brier.csv":  datasets.BreastCancerBrier(),
		"breast_cancer_errors.csv": datasets.BreastCancerErrors(),
		"digits_brier.npy":         datasets.DigitsBrier(),
		"fashion_test_errors.csv":  datasets.FashionTestErrors(),
	} {
		want, err := lossfile.Read("data/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if got.Hash() != want.Hash() || !reflect.DeepEqual(got.Description(), want.Description()) {
			t.Errorf("%s: got %v, %+v; want %v, %+v", name, got, got.Description(), want, want.Description())
		}
	}
}
