package sweep

import (
	"fmt"
	"strings"

	"github.com/coinbet/coinbet/pkg/store"
)

// An Outcome says what a sweep did.
type Outcome struct {
	Experiment string
	// Computed counts the runs that were added to the archive, and Reused those that it already held.
	Computed, Reused int
	// Warnings holds those about the sweep as a whole, and then each warning of the computed runs once.
	Warnings []string

	scenario string
	ids      []runID // nil unless the sweep finished
}

// Filter selects exactly the sweep's runs, computed or reused, for a table or a figure.
// After a sweep that failed or was interrupted, it selects none.
func (o Outcome) Filter() store.Filter {
	f := store.Filter{Experiment: o.Experiment, Scenario: o.scenario, IDs: spellIDs(o.ids)}
	if len(f.IDs) == 0 {
		f.IDs = []string{"none: the sweep failed or had no runs"} // an empty list would select every run
	}
	return f
}

// String gives the counts, followed by the warnings.
func (o Outcome) String() string {
	line := fmt.Sprintf("%s: %d runs computed, %d already in the archive", o.Experiment, o.Computed, o.Reused)
	return strings.Join(append([]string{line}, o.Warnings...), "\nwarning: ")
}
