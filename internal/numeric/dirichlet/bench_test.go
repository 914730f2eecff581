package dirichlet

import "testing"

func BenchmarkBothEnds(b *testing.B) {
	for _, c := range []struct {
		name, kind string
		n          int
	}{{"moments", "uniform", 1_000_000}, {"both", "heavy tails", 1_000_000}, {"atoms", "uniform", 1000}} {
		losses := draw(c.kind, c.n, 1)
		mean := meanOf(losses)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				s := ofRows(losses, 0.025)
				must(s.End(b.Context(), Lower, mean))
				must(s.End(b.Context(), Upper, mean))
			}
		})
	}
}
