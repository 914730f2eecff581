package sweep

import (
	"fmt"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// An outcome says what a sweep did.
type outcome struct {
	Experiment string
	// Computed counts the runs that were added to the archive, and Reused those that it already held.
	Computed, Reused int
	// Notices holds those about the sweep as a whole, and then each notice of the computed runs once.
	Notices []coinbet.Notice

	ids []runID // nil unless the sweep finished
}

// Filter selects exactly the sweep's runs, computed or reused, for a table or a figure.
// After a sweep that failed or was interrupted, it selects none.
func (o outcome) Filter() store.Filter {
	return store.Filter{Experiment: o.Experiment, IDs: spellIDs(o.ids)}
}

// String gives the counts, followed by the notices.
func (o outcome) String() string {
	return fmt.Sprintf("%s: %d runs computed, %d already in the archive", o.Experiment, o.Computed, o.Reused) +
		notice.Text(o.Notices)
}
