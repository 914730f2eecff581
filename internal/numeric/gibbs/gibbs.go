// Package gibbs finds the posterior with the best end, for any bound of the form
//
//	Σ w_j γ_j(η) − (η/n)(KL(w‖prior) + c),    for every η > 0,
//
// in which each γ_j is concave and 0 at η = 0. At one η the best weights are w_j ∝ prior_j · exp(n γ_j/η).
// They give
//
//	V(η) = (η/n)(ln Σ prior_j exp(n γ_j/η) − c).
//
// V need not be concave, so the search over η is by branch and bound. No end rests on it: the weights go
// through the method's own solver.
//
// The last bits of γ differ between processors, but the weights enter a run's id. So η is taken from as coarse a grid
// as the tolerance allows, and the weights are rounded. Then they differ only if a rounding falls on a near tie.
package gibbs

import (
	"cmp"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A Problem is one table with a prior.
type Problem struct {
	// Gammas returns γ_j(η) for each column.
	Gammas func(eta float64) ([]float64, error)
	// Prior has some mass, but need not sum to 1.
	Prior       []float64
	N, Constant float64
	// MaxEta is an η from which V only falls.
	MaxEta float64
}

const (
	// tolerance is what each of three steps may cost the end: the search, the coarser η, and the rounded weights.
	tolerance = 2e-10
	// V(η) is at most η, so nothing below η = 2^firstOctave matters.
	firstOctave = -34
	// The scan's points are two octaves apart. Each level of the search halves that.
	scanStep  = 2
	maxLevels = 24
	// maxSamples ends a search on a V that is flat over a wide range, where any η there will do.
	maxSamples = 500
)

// A sample is the problem at η = 2^octave.
type sample struct {
	octave, eta float64
	gammas      []float64
	value       float64 // V(η)
	level       int     // of the search that took it
	settled     bool    // no η from here to the next sample can gain more than the tolerance
}

// Weights returns the best posterior's weights. They sum to 1.
func (p Problem) Weights() ([]float64, error) {
	samples, err := p.search()
	if err != nil {
		return nil, err
	}
	best := highest(samples)
	if best.value <= tolerance { // no posterior proves anything
		return p.rounded(make([]float64, len(p.Prior)), 1), nil
	}
	// Of the samples nearby, take the coarsest whose weights are nearly as good at the best η.
	slices.SortStableFunc(samples, func(a, b *sample) int { return cmp.Compare(a.level, b.level) })
	chosen := samples[slices.IndexFunc(samples, func(s *sample) bool {
		return s == best || math.Abs(s.octave-best.octave) < 1.3 && best.eta/p.N*p.divergence(s, best) <= tolerance
	})]
	return p.rounded(chosen.gammas, chosen.eta), nil
}

func highest(samples []*sample) *sample {
	return slices.MaxFunc(samples, func(a, b *sample) int { return cmp.Compare(a.value, b.value) })
}

// search returns samples by rising η, the best of which is within the tolerance of the largest V.
func (p Problem) search() (samples []*sample, err error) {
	take := func(octave float64, level int) *sample {
		s := &sample{octave: octave, eta: math.Exp2(octave), level: level}
		if err == nil {
			s.gammas, err = p.Gammas(s.eta)
		}
		if err == nil {
			s.value = p.value(s.gammas, s.eta)
		}
		return s
	}
	for octave := float64(firstOctave); octave < math.Log2(p.MaxEta)+scanStep; octave += scanStep {
		samples = append(samples, take(octave, 0))
	}
	for level := 1; level <= maxLevels && len(samples) < maxSamples && err == nil; level++ {
		enough := max(0, highest(samples).value) + tolerance
		finer := samples[:1:1]
		for i, next := range samples[1:] {
			s := samples[i]
			if s.settled = s.settled || p.ceiling(samples, i) <= enough; !s.settled {
				finer = append(finer, take((s.octave+next.octave)/2, level))
			}
			finer = append(finer, next)
		}
		if len(finer) == len(samples) {
			break
		}
		samples = finer
	}
	return samples, err
}

// ceiling bounds V between the samples i and i + 1. A concave γ lies below the line through two samples, outside of
// them. With such lines for γ, V is convex in η, so it lies below its chord. There is one chord from each side.
func (p Problem) ceiling(samples []*sample, i int) float64 {
	left, right := samples[i], samples[i+1]
	before := &sample{gammas: make([]float64, len(p.Prior))}
	if i > 0 {
		before = samples[i-1]
	}
	atRight := max(right.value, p.extended(before, left, right.eta))
	if i+2 == len(samples) {
		return max(left.value, atRight)
	}
	atLeft := max(left.value, p.extended(samples[i+2], right, left.eta))
	crossing := 0.0 // of the chords, as a share of the way from left to right
	if above := atLeft - left.value; above > 0 {
		crossing = above / (above + atRight - right.value)
	}
	return max(left.value, right.value, left.value+crossing*(atRight-left.value))
}

// extended returns V at eta if each γ went on along the line from far through near.
func (p Problem) extended(far, near *sample, eta float64) float64 {
	gammas, further := make([]float64, len(p.Prior)), (eta-near.eta)/(near.eta-far.eta)
	for j, gamma := range near.gammas {
		gammas[j] = gamma + further*(gamma-far.gammas[j])
	}
	return p.value(gammas, eta)
}

// top returns the largest γ of a column that the prior allows.
func (p Problem) top(gammas []float64) float64 {
	top := math.Inf(-1)
	for j, mass := range p.Prior {
		if mass > 0 {
			top = max(top, gammas[j])
		}
	}
	return top
}

// partition returns the largest γ, and ln Σ prior · exp(n(γ − top)/η).
func (p Problem) partition(gammas []float64, eta float64) (top, log float64) {
	top, total := p.top(gammas), 0.0
	for j, mass := range p.Prior {
		if mass > 0 {
			total += mass * math.Exp((gammas[j]-top)*p.N/eta)
		}
	}
	return top, exact.Log(total)
}

func (p Problem) value(gammas []float64, eta float64) float64 {
	top, log := p.partition(gammas, eta)
	return top + eta/p.N*(log-p.Constant)
}

// divergence returns the KL of a's weights from b's. At b's η, a's weights lose η/n times that.
func (p Problem) divergence(a, b *sample) (kl float64) {
	topA, logA := p.partition(a.gammas, a.eta)
	topB, logB := p.partition(b.gammas, b.eta)
	for j, mass := range p.Prior {
		if mass > 0 {
			tiltA, tiltB := (a.gammas[j]-topA)*p.N/a.eta-logA, (b.gammas[j]-topB)*p.N/b.eta-logB
			kl += math.Exp(tiltA+exact.Log(mass)) * (tiltA - tiltB)
		}
	}
	return kl
}

// rounded returns the weights at η, with each factor exp(nγ/η) rounded to a few bits. Relative errors of Δ lose
// (η/n)Δ²/2. What follows the rounding is plain arithmetic, which every processor does alike.
func (p Problem) rounded(gammas []float64, eta float64) []float64 {
	_, scale := math.Frexp(2 * eta / p.N / tolerance)
	bits := max(12, (scale+1)/2)
	top, weights := p.top(gammas), make([]float64, len(p.Prior))
	for j, mass := range p.Prior {
		if mass > 0 {
			fraction, exponent := math.Frexp(math.Exp((gammas[j] - top) * p.N / eta))
			weights[j] = mass * math.Ldexp(math.Round(math.Ldexp(fraction, bits)), exponent-bits)
		}
	}
	total := exact.Total(weights)
	for j := range weights {
		weights[j] /= total
	}
	return weights
}
