package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
)

// A session times many short jobs in turns, round after round, and each counts with its least time. Other load only
// ever adds to a time, but it comes in bursts of seconds, which could cover all repeats of a job that ran them at once.
type session struct {
	*table
	timed []*timing
	rows  []func()
}

// A timing is a job with its least time so far.
type timing struct {
	job   func()
	least seconds
}

func (s *session) time(job func()) *timing {
	s.timed = append(s.timed, &timing{job, seconds(math.Inf(1))})
	return s.timed[len(s.timed)-1]
}

// A ratio is one case of a claim: some work, and what it is held against.
type ratio struct {
	name          string
	work, against *timing
}

func (r ratio) value() float64 { return float64(r.work.least / r.against.least) }

// claim adds a row which says that no case costs more than limit. Its figure is that of the dearest.
func (s *session) claim(work string, limit float64, cases ...ratio) {
	s.rows = append(s.rows, func() {
		r := slices.MaxFunc(cases, func(a, b ratio) int { return cmp.Compare(a.value(), b.value()) })
		detail := fmt.Sprintf("%v against %v", r.work.least, r.against.least)
		if r.name != "" {
			detail += ", " + r.name
		}
		s.atMost(work, r.value(), limit, "×", detail)
	})
}

// turn is how long a job repeats before the next, so that a short one also runs with warm caches.
const turn = 30 * time.Millisecond

// measure goes on for about that long.
func (s *session) measure(window time.Duration) {
	for start := time.Now(); time.Since(start) < window; {
		runtime.GC() // so that none falls on a job for another's garbage
		for _, t := range s.timed {
			for began := time.Now(); time.Since(began) < turn; {
				t.least = min(t.least, fastest(1, t.job)[0])
			}
		}
	}
}

// run measures, and prints the rows.
func (s *session) run(window time.Duration) {
	s.measure(window)
	for _, row := range s.rows {
		row()
	}
}
