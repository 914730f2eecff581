package kernel

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/coinbet/coinbet/internal/cli/run"
	"github.com/coinbet/coinbet/internal/notice"
)

// Lab returns coinbet lab.
func Lab() *cobra.Command {
	cmd := &cobra.Command{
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
			if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg+"=", "--db=") }) {
				return run.ErrDatabaseFlag
			}
			program, err := exec.LookPath("jupyter-lab")
			if err != nil {
				return errors.New("JupyterLab is not on the PATH; install it with\n\n" +
					"    python3 -m pip install jupyterlab\n\nor use coinbet run NOTEBOOK, which needs no Jupyter")
			}
			// A registration that the user has written is used as it is.
			if _, err := install("", false); err != nil && notice.Of(err).Code != "replaces-document" {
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
	run.HideDatabaseFlag(cmd)
	return cmd
}

// supervise runs JupyterLab until it ends. A terminal sends it Ctrl-C itself, and it then asks before
// it quits. Without one, as under docker run, only this process gets the signal, and must stop it.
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
			if received == syscall.SIGTERM || !term.IsTerminal(int(os.Stdin.Fd())) {
				_ = program.Process.Signal(syscall.SIGTERM) // it may have just ended
			}
		}
	}()
	return program.Wait()
}
