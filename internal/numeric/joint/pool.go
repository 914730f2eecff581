package joint

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// An Atom is a value in [0, 1] with the number of times that it occurs, which need not be whole.
type Atom struct{ X, Count float64 }

// A pool replaces any number of values in [0, 1] by at most about a thousand atoms, on which the sum of every
// function with a negative fourth derivative is lower. The logarithm of a block's factor is such a function,
// of its one loss or of its mean loss, on both sides.
//
// Each bin's values are replaced by its Lobatto rule: both edges and one inner point, with the same first three
// moments. There are 32 bins to an octave of poolOffset plus the distance from 0 or 1.
type pool struct {
	few  []Atom // values as they came, while they are few
	bins *poolBins
	// additions bounds the number of roundings in a sum of the bins.
	additions int
}

// poolBins holds the bins from 0 upward and then, from poolHalf on, those from 1 downward.
type poolBins [2 * poolHalf]struct {
	count float64
	// Σ d, Σ d(1−d)² and Σ d²(1−d), where d in [0, 1) is a value's place in the bin.
	place, near, far float64
}

const (
	maxFew     = 1024
	poolOffset = 0x1p-8 // the least shift
	poolOrigin = (1023 - 8) << 52
	poolShift  = 52 - 5
	poolHalf   = 256
	poolTask   = 1 << 16 // values for one thread
)

func (bins *poolBins) add(x, count float64) {
	const sign = 1 << 63
	centred := math.Float64bits(0.5 - x)
	bits := math.Float64bits(0.5+poolOffset-math.Float64frombits(centred&^sign)) - poolOrigin
	b := &bins[bits>>poolShift%poolHalf+centred>>63*poolHalf]
	d := float64(int64(bits&(1<<poolShift-1))) * (1.0 / (1 << poolShift))
	place := count * d
	spread := place * (1 - d)
	b.count += count
	b.place += place
	b.near += spread * (1 - d)
	b.far += spread * d
}

func (p *pool) add(x, count float64) {
	switch {
	case count == 0:
	case len(p.few) < maxFew:
		p.few = append(p.few, Atom{x, count})
	default:
		p.binned().add(x, count)
		p.additions++
	}
}

func (p *pool) binned() *poolBins {
	if p.bins == nil {
		p.bins, p.additions = new(poolBins), poolTask
	}
	return p.bins
}

// addAll takes in each value once.
func (p *pool) addAll(values []float64) {
	if len(p.few)+len(values) <= maxFew {
		for _, x := range values {
			p.add(x, 1)
		}
		return
	}
	const round = 64 // tasks whose bins are held at once
	total := p.binned()
	for ; len(values) > 0; values = values[min(len(values), round*poolTask):] {
		parts := make([]poolBins, min(round, (len(values)+poolTask-1)/poolTask))
		parallel.For(len(parts), func(i int) { parts[i].addEach(values[i*poolTask : min(len(values), (i+1)*poolTask)]) })
		for i := range parts {
			for j, b := range &parts[i] {
				total[j].count += b.count
				total[j].place += b.place
				total[j].near += b.near
				total[j].far += b.far
			}
		}
		p.additions += len(parts)
	}
}

func (bins *poolBins) addEach(values []float64) {
	for _, x := range values {
		bins.add(x, 1)
	}
}

// atoms returns the values' stand-ins, and a bound on the relative error of their counts and scores.
func (p *pool) atoms() (atoms []Atom, roundoff float64) {
	if p.bins == nil {
		return p.few, 0
	}
	for _, a := range p.few {
		p.bins.add(a.X, a.Count)
	}
	edge := func(i int) float64 { return math.Float64frombits(poolOrigin+uint64(i)<<poolShift) - poolOffset }
	for side := range 2 {
		keep := func(distance, count float64) {
			if count > 0 {
				atoms = append(atoms, Atom{mirror(side, distance), count})
			}
		}
		carried := 0.0 // what the bin before put on the shared edge
		for i, b := range p.bins[side*poolHalf : (side+1)*poolHalf] {
			var inner, place float64
			if spread := b.near + b.far; b.near > 0 && b.far > 0 {
				place = b.far / spread
				inner = spread / place * (spread / b.near)
			}
			outer := max(0, b.place-inner*place)
			keep(edge(i), carried+max(0, b.count-inner-outer))
			keep(edge(i)+place*(edge(i+1)-edge(i)), inner)
			carried = outer
		}
	}
	return atoms, 4 * float64(p.additions+maxFew) * unit
}

func (p *pool) addAtoms(atoms []Atom) {
	for _, a := range atoms {
		p.add(a.X, a.Count)
	}
}
