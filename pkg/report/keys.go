package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// A key is a property by which runs are told apart: a built-in one, or the name of a user's parameter.
type key string

const (
	keyExperiment      key = "experiment"
	keyScenario        key = "scenario"
	keyParameters      key = "parameters"
	keyScenarioVersion key = "scenario_version"
	keyTarget          key = "target"
	keyRange           key = "range"
	keyDelta           key = "delta"
	keySide            key = "side"
	keyMethod          key = "method"
	keyGuarantee       key = "guarantee"
	keyRunning         key = "running"
	keyN               key = "n"
	keyInputKind       key = "input_kind"
	keySettings        key = "settings"
	keyM               key = "m"
	keyTuning          key = "tuning"
	keyVersion         key = "version"
	keyKL              key = "kl"
	keyInput           key = "input"
	keyPosterior       key = "posterior"
	keyRepetition      key = "repetition"
	keySeed            key = "seed"
)

// The built-in keys, in order: where several would tell two runs apart, the earlier is shown.
// The user's parameters stand between these two lists.
var (
	studyKeys = []key{keyExperiment, keyScenario, keyParameters, keyScenarioVersion}
	claimKeys = []key{
		keyTarget, keyRange, keyDelta, keySide, keyMethod, keyGuarantee, keyRunning, keyN, keyInputKind, keySettings,
		keyM, keyTuning, keyVersion, keyKL, keyInput, keyPosterior, keyRepetition, keySeed,
	}
	builtInKeys = slices.Concat(studyKeys, claimKeys)
)

// withParams returns the built-in keys and the given parameters, in order.
func withParams(params []key) []key {
	if len(params) == 0 {
		return builtInKeys
	}
	return slices.Concat(studyKeys, slices.Sorted(slices.Values(params)), claimKeys)
}

// A policy says when a key that nobody asked for is shown all the same.
type policy int

const (
	whenItVaries   policy = iota
	whenItCollides        // two runs of one cell would differ in it
	never                 // it tells repetitions apart
)

// The traits of a key say how it is shown. A parameter has the zero value.
type traits struct {
	heading string
	// pattern puts a level into words that need no heading.
	pattern string
	policy  policy
	numeric bool
	// ofMethod says that the key belongs with the method: it joins the method's side of a table.
	ofMethod bool
}

var keyTraits = map[key]traits{
	keyExperiment:      {pattern: "%s"},
	keyScenario:        {pattern: "%s"},
	keyParameters:      {pattern: "%s"},
	keyScenarioVersion: {pattern: "%s", heading: "scenario version"},
	keyTarget:          {pattern: "%s"},
	keyRange:           {pattern: "losses in %s"},
	keyDelta:           {pattern: "δ = %s", heading: "δ", numeric: true},
	keySide:            {pattern: "side %s"},
	keyMethod:          {pattern: "%s", ofMethod: true},
	keyGuarantee:       {pattern: "%s", ofMethod: true, policy: whenItCollides},
	keyRunning:         {pattern: "%s", ofMethod: true},
	keyN:               {pattern: "n = %s", numeric: true},
	keyInputKind:       {pattern: "from %s", heading: "kind of input", ofMethod: true, policy: whenItCollides},
	keySettings:        {pattern: "%s", ofMethod: true, policy: whenItCollides},
	keyM:               {pattern: "m = %s", numeric: true, policy: whenItCollides},
	keyTuning:          {pattern: "%s", ofMethod: true, policy: whenItCollides},
	keyVersion:         {pattern: "version %s", numeric: true, ofMethod: true, policy: whenItCollides},
	keyKL:              {pattern: "KL = %s", heading: "KL", numeric: true, policy: whenItCollides},
	keyInput:           {pattern: "input %s", policy: whenItCollides},
	keyPosterior:       {pattern: "posterior %s", policy: whenItCollides},
	keyRepetition:      {pattern: "repetition %s", numeric: true, policy: never},
	keySeed:            {pattern: "seed %s", policy: never},
}

// Keys returns the built-in names by which runs can be laid out or pooled. The name of any parameter serves too.
func Keys() []string { return keyNames(builtInKeys) }

func keyNames(of []key) []string {
	names := make([]string, len(of))
	for i, k := range of {
		names[i] = string(k)
	}
	return names
}

// parseKey takes a name that is not built in for a parameter's.
func parseKey(name string) key {
	name = strings.TrimSpace(name)
	if k := key(strings.ToLower(name)); !k.isParam() {
		return k
	}
	if name == "δ" {
		return keyDelta
	}
	return key(name)
}

func parseKeys(names []string) []key {
	parsed := make([]key, len(names))
	for i, name := range names {
		parsed[i] = parseKey(name)
	}
	return parsed
}

// paramKey returns the key of a run's parameter. The parameters seed and repetition take the place of those keys.
// Any other whose name is built in is called param.NAME.
func paramKey(name string) key {
	if k := key(name); k == keySeed || k == keyRepetition || parseKey(name) == k && k.isParam() {
		return k
	}
	return key("param." + name)
}

func (k key) isParam() bool {
	_, builtIn := keyTraits[k]
	return !builtIn
}

func (k key) ofMethod() bool { return keyTraits[k].ofMethod }

func (k key) heading() string { return cmp.Or(keyTraits[k].heading, string(k)) }

func (k key) align() sheet.Align {
	if keyTraits[k].numeric {
		return sheet.Right
	}
	return sheet.Left
}

// without returns the keys that do not meet the condition.
func without(of []key, condition func(key) bool) []key {
	return slices.DeleteFunc(slices.Clone(of), condition)
}
