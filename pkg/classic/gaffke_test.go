package classic_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/methods"
)

func gaffke(losses *coinbet.Losses, delta float64) coinbet.Result {
	stored := coinbet.Result{Input: losses.Input(), Request: coinbet.Request{Delta: delta}} // δ may be above ½
	return must(classic.Gaffke.Replay(context.Background(), stored))
}

func alone(column []float64) *coinbet.Losses { return must(coinbet.FromColumns(column)) }

func sameEnds(t *testing.T, what string, got, want coinbet.Result) {
	t.Helper()
	if !(math.Abs(got.Lower-want.Lower) <= 1e-11 && math.Abs(got.Upper-want.Upper) <= 1e-11) {
		t.Errorf("%s: got [%v, %v], want [%v, %v]", what, got.Lower, got.Upper, want.Lower, want.Upper)
	}
}

func TestGaffkeMeetsTheReference(t *testing.T) {
	var reference struct {
		Cases []struct {
			Losses string
			Delta  float64
			Ends   [2]float64
		}
	}
	var differences [][]float64
	logistic := must(datasets.FashionTestErrors().Column(0))
	for i, network := range must(datasets.FashionTestErrors().Column(1)) {
		differences = append(differences, []float64{network - logistic[i]})
	}
	tables := []*coinbet.Losses{
		must(coinbet.FromCounts([]coinbet.Count{{Loss: 0, Count: 3}, {Loss: 0.5, Count: 5}, {Loss: 1, Count: 2}})),
		alone([]float64{0.3}),
		alone(must(datasets.BreastCancerBrier().Column(0))),
		alone(must(datasets.DigitsBrier().Column(0))),
		must(coinbet.FromScaled(differences, -1, 1)),
	}
	err := json.Unmarshal(must(os.ReadFile("testdata/gaffke.json")), &reference)
	if err != nil || len(reference.Cases) != len(tables) {
		t.Fatal(len(reference.Cases), err)
	}
	for i, c := range reference.Cases {
		r := gaffke(tables[i], c.Delta)
		if !(math.Abs(r.Lower-c.Ends[0]) <= 1e-10 && math.Abs(r.Upper-c.Ends[1]) <= 1e-10) {
			t.Errorf("%s: got [%v, %v], want %v", c.Losses, r.Lower, r.Upper, c.Ends)
		}
	}
}

func TestGaffkeIsClopperPearsonOnErrors(t *testing.T) {
	exactBinomial := must(methods.Lookup("clopper-pearson"))
	for _, n := range []int{1, 18, 128, 129, 5000, 1e6, 1e9} {
		for _, ones := range slices.Compact([]int{0, 1, min(n, 7), n / 100, n / 2, n - 1, n}) {
			for _, req := range []coinbet.Request{
				{Delta: 0.05}, {Delta: 1e-11}, {Delta: 1e-200, Side: coinbet.Lower}, {Delta: 0.3, Side: coinbet.Upper},
			} {
				got, want := must(classic.Gaffke.Bound(counted(ones, n), req)), must(exactBinomial.Bound(counted(ones, n), req))
				if !(math.Abs(got.Lower-want.Lower) <= 1e-9*want.Lower && math.Abs(got.Upper-want.Upper) <= 1e-9*want.Upper) {
					t.Errorf("%d of %d, δ = %g: got [%v, %v], want [%v, %v]",
						ones, n, req.Delta, got.Lower, got.Upper, want.Lower, want.Upper)
				}
			}
		}
	}
}

// randomColumn mixes a smooth part, of any size and spread, with losses of exactly 0 and 1.
func randomColumn(rng *rand.Rand) []float64 {
	column := make([]float64, int(math.Pow(6000, rng.Float64())))
	centre, spread := rng.Float64()*float64(rng.IntN(2)), math.Pow(1e-12, math.Pow(rng.Float64(), 3))
	ends := math.Pow(rng.Float64(), 6)
	for i := range column {
		if column[i] = min(1, centre+spread*rng.Float64()); rng.Float64() < ends {
			column[i] = float64(rng.IntN(2))
		}
	}
	return column
}

