package coinbet_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/bernoulli"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// This file checks the rounding analysis in 256-bit arithmetic.

func wide(x float64) *big.Float        { return new(big.Float).SetPrec(256).SetFloat64(x) }
func plus(a, b *big.Float) *big.Float  { return wide(0).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return wide(0).Sub(a, b) }
func times(a, b *big.Float) *big.Float { return wide(0).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return wide(0).Quo(a, b) }

// logNearOne is 2 artanh((x−1)/(x+1)), for x in [½, 2].
func logNearOne(x *big.Float) *big.Float {
	u := over(minus(x, wide(1)), plus(x, wide(1)))
	sum, power, square := wide(0), times(wide(2), u), times(u, u)
	for k := 1.0; k < 100; k += 2 {
		sum, power = plus(sum, over(power, wide(k))), times(power, square)
	}
	return sum
}

var wideLn2 = logNearOne(wide(2))

func wideLog(x *big.Float) *big.Float {
	mantissa := wide(0)
	exponent := x.MantExp(mantissa)
	return plus(logNearOne(mantissa), times(wide(float64(exponent)), wideLn2))
}

// exactEpsilon is B/n, with √π Γ(n+1)/Γ(n+½) = Π 2k/(2k−1).
func exactEpsilon(r coinbet.Result) *big.Float {
	product := over(wide(1), wide(r.Delta))
	for k := 1.0; k <= float64(r.N); k++ {
		product = over(times(product, wide(2*k)), wide(2*k-1))
	}
	return over(plus(wide(r.Request.Posterior.KL), wideLog(product)), wide(float64(r.N)))
}

// proves reports whether claim + Σ w T ≤ exp(Σ w mean ln(T+y) − ε).
func (p problem) proves(claim *big.Float, shifts []float64, y func(x float64) *big.Float, epsilon *big.Float) bool {
	total, log, shift := wide(0), wide(0), wide(0)
	for j, w := range p.req.Posterior.Weights {
		if w == 0 || claim.Sign() == 0 {
			continue
		}
		product := wide(1)
		for _, row := range p.rows {
			product = times(product, plus(wide(shifts[j]), y(row[j])))
		}
		total, log = plus(total, wide(w)), plus(log, times(wide(w), wideLog(product)))
		shift = plus(shift, times(wide(w), wide(shifts[j])))
	}
	if claim.Sign() == 0 {
		return true
	}
	exponent := minus(over(log, times(total, wide(float64(len(p.rows))))), epsilon)
	return wideLog(plus(claim, over(shift, total))).Cmp(exponent) <= 0
}

func TestNoEndLiesInsideWhatItsCertificateProves(t *testing.T) {
	mirror := func(x float64) *big.Float { return minus(wide(1), wide(x)) }
	vec.EachPath(func(path string) {
		forProblems(t, 150, func(p problem) error {
			r := p.bound(coinbet.CoinBetting)
			epsilon := exactEpsilon(r)
			if !p.proves(wide(r.Lower), r.LowerCertificate.T, wide, epsilon) ||
				!p.proves(mirror(r.Upper), r.UpperCertificate.T, mirror, epsilon) {
				return fmt.Errorf("%s: [%v, %v] is too narrow", path, r.Lower, r.Upper)
			}
			if r.Lower > 1e-6 && p.proves(wide(r.Lower+2e-9), r.LowerCertificate.T, wide, epsilon) {
				return fmt.Errorf("%s: the lower end %v is needlessly low", path, r.Lower)
			}
			return nil
		})
	})
}

func TestKLInversesErrOutward(t *testing.T) {
	term := func(a, b *big.Float) *big.Float {
		if a.Sign() == 0 {
			return a
		}
		return times(a, wideLog(over(a, b)))
	}
	forProblems(t, 300, func(p problem) error {
		mean, epsilon := p.rows[0][0], math.Exp(3-30*p.rng.Float64())
		for _, q := range []float64{bernoulli.Lower(mean, epsilon), bernoulli.Upper(mean, epsilon)} {
			if q == 0 || q == 1 {
				continue
			}
			kl := plus(term(wide(mean), wide(q)), term(minus(wide(1), wide(mean)), minus(wide(1), wide(q))))
			if kl.Cmp(wide(epsilon)) < 0 {
				return fmt.Errorf("kl(%v, %v) = %v is below %v", mean, q, kl, epsilon)
			}
		}
		return nil
	})
}
