package runs

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

func mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge SRC...",
		Short: "Add the runs of other archives to --db",
		Long: `Add the runs of other archives to --db, which is created if need be. The sources are only read.

Merging twice changes nothing. A run that was altered, or whose figures differ by more than 1e-9
from those under the same id, is named and left out, and the command then fails.`,
		Example: "  coinbet runs merge shards/*.db --db results.db",
		RunE: func(cmd *cobra.Command, sources []string) error {
			if len(sources) == 0 {
				return errors.New("runs merge needs the archives to add, as in coinbet runs merge a.db b.db --db results.db")
			}
			// A mistyped source must not leave a new, empty archive behind.
			for _, path := range sources {
				source, err := store.OpenReadOnly(path)
				if err == nil {
					err = source.Close()
				}
				if err != nil && notice.Of(err).Code != "no-locks" { // Merge reads such a shard without them
					return fmt.Errorf("nothing was merged: %w", err)
				}
			}
			return withArchive(cmd, store.Open, func(db *store.Store) error {
				merged, err := db.Merge(sources...)
				if err == nil || notice.Of(err).Code == "merge-refused" {
					fmt.Fprintf(cmd.OutOrStdout(), "Merged into %s: %s\n", db.Path(), merged)
				}
				return err
			})
		},
	}
}
