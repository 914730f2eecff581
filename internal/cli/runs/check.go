package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/store"
)

const aboutChecks = `

It takes all runs, unless ids or filters select some. It names each run that fails, that could not
be checked, or that rests on what the user asserted, such as a KL. It succeeds only if every run
passed; figures from runs record are listed as not checkable, and do not count against that.

Where the archive holds only the hash of a table, give the file with --file, and with the flags
that it is read by, such as --range. A run's columns, shuffle and first n rows are taken from it.`

func verifyCommand() *cobra.Command {
	return checkCommand(audit.Verify, &cobra.Command{
		Use:   "verify [ID...]",
		Short: "Check every certificate against its losses, without the solver",
		Long: "Check every certificate against its losses, without the solver, and compute the closed forms again." +
			aboutChecks,
		Example: "  coinbet runs verify --db paper.db\n  coinbet runs verify --experiment imagenet --file losses.npy",
	})
}

func replayCommand() *cobra.Command {
	return checkCommand(audit.Replay, &cobra.Command{
		Use:     "replay [ID...]",
		Short:   "Compute every run afresh, and compare to 1e-9",
		Long:    "Compute every run afresh, and compare its figures with the stored ones to 1e-9." + aboutChecks,
		Example: "  coinbet runs replay --db paper.db\n  coinbet runs replay 3f9a",
	})
}

func checkCommand(check func(*store.Store, audit.Options) (audit.Report, error), cmd *cobra.Command) *cobra.Command {
	selection, reader := filterflags.Add(cmd), fileflags.Add(cmd)
	files := cmd.Flags().StringArray("file", nil, "a `file` of losses of which the archive has only the hash; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		return withSelection(cmd, selection, ids, func(db *store.Store, filter store.Filter) error {
			options := audit.Options{Filter: filter}
			var failure error
			for _, path := range *files {
				table, err := reader.Read(cmd, path)
				if failure = cmp.Or(failure, err); err == nil {
					options.Tables = append(options.Tables, table)
				}
			}
			// Several files may also be the models of one comparison, or the parts of one model.
			for _, reader.Joins = range []bool{false, true} {
				if len(*files) > 1 && !slices.Contains(*files, "-") {
					if table, err := reader.Read(cmd, *files...); err == nil {
						options.Tables, failure = append(options.Tables, table), nil
					}
				}
			}
			if failure != nil {
				return failure
			}
			report, err := check(db, options)
			if err != nil && notice.Of(err).Code != "not-passed" {
				return err
			}
			_, printErr := fmt.Fprintln(cmd.OutOrStdout(), report.In(notice.CommandLine))
			return cmp.Or(err, printErr)
		})
	}
	return cmd
}
