package intervals

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

func boundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bound FILE",
		Short: "Compute intervals for a table of losses",
		Long: `Compute intervals for the expected loss of a posterior, and store them in the archive.

FILE has one row for each example and one column for each hypothesis: text, .npy, .npz or Parquet.
With several columns, give --prior or --kl. Printed ends are rounded outward.`,
		Example: `  coinbet bound errors.csv
  coinbet bound losses.csv --prior uniform --method coinbet,maurer --grid 2^3..2^8
  coinbet bound draws.npy --draws --kl 86.6 --side upper`,
		Args: oneFile,
	}
	f, out := addRequestFlags(cmd), addOutputFlags(cmd)
	flags, tuning := cmd.Flags(), &f.req.Tuning
	flags.Uint64Var(&f.req.Seed, "seed", 0, "the `seed` of a method's own random choices, fixed in advance")
	flags.Float64Var(&tuning.MonteCarloShare, "mc-share", 0, "the `share` of δ that dual-mc and nested-kl spend on the draws (default 0.1)")
	flags.IntVar(&tuning.Pilot, "pilot", 0, "the `number` of draws on which dual-mc chooses η (default: a sixteenth, at most 256)")
	flags.IntVar(&tuning.Blocks, "blocks", 0, "the `number` of blocks of Algorithm 1 (default: from δ)")
	flags.IntVar(&tuning.Resamples, "resamples", 0, "the `number` of bootstrap resamples (default 9999)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		results, err := f.bound(args[0])
		if err != nil {
			return err
		}
		out.template.Shuffle = f.shuffleSeed()
		runs := out.runsOf(results, args[0], f.files.Warnings)
		if out.json {
			err = out.printJSON(runs, false)
		} else {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), results.Text())
		}
		return errors.Join(err, out.save(runs))
	}
	return cmd
}

func (f *requestFlags) bound(path string) (coinbet.Results, error) {
	sizes, err := f.sizes()
	if err != nil {
		return nil, err
	}
	losses, err := f.readLosses(path)
	if err != nil {
		return nil, err
	}
	req, err := f.request(losses)
	if err != nil {
		return nil, err
	}
	selected, err := methods.Select(f.methods, losses, req)
	if err != nil {
		return nil, err
	}
	return coinbet.Grid(losses, req, sizes, selected...)
}
