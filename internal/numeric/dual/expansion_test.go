package dual

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

func TestExpansionIsWithinItsErrorBound(t *testing.T) {
	rng, reached := rand.New(rand.NewPCG(4, 4)), 0
	for trial := range 1000 {
		losses, side := draw(rng, laws[trial%len(laws)], 50), rng.IntN(2)
		table := FromMatrix(losses, 1)
		var sides [2][]expansion
		sides[side] = []expansion{{t: math.Exp(4 * rng.NormFloat64())}}
		e := &sides[side][0]
		e.mean, e.low, e.high = table.Columns[0].side(side)
		if err := table.expand(t.Context(), sides); err != nil {
			t.Fatal(err)
		}
		var p point
		shift := e.t * math.Exp(rng.NormFloat64()/3)
		if !e.at(shift, &p) {
			continue
		}
		reached++
		log, r := meanLog(losses, side, shift), meanOf(losses, side, func(y float64) float64 { return 1 / (shift + y) })
		leading := 1 / (1/e.r + shift - e.t)
		if !(math.Abs(p.log-log) <= p.logErr+1e-13 && math.Abs(r-p.r)/leading <= p.rErr+1e-11) {
			t.Fatalf("from %v: got %+v, want ℓ = %v and r = %v", e.t, p, log, r)
		}
	}
	if reached < 500 {
		t.Errorf("the series reached only %d of 1,000 shifts", reached)
	}
}

func TestHistogramGivesTheSumsOfItsLosses(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for kind, law := range laws {
		losses := draw(rng, law, 300)
		var h histogram
		for i, x := range losses {
			if x < tiny {
				losses[i] = 0
			}
			h.add(losses[i])
		}
		for side := range 2 {
			for _, shift := range []float64{vec.MinShift, 1e-6, 0.2, 500} {
				s := h.powerSums(side, shift)
				for k, sum := range []float64{s.log, s.s1, s.s2, s.s3, s.s4} {
					want, scale := meanLog(losses, side, shift), 100.0
					if k > 0 {
						want = meanOf(losses, side, func(y float64) float64 { return math.Pow(shift+y, -float64(k)) })
						scale = 10 * want
					}
					if !(math.Abs(sum/300-want) <= 1e-14*scale) {
						t.Errorf("law %d, side %d, t = %v, sum %d: got %v, want %v", kind, side, shift, k, sum/300, want)
					}
				}
			}
		}
	}
}

func TestGaussRuleRecoversAColumnOfThreeValues(t *testing.T) {
	atoms := []Atom{{0.02, 0.5}, {0.4, 0.3}, {0.9, 0.2}}
	rule := FromAtoms([][]Atom{atoms}).rulesOf(vec.Lower)[0]
	for i, want := range atoms {
		if !(math.Abs(rule.y[i]-want.Loss) < 1e-6 && math.Abs(rule.share[i]-want.Share) < 1e-6) {
			t.Errorf("got the values %v with the shares %v, want %v", rule.y, rule.share, atoms)
		}
	}
}
