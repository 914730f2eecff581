package plan

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A population stands for a pilot's rows, at a cost that does not grow with their number. The rows are put in a few bins
// by the posterior's loss on each, so that a new sample is a count for each bin.
type population struct {
	bins []bin
	mean float64 // on the scale [0, 1]
	coin bool    // the bins are the losses 0 and 1 of one column
}

type bin struct {
	share, mean float64
	// columns holds, for each column, its losses on this bin's rows: a few values, with their shares of the bin.
	columns [][]atom
}

type atom struct{ loss, share float64 }

// A row is a pilot's row, or several equal ones, with the loss by which it is binned.
type row struct {
	loss, count float64
	position    int
}

const mostBins, mostAtoms = 24, 4

var errUnplannable = notice.Refuse("unplannable", "a plan needs a pilot of plain rows, with no groups, draws or unscored "+
	"examples: for any other, plan from its empirical loss (%s)", notice.Option{Go: "coinbet.Summary", Flag: "empirical"})

func coin(mean float64) population {
	one := func(loss, share float64) bin { return bin{share, loss, [][]atom{{{loss, 1}}}} }
	return population{[]bin{one(0, 1-mean), one(1, mean)}, mean, true}
}

func (s *study) populationOf(pilot coinbet.Input) (population, error) {
	posterior := &s.request.Posterior
	if pilot.Kind == coinbet.SummaryInput.Name {
		// Any method on tables may be asked for, so the summary becomes a column.
		r, err := coinbet.Maurer.Replay(s.ctx, coinbet.Result{Input: pilot, Request: s.request})
		if posterior.Asserted {
			posterior.Weights = []float64{1}
		}
		return coin(pilot.Description.Range.Unit(r.Empirical)), err
	}
	if pilot.Kind != coinbet.TableInput.Name || !pilot.InRows() || pilot.Losses.Floor() != nil ||
		pilot.Description.Groups != nil || posterior.Draws {
		return population{}, errUnplannable
	}
	r, err := coinbet.Maurer.Replay(s.ctx, coinbet.Result{Input: pilot, Request: s.request}) // checks the posterior
	if err != nil {
		return population{}, err
	}
	if pilot.M == 1 && pilot.Losses.Binary() {
		return coin(pilot.Losses.Means()[0]), nil
	}
	rows, values, err := rowsOf(pilot.Losses, r.Weights())
	var p population
	for _, part := range divide(rows, mostBins) {
		b := bin{mean: meanOf(part), share: countOf(part) / float64(pilot.N)}
		for j := range pilot.M {
			b.columns = append(b.columns, atomsOf(part, values, j, pilot.M))
		}
		p.bins, p.mean = append(p.bins, b), p.mean+b.share*b.mean
	}
	return p, err
}

// rowsOf also returns the table's values, which only one of several columns needs.
func rowsOf(losses *coinbet.Losses, weights []float64) (rows []row, values []float64, err error) {
	if counts := losses.Counts(); len(counts) == 1 {
		for _, c := range counts[0] {
			if c.Count > 0 {
				rows = append(rows, row{loss: c.Loss, count: float64(c.Count)})
			}
		}
		return rows, nil, nil
	}
	err = losses.Scan(func(block []float64) error {
		for one := range slices.Chunk(block, len(weights)) {
			r := row{count: 1, position: len(rows)}
			for j, x := range one {
				r.loss += weights[j] * x
			}
			rows = append(rows, r)
		}
		if len(weights) > 1 {
			values = append(values, block...)
		}
		return nil
	})
	return rows, values, err
}

func atomsOf(part []row, values []float64, j, m int) (atoms []atom) {
	if m == 1 {
		return []atom{{meanOf(part), 1}}
	}
	own := make([]row, len(part))
	for i, r := range part {
		own[i] = row{loss: values[r.position*m+j], count: 1}
	}
	for _, alike := range divide(own, mostAtoms) {
		atoms = append(atoms, atom{meanOf(alike), countOf(alike) / float64(len(own))})
	}
	return atoms
}

