package jointproof

import (
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// With a fresh draw for every row there is a factor for each loss and term, which makes billions. So the values of y are
// gathered in narrow bins, each of which bounds the product of its factors from below.
//
// Take a bin that starts at a, and a term with the stake s. With F = 1 + s ln((t + a)/(t + v)), the factor of a y there
// has the logarithm ln F + g(d), where
//
//	g(d) = ln(1 + r ln(1 + d)),    r = s/F,    d = (y − a)/(t + a) ≥ 0.
//
// g′ = r · 1/(1 + d) · 1/(1 + r ln(1 + d)) is a product of completely monotone functions, so every odd derivative of g is
// positive. A Taylor polynomial of even degree therefore lies below g at all d ≥ 0, and needs only the sums of (y − a)^k.
//
// A bin is at most a/64 wide, so d ≤ 1/64. New allows no stake for which F < s ln(1 + a/t), so rd ≤ 1/64 too.
// The polynomial then falls short of g by less than 8 rd · 2^−48, and on average by a tenth of that.
const (
	degree    = 8
	binBits   = 6       // of the mantissa, which the values in a bin share
	leastEdge = 0x1p-60 // a smaller y counts as 0, which only lowers its factor
)

// A bin holds the count of its values, and Σ (y − a)^k for k from 1.
type bin struct {
	count  float64
	powers [degree]exact.Sum
}

// gather takes in losses that are each a block of their own.
func (w *Wealth) gather(losses []float64) {
	const belowEdge = 1<<(52-binBits) - 1
	for _, x := range losses {
		y := w.y(x)
		if y < leastEdge {
			y = 0
		}
		edge := math.Float64bits(y) &^ belowEdge
		in := w.bins[edge]
		if in == nil {
			in = new(bin)
			w.bins[edge] = in
		}
		in.count++
		offset := y - math.Float64frombits(edge) // exact
		for k, power := 0, offset; k < degree && offset > 0; k, power = k+1, power*offset {
			in.powers[k].Add(power)
		}
	}
}

// taylor[j][k] is the coefficient of r^(j+1) d^(k+1) in g. Its part in r^j is −(−ln(1 + d))^j/j, and the coefficient of d^k
// in ln(1 + d)^j is j!/k! times Stirling's number s(k, j). All but the last division is exact.
var taylor = func() (coefficients [degree][degree]float64) {
	stirling, kFactorial := [degree + 1]float64{1}, 1.0
	for k := 1; k <= degree; k++ {
		for j := k; j >= 1; j-- {
			stirling[j] = stirling[j-1] - float64(k-1)*stirling[j]
		}
		stirling[0], kFactorial = 0, kFactorial*float64(k)
		for j, scale := 1, 1.0; j <= k; j, scale = j+1, -scale*float64(j) { // scale is (−1)^(j−1) (j − 1)!
			coefficients[j-1][k-1] = scale * stirling[j] / kFactorial
		}
	}
	return coefficients
}()

// multiplyBins takes what gather holds into the products.
func (w *Wealth) multiplyBins() {
	edges := slices.Sorted(maps.Keys(w.bins))
	w.eachBet(func(b *bet) {
		for _, edge := range edges {
			b.multiplyBin(math.Float64frombits(edge), w.bins[edge])
		}
	})
	clear(w.bins)
}

func (b *bet) multiplyBin(a float64, in *bin) {
	var ofR [degree]float64 // the coefficients of r^(j+1) in the polynomial's sum over the bin
	for k, scale := 0, 1/(b.t+a); k < degree; k, scale = k+1, scale/(b.t+a) {
		sum := in.powers[k].Value() * scale // of d^(k+1)
		for j := 0; j <= k; j++ {
			ofR[j] += taylor[j][k] * sum
		}
	}
	log := b.log(a) // its slack also covers the rounding of each y
	for i := range b.terms {
		t := &b.terms[i]
		rise, r := 0.0, t.stake/(1+t.stake*log)
		for j := degree - 1; j >= 0; j-- {
			rise = (rise + ofR[j]) * r
		}
		// The leading term, r Σ d, passes through fewer than 20 roundings. A term of degree k passes through fewer than
		// 10k + 20, and together those of that degree are less than 32^(1−k) times as large. So 32 roundings of rise cover
		// them all. That needs rd ≤ 1/64, which the slack, of less than 2^−46 in F, leaves nearly true unless F is tiny.
		t.ruined = t.ruined || !(1+t.stake*log > 0x1p-40)
		t.addLog(in.count*math.Log1p(t.stake*log), 0)
		t.addLog(rise, 24*math.Abs(rise)) // addLog counts another 8
	}
}
