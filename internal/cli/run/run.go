// Package run is the command that executes a notebook without Jupyter.
package run

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/kernel/engine"
	"github.com/coinbet/coinbet/internal/kernel/notebook"
)

// Command returns coinbet run.
func Command() *cobra.Command {
	var out string
	var allowErrors bool
	cmd := &cobra.Command{
		Use:   "run NOTEBOOK",
		Short: "Execute a notebook, with no Jupyter installed",
		Long: `Execute a notebook's cells in order, in the current folder, and print their output as text.

A failing cell stops the run. --out is written even then, with the error under its cell.
A cell tagged raises-exception may fail, and one tagged skip-execution is left as it is.`,
		Example:           "  coinbet run notebooks/quickstart.ipynb\n  coinbet run study.ipynb --out study-done.ipynb",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"ipynb"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("db") {
				return errors.New("--db does not apply to a notebook: its cells open their own archive, so change the path there")
			}
			return runFile(cmd, args[0], out, allowErrors)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the executed notebook to this `file`")
	cmd.Flags().BoolVar(&allowErrors, "allow-errors", false, "go on after a cell fails")
	return cmd
}

func runFile(cmd *cobra.Command, path, out string, allowErrors bool) error {
	book, err := notebook.Read(path)
	if err != nil {
		return err
	}
	if language := book.Language(); language != "" && language != engine.Language {
		return fmt.Errorf("%s is a %s notebook, and coinbet runs Go", path, language)
	}
	if out != "" {
		if out, err = destination(out); err != nil {
			return err
		}
	}
	ctx, stop := shell.UntilSignal(cmd)
	defer stop()
	r := &runner{stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(), allowErrors: allowErrors}
	if err = r.run(ctx, book); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	if out == "" {
		return err
	}
	return errors.Join(err, write(book, out))
}

// destination checks a path before the cells run, and fixes it in case they change the folder.
func destination(path string) (string, error) {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return "", fmt.Errorf("--out needs a folder that exists: %w", err)
	}
	return filepath.Abs(path)
}

func write(book *notebook.Notebook, path string) error {
	book.SetMetadata("kernelspec", map[string]string{"name": engine.KernelName, "display_name": engine.DisplayName, "language": engine.Language})
	book.SetMetadata("language_info", engine.LanguageInfo())
	data, err := book.Encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
