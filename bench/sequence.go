package main

import (
	"fmt"
	"math"
	"runtime"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// follow adds the first n losses to a sequence, and hands visit the interval after each.
func (j job) follow(m coinbet.Method, n int, visit func(n int, lower, upper float64)) *coinbet.Sequence {
	s := must(coinbet.NewSequence(m, 1, coinbet.Description{}, j.req))
	for i := range n {
		check(s.Add(j.values[i : i+1]...))
		lower, upper := s.Latest()
		visit(i+1, lower, upper)
	}
	return s
}

func (j job) head(n int) job { return job{n, j.m, j.values[:n*j.m], j.req} }

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func init() { groups["sequence"] = benchSequence }

func benchSequence(t *table) {
	for _, r := range regimes {
		j := r.job(1_000_000, 1)
		j.req.Posterior.KL = r.kl(10_000)
		name := fmt.Sprintf("Sequence, KL = %g: ", j.req.Posterior.KL)
		steps := func(n int) func() { return func() { j.follow(coinbet.CoinBetting, n, func(int, float64, float64) {}) } }
		t.costs(name+"1,000,000 steps against 100,000", fastest(5, steps(1_000_000), steps(100_000)), 12)

		times := fastest(5, steps(10_000), func() {
			for n := 1; n <= 10_000; n++ {
				j.head(n).run()
			}
		})
		t.atLeast(name+"10,000 steps against solving each prefix", float64(times[1]/times[0]), 20,
			fmt.Sprintf("%v against %v", times[0], times[1]))

		worst, live := 0.0, map[int]float64{}
		j.follow(coinbet.CoinBetting, j.n, func(n int, lower, upper float64) {
			if n <= 10_000 || n%10_000 == 0 {
				batch := j.head(n).solve()
				worst = max(worst, math.Abs(lower-batch.Lower), math.Abs(upper-batch.Upper))
			}
		})
		j.follow(coinbet.CoinBetting, j.n, func(n int, _, _ float64) {
			if n == 500_000 || n == j.n-1 {
				live[n] = liveBytes()
			}
		})
		t.atMost(name+"distance from the batch solver", worst, 1e-9, "", "every step to 10,000, then every 10,000th")
		t.atMost(name+"memory gained in the second 500,000 steps", (live[j.n-1]-live[500_000])/1e3, 10, " kB", "live heap")
	}
}
