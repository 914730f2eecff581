package audit_test

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// format1 stands for the archives that were shipped with papers. If a change fails on it, mend the change, not the file.
const (
	format1     = "testdata/format1.db"
	format1Runs = 60
)

var newFixture = flag.String("fixture", "", "store every kind of run in this archive, as the fixture of a new format")

// notKept supplies the losses of which a fixture has only the hash.
func notKept() audit.Options {
	return audit.Options{Tables: []*coinbet.Losses{scaledTable(1)}, Models: []mc.Model{storetest.Model()}}
}

func TestMain(m *testing.M) {
	if flag.Parse(); *newFixture == "" {
		os.Exit(m.Run())
	}
	db, posterior := must(store.Open(*newFixture)), coinbet.WithPrior(nil, coinbet.Uniform(8))
	must(db.SaveRuns(storetest.Kinds()...))
	sweepScenarios(db, 1)
	for _, scenario := range []sweep.Scenario{sweep.Shuffled("shuffled", scaledTable(0), posterior),
		sweep.Resampled("resampled", scaledTable(0), posterior)} {
		must(sweep.Run(db, sweep.Spec{Scenario: scenario, N: []int{20}}))
	}
	byHash := must(coinbet.Bound(scaledTable(1), coinbet.Request{Delta: 0.05, Posterior: posterior}))
	ofModel := must(storetest.Model().Bound(mc.Dual, coinbet.Request{Delta: 0.05, Seed: 4}))
	ofModel.Losses, ofModel.Fingerprint = nil, ofModel.Losses.Hash()
	must(db.SaveRuns(store.Run{Experiment: "by hash", Result: byHash, HashOnly: true},
		store.Run{Experiment: "model", Result: ofModel}))
	storetest.Do(db.Compact())
	storetest.Do(db.Close())
}

// copyOfFormat1 opens a copy of the fixture to write.
func copyOfFormat1(t *testing.T) *store.Store {
	path := filepath.Join(t.TempDir(), "results.db")
	storetest.Do(os.WriteFile(path, must(os.ReadFile(format1)), 0o644))
	db := must(store.Open(path))
	t.Cleanup(func() { storetest.Do(db.Close()) })
	return db
}

func TestFormat1IsCheckedAsItStands(t *testing.T) {
	db := must(store.OpenReadOnly(format1))
	defer func() { storetest.Do(db.Close()) }()
	wantCounts(t, db, audit.Options{}, format1Runs-2, 0, 2)
	wantCounts(t, db, notKept(), format1Runs, 0, 0)
}

func TestFormat1KeepsItsIDs(t *testing.T) {
	db := copyOfFormat1(t)
	upgraded := must(os.ReadFile(db.Path()))
	for _, id := range must(db.IDs(store.Filter{})) {
		if r := must(db.Get(id)); must(db.SaveRuns(r))[0] != id {
			t.Errorf("%s of %s would now have another id", r.Method, r.Experiment)
		}
	}
	if !slices.Equal(must(os.ReadFile(db.Path())), upgraded) {
		t.Error("saving its own runs again changed the archive")
	}
}

func TestFormat1MergesIntoANewArchive(t *testing.T) {
	old := copyOfFormat1(t)
	db, _ := storetest.New(t)
	must(db.Merge(format1))
	wantCounts(t, db, notKept(), format1Runs, 0, 0)
	for _, query := range []string{
		"SELECT replace(sql, char(13), '') FROM sqlite_schema ORDER BY name", // a released migration is never edited
		"SELECT id, checksum, lower, upper, tag FROM runs LEFT JOIN tags USING (run) ORDER BY id, tag",
	} {
		if !reflect.DeepEqual(must(db.Query(query)), must(old.Query(query))) {
			t.Errorf("the archives differ in %s", query)
		}
	}
}
