package dual

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// The expected values in this package's tests come from closed forms, or from plain loops and searches written here.

var bothSides = [2]bool{true, true}

// laws are distributions of losses, which between them reach each way of starting the search.
var laws = []func(*rand.Rand) float64{
	(*rand.Rand).Float64,
	func(rng *rand.Rand) float64 { return math.Pow(rng.Float64(), 12) },
	func(rng *rand.Rand) float64 { return min(1, math.Exp(3*rng.NormFloat64()-5)) },
	func(rng *rand.Rand) float64 { return math.Floor(rng.Float64() + 0.2) },
	func(rng *rand.Rand) float64 { return 0.7 + 1e-6*rng.Float64() },
}

func draw(rng *rand.Rand, law func(*rand.Rand) float64, n int) []float64 {
	losses := make([]float64, n)
	for i := range losses {
		losses[i] = law(rng)
	}
	return losses
}

// meanOf returns the mean of f(y) over one side of a column.
func meanOf(losses []float64, side int, f func(y float64) float64) (mean float64) {
	for _, x := range losses {
		mean += f(Mirror(side, x)) / float64(len(losses))
	}
	return mean
}

func meanLog(losses []float64, side int, t float64) float64 {
	return meanOf(losses, side, func(y float64) float64 { return math.Log(t + y) })
}

// largest maximises a function of t with one peak, by ternary search over ln t.
func largest(f func(t float64) float64) float64 {
	low, high := math.Log(vec.MinShift), 8.0
	for range 60 {
		// On a tie, go right: the function is flat where t is too small to matter.
		if left, right := low+(high-low)/3, high-(high-low)/3; f(math.Exp(left)) <= f(math.Exp(right))+1e-15 {
			low = left
		} else {
			high = right
		}
	}
	return f(math.Exp(low))
}

func TestOneColumnMatchesADirectSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for kind, law := range laws {
		for _, epsilon := range []float64{1e-4, 0.01, 0.3, 4} {
			losses := draw(rng, law, 200)
			solutions, err := Solve(t.Context(), FromMatrix(losses, 1), []float64{1}, epsilon, bothSides)
			if err != nil {
				t.Fatal(err)
			}
			for side, s := range solutions {
				value := func(t float64) float64 { return math.Exp(meanLog(losses, side, t)-epsilon) - t }
				want := max(0, largest(value))
				if !s.Converged || !(want-1e-9 <= s.Value && s.Value <= want+1e-11 && want <= s.Primal+1e-11) {
					t.Errorf("law %d, ε = %v, side %d: got %v to %v, want %v",
						kind, epsilon, side, s.Value, s.Primal, want)
				}
			}
		}
	}
}

func TestConstantColumnsShareOneMean(t *testing.T) {
	// A constant y costs ln(y/v) at the mean v, so both columns fall to exp(Σ w ln y − ε).
	table := FromAtoms([][]Atom{{{0.4, 1}}, {{0.9, 1}}})
	solutions, _ := Solve(t.Context(), table, []float64{0.25, 0.75}, 2, [2]bool{vec.Lower: true})
	want := math.Pow(0.4, 0.25) * math.Pow(0.9, 0.75) * math.Exp(-2)
	s := solutions[vec.Lower]
	if solutions[vec.Upper] != nil || s.Value > want || s.Value < want-1e-9 || math.Abs(s.Means[0]-s.Means[1]) > 1e-9 {
		t.Errorf("got %+v, want the end %v", s, want)
	}
}

func TestZeroOneLossesInvertKL(t *testing.T) {
	for _, p := range []float64{1e-4, 0.1, 0.5, 0.97} {
		solutions, _ := Solve(t.Context(), FromAtoms(Coins([]float64{p})), []float64{1}, 1e-4, bothSides)
		for side, s := range solutions {
			q := End(side, s.Value)
			if kl := p*math.Log(p/q) + (1-p)*math.Log((1-p)/(1-q)); !(kl >= 1e-4 && kl < 1.0001e-4) {
				t.Errorf("kl(%v, %v) = %v", p, q, kl)
			}
		}
	}
}

func TestBetsMatchADirectSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for kind, law := range laws {
		for _, eta := range []float64{0.003, 0.4, 30} {
			losses := draw(rng, law, 200)
			bets, err := SolveBets(t.Context(), FromMatrix(losses, 1), [2]float64{eta, eta})
			if err != nil {
				t.Fatal(err)
			}
			for side, bet := range bets {
				want := largest(func(t float64) float64 { return eta*(1+meanLog(losses, side, t)-math.Log(eta)) - t })
				if got := bet.Gamma[0]; !(want-1e-9 <= got && got <= max(0, want)+1e-11) {
					t.Errorf("law %d, η = %v, side %d: γ is %v, want %v", kind, eta, side, got, want)
				}
			}
		}
	}
}

func TestStreamMatchesSolveBeyondTheRowsItKeeps(t *testing.T) {
	rng, weights := rand.New(rand.NewPCG(3, 3)), []float64{0.1, 0.2, 0.3, 0.3, 0.1}
	for _, budget := range []float64{5, 400} {
		stream, rows := NewStream(weights, bothSides), []float64(nil)
		for n := 1; n <= 3*recentRows; n++ {
			for _, law := range laws {
				rows = append(rows, law(rng))
			}
			epsilon := budget / float64(n)
			if stream.Add(rows[len(rows)-len(laws):], epsilon); n > 10 && n%250 != 0 {
				continue
			}
			solutions, _ := Solve(t.Context(), FromMatrix(rows, len(laws)), weights, epsilon, bothSides)
			for side, want := range solutions {
				if got := stream.Solution(side).Value; !(math.Abs(got-want.Value) <= 1e-9) {
					t.Fatalf("B = %v, n = %d, side %d: got %v, want %v", budget, n, side, got, want.Value)
				}
			}
		}
	}
}

func TestEndRoundsOutward(t *testing.T) {
	for _, v := range []float64{0, 1e-17, 0x1p-54 * 1.5, 0.1, 0.3, 0.5, 1} {
		if end := End(vec.Upper, v); 1-end > v || 1-math.Nextafter(end, -1) < v || End(vec.Lower, v) != v {
			t.Errorf("the upper end for %v is %v", v, end)
		}
	}
}

func TestTableKnowsBadAndBinaryLosses(t *testing.T) {
	for _, c := range []struct {
		loss          float64
		valid, binary bool
	}{{1, true, true}, {5e-324, true, false}, {1.5, false, false}, {-0.1, false, false}, {math.NaN(), false, false}} {
		table := FromMatrix(append(slices.Repeat([]float64{0, 1}, 100), c.loss), 1)
		if table.Valid() != c.valid || table.Binary() != c.binary {
			t.Errorf("with the loss %v, valid is %v and binary %v", c.loss, table.Valid(), table.Binary())
		}
	}
}

func TestAPassFailsOnOtherRowsOrACancelledContext(t *testing.T) {
	losses, moments := []float64{0.1, 0.5, 0.7}, vec.NewMoments(1)
	vec.AddMoments(moments, losses)
	shorter := FromScanner(moments, 3, func(visit func([]float64) error) error { return visit(losses[:2]) })
	if _, err := Solve(t.Context(), shorter, []float64{1}, 0.1, bothSides); !errors.Is(err, ErrChanged) {
		t.Errorf("two rows in place of three gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Solve(ctx, FromMatrix(losses, 1), []float64{1}, 0.1, bothSides); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled pass gave %v", err)
	}
}
