package store_test

import (
	"testing"

	"github.com/coinbet/coinbet/pkg/store"
)

func TestASeriesSharesAllButWhatTrainingChanges(t *testing.T) {
	scenario := store.Scenario{Version: "seed=1 losses=aa revision=2", Parameters: "rows=shuffle table=bb", Sampled: true}
	r := store.Run{Scenario: &scenario}
	if version, parameters, _ := r.Series(); version != scenario.Version || parameters != scenario.Parameters {
		t.Errorf("a sweep's repetitions share only %q and %q", version, parameters)
	}
	r.Params = map[string]string{"seed": "3"}
	if version, parameters, _ := r.Series(); version != "revision=2" || parameters != "rows=shuffle" {
		t.Errorf("marked repetitions share %q and %q", version, parameters)
	}
	if got := scenario.OfAnySeed().VersionFacts().String(); got != "losses=aa revision=2 seed=any" {
		t.Errorf("of any seed, the version is %q", got)
	}
}

func TestAnotherSeedOfAMarkedSweepIsTheSameRepetitionUnlessSeedsArePooled(t *testing.T) {
	run := func(mark, version string, seed uint64) *store.Run {
		return &store.Run{Params: map[string]string{"seed": mark}, Scenario: &store.Scenario{Version: version, Seed: seed}}
	}
	one, other := run("3", "seed=1", 11), run("3", "seed=2", 22)
	if one.Repetition() != other.Repetition() || one.Repetition() == run("4", "seed=1", 11).Repetition() {
		t.Errorf("the repetitions are %q and %q", one.Repetition(), other.Repetition())
	}
	one.Scenario, other.Scenario = one.Scenario.OfAnySeed(), other.Scenario.OfAnySeed()
	if one.Repetition() == other.Repetition() {
		t.Errorf("pooled seeds are both the repetition %q", one.Repetition())
	}
}
