package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/wording"
)

// A Comparison is an interval for one model's expected loss minus another's, with the verdict that follows from it.
type Comparison struct {
	// Result is for Second − First. Its Delta is this pair's share of TotalDelta.
	Result
	// First and Second name the models, and Columns holds their positions in the table, from 0.
	First, Second string
	Columns       [2]int
	// Verdict is that on Second, against First.
	Verdict Verdict
	// DecidedAt is the number of rows after which a running comparison had its verdict, and otherwise 0.
	DecidedAt int
	// TotalDelta is the probability that any of the Pairs intervals that share it misses.
	TotalDelta float64
	Pairs      int
	// HigherIsBetter repeats the Comparer's.
	HigherIsBetter bool
}

// Comparisons is a list of comparisons that shows itself as a table.
type Comparisons []Comparison

// A Verdict says how one model stands against another.
type Verdict string

// The verdicts.
const (
	Better Verdict = "better"
	Worse  Verdict = "worse"
	// Undecided says that the interval holds 0. It is no evidence that the models are equal.
	Undecided Verdict = "undecided"
)

// A Comparer compares models on the same examples. The zero value uses Mixture.
type Comparer struct {
	Method Method
	// Planned says that columns which were picked from a larger table were chosen before its rows were seen.
	// Otherwise δ is shared among all pairs of that table, since any of them might have been picked.
	Planned bool
	// HigherIsBetter says that the numbers are scores, such as accuracies, and not losses. It changes only the verdicts.
	HigherIsBetter bool
}

var (
	optionPlanned = wording.Option("Comparer.Planned", "--planned")
	optionSelect  = wording.Option("Losses.Select", "--columns")
)

// Compare takes a table with a column for each model, and compares each column with every one before it.
// All the intervals and verdicts hold together with probability 1 − δ, for all n at once. The request has no posterior.
func Compare(losses *Losses, req Request) (Comparisons, error) {
	return Comparer{}.Compare(context.Background(), losses, req)
}

// Compare is the function Compare, with the Comparer's settings.
func (c Comparer) Compare(ctx context.Context, losses *Losses, req Request) (Comparisons, error) {
	ctx, release := host.Attach(ctx)
	defer release()
	if err := checkPaired(losses); err != nil {
		return nil, err
	}
	if req.Running {
		return c.runThrough(ctx, losses, req)
	}
	p, err := c.plan(losses.m, losses.description, req)
	if err != nil {
		return nil, err
	}
	least, most := 1.0, 0.0
	for _, column := range losses.table.Columns {
		least, most = min(least, column.Min), max(most, column.Max)
	}
	bar := host.Start(ctx, "pairs", int64(len(p.pairs)))
	defer bar.Finish()
	comparisons := make(Comparisons, len(p.pairs))
	for k, pair := range p.pairs {
		differences, err := losses.Difference(pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		r, err := p.Method.BoundContext(ctx, differences, p.request)
		if err != nil {
			return nil, err
		}
		comparisons[k] = p.comparison(pair, r, least, most)
		bar.Add(1)
	}
	return comparisons, nil
}

// A comparePlan is a checked request for the pairs of one table.
type comparePlan struct {
	Comparer
	request     Request // for one pair
	description Description
	names       []string
	pairs       [][2]int
	sharing     int // the pairs that share δ
	totalDelta  float64
	warnings    []string
}

// maxModels makes about 20,000 pairs. A wider table is more likely on its side than meant.
const maxModels = 200

func (c Comparer) plan(m int, d Description, req Request) (comparePlan, error) {
	p := comparePlan{Comparer: c, request: req, description: d.clone(), totalDelta: req.Delta}
	switch posterior := req.Posterior; {
	case m < 2:
		return p, fmt.Errorf("a comparison needs the losses of at least two models, but there is %d column", m)
	case m > maxModels:
		return p, fmt.Errorf("the table has %d columns, and a comparison takes at most %d: "+
			"it needs a column for each model and a row for each example, so turn it or pick some (%s)", m, maxModels, optionSelect)
	case posterior.Weights != nil || posterior.Prior != nil || posterior.KL != 0 || posterior.Draws:
		return p, errors.New("a comparison is between fixed models, so it takes no weights, prior or KL")
	}
	if err := errors.Join(theorem.CheckDelta(req.Delta), d.check(m)); err != nil {
		return p, err
	}
	if p.Method.Name == "" && p.Method.Compute == nil {
		p.Method = Mixture
	}
	p.names = d.modelNames(m)
	for first := range m {
		for second := first + 1; second < m; second++ {
			p.pairs = append(p.pairs, [2]int{first, second})
		}
	}
	p.sharing = len(p.pairs)
	p.warnings = append(deltaWarnings(req.Delta),
		"a comparison holds only if the models were trained and chosen without these rows")
	if d.Pool > m && !c.Planned {
		p.sharing = d.Pool * (d.Pool - 1) / 2
		p.warnings = append(p.warnings, fmt.Sprintf("δ is shared among all %d pairs of the %d columns that these were picked "+
			"from; if they were picked before the rows were seen, say so with %s", p.sharing, d.Pool, optionPlanned))
	}
	p.request.Posterior, p.request.Delta = Posterior{}, shareOf(req.Delta, p.sharing)
	return p, nil
}

// shareOf returns δ/count, rounded down.
func shareOf(delta float64, count int) float64 {
	share := delta / float64(count)
	if math.FMA(share, float64(count), -delta) > 0 {
		return math.Nextafter(share, 0)
	}
	return share
}

// comparison completes a pair's result. least and most are the extremes of the table's losses, on [0, 1].
func (p comparePlan) comparison(pair [2]int, r Result, least, most float64) Comparison {
	own := slices.DeleteFunc(r.Warnings, func(w string) bool { return slices.Contains(deltaWarnings(r.Delta), w) })
	r.Warnings = slices.Concat(p.warnings, rangeWarnings(p.description.Range, least, most), own)
	return Comparison{
		Result: r, First: p.names[pair[0]], Second: p.names[pair[1]], Columns: pair, Verdict: p.verdict(r.Lower, r.Upper),
		TotalDelta: p.totalDelta, Pairs: p.sharing, HigherIsBetter: p.HigherIsBetter,
	}
}

func (c Comparer) verdict(lower, upper float64) Verdict {
	switch {
	case lower <= 0 && 0 <= upper:
		return Undecided
	case (lower > 0) == c.HigherIsBetter:
		return Better
	}
	return Worse
}

// Results returns the intervals, for an archive or a table.
func (comparisons Comparisons) Results() Results {
	results := make(Results, len(comparisons))
	for i, c := range comparisons {
		results[i] = c.Result
	}
	return results
}
