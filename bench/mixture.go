package main

import (
	"fmt"
	"log"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func init() { groups["mixture"] = benchMixture }

// mix is solve with the method mixture.
func (j job) mix() coinbet.Result {
	r := must(coinbet.Mixture.Bound(j.losses(), j.req))
	if gap := max(r.LowerCertificate.Gap, r.UpperCertificate.Gap); !(gap <= 1e-9) {
		log.Fatalf("the solver left a gap of %v", gap)
	}
	return r
}

func benchMixture(t *table) {
	var paths []string
	vec.EachPath(func(path string) { paths = append(paths, path) })
	against := func(kind string, r regime, path string) {
		j := r.job(10_000, 1000)
		times := fastest(7, onPath(path, onThreads(1, func() { j.mix() })), onPath(path, onThreads(1, j.run)))
		work := fmt.Sprintf("`mixture` against `coinbet`, 10,000 × 1,000 %s losses, %s, one thread, %s",
			kind, r.name, path)
		t.costs(work, times, 8)
	}
	for _, r := range regimes {
		for _, path := range paths {
			against("continuous", r, path)
		}
		against("0/1", r.binary(), paths[0])
	}
	for _, r := range regimes {
		benchMixtureSequence(t, r)
	}
}

func benchMixtureSequence(t *table, r regime) {
	j := r.job(1_000_000, 1)
	j.req.Posterior.KL = r.kl(10_000)
	name := fmt.Sprintf("`mixture` sequence, KL = %g: ", j.req.Posterior.KL)
	steps := func(n int) func() { return func() { j.follow(coinbet.Mixture, n, func(int, float64, float64) {}) } }
	t.costs(name+"1,000,000 steps against 100,000", fastest(2, steps(1_000_000), steps(100_000)), 12)

	worst, live := 0.0, make([]float64, 0, 2)
	j.follow(coinbet.Mixture, j.n, func(n int, lower, upper float64) {
		if n <= 1000 || n%20_000 == 0 {
			batch := j.head(n).mix()
			worst = max(worst, math.Abs(lower-batch.Lower), math.Abs(upper-batch.Upper))
		}
		if n == 500_000 || n == j.n-1 {
			live = append(live, liveBytes())
		}
	})
	t.atMost(name+"distance from the batch solver", worst, 1e-9, "", "every step to 1,000, then every 20,000th")
	t.atMost(name+"memory gained in the second 500,000 steps", (live[1]-live[0])/1e3, 10, " kB", "live heap")
}
