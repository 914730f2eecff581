package joint

import (
	"context"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// Data is what is known of the blocks' losses, all of which lie in [0, 1].
type Data struct {
	Design
	// entries counts the blocks or, where equal ones come with a count, the counts. Each costs the verifier some roundings.
	entries int
	// score fills in the histograms.
	score func(ctx context.Context, s *scores) error
	// rescore makes some shifts' scores exact. It is nil if score leaves no shortfall.
	rescore func(ctx context.Context, s *scores, targets []target) error
}

// scores holds the blocks' scores at every shift.
type scores struct {
	sides [2]*[shifts]shiftScores // nil for a side that is not wanted
	// roundoff bounds the relative error of the histograms' sums.
	roundoff float64
}

// shiftScores holds the scores of one side at one shift.
type shiftScores struct {
	classes [2]histogram // indexed by fullBlock and shortBlock
	// A true score lies at most slack below the one held, by rounding, and at most shortfall above it.
	slack, shortfall float64
}

func (d Design) emptyScores(k int) (at shiftScores) {
	power := 0
	for power < powers-1 && !d.allowed(k, power) {
		power++
	}
	for class, size := range d.sizes() {
		if size > 0 {
			at.classes[class] = newHistogram(d.stake(k, power, size))
		}
	}
	return at
}

func (at *shiftScores) close() {
	at.classes[fullBlock].close()
	at.classes[shortBlock].close()
}

// histogram is nil for a side that is not wanted.
func (s *scores) histogram(side, k, class int) *histogram {
	if s.sides[side] == nil {
		return nil
	}
	return &s.sides[side][k].classes[class]
}

// eachShift visits every shift of the wanted sides, in parallel.
func (s *scores) eachShift(visit func(side, k int, at *shiftScores)) {
	parallel.For(shifts, func(k int) {
		for side, all := range s.sides {
			if all != nil {
				visit(side, k, &all[k])
			}
		}
	})
}

// count records that the histograms' sums have so many terms.
func (s *scores) count(terms int) { s.roundoff += float64(terms) * unit }

// addPool takes in blocks that are each known by one value, from which score gives a lower bound on theirs.
func (s *scores) addPool(p *pool, class int, score func(s shift, y float64) float64) {
	atoms, roundoff := p.atoms()
	s.roundoff += roundoff
	s.count(len(atoms))
	s.eachShift(func(side, k int, at *shiftScores) {
		at.slack += roundoff
		for _, a := range atoms {
			at.classes[class].add(score(grid[k], mirror(side, a.X)), a.Count)
		}
	})
}

// addMeans takes in blocks that are known by their mean loss. The score is concave in y, so the mean of y is
// a lower bound on a block's score. On 0/1 losses it is the score.
func (s *scores) addMeans(means *[2]pool) {
	for class := range means {
		s.addPool(&means[class], class, func(_ shift, y float64) float64 { return y })
	}
}

// FromTable takes every loss. Each column is a pass; if there are fewer columns than passes, further passes
// follow below. binary promises that every loss is 0 or 1, which saves time.
func FromTable(d Design, columns int, binary bool, scan Scanner) Data {
	t := table{d, columns, scan}
	data := Data{Design: d, entries: d.blocks()}
	switch {
	case d.Every == 1:
		data.score = t.scoreRows
	case binary:
		data.score = t.scoreMeans
	case d.Every >= longBlock && columns <= maxLongColumns:
		data.score = t.scoreLongBlocks
	default:
		data.score, data.rescore = t.approximate, t.rescore
	}
	return data
}

func (t table) scoreRows(ctx context.Context, s *scores) error {
	var losses pool
	err := each(ctx, t.scan, t.N*t.Passes, losses.addAll)
	s.addPool(&losses, fullBlock, shift.score)
	return err
}

func (t table) scoreMeans(ctx context.Context, s *scores) error {
	var means [2]pool
	_, err := t.reduce(ctx, reduction{
		width: 1,
		sum: func(into, column []float64, stride int) {
			ones := 0.0
			for i := 0; i < len(column); i += stride {
				ones += column[i]
			}
			into[0] = ones
		},
		take: func(class int, sums []float64) {
			for i := range sums {
				sums[i] /= float64(t.sizes()[class])
			}
			means[class].addAll(sums)
		},
	})
	s.addMeans(&means)
	return err
}

// FromCounts takes each pass's losses in no order, so B must be 1 or n.
func FromCounts(d Design, passes [][]Atom) Data {
	entries := 0
	for _, atoms := range passes {
		entries += len(atoms)
	}
	return Data{Design: d, entries: entries, score: func(ctx context.Context, s *scores) error {
		if d.Every == 1 {
			var losses pool
			for _, atoms := range passes {
				losses.addAtoms(atoms)
			}
			s.addPool(&losses, fullBlock, shift.score)
			return ctx.Err()
		}
		s.count(len(passes))
		s.eachShift(func(side, k int, at *shiftScores) {
			for j := 0; j < len(passes) && ctx.Err() == nil; j++ {
				var sum exact.Sum
				for _, a := range passes[j] {
					sum.Add(a.Count * grid[k].score(mirror(side, a.X)))
				}
				at.classes[fullBlock].add(sum.Value()/float64(d.N), 1)
			}
		})
		return ctx.Err()
	}}
}

// FromMeans takes one column with each block's mean loss, pass after pass.
func FromMeans(d Design, scan Scanner) Data {
	perPass := d.blocks() / d.Passes
	return Data{Design: d, entries: d.blocks(), score: func(ctx context.Context, s *scores) error {
		var means [2]pool
		seen := 0
		err := each(ctx, scan, d.blocks(), func(values []float64) {
			if d.N%d.Every == 0 {
				means[fullBlock].addAll(values)
				return
			}
			for _, x := range values {
				if seen++; seen%perPass == 0 {
					means[shortBlock].add(x, 1)
				} else {
					means[fullBlock].add(x, 1)
				}
			}
		})
		s.addMeans(&means)
		return err
	}}
}

// FromCountedMeans takes the blocks' mean losses in no order, so B must divide n.
func FromCountedMeans(d Design, atoms []Atom) Data {
	return Data{Design: d, entries: len(atoms), score: func(ctx context.Context, s *scores) error {
		var means [2]pool
		means[fullBlock].addAtoms(atoms)
		s.addMeans(&means)
		return ctx.Err()
	}}
}
