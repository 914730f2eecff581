package main

import (
	"fmt"
	"log"
	"reflect"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func init() { groups["solver"] = benchSolver }

func benchSolver(t *table) {
	s := &session{table: t}
	var continuous, binary, plain, grid, shuffled []ratio
	for _, r := range regimes {
		j, errors, long := r.job(10_000, 1000), r.binary().job(10_000, 1000), r.job(1<<20, 20)
		run := onThreads(1, j.run)
		continuous = append(continuous, ratio{r.name, s.time(run), s.time(j.sum)})
		binary = append(binary, ratio{r.name, s.time(onThreads(1, errors.run)), s.time(errors.sum)})
		vec.EachPath(func(path string) {
			if path == "avx2" {
				plain = append(plain, ratio{r.name, s.time(onPath("go", run)), s.time(onPath("avx2", run))})
			}
		})
		alone := s.time(long.run)
		grid = append(grid, ratio{r.name, s.time(long.grid(true)), alone})
		shuffled = append(shuffled, ratio{r.name, s.time(long.grid(false)), alone})
	}
	s.claim("Both ends on 10,000 × 1,000 continuous losses, one thread, against `floats.Sum`", 5, continuous...)
	s.claim("The same on 0/1 losses", 2, binary...)
	if plain != nil {
		s.claim("The same continuous losses in plain Go, as on Arm, against AVX2", 4, plain...)
	}
	s.claim("The grid n = 2^1..2^20 on 20 hypotheses with `--in-order`, against n = 2^20 alone", 2.5, grid...)
	s.claim("The same with the rows shuffled first, as by default", noTarget, shuffled...)

	large := network.job(100_000, 1000)
	base := s.time(network.job(10_000, 1000).run)
	s.claim("Ten times the rows or the hypotheses of 10,000 × 1,000", 12,
		ratio{"for rows", s.time(large.run), base},
		ratio{"for hypotheses", s.time(network.reshaped(large, 10_000, 10_000).run), base})
	s.twoThreads("10,000 × 4,000 losses", network.reshaped(large, 10_000, 4000))
	s.twoThreads("one column of 40,000,000", network.reshaped(large, 40_000_000, 1))
	s.run(35 * time.Second)
}

// sum reads the table once, which no method can do without.
func (j job) sum() { floats.Sum(j.values) }

func (j job) grid(inOrder bool) func() {
	j.req.InOrder = inOrder
	return func() { must(coinbet.Grid(j.losses(), j.req, coinbet.PowersOfTwo(1, 20))) }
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

// twoThreads holds the solver's gain from a second thread against that of a sum, which is what the memory allows.
func (s *session) twoThreads(name string, j job) {
	var results [2]coinbet.Result
	var solving, summing [2]*timing
	for i := range 2 {
		solving[i] = s.time(onThreads(i+1, func() { results[i] = j.solve() }))
		summing[i] = s.time(onThreads(i+1, func() {
			parallel.For(2, func(half int) { floats.Sum(j.values[half*len(j.values)/2:][:len(j.values)/2]) })
		}))
	}
	s.rows = append(s.rows, func() {
		if one, two := results[0], results[1]; !reflect.DeepEqual(one.LowerCertificate, two.LowerCertificate) ||
			!reflect.DeepEqual(one.UpperCertificate, two.UpperCertificate) {
			log.Fatalf("on %s, one thread and two give different bits", name)
		}
		gain, allowed := float64(solving[0].least/solving[1].least), float64(summing[0].least/summing[1].least)
		s.atLeast("The gain from a second thread on "+name+", against that of `floats.Sum`", gain/allowed, 0.85,
			fmt.Sprintf("%s× against %s×, with the same bits", figure(gain), figure(allowed)))
	})
}
