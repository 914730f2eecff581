// Package export is the command that writes an archive's runs as a table or a figure.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/exported"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

// Command returns coinbet export.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write stored runs as a table or a figure",
		Long: `Write stored runs as a table or a figure.

A table has n down the side and methods across; a figure shows the width against n.
A family, such as a comparison or a leaderboard, has a row for each member in both.
Printed ends are rounded outward, and CSV and JSON keep full precision. Repetitions
are averaged. Runs that differ in anything else get rows or lines of their own.
Notes for the reader go into the file, and advice for you to standard error.`,
		Example: `  coinbet export --rows dataset --value upper,kl,test_error --spread sd --percent --out table.tex
  coinbet export --x dataset --value upper --spread sd --percent --out figure.pdf
  coinbet export --experiment leaderboard --percent --bold --out board.tex --out board.pdf
  coinbet export --check table.tex
  coinbet export --from table.tex --cell spam/coinbet
  coinbet export --format text --value width --rows method --columns delta
  coinbet export --raw --format csv > runs.csv
  coinbet export --value coverage --out coverage.pdf
  coinbet export --plot trace --id 3fa9 --out trace.svg`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("export takes no argument such as %q: name the archive with --db, "+
					"the runs with --experiment and the file to write with --out", args[0])
			}
			return nil
		},
	}
	f := addFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error { return f.run() }
	return cmd
}

// A job is the flags with the open archive.
type job struct {
	*flags
	ctx     context.Context
	archive *store.Store
	filter  store.Filter
}

func (f *flags) run() (err error) {
	old, outputs, err := f.settle()
	if err != nil {
		return err
	}
	j := job{flags: f, ctx: f.cmd.Context()}
	if j.filter, err = f.filter.Filter(); err != nil {
		return err
	}
	if j.archive, err = store.OpenReadOnly(shell.Database(f.cmd)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.archive.Close()) }()
	if f.given("check") {
		return j.checkFile(old, outputs[0].format)
	}
	for _, out := range outputs {
		if err := j.deliver(out); err != nil {
			return err
		}
	}
	return nil
}

// settle reads the file of --check or --from, checks the flags against each other, and completes the options.
func (f *flags) settle() (old exported.File, outputs []output, err error) {
	for _, name := range []string{"check", "from", "cell"} {
		if f.given(name) && f.cmd.Flag(name).Value.String() == "" {
			return old, nil, fmt.Errorf("--%s is empty: give it a value, or leave it out", name)
		}
	}
	fallback := "csv"
	if path := cmp.Or(f.check, f.from); path != "" {
		if old, err = exported.Read(path); err == nil {
			fallback, err = f.adopt(old)
		}
		if err != nil {
			return old, nil, err
		}
		if old.Command == "" && f.check == "" {
			return old, nil, fmt.Errorf("%s records no command, so --from has no flags to take from it", path)
		}
		if fallback == "" && f.format == "" {
			if fallback, err = exported.FormatOf(path); err != nil {
				return old, nil, fmt.Errorf("%w, or give --format", err)
			}
		}
	}
	if f.cell != "" && !exported.IsFigure(fallback) {
		fallback = "text"
	}
	if outputs, err = f.outputs(fallback); err != nil {
		return old, nil, err
	}
	if err := f.refuseIdleFlags(outputs); err != nil {
		return old, nil, err
	}
	return old, outputs, f.completeOptions()
}

// tell prints each notice once, however many files are written.
func (f *flags) tell(show func(*cobra.Command, notice.Notice), notices ...notice.Notice) {
	for _, n := range notices {
		if !f.told[n.String()] {
			f.told[n.String()] = true
			show(f.cmd, n)
		}
	}
}

func (j job) selected(filter store.Filter) report.Runs {
	runs := report.FromStore(j.archive, filter).Pooling(j.pool...).WithContext(j.ctx)
	if j.given("truth") {
		runs = runs.WithTruth(j.truth)
	}
	return runs
}

func (j job) options(format string) report.TableOptions {
	o := j.table
	o.Command = j.commandLine(format)
	return o
}

func (j job) layOut(format string) (*report.Table, error) {
	table, err := j.selected(j.filter).Table(j.options(format))
	if err == nil {
		j.tell(shell.Warn, table.Advice()...)
	}
	return table, err
}

// write writes what the flags ask for.
func (j job) write(w io.Writer, format string) error {
	if exported.IsFigure(format) {
		return j.writeFigure(w, format)
	} else if j.raw {
		return j.selected(j.filter).WriteRaw(w, format, j.options(format))
	}
	table, err := j.layOut(format)
	if err != nil {
		return err
	} else if j.cell == "" {
		return table.Write(w, format)
	}
	ids, err := table.IDs(j.cell)
	if err != nil {
		return err
	}
	return j.selected(store.Filter{IDs: ids}).WriteRaw(w, format, report.TableOptions{})
}

func (j job) deliver(out output) error {
	if out.path == "" {
		stdout, binary := j.cmd.OutOrStdout(), out.format == "pdf" || out.format == "png"
		if file, ok := stdout.(*os.File); ok && binary && term.IsTerminal(int(file.Fd())) {
			return fmt.Errorf("a terminal cannot show %s: name a file with --out", out.format)
		}
		return j.write(stdout, out.format)
	}
	ctx, stop := shell.UntilSignal(j.cmd) // so that Ctrl-C leaves no half-written file behind
	defer stop()
	j.ctx = ctx
	return exported.Target{Path: out.path, Force: j.table.Force, Sources: j.archive.Files}.Write(func(w io.Writer) error {
		if err := j.write(w, out.format); ctx.Err() == nil {
			return err
		}
		return errors.New("interrupted: the file is as it was")
	})
}
