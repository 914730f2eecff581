package main

import (
	"fmt"
	"math"
	"runtime"
	"time"
)

// A table prints its rows as they are measured.
type table struct{ rows, missed int }

func (t *table) row(work, measured, target string, met bool, detail string) {
	t.rows++
	verdict := "yes"
	if !met {
		t.missed++
		verdict = "**no**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, measured, target, verdict, detail)
}

// noTarget is the limit of a figure that is only reported.
const noTarget = 0

func (t *table) atMost(work string, measured, limit float64, unit, detail string) {
	if limit == noTarget {
		fmt.Printf("| %s | %s | | | %s |\n", work, figure(measured)+unit, detail)
		return
	}
	t.row(work, figure(measured)+unit, fmt.Sprintf("≤ %g%s", limit, unit), measured <= limit, detail)
}

func (t *table) atLeast(work string, measured, limit float64, detail string) {
	t.row(work, figure(measured)+"×", fmt.Sprintf("≥ %g×", limit), measured >= limit, detail)
}

// costs reports that the first time is at most limit times the second.
func (t *table) costs(work string, times []seconds, limit float64) {
	t.atMost(work, float64(times[0]/times[1]), limit, "×", fmt.Sprintf("%v against %v", times[0], times[1]))
}

func figure(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

type seconds float64

func (s seconds) String() string {
	switch {
	case s < 1e-3:
		return figure(float64(s)*1e6) + " µs"
	case s < 1:
		return figure(float64(s)*1e3) + " ms"
	default:
		return figure(float64(s)) + " s"
	}
}

// fastest runs the jobs in turns, and returns each one's least time: other load only ever adds to it.
func fastest(rounds int, jobs ...func()) []seconds {
	times := make([]seconds, len(jobs))
	for i := range times {
		times[i] = seconds(math.Inf(1))
	}
	for range rounds {
		for i, job := range jobs {
			start := time.Now()
			job()
			times[i] = min(times[i], seconds(time.Since(start).Seconds()))
		}
	}
	return times
}

// onThreads returns job, run with that many threads.
func onThreads(threads int, job func()) func() {
	return func() {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		job()
	}
}
