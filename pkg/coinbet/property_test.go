package coinbet_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func TestEveryCertificateVerifiesAndClosesItsGap(t *testing.T) {
	vec.EachPath(func(path string) {
		t.Run(path, func(t *testing.T) {
			forProblems(t, 1000, func(p problem) error {
				for _, m := range []coinbet.Method{coinbet.CoinBetting, coinbet.KLVer} {
					r := p.bound(m)
					for _, c := range []*coinbet.Certificate{r.LowerCertificate, r.UpperCertificate} {
						if c.Stop == "stalled" || !(c.Gap <= 1e-9) {
							return fmt.Errorf("%s %s after %d passes with a gap of %v at [%v, %v]",
								m, c.Stop, len(c.Trace), c.Gap, r.Lower, r.Upper)
						}
					}
					if err := coinbet.Verify(r); err != nil {
						return fmt.Errorf("%s: %w", m, err)
					}
				}
				return nil
			})
		})
	})
}

// The gap means something only if the extreme means are within the budget by ψ*'s own definition.
func TestExtremeMeansAreFeasibleAndReachTheEnds(t *testing.T) {
	forProblems(t, 300, func(p problem) error {
		losses, r := p.losses(), p.bound(coinbet.CoinBetting)
		for end, c := range map[float64]*coinbet.Certificate{r.Lower: r.LowerCertificate, r.Upper: r.UpperCertificate} {
			var mean, cost float64
			for j, w := range r.Weights() {
				// ψ* is steep next to 0 and 1, where the last bits of a mean decide it.
				empirical := losses.Means()[j]
				inward := c.Means[j] + max(-1e-13, min(1e-13, empirical-c.Means[j]))
				if mean += w * c.Means[j]; w > 0 && math.Abs(empirical-c.Means[j]) > 1e-13 {
					cost += w * psiStar(must(losses.Column(j)), inward)
				}
			}
			if cost > r.Budget*(1+1e-7) || math.Abs(mean-end) > 1e-9 {
				return fmt.Errorf("means of %v cost %v, for the end %v and the budget %v", mean, cost, end, r.Budget)
			}
		}
		return nil
	})
}

func TestEveryMethodContainsTheEmpiricalLossAndVerifies(t *testing.T) {
	forProblems(t, 300, func(p problem) (err error) {
		for _, m := range tableMethods() {
			r := p.bound(m)
			if !(0 <= r.Lower && r.Lower <= r.Empirical && r.Empirical <= r.Upper && r.Upper <= 1) {
				return fmt.Errorf("%s gave [%v, %v] around %v", m, r.Lower, r.Upper, r.Empirical)
			}
			err = errors.Join(err, coinbet.Verify(r))
		}
		return err
	})
}

func TestIntervalWidensWithKLAndConfidence(t *testing.T) {
	forSolvers(t, 400, func(p problem, method coinbet.Method) error {
		moreKL, lessDelta := p, p
		moreKL.req.Posterior.KL += p.rng.ExpFloat64()
		lessDelta.req.Delta *= p.rng.Float64()
		r := p.bound(method)
		return errors.Join(within(r, moreKL.bound(method)), within(r, lessDelta.bound(method)))
	})
}

func TestIntervalMirrors(t *testing.T) {
	flip := func(x float64) float64 { return 1 - x }
	forSolvers(t, 400, func(p problem, method coinbet.Method) error {
		p = p.mapped(flip) // now 1 − x is exact
		r := p.mapped(flip).bound(method)
		return sameEnds(p.bound(method), 1-r.Upper, 1-r.Lower, 1e-9)
	})
}

func TestIntervalIgnoresTheOrderOfRows(t *testing.T) {
	forSolvers(t, 400, func(p problem, method coinbet.Method) error {
		r := p.bound(method)
		shuffled := must(method.Bound(must(p.losses().Shuffled(p.rng.Uint64())), p.req))
		slices.SortFunc(p.rows, slices.Compare)
		return errors.Join(sameEnds(shuffled, r.Lower, r.Upper, 1e-9), sameEnds(p.bound(method), r.Lower, r.Upper, 1e-9))
	})
}

func TestMethodsNest(t *testing.T) {
	forProblems(t, 500, func(p problem) error {
		ours, ver, kl := p.bound(coinbet.CoinBetting), p.bound(coinbet.KLVer), p.bound(coinbet.RelaxedKL)
		return errors.Join(
			within(ours, ver), within(ver, kl), within(kl, p.bound(coinbet.Maurer)),
			within(ours, p.bound(coinbet.RelaxedBernstein)), within(ours, p.bound(coinbet.RelaxedMcAllester)),
		)
	})
}

