package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/proof"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

var bothSides = [2]bool{true, true}

// A problem is a random table, most often a hard one, as counts and if it is small also as rows.
type problem struct {
	n       int
	counts  [][]Count
	rows    []float64
	weights []float64
	budget  float64
}

func randomLaw(rng *rand.Rand) func() float64 {
	edges := []float64{0, 1, 5e-324, 1e-300, 1e-17, 1e-9, 1 - 1e-9, math.Nextafter(1, 0), 0.5}
	p, power, edge := rng.Float64(), math.Exp(4*rng.Float64()), edges[rng.IntN(len(edges))]
	laws := []func() float64{
		rng.Float64,
		func() float64 { return p },
		func() float64 { return edge },
		func() float64 { return edges[rng.IntN(len(edges))] },
		func() float64 { return math.Floor(p + rng.Float64()) },
		func() float64 { return math.Pow(rng.Float64(), power) },
		func() float64 { return 1 - math.Pow(rng.Float64(), power) },
		func() float64 { return []float64{0.3, edge}[int(p/20+rng.Float64())] },
		func() float64 { return p + (1-p)*1e-9*rng.Float64() },
		func() float64 { return 1e-7 * rng.Float64() },
	}
	return laws[rng.IntN(len(laws))]
}

func randomProblem(seed uint64) problem {
	rng := rand.New(rand.NewPCG(seed, 7))
	n := []int{1, 2, 3, 7, 33, 100, 300, 1e4, 1e6, 1e9, 1e12, 1 << 53}[rng.IntN(12)]
	m := []int{1, 1, 2, 3, 5}[rng.IntN(5)]
	p := problem{n: n, counts: make([][]Count, m), weights: make([]float64, m)}
	if n <= 300 {
		p.rows = make([]float64, n*m)
	}
	total := 0.0
	for j := range m {
		law := randomLaw(rng)
		for left := n; left > 0; {
			x, count := law(), 1
			if p.rows != nil {
				p.rows[(n-left)*m+j] = x
			} else if count = left; len(p.counts[j]) < 4 {
				count = 1 + int(float64(left-1)*math.Pow(rng.Float64(), 8))
			}
			p.counts[j], left = append(p.counts[j], Count{x, float64(count)}), left-count
		}
		if p.weights[j] = rng.ExpFloat64(); j > 0 {
			p.weights[j] *= []float64{1, 1, 1, 1, 1e-12, 0}[rng.IntN(6)]
		}
		total += p.weights[j]
	}
	for j := range p.weights {
		p.weights[j] /= total
	}
	p.budget = []float64{0, 0.01, 3, 3, 3.7, 8, 40, 700, 0.1 * float64(n), 3 * float64(n), 60 * float64(n)}[rng.IntN(11)]
	return p
}

// forProblems checks a property on seeded problems, ten times as many when CI is set.
func forProblems(t *testing.T, count uint64, property func(p problem) error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		count *= 10
	}
	failures := 0
	for seed := uint64(0); seed < count && failures < 5; seed++ {
		p := randomProblem(seed)
		if err := property(p); err != nil {
			t.Errorf("seed %d (%d × %d, A = %v): %v", seed, p.n, len(p.weights), p.budget, err)
			failures++
		}
	}
}

func (p problem) scan(visit func([]float64) error) error { return visit(p.rows) }

func (p problem) solve() [2]*dual.Solution {
	tables := FromCounts(p.counts, float64(p.n), bothSides)
	if p.rows != nil {
		tables, _ = FromTable(context.Background(), dual.FromMatrix(p.rows, len(p.weights)), p.n, p.scan, bothSides)
	}
	solutions, _ := Solve(context.Background(), tables, p.weights, p.budget)
	return solutions
}

// verified returns the end that the verifier finds from a solution's η and means.
func (p problem) verified(side int, s *dual.Solution) float64 {
	means := make([]float64, len(s.Means))
	for j, v := range s.Means {
		means[j] = dual.Mirror(side, v)
	}
	wealth, err := proof.NewWealth(side == vec.Upper, s.Eta, means, len(means))
	if err != nil {
		panic(err)
	}
	for j, counts := range p.counts {
		for _, c := range counts {
			wealth.Add(j, c.Loss, c.Count)
		}
	}
	return wealth.End(p.weights, float64(p.n), p.budget)
}

// allowedGap is the solver's tolerance, and its allowance for rounding, which grows with η.
func allowedGap(s *dual.Solution) float64 { return 2.1e-10 + 1e-12*s.Trace[len(s.Trace)-1].Eta }

func (p problem) check(side int, s *dual.Solution) error {
	if !s.Converged || !(s.Primal-s.Value <= allowedGap(s)) {
		return fmt.Errorf("side %d: %v is left at %v after %d steps, with η = %v",
			side, s.Primal-s.Value, s.Value, len(s.Trace), s.Eta)
	}
	if end, proven := dual.End(side, s.Value), p.verified(side, s); end != proven && end < proven != (side == vec.Lower) {
		return fmt.Errorf("side %d: the end is %v, but the verifier proves %v", side, end, proven)
	}
	return nil
}

func TestEverySolutionClosesItsGapAndVerifies(t *testing.T) {
	vec.EachPath(func(path string) {
		t.Run(path, func(t *testing.T) {
			forProblems(t, 500, func(p problem) error {
				s := p.solve()
				return errors.Join(p.check(vec.Lower, s[vec.Lower]), p.check(vec.Upper, s[vec.Upper]))
			})
		})
	})
}

func TestStreamAgreesWithEachPrefix(t *testing.T) {
	forProblems(t, 100, func(p problem) error {
		m := len(p.weights)
		streams := [2]*Stream{NewStream(vec.Lower, p.weights, p.budget), NewStream(vec.Upper, p.weights, p.budget)}
		for n := 1; n <= len(p.rows)/m; n++ {
			head := problem{n, make([][]Count, m), p.rows[:n*m], p.weights, p.budget}
			for j := range m {
				head.counts[j] = p.counts[j][:n]
			}
			for side, stream := range streams {
				got := stream.Add(p.rows[(n-1)*m : n*m])
				if !got.Converged {
					return fmt.Errorf("n = %d, side %d: a gap of %v is left", n, side, got.Primal-got.Value)
				}
				if n > 4 && n%25 != 0 {
					continue
				}
				if want := head.solve()[side]; !(math.Abs(got.Value-want.Value) <= allowedGap(got)+allowedGap(want)) {
					return fmt.Errorf("n = %d, side %d: got %v, want %v", n, side, got.Value, want.Value)
				}
				if err := head.check(side, got); err != nil {
					return fmt.Errorf("n = %d: %w", n, err)
				}
			}
		}
		return nil
	})
}

func TestRowsThatChangeOrACancelledContextAreErrors(t *testing.T) {
	p := problem{rows: []float64{0.1, 0.2, 0.3}}
	table := dual.FromMatrix(p.rows, 1)
	if _, err := FromTable(t.Context(), table, 4, p.scan, bothSides); !errors.Is(err, dual.ErrChanged) {
		t.Errorf("three rows in place of four gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FromTable(ctx, table, 3, p.scan, bothSides); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled pass gave %v", err)
	}
	tables := FromCounts([][]Count{{{0.5, 3}}}, 3, bothSides)
	if _, err := Solve(ctx, tables, []float64{1}, 3); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}
