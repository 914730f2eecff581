package dirichlet

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// A Sample stands in for n losses at one α, in a size that does not grow with n.
// The losses far from the median are kept as they are, and those near it as moments.
type Sample struct {
	n        float64
	surprise float64 // ln(1/α)
	atoms    []atom  // distinct, in rising order
	core     core
}

type atom struct{ loss, count float64 }

const (
	order    = 12      // the highest moment
	block    = 256     // this many powers are added up in plain arithmetic
	maxBatch = 1 << 18 // this many losses are shared among the threads at a time
)

// A core holds the losses within radius of centre. The radius is a power of two.
type core struct {
	centre, radius float64
	moments        [order + 1]float64 // Σ ((x − centre)/radius)^k
}

// A Scanner hands visit all losses, in blocks. Each loss of a block occurs count times.
type Scanner func(visit func(losses []float64, count float64) error) error

// ErrChanged reports that a scan gave another number of losses than was announced.
var ErrChanged = errors.New("the losses changed while they were being read")

// Summarize reads n losses in [0, 1], in at most two scans. surprise is ln(1/α), rounded up.
func Summarize(n int, surprise float64, scan Scanner) (*Sample, error) {
	// Along the part of the contour that matters, the core's series then has a ratio of about ¼ at most.
	g := gatherer{spread: 64 * (surprise + 32), radius: tiny}
	if float64(n) > g.spread {
		var err error
		g.crowded = g.spread
		if g.centre, err = nearMedian(float64(n), scan); err != nil {
			return nil, err
		}
	} else {
		g.centre, g.crowded = math.Inf(1), math.Inf(1) // every loss is an atom
	}
	if err := scan(g.add); err != nil {
		return nil, err
	}
	if g.seen != float64(n) {
		return nil, ErrChanged
	}
	s := &Sample{n: g.seen, surprise: surprise}
	if !math.IsInf(g.centre, 0) {
		g.widen()
		s.core = core{centre: g.centre, radius: g.radius}
		for k, sum := range g.sums {
			s.core.moments[k] = sum.Value()
		}
	}
	slices.SortFunc(g.atoms, func(a, b atom) int { return cmp.Compare(a.loss, b.loss) })
	for _, a := range g.atoms {
		if last := len(s.atoms) - 1; last >= 0 && s.atoms[last].loss == a.loss {
			s.atoms[last].count += a.count
		} else {
			s.atoms = append(s.atoms, a)
		}
	}
	return s, nil
}

// nearMedian returns the median of one loss from each of 255 equal parts of the sample.
// The golden ratio places them, so that no period in the rows can line up with theirs.
func nearMedian(n float64, scan Scanner) (float64, error) {
	const parts = 255
	picked, seen := make([]float64, 0, parts), 0.0
	err := scan(func(losses []float64, count float64) error {
		size := float64(len(losses)) * count
		for size > 0 && len(picked) < parts {
			part := float64(len(picked))
			_, offset := math.Modf(part * math.Phi)
			position := (part+offset)*n/parts - seen
			if position >= size {
				break
			}
			picked = append(picked, losses[min(len(losses)-1, max(0, int(position/count)))])
		}
		seen += size
		return nil
	})
	if err != nil {
		return 0, err
	}
	if seen != n {
		return 0, ErrChanged
	}
	slices.Sort(picked)
	return picked[len(picked)/2], nil
}

// A gatherer sorts losses into atoms and a core, whose radius it widens as far as
//
//	Σ min(1, ((x − centre)/radius)²) ≥ spread
//
// allows. Fewer than 4·spread losses then lie outside the core.
type gatherer struct {
	spread, centre, radius float64
	seen                   float64
	crowded                float64 // the number of atoms at which to try a wider radius
	atoms                  []atom
	sums                   [order + 1]exact.Sum
	blockSums              [][order + 1]float64
}

// add takes losses in batches. The first are small, so that few losses are kept before the radius has grown.
func (g *gatherer) add(losses []float64, count float64) error {
	for len(losses) > 0 && count > 0 {
		batch := losses[:min(len(losses), int(max(2*g.spread, min(g.seen, maxBatch))))]
		losses, g.seen = losses[len(batch):], g.seen+float64(len(batch))*count
		g.addBatch(batch, count)
		if float64(len(g.atoms)) >= g.crowded {
			g.widen()
		}
	}
	return nil
}