func TestGaffkeHasTheSymmetriesAndOrdersOfItsDefinition(t *testing.T) {
	rng, dkw := rand.New(rand.NewPCG(1, 2)), must(methods.Lookup("dkw"))
	for trial := range 100 {
		column, delta := randomColumn(rng), math.Pow(1e-20, math.Pow(rng.Float64(), 2))/2
		r, name := gaffke(alone(column), delta), fmt.Sprintf("trial %d, n = %d, δ = %g", trial, len(column), delta)
		if err := must(methods.Lookup(r.Method)).Verify(t.Context(), r); err != nil || !r.Contains(r.Empirical) {
			t.Errorf("%s: %v, %v", name, r, err)
		}
		inside := func(what string, outer coinbet.Result) {
			if !(outer.Lower <= r.Lower+1e-12 && r.Upper <= outer.Upper+1e-12) {
				t.Errorf("%s: [%v, %v] is not inside [%v, %v] of %s", name, r.Lower, r.Upper, outer.Lower, outer.Upper, what)
			}
		}
		inside("a smaller δ", gaffke(alone(column), delta*0.9))
		inside("the DKW corridor", must(dkw.Bound(alone(column), r.Request)))

		mirrored := make([]float64, len(column))
		for i, x := range column {
			mirrored[len(column)-1-i] = 1 - x
		}
		mirror := must(classic.Gaffke.Bound(alone(mirrored), coinbet.Request{Delta: delta / 2, Side: coinbet.Upper}))
		sameEnds(t, name+", mirrored", coinbet.Result{Lower: 1 - mirror.Upper, Upper: r.Upper}, r)

		raised := slices.Clone(column)
		raised[0] = (1 + raised[0]) / 2
		if higher := gaffke(alone(raised), delta); higher.Lower < r.Lower-1e-12 || higher.Upper < r.Upper-1e-12 {
			t.Errorf("%s: a larger loss moved [%v, %v] to [%v, %v]", name, r.Lower, r.Upper, higher.Lower, higher.Upper)
		}
	}
}

func TestGaffkeReadsRowsCountsAndStreamsAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	counts := make([]coinbet.Count, 3000)
	for i := range counts {
		counts[i] = coinbet.Count{Loss: math.Pow(rng.Float64(), 9), Count: rng.IntN(30)}
	}
	counted := must(coinbet.FromCounts(counts))
	rows := must(counted.Column(0))
	streamed := must(coinbet.FromScanner(1, func(visit func([]float64) error) (err error) {
		for block := range slices.Chunk(rows, 1000) {
			err = errors.Join(err, visit(block))
		}
		return err
	}))
	sameEnds(t, "counts", gaffke(counted, 0.05), gaffke(alone(rows), 0.05))
	sameEnds(t, "a stream", gaffke(streamed, 0.05), gaffke(alone(rows), 0.05))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := classic.Gaffke.BoundInput(cancelled, streamed.Input(), coinbet.Request{Delta: 0.05}); !errors.Is(err,
		context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestGaffkeChargesAPickedColumnItsPriorMass(t *testing.T) {
	prior, weights := slices.Repeat([]float64{0.8 / 19}, 20), make([]float64, 20)
	prior[4], weights[4] = 0.2, 1
	for _, table := range []*coinbet.Losses{datasets.BreastCancerBrier(), datasets.BreastCancerErrors()} {
		want := gaffke(alone(must(table.Column(4))), 0.05*0.2)
		req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, prior)}
		sameEnds(t, "a selected column", must(classic.Gaffke.Bound(must(table.Select(4)), req)), want)
		req.Posterior.Weights = weights
		sameEnds(t, "all weight on a column", must(classic.Gaffke.Bound(table, req)), want)
	}
}

func TestGaffkeRefusesWhatAUnionBoundDoesNotCover(t *testing.T) {
	two := must(coinbet.FromColumns([]float64{0, 0.5}, []float64{1, 0.2}))
	picked, one := must(two.Select(1)), alone([]float64{1, 0.2})
	for _, c := range []struct {
		in        coinbet.Input
		posterior coinbet.Posterior
		want      string
	}{
		{two.Input(), coinbet.WithPrior(nil, coinbet.Uniform(2)), "spread over several"},
		{two.Input(), coinbet.WithPrior([]float64{1, 1e-300}, coinbet.Uniform(2)), "spread over several"},
		{two.Input(), coinbet.WithKL([]float64{1, 0}, 0), "no asserted KL"},
		{picked.Input(), coinbet.WithKL(nil, 0), "no asserted KL"},
		{one.Input(), coinbet.WithKL(nil, 0.7), "no asserted KL"},
		{picked.Input(), coinbet.Posterior{}, "needs a prior"},
		{one.Input(), coinbet.Draws(0), "not valid on draws"},
		{coinbet.Summary(0.1, 100), coinbet.WithKL(nil, 0), "does not hold on"},
	} {
		err := classic.Gaffke.AppliesTo(c.in, coinbet.Request{Delta: 0.05, Posterior: c.posterior})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.posterior, err, c.want)
		}
	}
}
