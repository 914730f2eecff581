package joint

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/vec"
)

const (
	// longBlock is the block size from which exact sums at every shift cost less than polynomials and second passes.
	longBlock = 1024
	// maxLongColumns bounds their memory, at about 1.3 kB for each column.
	maxLongColumns = 1 << 15
)

// scoreLongBlocks scores the table's blocks exactly, in one pass of the vector kernels.
func (t table) scoreLongBlocks(ctx context.Context, s *scores) error {
	open, empty, row := vec.NewProducts(t.columns), vec.NewProducts(1)[0], 0
	err := each(ctx, t.scan, t.N*t.Passes, func(values []float64) {
		for len(values) >= t.columns && ctx.Err() == nil {
			piece := t.segmentAt(row, 0, len(values)/t.columns)
			vec.AddProducts(open, values[:piece.rows*t.columns])
			values, row = values[piece.rows*t.columns:], (row+piece.rows)%t.N
			for j := 0; j < len(open) && piece.last; j++ {
				s.addBlock(&open[j], piece.class, float64(t.sizes()[piece.class]))
				open[j] = empty
			}
		}
	})
	s.count(t.blocks())
	s.eachShift(func(_, k int, at *shiftScores) { at.slack = 8 * unit * (2 + math.Abs(grid[k].log)) / grid[k].span })
	return err
}

func (s *scores) addBlock(sums *vec.Products, class int, size float64) {
	var logs vec.Terms // its first is for t = 0, which is no shift here
	for side, all := range s.sides {
		if all == nil {
			continue
		}
		sums.Logs(side, size, &logs)
		for k := range all {
			all[k].classes[class].add((logs[1+k]/size-grid[k].log)/grid[k].span, 1)
		}
	}
}
