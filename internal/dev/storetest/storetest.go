// Package storetest builds archives for tests.
package storetest

import (
	"context"
	"database/sql"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/mc"
	"github.com/coinbet/coinbet/pkg/store"
)

// Must returns value, and panics on an error, which fails the test with the caller's line.
func Must[T any](value T, err error) T {
	Do(err)
	return value
}

// Do is Must for a call that returns only an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// New returns an archive in a folder of its own that holds the runs, and their ids.
func New(t testing.TB, runs ...store.Run) (*store.Store, []string) {
	db := Must(store.Open(filepath.Join(t.TempDir(), "results.db")))
	t.Cleanup(func() { Do(db.Close()) })
	if len(runs) == 0 {
		return db, nil
	}
	return db, Must(db.SaveRuns(runs...))
}

// Plain opens a file as any SQLite program would.
func Plain(t testing.TB, path string) *sql.DB {
	db := Must(sql.Open("sqlite", path))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { Do(db.Close()) })
	return db
}

// Format returns the format that a file's header states.
func Format(t testing.TB, path string) (format int) {
	Do(Plain(t, path).QueryRow("PRAGMA user_version").Scan(&format))
	return format
}

// Table returns 60 rows and 4 named columns of real losses.
func Table() *coinbet.Losses {
	brier := datasets.BreastCancerBrier()
	var columns [][]float64
	for j := range 4 {
		columns = append(columns, Must(brier.Column(j))[:60])
	}
	return Must(Must(coinbet.FromColumns(columns...)).Described(coinbet.Description{Names: []string{"a", `"b", <δ>`,
		"c'; --", "d"}}))
}

// Request has uneven weights over the columns of Table.
func Request() coinbet.Request {
	return coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior([]float64{0.4, 0.3, 0.2, 0.1}, coinbet.Uniform(4))}
}

// Run returns the coin-betting run of Table and Request.
func Run() store.Run {
	return store.Run{Experiment: "plain", Result: Must(coinbet.Bound(Table(), Request()))}
}

// Model returns a small Monte Carlo model.
func Model() mc.Model {
	model := mc.Model{Sampler: mc.Normal(0, 0.25), KL: 0.32, Loss: mc.Erf, Draws: 48}
	for i := range 16 {
		model.Data = append(model.Data, []float64{float64(i-7) / 4})
	}
	return model
}

// OfTables returns the methods of package coinbet that take a table.
func OfTables() []coinbet.Method {
	return slices.DeleteFunc(coinbet.Methods(), func(m coinbet.Method) bool {
		return m.AppliesTo(Table().Input(), Request()) != nil
	})
}

