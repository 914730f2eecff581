package classic

import (
	"context"
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/pinned"
)

// A Prior is a belief about π before the game: π^Power is uniform, for π from Low to High.
type Prior struct {
	Name             string
	Power, Low, High float64
}

// The lecture's four priors. None of them is neutral.
var (
	UniformPi        = Prior{Name: "uniform in π", Power: 1, High: 4}
	UniformPiSquared = Prior{Name: "uniform in π²", Power: 2, High: 4}
	UniformRootPi    = Prior{Name: "uniform in √π", Power: 0.5, High: 4}
	Archimedes       = Prior{Name: "Archimedes", Power: 1, Low: 3 + 10.0/71, High: 3 + 1.0/7}
)

// Priors returns the lecture's four priors.
func Priors() []Prior { return []Prior{UniformPi, UniformPiSquared, UniformRootPi, Archimedes} }

// String returns the prior's name.
func (p Prior) String() string { return p.Name }

func (p Prior) check() error {
	low, high := p.span()
	if !(p.Power >= 0.1 && p.Power <= 100 && p.Low >= 0 && p.Low < p.High && p.High <= 4 && low < high) {
		return fmt.Errorf("a prior needs a Power from 0.1 to 100 and 0 ≤ Low < High ≤ 4, as classic.UniformPi has; "+
			"this one has %v, %v and %v", p.Power, p.Low, p.High)
	}
	return nil
}

// span returns the ends between which (π/4)^Power is uniform.
func (p Prior) span() (low, high float64) {
	return math.Pow(p.Low/4, p.Power), math.Pow(p.High/4, p.Power)
}

// keptSamples holds the values of π that the rejection sampler accepted, and how many it tried.
// Their ratio estimates Posterior.Evidence.
type keptSamples struct {
	Pi    []float64
	Tried int
}

// String gives the counts.
func (s keptSamples) String() string {
	return fmt.Sprintf("%d samples of π from %d tries", len(s.Pi), s.Tried)
}

// maxRejectionThrows is about a minute's work.
const maxRejectionThrows = 1e10

// RejectionSample draws count values of π from the posterior, by the lecture's procedure: draw
// a test value from the prior, play the game with it, and keep it if that gives the same hits.
// It refuses a job that would take more than 1e10 throws.
func RejectionSample(game Game, prior Prior, count int, seed uint64) (keptSamples, error) {
	posterior, err := Bayes(game, prior)
	if err == nil {
		err = checkListed(count, "samples")
	}
	if err != nil {
		return keptSamples{}, err
	}
	if float64(count)*float64(game.Throws) > maxRejectionThrows*posterior.Evidence() {
		return keptSamples{}, fmt.Errorf("a try gives %d hits in %d throws with probability %.3g, "+
			"so %d samples would take too long: "+
			"ask for fewer, or use classic.Bayes", game.Hits, game.Throws, posterior.Evidence(), count)
	}
	ctx, release := host.Attach(context.Background())
	defer release()
	var samples keptSamples
	low, high := prior.span()
	stream := pinned.New(seed)
	for len(samples.Pi) < count {
		if err := ctx.Err(); err != nil {
			return keptSamples{}, err
		}
		chance, hits := math.Pow(low+(high-low)*stream.Uniform(), 1/prior.Power), 0
		for range game.Throws {
			if stream.Uniform() < chance {
				hits++
			}
		}
		if samples.Tried++; hits == game.Hits {
			samples.Pi = append(samples.Pi, 4*chance)
		}
	}
	return samples, nil
}
