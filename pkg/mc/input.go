package mc

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// passesInput is the kind of input that Passes returns. Its M counts the passes.
var passesInput = coinbet.Kind{
	Name: passesName, Default: jointName, Draws: true, Inspect: inspectPasses, Guard: guardBlocks,
	Settings: []coinbet.Option{{Name: everySetting, Whole: true, Help: everyHelp}},
	Make: func(losses *coinbet.Losses, stated coinbet.Facts) (coinbet.Input, error) {
		every, err := everyStated(stated)
		return Passes(losses, every), err
	},
}

// blockMeansInput is the kind of input that BlockMeans returns. Its M counts the passes.
var blockMeansInput = coinbet.Kind{
	Name: blockMeansName, Default: jointName, Draws: true, Inspect: inspectBlockMeans, Guard: guardBlocks,
	Settings: []coinbet.Option{
		{Name: "draw_means", Switch: true, Help: "the one column holds each draw's mean loss, over all rows or over its block " +
			"of --draw-every; needs --n and --kl"},
		{Name: "n", Whole: true},
		{Name: everySetting, Whole: true, Optional: true},
	},
	Make: func(means *coinbet.Losses, stated coinbet.Facts) (coinbet.Input, error) {
		n, _ := stated.Whole("n") // the flags are typed
		every, err := everyStated(stated)
		return BlockMeans(means, n, every), err
	},
}

// drawSummary is the kind of input that coinbet.DrawSummary returns.
var drawSummary = coinbet.Kind{
	Name: coinbet.DrawSummary(0, 1, 1).Kind, Default: "nested-kl", Draws: true, NoLosses: true,
	Make: coinbet.SummaryInput.Make, Inspect: coinbet.SummaryInput.Inspect,
	Settings: append(slices.Clip(coinbet.SummaryInput.Settings), coinbet.Option{
		Name: "draw_count", Whole: true, Help: "--empirical is a mean over this `number` of independent draws",
	}),
}

const (
	passesName      = "passes"
	blockMeansName  = "block means"
	modelPassesName = "model in passes"
	// everySetting is B, the most rows that one draw scores.
	everySetting = "draw_every"
	everyHelp    = "each column is a pass over the examples, with a fresh draw every `B` rows; needs --kl"
)

var (
	optionLoss    = notice.Option{Go: "lossfile.Options.Loss", Flag: "loss"}
	optionEvery   = notice.Option{Go: "mc.Passes", Flag: "draw-every"}
	optionMeans   = notice.Option{Go: "mc.BlockMeans", Flag: "draw-means"}
	optionInOrder = notice.Option{Go: "Request.InOrder", Flag: "in-order"}
)

// Passes returns the input of a table with one column for each pass over the examples. In every column, rows 1 to B
// were scored by one draw from the posterior, the next B by a fresh and independent one, and so on; the last block
// may be shorter. B is every, or all the rows if that is 0. The examples' order may differ between columns.
// A table of counts has no order, so its B must be 1 or n.
//
// Too small a B gives a false certificate. One that the passes clearly contradict is refused, but nothing can confirm it.
// Like KL, it is recorded as asserted.
func Passes(losses *coinbet.Losses, every int) coinbet.Input {
	in := losses.Input()
	if losses != nil {
		in.Kind, in.Settings = passesName, everyFact(cmp.Or(every, in.N))
	}
	return in
}

// BlockMeans returns the input of one column with each draw's mean loss. With every = 0, each draw scored all
// n examples. Otherwise each scored one block of a pass as Passes describes, and the means come pass after pass.
// Means given as counts have no order, so every must then divide n.
//
// Nothing can check n or every. Like KL, they are taken on the caller's word.
func BlockMeans(means *coinbet.Losses, n, every int) coinbet.Input {
	in := means.Input()
	if means != nil {
		every = cmp.Or(every, n)
		in.Kind, in.Settings, in.N, in.M = blockMeansName, everyFact(every), n, 1
		if n > 0 && every > 0 {
			in.M = max(1, means.N()/blocksPerPass(n, every))
		}
	}
	return in
}

