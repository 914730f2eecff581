package vec

import (
	"math"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// This file's pass gives Σ ln(t + y) at all 90 shifts of theorem.Bets, for both sides, without a logarithm
// for each loss. The shifts below 1 keep running products. The others share sixteen sums, because
//
//	ln(t + y) = ln(ρ/4) − Σ_k 2 T_k(2y − 1) / (k (−ρ)^k),    ρ = 2t + 1 + 2√(t² + t) > 5.8,
//
// with Chebyshev's polynomials T_k.
const (
	smallShifts = 1 - theorem.FirstShift // t = 0, and 2^−8 ≤ t < 1
	degree      = 16

	// A product of this many factors in [2^−8, 2] is a normal number.
	productRows = 120
	// A tile's sums are plain ones. Its rows bound their error, and its accumulators fit the cache.
	productTileRows   = 34 * productRows
	productTileGroups = 4
	// Tiles are merged after every batch, so memory does not grow with the table.
	productBatch = 32

	// At t = 0, y is scaled by 2^zeroScale first, which makes a subnormal y normal.
	zeroScale = 64
)

// Products are one column's sums, from which Logs gives Σ ln(t + y). Start from NewProducts.
type Products struct {
	sides     [2][smallShifts]product
	chebyshev [degree]exact.Sum // Σ T_1(2x − 1) … Σ T_16(2x − 1)
}

// A product is mantissa · 2^exponent, with the mantissa in [1, 2).
type product struct {
	mantissa float64
	exponent int64
}

func (p *product) multiply(factor float64, exponent int64) {
	mantissa, biased := peel(p.mantissa * factor)
	p.mantissa, p.exponent = mantissa, p.exponent+exponent+biased-exponentBias
}

// NewProducts returns the sums of an empty table.
func NewProducts(columns int) []Products {
	var empty Products
	for k := range smallShifts {
		empty.sides[Lower][k].mantissa, empty.sides[Upper][k].mantissa = 1, 1
	}
	products := make([]Products, columns)
	for j := range products {
		products[j] = empty
	}
	return products
}

// series holds, for each shift from 1 on, ln(ρ/4) less the series' error, and then the coefficient of each T_k.
var series = func() (c [theorem.BetCount - smallShifts][1 + degree]float64) {
	for i := range c {
		t := bets.shift[smallShifts+i]
		rho := 2*t + 1 + 2*math.Sqrt(t*t+t)
		// At t = 1 the terms left out come to 126 roundings, and the sums' errors to 430. Both fall faster than 1/t.
		c[i][0] = math.Log(rho/4) - 640*exact.Unit/t
		for k, power := 1, 2/rho; k <= degree; k, power = k+1, -power/rho {
			c[i][k] = power / float64(k)
		}
	}
	return c
}()

// Logs sets into[k] to Σ ln(t_k + y) over the n rows taken in, or to slightly less. It is too high by at most
// 6 + 5|ln(t + y)| roundings for each row. If some y is 0, into[0] is meaningless: the caller must set it to LogZero.
func (p *Products) Logs(side int, n float64, into *Terms) {
	for k, product := range p.sides[side] {
		into[k] = math.Log(product.mantissa) + float64(product.exponent)*math.Ln2
	}
	var sums [1 + degree]float64
	sums[0] = n
	for k := 1; k <= degree; k++ {
		if sums[k] = p.chebyshev[k-1].Value(); side == Upper && k%2 == 1 {
			sums[k] = -sums[k] // T_k(−s) = (−1)^k T_k(s)
		}
	}
	for i := range series {
		c := &series[i]
		var odd, even float64
		for k := degree; k > 0; k -= 2 {
			odd, even = odd+c[k-1]*sums[k-1], even+c[k]*sums[k]
		}
		into[smallShifts+i] = c[0]*n + (odd + even)
	}
}

// productLanes is the kernels' accumulator; the assembly knows its layout.
type productLanes struct {
	chebyshev [degree][width]float64
	sides     [2][smallShifts]struct {
		mantissa [width]float64
		exponent [width]int64 // with one bias for every panel, and at t = 0 one more for every row
	}
}

var productScratch scratch[productLanes]

// AddProducts takes whole rows of len(into) losses in [0, 1] into the sums.
func AddProducts(into []Products, values []float64) {
	l := newLayout(len(values), len(into))
	tiles, _ := l.tilesOf(productTileRows, productTileGroups)
	for len(tiles) > 0 {
		batch := tiles[:min(productBatch, len(tiles))]
		tiles = tiles[len(batch):]
		addProductTiles(into, values, l, batch)
	}
	// Fewer than height wide rows are left, which is at most 63 rows.
	var column [productRows]float64
	rest := values[l.covered():]
	for j := 0; j < len(into) && len(rest) > 0; j++ {
		into[j].addColumn(gather(column[:len(rest)/len(into)], rest[j:], len(into)))
	}
}

func addProductTiles(into []Products, values []float64, l layout, tiles []tile) {
	buffer := productScratch.get(len(tiles) * productTileGroups)
	defer productScratch.put(buffer)
	lanes := *buffer
	work := func(i int) {
		t := &tiles[i]
		t.slot = i * productTileGroups
		own := lanes[t.slot : t.slot+t.groups]
		for g := range own {
			own[g] = emptyProductLanes
		}
		for row := 0; row < t.rows; row += productRows {
			rows := min(productRows, t.rows-row)
			for g := range own {
				start := (t.row+row)*l.stride + t.lane + g*width
				active.products(values[start:start+(rows-1)*l.stride+width], l.stride, rows, &own[g])
			}
		}
	}
	if l.covered() < parallelValues/8 { // this pass does about eight times the work of the others
		for i := range tiles {
			work(i)
		}
	} else {
		parallel.For(len(tiles), work)
	}
	for _, t := range tiles {
		l.lanes(t, t.repeated, func(slot, i, column int) { into[column].merge(&lanes[slot], i, t.rows) })
	}
}

var emptyProductLanes = func() (lanes productLanes) {
	for k := range smallShifts {
		lanes.sides[Lower][k].mantissa, lanes.sides[Upper][k].mantissa = ones, ones
	}
	return lanes
}()

// merge takes in lane i of a tile of that many rows.
func (p *Products) merge(a *productLanes, i, rows int) {
	for k := range p.chebyshev {
		p.chebyshev[k].Add(a.chebyshev[k][i])
	}
	bias := int64((rows + productRows - 1) / productRows * exponentBias)
	for side := range p.sides {
		for k := range smallShifts {
			p.sides[side][k].multiply(a.sides[side][k].mantissa[i], a.sides[side][k].exponent[i]-bias)
		}
		p.sides[side][0].exponent -= int64(rows) * (exponentBias + zeroScale)
	}
}

// addColumn takes in the few losses that the kernels leave. It overwrites them.
func (p *Products) addColumn(column []float64) {
	for k, sum := range chebyshevSums(column) {
		p.chebyshev[k].Add(sum)
	}
	for side := range p.sides {
		factors, exponent := smallProducts(column, side)
		for k, factor := range factors {
			p.sides[side][k].multiply(factor, 0)
		}
		p.sides[side][0].exponent += exponent - int64(len(column))*(exponentBias+zeroScale)
	}
}

// gather fills column with every stride-th value.
func gather(column, values []float64, stride int) []float64 {
	for i := range column {
		column[i] = values[i*stride]
	}
	return column
}

// productsGo is the plain kernel.
func productsGo(panel []float64, stride, rows int, a *productLanes) {
	var buffer [productRows]float64
	for i := range width {
		column := gather(buffer[:rows], panel[i:], stride)
		for k, sum := range chebyshevSums(column) {
			a.chebyshev[k][i] += sum
		}
		for side := range a.sides {
			factors, exponent := smallProducts(column, side)
			a.sides[side][0].exponent[i] += exponent
			for k, factor := range factors {
				held := &a.sides[side][k]
				mantissa, biased := peel(held.mantissa[i] * factor)
				held.mantissa[i], held.exponent[i] = mantissa, held.exponent[i]+biased
			}
		}
	}
}

// chebyshevSums returns Σ T_k(2x − 1) for k = 1 … degree. It takes T_2 … T_8 from the recurrence
// T_(k+1) = 2s T_k − T_(k−1), and the others from T_(8+k) = 2 T_8 T_k − T_(8−k), which holds for their sums too.
func chebyshevSums(column []float64) (sums [degree]float64) {
	for _, x := range column {
		t1 := 2*x - 1
		twice := 2 * t1
		t2 := twice*t1 - 1
		t3 := twice*t2 - t1
		t4 := twice*t3 - t2
		t5 := twice*t4 - t3
		t6 := twice*t5 - t4
		t7 := twice*t6 - t5
		t8 := twice*t7 - t6
		sums[0], sums[1], sums[2], sums[3] = sums[0]+t1, sums[1]+t2, sums[2]+t3, sums[3]+t4
		sums[4], sums[5], sums[6], sums[7] = sums[4]+t5, sums[5]+t6, sums[6]+t7, sums[7]+t8
		sums[8], sums[9], sums[10], sums[11] = sums[8]+t8*t1, sums[9]+t8*t2, sums[10]+t8*t3, sums[11]+t8*t4
		sums[12], sums[13], sums[14], sums[15] = sums[12]+t8*t5, sums[13]+t8*t6, sums[14]+t8*t7, sums[15]+t8*t8
	}
	for k := 1; k < 8; k++ {
		sums[7+k] = 2*sums[7+k] - sums[7-k]
	}
	sums[15] = 2*sums[15] - float64(len(column))
	return sums
}

// smallProducts returns Π (t + y) at each small shift, for at most productRows losses. At t = 0 it multiplies only
// the mantissas of 2^zeroScale · y, and adds up their biased exponents. For Upper it turns the column into 1 − x.
func smallProducts(column []float64, side int) (products [smallShifts]float64, exponent int64) {
	mantissas := 1.0
	for i := range column {
		if side == Upper {
			column[i] = 1 - column[i]
		}
		mantissa, biased := peel(column[i] * (1 << zeroScale))
		mantissas, exponent = mantissas*mantissa, exponent+biased
	}
	for k := range products {
		products[k] = 1
	}
	products[0] = mantissas
	for ; len(column) >= 8; column = column[8:] {
		a3, a2, a1, a0 := quartic(column[0], column[1], column[2], column[3])
		b3, b2, b1, b0 := quartic(column[4], column[5], column[6], column[7])
		for k := 1; k < smallShifts; k++ {
			t := bets.shift[k]
			products[k] *= ((((t+a3)*t+a2)*t+a1)*t + a0) * ((((t+b3)*t+b2)*t+b1)*t + b0)
		}
	}
	for _, y := range column {
		for k := 1; k < smallShifts; k++ {
			products[k] *= bets.shift[k] + y
		}
	}
	return products, exponent
}

// quartic returns the coefficients of t³ … t⁰ in (t + a)(t + b)(t + c)(t + d). None is negative, so Horner's rule
// gives the product within ten roundings.
func quartic(a, b, c, d float64) (c3, c2, c1, c0 float64) {
	leftSum, left, rightSum, right := a+b, a*b, c+d, c*d
	return leftSum + rightSum, left + right + leftSum*rightSum, left*rightSum + right*leftSum, left * right
}
