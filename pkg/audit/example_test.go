package audit_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	folder := must(os.MkdirTemp("", "coinbet"))
	defer func() { _ = os.RemoveAll(folder) }()
	db := must(store.Open(filepath.Join(folder, "results.db")))
	defer func() { _ = db.Close() }()

	losses := datasets.BreastCancerBrier()
	result := must(coinbet.Bound(losses, coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}))
	must(db.SaveRuns(store.Run{Result: result, HashOnly: true}))

	report, _ := audit.Verify(db, audit.Options{})
	fmt.Println(report.Passed, report.Unchecked[0].Reason)
	fmt.Println(audit.Verify(db, audit.Options{Tables: []*coinbet.Losses{losses}}))
	// Output:
	// 0 the archive has only the hash of its losses: give their file with audit.Options.Tables
	// verify: 1 passed, 0 failed, 0 not checked <nil>
}
