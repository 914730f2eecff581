package intervals

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/mc"
)

// inputFlags say which kind of input bound is given.
type inputFlags struct {
	*requestFlags
	empirical               float64
	n, drawCount, drawEvery int
	drawMeans               bool
}

func addInputFlags(request *requestFlags) *inputFlags {
	f, flags := &inputFlags{requestFlags: request}, request.cmd.Flags()
	flags.Float64Var(&f.empirical, "empirical", 0, "in place of a file: the posterior's exact empirical `loss`; needs --n")
	flags.IntVar(&f.n, "n", 0, "the `number` of examples, for --empirical or --draw-means")
	flags.IntVar(&f.drawCount, "draw-count", 0, "--empirical is a mean over this `number` of independent draws")
	flags.IntVar(&f.drawEvery, "draw-every", 0, "each column is a pass over the examples, "+
		"with a fresh draw every `B` rows; needs --kl")
	flags.BoolVar(&f.drawMeans, "draw-means", false,
		"the one column holds each draw's mean loss, over all rows or over its block of --draw-every; needs --n and --kl")
	return f
}

// checkArgs refuses flags that do not go together, before anything is read.
func (f *inputFlags) checkArgs(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{given("empirical") && len(args) > 0, "--empirical stands in place of a file: give one or the other"},
		{(given("empirical") || f.drawMeans) && !given("n"), "--n must give the number of examples"},
		{given("n") && !given("empirical") && !f.drawMeans,
			"--n goes with --empirical or --draw-means; for a file's first rows, use --grid"},
		{given("draw-count") && !given("empirical"), "--draw-count goes with --empirical; a file's draws are counted from it"},
		{given("draw-count") && f.drawCount < 1 || given("draw-every") && f.drawEvery < 1 || given("n") && f.n < 1,
			"--n, --draw-count and --draw-every must be at least 1"},
		{(given("draw-every") || f.drawMeans) && (given("shuffle") || given("group")),
			"--shuffle and --group would move rows between the blocks that share a draw, " +
				"so they cannot go with --draw-every or --draw-means"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	if !given("empirical") {
		return oneFile(cmd, args)
	}
	var err error
	forFiles := new(cobra.Command)
	fileflags.Add(forFiles)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		readsFile := forFiles.Flags().Lookup(flag.Name) != nil && flag.Name != "range"
		if readsFile || slices.Contains([]string{"weights", "prior", "grid", "shuffle", "draw-every", "draw-means"}, flag.Name) {
			err = fmt.Errorf("--%s needs a file, and --empirical has none", flag.Name)
		}
	})
	return err
}

// read returns the input and its request. The path is empty for three numbers.
func (f *inputFlags) read(path string) (in coinbet.Input, req coinbet.Request, err error) {
	if f.cmd.Flags().Changed("empirical") {
		if in = coinbet.Summary(f.empirical, f.n); f.drawCount > 0 {
			in = coinbet.DrawSummary(f.empirical, f.n, f.drawCount)
		}
		if in.Description.Range, err = rangeFlag(f.cmd); err != nil {
			return in, req, err
		}
		req, err = f.request(nil)
		return in, req, err
	}
	losses, err := f.readLosses(path)
	if err != nil {
		return in, req, err
	}
	switch in = losses.Input(); {
	case f.drawMeans:
		in = mc.BlockMeans(losses, f.n, f.drawEvery)
	case f.drawEvery > 0:
		in = mc.Passes(losses, f.drawEvery)
	}
	req, err = f.request(losses)
	return in, req, err
}

// rangeFlag returns the value of --range, for a command that reads no file.
func rangeFlag(cmd *cobra.Command) (coinbet.Range, error) {
	if flag := cmd.Flag("range"); flag.Changed {
		return fileflags.ParseRange(flag.Value.String())
	}
	return coinbet.Range{}, nil
}
