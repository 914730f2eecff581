package joint

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/jointproof"
)

// inChunks scans a table that many rows at a time.
func inChunks(values []float64, columns, rows int) Scanner {
	return func(visit func([]float64) error) error {
		for chunk := range slices.Chunk(values, columns*rows) {
			if err := visit(chunk); err != nil {
				return err
			}
		}
		return nil
	}
}

func solved(t testing.TB, data Data, goal Goal) [2]End {
	t.Helper()
	ends, err := Solve(t.Context(), data, goal)
	if err != nil {
		t.Fatal(err)
	}
	return ends
}

// proven returns the verifier's log-wealth of a certificate.
func proven(t *testing.T, d Design, side int, end End, kl float64, feed func(*jointproof.Wealth)) float64 {
	t.Helper()
	c := jointproof.Certificate{Mean: end.Mean}
	for _, terms := range end.Terms {
		c.Terms = append(c.Terms, jointproof.Terms(terms))
	}
	w, err := jointproof.New(d.N, d.Passes, d.Every, side == Upper, c)
	if err != nil {
		t.Fatal(err)
	}
	feed(w)
	return w.Log(kl)
}

// everyTerm is a certificate of the whole mixture.
func everyTerm(d Design, v float64) End {
	end := End{Mean: v}
	for power := range powers {
		first := -32
		for first <= 56 && math.Pow(2, -float64(power))*float64(d.Every)*math.Log(1+math.Pow(2,
			-float64(first)/4)) > float64(d.Passes) {
			first++
		}
		end.Terms = append(end.Terms, Terms{power, first, 56})
	}
	return end
}

// checkEnds fails unless the verifier accepts each end, and finds the whole mixture too poor a little further in.
func checkEnds(t *testing.T, data Data, goal Goal, feed func(*jointproof.Wealth)) {
	t.Helper()
	for side, end := range solved(t, data, goal) {
		if !goal.Wanted[side] {
			continue
		}
		if log := proven(t, data.Design, side, end, goal.KL, feed); end.Mean > 0 && !(log >= goal.LogWealth) {
			t.Fatalf("%+v, %+v, side %d: the end %v has the log-wealth %v", data.Design, goal, side, end.Mean, log)
		}
		further := everyTerm(data.Design, min(1, end.Mean+5e-9))
		if log := proven(t, data.Design, side, further, goal.KL, feed); log >= goal.LogWealth {
			t.Fatalf("%+v, %+v, side %d: the end %v is loose: %v", data.Design, goal, side, end.Mean, log)
		}
	}
}

func randomGoal(rng *rand.Rand, n int) Goal {
	return Goal{
		KL:        []float64{0, 0.5, 20, float64(n) / 10, float64(n)}[rng.IntN(5)],
		LogWealth: []float64{0, 3, 3, 14, 200}[rng.IntN(5)],
		Wanted:    [][2]bool{{true, true}, {true, false}, {false, true}}[rng.IntN(3)],
	}
}

// randomLosses are skewed towards 0 or 1, and may hold both exactly.
func randomLosses(rng *rand.Rand, count int) (values []float64, binary bool) {
	power, shape := math.Exp(7*rng.Float64()-3.5), rng.IntN(5)
	for range count {
		x := math.Pow(rng.Float64(), power)
		if shape == 0 || shape == 1 && rng.IntN(10) == 0 {
			x = math.Round(x)
		} else if shape == 2 {
			x = 0.3 + x/1000
		}
		values = append(values, x)
	}
	return values, shape == 0
}

func randomDesign(rng *rand.Rand) Design {
	n := 1 + int(math.Exp(6.5*rng.Float64()))
	return Design{N: n, Passes: 1 + int(math.Exp(4*rng.Float64())) - rng.IntN(2),
		Every: []int{1, n, 1 + rng.IntN(n), min(n, 7)}[rng.IntN(4)]}
}

func rounds(short int) int {
	if os.Getenv("CI") != "" {
		return 8 * short
	}
	return short
}

func TestTablesGiveTheRootOfTheFormula(t *testing.T) {
	defer func() { active = fastestKernels() }()
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range rounds(120) {
		active = []kernels{plain, fastestKernels()}[round%2]
		d := randomDesign(rng)
		values, binary := randomLosses(rng, d.N*d.Passes)
		columns := []int{1, d.Passes}[rng.IntN(2)]
		data := FromTable(d, columns, binary && rng.IntN(2) == 0, inChunks(values, columns, 1+rng.IntN(2*d.N)))
		checkEnds(t, data, randomGoal(rng, d.N), func(w *jointproof.Wealth) {
			for chunk := range slices.Chunk(values, 997*columns) {
				w.AddRows(chunk, columns)
			}
		})
	}
}

