package main

import (
	"log"
	"math"
	"math/rand/v2"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A regime is a kind of losses with the KL that goes with it.
type regime struct {
	name string
	// loss draws from a column whose difficulty lies in [0, 1].
	loss func(rng *rand.Rand, difficulty float64) float64
	kl   func(n int) float64
}

var (
	smallKL = regime{"small KL", func(rng *rand.Rand, difficulty float64) float64 {
		return math.Pow(rng.Float64(), 4-3*difficulty)
	}, func(int) float64 { return 2 }}

	// A network's clipped cross-entropy: most examples are far on the right side, and a few reach the clip.
	network = regime{"KL/n = 0.1", func(rng *rand.Rand, difficulty float64) float64 {
		margin := 8 - 2*difficulty + 5*rng.NormFloat64()
		return min(1, math.Log1p(math.Exp(-margin))/4)
	}, func(n int) float64 { return 0.1 * float64(n) }}

	regimes = []regime{smallKL, network}
)

// binary returns the regime with 0/1 errors for losses.
func (r regime) binary() regime {
	r.loss = func(rng *rand.Rand, difficulty float64) float64 {
		return math.Floor(rng.Float64() + 0.02 + 0.1*difficulty)
	}
	return r
}

// A job is a table in memory with a request.
type job struct {
	n, m   int
	values []float64
	req    coinbet.Request
}

func (r regime) job(n, m int) job {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(m)))
	values := make([]float64, n*m)
	for i := range values {
		values[i] = r.loss(rng, (float64(i%m)+0.5)/float64(m))
	}
	return r.reshaped(job{values: values}, n, m)
}

// reshaped returns the first of a job's losses as another table.
func (r regime) reshaped(j job, n, m int) job {
	return job{n, m, j.values[:n*m], coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(m), r.kl(n))}}
}

func (j job) losses() *coinbet.Losses { return must(coinbet.FromMatrix(j.n, j.m, j.values)) }

func (j job) solve() coinbet.Result { return j.solveWith(coinbet.CoinBetting) }

// solveWith checks the table and finds both ends.
func (j job) solveWith(m coinbet.Method) coinbet.Result {
	r := must(m.Bound(j.losses(), j.req))
	if gap := max(r.LowerCertificate.Gap, r.UpperCertificate.Gap); !(gap <= 1e-9) {
		log.Fatalf("the solver left a gap of %v", gap)
	}
	return r
}

func (j job) run() { j.solve() }
