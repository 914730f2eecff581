// Package shell holds what all commands share: how they start and fail, the
// --db flag and the terminal's progress bar.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// ErrNotPassed ends a command with the status 3 and no message. Its answer is "no", which is a result and no failure.
var ErrNotPassed = errors.New("not passed")

// FromPython reports whether the Python package started this process, so that no command line means anything to its user.
func FromPython() bool { return fromPython != nil }

// Main runs cmd as this process and exits.
func Main(cmd *cobra.Command) {
	if path := os.Getenv(callVariable); path != "" {
		_ = os.Unsetenv(callVariable)            // the processes that a command starts are no calls of Python's
		fromPython, _, _ = cmd.Find(os.Args[1:]) // Run reports an unknown command
		args, err := pythonArguments(fromPython, path)
		if err != nil {
			os.Exit(fail(cmd, err))
		}
		os.Args = append(os.Args, args...)
	}
	os.Exit(Run(context.Background(), cmd, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run executes cmd on the given arguments and streams, and returns the exit status.
func Run(ctx context.Context, cmd *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cmd.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	cmd.SetIn(stdin)
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if unknown, is := errors.AsType[*pflag.NotExistError](err); is && unknown.GetSpecifiedShortnames() == "" {
			err = notice.Refuse("unknown-flag", "unknown flag: %s", notice.Option{Flag: unknown.GetSpecifiedName()})
		}
		return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
	})
	cmd.PersistentPreRun = func(c *cobra.Command, _ []string) { warnOfRepeats(c, args) }
	ctx, cancel := context.WithCancel(ctx) // ends whatever the command has left running
	defer cancel()
	ctx = host.With(ctx, host.Host{NewBar: terminalBars(stderr), Warn: func(n notice.Notice) { Warn(cmd, n) }})
	err := cmd.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err == ErrNotPassed { //nolint:errorlint // joined to a failure, it is a failure
		return 3
	}
	return fail(cmd, err)
}

func fail(cmd *cobra.Command, err error) (status int) {
	show(cmd, cmd.Name()+": ", message{Notice: notice.Of(err), Level: "error", Words: notice.Words(err, dialect)})
	return 1
}

// UntilSignal returns a context that Ctrl-C, SIGTERM or a closed terminal ends, for a command that
// must tidy up before it exits. A second signal ends the process.
func UntilSignal(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// AddDatabaseFlag gives cmd and its subcommands --db.
func AddDatabaseFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().String("db", "results.db", "the archive's `path`")
}

// Database returns the value of --db.
func Database(cmd *cobra.Command) string {
	return cmd.Flag("db").Value.String()
}

// CountRuns returns "1 run" or "2 runs".
func CountRuns(count int) string {
	if count == 1 {
		return "1 run"
	}
	return fmt.Sprintf("%d runs", count)
}
