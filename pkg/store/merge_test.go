package store_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func TestMergeJoinsArchivesAndIsIdempotent(t *testing.T) {
	runs := append(storetest.Kinds(), storetest.Families()...)
	first, _ := storetest.New(t, runs[:30]...)
	second, _ := storetest.New(t, runs[20:]...)
	db, _ := storetest.New(t)
	leavesAlone(t, first.Path(), func() {
		if got := must(db.Merge(first.Path(), second.Path())); got.Added != len(runs) || got.Present != 10 {
			t.Error(got)
		}
	})
	for i, r := range runs {
		source := first
		if i >= 30 {
			source = second
		}
		got, want := must(db.Get(must(r.ComputeID()))), must(source.Get(must(r.ComputeID())))
		if got.Losses.Hash() != r.Losses.Hash() {
			t.Errorf("%s lost its losses", r.Experiment)
		}
		if got.Losses, want.Losses = nil, nil; spelled(got) != spelled(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	leavesAlone(t, db.Path(), func() {
		if got := must(db.Merge(second.Path(), first.Path(), db.Path())); got.Added != 0 {
			t.Error(got)
		}
	})
}

func TestMergeReportsDifferencesAboveTheTolerance(t *testing.T) {
	runs := repetitions(3)
	db, ids := storetest.New(t, runs[:2]...)
	upper := runs[0].Upper
	runs[0].Upper, runs[0].Tags = upper+0.9e-9, []string{"near"}
	runs[1].Upper, runs[1].Tags = upper-1.1e-9, []string{"far"}
	source, _ := storetest.New(t, runs...)
	got, err := db.Merge(source.Path())
	if notice.Of(err).Code != "merge-refused" || got.Added != 1 || got.Present != 1 || len(got.Refused) != 1 ||
		got.Refused[0].ID != ids[1] {
		t.Fatal(got, err)
	}
	wantError(t, err, ids[1], "the upper end")
	for i, tags := range [][]string{{"near"}, nil} {
		if kept := must(db.Get(ids[i])); kept.Upper != upper || !slices.Equal(kept.Tags, tags) {
			t.Error(kept)
		}
	}
}

func TestMergeDoesNotLaunderAnAlteredRun(t *testing.T) {
	for _, edit := range []string{"UPDATE runs SET upper = upper - 0.01", "UPDATE posteriors SET weights = NULL",
		"UPDATE inputs SET data = x'00'"} {
		source, _ := storetest.New(t, storetest.Run())
		must(storetest.Plain(t, source.Path()).Exec(edit))
		db, _ := storetest.New(t)
		leavesAlone(t, db.Path(), func() {
			_, err := db.Merge(source.Path())
			wantError(t, err, "changed after it was saved")
		})
	}
}

func TestMergeBringsLossesThatWereKeptByHash(t *testing.T) {
	r := storetest.Run()
	source, _ := storetest.New(t, r)
	r.HashOnly = true
	db, ids := storetest.New(t, r)
	if must(db.Merge(source.Path())).Present != 1 || must(db.Get(ids[0])).Losses == nil {
		t.Error("the losses are still missing")
	}
}

func TestMergeAddsNothingUnlessEverySourceOpens(t *testing.T) {
	source, _ := storetest.New(t, storetest.Run())
	db, _ := storetest.New(t)
	leavesAlone(t, db.Path(), func() {
		_, err := db.Merge(source.Path(), source.Path()+"-missing")
		wantCode(t, err, "no-archive")
	})
}

func TestDeleteRemovesWhatNoOtherRunUses(t *testing.T) {
	kept := storetest.Run()
	kept.Experiment = "kept"
	doomed := append(storetest.Kinds(), storetest.Families()...)
	for i := range doomed {
		doomed[i].Tags = []string{"confidential"}
	}
	db, _ := storetest.New(t, append(doomed, kept)...)
	alone, ids := storetest.New(t, kept)
	if deleted := must(db.Delete(listed(db, store.Filter{Tags: []string{"confidential"}}))); deleted != len(doomed) {
		t.Errorf("deleted %d of %d", deleted, len(doomed))
	}
	for _, table := range []string{"runs", "annexes", "members", "certificates", "trace", "tags", "inputs", "posteriors", "texts"} {
		if rowsOf(db, table) != rowsOf(alone, table) {
			t.Errorf("%s has %d rows, want %d", table, rowsOf(db, table), rowsOf(alone, table))
		}
	}
	if must(db.Get(ids[0])).Losses == nil || bytes.Contains(must(os.ReadFile(db.Path())), []byte("confidential")) {
		t.Error("the wrong bytes are left")
	}
	storetest.Do(db.Compact())
	if got, want := must(os.Stat(db.Path())).Size(), must(os.Stat(alone.Path())).Size(); got > want {
		t.Errorf("the file has %d bytes, want %d", got, want)
	}
}

func TestMergeBringsRowsThatWereKeptWithoutTheirWholeTable(t *testing.T) {
	rows := []float64{0.1, 0.5, 0.2, 0.9}
	req := coinbet.Request{Delta: 0.05}
	head := must(coinbet.Bound(must(must(coinbet.FromColumns(rows)).Head(3)), req))
	alone := must(coinbet.Bound(must(coinbet.FromColumns(rows[:3])), req))
	source, ids := storetest.New(t, store.Run{Result: head, HashOnly: true})
	must(source.Save("", alone))
	db, _ := storetest.New(t)
	must(db.Merge(source.Path()))
	if got := must(db.Get(ids[0])); got.Losses == nil || !slices.Equal(must(got.Losses.Column(0)), rows[:3]) {
		t.Errorf("the merged run has the losses %v, want %v", got.Losses, rows[:3])
	}
}
