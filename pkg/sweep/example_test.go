package sweep_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

func Example() {
	folder, _ := os.MkdirTemp("", "sweep")
	defer func() { _ = os.RemoveAll(folder) }()
	archive, err := store.Open(filepath.Join(folder, "results.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = archive.Close() }()

	spec := sweep.Spec{
		Experiment:  "rare",
		Scenario:    sweep.Bernoulli.With("p", 0.01),
		Methods:     []string{"coinbet", "maurer"},
		N:           coinbet.PowersOfTwo(1, 10),
		Repetitions: 5,
	}
	fmt.Println(sweep.Run(archive, spec))
	spec.Repetitions = 8
	fmt.Println(sweep.Run(archive, spec))
	// Output:
	// rare: 100 runs computed, 0 already in the archive <nil>
	// rare: 60 runs computed, 100 already in the archive <nil>
}
