package coverage

import (
	"slices"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// A Group is one table of the study.
type Group struct {
	Name     string
	Settings []Setting
}

// Groups returns the part of the study that is about intervals for a mean.
func Groups() []Group {
	// Gaffke's bound spends nearly all of δ, so only many repetitions could show an excess.
	gaffke := func(m coinbet.Method) bool { return m.Name == classic.Gaffke.Name }
	anytime := func(m coinbet.Method) bool { return m.Guarantee == coinbet.Anytime }

	// No spike shows in (1 − 0.0296)¹⁰⁰ = 4.96% of the samples, and then the upper end just misses.
	rareSpike := step(0.1, 1, 0.0296)
	coins := slices.Repeat([]law{coin(0.5)}, 2000)
	var gibbsLaws, rareLaws []law
	for j := range 30 {
		gibbsLaws, rareLaws = append(gibbsLaws, power(4+float64(j)/15)), append(rareLaws, coin(0.02+float64(j)/1000))
	}
	// A Gibbs posterior on hypotheses that are all equally good, so that all its gain is overfitting.
	fitted := fit(coins, 32, gibbs)
	// A posterior that mostly gives a good hypothesis, and one time in ten a very bad one.
	skewed := fit([]law{power(30), step(0.5, 1, 0.9)}, 250, fixed(0.9, 0.1))

	freeFit := []Entrant{withoutKL(coinbet.CoinBetting), withoutKL(coinbet.Mixture)}
	freeDraws := []Entrant{withoutKL(mc.Joint)}
	trustedDraws := []Entrant{{Method: withoutStep3}, passedOff(mc.Joint), passedOff(mc.NestedKL)}

	return []Group{
		{"One hypothesis", []Setting{
			{Name: "coin", Repetitions: 3000, Contrast: true, draw: single(coin(0.5), 100, false)},
			{Name: "rare", Repetitions: 3000, Contrast: true, draw: single(coin(0.01), 250, false)},
			{Name: "skewed", Repetitions: 3000, Contrast: true, draw: single(power(8), 30, false)},
			{Name: "spike", Repetitions: 3000, Contrast: true, draw: single(spike, 100, false)},
		}},
		{"Close to δ", []Setting{
			{Name: "0 or 1", Repetitions: 100_000, only: gaffke, draw: single(coin(0.3), 50, false)},
			{Name: "0.2 or 1", Repetitions: 100_000, only: gaffke, draw: single(step(0.2, 1, 0.5), 40, false)},
			{Name: "0.05 or 0.95, large n", Repetitions: 10_000, only: gaffke, draw: single(step(0.05, 0.95, 0.5), 2000, false)},
			{Name: "rare spike", Repetitions: 100_000, only: gaffke, draw: single(rareSpike, 100, false)},
			{Name: "continuous", Repetitions: 50_000, only: gaffke, draw: single(power(4), 50, false)},
		}},
		{"Fitted posteriors", []Setting{
			{Name: "best of 1,000", Repetitions: 3000, Invalid: freeFit, draw: fit(coins[:1000], 32, best)},
			{Name: "Gibbs, skewed", Repetitions: 3000, draw: fit(gibbsLaws, 50, gibbs)},
			{Name: "optimal, rare", Repetitions: 3000, draw: fit(rareLaws, 200, optimal(coinbet.CoinBetting))},
			{Name: "optimal for mixture", Repetitions: 3000, draw: fit(rareLaws, 200, optimal(coinbet.Mixture))},
			{Name: "three numbers", Repetitions: 3000, draw: fit(coins[:100], 32, summarized(gibbs))},
		}},
		{"Draws from a posterior", []Setting{
			{Name: "16 skewed draws", Repetitions: 1000, Invalid: trustedDraws, draw: mostlyGood(16, 0.1, 1000)},
			{Name: "64 draws, rare bad ones", Repetitions: 1000, Invalid: trustedDraws, draw: mostlyGood(64, 0.02, 20000)},
			{Name: "fitted Gaussian", Repetitions: 1000, draw: fittedGaussian},
			{Name: "fitted Gibbs", Repetitions: 1000, Invalid: freeDraws, draw: drawn(fitted, 64, 32, asTable)},
		}},
		{"Blocks, skewed posterior", []Setting{
			{Name: "a draw per example", Repetitions: 1000, draw: drawn(skewed, 1, 1, asPasses)},
			{Name: "blocks", Repetitions: 1000, Invalid: []Entrant{passedOff(mc.Joint)}, draw: drawn(skewed, 4, 100, asPasses)},
			{Name: "means of blocks", Repetitions: 1000, draw: drawn(skewed, 4, 100, asMeans)},
			{Name: "means of passes", Repetitions: 1000, draw: drawn(skewed, 32, 250, asMeans)},
		}},
		{"Blocks, fitted posterior", []Setting{
			{Name: "a draw per example", Repetitions: 1000, Invalid: freeDraws, draw: drawn(fitted, 8, 1, asPasses)},
			{Name: "blocks", Repetitions: 1000, Invalid: freeDraws, draw: drawn(fitted, 32, 10, asPasses)},
			{Name: "means of blocks", Repetitions: 1000, Invalid: freeDraws, draw: drawn(fitted, 32, 10, asMeans)},
			{Name: "means of passes", Repetitions: 1000, Invalid: freeDraws, draw: drawn(fitted, 128, 32, asMeans)},
		}},
		{"Every n", []Setting{
			{Name: "running coin", Repetitions: 2000, only: anytime, draw: single(coin(0.5), 256, true)},
			{Name: "running spike", Repetitions: 2000, only: anytime, draw: single(spike, 256, true)},
			{
				Name: "stopped at the first miss", Repetitions: 2000, only: anytime, draw: refit([]law{coin(0.3)}, 80),
				Invalid: []Entrant{atEveryN(classic.Gaffke)},
			},
			{
				Name: "refitted, skewed", Repetitions: 2000, only: anytime, draw: refit(slices.Repeat([]law{power(2)}, 100), 40),
				Invalid: freeFit,
			},
		}},
	}
}
