package kernel

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

// Lab returns coinbet lab.
func Lab() *cobra.Command {
	return &cobra.Command{
		Use:   "lab [JUPYTERLAB ARGUMENTS]",
		Short: "Register the kernel and start JupyterLab",
		Long: `Register the kernel and start JupyterLab in the current folder. All arguments go to JupyterLab.
Its defaults stay: it listens on this machine only, and asks for a token.`,
		Example:            "  coinbet lab\n  coinbet lab notebooks/quickstart.ipynb --port 8890",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
				return cmd.Help()
			}
			program, err := exec.LookPath("jupyter-lab")
			if err != nil {
				return errors.New("JupyterLab is not on the PATH; install it with\n\n    python3 -m pip install jupyterlab\n\nor use coinbet run NOTEBOOK, which needs no Jupyter")
			}
			if _, err := install(""); err != nil {
				return err
			}
			lab := exec.Command(program, args...)
			lab.Stdin, lab.Stdout, lab.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			if err := supervise(lab); err != nil {
				return fmt.Errorf("JupyterLab failed: %w", err)
			}
			return nil
		},
	}
}

// supervise runs a program until it ends. The terminal sends it Ctrl-C itself,
// and JupyterLab then asks before it quits; SIGTERM must be passed on.
func supervise(program *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := program.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			if received == syscall.SIGTERM {
				_ = program.Process.Signal(received) // it may have just ended
			}
		}
	}()
	return program.Wait()
}
