package coinbet_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// must unwraps a value that the test's own inputs guarantee.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tableMethods leaves out that of Combine.
func tableMethods() []coinbet.Method { return coinbet.Methods()[:len(coinbet.Methods())-1] }

func named(name string) coinbet.Method { return must(methods.Lookup(name)) }

func codeOf(err error) string { return notice.Of(err).Code }

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if codeOf(err) != code || code == "" && err != nil {
		t.Errorf("got the code %q (%v), want %q", codeOf(err), err, code)
	}
}

func notes(r coinbet.Result, code string) bool {
	return slices.ContainsFunc(r.Notices, func(n coinbet.Notice) bool { return n.Code == code })
}

var effort = flag.Int("effort", 1, "multiplies the number of random problems")

var edges = []float64{0, 1, 5e-324, 1e-300, 1e-17, 1e-9, 1 - 1e-9, math.Nextafter(1, 0), 0.5}

// randomLaw returns a distribution of losses. Most are hard for the solver.
func randomLaw(rng *rand.Rand) func() float64 {
	p, power := rng.Float64(), math.Exp(4*rng.Float64())
	first, second := edges[rng.IntN(len(edges))], edges[rng.IntN(len(edges))]
	either := func(chance, a, b float64) float64 {
		if rng.Float64() < chance {
			return a
		}
		return b
	}
	laws := []func() float64{
		rng.Float64,
		func() float64 { return p },
		func() float64 { return first },
		func() float64 { return either(p, 1, 0) },
		func() float64 { return either(p*p*p, first, second) },
		func() float64 { return math.Pow(rng.Float64(), power) },
		func() float64 { return 1 - math.Pow(rng.Float64(), power) },
		func() float64 { return either(p/10, 1, math.Pow(rng.Float64(), power)) },
		func() float64 { return either(p/50, first, 0.3+0.01*rng.Float64()) },
		func() float64 { return p + (1-p)*1e-9*rng.Float64() },
		func() float64 { return 1e-7 * rng.Float64() },
	}
	return laws[rng.IntN(len(laws))]
}

func randomWeights(rng *rand.Rand, m int) []float64 {
	weights, total := make([]float64, m), 0.0
	for j := range weights {
		weights[j] = rng.ExpFloat64()
		if j > 0 {
			weights[j] *= []float64{1, 1, 1, 1, 1e-12, 0}[rng.IntN(6)]
		}
		total += weights[j]
	}
	for j := range weights {
		weights[j] /= total
	}
	return weights
}

// A problem is a random table with a random request.
type problem struct {
	rng  *rand.Rand
	rows [][]float64
	req  coinbet.Request
}

func randomProblem(seed uint64) problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	n := []int{1, 2, 3, 7, 33, 100, 257, 2500}[rng.IntN(8)]
	m := []int{1, 1, 2, 3, 9, 17}[rng.IntN(6)]
	laws := make([]func() float64, m)
	shared := rng.IntN(2) == 0
	for j := range laws {
		if laws[j] = randomLaw(rng); shared {
			laws[j] = laws[0]
		}
	}
	rows := make([][]float64, n)
	for i := range rows {
		for _, law := range laws {
			rows[i] = append(rows[i], law())
		}
	}
	kl := []float64{0, 0, 0.3, 5, 0.1 * float64(n), 3 * float64(n)}[rng.IntN(6)]
	delta := []float64{0.05, 0.05, 0.05, 0.5, 1e-9, 1e-300}[rng.IntN(6)]
	return problem{rng, rows, coinbet.Request{Delta: delta, Posterior: coinbet.WithKL(randomWeights(rng, m), kl), InOrder: true}}
}

func (p problem) losses() *coinbet.Losses { return must(coinbet.FromRows(p.rows)) }

func (p problem) bound(m coinbet.Method) coinbet.Result { return must(m.Bound(p.losses(), p.req)) }

// mapped returns the problem with f applied to every loss.
func (p problem) mapped(f func(float64) float64) problem {
	rows := make([][]float64, len(p.rows))
	for i, row := range p.rows {
		for _, x := range row {
			rows[i] = append(rows[i], f(x))
		}
	}
	p.rows = rows
	return p
}

// forProblems checks a property on seeded problems, and stops at the fifth that fails.
func forProblems(t *testing.T, count int, property func(p problem) error) {
	t.Helper()
	failures := 0
	for seed := range uint64(count * *effort) {
		p := randomProblem(seed)
		if err := property(p); err != nil {
			t.Errorf("seed %d (%d × %d, δ = %v, KL = %v): %v", seed, len(p.rows), len(p.rows[0]), p.req.Delta,
				p.req.Posterior.KL, err)
			if failures++; failures == 5 {
				return
			}
		}
	}
}

// sameEnds compares two intervals.
func sameEnds(r coinbet.Result, lower, upper, tolerance float64) error {
	if !(math.Abs(r.Lower-lower) <= tolerance && math.Abs(r.Upper-upper) <= tolerance) {
		return fmt.Errorf("%s gave [%.12g, %.12g], want [%.12g, %.12g]", r.Method, r.Lower, r.Upper, lower, upper)
	}
	return nil
}

// within reports an inner interval that reaches outside the outer one by more than the solver's tolerance.
func within(inner, outer coinbet.Result) error {
	if inner.Lower < outer.Lower-1e-9 || inner.Upper > outer.Upper+1e-9 {
		return fmt.Errorf("%s [%v, %v] is not within %s [%v, %v]", inner.Method, inner.Lower, inner.Upper, outer.Method,
			outer.Lower, outer.Upper)
	}
	return nil
}

// solvers are the methods that solve for the extreme means of the whole table.
var solvers = []coinbet.Method{coinbet.CoinBetting, coinbet.Mixture}

// forSolvers is forProblems for each of the solvers.
func forSolvers(t *testing.T, count int, property func(p problem, m coinbet.Method) error) {
	for _, m := range solvers {
		t.Run(m.Name, func(t *testing.T) { forProblems(t, count, func(p problem) error { return property(p, m) }) })
	}
}
