package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// A key is a property by which runs are told apart. Where several would do, the earlier is used.
type key int

const (
	keyExperiment key = iota
	keyScenario
	keyParameters
	keyRange
	keyDelta
	keySide
	keyMethod
	keyRunning
	keyN
	keyM
	keyTuning
	keyVersion
	keyKL
	keyInput
	keyPosterior
	keyRepetition
	keySeed
	keyCount
)

// A policy says when a key that nobody asked for is shown all the same.
type policy int

const (
	whenItVaries   policy = iota
	whenItCollides        // two runs of one cell would differ in it
	never                 // it tells repetitions apart
)

// A level is one run's value of a key.
type level struct {
	text   string
	number float64
}

// levels holds a level for each key.
type levels [keyCount]level

var keys = [keyCount]struct {
	name, heading string
	// pattern puts a level into words that need no heading.
	pattern string
	policy  policy
	numeric bool
	// ofMethod says that the key goes with the method; ofData, that it may change between a scenario's repetitions.
	ofMethod, ofData bool
}{
	keyExperiment: {name: "experiment", pattern: "%s"},
	keyScenario:   {name: "scenario", pattern: "%s"},
	keyParameters: {name: "parameters", pattern: "%s"},
	keyRange:      {name: "range", pattern: "losses in %s"},
	keyDelta:      {name: "delta", heading: "δ", pattern: "δ = %s", numeric: true},
	keySide:       {name: "side", pattern: "side %s"},
	keyMethod:     {name: "method", pattern: "%s", ofMethod: true},
	keyRunning:    {name: "running", pattern: "%s", ofMethod: true},
	keyN:          {name: "n", pattern: "n = %s", numeric: true},
	keyM:          {name: "m", pattern: "m = %s", numeric: true, policy: whenItCollides},
	keyTuning:     {name: "tuning", pattern: "%s", ofMethod: true, policy: whenItCollides},
	keyVersion:    {name: "version", pattern: "version %s", numeric: true, ofMethod: true, policy: whenItCollides},
	keyKL:         {name: "kl", heading: "KL", pattern: "KL = %s", numeric: true, ofData: true, policy: whenItCollides},
	keyInput:      {name: "input", pattern: "input %s", ofData: true, policy: whenItCollides},
	keyPosterior:  {name: "posterior", pattern: "posterior %s", ofData: true, policy: whenItCollides},
	keyRepetition: {name: "repetition", pattern: "repetition %s", numeric: true, policy: never},
	keySeed:       {name: "seed", pattern: "seed %s", policy: never},
}

func levelsOf(r *run) levels {
	l := levels{
		keyExperiment: {text: r.Experiment}, keyScenario: {text: r.scenario.Name}, keyParameters: {text: r.scenario.Parameters},
		keyDelta: {number: r.RequestedDelta}, keySide: {text: string(r.Side)}, keyMethod: {text: r.Method},
		keyN: {number: float64(r.N)}, keyM: {number: float64(r.M)}, keyTuning: {text: tuningText(r.Tuning)},
		keyVersion: {number: float64(r.MethodVersion)}, keyKL: {number: r.KL},
		keyInput: {text: r.TableHash}, keyPosterior: {text: r.PosteriorHash},
		keyRepetition: {number: float64(r.scenario.Repetition)}, keySeed: {text: strconv.FormatUint(r.Seed, 10)},
		keyRange: {text: unitRange},
	}
	if low, high := r.Range.Ends(); low != 0 || high != 1 {
		l[keyRange].text = "[" + full(low) + ", " + full(high) + "]"
	}
	if r.Running {
		l[keyRunning].text = "running intersection"
	}
	return l
}

const unitRange = "[0, 1]"

func tuningText(t coinbet.Tuning) string {
	var parts []string
	for i, setting := range []float64{float64(t.Blocks), float64(t.Pilot), t.MonteCarloShare, float64(t.Resamples)} {
		if setting != 0 {
			parts = append(parts, []string{"blocks=", "pilot=", "monte_carlo_share=", "resamples="}[i]+short(setting))
		}
	}
	return strings.Join(parts, " ")
}

// Keys returns the names by which runs can be laid out or pooled.
func Keys() []string {
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	return names
}

func parseKeys(names []string) ([]key, error) {
	parsed := make([]key, len(names))
	for i, name := range names {
		name = strings.TrimSpace(name)
		parsed[i] = key(slices.IndexFunc(Keys(), func(known string) bool { return strings.EqualFold(known, name) }))
		if name == "δ" {
			parsed[i] = keyDelta
		}
		if parsed[i] < 0 {
			return nil, fmt.Errorf("runs have no key %q; the keys are %s", name, listed(Keys(), "and"))
		}
	}
	return parsed, nil
}

func (k key) heading() string { return cmp.Or(keys[k].heading, keys[k].name) }

func (k key) align() sheet.Align {
	if keys[k].numeric {
		return sheet.Right
	}
	return sheet.Left
}

// only returns l with all but the given keys blank.
func (l *levels) only(kept []key) (part levels) {
	for _, k := range kept {
		part[k] = l[k]
	}
	return part
}

var methodRanks = sync.OnceValue(func() map[string]int {
	ranks, all := map[string]int{}, methods.All()
	for i, m := range all {
		ranks[m.Name] = i - len(all) // an unknown method has rank 0, and comes last
	}
	return ranks
})

// compareBy orders levels by the given keys: numbers by size, methods as they are listed, and other text by its bytes.
func compareBy(order []key) func(a, b *levels) int {
	return func(a, b *levels) int {
		for _, k := range order {
			x, y := a[k], b[k]
			if k == keyMethod {
				x.number, y.number = float64(methodRanks()[x.text]), float64(methodRanks()[y.text])
			}
			if c := cmp.Or(cmp.Compare(x.number, y.number), cmp.Compare(x.text, y.text)); c != 0 {
				return c
			}
		}
		return 0
	}
}
