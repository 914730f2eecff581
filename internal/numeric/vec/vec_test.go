package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// forTables runs check on every path, with shapes that are no multiple of a vector or a tile.
func forTables(t *testing.T, check func(t *testing.T, rng *rand.Rand, values []float64, m int)) {
	EachPath(func(path string) {
		t.Run(path, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 1))
			shapes := [][2]int{{1, 1}, {7, 8}, {32, 7}, {63, 1}, {9, 65}, {17, 1031}, {1201, 3}, {2111, 67}, {150_001, 1}}
			for _, shape := range shapes {
				values := make([]float64, shape[0]*shape[1])
				for i := range values {
					values[i] = []float64{
						0, 1, 1e-300, rng.Float64(), math.Pow(rng.Float64(), 30), 1 - 1e-12*rng.Float64(),
					}[rng.IntN(6)]
				}
				check(t, rng, values, shape[1])
			}
		})
	})
}

// compare holds a kernel's sum over column j against the plain sum of term.
func compare(t *testing.T, name string, got float64, values []float64, j, m int, allowed func(total float64) float64,
	term func(x float64) float64) {
	t.Helper()
	var want exact.Sum
	for i := j; i < len(values); i += m {
		want.Add(term(values[i]))
	}
	if !(math.Abs(got-want.Value()) <= allowed(math.Abs(want.Value()))) {
		t.Fatalf("%d × %d, column %d: %s is %v, want %v", len(values)/m, m, j, name, got, want.Value())
	}
}

func relative(total float64) float64 { return SumRoundings * exact.Unit * total }

func TestMomentsAreWithinTheirBound(t *testing.T) {
	forTables(t, func(t *testing.T, _ *rand.Rand, values []float64, m int) {
		moments := NewMoments(m)
		AddMoments(moments, values)
		for j, got := range moments {
			compare(t, "Σ x", got.Sum.Value(), values, j, m, relative, func(x float64) float64 { return x })
			compare(t, "Σ x(1−x)", got.Spread.Value(), values, j, m, relative,
				func(x float64) float64 { return x * (1 - x) })
			compare(t, "Σ x²(1−x)", got.Skew.Value(), values, j, m, relative,
				func(x float64) float64 { return x * x * (1 - x) })
			for k, sum := range got.Ends {
				compare(t, "a sum of Ends", sum, values, j, m, relative, func(x float64) float64 {
					return math.Pow(x, float64(k%2)) / math.Pow(x*(1-x)+EndWidth, float64(1+k/2))
				})
			}
			var column []float64
			for i := j; i < len(values); i += m {
				column = append(column, values[i])
			}
			if got.Min != slices.Min(column) || got.Max != slices.Max(column) {
				t.Fatalf("column %d of %d: the extremes are %v and %v", j, m, got.Min, got.Max)
			}
		}
	})
}

func TestPowersAreWithinTheirBound(t *testing.T) {
	forTables(t, func(t *testing.T, rng *rand.Rand, values []float64, m int) {
		var sums [2][]Powers
		for side := range sums {
			for range m {
				shift := []float64{MinShift, MaxShift, 1e-9, rng.Float64(), 300}[rng.IntN(5)]
				sums[side] = append(sums[side], NewPowers(shift))
			}
		}
		AddPowers(sums, values)
		logError := func(total float64) float64 { return exact.Unit * (4*float64(len(values)/m) + 6*total) }
		for side := range sums {
			for j, got := range sums[side] {
				z := func(x float64) float64 { return got.T + []float64{x, 1 - x}[side] }
				compare(t, "Σ ln z", got.LogSum(), values, j, m, logError,
					func(x float64) float64 { return math.Log(z(x)) })
				for k, sum := range got.Inverse {
					compare(t, "a power sum", sum.Value(), values, j, m, relative,
						func(x float64) float64 { return math.Pow(z(x), -float64(k+1)) })
				}
			}
		}
	})
}
