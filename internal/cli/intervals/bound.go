package intervals

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/leaderboard"
	"github.com/coinbet/coinbet/pkg/methods"
)

func boundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bound [FILE...]",
		Short: "Compute intervals for a table of losses, or from an empirical loss, n and KL",
		Long: `Compute intervals for the expected loss of a posterior, and store them in the archive.

FILE has one row for each example and one column for each hypothesis: text, JSON, .npy, .npz or Parquet.
With several columns, give --prior, or --kl with --weights. For a posterior that can only be sampled, say
how the draws were made: --draws, --draw-every or --draw-means. For one network that was drawn from it,
give --log-ratio. Without a file, give --errors and --n, or --empirical, --n and --kl.
--by gives each group of one model's losses and, last, their mean. --weights then weighs the groups.
Printed ends are rounded outward.`,
		Example: `  coinbet bound errors.csv
  coinbet bound losses.csv --prior uniform --method coinbet,maurer --grid 2^3..2^8
  coinbet bound passes.npy --draw-every 250 --kl 86.6 --side upper
  coinbet bound --empirical 0.125 --n 30000 --kl 86.6
  coinbet bound --errors 30 --n 1000
  coinbet bound results.csv --loss wrong --by task
  coinbet bound latencies.csv --quantile 0.95`,
	}
	var quantile *float64
	f := addRequestFlags(cmd)
	f.files.Joins = true
	input, tuning := addInputFlags(f), addOptionFlags(cmd, methods.Options())
	cmd.Flags().Uint64Var(&f.req.Seed, "seed", 0, "the `seed` of a method's own random choices, fixed in advance")
	addOptionalNumber(cmd, &quantile, "quantile",
		"bound the quantile of this `level`, and not the mean (--range is then 0,inf by default)")
	cmd.Args = input.checkArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sizes, err := f.sizes()
		if err != nil {
			return err
		}
		if quantile != nil && !f.given("range") && !input.kind.NoLosses {
			_ = cmd.Flags().Set("range", "0,inf") // a text flag takes any value
		}
		in, err := input.read(args)
		if err != nil {
			return err
		}
		if f.req.Tuning = tuning.tuning(); quantile != nil {
			in = classic.OfQuantile(in, *quantile)
		}
		if in.Description.Groups != nil {
			return boundByGroup(f, in)
		}
		if f.methods == nil && input.kind.Name != in.Kind && quantile == nil {
			f.methods = []string{input.kind.Default}
		}
		selected, err := methods.Select(f.methods, in, f.req)
		if err != nil {
			return err
		}
		for _, unread := range methods.Unread(f.req.Tuning, selected) {
			shell.Warn(cmd, unread)
		}
		results, err := in.Grid(cmd.Context(), f.req, sizes, selected...)
		if err != nil {
			return err
		}
		return f.report(results...)
	}
	return cmd
}

func boundByGroup(f *requestFlags, in coinbet.Input) error {
	if f.given("grid") || !in.Description.Target.IsZero() {
		return notice.Refuse("in-groups", "%s gives the groups' means on all their rows: for a grid or a quantile, "+
			"take one group with %s", notice.Option{Flag: "by"}, notice.Option{Flag: "where"})
	}
	r, err := f.answer(leaderboard.Groups, in)
	if err != nil {
		return err
	}
	return f.report(r)
}
