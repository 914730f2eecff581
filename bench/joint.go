package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/store"
)

func init() { groups["joint"] = benchJoint }

func boundJointly(in coinbet.Input, req coinbet.Request) coinbet.Result {
	return must(mc.Joint.BoundInput(context.Background(), in, req))
}

func benchJoint(t *table) {
	const n, passes = 30_000, 100
	for _, r := range regimes {
		losses := r.job(n, passes).losses()
		// The regimes' columns differ in difficulty, as whole draws may. The time does not depend on B being true.
		req := coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(r.kl(n))}
		for _, every := range []int{1, 250, n} {
			times := fastest(20,
				func() { boundJointly(mc.Passes(losses, every), req) },
				func() { must(mc.Dual.Bound(losses, req)) })
			t.costs(fmt.Sprintf("`joint-mc` on 30,000 × 100 losses, B = %d, %s, against `dual-mc`", every, r.name), times, 3)
		}
	}
	benchDrawMeans(t)
}

// benchDrawMeans certifies the standard recipe's 150,000 draws from their means, and verifies the stored run.
func benchDrawMeans(t *table) {
	rng, means := rand.New(rand.NewPCG(3, 3)), make([]float64, 150_000)
	for i := range means {
		means[i] = 0.125 + 0.002*rng.NormFloat64()
	}
	var result coinbet.Result
	solving := fastest(5, func() {
		in := mc.BlockMeans(must(coinbet.FromColumns(means)), 30_000, 0)
		result = boundJointly(in, coinbet.Request{Delta: 0.035, Posterior: coinbet.Draws(0.5)})
	})[0]
	scratch := must(os.MkdirTemp(*folder, "joint"))
	defer func() { check(os.RemoveAll(scratch)) }()
	db := must(store.Open(filepath.Join(scratch, "results.db")))
	defer func() { check(db.Close()) }()
	must(db.Save("means", result))
	verifying := fastest(2, func() { must(audit.Verify(db, audit.Options{})) })[0]
	t.atMost("`joint-mc` on 150,000 means, both ends", float64(solving), 1, " s",
		fmt.Sprintf("verified from the archive alone in %v", verifying))
}
