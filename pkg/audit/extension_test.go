package audit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// strata is a kind of input that no package knows: the mean losses of two equal samples, from two halves of a population.
var strata = coinbet.Kind{Name: "two strata", Settings: []coinbet.Option{{Name: "split"}}, Inspect: meanOfStrata}

func meanOfStrata(in coinbet.Input) (float64, error) {
	left, leftErr := in.Figures.Number("left")
	right, rightErr := in.Figures.Number("right")
	return (left + right) / 2, errors.Join(leftErr, rightErr)
}

// stratified applies Hoeffding's inequality to each stratum. Its option gives the left one's share of δ.
var stratified = coinbet.Method{
	Name: "stratified", Version: 1, Guarantee: coinbet.FixedN, Accepts: []coinbet.Kind{strata}, Deterministic: true,
	Options: []coinbet.Option{{Name: "left_share"}}, Proves: []coinbet.Target{{Name: "stratified mean"}},
	Compute: func(_ context.Context, c coinbet.Claim) (p coinbet.Proof, _ error) {
		share := c.Request.Tuning.Get("left_share")
		for i, name := range []string{"left", "right"} {
			mean, delta := must(c.Figures.Number(name)), c.Delta*[]float64{share, 1 - share}[i]
			radius := math.Sqrt(math.Log(2/delta) / float64(c.N))
			p.Parts = append(p.Parts, coinbet.Part{Name: name, Delta: delta, Lower: mean - radius, Upper: mean + radius,
				Proof: fmt.Sprint(radius)})
			p.Lower, p.Upper = p.Lower+(mean-radius)/2, p.Upper+(mean+radius)/2
		}
		return p, nil
	},
}

func stratifiedRun() store.Run {
	in := coinbet.Input{
		Kind: strata.Name, N: 2000, M: 1, Figures: coinbet.Facts{"left": "0.2",
			"right": "0.4"}, Settings: coinbet.Facts{"split": "by age"},
		Description: coinbet.Description{Target: coinbet.Target{Name: "stratified mean", Words: "mean over both strata"}},
	}
	req := coinbet.Request{Delta: 0.05, Tuning: coinbet.Tuning{}.With("left_share", 0.5)}
	return store.Run{Experiment: "strata", Result: must(stratified.BoundInput(context.Background(), in, req))}
}

func TestAMethodOfOnesOwnIsStoredVerifiedMergedAndExported(t *testing.T) {
	source, ids := storetest.New(t, stratifiedRun())
	db, _ := storetest.New(t)
	must(db.Merge(source.Path()))
	own := audit.Options{Methods: []coinbet.Method{stratified}}
	wantCounts(t, db, audit.Options{}, 0, 0, 1)
	if found := wantCounts(t, db, own, 1, 0, 0); !strings.Contains(found.String(), "split=by age, left=0.2 right=0.4") {
		t.Error("the report does not say what was asserted:\n", found)
	}
	back := must(db.Get(ids[0]))
	if len(back.Parts) != 2 || back.Parts[1] != stratifiedRun().Parts[1] || back.Request.Tuning.Get("left_share") != 0.5 {
		t.Error(back)
	}
	// 0.3 ± √(ln 80 / 2000) = 0.3 ± 0.046808
	wantInTable(t, db, "strata", "stratified", "0.2531", "0.3469", "mean over both strata")

	for _, edit := range []string{
		"UPDATE parts SET upper = upper - 0.01", "UPDATE parts SET delta = delta / 2", "UPDATE parts SET proof = NULL",
		"DELETE FROM parts WHERE position = 2", "UPDATE runs SET figures = replace(figures, '0.4', '0.3')",
		"UPDATE runs SET target_words = 'loss'", "UPDATE runs SET settings = NULL", "INSERT INTO params VALUES (1, 'lr', '1')",
	} {
		changed, _ := edited(t, stratifiedRun(), edit)
		wantCounts(t, changed, own, 0, 1, 0)
	}
	forged := stratifiedRun()
	forged.Parts[0].Upper -= 0.01
	changed, _ := storetest.New(t, forged)
	if _, err := audit.Verify(changed, own); err == nil || !strings.Contains(err.Error(), `the part "left"`) {
		t.Error(err)
	}
}

// sumOf saves the runs and their sum, and returns the sum's id.
func sumOf(db *store.Store, runs ...store.Run) string {
	var terms []coinbet.Term
	for i, id := range must(db.SaveRuns(runs...)) {
		terms = append(terms, coinbet.Term{ID: id, Factor: 0.5, Result: runs[i].Result})
	}
	return must(db.Save("sum", must(coinbet.Combine("", terms...))))[0]
}

func TestASumIsOnlyAsGoodAsItsTerms(t *testing.T) {
	forged, byHash := storetest.Run(), storetest.Run()
	forged.Upper -= 0.01
	byHash.HashOnly = true
	onlySum := audit.Options{Filter: store.Filter{Experiment: "sum"}}
	for want, r := range map[[3]int]store.Run{{1, 0, 0}: storetest.Run(), {0, 1, 0}: forged, {0, 0, 1}: byHash} {
		db, _ := storetest.New(t)
		sumOf(db, r, storetest.Summary())
		wantCounts(t, db, onlySum, want[0], want[1], want[2])
	}

	db, _ := storetest.New(t)
	sumOf(db, storetest.Run(), storetest.Summary())
	must(storetest.Plain(t, db.Path()).Exec("DELETE FROM runs WHERE experiment = 'plain'"))
	wantCounts(t, db, onlySum, 0, 1, 0)
	other, _ := storetest.New(t)
	if merged, err := other.Merge(db.Path()); notice.Of(err).Code != "merge-refused" || merged.Added != 1 {
		t.Error("a sum was merged without its term: ", merged, err)
	}
}

func TestARecordIsListedAndFailsNothing(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run(), storetest.Record())
	if found := wantCounts(t, db, audit.Options{}, 1, 0, 0); len(found.Recorded) != 1 ||
		!strings.Contains(found.String(), "Table 1") {
		t.Error(found)
	}
	changed, _ := edited(t, storetest.Record(), "UPDATE runs SET upper = 0.1")
	wantCounts(t, changed, audit.Options{}, 0, 1, 0)
}
