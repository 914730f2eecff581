package intervals

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/methods"
)

func boundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bound [FILE]",
		Short: "Compute intervals for a table of losses, or from an empirical loss, n and KL",
		Long: `Compute intervals for the expected loss of a posterior, and store them in the archive.

FILE has one row for each example and one column for each hypothesis: text, JSON, .npy, .npz or Parquet.
With several columns, give --prior, or --kl with --weights. For a posterior that can only be sampled, say
how the draws were made: --draws, --draw-every or --draw-means. Without a file, give --empirical, --n and --kl.
Printed ends are rounded outward.`,
		Example: `  coinbet bound errors.csv
  coinbet bound losses.csv --prior uniform --method coinbet,maurer --grid 2^3..2^8
  coinbet bound passes.npy --draw-every 250 --kl 86.6 --side upper
  coinbet bound --empirical 0.125 --n 30000 --kl 86.6`,
	}
	f, out := addRequestFlags(cmd), addOutputFlags(cmd)
	input, tuning := addInputFlags(f), addOptionFlags(cmd, methods.Options())
	cmd.Flags().Uint64Var(&f.req.Seed, "seed", 0, "the `seed` of a method's own random choices, fixed in advance")
	cmd.Args = input.checkArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sizes, err := f.sizes()
		if err != nil {
			return err
		}
		in, req, err := input.read(args)
		if err == nil && in.Losses != nil {
			err = out.readFrom(in.Losses, args...)
		}
		if err != nil {
			return err
		}
		req.Tuning = tuning.tuning()
		selected, err := methods.Select(f.methods, in, req)
		if err != nil {
			return err
		}
		tuning.warnOfUnread(selected)
		results, err := in.Grid(cmd.Context(), req, sizes, selected...)
		if err != nil {
			return err
		}
		return out.report(out.runsOf(results, f.files))
	}
	return cmd
}
