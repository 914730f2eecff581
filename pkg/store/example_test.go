package store_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func Example() {
	folder := must(os.MkdirTemp("", "coinbet"))
	defer func() { _ = os.RemoveAll(folder) }()
	db := must(store.Open(filepath.Join(folder, "results.db")))
	defer func() { _ = db.Close() }()

	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}
	results := must(coinbet.Grid(datasets.BreastCancerBrier(), request, []int{100, 342}, coinbet.CoinBetting, coinbet.Maurer))
	must(db.Save("cancer", results...))
	ids := must(db.Save("cancer", results...)) // changes nothing

	run := must(db.Get(ids[0][:8]))
	fmt.Println(run.Method, run.Losses, coinbet.Verify(run.Result))
	for _, s := range must(db.List(store.Filter{N: []int{342}})) {
		fmt.Printf("%s %.5f\n", s.Method, s.Upper)
	}
	fmt.Println(must(db.Query("SELECT count(*) FROM runs WHERE method = ?", "maurer")).Values)
	// Output:
	// coinbet losses of 100 examples × 20 hypotheses <nil>
	// coinbet 0.07200
	// maurer 0.09542
	// [[2]]
}
