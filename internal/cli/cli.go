// Package cli assembles the coinbet program from its commands.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/export"
	"github.com/coinbet/coinbet/internal/cli/intervals"
	"github.com/coinbet/coinbet/internal/cli/kernel"
	"github.com/coinbet/coinbet/internal/cli/run"
	"github.com/coinbet/coinbet/internal/cli/runs"
	"github.com/coinbet/coinbet/internal/cli/setup"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/cli/sweep"
	"github.com/coinbet/coinbet/internal/version"
)

// Command returns the program's root command.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:     "coinbet",
		Short:   "Certified PAC-Bayes confidence intervals from a table of losses",
		Example: "  coinbet bound losses.csv --prior uniform\n  coinbet export --format latex",
		Version: version.Program(),
	}
	shell.AddDatabaseFlag(root)

	root.AddCommand(intervals.Commands()...)
	root.AddCommand(sweep.Command(), runs.Command(), export.Command(), run.Command(), kernel.Lab(), kernel.Command(),
		setup.Init())
	root.AddCommand(setup.Completion(root)) // last, since it visits the others
	return root
}
