package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/store"
)

// withWarnings is of format 2. testdata/warnings.sh says what it holds.
const withWarnings = "testdata/warnings.db"

func runOf(db *store.Store, experiment string) store.Run {
	return must(db.Get(must(db.IDs(store.Filter{Experiment: experiment}))[0]))
}

func TestAPickedPairOfFormat2HoldsAtTheWholeDelta(t *testing.T) {
	old := copyOf(t, withWarnings)
	merged, _ := storetest.New(t)
	if again := must(merged.Merge(withWarnings, withWarnings)); again.Added != again.Present {
		t.Error(again)
	}
	pair := runOf(old, "picked")
	if must(old.SaveRuns(pair, runOf(old, "sum")))[0] != pair.ID {
		t.Error("saved again, the pair has another id")
	}
	pair.Experiment = "copied"
	must(merged.SaveRuns(pair))
	oneSided := runOf(merged, "one-sided")
	sum := must(coinbet.Combine("", coinbet.Term{ID: pair.ID, Factor: 1, Result: pair.Result},
		coinbet.Term{ID: oneSided.ID, Factor: 1, Result: oneSided.Result}))
	must(merged.Save("new sum", sum))

	// Each pair is stored at 0.05/45. The sum adds a run at 0.01, and one side could have been asked in 90 ways.
	for experiment, want := range map[string]string{
		"picked": "0.05", "copied": "0.05", "planned": "0.05", "one-sided": "0.1", "sum": "0.06", "new sum": "0.15",
	} {
		only := store.Filter{Experiment: experiment}
		listed, got := must(merged.List(only))[0], runOf(merged, experiment)
		exported := figuresIn(rawExport(merged, only))[got.ID][3]
		if delta := must(coinbet.Facts{"δ": want}.Number("δ")); listed.Delta != delta || got.Delta != delta ||
			got.Request.Delta != delta || exported != want {
			t.Errorf("%s is listed at %v, got at %v and exported at %s, want %s", experiment, listed.Delta, got.Delta, exported, want)
		}
		wantCounts(t, merged, audit.Options{Filter: only}, 1, 0, 0)
	}
}

func TestAPairOfFormat2IsCheckedFromItsModelsLosses(t *testing.T) {
	db, models := copyOf(t, withWarnings), must(lossfile.Read("testdata/ten_models.csv"))
	byHash := store.Filter{Experiments: []string{"by hash", "stopped by hash"}}
	wantCounts(t, db, audit.Options{Filter: byHash, Tables: []*coinbet.Losses{models}}, 2, 0, 0)
	wantCounts(t, db, audit.Options{Filter: byHash, Tables: []*coinbet.Losses{must(models.Select(2, 1))}}, 1, 0, 1)
}

func TestWarningsOfFormat2BecomeNoticesWithoutFoldersOrLabels(t *testing.T) {
	db := copyOf(t, withWarnings)
	for experiment, want := range map[string][]string{
		"leaky":       {"chosen-in-advance", "clipped", "repeated-rows", "summary-rows"},
		"not clipped": {"chosen-in-advance"},
		"picked":      {"models-fixed", "picked-pair"},
	} {
		var codes []string
		for _, n := range runOf(db, experiment).Notices {
			codes = append(codes, n.Code)
		}
		if slices.Sort(codes); !slices.Equal(codes, want) {
			t.Errorf("%s has the notices %q, want %q", experiment, codes, want)
		}
	}
	shown := rawExport(db, store.Filter{}) + must(db.List(store.Filter{})).String() + runOf(db, "leaky").String() +
		runOf(db, "not clipped").HTML()
	for _, secret := range []string{"secret-study", "patient-17", "remark"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%q is shown:\n%s", secret, shown)
		}
	}
}
