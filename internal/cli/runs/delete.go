package runs

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete [ID...]",
		Short:   "Delete the selected runs, after asking",
		Long:    "Delete the selected runs, and the losses that no other run uses. It needs ids or a filter, and asks first.",
		Example: "  coinbet runs delete 3f9a\n  coinbet runs delete --experiment draft --yes",
	}
	flags := filterflags.Add(cmd)
	confirmed := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		return changeSelection(cmd, flags, ids, func(db *store.Store, doomed store.Filter) error {
			if !*confirmed {
				if err := confirm(cmd, db, doomed.IDs); err != nil {
					return err
				}
			}
			deleted, err := db.Delete(doomed)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s from %s.\n", shell.CountRuns(deleted), db.Path())
			if err := db.Compact(); err != nil {
				shell.Warn(cmd, notice.ForAuthor("not-compacted", "the file keeps its size: %v", err))
			}
			return nil
		})
	}
	return cmd
}

func confirm(cmd *cobra.Command, db *store.Store, ids []string) error {
	const previewed = 10
	out := cmd.ErrOrStderr()
	// An altered run may not be fit to list, and can still be deleted.
	if preview, err := db.List(store.Filter{IDs: ids[:min(len(ids), previewed)]}); err == nil {
		fmt.Fprintln(out, preview)
	}
	if len(ids) > previewed {
		fmt.Fprintf(out, "… and %d more\n", len(ids)-previewed)
	}
	fmt.Fprintf(out, "Delete %s from %s? [y/N] ", shell.CountRuns(len(ids)), db.Path())
	answer, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
		return nil
	}
	if err != nil {
		fmt.Fprintln(out)
	}
	return notice.Refuse("not-confirmed", "nothing was deleted: answer y, or give %s", notice.Option{Flag: "yes"})
}
