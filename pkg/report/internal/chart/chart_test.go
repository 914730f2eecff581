package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEveryAxisHasTicksThatCanBeRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		low := math.Pow(10, 24*rng.Float64()-16)
		values := []float64{low, low * (1 + math.Pow(10, 12*rng.Float64()-4))}
		if rng.IntN(4) == 0 {
			values[0] = math.Exp2(float64(rng.IntN(20)))
			values[1] = values[0] * math.Exp2(float64(1+rng.IntN(30)))
		}
		c := Chart{Width: 225 + 300*rng.Float64(), Height: 140 + 200*rng.Float64(), X: Axis{Log: rng.IntN(2) == 0}}
		if err := c.X.fit(values); err != nil {
			t.Fatal(err)
		}
		c.Y = c.X
		c.placeTicks(values, values)
		for _, a := range []Axis{c.X, c.Y} {
			if len(a.Ticks) < 2 {
				t.Fatalf("%.0f by %.0f points: an axis has no scale: %+v", c.Width, c.Height, a)
			}
			for i, tick := range a.Ticks {
				if at := a.fraction(tick.At); at < -1e-6 || at > 1+1e-6 || i > 0 && tick.Label == a.Ticks[i-1].Label {
					t.Fatalf("tick %d is off its axis, or repeats a label: %+v", i, a)
				}
			}
		}
		for i, tick := range c.X.Ticks[1:] {
			before := c.X.Ticks[i]
			if (c.X.fraction(tick.At)-c.X.fraction(before.At))*(c.Width-80) < (smallType.width(tick.Label)+smallType.width(before.Label)).Points()/2 {
				t.Fatalf("%q touches %q at a width of %.0f", before.Label, tick.Label, c.Width)
			}
		}
	}
}

func TestWrappedTextFitsAndLosesNothing(t *testing.T) {
	text := "scenario " + strings.Repeat("long_name", 12) + "; δ = 0.05; m = 7; KL = 0.154393."
	for width := noteType.width("KL = 0.154393."); width < 400; width += 3 {
		lines := noteType.wrap(width, text)
		if slices.ContainsFunc(lines, func(line string) bool {
			return noteType.width(line) > width || strings.HasSuffix(line, "=") || line[0] == '='
		}) {
			t.Fatalf("at a width of %v: %q", width, lines)
		}
		if got := strings.Join(lines, ""); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("at a width of %v the text became %q", width, got)
		}
	}
}
