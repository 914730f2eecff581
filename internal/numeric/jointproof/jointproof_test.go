package jointproof

import (
	"go/build"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// A world has two hypotheses and two possible examples, so that every sample and every draw can be listed.
type world struct {
	loss          [2][2]float64 // by hypothesis and example
	chance, prior float64       // of example 1, and of hypothesis 1
	n, passes     int
	// A draw truly scores drawn rows, and is said to score every.
	drawn, every int
}

func bit(bits, i int) int { return bits >> i & 1 }

// likelihood is the chance of count bits, each 1 with probability p.
func likelihood(bits, count int, p float64) float64 {
	product := 1.0
	for i := range count {
		product *= [2]float64{1 - p, p}[bit(bits, i)]
	}
	return product
}

// wealth returns the mean of one term's W over all draws, for one sample and the posterior with the weight q on
// hypothesis 1.
func (w world) wealth(t *testing.T, terms Terms, sample int, q float64) (mean float64) {
	var kl, v float64
	for h, weight := range [2]float64{1 - q, q} {
		if weight > 0 {
			kl += weight * math.Log(weight/[2]float64{1 - w.prior, w.prior}[h])
		}
		v += weight * ((1-w.chance)*w.loss[h][0] + w.chance*w.loss[h][1])
	}
	perPass := (w.n + w.drawn - 1) / w.drawn
	for draws := range 1 << (perPass * w.passes) {
		var table []float64
		for i := range w.n {
			for pass := range w.passes {
				table = append(table, w.loss[bit(draws, pass*perPass+i/w.drawn)][bit(sample, i)])
			}
		}
		wealth, err := New(w.n, w.passes, w.every, false, Certificate{min(v, 1), []Terms{terms}})
		if err != nil {
			t.Fatal(err)
		}
		wealth.AddRows(table, w.passes)
		mean += likelihood(draws, perPass*w.passes, q) * math.Exp(wealth.Log(max(kl, 0))) / wealth.bets[0].terms[0].weight
	}
	return mean
}

// expectation returns E W at the true mean, where each sample gets the worst of some posteriors.
func (w world) expectation(t *testing.T, terms Terms) (mean float64) {
	for sample := range 1 << w.n {
		worst := w.wealth(t, terms, sample, w.prior)
		for q := range 9 {
			worst = max(worst, w.wealth(t, terms, sample, float64(q)/8))
		}
		mean += likelihood(sample, w.n, w.chance) * worst
	}
	return mean
}

func TestExpectedWealthIsAtMostOne(t *testing.T) {
	rng, cases, largest := rand.New(rand.NewPCG(1, 1)), 80, 0.0
	if os.Getenv("CI") != "" {
		cases = 1000
	}
	for range cases {
		w := world{chance: rng.Float64(), prior: rng.Float64(), n: 1 + rng.IntN(3), passes: 1 + rng.IntN(2)}
		for i := range 4 {
			w.loss[i/2][i%2] = []float64{0, 1, rng.Float64()}[rng.IntN(3)]
		}
		w.every = 1 + rng.IntN(w.n)
		w.drawn = w.every
		power, k := rng.IntN(3), firstShift
		for math.Ldexp(float64(w.every), -power)*math.Log1p(1/shiftAt(k)) > float64(w.passes) {
			k++
		}
		k += rng.IntN(2) * rng.IntN(12) // half the cases make the boldest bet
		mean := w.expectation(t, Terms{power, k, k})
		if largest = max(largest, mean); !(mean <= 1) {
			t.Errorf("%+v, α = 2^−%d, k = %d: E W = %v", w, power, k, mean)
		}
	}
	if largest < 0.999 {
		t.Errorf("the largest E W is %v, so the cases do not come near the limit", largest)
	}
}

func TestWholeDrawsPassedOffAsFreshOnesExpectMore(t *testing.T) {
	w := world{loss: [2][2]float64{{0, 0}, {1, 1}}, chance: 0.5, prior: 0.5, n: 4, passes: 1, drawn: 4, every: 1}
	if mean := w.expectation(t, Terms{0, 0, 0}); mean < 1.2 {
		t.Errorf("E W = %v", mean)
	}
}

func TestMalformedCertificatesAreRefused(t *testing.T) {
	for fragment, c := range map[string]Certificate{
		"mean is -0.1":       {Mean: -0.1},
		"mean is NaN":        {Mean: math.NaN()},
		"out of order":       {Terms: []Terms{{3, 40, 56}, {3, 40, 56}}},
		"Power:-1":           {Terms: []Terms{{-1, 40, 56}}},
		"Power:17":           {Terms: []Terms{{17, 40, 56}}},
		"not in the mixture": {Terms: []Terms{{0, 40, 57}}},
		"do not allow":       {Terms: []Terms{{0, 0, 56}}},
	} {
		if _, err := New(100, 2, 10, false, c); err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got %v, want %q", err, fragment)
		}
	}
}

func TestNothingIsSharedWithTheSolver(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	if err != nil || len(self.Imports) == 0 {
		t.Fatal(self, err)
	}
	for _, imported := range self.Imports {
		if strings.Contains(imported, "/internal/") && !slices.Contains([]string{"exact", "parallel"}, path.Base(imported)) {
			t.Errorf("the verifier imports %s", imported)
		}
	}
}
