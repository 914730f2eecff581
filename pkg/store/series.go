package store

// The runs of one sweep are repetitions of each other. So are runs that the user marks with a parameter seed or
// repetition, such as five trainings of one network. A series is a set of repetitions. Their data may differ, and
// tables average them all the same.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// trainedFacts are the facts of a scenario's version and parameters that change when a model is trained again.
var trainedFacts = []string{"seed", "table", "losses", "weights", "prior", "kl", "true_mean", "picked"}

const anySeed = "seed=any"

// Marked reports whether the user has marked the run as a repetition.
func (r *Run) Marked() bool { return r.Params["seed"] != "" || r.Params["repetition"] != "" }

// Series returns what all runs of the series share of the scenario's version and parameters, and whether they share
// their posterior. That last matters for a table's sweep in format 1, where only the posterior shows an edit.
func (r *Run) Series() (version, parameters string, onePosterior bool) {
	s := r.Scenario
	switch {
	case s == nil:
		return "", "", false
	case !r.Marked():
		return s.Version, s.Parameters, s.Sampled && s.Version == ""
	case s.Sampled:
		return withoutTrainedFacts(s.Version), withoutTrainedFacts(s.Parameters), false
	}
	return withoutTrainedFacts(s.Version), s.Parameters, false
}

func withoutTrainedFacts(facts string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(facts), func(fact string) bool {
		name, _, _ := strings.Cut(fact, "=")
		return slices.Contains(trainedFacts, name)
	}), " ")
}

// Repetition names the run's place in its series. Two runs in one place that differ in their data are no repetitions:
// one is an edit of the other.
func (r *Run) Repetition() string {
	marks := r.Params["seed"] + "\n" + r.Params["repetition"]
	switch s := r.Scenario; {
	case s == nil:
		return marks
	case r.Marked() && s.Version != "" && !strings.HasPrefix(s.Version, anySeed):
		return fmt.Sprint(marks, "\n", s.Repetition) // under one mark, another seed of the sweep is an edit
	default:
		return fmt.Sprint(marks, "\n", s.Repetition, " ", s.Seed)
	}
}

// OfAnySeed returns the scenario without its sweep's seed, so that sweeps which differ only in that are one series.
func (s Scenario) OfAnySeed() *Scenario {
	if first, _, _ := strings.Cut(s.Version, " "); strings.HasPrefix(first, "seed=") {
		s.Version = anySeed + s.Version[len(first):]
	}
	return &s
}

// VersionFacts returns the facts of a version such as "seed=1 kl=0.5".
func (s Scenario) VersionFacts() coinbet.Facts {
	facts := coinbet.Facts{}
	for fact := range strings.FieldsSeq(s.Version) {
		name, value, _ := strings.Cut(fact, "=")
		facts[name] = value
	}
	return facts
}
