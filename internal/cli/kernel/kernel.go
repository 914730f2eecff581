// Package kernel has the commands that join coinbet to Jupyter.
package kernel

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/run"
	"github.com/coinbet/coinbet/internal/kernel/engine"
	"github.com/coinbet/coinbet/internal/kernel/jupyter"
)

// Command returns coinbet kernel.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "kernel",
		Short:   "Register the Go kernel with Jupyter",
		Example: "  coinbet kernel install",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	run.HideDatabaseFlag(cmd)
	cmd.AddCommand(installCommand(), serveCommand())
	return cmd
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve CONNECTION_FILE",
		Short:   "Be the kernel; Jupyter runs this",
		Example: "  coinbet kernel serve kernel-1234.json",
		Hidden:  true,
		Args:    cobra.MinimumNArgs(1), // jupyter run adds its own arguments
		RunE: func(cmd *cobra.Command, args []string) error {
			return jupyter.Serve(cmd.Context(), args[0], cmd.ErrOrStderr())
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func installCommand() *cobra.Command {
	var prefix string
	var force bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Register the kernel, named coinbet, for this user",
		Long: `Register the kernel with Jupyter, which lists it as "` + engine.DisplayName + `".

A coinbet on the PATH, or one that pip installed, is used where it is. Any other, as under
go run, is copied beside the registration: install again after you change it.`,
		Example: "  coinbet kernel install\n  coinbet kernel install --prefix \"$CONDA_PREFIX\"",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := install(prefix, force)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Registered the kernel %s in %s\n", engine.KernelName, folder)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&prefix, "prefix", "",
		"register it for all users of the Python environment in this `folder`")
	cmd.Flags().BoolVar(&force, "force", false, "replace a registration of this name that starts another command")
	return cmd
}

func install(prefix string, force bool) (folder string, err error) {
	data := filepath.Join(prefix, "share", "jupyter")
	if prefix == "" {
		data, err = jupyter.DataFolder()
	}
	if err == nil {
		folder, err = jupyter.Install(data, force)
	}
	if err != nil {
		return "", fmt.Errorf("cannot register the kernel: %w", err)
	}
	return folder, nil
}