// addBatch merges its blocks in order, so that the threads do not change the sums.
func (g *gatherer) addBatch(losses []float64, count float64) {
	const blocksInTask = 64
	blocks := (len(losses) + block - 1) / block
	blockAt := func(b int) []float64 { return losses[b*block : min(len(losses), (b+1)*block)] }
	g.blockSums = slices.Grow(g.blockSums[:0], blocks)[:blocks]
	centre, scale := g.centre, 1/g.radius
	parallel.For((blocks+blocksInTask-1)/blocksInTask, func(task int) {
		for b := task * blocksInTask; b < min(blocks, (task+1)*blocksInTask); b++ {
			g.blockSums[b] = powerSums(blockAt(b), centre, scale)
		}
	})
	for b := range g.blockSums {
		sums, own := &g.blockSums[b], blockAt(b)
		for k := 0; k <= order && sums[0] > 0; k++ {
			g.sums[k].Add(count * sums[k])
		}
		for i, outside := 0, len(own)-int(sums[0]); outside > 0; i++ {
			if d := (own[i] - centre) * scale; d*d > 1 {
				g.atoms, outside = append(g.atoms, atom{own[i], count}), outside-1
			}
		}
	}
}

// powerSums returns Σ d^k over the d = (x − centre)·scale that lie in [−1, 1].
// The odd and the even powers have a loop each, so that the sums stay in registers.
func powerSums(losses []float64, centre, scale float64) [order + 1]float64 {
	var s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12 float64
	inside := len(losses)
	for _, x := range losses {
		d := (x - centre) * scale
		p2 := d * d
		if p2 > 1 {
			inside--
			continue
		}
		p4 := p2 * p2
		p6 := p4 * p2
		s2, s4, s6, s8, s10, s12 = s2+p2, s4+p4, s6+p6, s8+p4*p4, s10+p4*p6, s12+p6*p6
	}
	sums := [order + 1]float64{0: float64(inside), 2: s2, 4: s4, 6: s6, 8: s8, 10: s10, 12: s12}
	for _, x := range losses {
		d := (x - centre) * scale
		p2 := d * d
		if p2 > 1 {
			continue
		}
		p3, p4 := d*p2, p2*p2
		p5, p7 := d*p4, p3*p4
		s1, s3, s5, s7, s9, s11 = s1+d, s3+p3, s5+p5, s7+p7, s9+p5*p4, s11+p7*p4
	}
	sums[1], sums[3], sums[5], sums[7], sums[9], sums[11] = s1, s3, s5, s7, s9, s11
	return sums
}

// widen doubles the radius as often as it may, and moves the atoms that it then covers into the core.
func (g *gatherer) widen() {
	tooWide := func(doublings int) bool {
		scale := 1 / math.Ldexp(g.radius, doublings)
		total := math.Ldexp(g.sums[2].Value(), -2*doublings)
		for _, a := range g.atoms {
			if d := (a.loss - g.centre) * scale; d*d < 1 {
				total += a.count * d * d
			} else {
				total += a.count
			}
		}
		return total < g.spread
	}
	limit := 1
	for !tooWide(limit) { // 1,024 doublings take any radius past 2^100
		limit *= 2
	}
	doublings := limit/2 + sort.Search(limit/2, func(k int) bool { return tooWide(limit/2 + k + 1) })
	if doublings > 0 {
		g.radius = math.Ldexp(g.radius, doublings)
		for k := 1; k <= order; k++ {
			scaled := math.Ldexp(g.sums[k].Value(), -k*doublings)
			g.sums[k] = exact.Sum{}
			g.sums[k].Add(scaled)
		}
		g.readAtomsAgain()
	}
	g.crowded = float64(len(g.atoms)) + g.spread
}

func (g *gatherer) readAtomsAgain() {
	atoms, run := g.atoms, make([]float64, 0, len(g.atoms))
	g.atoms = g.atoms[:0] // refilled no faster than it is read
	for i, a := range atoms {
		if run = append(run, a.loss); i == len(atoms)-1 || atoms[i+1].count != a.count {
			g.addBatch(run, a.count)
			run = run[:0]
		}
	}
}
