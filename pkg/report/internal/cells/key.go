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

// The traits of the built-in keys. A parameter has none.
var (
	// minorKeys are shown unasked only where two runs of one cell would differ in them.
	minorKeys   = []Key{Guarantee, InputKind, Settings, M, Tuning, Version, KL, Input, Posterior, Repetition, Seed}
	methodKeys  = []Key{Method, Guarantee, Running, InputKind, Settings, Tuning, Version}
	numericKeys = []Key{Delta, N, M, Version, KL, Repetition}
)

// ParseKey takes a name that is not built in for a parameter's.
func ParseKey(name string) Key {
	name = strings.TrimSpace(name)
	if k := Key(strings.ToLower(name)); !k.IsParam() {
		return k
	} else if name == "δ" {
		return Delta
	}
	return Key(name)
}

// paramKey returns the key of a parameter. One whose name is built in is called param.NAME.
func paramKey(name string) Key {
	if k := Key(name); ParseKey(name) == k && k.IsParam() {
		return k
	}
	return Key("param." + name)
}

// IsParam reports whether the key is not built in.
func (k Key) IsParam() bool { return !slices.Contains(BuiltInKeys, k) }

// OfMethod reports whether the key says how an interval was computed, and not what it is for.
func (k Key) OfMethod() bool { return slices.Contains(methodKeys, k) }

// Numeric reports whether the key is a built-in number.
func (k Key) Numeric() bool { return slices.Contains(numericKeys, k) }

// Without returns the keys that do not meet the condition.
func Without(keys []Key, condition func(Key) bool) []Key {
	return slices.DeleteFunc(slices.Clone(keys), condition)
}
