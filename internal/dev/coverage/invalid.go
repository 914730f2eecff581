package coverage

import (
	"context"
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// misused returns a valid method in a use that its guarantee does not cover.
func misused(m coinbet.Method, how string, misstate func(*coinbet.Result)) Entrant {
	m.Name = "invalid: " + m.Name + " " + how
	return Entrant{Method: m, misstate: misstate}
}

// withoutKL pays nothing for a fitted posterior.
func withoutKL(m coinbet.Method) Entrant {
	return misused(m, "without KL", func(r *coinbet.Result) {
		p := &r.Request.Posterior
		p.Prior, p.KL, p.Asserted = nil, 0, true
	})
}

// passedOff claims a fresh draw for each example, where one draw scored a whole pass or block.
func passedOff(m coinbet.Method) Entrant {
	return misused(m, "told of a draw per example", func(r *coinbet.Result) { r.Input = mc.Passes(r.Losses, 1) })
}

// atEveryN looks at an interval for a fixed n again and again.
func atEveryN(m coinbet.Method) Entrant { return misused(m, "at every n", nil) }

// withoutStep3 is dual Monte Carlo that takes the draws' mean of g for its expectation.
var withoutStep3 = coinbet.Method{
	Name: "invalid: dual-mc without its bound on the draws", Guarantee: coinbet.FixedN, Needs: mc.Dual.Needs,
	Compute: func(ctx context.Context, claim coinbet.Claim) (coinbet.Proof, error) {
		p, err := mc.Dual.Compute(ctx, claim)
		if c := p.LowerCertificate; c != nil {
			p.Lower = plainMean(claim.Losses, p, c, func(x float64) float64 { return x })
		}
		if c := p.UpperCertificate; c != nil {
			p.Upper = 1 - plainMean(claim.Losses, p, c, func(x float64) float64 { return 1 - x })
		}
		return p, err
	},
}

// plainMean returns the mean over the draws of η(1 + mean ln((T + y)/η)) − T, less ηB/n. The losses must be counts.
func plainMean(losses *coinbet.Losses, p coinbet.Proof, c *coinbet.Certificate, y func(x float64) float64) float64 {
	n, sum := float64(losses.N()), 0.0
	for j, counts := range losses.Counts() {
		if slices.Contains(p.MonteCarlo.Pilot, j) {
			continue
		}
		sum += c.Eta - c.T[j]
		for _, count := range counts {
			if count.Count > 0 {
				sum += c.Eta * float64(count.Count) / n * math.Log((c.T[j]+y(count.Loss))/c.Eta)
			}
		}
	}
	return sum/float64(losses.M()-len(p.MonteCarlo.Pilot)) - c.Eta*p.Budget/n
}
