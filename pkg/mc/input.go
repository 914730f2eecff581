package mc

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/wording"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// PassesInput is the kind of input that Passes returns. Its M counts the passes.
var PassesInput = coinbet.Kind{Name: passesName, Default: jointName, Draws: true, Inspect: inspectPasses}

// BlockMeansInput is the kind of input that BlockMeans returns. Its M counts the passes.
var BlockMeansInput = coinbet.Kind{Name: blockMeansName, Default: jointName, Draws: true, Inspect: inspectBlockMeans}

const (
	passesName      = "passes"
	blockMeansName  = "block means"
	modelPassesName = "model in passes"
	// everySetting is B, the most rows that one draw scores.
	everySetting = "draw_every"
)

var optionLoss = wording.Option("lossfile.Options.Loss", "--loss")

// Passes returns the input of a table with one column for each pass over the examples. In every column, rows 1 to B
// were scored by one draw from the posterior, the next B by a fresh and independent one, and so on; the last block
// may be shorter. B is every, or all the rows if that is 0. The examples' order may differ between columns.
// A table of counts has no order, so its B must be 1 or n.
//
// Nothing can check B, and too small a B gives a false certificate. Like KL, it is recorded as asserted.
func Passes(losses *coinbet.Losses, every int) coinbet.Input {
	in := losses.Input()
	if losses != nil {
		in.Kind, in.Settings = PassesInput.Name, everyFact(cmp.Or(every, in.N))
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
		in.Kind, in.Settings, in.N, in.M = BlockMeansInput.Name, everyFact(every), n, 1
		if n > 0 && every > 0 {
			in.M = max(1, means.N()/blocksPerPass(n, every))
		}
	}
	return in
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
	case in.Losses.N() != in.N || in.Losses.M() != in.M:
		return 0, fmt.Errorf("%d × %d losses are not %d passes over %d examples", in.Losses.N(), in.Losses.M(), in.M, in.N)
	case every != 1 && every != in.N && unordered(in.Losses):
		return 0, fmt.Errorf("counts and shuffled rows do not say which losses fell in one block of %d rows: "+
			"give the rows as they were scored, or each block's mean with mc.BlockMeans", every)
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
		return 0, fmt.Errorf("the draws' means must be one column, but there are %d: name it with %s or, "+
			"if the rows are examples, use mc.Passes", columns, optionLoss)
	case count%perPass != 0:
		return 0, fmt.Errorf("%d means are no whole number of passes: n = %d in blocks of %d makes %d means for each pass",
			count, in.N, every, perPass)
	case count/perPass != in.M:
		return 0, fmt.Errorf("%d means make %d passes, not %d", count, count/perPass, in.M)
	case short == 0:
		return in.Losses.Means()[0], nil
	case unordered(in.Losses):
		return 0, fmt.Errorf("counts and shuffled rows do not say which means are those of the short blocks, "+
			"of %d rows: list the means in order", short)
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

// unevenPasses warns where the passes' mean losses differ by more than a fresh draw every B rows allows. Given the
// examples they share one expectation, from which kl bounds each one's distance. A true B fails once in a million.
func unevenPasses(c coinbet.Claim, every int) []string {
	if c.Kind != PassesInput.Name {
		return nil
	}
	means := c.Losses.Means()
	least, most := slices.Min(means), slices.Max(means)
	radius := logOver(2*float64(c.M), 1e-6) * float64(every) / float64(c.N)
	if coinbet.KLUpper(least, radius) >= coinbet.KLLower(most, radius) {
		return nil
	}
	return []string{fmt.Sprintf("the passes' mean losses differ too much for a fresh draw every %d rows; "+
		"if a draw scored more rows than that, this interval is too narrow", every)}
}
