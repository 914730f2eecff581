package vec

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A shift t must lie in [MinShift, MaxShift]. Then a product of eight terms
// t + y, and the fourth power of a reciprocal, neither overflow nor underflow.
const (
	MinShift = 0x1p-120
	MaxShift = 0x1p60
)

// The sides of a column, as indices.
const (
	Lower = iota // y = x
	Upper        // y = 1 − x
)

// Powers are the sums over z = T + y for one side of one column. The logarithms
// are kept as a running product with its exponent peeled off.
type Powers struct {
	T        float64
	Inverse  [4]exact.Sum // Σ z^−1 … Σ z^−4
	mantissa float64      // in [1, 2)
	exponent int64
}

// NewPowers returns empty sums at the shift t.
func NewPowers(t float64) Powers { return Powers{T: t, mantissa: 1} }

// LogSum returns Σ ln z. Its error is at most four roundings for each term, and four of the total.
func (p *Powers) LogSum() float64 { return math.Log(p.mantissa) + float64(p.exponent)*math.Ln2 }

// Add takes in one y.
func (p *Powers) Add(y float64) {
	z := p.T + y
	r := 1 / z
	r2 := r * r
	p.merge(z, 0, r, r2, r2*r, r2*r2)
}

func (p *Powers) merge(product float64, exponent int64, s1, s2, s3, s4 float64) {
	mantissa, biased := peel(p.mantissa * product)
	p.mantissa = mantissa
	p.exponent += exponent + biased - exponentBias
	p.Inverse[0].Add(s1)
	p.Inverse[1].Add(s2)
	p.Inverse[2].Add(s3)
	p.Inverse[3].Add(s4)
}

const exponentBias = 1023

// peel splits a positive normal x into its mantissa and its biased exponent.
func peel(x float64) (float64, int64) {
	bits := math.Float64bits(x)
	return math.Float64frombits(bits&(1<<52-1) | exponentBias<<52), int64(bits >> 52)
}

// powerLanes is the kernels' accumulator for one side; the assembly knows its layout.
type powerLanes struct {
	t, mantissa    [width]float64
	exponent       [width]int64 // with one bias for every height rows
	s1, s2, s3, s4 [width]float64
}

var powerScratch scratch[[2]powerLanes]

// AddPowers takes whole rows of losses in [0, 1] into the sums of each side.
// One side may be nil.
func AddPowers(into [2][]Powers, values []float64) {
	columns := max(len(into[Lower]), len(into[Upper]))
	l := newLayout(len(values), columns)
	if tiles, slots := l.tiles(); slots > 0 {
		buffer := powerScratch.get(slots)
		defer powerScratch.put(buffer)
		lanes := *buffer
		wanted := [2]bool{into[Lower] != nil, into[Upper] != nil}
		l.each(tiles, func(t tile) {
			own := lanes[t.slot : t.slot+t.groups]
			for g := range own {
				own[g] = [2]powerLanes{emptyLanes, emptyLanes}
			}
			for side, sums := range into {
				if wanted[side] {
					l.lanes(t, 0, func(slot, i, column int) { lanes[slot][side].t[i] = sums[column].T })
				}
			}
			l.panels(values, t, func(panel []float64, rows int) { active.powers(panel, l.stride, rows, own, wanted) })
		})
		mergeSide := func(side int) {
			if !wanted[side] {
				return
			}
			for _, t := range tiles {
				bias := int64(t.rows / height * exponentBias)
				l.lanes(t, t.repeated, func(slot, i, column int) {
					a := &lanes[slot][side]
					into[side][column].merge(a.mantissa[i], a.exponent[i]-bias, a.s1[i], a.s2[i], a.s3[i], a.s4[i])
				})
			}
		}
		EachSide(slots*width, mergeSide)
	}
	if rest := values[l.covered():]; len(rest) > 0 {
		for side, sums := range into {
			for j := range sums {
				sums[j].addColumn(rest[j:], columns, side)
			}
		}
	}
}

