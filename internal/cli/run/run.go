// Package run is the command that executes a notebook without Jupyter.
package run

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/kernel/engine"
	"github.com/coinbet/coinbet/internal/kernel/notebook"
)

// ErrDatabaseFlag refuses --db on the commands that run notebooks.
var ErrDatabaseFlag = errors.New(
	"--db does not apply to a notebook: its cells open their own archive, so change the path there")

// HideDatabaseFlag takes the program's --db out of the help of a command and its subcommands.
func HideDatabaseFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().String("db", "", "")
	cmd.PersistentFlags().Lookup("db").Hidden = true
}

type options struct {
	out         string
	force       bool
	allowErrors bool
	parameters  []string
}

// Command returns coinbet run.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "run NOTEBOOK",
		Short: "Execute a notebook, with no Jupyter installed",
		Long: `Execute a notebook's cells in order, in the current folder, and print their output as text.

A failing cell stops the run. --out is written even then, with the error under its cell.
A cell tagged raises-exception may fail, and one tagged skip-execution is left as it is.

-p gives a new value to a variable or constant of the cell tagged parameters, in a cell
that is added after it. The value of a string is its text; any other is a Go expression.`,
		Example: "  coinbet run notebooks/quickstart.ipynb\n" +
			"  coinbet run study.ipynb -p delta=0.01 -p file=losses.csv --out study-done.ipynb",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"ipynb"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("db") {
				return ErrDatabaseFlag
			}
			return runFile(cmd, args[0], o)
		},
	}
	cmd.Flags().StringVar(&o.out, "out", "", "write the executed notebook to this `file`")
	cmd.Flags().BoolVar(&o.force, "force", false, "let --out replace a document that coinbet run did not write")
	cmd.Flags().BoolVar(&o.allowErrors, "allow-errors", false, "go on after a cell fails")
	cmd.Flags().StringArrayVarP(&o.parameters, "parameter", "p", nil, "set `NAME=VALUE` after the parameters cell")
	HideDatabaseFlag(cmd)
	return cmd
}

func runFile(cmd *cobra.Command, path string, o options) error {
	book, err := notebook.Read(path)
	if err != nil {
		return err
	}
	language := strings.ToLower(book.Setting("kernelspec", "language"))
	if language != "" && language != engine.Language {
		return fmt.Errorf("%s is a %s notebook, and coinbet runs Go", path, language)
	}
	injection, err := inject(book, o.parameters)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	out, err := destination(book, o)
	if err != nil {
		return err
	}
	ctx, stop := shell.UntilSignal(cmd)
	defer stop()
	r := &runner{stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(), allowErrors: o.allowErrors, injection: injection}
	if err = r.run(ctx, book); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	if o.out == "" {
		return err
	}
	return errors.Join(err, write(book, out))
}
