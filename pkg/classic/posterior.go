package classic

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/coinbet/coinbet/internal/numeric/binomial"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Posterior is the belief about π after a game. Bayes makes one.
//
// With θ = π/4, the variable t = ln(θ/(1−θ)) has a density proportional to θ^a (1−θ)^b, which
// is smooth and log-concave for any game. Gauss–Legendre panels in t, laid outward from the
// mode, integrate it.
type Posterior struct {
	game  Game
	prior Prior
	a, b  float64
	mode  float64   // of t
	edges []float64 // of the panels, as offsets from the mode
	mass  []float64 // of each panel
	total float64
}

// The panels end where the density has fallen by e^−depth, so they resolve tails down to leastTail.
const (
	depth     = 100
	leastTail = 1e-30
)

var nodes, nodeWeights = func() (x, w []float64) {
	x, w = make([]float64, 12), make([]float64, 12)
	quad.Legendre{}.FixedLocations(x, w, 0, 1)
	return x, w
}()

func logit(theta float64) float64 { return math.Log(theta) - math.Log1p(-theta) }
func logistic(t float64) float64  { return 1 / (1 + math.Exp(-t)) }

// Bayes returns the posterior of π, by quadrature.
func Bayes(game Game, prior Prior) (Posterior, error) {
	if err := checkHits(game.Hits, game.Throws); err != nil {
		return Posterior{}, err
	}
	if err := prior.check(); err != nil {
		return Posterior{}, err
	}
	p := Posterior{game: game, prior: prior, a: float64(game.Hits) + prior.Power, b: float64(game.Throws-game.Hits) + 1}
	low, high := logit(prior.Low/4), logit(prior.High/4)
	p.mode = min(high, max(low, math.Log(p.a/p.b)))
	left := p.march(low - p.mode)
	slices.Reverse(left)
	p.edges = slices.Concat(left, []float64{0}, p.march(high-p.mode))
	for i, from := range p.edges[:len(p.edges)-1] {
		p.mass = append(p.mass, integrate(p.height, from, p.edges[i+1]))
		p.total += p.mass[i]
	}
	return p, nil
}

// march returns panel edges from the mode toward limit. Each panel is short against the
// density's slope and curvature, and against its distance from the poles at t = ±iπ.
func (p Posterior) march(limit float64) (edges []float64) {
	for d := 0.0; d != limit && p.logHeight(d) > -depth; edges = append(edges, d) {
		t := p.mode + d
		theta, rest := logistic(t), logistic(-t)
		step := min(4/math.Abs(p.a*rest-p.b*theta), 1/math.Sqrt((p.a+p.b)*theta*rest), max(1, math.Abs(t)/8))
		d = math.Copysign(min(math.Abs(d)+step, math.Abs(limit)), limit)
	}
	return edges
}

// logHeight returns the log-density of t at offset d from the mode, less that at the mode.
func (p Posterior) logHeight(d float64) float64 {
	a, mode := p.a, p.mode
	if mode > 0 { // mirrored, so that nothing cancels where θ is near 1
		a, mode, d = p.b, -mode, -d
	}
	return a*d - (p.a+p.b)*math.Log1p(logistic(mode)*math.Expm1(d))
}

func (p Posterior) height(d float64) float64 { return math.Exp(p.logHeight(d)) }

func integrate(f func(float64) float64, from, to float64) (sum float64) {
	for i, x := range nodes {
		sum += nodeWeights[i] * f(from+x*(to-from))
	}
	return sum * math.Abs(to-from)
}

// Density returns the posterior's density at pi, which is 0 outside the prior's open range.
func (p Posterior) Density(pi float64) float64 {
	if pi <= p.prior.Low || pi >= p.prior.High {
		return 0
	}
	theta := pi / 4
	return p.height(logit(theta)-p.mode) / p.total / (pi * (1 - theta))
}

// CDF returns the posterior's probability that π is at most pi.
func (p Posterior) CDF(pi float64) float64 {
	d, below := logit(min(1, max(0, pi/4)))-p.mode, 0.0
	for i, mass := range p.mass {
		if d >= p.edges[i+1] {
			below += mass
		} else if !(d <= p.edges[i]) {
			below += integrate(p.height, p.edges[i], d)
		}
	}
	return below / p.total
}

// Mean returns the posterior's mean of π.
func (p Posterior) Mean() float64 {
	sum := 0.0
	for i := range p.mass {
		sum += integrate(func(d float64) float64 { return logistic(p.mode+d) * p.height(d) }, p.edges[i], p.edges[i+1])
	}
	return 4 * sum / p.total
}

// Evidence returns the prior's probability of the game's outcome, which is the rejection sampler's acceptance rate.
func (p Posterior) Evidence() float64 {
	k, n := float64(p.game.Hits), float64(p.game.Throws)
	theta, rest := logistic(p.mode), logistic(-p.mode)
	var logLikelihood float64
	switch k {
	case 0:
		logLikelihood = n * math.Log1p(-theta)
	case n:
		logLikelihood = n * math.Log1p(-rest)
	default:
		logLikelihood = binomial.LogMass(k, n, theta, rest)
	}
	low, high := p.prior.span()
	return math.Exp(logLikelihood) * p.prior.Power * math.Pow(theta, p.prior.Power) * rest / (high - low) * p.total
}

// Interval returns the credible interval for π that leaves δ/2 of the posterior's mass on each side.
func (p Posterior) Interval(delta float64) (Interval, error) {
	l, err := bothEnds(delta)
	if err == nil {
		err = p.prior.check()
	}
	if err != nil {
		return Interval{}, err
	}
	return p.credible(l).Pi(), nil
}

// credible returns the interval for θ.
func (p Posterior) credible(l level) Interval {
	lower, upper := p.prior.Low/4, p.prior.High/4
	if tail := l.tail(); tail >= leastTail {
		edges, mass := slices.Clone(p.edges), slices.Clone(p.mass)
		slices.Reverse(edges)
		slices.Reverse(mass)
		lower, upper = max(lower, p.cut(p.edges, p.mass, tail)), min(upper, p.cut(edges, mass, tail))
	}
	if l.side == coinbet.Both && lower > upper { // the two medians of δ = 1, apart by rounding
		lower, upper = upper, lower
	}
	return l.interval(lower, upper, coinbet.Bayesian)
}

// cut returns the θ that has the share tail of the mass between it and edges[0].
func (p Posterior) cut(edges, mass []float64, tail float64) float64 {
	wanted, i := tail*p.total, 0
	for ; i < len(mass)-1 && wanted > mass[i]; i++ {
		wanted -= mass[i]
	}
	outer, inner := edges[i], edges[i+1]
	for range 52 {
		if middle := (outer + inner) / 2; integrate(p.height, edges[i], middle) <= wanted {
			outer = middle
		} else {
			inner = middle
		}
	}
	return logistic(p.mode + outer)
}

// String gives the game, the prior and the posterior's mean.
func (p Posterior) String() string {
	return fmt.Sprintf("the posterior of π after %d hits in %d throws (prior: %s) has mean %.6g",
		p.game.Hits, p.game.Throws, p.prior, p.Mean())
}
