package coinbet_test

import (
	"encoding/json"
	"math/big"
	"os"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

type referenceCase struct {
	Name         string
	Delta, KL    float64
	Weights      []float64
	Lower, Upper string
	Hypotheses   [][][2]float64
}

// tables returns the case as counts and, unless n is huge, as rows.
func (c referenceCase) tables() []*coinbet.Losses {
	counts := make([][]coinbet.Count, len(c.Hypotheses))
	for j, pairs := range c.Hypotheses {
		for _, pair := range pairs {
			counts[j] = append(counts[j], coinbet.Count{Loss: pair[0], Count: int(pair[1])})
		}
	}
	counted := must(coinbet.FromCounts(counts...))
	if counted.N() > 1e7 {
		return []*coinbet.Losses{counted}
	}
	columns := make([][]float64, counted.M())
	for j := range columns {
		columns[j] = must(counted.Column(j))
	}
	return []*coinbet.Losses{counted, must(coinbet.FromColumns(columns...))}
}

// outside returns how far an end lies outside the exact one, in exact arithmetic.
func outside(end float64, exact string, outward int64) *big.Rat {
	want, _ := new(big.Rat).SetString(exact)
	distance := new(big.Rat).Sub(new(big.Rat).SetFloat64(end), want)
	return distance.Mul(distance, big.NewRat(outward, 1))
}

func TestExactIntervals(t *testing.T) {
	var cases []referenceCase
	if err := json.Unmarshal(must(os.ReadFile("testdata/intervals.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	vec.EachPath(func(path string) {
		for _, c := range cases {
			req := coinbet.Request{Delta: c.Delta, Posterior: coinbet.WithKL(c.Weights, c.KL)}
			for form, losses := range c.tables() {
				r := must(coinbet.CoinBetting.Replay(t.Context(), coinbet.Result{Input: losses.Input(), Request: req}))
				distances := []*big.Rat{outside(r.Lower, c.Lower, -1), outside(r.Upper, c.Upper, 1)}
				if slices.ContainsFunc(distances, func(d *big.Rat) bool { return d.Sign() < 0 || d.Cmp(big.NewRat(1, 1e9)) > 0 }) {
					t.Errorf("%s, %s, form %d: got [%v, %v], want at most 1e-9 outside [%s, %s]", path, c.Name, form, r.Lower,
						r.Upper, c.Lower, c.Upper)
				}
				if err := coinbet.Verify(r); err != nil {
					t.Errorf("%s, %s, form %d: %v", path, c.Name, form, err)
				}
			}
		}
	})
}
