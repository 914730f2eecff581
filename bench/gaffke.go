package main

import (
	"math"
	"math/rand/v2"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func init() { groups["gaffke"] = benchGaffke }

func benchGaffke(t *table) {
	// A few thousand losses lie far from the rest. Gaffke's summary then keeps the most of them one by one.
	spikes := regime{name: "rare spikes", loss: func(rng *rand.Rand, _ float64) float64 {
		return min(1, 1e-6*math.Abs(math.Tan(math.Pi*rng.Float64())))
	}, kl: smallKL.kl}
	smooth, clipped := smallKL, network
	smooth.name, clipped.name = "smooth losses", "clipped cross-entropy"
	for _, r := range []regime{smooth, clipped, spikes} {
		j := r.job(1_000_000, 1)
		j.req = coinbet.Request{Delta: 0.05}
		gaffke := func() { must(classic.Gaffke.Bound(j.losses(), j.req)) }
		t.costs("`gaffke` against `coinbet`, n = 1,000,000, "+r.name, fastest(rounds, gaffke, j.run), 30)
	}
}
