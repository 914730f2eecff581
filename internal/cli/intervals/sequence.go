package intervals

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/rounding"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

func sequenceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sequence FILE|-",
		Short: "Print the running interval as rows arrive",
		Long: `Print the running intersection of the intervals after 1, 2, 3, … rows, for a fixed posterior.

All the printed intervals hold together, so you may stop when you like. The last one is stored when the
input ends, on Ctrl-C, or when the terminal closes. If the intersection becomes empty, the rows are probably
not i.i.d.: the command says so, stores nothing and fails.

A file's rows are taken in a random order, since files are often sorted. For a log that grows and is looked at
again, give --in-order. A pipe keeps its order.`,
		Example: `  coinbet sequence errors.csv --every 100
  python evaluate.py | coinbet sequence - --side upper`,
		Args: oneFile,
	}
	f := addRequestFlags(cmd)
	every := cmd.Flags().Int("every", 1, "print after every `K` rows, and after the last")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		w := &watch{out: f.output, every: *every, lines: bufio.NewWriterSize(cmd.OutOrStdout(), 1<<16)}
		if w.sizes, err = f.sizes(); err != nil {
			return err
		}
		if w.every < 1 || w.sizes != nil && f.given("every") {
			return errors.New("--every must be at least 1, and cannot be combined with --grid")
		}
		rows, err := f.openFeed(args)
		if err != nil {
			return err
		}
		if err := w.start(f, rows.Input); err != nil {
			return err
		}
		results, err := w.follow(rows, f.isStream(args[0]))
		printErr := w.lines.Flush()
		if err != nil {
			return err
		}
		return errors.Join(printErr, f.save(f.runsOf(results)))
	}
	return cmd
}

// A watch follows one sequence for each method.
type watch struct {
	out   *output
	every int
	sizes []int // replaces every
	lines *bufio.Writer

	sequences  []*coinbet.Sequence
	shown      []coinbet.Result // each one's last printed line
	constants  []string         // each one's m, δ and KL, as a line shows them
	n, printed int
}

// start is given all the rows that are at hand, so that the guards see them before the first line.
func (w *watch) start(f *requestFlags, in coinbet.Input) error {
	if err := f.readPosterior(in); err != nil {
		return err
	}
	if f.req.Running = true; f.req.Posterior.Draws {
		return notice.Refuse("fixed-n", "no method for %s is uniform over n, so none holds as rows arrive: use bound",
			notice.Option{Flag: "draws"})
	}
	selected, err := methods.Select(f.methods, in, f.req)
	if err != nil {
		return err
	}
	for _, m := range selected {
		s, err := coinbet.NewSequence(m, in.M, in.Description, f.req)
		if err != nil {
			return err
		}
		w.sequences = append(w.sequences, s)
	}
	return nil
}

// follow returns the last intervals. Rows that may be endless are left once nobody reads the lines.
func (w *watch) follow(rows *feed, endless bool) (coinbet.Results, error) {
	losses, err := rows.follow(w.add, func() bool {
		if endless && len(rows.rows) == 0 { // the next row may be long in coming
			_ = w.lines.Flush() // the writer keeps its error for the last flush
		}
		return endless && shell.ReaderGone(w.out.cmd)
	})
	if err == nil && w.printed < w.n {
		err = w.print()
	}
	if err != nil {
		return nil, err
	}
	return w.results(losses)
}

func (w *watch) add(row ...float64) error {
	w.n++
	for _, s := range w.sequences {
		if err := s.Add(row...); err != nil {
			return err
		}
		if s.Empty() {
			_, err := s.Result()
			return err
		}
	}
	if _, listed := slices.BinarySearch(w.sizes, w.n); listed || w.sizes == nil && w.n%w.every == 0 {
		return w.print()
	}
	return nil
}

func (w *watch) results(losses *coinbet.Losses) (results coinbet.Results, err error) {
	results = make(coinbet.Results, len(w.sequences))
	for i, s := range w.sequences {
		if results[i], err = s.Result(); err != nil {
			return nil, err
		}
		results[i].Losses = losses
	}
	return results, nil
}

// print leaves a failed write to the last flush, so that the run is still stored.
func (w *watch) print() (err error) {
	if w.printed == 0 {
		if w.shown, err = w.results(nil); err != nil {
			return err
		}
		w.out.warn(coinbet.Results(w.shown).Notices())
		for _, r := range w.shown {
			w.constants = append(w.constants, fmt.Sprintf("  %-5v  %-8v  %-10.6g  ", r.M, r.Delta, r.KL))
		}
		if !w.out.json {
			fmt.Fprintf(w.lines, "%-18s  %9s  %-5s  %-8s  %-10s  %-11s  %-9s  upper\n", "method", "n", "m", "δ", "KL",
				"empirical", "lower")
		}
	}
	w.printed = w.n
	for i, s := range w.sequences {
		r := &w.shown[i]
		r.N, r.Empirical = w.n, s.Empirical()
		if r.Lower, r.Upper = s.Interval(); w.out.json {
			_ = json.NewEncoder(w.lines).Encode(recordOf(r))
		} else {
			_, _ = w.lines.Write(appendLine(w.lines.AvailableBuffer(), r, w.constants[i]))
		}
	}
	return nil
}

// appendLine avoids package fmt, which would cost more than the interval does.
func appendLine(line []byte, r *coinbet.Result, constants string) []byte {
	const spaces = "                    "
	pad := func(text string, width int) string { return spaces[:max(0, width-len(text))] }
	n, empirical, lower := strconv.Itoa(r.N), strconv.FormatFloat(r.Empirical, 'g', 6, 64), rounding.Down(r.Lower, 6)
	for _, text := range [...]string{
		r.Method, pad(r.Method, 18), "  ", pad(n, 9), n, constants, empirical, pad(empirical, 11), "  ",
		lower, pad(lower, 9), "  ", rounding.Up(r.Upper, 6), "\n",
	} {
		line = append(line, text...)
	}
	return line
}
