// Coverage runs the coverage study and prints its tables as Markdown. It exits
// non-zero if a valid method misses too often, or an invalid one goes uncaught.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/coinbet/coinbet/internal/dev/coverage"
)

func main() {
	repetitions := flag.Int("repetitions", 0, "repetitions of each setting; 0 gives each its own number")
	seed := flag.Uint64("seed", 1, "the seed of all data")
	onlyDecisions := flag.Bool("decisions", false, "run only the first table")
	flag.Parse()
	log.SetFlags(0)
	if *repetitions < 0 {
		log.Fatal("-repetitions must be 0 or more")
	}
	var faults error
	fmt.Print("### Decisions\n\n| Question | Repetitions | δ = 0.05 | δ = 0.5 |\n|---|--:|--:|--:|\n")
	for _, d := range coverage.Decisions() {
		d.Repetitions = cmp.Or(*repetitions, d.Repetitions)
		row, fault := d.Run(*seed)
		faults = errors.Join(faults, fault)
		fmt.Println(row)
	}
	fmt.Println()
	groups := coverage.Groups()
	if *onlyDecisions {
		groups = nil
	}
	for _, group := range groups {
		var outcomes []coverage.Outcome
		for _, setting := range group.Settings {
			start := time.Now()
			setting.Repetitions = cmp.Or(*repetitions, setting.Repetitions)
			outcome := setting.Run(*seed)
			log.Printf("%s: %v", setting.Name, time.Since(start).Round(time.Millisecond))
			outcomes, faults = append(outcomes, outcome), errors.Join(faults, outcome.Check(group.Name))
		}
		fmt.Printf("### %s\n\n%s\n\n", group.Name, coverage.Markdown(outcomes))
	}
	if faults != nil {
		log.Fatal(faults)
	}
}
