// Package cells groups runs into the cells of a table, or the points of a figure.
//
// A key is something that tells runs apart, such as "method" or a parameter "dataset". A level is one run's value
// of it, such as "maurer" or "spam". Take two methods on two data sets, each trained with five seeds:
//
//  1. interval.go turns each run into its intervals: itself, or else its family's members.
//  2. collect.go reads those once. It finds four profiles, of five intervals each.
//  3. group.go makes a cell of each series of repetitions, and counts each computation once.
//  4. arrange.go adds keys to those that the user asked for, here "dataset", until no two cells share a place.
//  5. grid.go sorts the cells into rows and columns.
package cells

import (
	"cmp"
	"slices"
	"strings"
)

// A Key is a built-in one, the name of a parameter, or a key of a family's members.
type Key string

// The built-in keys.
const (
	Experiment      Key = "experiment"
	Scenario        Key = "scenario"
	Parameters      Key = "parameters"
	ScenarioVersion Key = "scenario_version"
	Target          Key = "target"
	Range           Key = "range"
	Delta           Key = "delta"
	Side            Key = "side"
	Method          Key = "method"
	Guarantee       Key = "guarantee"
	Running         Key = "running"
	N               Key = "n"
	InputKind       Key = "input_kind"
	Settings        Key = "settings"
	M               Key = "m"
	Tuning          Key = "tuning"
	Version         Key = "version"
	KL              Key = "kl"
	Input           Key = "input"
	Posterior       Key = "posterior"
	Repetition      Key = "repetition"
	Seed            Key = "seed"
)

// The built-in keys, in order: where several would tell two runs apart, the earlier is shown.
// Parameters and members' keys stand between the first two lists.
var (
	StudyKeys = []Key{Experiment, Scenario, Parameters, ScenarioVersion}
	claimKeys = []Key{
		Target, Range, Delta, Side, Method, Guarantee, Running, N, InputKind, Settings, M, Tuning, Version, KL, Input,
		Posterior, Repetition, Seed,
	}
	BuiltInKeys = slices.Concat(StudyKeys, claimKeys)
)

// The traits of a key say how it is shown. A parameter has none.
type traits struct {
	heading string
	// pattern puts a level into words that need no heading.
	pattern string
	// minor says that the key is shown unasked only where two runs of one cell would differ in it.
	minor   bool
	numeric bool
	// ofMethod says that the key joins the method's side of a table.
	ofMethod bool
}

var keyTraits = map[Key]traits{
	Experiment:      {},
	Scenario:        {},
	Parameters:      {},
	ScenarioVersion: {heading: "scenario version"},
	Target:          {},
	Range:           {pattern: "losses in %s"},
	Delta:           {pattern: "δ = %s", heading: "δ", numeric: true},
	Side:            {pattern: "side %s"},
	Method:          {ofMethod: true},
	Guarantee:       {ofMethod: true, minor: true},
	Running:         {ofMethod: true},
	N:               {pattern: "n = %s", numeric: true},
	InputKind:       {pattern: "from %s", heading: "kind of input", ofMethod: true, minor: true},
	Settings:        {ofMethod: true, minor: true},
	M:               {pattern: "m = %s", numeric: true, minor: true},
	Tuning:          {ofMethod: true, minor: true},
	Version:         {pattern: "version %s", numeric: true, ofMethod: true, minor: true},
	KL:              {pattern: "KL = %s", heading: "KL", numeric: true, minor: true},
	Input:           {pattern: "input %s", minor: true},
	Posterior:       {pattern: "posterior %s", minor: true},
	Repetition:      {pattern: "repetition %s", numeric: true, minor: true},
	Seed:            {pattern: "seed %s", minor: true},
}

// ParseKeys takes a name that is not built in for a parameter's. It keeps nil and an empty list apart.
func ParseKeys(names ...string) []Key {
	if names == nil {
		return nil
	}
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i] = Key(strings.TrimSpace(name))
		if k := Key(strings.ToLower(string(keys[i]))); !k.IsParam() {
			keys[i] = k
		} else if keys[i] == "δ" {
			keys[i] = Delta
		}
	}
	return keys
}

// paramKey returns the key of a parameter. One whose name is built in is called param.NAME.
func paramKey(name string) Key {
	if k := Key(name); ParseKeys(name)[0] == k && k.IsParam() {
		return k
	}
	return Key("param." + name)
}

// IsParam reports whether the key is not built in.
func (k Key) IsParam() bool {
	_, builtIn := keyTraits[k]
	return !builtIn
}

// OfMethod reports whether the key says how an interval was computed, and not what it is for.
func (k Key) OfMethod() bool { return keyTraits[k].ofMethod }

// Numeric reports whether the key is a built-in number.
func (k Key) Numeric() bool { return keyTraits[k].numeric }

// Heading returns what stands over the key's levels.
func (k Key) Heading() string { return cmp.Or(keyTraits[k].heading, string(k)) }

// Pattern returns the format that puts a level into words that need no heading.
func (k Key) Pattern() string { return cmp.Or(keyTraits[k].pattern, "%s") }

// Without returns the keys that do not meet the condition.
func Without(keys []Key, condition func(Key) bool) []Key {
	return slices.DeleteFunc(slices.Clone(keys), condition)
}
