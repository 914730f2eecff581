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
	"github.com/coinbet/coinbet/internal/format/atomicfile"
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
Printed ends are rounded outward, and CSV and JSON keep full precision. Repetitions
are averaged. Runs that differ in anything else get rows or lines of their own.`,
		Example: `  coinbet export --format latex --experiment digits --bold --out table.tex
  coinbet export --format text --value width --rows method --columns delta
  coinbet export --raw --format csv > runs.csv
  coinbet export --value coverage --out coverage.pdf
  coinbet export --plot trace --id 3fa9 --out trace.svg`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("export takes no argument such as %q: name the archive with --db, the runs with --experiment and the file to write with --out", args[0])
			}
			return nil
		},
	}
	f := addFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error { return f.run() }
	return cmd
}

func (f *flags) run() (err error) {
	if err := f.settle(); err != nil {
		return err
	}
	filter, err := f.filter.Filter()
	if err != nil {
		return err
	}
	archive, err := store.OpenReadOnly(shell.Database(f.cmd))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()

	runs := report.FromStore(archive, filter).Pooling(f.pool...)
	if f.cmd.Flags().Changed("truth") {
		runs = runs.WithTruth(f.truth)
	}
	write := func(w io.Writer, format report.Format) error { return runs.WriteRaw(w, format, f.table) }
	switch {
	case f.format.IsFigure():
		figure, err := f.figure(archive, filter, runs)
		if err != nil {
			return err
		}
		write = figure.Write
	case !f.raw:
		table, err := runs.Table(f.table)
		if err != nil {
			return err
		}
		write = table.Write
	}
	return f.deliver(func(w io.Writer) error { return write(w, f.format) })
}

func (f *flags) deliver(write func(io.Writer) error) error {
	if f.out == "" {
		stdout := f.cmd.OutOrStdout()
		if file, ok := stdout.(*os.File); ok && (f.format == report.PDF || f.format == report.PNG) && term.IsTerminal(int(file.Fd())) {
			return fmt.Errorf("a terminal cannot show %s: name a file with --out", f.format)
		}
		return write(stdout)
	}
	out, outErr := os.Stat(f.out)
	archive, archiveErr := os.Stat(shell.Database(f.cmd))
	if outErr == nil && archiveErr == nil && os.SameFile(out, archive) {
		return fmt.Errorf("--out %s is the archive itself: name another file", f.out)
	}
	ctx, stop := shell.UntilSignal(f.cmd)
	defer stop()
	return atomicfile.Write(f.out, func(w io.Writer) error { return write(interruptible{ctx, w}) })
}

// An interruptible fails once its context ends, so that Ctrl-C leaves no half-written file behind.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if i.ctx.Err() != nil {
		return 0, errors.New("interrupted: the file is as it was")
	}
	return i.w.Write(p)
}

func (f *flags) figure(archive *store.Store, filter store.Filter, runs report.Runs) (figure *report.Figure, err error) {
	if o := f.table; f.plot == "" {
		figure, err = runs.Plot(report.PlotOptions{X: f.x, Lines: f.lines, Value: o.Value, Spread: o.Spread, Names: o.Names, Command: o.Command})
	} else {
		figure, err = f.figureOfOneRun(archive, filter)
	}
	if err != nil {
		return nil, err
	}
	figure.Title, figure.Math, figure.Standalone = cmp.Or(f.table.Caption, figure.Title), f.table.Math, f.table.Standalone
	figure.Width, figure.Height = f.width, f.height
	if f.table.NoNotes {
		figure.Comments, figure.Notes = append(figure.Comments, figure.Notes...), nil
	}
	return figure, nil
}

func (f *flags) figureOfOneRun(archive *store.Store, filter store.Filter) (figure *report.Figure, err error) {
	if err := archive.Require(filter); err != nil {
		return nil, err
	}
	count, err := archive.Count(filter)
	if err != nil {
		return nil, err
	}
	if count > 1 {
		return nil, fmt.Errorf("--plot %s draws one run, and %d are selected: choose one with --id, from coinbet runs list", f.plot, count)
	}
	err = archive.Walk(filter, func(r store.Run, altered error) error {
		if altered != nil {
			return altered
		}
		if figure, err = plots[f.plot](r.Result); err == nil {
			figure.Comments = []string{f.table.Command, "run " + r.ID}
		}
		return err
	})
	if err == nil && figure == nil {
		err = archive.Require(filter) // another process has deleted the run
	}
	return figure, err
}
