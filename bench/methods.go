package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

func init() { groups["methods"] = benchMethods }

func benchMethods(t *table) {
	s := &session{table: t}
	s.mixture()
	s.gaffke()
	s.joint()
	s.draws()
	s.sequences()
	s.run(35 * time.Second)
}

func (s *session) mixture() {
	var cases []ratio
	for _, r := range regimes {
		j := r.job(10_000, 1000)
		mix := func() { j.solveWith(coinbet.Mixture) }
		cases = append(cases, ratio{r.name, s.time(onThreads(1, mix)), s.time(onThreads(1, j.run))})
	}
	s.claim("`mixture` on 10,000 × 1,000 continuous losses, one thread, against `coinbet`", 8, cases...)
}

func (s *session) gaffke() {
	// A few thousand losses lie far from the rest. Gaffke's summary then keeps the most of them one by one.
	spikes := regime{loss: func(rng *rand.Rand, _ float64) float64 {
		return min(1, 1e-6*math.Abs(math.Tan(math.Pi*rng.Float64())))
	}, kl: smallKL.kl}
	var cases []ratio
	for name, r := range map[string]regime{"smooth losses": smallKL, "clipped cross-entropy": network, "rare spikes": spikes} {
		j := r.job(1_000_000, 1)
		j.req = coinbet.Request{Delta: 0.05}
		cases = append(cases, ratio{name, s.time(func() { must(classic.Gaffke.Bound(j.losses(), j.req)) }), s.time(j.run)})
	}
	s.claim("`gaffke` on 1,000,000 losses, against `coinbet`", 30, cases...)
}

func (s *session) joint() {
	const n, passes = 30_000, 100
	var cases []ratio
	for _, r := range regimes {
		losses := r.reshaped(r.job(n*passes, 1), n, passes).losses() // passes that differed in difficulty would contradict B
		req := coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(r.kl(n))}
		dual := s.time(func() { must(mc.Dual.Bound(losses, req)) })
		for _, every := range []int{1, 250, n} {
			joint := s.time(func() { must(mc.Joint.BoundInput(context.Background(), mc.Passes(losses, every), req)) })
			cases = append(cases, ratio{fmt.Sprintf("B = %d, %s", every, r.name), joint, dual})
		}
	}
	s.claim("`joint-mc` on 30,000 × 100 losses, against `dual-mc`", 3, cases...)
}

// gaussianModel is the paper's Appendix B on 10,000 examples.
func gaussianModel(draws int) mc.Model {
	rng := rand.New(rand.NewPCG(1, 1))
	data := make([][]float64, 10_000)
	for i := range data {
		data[i] = []float64{rng.NormFloat64()}
	}
	kl := must(mc.GaussianKL(0, 0.25, 0, 1))
	return mc.Model{Sampler: mc.Normal(0, 0.25), KL: kl, Data: data, Loss: mc.Erf, Draws: draws}
}

func certify(model mc.Model) { must(model.Bound(mc.Dual, coinbet.Request{Delta: 0.05})) }

func (s *session) draws() {
	const batches = 100
	model := gaussianModel(10_000)
	lossesAlone := func() {
		parallel.For(batches, func(batch int) {
			rng, losses := rand.New(rand.NewPCG(2, uint64(batch))), make([]float64, len(model.Data))
			for range model.Draws / batches {
				model.Loss(model.Sampler(rng), model.Data, losses)
			}
		})
	}
	s.claim("`dual-mc` on 10,000 draws × 10,000 examples, against computing the losses alone", 1.5,
		ratio{"", s.time(func() { certify(model) }), s.time(lossesAlone)})
	s.rows = append(s.rows, func() {
		s.atMost("Its memory with 150,000 draws", peakMegabytes(exec.Command(must(os.Executable()), "-child")), 200, " MB",
			"peak resident size")
	})
}

// follow adds those losses to a sequence, and asks for the interval after each.
func (j job) follow(s *coinbet.Sequence, from, to int) {
	for _, loss := range j.values[from:to] {
		check(s.Add(loss))
		s.Latest()
	}
}

func liveKilobytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e3
}

func (s *session) sequences() {
	const n = 1_000_000
	var cases []ratio
	gained := math.Inf(-1)
	for i, m := range []coinbet.Method{coinbet.CoinBetting, coinbet.Mixture} {
		timed := [...]int{n, n / 10}[i] // a step of mixture costs about six of coinbet
		j := smallKL.job(n, 1)
		start := func() *coinbet.Sequence { return must(coinbet.NewSequence(m, 1, coinbet.Description{}, j.req)) }
		steps := func(count int) *timing { return s.time(func() { j.follow(start(), 0, count) }) }
		cases = append(cases, ratio{fmt.Sprintf("%d steps of `%s`", timed, m), steps(timed), steps(timed / 10)})

		sequence := start()
		j.follow(sequence, 0, n/2)
		before := liveKilobytes()
		j.follow(sequence, n/2, n)
		gained = max(gained, liveKilobytes()-before)
		runtime.KeepAlive(sequence)
	}
	s.claim("Ten times the steps of a sequence", 12, cases...)
	s.rows = append(s.rows, func() {
		s.atMost("The memory that a sequence gains from step 500,000 to 1,000,000", gained, 10, " kB", "live heap")
	})
}
