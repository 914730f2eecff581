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
const groupShifts = 12

// A group holds each target's factor (t + y)/√(t(t + 1)) = intercept + slope · x, which lies between 1/17 and 17.
// Its logarithm is L times the score of y, less L/2.
type group struct {
	targets            int
	intercepts, slopes [groupShifts]float64
}

func newGroup(targets []target) *group {
	g := &group{targets: len(targets)}
	for i := range groupShifts {
		g.intercepts[i] = 1
	}
	for i, target := range targets {
		t := grid[target.k].t
		scale := 1 / math.Sqrt(t*(t+1))
		if g.intercepts[i], g.slopes[i] = t*scale, scale; target.side == Upper {
			g.intercepts[i], g.slopes[i] = (t+1)*scale, -scale
		}
	}
	return g
}

// sumLogs sums the logarithms of each target's factors.
func (g *group) sumLogs(into, column []float64, stride int) {
	products := (*[groupShifts]float64)(into)
	for i := range products {
		products[i] = 1
	}
	active.multiplyOut(products, &g.intercepts, &g.slopes, column, stride)
	for i := range g.targets {
		products[i] = math.Log(products[i])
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
					h.add(0.5+sums[i]*scale, 1)
				}
			})
		},
	})
	for _, target := range targets {
		// On the upper side a factor is a difference, which can be 1/t times smaller than its terms.
		at, shift := &s.sides[target.side][target.k], grid[target.k]
		at.slack = unit * (roundings + 8*(2+1/shift.t)/shift.span)
		at.close()
	}
	return err
}