func countOf(rows []row) (count float64) {
	for _, r := range rows {
		count += r.count
	}
	return count
}

// meanOf takes sorted rows, and is exact if they are all equal.
func meanOf(rows []row) float64 {
	var sum float64
	for _, r := range rows {
		sum += r.count * r.loss
	}
	return min(rows[len(rows)-1].loss, max(rows[0].loss, sum/countOf(rows)))
}

// divide sorts rows and cuts them into parts, each time cutting the part with the most variance at its mean.
// With 24 parts, their means keep all but about 0.3% of the variance.
func divide(rows []row, most int) [][]row {
	if len(rows) == 0 {
		return nil
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.loss, b.loss) })
	squares := func(part []row) (sum float64) {
		mean := meanOf(part)
		for _, r := range part {
			sum += r.count * (r.loss - mean) * (r.loss - mean)
		}
		return sum
	}
	parts, spreads := [][]row{rows}, []float64{squares(rows)}
	for len(parts) < most && slices.Max(spreads) > 0 {
		i := slices.Index(spreads, slices.Max(spreads))
		part, mean := parts[i], meanOf(parts[i])
		cut := slices.IndexFunc(part, func(r row) bool { return r.loss >= mean && r.loss > part[0].loss })
		parts = slices.Replace(parts, i, i+1, part[:cut], part[cut:])
		spreads = slices.Replace(spreads, i, i+1, squares(part[:cut]), squares(part[cut:]))
	}
	return parts
}

// newStream is the same at every n, so that the power moves smoothly with n.
func newStream(seed uint64, part int) *pinned.Stream {
	return pinned.New(pinned.Child(seed, uint64(part)))
}

// draw returns the counts of a sample of n rows, as a chain of binomials.
func (p population) draw(stream *pinned.Stream, n int) []int {
	counts, rest := make([]int, len(p.bins)), 1.0
	for i, b := range p.bins {
		if counts[i] = n; i < len(p.bins)-1 && b.share < rest && n > 0 {
			counts[i] = int(distuv.Binomial{N: float64(n), P: b.share / rest, Src: stream}.Rand())
		}
		n, rest = n-counts[i], rest-b.share
	}
	return counts
}

// typical returns the counts of a sample of n rows that is as near to the population as whole numbers allow.
func (p population) typical(n int) []int {
	expected := make([]float64, len(p.bins))
	for i, b := range p.bins {
		expected[i] = b.share * float64(n)
	}
	return rounded(expected, n)
}

// rounded returns whole numbers that sum to total, with each running sum the nearest to that of expected.
func rounded(expected []float64, total int) []int {
	counts, sum, taken := make([]int, len(expected)), 0.0, 0
	for i, x := range expected {
		sum += x
		counts[i] = min(total, int(math.Round(sum))) - taken
		taken += counts[i]
	}
	counts[len(counts)-1] += total - taken
	return counts
}

func (p population) moments(counts []int) (mean, variance float64) {
	var n, squares float64
	for i, count := range counts {
		c, x := float64(count), p.bins[i].mean
		n, mean, squares = n+c, mean+c*x, squares+c*x*x
	}
	return mean / n, max(0, squares/n-mean*mean/n/n)
}

// columns returns each column's losses in a sample.
func (p population) columns(counts []int) [][]coinbet.Count {
	columns, n := make([][]coinbet.Count, len(p.bins[0].columns)), 0
	for _, count := range counts {
		n += count
	}
	for j := range columns {
		var expected []float64
		for i, b := range p.bins {
			for _, a := range b.columns[j] {
				columns[j], expected = append(columns[j], coinbet.Count{Loss: a.loss}), append(expected, a.share*float64(counts[i]))
			}
		}
		for k, count := range rounded(expected, n) {
			columns[j][k].Count = count
		}
	}
	return columns
}
