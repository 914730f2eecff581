package jupyter

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"
)

// limited returns what a limiter passes on. The clock is synctest's, so no time passes.
func limited(t *testing.T, cell func(*limiter)) string {
	var shown strings.Builder
	synctest.Test(t, func(t *testing.T) {
		l := &limiter{stream: func(_, text string) {
			if shown.WriteString(text); !utf8.ValidString(text) {
				t.Errorf("%q cuts a character", text)
			}
		}}
		cell(l)
		l.release()
	})
	return shown.String()
}

func TestSlowOutputLosesNothing(t *testing.T) {
	var want strings.Builder
	got := limited(t, func(l *limiter) {
		for i := range 2 * allowance {
			l.print("stdout", fmt.Sprintln(i))
			fmt.Fprintln(&want, i)
			time.Sleep(2 * period / linesPerPeriod)
		}
	})
	if got != want.String() {
		t.Errorf("got %d bytes of %d", len(got), want.Len())
	}
}

func TestEveryKindOfFloodIsLimited(t *testing.T) {
	const seconds = 10
	for name, c := range map[string]struct {
		burst     func(*limiter)
		mostBytes int
	}{
		"lines":    {func(l *limiter) { l.print("stdout", strings.Repeat("a\n", 100_000)) }, 3 * allowance},
		"one line": {func(l *limiter) { l.print("stdout", strings.Repeat("aδ€", 500_000)) }, 1100 * allowance},
		"displays": {func(l *limiter) {
			for range 1000 {
				l.display(func() { l.stream("", "d") })
			}
		}, 1000},
	} {
		got := limited(t, func(l *limiter) {
			for range seconds {
				c.burst(l)
				time.Sleep(period + time.Millisecond)
			}
		})
		if len(got) > c.mostBytes || strings.Count(got, "too much") != 1 || strings.Count(got, "left out") < seconds-1 {
			t.Errorf("%s: got %d bytes that end in %s", name, len(got), got[len(got)-200:])
		}
	}
}
