package main

import (
	"fmt"
	"reflect"

	"gonum.org/v1/gonum/floats"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

const rounds = 25

func init() { groups["pass"] = benchPass }

func benchPass(t *table) {
	against := func(kind string, r regime, limit float64) {
		j := r.job(10_000, 1000)
		times := fastest(rounds, onThreads(1, j.run), func() { floats.Sum(j.values) })
		t.costs(fmt.Sprintf("Both ends, 10,000 × 1,000 %s losses, %s, one thread, against `floats.Sum`", kind, r.name),
			times, limit)
	}
	for _, r := range regimes {
		against("continuous", r, 5)
	}
	for _, r := range regimes {
		against("0/1", r.binary(), 2)
	}
}

func init() { groups["paths"] = benchPaths }

func benchPaths(t *table) {
	has := map[string]bool{}
	vec.EachPath(func(path string) { has[path] = true })
	for _, r := range regimes {
		run := onThreads(1, r.job(10_000, 1000).run)
		if has["avx2"] {
			t.costs("Plain Go against AVX2, "+r.name, fastest(rounds, onPath("go", run), onPath("avx2", run)), 4)
		}
		if has["avx512"] {
			t.costs("AVX-512 against AVX2, "+r.name, fastest(rounds, onPath("avx512", run), onPath("avx2", run)), 1)
		}
	}
}

// onPath returns job, run with the named kernels.
func onPath(name string, job func()) func() {
	return func() {
		vec.EachPath(func(path string) {
			if path == name {
				job()
			}
		})
	}
}

func init() { groups["threads"] = benchThreads }

func benchThreads(t *table) {
	for _, shape := range []struct {
		name string
		n, m int
	}{{"10,000 × 4,000", 10_000, 4000}, {"one column of 40,000,000", 40_000_000, 1}} {
		for _, r := range regimes {
			j := r.job(shape.n, shape.m)
			var one, two coinbet.Result
			halves := [2][]float64{j.values[:len(j.values)/2], j.values[len(j.values)/2:]}
			sum := func() { parallel.For(2, func(i int) { floats.Sum(halves[i]) }) } // what the memory allows
			times := fastest(rounds, onThreads(1, func() { one = j.solve() }), onThreads(2, func() { two = j.solve() }),
				onThreads(1, sum), onThreads(2, sum))
			speedup := float64(times[0] / times[1])
			detail := fmt.Sprintf("%v against %v, same bits; `floats.Sum` gains %s×", times[1], times[0],
				figure(float64(times[2]/times[3])))
			if !reflect.DeepEqual(one.LowerCertificate, two.LowerCertificate) ||
				!reflect.DeepEqual(one.UpperCertificate, two.UpperCertificate) {
				speedup, detail = 0, "the bits differ"
			}
			t.atLeast(fmt.Sprintf("Two threads against one, %s, %s", shape.name, r.name), speedup, 1.7, detail)
		}
	}
}

func init() { groups["grid"] = benchGrid }

func benchGrid(t *table) {
	for _, r := range regimes {
		j := r.job(1<<20, 20)
		grid := func() { must(coinbet.Grid(j.losses(), j.req, coinbet.PowersOfTwo(1, 20))) }
		t.costs("Grid n = 2^1..2^20 on 20 hypotheses against n = 2^20 alone, "+r.name, fastest(rounds, grid, j.run), 2.5)
	}
}

func init() { groups["scaling"] = benchScaling }

func benchScaling(t *table) {
	for _, r := range regimes {
		base := r.job(10_000, 1000)
		t.costs("100,000 rows against 10,000, on 1,000 hypotheses, "+r.name,
			fastest(7, r.job(100_000, 1000).run, base.run), 12)
		t.costs("10,000 hypotheses against 1,000, on 10,000 rows, "+r.name,
			fastest(7, r.job(10_000, 10_000).run, base.run), 12)
	}
}
