package joint

import (
	"context"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// A target is one shift of one side.
type target struct{ side, k int }

// groupShifts is the number of targets that the kernel multiplies out side by side.
const groupShifts = 24

// A group is up to groupShifts targets. Each one's t + y is ±(offset + x).
type group struct {
	targets []target
	offsets [groupShifts]float64
	// A product begins at start = (t(t + 1))^(−maxSegment/2), and so stays between 2^−1001 and 2^1001 for t ≤ 8.
	starts, logStarts [groupShifts]float64
}

func newGroup(targets []target) *group {
	g := &group{targets: targets}
	for i, target := range targets {
		t := grid[target.k].t
		if g.offsets[i] = t; target.side == Upper {
			g.offsets[i] = -(t + 1)
		}
		g.starts[i] = math.Pow(t*(t+1), -maxSegment/2)
		g.logStarts[i] = math.Log(g.starts[i])
	}
	return g
}

// sumLogs sums ln(1 + y/t) for each target, as the logarithm of a product.
func (g *group) sumLogs(into, column []float64, stride int) {
	products, rows := (*[groupShifts]float64)(into), float64(rowsOf(column, stride))
	*products = g.starts
	active.multiplyOut(products, &g.offsets, len(g.targets), column, stride)
	for i, target := range g.targets {
		products[i] = math.Log(math.Abs(products[i])) - g.logStarts[i] - rows*grid[target.k].log
	}
}

// rescore replaces the targets' approximate scores by exact ones, in one more pass.
func (t table) rescore(ctx context.Context, s *scores, targets []target) error {
	var groups []*group
	for some := range slices.Chunk(targets, groupShifts) {
		groups = append(groups, newGroup(some))
	}
	for _, target := range targets {
		s.sides[target.side][target.k] = t.emptyScores(target.k)
	}
	width := len(groups) * groupShifts
	roundings, err := t.reduce(ctx, reduction{
		width: width,
		sum: func(into, column []float64, stride int) {
			for i, g := range groups {
				g.sumLogs(into[i*groupShifts:], column, stride)
			}
		},
		take: func(class int, sums []float64) {
			parallel.For(len(targets), func(place int) {
				side, k := targets[place].side, targets[place].k
				h, scale := s.histogram(side, k, class), 1/(float64(t.sizes()[class])*grid[k].span)
				for i := place; i < len(sums); i += width {
					h.add(sums[i]*scale, 1)
				}
			})
		},
	})
	for _, target := range targets {
		// A segment may have one row, and its product a logarithm of 700. That also covers the rounding of t + 1.
		at, shift := &s.sides[target.side][target.k], grid[target.k]
		at.slack = unit * (roundings + 8192/shift.span)
		at.close()
	}
	return err
}
