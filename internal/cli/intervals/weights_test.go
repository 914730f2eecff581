package intervals

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

func TestWrittenWeightsComeBackExactly(t *testing.T) {
	three, err := coinbet.FromMatrix(1, 3, []float64{0, 0, 0})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range [][]float64{{0, 1.0 / 3, 2.0 / 3}, {5e-324, 1, 1e-300}} {
		for _, name := range []string{"w.csv", "w.npy"} {
			path := filepath.Join(t.TempDir(), name)
			if err := writeWeights(path, want); err != nil {
				t.Fatal(err)
			}
			if got, err := lossfile.ReadWeightsWith(path, three, lossfile.WeightOptions{}); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
	}
}
