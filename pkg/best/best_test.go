package best_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/best"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var atFivePercent = coinbet.Request{Delta: 0.05}

func try(errors int, kl float64, delta float64) coinbet.Result {
	rows := slices.Concat(slices.Repeat([]float64{1}, errors), make([]float64, 1000-errors))
	return must(coinbet.Mixture.Bound(must(coinbet.FromColumns(rows)), coinbet.Request{Delta: delta, Posterior: coinbet.WithKL([]float64{1}, kl)}))
}

func tried(sigma, seed string, errors int, kl float64) store.Run {
	return store.Run{Params: map[string]string{"sigma": sigma, "seed": seed}, Metrics: map[string]float64{"test": kl}, Result: try(errors, kl, 0.05)}
}

func threeTries(t *testing.T) *store.Store {
	db, _ := storetest.New(t,
		tried("0.01", "1", 100, 50), tried("0.03", "1", 110, 5), tried("0.1", "1", 200, 1),
		tried("0.01", "2", 50, 10), tried("0.03", "2", 120, 5), tried("0.1", "2", 210, 1))
	return db
}

func TestTheBestIsTheBestRunAtItsShareOfDelta(t *testing.T) {
	db := threeTries(t)
	answers := must(best.Over(db, "sigma", best.Options{}))
	slices.SortFunc(answers, func(a, b store.Run) int { return strings.Compare(a.Params["seed"], b.Params["seed"]) })
	for i, want := range []struct {
		sigma string
		run   coinbet.Result
	}{{"0.03", try(110, 5, 0.05/3)}, {"0.01", try(50, 10, 0.05/3)}} {
		if got := answers[i]; got.Conclusions["choice"] != want.sigma || math.Abs(got.Members[0].Upper-want.run.Upper) > 1e-12 ||
			got.Delta != 0.05 || got.Metrics["test"] != want.run.KL || len(got.Params) != 1 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	must(db.SaveRuns(answers...))
	merged, _ := storetest.New(t)
	must(merged.Merge(db.Path()))
	must(audit.Verify(merged, audit.Options{}))
	must(audit.Replay(merged, audit.Options{}))

	answers[0].Members[0].Upper = try(110, 5, 0.05).Upper
	forged := threeTries(t)
	must(forged.SaveRuns(answers[0]))
	testenv.WantCode(t, "not-passed")(audit.Verify(forged, audit.Options{}))
}

func TestATryThatIsNotSelectedIsPaidFor(t *testing.T) {
	only := store.Filter{Params: map[string][]string{"sigma": {"0.1"}, "seed": {"1"}}}
	answers := must(best.Over(threeTries(t), "sigma", best.Options{Filter: only, Delta: 0.03}))
	if want := try(200, 1, 0.01).Upper; len(answers) != 1 || math.Abs(answers[0].Members[0].Upper-want) > 1e-12 {
		t.Errorf("got %v, want %v", answers, want)
	}
}

func TestATryThatCannotBeComputedAgainIsAnError(t *testing.T) {
	db, hidden := threeTries(t), tried("0.3", "1", 300, 0.1)
	hidden.HashOnly = true
	must(db.SaveRuns(hidden))
	testenv.WantCode(t, "table-needed")(best.Over(db, "sigma", best.Options{}))
	must(best.Over(db, "sigma", best.Options{Tables: []*coinbet.Losses{hidden.Losses}}))
	testenv.WantCode(t, "no-tries")(best.Over(db, "lr", best.Options{}))
}

func TestALaterTryMakesTheBestStale(t *testing.T) {
	db := threeTries(t)
	state := func() (current, stale, replaced int) {
		for _, r := range must(db.List(store.Filter{Tags: []string{"best"}})) {
			*map[[2]bool]*int{{false, false}: &current, {true, false}: &stale, {true, true}: &replaced}[[2]bool{r.Stale, r.Replaced}]++
		}
		return current, stale, replaced
	}
	for step, want := range [][3]int{{2, 0, 0}, {1, 1, 0}, {2, 0, 1}} {
		if step == 1 {
			must(db.SaveRuns(tried("0.3", "1", 300, 0.1)))
		} else {
			must(db.SaveRuns(must(best.Over(db, "sigma", best.Options{}))...))
		}
		if current, stale, replaced := state(); [3]int{current, stale, replaced} != want {
			t.Errorf("step %d: got %d current, %d stale and %d replaced, want %v", step, current, stale, replaced, want)
		}
	}
}

// A prior that is trained on more rows leaves fewer to certify on. Those tries are one search, and a grid is one for each n.
func TestOnlyAGridOfSizesPartsASearch(t *testing.T) {
	for searches, sizes := range map[int][2][]int{1: {{500}, {800}}, 2: {{500, 800}, {500, 800}}} {
		db, _ := storetest.New(t)
		for j, grid := range sizes {
			for _, r := range must(coinbet.Grid(try(100+j, 0, 0.05).Losses, atFivePercent, grid)) {
				must(db.SaveRuns(store.Run{Params: map[string]string{"prior": fmt.Sprint(j)}, Result: r}))
			}
		}
		if answers := must(best.Over(db, "prior", best.Options{})); len(answers) != searches || answers[0].M != 2 {
			t.Errorf("%v: got %v", sizes, answers)
		}
	}
}

func TestTheParameterOfASearchIsNoAssertedFigure(t *testing.T) {
	db := threeTries(t)
	id := must(db.SaveRuns(must(best.Over(db, "sigma", best.Options{}))...))[0]
	found := must(audit.Verify(db, audit.Options{Filter: store.Filter{IDs: []string{id}}})).Asserted
	if len(found) != 1 || strings.Count(found[0].Reason, "KL = ") != 3 || strings.Contains(found[0].Reason, "sigma") {
		t.Errorf("got %v, want the three tries' KL alone", found)
	}
	if shown := must(db.Get(id)).String(); strings.Contains(shown, "over=sigma") {
		t.Errorf("the parameter is shown as a setting:\n%s", shown)
	}
}
