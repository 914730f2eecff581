package intervals

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// The values of --stop.
const (
	stopAtFirst = "first"
	stopAtAll   = "all"
)

type compareFlags struct {
	*requestFlags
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
	f.files.Compares = true
	flags := cmd.Flags()
	flags.BoolVar(&f.comparer.Planned, "planned", false,
		"--columns was chosen before the rows were seen, so the others get no δ")
	flags.StringVar(&f.stop, "stop", "", "`when` to stop reading: at the first verdict or, with --stop=all, "+
		"once every pair has one")
	flags.Lookup("stop").NoOptDefVal = stopAtFirst
	flags.String("weights", "", groupWeightsHelp)
	addOptionalNumber(cmd, &f.comparer.NoWorseThan, "no-worse-than",
		"a gate: the exit status is 3 unless each later model is shown to be worse by at most `M`")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if err := f.check(paths); err != nil {
			return err
		}
		comparisons, err := f.compare(paths)
		if err != nil {
			return err
		}
		return f.conclude(comparisons)
	}
	return cmd
}

// check completes the request from the flags.
func (f *compareFlags) check(paths []string) (err error) {
	switch {
	case f.given("stop") && f.stop != stopAtFirst && f.stop != stopAtAll:
		return fmt.Errorf("--stop is %q; give --stop alone, or --stop=all", f.stop)
	case f.stop == stopAtFirst && slices.Contains(paths, stopAtAll) && f.isStream(stopAtAll):
		return errors.New("write --stop=all with the equals sign")
	}
	method := coinbet.Mixture
	if f.comparer.NoWorseThan != nil || f.given("by") { // these are asked once, of a finished file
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

func (f *compareFlags) compare(paths []string) (coinbet.Comparisons, error) {
	if f.stop != "" {
		return f.untilVerdict(paths)
	}
	losses, err := f.readTable(paths, false)
	if err != nil {
		return nil, err
	}
	return f.comparer.Compare(f.cmd.Context(), losses, f.req)
}

// untilVerdict also ends, with the rows so far, at their end and on a signal.
func (f *compareFlags) untilVerdict(paths []string) (coinbet.Comparisons, error) {
	rows, err := f.openFeed(paths)
	if err != nil {
		return nil, err
	}
	s, err := f.comparer.Sequence(rows.M, rows.Description, f.req)
	if err != nil {
		return nil, err
	}
	losses, err := rows.follow(s.Add, func() bool { return s.Undecided() == 0 || f.stop == stopAtFirst && s.Decided() > 0 })
	if err != nil {
		return nil, err
	}
	return s.WithRows(losses)
}

// pairFields are what a comparison's record has in place of a family's fields.
type pairFields struct {
	Member     int     `json:"member,omitempty"`
	First      string  `json:"first,omitempty"`
	Second     string  `json:"second,omitempty"`
	Verdict    string  `json:"verdict,omitempty"`
	Gate       string  `json:"gate,omitempty"`
	DecidedAt  int     `json:"decided_at,omitempty"`
	Pairs      int     `json:"pairs,omitempty"`
	TotalDelta float64 `json:"total_delta,omitempty"`
}

// conclude prints and stores the comparisons, and gives a gate's answer.
func (f *compareFlags) conclude(comparisons coinbet.Comparisons) error {
	err := f.reportAs(comparisons.Text(), func(i int, line *record) {
		c := comparisons[i]
		line.pairFields = pairFields{i + 1, c.First, c.Second, c.Verdict, c.Gate, c.DecidedAt, c.Pairs, c.Delta}
		line.KL, line.family = 0, nil
		if c.Pairs == len(comparisons) { // no pair was picked, so each holds at its own share too
			line.Delta, line.RequestedDelta = c.Share, c.Share
		}
	}, comparisons.Results()...)
	if err != nil {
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
