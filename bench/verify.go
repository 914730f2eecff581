package main

import "os"

func init() { groups["verify"] = benchVerify }

// benchVerify times the methods whose certificates take the most work to check, as whole commands.
func benchVerify(t *table) {
	w := newWorkshop()
	defer w.remove()
	for _, c := range []struct {
		name, flags string
		n, m        int
		limit       float64
	}{
		{"`joint-mc` on 30,000 × 100 with B = 1", "--method joint-mc --kl 0.5 --draw-every 1", 30_000, 100, 5},
		{"`mixture` on 10,000 × 1,000", "--method mixture --prior uniform", 10_000, 1_000, 3},
	} {
		w.writeFloat32("losses.npy", c.n, c.m)
		times := fastest(5, func() {
			check(os.RemoveAll(w.path("results.db")))
			w.job("bound losses.npy " + c.flags)()
		}, w.job("runs verify"))
		t.costs("`runs verify` of "+c.name+", against computing and storing it", []seconds{times[1], times[0]}, c.limit)
	}
}
