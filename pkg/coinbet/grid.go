package coinbet

import (
	"context"
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// PowersOfTwo returns 2^from, …, 2^to.
func PowersOfTwo(from, to int) []int {
	var sizes []int
	for exponent := max(from, 0); exponent <= min(to, 53); exponent++ {
		sizes = append(sizes, 1<<exponent)
	}
	return sizes
}

// Grid bounds the first n rows for each n of sizes, with each method; with none, with CoinBetting.
// No sizes mean the whole table. The rows are put in a random order first, as Request.InOrder describes.
func Grid(losses *Losses, req Request, sizes []int, methods ...Method) (Results, error) {
	return losses.Input().Grid(context.Background(), req, sizes, methods...)
}

// Grid is the function Grid for an input of any kind. Only one with a row for each example can be cut to sizes.
func (in Input) Grid(ctx context.Context, req Request, sizes []int, methods ...Method) (results Results, err error) {
	ctx, release := host.Attach(ctx)
	defer release()
	if len(methods) == 0 {
		methods = []Method{CoinBetting}
	}
	for _, m := range methods {
		if err := m.AppliesTo(in, req); err != nil {
			return nil, err
		}
	}
	if len(sizes) == 0 {
		sizes = []int{in.N}
	}
	if largest := slices.Max(sizes); largest > in.N {
		return nil, fmt.Errorf("the grid reaches n = %d, but the table has only %d rows", largest, in.N)
	}
	if slices.Min(sizes) < in.N {
		if in, err = in.InRandomOrder(req); err != nil {
			return nil, err
		}
		if in.Description.Shuffle == nil {
			in.Description.Notices = append(slices.Clip(in.Description.Notices), takenInOrder)
		}
	}
	bar := host.Start(ctx, "intervals", int64(len(sizes)*len(methods)))
	defer bar.Finish()
	for _, n := range sizes {
		head, err := in.head(n)
		if err != nil {
			return nil, err
		}
		for _, m := range methods {
			r, err := m.BoundInput(ctx, head, req)
			if err != nil {
				return nil, err
			}
			results = append(results, r)
			bar.Add(1)
		}
	}
	if in.Description.Shuffle == nil && len(sizes) > 1 && looksSorted(results, len(methods)) {
		return nil, notice.Refuse("sorted-rows", "the intervals of different n have no point in common, so the rows are "+
			"probably sorted and the first n are no random sample: leave out %s", optionInOrder)
	}
	return results, nil
}

// head returns the input of the first n examples.
func (in Input) head(n int) (head Input, err error) {
	if n == in.N {
		return in, nil
	}
	if !in.InRows() {
		return in, fmt.Errorf("%s has no row for each example, so it cannot be cut to its first %d", kindWords(in.Kind), n)
	}
	in.N = n
	in.Losses, err = in.Losses.Head(n)
	return in, err
}

// looksSorted reports whether some method's intervals are disjoint. The methods take turns in results.
func looksSorted(results Results, methods int) bool {
	for first, r := range results[:methods] {
		if !r.Guarantee.frequentist() {
			continue
		}
		for i := first; i < len(results); i += methods {
			r.Lower, r.Upper = max(r.Lower, results[i].Lower), min(r.Upper, results[i].Upper)
		}
		if r.Lower > r.Upper {
			return true
		}
	}
	return false
}
