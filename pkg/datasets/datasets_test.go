package datasets_test

import (
	"math"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

// The expected ends were computed outside this program.
func TestTablesGiveTheReferenceIntervals(t *testing.T) {
	for losses, want := range map[*coinbet.Losses][2]float64{
		datasets.BreastCancerBrier():  {0.027222521, 0.071999236},
		datasets.BreastCancerErrors(): {0.018568844, 0.104093392},
		datasets.DigitsBrier():        {0.073513052, 0.114375386},
	} {
		r, err := coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(losses.M()))})
		if err != nil || math.Abs(r.Lower-want[0]) > 1e-9 || math.Abs(r.Upper-want[1]) > 1e-9 {
			t.Errorf("%v: got [%v, %v], %v; want %v", losses, r.Lower, r.Upper, err, want)
		}
	}
}
