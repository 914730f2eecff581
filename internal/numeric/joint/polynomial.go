package joint

import (
	"context"
	"math"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// degree is that of the polynomials that stand in for the scores. sumPowers and scoreBlocks spell it out.
const degree = 12

// A polynomial in s = 2y − 1 approximates one shift's score of y. So twelve sums over a block give its
// score at every shift and on both sides. The error is 3e-11 at t = 1, 5e-7 at t = 1/4, and 0.05 at the least shift.
type polynomial struct {
	coefficients [degree + 1]float64
	truncation   float64 // bounds the error in exact arithmetic
	size         float64 // bounds the sum of the absolute values of all terms
}

// polynomials cuts off the Chebyshev series
//
//	ln(1 + y/t) = ln(ρ/(4t)) − 2 Σ_{j ≥ 1} (−1/ρ)^j T_j(s)/j,    ρ = 1 + 2t + 2√(t(1 + t)).
var polynomials = func() (all [shifts]polynomial) {
	var chebyshev [degree + 1][degree + 1]float64
	chebyshev[0][0], chebyshev[1][1] = 1, 1
	for j := 2; j <= degree; j++ {
		for i := range j {
			chebyshev[j][i+1] += 2 * chebyshev[j-1][i]
			chebyshev[j][i] -= chebyshev[j-2][i]
		}
	}
	for k, s := range grid {
		p, rho := &all[k], 1+2*s.t+2*math.Sqrt(s.t*(1+s.t))
		p.coefficients[0] = 2 * math.Log1p(1/(2*s.t*(1+math.Sqrt(1+1/s.t)))) / s.span
		p.size = p.coefficients[0]
		term := -2 / s.span
		for j := 1; j <= degree; j++ {
			term /= -rho
			for i, c := range chebyshev[j] {
				p.coefficients[i] += term / float64(j) * c
				p.size += math.Abs(term / float64(j) * c)
			}
		}
		p.truncation = math.Abs(term) / (degree + 1) / (rho - 1)
	}
	return all
}()

// sumPowers sums s, s², …, s¹² with s = 2x − 1. One loop for all twelve would run out of registers.
func sumPowers(into, column []float64, stride int) {
	into = into[:degree]
	var p1, p2, p3, p4, p5, p6 float64
	for i := 0; i < len(column); i += stride {
		s := column[i] - 0.5
		s2 := s * s
		s3 := s2 * s
		p1, p2, p3, p4, p5, p6 = p1+s, p2+s2, p3+s3, p4+s2*s2, p5+s2*s3, p6+s3*s3
	}
	into[0], into[1], into[2], into[3], into[4], into[5] = 2*p1, 4*p2, 8*p3, 16*p4, 32*p5, 64*p6
	var p7, p8, p9, p10, p11, p12 float64
	for i := 0; i < len(column); i += stride {
		s := column[i] - 0.5
		s2 := s * s
		s4 := s2 * s2
		s7, s8 := s2*s*s4, s4*s4
		p7, p8, p9, p10, p11, p12 = p7+s7, p8+s8, p9+s8*s, p10+s8*s2, p11+s7*s4, p12+s8*s4
	}
	into[6], into[7], into[8], into[9], into[10], into[11] = 128*p7, 256*p8, 512*p9, 1024*p10, 2048*p11, 4096*p12
}

// scoreBlocks adds each block's score, less the truncation error, to the histograms of the sides that are not nil.
func (p *polynomial) scoreBlocks(sums []float64, size int, lower, upper *histogram) {
	c := p.coefficients
	for j := 1; j <= degree; j++ {
		c[j] /= float64(size)
	}
	c[0] -= p.truncation
	var scores [2][256]float64
	for len(sums) > 0 {
		count := min(len(scores[Lower]), len(sums)/degree)
		for i := range count {
			s := (*[degree]float64)(sums[i*degree:])
			odd := c[1]*s[0] + c[3]*s[2] + c[5]*s[4] + (c[7]*s[6] + c[9]*s[8] + c[11]*s[10])
			even := c[2]*s[1] + c[4]*s[3] + c[6]*s[5] + (c[8]*s[7] + c[10]*s[9] + c[12]*s[11]) + c[0]
			scores[Lower][i], scores[Upper][i] = even+odd, even-odd
		}
		lower.addEach(scores[Lower][:count])
		upper.addEach(scores[Upper][:count])
		sums = sums[count*degree:]
	}
}

// approximate scores the table's blocks at every shift, by the polynomials.
func (t table) approximate(ctx context.Context, s *scores) error {
	roundings, err := t.reduce(ctx, reduction{width: degree, sum: sumPowers, take: func(class int, sums []float64) {
		parallel.For(shifts, func(k int) {
			polynomials[k].scoreBlocks(sums, t.sizes()[class], s.histogram(Lower, k, class), s.histogram(Upper, k, class))
		})
	}})
	s.count(t.blocks())
	s.eachShift(func(_, k int, at *shiftScores) {
		p := &polynomials[k]
		at.shortfall, at.slack = 2*p.truncation, (roundings+256)*unit*p.size
	})
	return err
}

// groupShifts is the number of shifts that sumLogs multiplies out side by side.
const groupShifts = 4

// A group is some shifts of one side, each below 256. Its last one fills the places that are left.
type group struct {
	side int
	k    [groupShifts]int
}

// sumLogs sums ln(1 + y/t) for each shift of the group, as the logarithm of a product.
func (g group) sumLogs(into, column []float64, stride int) {
	t0, t1, t2, t3 := grid[g.k[0]].t, grid[g.k[1]].t, grid[g.k[2]].t, grid[g.k[3]].t
	p0, p1, p2, p3, rows := 1.0, 1.0, 1.0, 1.0, 0
	i := 0
	for ; i+stride < len(column); i, rows = i+2*stride, rows+2 { // two rows at a time halve the wait for the products
		y, z := mirror(g.side, column[i]), mirror(g.side, column[i+stride])
		p0, p1, p2, p3 = p0*((t0+y)*(t0+z)), p1*((t1+y)*(t1+z)), p2*((t2+y)*(t2+z)), p3*((t3+y)*(t3+z))
	}
	if i < len(column) {
		y := mirror(g.side, column[i])
		p0, p1, p2, p3, rows = p0*(t0+y), p1*(t1+y), p2*(t2+y), p3*(t3+y), rows+1
	}
	for i, product := range [groupShifts]float64{p0, p1, p2, p3} {
		into[i] = math.Log(product) - float64(rows)*grid[g.k[i]].log
	}
}

// rescore replaces the approximate scores at the groups' shifts by exact ones, in one more pass.
func (t table) rescore(ctx context.Context, s *scores, groups []group) error {
	width := len(groups) * groupShifts
	visit := func(do func(place, side, k int)) {
		for i, g := range groups {
			for j, k := range g.k {
				if j == 0 || k != g.k[j-1] {
					do(i*groupShifts+j, g.side, k)
				}
			}
		}
	}
	visit(func(_, side, k int) { s.sides[side][k] = t.emptyScores(k) })
	roundings, err := t.reduce(ctx, reduction{
		width: width,
		sum: func(into, column []float64, stride int) {
			for i, g := range groups {
				g.sumLogs(into[i*groupShifts:], column, stride)
			}
		},
		take: func(class int, sums []float64) {
			visit(func(place, side, k int) {
				h, most := s.histogram(side, k, class), float64(t.sizes()[class])*grid[k].span
				for i := place; i < len(sums); i += width {
					h.add(sums[i]/most, 1)
				}
			})
		},
	})
	visit(func(_, side, k int) {
		at := &s.sides[side][k]
		at.slack = unit * (roundings + 8*(1+math.Abs(grid[k].log))/grid[k].span)
		at.close()
	})
	return err
}