// addColumn takes in every stride-th value of the few rows that the kernels leave.
func (p *Powers) addColumn(values []float64, stride, side int) {
	var (
		s1, s2, s3, s4 float64
		exponent       int64
	)
	product := 1.0
	for i, row := 0, 1; i < len(values); i, row = i+stride, row+1 {
		y := values[i]
		if side == Upper {
			y = 1 - y
		}
		z := p.T + y
		r := 1 / z
		r2 := r * r
		product, s1, s2, s3, s4 = product*z, s1+r, s2+r2, s3+r2*r, s4+r2*r2
		if row%height == 0 {
			mantissa, biased := peel(product)
			product, exponent = mantissa, exponent+biased-exponentBias
		}
	}
	p.merge(product, exponent, s1, s2, s3, s4)
}

var (
	ones       = [width]float64{1, 1, 1, 1, 1, 1, 1, 1}
	emptyLanes = powerLanes{t: ones, mantissa: ones}
)

// powersGo is the plain kernel.
func powersGo(panel []float64, stride, rows int, lanes [][2]powerLanes, wanted [2]bool) {
	var pairs pairLanes
	for row := 0; row < rows; row += 4 {
		for g := range lanes {
			r0, r1, r2, r3 := fourRows(panel[row*stride+g*width:], stride)
			for side := range 2 {
				if !wanted[side] {
					continue
				}
				a := &lanes[g][side]
				a.multiply(r0, r1, r2, r3, side, &pairs)
				a.addPairs(&pairs)
				if row%height != 0 {
					a.peel()
				}
			}
		}
	}
}

// pairLanes holds a + b and 1/(ab) for two pairs of terms. Handing them from one short
// loop to another lets the processor overlap the divisions.
type pairLanes [width]struct{ leftSum, leftInverse, rightSum, rightInverse float64 }

// multiply takes four terms into the product. They share one division.
func (a *powerLanes) multiply(r0, r1, r2, r3 *[width]float64, side int, pairs *pairLanes) {
	_, _, _, _, _, _ = a.t[0], r0[0], r1[0], r2[0], r3[0], pairs[0] // keeps nil checks out of the loop
	for i := range width {
		z0, z1, z2, z3 := r0[i], r1[i], r2[i], r3[i]
		if side == Upper {
			z0, z1, z2, z3 = 1-z0, 1-z1, 1-z2, 1-z3
		}
		t := a.t[i]
		z0, z1, z2, z3 = z0+t, z1+t, z2+t, z3+t
		left, right := z0*z1, z2*z3
		all := left * right
		a.mantissa[i] *= all
		inverse, p := 1/all, &pairs[i]
		p.leftInverse, p.rightInverse = inverse*right, inverse*left
		p.leftSum, p.rightSum = z0+z1, z2+z3
	}
}

// addPairs finds each pair's power sums from e1 = 1/a + 1/b and e2 = 1/(ab), by Newton's identities.
func (a *powerLanes) addPairs(pairs *pairLanes) {
	_, _ = a.t[0], pairs[0]
	for i := range width {
		e2, f2 := pairs[i].leftInverse, pairs[i].rightInverse
		e1, f1 := pairs[i].leftSum*e2, pairs[i].rightSum*f2
		p2, q2 := e1*e1-2*e2, f1*f1-2*f2
		a.s1[i] += e1 + f1
		a.s2[i] += p2 + q2
		a.s3[i] += e1*(p2-e2) + f1*(q2-f2)
		a.s4[i] += p2*p2 + q2*q2 - 2*(e2*e2+f2*f2)
	}
}

func (a *powerLanes) peel() {
	for i := range width {
		mantissa, biased := peel(a.mantissa[i])
		a.mantissa[i], a.exponent[i] = mantissa, a.exponent[i]+biased
	}
}
