package leaderboard

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Rank takes a table with a column for each model, and returns each model's interval and its range of ranks, best first.
// All hold together. A table in groups is ranked by the mean over them.
func Rank(losses *coinbet.Losses, req coinbet.Request) (coinbet.Result, error) {
	return classic.Gaffke.Answering(Ranks).BoundInput(context.Background(), losses.Input(), req)
}

// Gate says whether each model is worse than an earlier one by at most the margin. Comparisons.Passed has the answer.
func Gate(losses *coinbet.Losses, margin float64, req coinbet.Request) (coinbet.Comparisons, error) {
	return coinbet.Comparer{Method: classic.Gaffke, NoWorseThan: &margin}.Compare(context.Background(), losses, req)
}

// Ranks is the question of Rank. The models' own intervals share half of δ, and the tests of all pairs the other half.
// The members have the key "model", and the conclusions "rank_best" and "rank_worst".
var Ranks = coinbet.Question{
	Name: "rank", Answer: answerRanks,
	Settings: []coinbet.Option{{
		Name: "planned", Switch: true, Help: "--columns was chosen before the rows were seen, so the others get no δ",
	}},
}

// maxModels makes half a million pairs. A wider table is more likely on its side than meant.
const maxModels = 1000

func answerRanks(ctx context.Context, f *coinbet.Family) error {
	higher, err := f.Description.Higher()
	switch {
	case err != nil:
		return err
	case f.M < 2 || f.M > maxModels:
		return notice.Refuse("model-count", "ranks need from 2 to %d models, each in a column or a file of its own, but there "+
			"are %d: for a file with a row for each model and example, use %s", maxModels, f.M,
			notice.Option{Go: "lossfile.Options.Model", Flag: "model"})
	case f.Request.Side != coinbet.Both || f.Request.Running:
		return notice.Refuse("wrong-side", "ranks need both ends, at a fixed n")
	}
	f.Notices = []coinbet.Notice{notice.ForReader("models-fixed",
		"the ranks hold only if the models were trained and chosen without these rows")}
	paidFor := f.Paying()
	table, err := f.Table()
	if err != nil {
		return err
	}
	below, above, err := countApart(ctx, f, table, f.Share(f.Delta, paidFor*(paidFor-1)))
	if err != nil {
		return err
	}
	order := 1
	if higher {
		below, above, order = above, below, -1
	}
	for j, name := range f.ColumnNames() {
		model, err := table.Alone(j)
		if err == nil {
			err = add(ctx, f, coinbet.Facts{"model": name}, model, f.Share(f.Delta, 2*paidFor))
		}
		if err != nil {
			return err
		}
		f.Members[j].Conclusions = coinbet.Facts{"rank_best": strconv.Itoa(1 + below[j]), "rank_worst": strconv.Itoa(f.M - above[j])}
	}
	f.Notices = notice.Without(f.Notices, "chosen-in-advance")
	slices.SortStableFunc(f.Members, func(a, b coinbet.Member) int { return order * byEmpirical(a, b) })
	return nil
}

// countApart tests each pair's difference at 0. For each model it counts those whose mean is shown to lie below its own,
// and those shown to lie above.
func countApart(ctx context.Context, f *coinbet.Family, table *coinbet.Losses, req coinbet.Request) (below, above []int, err error) {
	subtract, err := table.Differences()
	if err != nil {
		return nil, nil, err
	}
	bar := host.Start(ctx, "pairs", int64(f.M*(f.M-1)/2))
	defer bar.Finish()
	below, above = make([]int, f.M), make([]int, f.M)
	for second := range f.M {
		for first := range second {
			differences, err := subtract(first, second)
			var side coinbet.Side
			if err == nil {
				side, err = f.Test(ctx, differences.Input(), req, 0)
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, nil, err
			}
			switch side {
			case coinbet.Lower:
				below[second]++
				above[first]++
			case coinbet.Upper:
				below[first]++
				above[second]++
			}
		}
		bar.Add(int64(second))
	}
	return below, above, nil
}