// everyStated returns 0 where B was left out. A 0 that was given is a mistake.
func everyStated(stated coinbet.Facts) (int, error) {
	every, err := stated.Whole(everySetting)
	if err == nil && every < 1 {
		return 0, notice.Refuse("not-positive", "%s must be at least 1", optionEvery)
	}
	return every, nil
}

func everyFact(every int) coinbet.Facts { return coinbet.Facts{everySetting: strconv.Itoa(every)} }

func blocksPerPass(n, every int) int { return (n-1)/every + 1 }

// everyOf returns B. It is n for the kinds in which each draw scores a whole pass.
func everyOf(in coinbet.Input) (int, error) {
	if in.N < 1 {
		return 0, fmt.Errorf("n is %d; it must be at least 1", in.N)
	}
	if in.Kind != passesName && in.Kind != blockMeansName && in.Kind != modelPassesName {
		return in.N, nil
	}
	every, err := in.Settings.Whole(everySetting)
	if err == nil && (every < 1 || every > in.N) {
		err = fmt.Errorf("a fresh draw every %d rows does not fit n = %d: a draw scores from 1 to n rows", every, in.N)
	}
	return every, err
}

// statedEvery is everyOf for an input that must hold losses and state B.
func statedEvery(in coinbet.Input) (int, error) {
	if _, stated := in.Settings[everySetting]; !stated || in.Losses == nil {
		return 0, fmt.Errorf("an input of the kind %q needs its losses and the setting %s", in.Kind, everySetting)
	}
	return everyOf(in)
}

// unordered reports whether the order in which the losses were scored is lost.
func unordered(losses *coinbet.Losses) bool {
	before, _ := losses.Whole().Unshuffled()
	return before != nil || losses.Counts() != nil
}

func inspectPasses(in coinbet.Input) (float64, error) {
	every, err := statedEvery(in)
	switch {
	case err != nil:
		return 0, err
	case !in.InRows():
		return 0, fmt.Errorf("%d × %d losses are not %d passes over %d examples", in.Losses.N(), in.Losses.M(), in.M, in.N)
	case every != 1 && every != in.N && unordered(in.Losses):
		return 0, notice.Refuse("blocks-moved", "counts and shuffled rows do not say which losses fell in one block of %d "+
			"rows: give the rows as they were scored (for a grid, with %s), or each block's mean with %s",
			every, optionInOrder, optionMeans)
	}
	return meanOfDraws(in.Losses.Means()), nil
}

// meanOfDraws has the bits of a table's empirical loss under equal weights.
func meanOfDraws(means []float64) float64 {
	var sum exact.Sum
	weight := 1 / float64(len(means))
	for _, mean := range means {
		sum.Add(weight * mean)
	}
	return min(slices.Max(means), max(slices.Min(means), sum.Value()))
}

func inspectBlockMeans(in coinbet.Input) (float64, error) {
	every, err := statedEvery(in)
	if err != nil {
		return 0, err
	}
	count, perPass, short := in.Losses.N(), blocksPerPass(in.N, every), in.N%every
	switch columns := max(in.Losses.M(), in.Description.Pool); {
	case columns > 1:
		return 0, notice.Refuse("means-in-columns", "the draws' means must be one column, but there are %d: name it with %s "+
			"or, if the rows are examples, use %s alone", columns, optionLoss, optionEvery)
	case count%perPass != 0:
		return 0, fmt.Errorf("%d means are no whole number of passes: n = %d in blocks of %d makes %d means for each pass",
			count, in.N, every, perPass)
	case count/perPass != in.M:
		return 0, fmt.Errorf("%d means make %d passes, not %d", count, count/perPass, in.M)
	case short == 0:
		return in.Losses.Means()[0], nil
	case unordered(in.Losses):
		return 0, notice.Refuse("blocks-moved", "counts and shuffled rows do not say which means are those of the short "+
			"blocks, of %d rows: list the means in order", short)
	}
	var sum exact.Sum
	seen := 0
	err = in.Losses.Scan(func(means []float64) error {
		for _, mean := range means {
			size := every
			if seen++; seen%perPass == 0 {
				size = short
			}
			sum.Add(float64(size) * mean)
		}
		return nil
	})
	return min(1, sum.Value()/float64(in.N)/float64(in.M)), err
}