func TestOneSideIsThatEndOfBoth(t *testing.T) {
	forProblems(t, 200, func(p problem) error {
		both := p.bound(coinbet.CoinBetting)
		p.req.Side = coinbet.Upper
		upper := p.bound(coinbet.CoinBetting)
		p.req.Side = coinbet.Lower
		return errors.Join(sameEnds(upper, 0, both.Upper, 1e-9),
			sameEnds(p.bound(coinbet.CoinBetting), both.Lower, 1, 1e-9), coinbet.Verify(upper))
	})
}

func TestScannedAndCountedTablesGiveTheSameInterval(t *testing.T) {
	forSolvers(t, 200, func(p problem, method coinbet.Method) error {
		m, r := len(p.rows[0]), p.bound(method)
		scanned := must(coinbet.FromScanner(m, func(visit func([]float64) error) error {
			for block := range slices.Chunk(p.rows, 37) {
				if err := visit(slices.Concat(block...)); err != nil {
					return err
				}
			}
			return nil
		}))
		if scanned.Hash() != r.Losses.Hash() {
			return errors.New("the hash depends on the blocks")
		}
		counts := make([][]coinbet.Count, m)
		for _, row := range p.rows {
			for j, x := range row {
				counts[j] = append(counts[j], coinbet.Count{Loss: x, Count: 1})
			}
		}
		counted := must(method.Bound(must(coinbet.FromCounts(counts...)), p.req))
		return errors.Join(sameEnds(must(method.Bound(scanned, p.req)), r.Lower, r.Upper, 1e-9),
			sameEnds(counted, r.Lower, r.Upper, 1e-9), coinbet.Verify(counted))
	})
}

func TestPsiStarIsKLOnZeroOneLosses(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		n := 1 + rng.IntN(60)
		ones, mean := rng.IntN(n+1), 0.001+0.998*rng.Float64()
		losses := append(slices.Repeat([]float64{1}, ones), make([]float64, n-ones)...)
		want := 0.0
		if ones > 0 {
			want += float64(ones) * math.Log(float64(ones)/float64(n)/mean)
		}
		if ones < n {
			want += float64(n-ones) * math.Log(float64(n-ones)/float64(n)/(1-mean))
		}
		got, kl := psiStar(losses, mean), bernoulli.KL(float64(ones)/float64(n), mean)
		if math.Abs(got-want) > 1e-9 || math.Abs(float64(n)*kl-want) > 1e-9 {
			t.Fatalf("%d of %d at %v: ψ* = %v and n·kl = %v, want %v", ones, n, mean, got, float64(n)*kl, want)
		}
	}
}

func TestFloat32WeightsAtABillionExamples(t *testing.T) {
	const n = 1_000_000_000
	rng := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		m := 1 + rng.IntN(12)
		counts, weights, total := make([][]coinbet.Count, m), randomWeights(rng, m), 0.0
		for j := range counts {
			some := rng.IntN(n)
			counts[j] = []coinbet.Count{{Loss: rng.Float64(), Count: some}, {Loss: randomLaw(rng)(), Count: n - some}}
			weights[j] = float64(float32(weights[j]))
			total += weights[j]
		}
		losses := must(coinbet.FromCounts(counts...))
		r := must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(weights, 1)}))
		for j := range weights {
			weights[j] /= total
		}
		exact := must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(weights, 1)}))
		if err := errors.Join(coinbet.Verify(r), sameEnds(r, exact.Lower, exact.Upper, 1e-9)); err != nil ||
			!(r.Lower < r.Empirical && r.Empirical < r.Upper) {
			t.Fatalf("[%v, %v] around %v: %v", r.Lower, r.Upper, r.Empirical, err)
		}
	}
}

func TestSameBitsAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rng, req := rand.New(rand.NewPCG(4, 4)), coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 300)}
	for _, shape := range [][2]int{{400_003, 1}, {3001, 301}} {
		req.Posterior.Weights = coinbet.Uniform(shape[1])
		values := make([]float64, shape[0]*shape[1])
		for i := range values {
			values[i] = math.Pow(rng.Float64(), 6)
		}
		for _, method := range solvers {
			var first coinbet.Result
			for _, threads := range []int{1, 2, 5} {
				runtime.GOMAXPROCS(threads)
				r := must(method.Bound(must(coinbet.FromMatrix(shape[0], shape[1], values)), req))
				if r.Losses, r.Elapsed = nil, 0; threads == 1 {
					first = r
				}
				if !reflect.DeepEqual(r, first) {
					t.Errorf("%s, %v: %d threads gave other bits than one", method, shape, threads)
				}
			}
		}
	}
}
