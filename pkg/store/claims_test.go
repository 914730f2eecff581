package store_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func labelled(params map[string]string, metrics map[string]float64) store.Run {
	r := storetest.Run()
	r.Params, r.Metrics = params, metrics
	return r
}

func TestParametersAreInTheIDAndSelectRuns(t *testing.T) {
	odd := `"; DROP TABLE runs -- 50% <b>данные`
	db, ids := storetest.New(t, storetest.Run(),
		labelled(map[string]string{"lr": "0.01", "seed": "1"}, nil), labelled(map[string]string{"lr": "0.01", "seed": "2"}, nil),
		labelled(map[string]string{"lr": "0.1", odd: odd}, nil), labelled(map[string]string{"lr": "true"}, nil))
	if len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 5 || must(db.Get(ids[3])).Params[odd] != odd {
		t.Fatal(ids)
	}
	for _, c := range []struct {
		params map[string][]string
		want   int
	}{
		{map[string][]string{"lr": {"0.01"}}, 2}, {map[string][]string{"lr": {"1e-2"}},
			2}, {map[string][]string{"lr": {"0.01", "0.1"}}, 3},
		{map[string][]string{"lr": {"0.01"}, "seed": {"2"}}, 1}, {map[string][]string{odd: {odd}}, 1},
		{map[string][]string{"lr": nil}, 0}, {map[string][]string{"lr": {"lr", "1"}},
			0}, {map[string][]string{"seed": {"true"}}, 0},
	} {
		if got := must(db.Count(store.Filter{Params: c.params})); got != c.want {
			t.Errorf("%v selects %d runs, want %d", c.params, got, c.want)
		}
	}
	for want, r := range map[string]store.Run{
		"built-in":    labelled(map[string]string{"Method": "x"}, nil),
		"my_seed":     labelled(nil, map[string]float64{"seed": 1}),
		"not empty":   labelled(map[string]string{"lr": ""}, nil),
		"finite":      labelled(nil, map[string]float64{"error": math.NaN()}),
		"names both ": labelled(map[string]string{"lr": "1"}, map[string]float64{"lr": 1}),
	} {
		_, err := db.SaveRuns(r)
		wantError(t, err, want)
	}
}

func TestAFamilyThatDiffersInAMemberOrAConclusionIsAnotherResult(t *testing.T) {
	db, _ := storetest.New(t, storetest.Families()[0])
	for _, change := range []func(*store.Run){
		func(r *store.Run) { r.Members[1].Upper += 3e-9 }, // the range is [−1, 1]
		func(r *store.Run) { r.Members[2].Conclusions["verdict"] = "worse" },
		func(r *store.Run) { r.Members[0].Keys["pair"] = "a − b" },
		func(r *store.Run) { r.Members[0].Share *= 2 },
		func(r *store.Run) { r.Members = r.Members[:2] },
		func(r *store.Run) { r.Conclusions = coinbet.Facts{"choice": "none"} },
	} {
		r := storetest.Families()[0]
		change(&r)
		_, err := db.SaveRuns(r)
		wantCode(t, err, "figures-differ")
	}
	near, renamed := storetest.Families()[0], storetest.Families()[0]
	near.Members[1].Upper += 1e-9
	renamed.Description.Names = []string{"x", "y", "z"}
	if ids := must(db.SaveRuns(near, renamed)); ids[0] == ids[1] || rowsOf(db, "runs") != 2 || rowsOf(db, "inputs") != 1 {
		t.Errorf("got the ids %q, want the stored family and one for the other names", ids)
	}
}

func TestWhatARecordDoesNotStateIsNull(t *testing.T) {
	db, ids := storetest.New(t, storetest.Record())
	row := must(db.Query("SELECT n, kl, empirical, upper FROM runs")).Values[0]
	if r := must(db.Get(ids[0])); !slices.Equal(row, []any{nil, nil, nil, 0.1367}) || r.N != 0 || !math.IsNaN(r.KL) {
		t.Error(row, r)
	}
	leavesAlone(t, db.Path(), func() { must(db.SaveRuns(storetest.Record())) })
}

func TestASumNeverLosesItsTerms(t *testing.T) {
	runs := []store.Run{storetest.Run(), storetest.Summary()}
	db, ids := storetest.New(t, runs...)
	sum := must(coinbet.Combine("", coinbet.Term{ID: ids[0], Factor: 1, Result: runs[0].Result},
		coinbet.Term{ID: ids[1], Factor: -1, Result: runs[1].Result}))
	sumID := must(db.Save("sum", sum))[0]
	must(db.Save("sum of sums", must(coinbet.Combine("", coinbet.Term{ID: sumID, Factor: 2, Result: sum}))))

	other, _ := storetest.New(t)
	_, err := other.Save("sum", sum)
	wantCode(t, err, "term-missing")
	if merged := must(other.Merge(db.Path())); merged.Added != 4 ||
		must(other.Get(sumID)).Terms[1].Result.Upper != runs[1].Upper {
		t.Error(merged)
	}
	for _, experiments := range [][]string{{"plain"}, {"sum"}, {"three numbers", "sum"}} {
		_, err = db.Delete(listed(db, store.Filter{Experiments: experiments}))
		wantCode(t, err, "run-needed")
	}
	if deleted := must(db.Delete(listed(db, store.Filter{Experiments: []string{"plain", "sum", "sum of sums"}}))); deleted != 3 {
		t.Error(deleted)
	}
	sum.Terms[1].Result.Upper -= 0.01
	_, err = other.Save("forged", sum)
	wantCode(t, err, "figures-differ")
}

