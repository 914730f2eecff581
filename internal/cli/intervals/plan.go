package intervals

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/plan"
)

// A planRecord is a plan as --json prints it.
type planRecord struct {
	N      *int         `json:"n"`
	Goal   string       `json:"goal"`
	Method string       `json:"method"`
	Side   coinbet.Side `json:"side"`
	Delta  float64      `json:"delta"`
	Power  float64      `json:"power"`
	Reason string       `json:"reason,omitempty"`
}

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [FILE...]",
		Short: "Forecast how many examples a goal needs",
		Long: `Forecast the smallest n from which on a goal is met with the probability --power, if new examples are like
those of a pilot. Give the pilot's file, or its empirical loss. For --verdict and --no-worse-than it has two models.

A goal for one end plans for that end alone, unless you give --side both. Nothing is stored.
The exit status is 3 if no n reaches the goal.`,
		Example: `  coinbet plan --empirical 0.08 --upper 0.1
  coinbet plan --empirical 0.125 --kl 86.6 --upper 0.15
  coinbet plan pilot.csv --width 0.02 --figure power.svg
  coinbet plan old.csv new.csv --verdict`,
	}
	var goal plan.Goal
	var empirical *float64
	f, flags := addTableFlags(&output{cmd: cmd, noSave: true}), cmd.Flags()
	f.addPosteriorFlags()
	f.addFigureFlag("the power against n")
	flags.BoolVar(&f.template.Force, "force", false, "let --figure replace a file that is no figure")
	flags.StringSliceVar(&f.methods, "method", nil, "the study's one method, by `name` (default gaffke, or mixture for a posterior)")
	flags.Uint64Var(&f.req.Seed, "seed", 0, "the `seed` of the resampling")
	flags.Float64Var(&goal.Power, "power", 0.8, "the `probability` with which the goal is to be met")
	flags.BoolVar(&goal.Verdict, "verdict", false, "goal: that two models be told apart")
	addOptionalNumber(cmd, &goal.Upper, "upper", "goal: an upper end of at most `U`")
	addOptionalNumber(cmd, &goal.Lower, "lower", "goal: a lower end of at least `L`")
	addOptionalNumber(cmd, &goal.Width, "width", "goal: an interval no wider than `W`")
	addOptionalNumber(cmd, &goal.NoWorseThan, "no-worse-than", "goal: that the second model pass a gate with the margin `M`")
	addOptionalNumber(cmd, &empirical, "empirical", "in place of a file: the pilot's empirical `loss`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	flags.Bool("no-save", false, "a plan is never stored")
	_ = flags.MarkHidden("no-save") // scripts may pass it to every command
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		if goal.Method, err = f.oneMethod(coinbet.Method{}); err != nil {
			return err
		}
		if goal.Power == 0 { // which the library takes for its default
			goal.Power = -1
		}
		if err := f.checkFigure(paths); err != nil {
			return err
		}
		f.files.Compares = goal.Verdict || goal.NoWorseThan != nil
		pilot, err := f.readPilot(paths, empirical)
		if err != nil {
			return err
		}
		p, err := plan.Examples(cmd.Context(), pilot, f.req, goal)
		if err != nil {
			return err
		}
		line := planRecord{nil, p.Goal, p.Method, p.Side, p.Delta, p.Power, p.Reason}
		if p.N == 0 {
			return cmp.Or(printAnswer(cmd, f.json, p.String(), line), shell.ErrNotPassed)
		}
		line.N = &p.N
		return cmp.Or(printAnswer(cmd, f.json, p.String(), line),
			f.draw(func() (coinbet.Curve, error) { return p.Curve(cmd.Context()) }))
	}
	return cmd
}

func (f *requestFlags) readPilot(paths []string, empirical *float64) (in coinbet.Input, err error) {
	if !f.given("side") {
		f.req.Side = ""
	}
	if (empirical == nil) == (len(paths) == 0) {
		return in, notice.Refuse("one-pilot", "a plan needs a pilot's file, or else %s", notice.Option{Flag: "empirical"})
	}
	if empirical != nil {
		return f.withoutFile(coinbet.Summary(*empirical, 1), notice.Option{Flag: "empirical"})
	}
	losses, err := f.readTable(paths, false)
	if err != nil {
		return in, err
	}
	return losses.Input(), f.readPosterior(losses.Input())
}
