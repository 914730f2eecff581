package audit_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/migrations"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// The fixtures stand for the archives that were shipped with papers. If a change fails on one, mend the change,
// not the file. format1.csv and format2.csv are what the programs of the commits db4287d and 1423aad printed for
// export --raw --format csv.
func fixture(format int) string { return fmt.Sprintf("testdata/format%d.db", format) }

var newFixture = flag.String("fixture", "", "store every kind of run in this archive, as the fixture of a new format")

// notKept supplies what the fixtures' runs need beyond their archive.
func notKept() audit.Options {
	return audit.Options{
		Tables: []*coinbet.Losses{scaledTable(1)}, Models: []mc.Model{storetest.Model()},
		Methods: []coinbet.Method{stratified, exceedance}, Questions: []coinbet.Question{firstWithin},
	}
}

func TestMain(m *testing.M) {
	if flag.Parse(); *newFixture == "" {
		os.Exit(m.Run())
	}
	storetest.Do(os.RemoveAll(*newFixture))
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
	must(db.SaveRuns(storetest.Record(), stratifiedRun(), exceedanceRun(0.5), choiceRun(0.3), choiceRun(0.01)))
	sumOf(db, storetest.Run(), storetest.Summary())
	families := storetest.Families()
	member := coinbet.Term{ID: must(db.SaveRuns(families...))[0], Member: 2, Factor: -1, Result: families[0].Result}
	must(db.Save("sum of a member", must(coinbet.Combine("", member))))
	saveAnswers(db)
	coin := must(coinbet.FromColumns(slices.Repeat([]float64{0, 0, 1}, 100_000))) // it is stored in several blocks
	must(db.Save("large", must(coinbet.Maurer.Bound(coin, coinbet.Request{Delta: 0.05}))))
	storetest.Do(db.Compact())
	storetest.Do(db.Close())
}

// copyOf opens a copy of an archive to write.
func copyOf(t *testing.T, source string) *store.Store {
	path := filepath.Join(t.TempDir(), "results.db")
	storetest.Do(os.WriteFile(path, must(os.ReadFile(source)), 0o644))
	db := must(store.Open(path))
	t.Cleanup(func() { storetest.Do(db.Close()) })
	return db
}

// figuresIn returns each run's figures in a raw CSV export.
func figuresIn(text string) map[string][]string {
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

func rawExport(db *store.Store, f store.Filter) string {
	var raw strings.Builder
	storetest.Do(report.FromStore(db, f).WriteRaw(&raw, "csv", report.TableOptions{}))
	return raw.String()
}

func TestEveryFormatGivesTheSameFiguresAsItStandsUpgradedAndMerged(t *testing.T) {
	newest := len(migrations.Steps())
	for format := 1; format <= newest; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			old, upgraded := must(store.OpenReadOnly(fixture(format))), copyOf(t, fixture(format))
			defer func() { storetest.Do(old.Close()) }()
			ids := must(old.IDs(store.Filter{}))
			for _, id := range ids {
				if r := must(old.Get(id)); must(upgraded.SaveRuns(r))[0] != id {
					t.Errorf("%s of %s would now have another id", r.Method, r.Experiment)
				}
			}
			merged, _ := storetest.New(t)
			must(merged.Merge(fixture(format)))
			if got := storetest.Format(t, fixture(format)); got != format || storetest.Format(t, upgraded.Path()) != newest {
				t.Errorf("the fixture has format %d, and its copy %d", got, storetest.Format(t, upgraded.Path()))
			}

			want := figuresIn(rawExport(old, store.Filter{}))
			if format < newest {
				want = figuresIn(string(must(os.ReadFile(fmt.Sprintf("testdata/format%d.csv", format)))))
			}
			records := must(old.Count(store.Filter{Experiment: "recorded"}))
			for _, db := range []*store.Store{old, upgraded, merged} {
				wantCounts(t, db, notKept(), len(ids)-records, 0, 0)
				if got := figuresIn(rawExport(db, store.Filter{})); len(got) < 60 || !reflect.DeepEqual(got, want) {
					t.Errorf("%s exports\n%v\nwant\n%v", db, got, want)
				}
				for _, query := range []string{
					"SELECT replace(sql, char(13), '') FROM sqlite_schema ORDER BY name", // a released migration is never edited
					"SELECT id, checksum, lower, upper, tag FROM runs LEFT JOIN tags USING (run) ORDER BY id, tag",
				} {
					if !reflect.DeepEqual(must(db.Query(query)), must(merged.Query(query))) {
						t.Errorf("%s differs from a new archive in %s", db, query)
					}
				}
			}
		})
	}
}