// Kinds returns a run of every kind whose losses an archive keeps. Each experiment names its kind.
func Kinds() []store.Run {
	var runs []store.Run
	add := func(kind string, method coinbet.Method, losses *coinbet.Losses, req coinbet.Request) *store.Run {
		runs = append(runs, store.Run{Experiment: kind, Result: Must(method.Bound(losses, req))})
		return &runs[len(runs)-1]
	}
	with := func(change func(*coinbet.Request)) coinbet.Request {
		req := Request()
		change(&req)
		return req
	}
	table, betting, single := Table(), coinbet.CoinBetting, coinbet.Request{Delta: 0.1, Seed: math.MaxUint64}
	for _, method := range OfTables() {
		add("plain", method, table, Request()).Tags = []string{"paper", "table 1"}
	}
	add("head", betting, Must(table.Head(1)), Request())
	add("head", betting, Must(table.Head(25)), Request())
	add("picked", betting, Must(table.Select(3, 1)),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(4))})
	add("upper", betting, table, with(func(r *coinbet.Request) { r.Side = coinbet.Upper }))
	add("lower", betting, table, with(func(r *coinbet.Request) { r.Side = coinbet.Lower }))
	add("asserted", betting, table, with(func(r *coinbet.Request) { r.Posterior = coinbet.WithKL(coinbet.Uniform(4), 0.7) }))
	add("infinite KL", betting, table, with(func(r *coinbet.Request) {
		r.Posterior = coinbet.WithKL(coinbet.Uniform(4), math.Inf(1))
	}))
	add("tiny δ", betting, table, with(func(r *coinbet.Request) { r.Delta = 1e-300 }))
	add("rounded weights", betting, table, with(func(r *coinbet.Request) {
		r.Posterior.Weights = []float64{0.3333, 0.3333,
			0.3333, 0}
	}))
	add("range", betting, Must(coinbet.FromScaled([][]float64{{-1}, {2.5}, {0.1}, {3}, {1}, {0.7}, {1.2}, {0.9}}, -2, 3)),
		single)
	shuffled := add("shuffled", betting, Must(table.Shuffled(1<<63)), Request())
	shuffled.File = "losses.csv"
	runs = append(runs, store.Run{Experiment: "optimal", Result: Must(coinbet.Optimize(table, coinbet.Uniform(4), 0.05))})

	// The losses climb, so that the running upper end comes from an earlier n.
	climbing := Must(coinbet.FromColumns(slices.Concat(slices.Repeat([]float64{0.1, 0.2}, 15),
		slices.Repeat([]float64{0.6}, 6))))
	for _, method := range []coinbet.Method{betting, coinbet.KLVer, coinbet.RelaxedKL} {
		add("running", method, climbing, coinbet.Request{Delta: 0.05, Running: true, InOrder: true})
	}

	counts := Must(coinbet.FromCounts(
		[]coinbet.Count{{Loss: 0, Count: 9e11}, {Loss: 1, Count: 1e11}},
		[]coinbet.Count{{Loss: 0.1, Count: 4e11}, {Loss: 1, Count: 0}, {Loss: 0.3, Count: 6e11}},
	))
	add("counts", betting, counts, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, []float64{0.9, 0.1})})

	coin := Must(coinbet.FromColumns(slices.Repeat([]float64{1, 1, 0, 1, 1}, 8)))
	for _, method := range classic.Methods() {
		if method.Proves == nil { // it is for the expected loss
			add("classic", method, coin, single)
		}
	}
	draws := Must(Model().Losses(7))
	for _, method := range mc.Methods() {
		add("draws", method, draws, coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(0.32), Seed: 7})
	}
	for _, in := range []coinbet.Input{
		mc.Passes(draws, 5), mc.BlockMeans(Must(coinbet.FromColumns(draws.Means())), 16, 4),
	} {
		for _, method := range []coinbet.Method{mc.Joint, mc.NestedKL} {
			r := Must(method.BoundInput(context.Background(), in, coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(0.32)}))
			runs = append(runs, store.Run{Experiment: in.Kind, Result: r})
		}
	}
	add("tuned", mc.Dual, draws, coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(0.32), Seed: 3,
		Tuning: coinbet.Tuning{Pilot: 5, MonteCarloShare: 0.3}})
	add("labelled", betting, table, Request()).Scenario = &store.Scenario{
		Name: "mine", Parameters: "k=2", Seed: math.MaxUint64, Repetition: 3, TrueMean: new(0.04), Spec: "name = 'mine'\n",
	}
	seeded := add("seeded", classic.Methods()[slices.IndexFunc(classic.Methods(), isRandom)], coin, single)
	seeded.Params, seeded.Metrics = map[string]string{"data set": `"50%" <b>`,
		"seed": "3"}, map[string]float64{"test_error": 0.134}
	return runs
}

func isRandom(m coinbet.Method) bool { return !m.Deterministic }

// Models returns the errors of three models on 400 examples, at the rates 0.1, 0.5 and 0.1.
func Models() *coinbet.Losses {
	rows := make([][]float64, 400)
	for i := range rows {
		rows[i] = []float64{float64(i % 10 / 9), float64(i % 2), float64((i + 3) % 10 / 9)}
	}
	return Must(Must(coinbet.FromRows(rows)).Described(coinbet.Description{Names: []string{"a", "b", "c"}}))
}

// Families returns comparisons of Models. The first is the plainest.
func Families() (runs []store.Run) {
	add := func(kind string, c coinbet.Comparer, losses *coinbet.Losses, req coinbet.Request) {
		req.Delta = 0.05
		runs = append(runs, store.Run{Experiment: kind, Result: Must(c.Compare(context.Background(), losses, req)).Results()[0]})
	}
	scores := Models().Description()
	scores.HigherIsBetter = true
	add("pairs", coinbet.Comparer{}, Models(), coinbet.Request{})
	add("scores", coinbet.Comparer{Method: coinbet.CoinBetting}, Must(Models().Described(scores)), coinbet.Request{})
	add("picked pair", coinbet.Comparer{}, Must(Models().Select(2, 1)), coinbet.Request{Side: coinbet.Lower})
	add("planned pair", coinbet.Comparer{Planned: true}, Must(Models().Select(2, 1)), coinbet.Request{})
	add("running pairs", coinbet.Comparer{}, Models(), coinbet.Request{Running: true})
	add("pairs in order", coinbet.Comparer{}, Must(Models().Head(100)), coinbet.Request{Running: true, InOrder: true})
	return runs
}

// Summary returns a run on three numbers.
func Summary() store.Run {
	req := coinbet.Request{Delta: 0.01, Posterior: coinbet.WithKL(nil, 5)}
	r := Must(coinbet.CoinBetting.BoundInput(context.Background(), coinbet.Summary(0.1004, 1000), req))
	return store.Run{Experiment: "three numbers", Result: r}
}

// Record returns a figure from elsewhere that states no n, KL or empirical loss.
func Record() store.Run {
	r := Must(coinbet.Recorded(coinbet.Record{Method: "rival", Source: "their Table 1", Delta: 0.035, Upper: new(0.1367)}))
	return store.Run{Experiment: "recorded", Result: r}
}
