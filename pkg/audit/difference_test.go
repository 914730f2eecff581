package audit_test

import (
	"path/filepath"
	"testing"

	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

func TestComparisonsAreCheckedFromTheModelsLosses(t *testing.T) {
	table, seed := must(datasets.DigitsBrier().Select(0, 1, 2)), uint64(4)
	db := must(store.Open(filepath.Join(t.TempDir(), "results.db")))
	defer func() { _ = db.Close() }()
	for _, r := range must(coinbet.Compare(table, coinbet.Request{Delta: 0.05})).Results() {
		must(db.SaveRuns(store.Run{Result: r, HashOnly: true}))
	}
	early := must(must(table.Shuffled(seed)).Head(100))
	for _, r := range must(coinbet.Compare(early, coinbet.Request{Delta: 0.05, Running: true})).Results() {
		must(db.SaveRuns(store.Run{Result: r, HashOnly: true, Shuffle: &seed}))
	}
	apart := []*coinbet.Losses{must(table.Select(2)), must(table.Select(0)), must(table.Select(1))}
	for _, tables := range [][]*coinbet.Losses{{table}, apart} {
		if _, err := audit.Verify(db, audit.Options{Tables: tables}); err != nil {
			t.Error(err)
		}
	}
	if _, err := audit.Verify(db, audit.Options{Tables: apart[:2]}); err == nil {
		t.Error("comparisons pass without one model's losses")
	}
}
