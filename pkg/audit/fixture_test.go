package audit_test

import (
	"encoding/csv"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// The fixtures stand for the archives that were shipped with papers. If a change fails on one, mend the change,
// not the file. format1.csv is what the program of commit db4287d printed for export --raw --format csv.
const (
	format1     = "testdata/format1.db"
	format1Runs = 60
	format2     = "testdata/format2.db"
)

var newFixture = flag.String("fixture", "", "store every kind of run in this archive, as the fixture of a new format")

// notKept supplies the losses of which a fixture has only the hash.
func notKept() audit.Options {
	return audit.Options{Tables: []*coinbet.Losses{scaledTable(1)}, Models: []mc.Model{storetest.Model()},
		Methods: []coinbet.Method{stratified}}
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
	must(db.SaveRuns(storetest.Record(), stratifiedRun()))
	sumOf(db, storetest.Run(), storetest.Summary())
	coin := must(coinbet.FromColumns(slices.Repeat([]float64{0, 0, 1}, 100_000))) // it is stored in several blocks
	must(db.Save("large", must(coinbet.Maurer.Bound(coin, coinbet.Request{Delta: 0.05}))))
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

// exported returns each run's figures in a raw CSV export.
func exported(text string) map[string][]string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comment = '#'
	rows, figures := must(reader.ReadAll()), map[string][]string{}
	for _, row := range rows[1:] {
		id := row[slices.Index(rows[0], "id")]
		for _, column := range []string{"method", "n", "m", "delta", "kl", "empirical", "lower", "upper"} {
			figures[id] = append(figures[id], row[slices.Index(rows[0], column)])
		}
	}
	return figures
}

func TestFormat1GivesTheSameFiguresBeforeAndAfterItsUpgrade(t *testing.T) {
	released := exported(string(must(os.ReadFile("testdata/format1.csv"))))
	before := must(store.OpenReadOnly(format1))
	defer func() { storetest.Do(before.Close()) }()
	var tables []string
	for _, db := range []*store.Store{before, copyOfFormat1(t)} {
		wantCounts(t, db, notKept(), format1Runs, 0, 0)
		var raw strings.Builder
		runs := report.FromStore(db, store.Filter{})
		storetest.Do(runs.WriteRaw(&raw, "csv", report.TableOptions{}))
		if got := exported(raw.String()); len(got) != format1Runs || !reflect.DeepEqual(got, released) {
			t.Errorf("the export is\n%s", &raw)
		}
		tables = append(tables, must(runs.Table(report.TableOptions{})).String())
	}
	if tables[0] != tables[1] {
		t.Errorf("the upgrade changed\n%s\ninto\n%s", tables[0], tables[1])
	}
}

func TestFormat2IsCheckedAndKeepsItsIDs(t *testing.T) {
	old := must(store.OpenReadOnly(format2))
	defer func() { storetest.Do(old.Close()) }()
	db, _ := storetest.New(t)
	runs := must(db.Merge(format2)).Added
	if runs <= format1Runs || must(old.Query("PRAGMA user_version")).Values[0][0] != int64(2) {
		t.Fatalf("the fixture holds %d runs, or is of another format", runs)
	}
	for _, archive := range []*store.Store{old, db} {
		wantCounts(t, archive, notKept(), runs-1, 0, 0) // one is a record
	}
	for _, id := range must(old.IDs(store.Filter{})) {
		if r := must(old.Get(id)); must(store.ID(r)) != id {
			t.Errorf("%s of %s would now have another id", r.Method, r.Experiment)
		}
	}
	const schema = "SELECT replace(sql, char(13), '') FROM sqlite_schema ORDER BY name"
	if !reflect.DeepEqual(must(old.Query(schema)), must(db.Query(schema))) {
		t.Error("the migrations no longer give the fixture's schema")
	}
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
