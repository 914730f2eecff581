package intervals

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// The values of --stop.
const (
	stopAtFirst = "first"
	stopAtAll   = "all"
)

type compareFlags struct {
	*requestFlags
	out      *output
	comparer coinbet.Comparer
	stop     string
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare FILE [FILE...]",
		Short: "Say whether one model is better than another, on the same examples",
		Long: `Compute the interval for the second model's expected loss minus the first's, and give a verdict:
better, worse, or not yet told apart. A lower loss is better, unless --higher-is-better is given.

Give one file with a column for each model, or a file for each model. Rows of several files are paired by
their labels where they have them, and otherwise by position. With more than two models every pair is
compared, and δ is shared among the pairs. They are stored together, as one run.`,
		Example: `  coinbet compare errors.csv
  coinbet compare errors.csv --columns old,new --planned
  coinbet compare old.jsonl new.jsonl --loss correct --higher-is-better
  coinbet compare old.csv new.csv --no-worse-than 0.01
  python evaluate.py | coinbet compare - --stop`,
		Args: fixedModels,
	}
	const methodHelp = "one `name` from coinbet methods (default mixture; gaffke with --by or --no-worse-than)"
	f := &compareFlags{requestFlags: addSampleFlags(cmd, methodHelp)}
	f.out = addOutputFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.comparer.Planned, "planned", false,
		"--columns was chosen before the rows were seen, so the others get no δ")
	flags.StringVar(&f.stop, "stop", "", "`when` to stop reading: at the first verdict or, with --stop=all, "+
		"once every pair has one")
	flags.Lookup("stop").NoOptDefVal = stopAtFirst
	flags.StringVar(&f.weights, "weights", "", groupWeightsHelp)
	margin := optionalNumber(cmd, "no-worse-than", "a gate: the exit status is 3 unless each later model is shown to be worse "+
		"by at most `M`")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		f.comparer.NoWorseThan = margin()
		if err := f.check(paths); err != nil {
			return err
		}
		compare := f.atOnce
		if f.stop != "" {
			compare = f.untilVerdict
		}
		comparisons, err := compare(cmd.Context(), paths)
		if err != nil {
			return err
		}
		return f.report(comparisons)
	}
	return cmd
}

// check completes the request from the flags.
func (f *compareFlags) check(paths []string) (err error) {
	switch {
	case f.cmd.Flags().Changed("stop") && f.stop != stopAtFirst && f.stop != stopAtAll:
		return fmt.Errorf("--stop is %q; give --stop alone, or --stop=all", f.stop)
	case f.stop == stopAtFirst && slices.Contains(paths, stopAtAll) && f.isStream(stopAtAll):
		return errors.New("write --stop=all with the equals sign")
	}
	method := coinbet.Mixture
	if f.comparer.NoWorseThan != nil || f.cmd.Flags().Changed("by") { // these are asked once, of a finished file
		if method = classic.Gaffke; f.stop != "" {
			return notice.Refuse("fixed-n", "%s and %s hold for a fixed n, so they cannot go with %s",
				notice.Option{Flag: "by"}, notice.Option{Flag: "no-worse-than"}, notice.Option{Flag: "stop"})
		}
	}
	f.comparer.Method, err = f.oneMethod(method)
	if m := f.comparer.Method; m.Name != "" && f.stop != "" && m.Guarantee != coinbet.Anytime {
		return fmt.Errorf("--stop looks after every row, so it needs a method that is uniform over n, such as mixture; "+
			"%s is not", m)
	}
	if m := f.comparer.Method; m.Needs.Binary {
		return fmt.Errorf("%s needs losses that are all 0 or 1, which differences are not: at a fixed n, use gaffke", m)
	}
	return err
}

func (f *compareFlags) atOnce(ctx context.Context, paths []string) (coinbet.Comparisons, error) {
	losses, err := f.readFixedModels(f.out, paths)
	if err != nil {
		return nil, err
	}
	return f.comparer.Compare(ctx, losses, f.req)
}

// untilVerdict also ends, with the rows so far, at their end and on a signal.
func (f *compareFlags) untilVerdict(ctx context.Context, paths []string) (coinbet.Comparisons, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows, err := f.openFeed(ctx, f.out, paths...)
	if err != nil {
		return nil, err
	}
	s, err := f.comparer.Sequence(rows.M(), rows.Description(), f.req)
	if err != nil {
		return nil, err
	}
	interrupted, release := shell.UntilSignal(f.cmd)
	defer release()
	for s.Undecided() > 0 && (f.stop == stopAtAll || s.Decided() == 0) {
		row, err := rows.next(interrupted)
		if err == nil && row == nil {
			break
		}
		if err == nil {
			err = s.Add(row...)
		}
		if err != nil {
			return nil, err
		}
	}
	if s.N() == 0 {
		return s.Comparisons()
	}
	losses, err := rows.taken()
	if err != nil {
		return nil, err
	}
	return s.WithRows(losses)
}

// A comparisonRecord is a comparison as --json prints it.
type comparisonRecord struct {
	record
	Member     int     `json:"member"`
	First      string  `json:"first"`
	Second     string  `json:"second"`
	Verdict    string  `json:"verdict"`
	Gate       string  `json:"gate,omitempty"`
	DecidedAt  int     `json:"decided_at,omitempty"`
	Pairs      int     `json:"pairs"`
	TotalDelta float64 `json:"total_delta"`
}

// report prints the comparisons, and then stores their family.
func (f *compareFlags) report(comparisons coinbet.Comparisons) (err error) {
	runs := f.out.runsOf(comparisons.Results(), f.files)
	if f.out.json {
		err = f.printJSON(comparisons, runs[0])
	} else {
		_, err = fmt.Fprintln(f.cmd.OutOrStdout(), comparisons.Text())
	}
	if err = errors.Join(err, f.out.save(runs)); err != nil {
		return err
	}
	gated := f.comparer.NoWorseThan != nil
	if slices.ContainsFunc(comparisons, coinbet.Comparison.Open) {
		goal := notice.Option{Flag: "verdict"}
		if gated {
			goal = notice.Option{Flag: "no-worse-than"}.Is(fmt.Sprint(*f.comparer.NoWorseThan))
		}
		shell.Tell(f.cmd, notice.ForAuthor("see-plan", "coinbet plan with %s forecasts how many examples would settle a pair.", goal))
	}
	if gated && !comparisons.Passed() {
		return shell.ErrNotPassed
	}
	return nil
}

func (f *compareFlags) printJSON(comparisons coinbet.Comparisons, family store.Run) error {
	stored, err := f.out.storedRecord(family)
	encoder := json.NewEncoder(f.cmd.OutOrStdout())
	for i := 0; i < len(comparisons) && err == nil; i++ {
		c := comparisons[i]
		c.Notices = family.Notices
		line := recordOf(&c.Result)
		line.ID, line.Params, line.Metrics, line.KL = stored.ID, stored.Params, stored.Metrics, 0
		if c.Pairs == len(comparisons) { // no pair was picked, so each holds at its own share too
			line.Delta, line.RequestedDelta = c.Share, c.Share
		}
		err = encoder.Encode(comparisonRecord{line, i + 1, c.First, c.Second, c.Verdict, c.Gate, c.DecidedAt, c.Pairs, c.Delta})
	}
	return err
}
