package dirichlet

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/coinbet/coinbet/internal/numeric/exact"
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
	order = 12  // the highest moment
	block = 256 // this many powers are added up in plain arithmetic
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
		if g.centre, err = nearMedian(float64(n), scan); err != nil {
			return nil, err
		}
	} else {
		g.centre = math.Inf(1) // every loss is an atom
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
	atoms                  []atom
	sums                   [order + 1]exact.Sum
}

func (g *gatherer) add(losses []float64, count float64) error {
	if count == 0 {
		return nil
	}
	g.seen += float64(len(losses)) * count
	for part := range slices.Chunk(losses, block) {
		g.addBlock(part, count)
		if float64(len(g.atoms)) >= 5*g.spread {
			g.widen()
		}
	}
	return nil
}

// addBlock takes at most block losses.
func (g *gatherer) addBlock(losses []float64, count float64) {
	centre, scale := g.centre, 1/g.radius
	var s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12 float64
	outside := 0
	for _, x := range losses {
		d := (x - centre) * scale
		square := d * d
		if square > 1 {
			outside++
			continue
		}
		odd, even := d*square, square*square
		s1, s2, s3, s4 = s1+d, s2+square, s3+odd, s4+even
		odd, even = odd*square, even*square
		s5, s6 = s5+odd, s6+even
		odd, even = odd*square, even*square
		s7, s8 = s7+odd, s8+even
		odd, even = odd*square, even*square
		s9, s10, s11, s12 = s9+odd, s10+even, s11+odd*square, s12+even*square
	}
	if outside < len(losses) {
		inside := float64(len(losses) - outside)
		for k, sum := range [...]float64{inside, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12} {
			g.sums[k].Add(count * sum)
		}
	}
	for i := 0; outside > 0; i++ {
		if d := (losses[i] - centre) * scale; d*d > 1 {
			g.atoms, outside = append(g.atoms, atom{losses[i], count}), outside-1
		}
	}
}

// widen doubles the radius as often as it may, and moves the atoms that it then covers into the core.
func (g *gatherer) widen() {
	doublings := sort.Search(1000, func(k int) bool {
		scale := 1 / math.Ldexp(g.radius, k+1)
		total := math.Ldexp(g.sums[2].Value(), -2*(k+1))
		for _, a := range g.atoms {
			d := (a.loss - g.centre) * scale
			total += a.count * min(1, d*d)
		}
		return total < g.spread
	})
	g.radius = math.Ldexp(g.radius, doublings)
	for k, sum := range g.sums[1:] {
		g.sums[k+1] = exact.Sum{}
		g.sums[k+1].Add(math.Ldexp(sum.Value(), -(k+1)*doublings))
	}
	atoms := g.atoms
	g.atoms = g.atoms[:0] // refilled no faster than it is read
	for _, a := range atoms {
		g.addBlock([]float64{a.loss}, a.count)
	}
}
