package runs

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/store"
)

func setCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set [ID...]",
		Short: "Add metrics to stored runs",
		Long: `Add metrics to the selected runs. It needs ids or a filter. No id changes.

It corrects a metric of which the runs hold one value, and prints that value. Several values need --force.`,
		Example: "  coinbet runs set 3f9a --metric test_error=0.134\n" +
			"  coinbet runs set --param dataset=spam --param seed=3 --metric test_error=0.134",
	}
	flags, labels := filterflags.Add(cmd), shell.AddMetricFlag(cmd)
	force := cmd.Flags().Bool("force", false, "overwrite a metric of which the runs hold different values")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		_, metrics, err := labels.Labels()
		if err != nil {
			return err
		}
		if metrics == nil {
			return errors.New("runs set needs --metric KEY=NUMBER")
		}
		return changeSelection(cmd, flags, ids, func(db *store.Store, selected store.Filter) error {
			set := db.SetMetrics
			if *force {
				set = db.ReplaceMetrics
			}
			changed, err := set(selected, metrics)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Set the metrics of %s in %s.\n", shell.CountRuns(changed), db.Path())
			}
			return err
		})
	}
	return cmd
}
