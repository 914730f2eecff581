package coverage

import (
	"slices"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// Settings returns the study.
func Settings() []Setting {
	return slices.Concat(
		group("One hypothesis", oneHypothesis()), group("Close to δ", closeToDelta()),
		group("Fitted posteriors", fittedPosteriors()), group("Draws from a posterior", wholePasses()),
		group("Blocks, skewed posterior", skewedBlocks()), group("Blocks, fitted posterior", fittedBlocks()),
		group("Every n", everyN()),
	)
}

func group(name string, settings []Setting) []Setting {
	for i := range settings {
		settings[i].Group = name
	}
	return settings
}

func oneHypothesis() []Setting {
	const repetitions = 3000
	return []Setting{
		{Name: "coin", Repetitions: repetitions, Contrast: true, draw: single(coin(0.5), 100, false)},
		{Name: "rare", Repetitions: repetitions, Contrast: true, draw: single(coin(0.01), 250, false)},
		{Name: "skewed", Repetitions: repetitions, Contrast: true, draw: single(power(8), 30, false)},
		{Name: "spike", Repetitions: repetitions, Contrast: true, draw: single(spike, 100, false)},
	}
}

// closeToDelta is for the methods that spend nearly all of δ, of which only many repetitions can show an excess.
func closeToDelta() []Setting {
	only := func(m coinbet.Method) bool { return m.Name == classic.Gaffke.Name }
	// No spike shows in (1 − 0.0296)¹⁰⁰ = 4.96% of the samples, and then the upper end just misses.
	rareSpike := step(0.1, 1, 0.0296)
	return []Setting{
		{Name: "0 or 1", Repetitions: 100_000, only: only, draw: single(coin(0.3), 50, false)},
		{Name: "0.2 or 1", Repetitions: 100_000, only: only, draw: single(step(0.2, 1, 0.5), 40, false)},
		{Name: "0.05 or 0.95, large n", Repetitions: 10_000, only: only, draw: single(step(0.05, 0.95, 0.5), 2000, false)},
		{Name: "rare spike", Repetitions: 100_000, only: only, draw: single(rareSpike, 100, false)},
		{Name: "continuous", Repetitions: 50_000, only: only, draw: single(power(4), 50, false)},
	}
}

func fittedPosteriors() []Setting {
	const repetitions = 3000
	var gibbsLaws, rareLaws []law
	for j := range 30 {
		gibbsLaws, rareLaws = append(gibbsLaws, power(4+float64(j)/15)), append(rareLaws, coin(0.02+float64(j)/1000))
	}
	coins := slices.Repeat([]law{coin(0.5)}, 1000)
	return []Setting{
		{
			Name: "best of 1,000", Repetitions: repetitions, draw: fit(coins, 32, best),
			Invalid: []Entrant{withoutKL(coinbet.CoinBetting), withoutKL(coinbet.Mixture)},
		},
		{Name: "Gibbs, skewed", Repetitions: repetitions, draw: fit(gibbsLaws, 50, gibbs)},
		{Name: "optimal, rare", Repetitions: repetitions, draw: fit(rareLaws, 200, optimal(coinbet.CoinBetting))},
		{Name: "optimal for mixture", Repetitions: repetitions, draw: fit(rareLaws, 200, optimal(coinbet.Mixture))},
		{Name: "three numbers", Repetitions: repetitions, draw: fit(coins[:100], 32, summarized(gibbs))},
	}
}

// fitted is a Gibbs posterior on hypotheses that are all equally good, so that all its gain is overfitting.
func fitted() source { return fit(slices.Repeat([]law{coin(0.5)}, 2000), 32, gibbs) }

// skewed is a posterior that mostly gives a good hypothesis, and one time in ten a very bad one.
func skewed() source { return fit([]law{power(30), step(0.5, 1, 0.9)}, 250, fixed(0.9, 0.1)) }

func wholePasses() []Setting {
	const repetitions = 1000
	invalid := []Entrant{{Method: withoutStep3}, passedOff(mc.Joint), passedOff(mc.NestedKL)}
	return []Setting{
		{Name: "16 skewed draws", Repetitions: repetitions, Invalid: invalid, draw: mostlyGood(16, 0.1, 1000)},
		{Name: "64 draws, rare bad ones", Repetitions: repetitions, Invalid: invalid, draw: mostlyGood(64, 0.02, 20000)},
		{Name: "fitted Gaussian", Repetitions: repetitions, draw: fittedGaussian},
		{
			Name: "fitted Gibbs", Repetitions: repetitions, draw: drawn(fitted(), 64, 32, asTable),
			Invalid: []Entrant{withoutKL(mc.Joint)},
		},
	}
}

func skewedBlocks() []Setting {
	const repetitions = 1000
	return []Setting{
		{Name: "a draw per example", Repetitions: repetitions, draw: drawn(skewed(), 1, 1, asPasses)},
		{
			Name: "blocks", Repetitions: repetitions, draw: drawn(skewed(), 4, 100, asPasses),
			Invalid: []Entrant{passedOff(mc.Joint)},
		},
		{Name: "means of blocks", Repetitions: repetitions, draw: drawn(skewed(), 4, 100, asMeans)},
		{Name: "means of passes", Repetitions: repetitions, draw: drawn(skewed(), 32, 250, asMeans)},
	}
}

func fittedBlocks() []Setting {
	const repetitions = 1000
	invalid := []Entrant{withoutKL(mc.Joint)}
	return []Setting{
		{Name: "a draw per example", Repetitions: repetitions, Invalid: invalid, draw: drawn(fitted(), 8, 1, asPasses)},
		{Name: "blocks", Repetitions: repetitions, Invalid: invalid, draw: drawn(fitted(), 32, 10, asPasses)},
		{Name: "means of blocks", Repetitions: repetitions, Invalid: invalid, draw: drawn(fitted(), 32, 10, asMeans)},
		{Name: "means of passes", Repetitions: repetitions, Invalid: invalid, draw: drawn(fitted(), 128, 32, asMeans)},
	}
}

func everyN() []Setting {
	const repetitions = 2000
	anytime := func(m coinbet.Method) bool { return m.Guarantee == coinbet.Anytime }
	return []Setting{
		{Name: "running coin", Repetitions: repetitions, only: anytime, draw: single(coin(0.5), 256, true)},
		{Name: "running spike", Repetitions: repetitions, only: anytime, draw: single(spike, 256, true)},
		{
			Name: "stopped at the first miss", Repetitions: repetitions, only: anytime, draw: refit([]law{coin(0.3)}, 80),
			Invalid: []Entrant{atEveryN(classic.Gaffke)},
		},
		{
			Name: "refitted, skewed", Repetitions: repetitions, only: anytime, draw: refit(slices.Repeat([]law{power(2)}, 100), 40),
			Invalid: []Entrant{withoutKL(coinbet.CoinBetting), withoutKL(coinbet.Mixture)},
		},
	}
}