func TestMeansGiveTheRootOfTheFormula(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range rounds(60) {
		d := randomDesign(rng)
		means, _ := randomLosses(rng, (d.N+d.Every-1)/d.Every*d.Passes)
		checkEnds(t, FromMeans(d, inChunks(means, 1, 1+rng.IntN(len(means)))), randomGoal(rng, d.N), func(w *jointproof.Wealth) {
			for chunk := range slices.Chunk(means, 997) {
				w.AddMeans(chunk)
			}
		})
	}
}

func TestCountsGiveTheRootOfTheFormulaAtAnySize(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range rounds(60) {
		losses, _ := randomLosses(rng, 3)
		scale := math.Floor(math.Exp(30 * rng.Float64()))
		counts := []float64{7 * scale, 2 * scale, scale}
		d := Design{N: int(10 * scale), Passes: 1 + rng.IntN(40), Every: 1}
		atoms := []Atom{{losses[0], counts[0]}, {losses[1], counts[1]}, {losses[2], counts[2]}}
		if rng.IntN(2) == 0 {
			d.Every = d.N
		}
		checkEnds(t, FromCounts(d, slices.Repeat([][]Atom{atoms}, d.Passes)), randomGoal(rng, d.N), func(w *jointproof.Wealth) {
			for range d.Passes {
				w.AddCounts(losses, counts)
			}
		})
		d = Design{N: 1 + rng.IntN(50000), Passes: int(10 * scale)}
		d.Every = d.N
		checkEnds(t, FromCountedMeans(d, atoms), randomGoal(rng, d.N),
			func(w *jointproof.Wealth) { w.AddCountedMeans(losses, counts) })
	}
}

func TestConstantLossesAndExtremeGoalsGiveTheRoot(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range rounds(40) {
		d := Design{N: 1 + rng.IntN(3000), Passes: 1 + rng.IntN(3)}
		d.Every = []int{1, d.N, 1 + rng.IntN(d.N), min(d.N, 2)}[rng.IntN(4)]
		special := []float64{0, math.Copysign(0, -1), 5e-324, 1e-17, 0.5, 1 - 0x1p-53, 1}
		values := slices.Repeat([]float64{special[rng.IntN(len(special))]}, d.N*d.Passes)
		values[rng.IntN(len(values))] = special[rng.IntN(len(special))]
		goal := randomGoal(rng, d.N)
		goal.KL = []float64{goal.KL, goal.KL, 1e300, math.Inf(1)}[rng.IntN(4)]
		goal.LogWealth = []float64{goal.LogWealth, 745}[rng.IntN(4)/3]
		data := FromTable(d, d.Passes, false, inChunks(values, d.Passes, 1+rng.IntN(d.N)))
		checkEnds(t, data, goal, func(w *jointproof.Wealth) { w.AddRows(values, d.Passes) })
	}
}

// network is like a network's clipped cross-entropy: most losses are near 0, and a few are 1.
func network(count int) []float64 {
	rng, values := rand.New(rand.NewPCG(4, 4)), make([]float64, count)
	for i := range values {
		values[i] = min(1, math.Exp(3*rng.NormFloat64()-6))
	}
	return values
}

func TestLargeTablesGiveTheRootAndTheSameBitsAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	values := network(5000 * 14)
	for _, every := range []int{1, 16, 1200, 5000} {
		d := Design{N: 5000, Passes: 14, Every: every}
		data, goal := FromTable(d, 14, false, inChunks(values, 14, 5000)), Goal{KL: 300, LogWealth: 3,
			Wanted: [2]bool{true, true}}
		runtime.GOMAXPROCS(1)
		alone := solved(t, data, goal)
		if runtime.GOMAXPROCS(3); !reflect.DeepEqual(alone, solved(t, data, goal)) {
			t.Errorf("B = %d: three threads give other ends than one", every)
		}
		checkEnds(t, data, goal, func(w *jointproof.Wealth) { w.AddRows(values, 14) })
	}
}

func TestAScanThatChangesOrIsCancelledIsAnError(t *testing.T) {
	goal := Goal{LogWealth: 3, Wanted: [2]bool{true, true}}
	for _, every := range []int{1, 10} {
		d := Design{N: 100, Passes: 2, Every: every}
		if _, err := Solve(t.Context(), FromTable(d, 2, false, inChunks(network(198), 2, 50)), goal); !errors.Is(err,
			errChanged) {
			t.Errorf("B = %d, a row short: %v", every, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Solve(ctx, FromTable(d, 2, false, inChunks(network(200), 2, 50)), goal); !errors.Is(err, context.Canceled) {
			t.Errorf("B = %d, cancelled: %v", every, err)
		}
	}
}
