package mc

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// guardBlocks refuses passes or block means whose blocks cannot be those that were drawn.
func guardBlocks(in coinbet.Input) error {
	every, err := everyOf(in)
	if err != nil {
		return err
	}
	for _, choice := range []string{"group", "skip_rows", "where"} {
		if in.Description.Reading[choice] != "" && (choice != "where" || every < in.N) {
			return notice.Refuse("blocks-moved", "%s would move rows between the blocks that share a draw: "+
				"give a file of just the rows that were scored, in their order",
				notice.Option{Go: "the reading choice " + choice, Flag: strings.ReplaceAll(choice, "_", "-")})
		}
	}
	if every == in.N || in.M < 2 {
		return nil
	}
	s, err := spreadOf(in, every)
	if err != nil || !s.contradicts(every, in.N) {
		return err
	}
	return notice.Refuse("blocks-contradicted", "the passes' mean losses differ too much for a fresh draw every %d rows, "+
		"so the interval would be too narrow: %s must be the most rows that one draw scored, which is %d for a whole pass",
		notice.Named("every", every), optionEvery, in.N)
}

// A spread says how passes differ from each other.
type spread struct {
	means []float64 // of each pass
	// ofBlocks is the sum, over a pass's blocks, of the variance across passes of the block's part in the mean.
	// It is NaN where the order of the losses is not known.
	ofBlocks float64
}

// oneInABillion is ln(1e9): about that seldom is a true B refused.
const oneInABillion = 20.7

func (s spread) contradicts(every, n int) bool {
	// Given the examples, the passes share one expectation, from which kl bounds each one's distance.
	radius := (math.Log(2*float64(len(s.means))) + oneInABillion) * float64(every) / float64(n)
	return bernoulli.Upper(slices.Min(s.means), radius) < bernoulli.Lower(slices.Max(s.means), radius) ||
		s.ofBlocks < s.leastOfBlocks()
}

// leastOfBlocks returns the least ofBlocks that fits the passes' means. The variances of independent blocks add up to
// that of the pass, and a shared draw makes the pass's larger. The first limit on their ratio is the tail of χ². The second
// is for k rare losses that fall in one pass by chance, which makes the ratio k with the probability 1/passes^(k−1).
func (s spread) leastOfBlocks() float64 {
	passes := float64(len(s.means))
	x := oneInABillion / (passes - 1)
	limit := 1 + max(2*math.Sqrt(x)+2*x, oneInABillion/math.Log(passes))
	return (variance(s.means) - 1e-24) / limit
}

func variance(values []float64) float64 {
	var sum, squares float64
	for _, x := range values {
		x -= values[0]
		sum, squares = sum+x, squares+x*x
	}
	count := float64(len(values))
	return (squares - sum*sum/count) / (count - 1)
}

func spreadOf(in coinbet.Input, every int) (s spread, err error) {
	switch {
	case in.Kind == passesName && in.Losses.Counts() == nil:
		return spreadOfRows(in, every)
	case unordered(in.Losses): // of means, that leaves only one, since nothing says which belong to one pass
		return spread{in.Losses.Means(), math.NaN()}, nil
	}
	means, err := in.Losses.Column(0)
	if err != nil {
		return s, err
	}
	s.means = make([]float64, in.M)
	perPass, block := blocksPerPass(in.N, every), make([]float64, in.M)
	for b := range perPass {
		share := float64(min(every, in.N-b*every)) / float64(in.N)
		for pass := range block {
			block[pass] = share * means[pass*perPass+b]
			s.means[pass] += block[pass]
		}
		s.ofBlocks += variance(block)
	}
	return s, nil
}

// spreadOfRows stops summing once ofBlocks is large enough to fit, which for a true B takes a small part of the rows.
func spreadOfRows(in coinbet.Input, every int) (spread, error) {
	s, sums, seen := spread{means: in.Losses.Means()}, make([]float64, in.M), 0
	enough, squaredN := s.leastOfBlocks(), float64(in.N)*float64(in.N)
	err := in.Losses.Scan(func(rows []float64) error {
		for ; len(rows) > 0 && s.ofBlocks < enough; rows = rows[in.M:] {
			floats.Add(sums, rows[:in.M])
			if seen++; seen%every == 0 || seen == in.N {
				s.ofBlocks += variance(sums) / squaredN
				clear(sums)
			}
		}
		return nil
	})
	return s, err
}