func TestAHeadGainsItsLossesFromAnyTableThatHoldsThem(t *testing.T) {
	table := storetest.Table()
	head := func(of *coinbet.Losses) store.Run {
		return store.Run{Result: must(coinbet.Bound(must(of.Head(20)), storetest.Request()))}
	}
	copyOf := func(n int) (l *coinbet.Losses) {
		storetest.Do(table.Scan(func(rows []float64) error {
			l = must(coinbet.FromMatrix(n, 4, rows[:4*n]))
			return nil
		}))
		return l
	}
	byHash := head(table)
	byHash.HashOnly = true
	for _, rows := range []int{20, 30} {
		db, ids := storetest.New(t, byHash)
		must(db.SaveRuns(head(copyOf(rows)), storetest.Summary()))
		must(db.Delete(listed(db, store.Filter{Experiment: "three numbers"})))
		merged, _ := storetest.New(t, byHash)
		must(merged.Merge(db.Path()))
		for _, archive := range []*store.Store{db, merged} {
			if r := must(archive.Get(ids[0])); r.Losses == nil || r.HashOnly || must(archive.List(store.Filter{}))[0].HashOnly {
				t.Errorf("saved again from a table of %d rows, the run still lacks its losses", rows)
			}
		}
	}
}

func TestALargeTableIsKeptOnceAtItsOwnSizeWhateverItsShuffles(t *testing.T) {
	const n, m = 30000, 20
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n*m)
	for i := range values {
		values[i] = float64(rng.Float32())
	}
	table := must(coinbet.FromMatrix(n, m, values))
	db, _ := storetest.New(t)
	var ids, hashes []string
	for seed := range uint64(3) {
		shuffled := must(table.Shuffled(seed))
		req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(m))}
		ids, hashes = append(ids, must(db.Save("", must(coinbet.Bound(shuffled, req))))...), append(hashes, shuffled.Hash())
	}
	must(db.Delete(store.Filter{IDs: ids[:1]}))
	merged, _ := storetest.New(t)
	must(merged.Merge(db.Path()))
	for _, archive := range []*store.Store{db, merged} {
		if size := must(os.Stat(archive.Path())).Size(); size > 4*n*m*11/10 ||
			must(archive.Get(ids[2])).Losses.Hash() != hashes[2] {
			t.Errorf("%d bytes hold %d float32 losses", size, n*m)
		}
	}
	must(db.Delete(store.Filter{IDs: ids}))
	if left := rowsOf(db, "inputs") + rowsOf(db, "input_blocks"); left != 0 {
		t.Errorf("%d rows of losses outlived their runs", left)
	}

	// The only order of one row is its own.
	one := must(must(coinbet.FromColumns([]float64{0.5})).Shuffled(1))
	if r := must(db.Get(must(db.Save("", must(coinbet.Bound(one, coinbet.Request{Delta: 0.05}))))[0])); r.Losses == nil {
		t.Error(r)
	}
}

func TestAnotherTrueMeanIsNotDroppedInSilence(t *testing.T) {
	withTruth := func(mean float64) store.Run {
		r := storetest.Run()
		r.Scenario = &store.Scenario{Name: "mine", TrueMean: &mean}
		return r
	}
	db, _ := storetest.New(t, withTruth(0.1))
	_, err := db.SaveRuns(withTruth(0.2))
	wantCode(t, err, "true-mean-differs")
}

func TestAPartOfAScenariosVersionSelectsIt(t *testing.T) {
	var runs []store.Run
	for _, version := range []string{"", "seed=0 kl=0.5", "seed=0 kl=0.55", "seed=1 kl=0.5"} {
		runs = append(runs, storetest.Run())
		runs[len(runs)-1].Scenario = &store.Scenario{Name: "mine", Version: version}
	}
	db, _ := storetest.New(t, runs...)
	for part, want := range map[string]int{"kl=0.5": 2, "seed=0 kl=0.5": 1, "none": 1, "kl": 0, "": 0} {
		if got := must(db.Count(store.Filter{ScenarioVersions: []string{part}})); got != want {
			t.Errorf("%q selects %d runs, want %d", part, got, want)
		}
	}
}
