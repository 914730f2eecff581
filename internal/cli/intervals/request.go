package intervals

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one file of losses, or - for standard input, but got %d arguments; see %s --help",
			cmd.Name(), len(args), cmd.CommandPath())
	}
	return nil
}

const uniform = "uniform"

func addDelta(cmd *cobra.Command, delta *float64) {
	cmd.Flags().Float64Var(delta, "delta", 0.05, "the total `probability` that the interval misses")
}

// requestFlags are what bound and sequence share.
type requestFlags struct {
	cmd                        *cobra.Command
	files                      *fileflags.Flags
	req                        coinbet.Request
	weights, prior, side, grid string
	methods                    []string
	shuffle                    uint64
}

// addSampleFlags adds the flags that say nothing of a posterior.
func addSampleFlags(cmd *cobra.Command, methodHelp string) *requestFlags {
	f, flags := &requestFlags{cmd: cmd, files: fileflags.Add(cmd)}, cmd.Flags()
	addDelta(cmd, &f.req.Delta)
	flags.StringSliceVar(&f.methods, "method", nil, methodHelp)
	flags.StringVar(&f.side, "side", string(coinbet.Both), "the `ends` wanted: both, upper or lower")
	flags.Uint64Var(&f.shuffle, "shuffle", 0, "put the rows in the random order of this `seed`")
	return f
}

func addRequestFlags(cmd *cobra.Command) *requestFlags {
	f := addSampleFlags(cmd, "`names` from coinbet methods, or all that apply (default: by the input; coinbet for a table)")
	flags := cmd.Flags()
	flags.StringVar(&f.weights, "weights", "", "the posterior: a `file` of m numbers, or uniform (default: equal weights)")
	flags.StringVar(&f.prior, "prior", "", "the prior that KL is computed from: a `file`, or uniform")
	flags.Float64Var(&f.req.Posterior.KL, "kl", 0, "the posterior's KL from its prior, in `nats`, taken on trust")
	flags.BoolVar(&f.req.Posterior.Draws, "draws", false, "the columns are independent draws from the posterior; needs --kl")
	flags.StringVar(&f.grid, "grid", "", "report on the first n rows, for `sizes` such as 100,1000 or 2^1..2^15")
	return f
}

// sizes returns nil without --grid.
func (f *requestFlags) sizes() ([]int, error) {
	if !f.cmd.Flags().Changed("grid") {
		return nil, nil
	}
	sizes, err := grid.Parse(f.grid)
	if err != nil {
		return nil, fmt.Errorf("--grid: %w", err)
	}
	return sizes, nil
}

// shuffleSeed returns nil without --shuffle.
func (f *requestFlags) shuffleSeed() *uint64 {
	if !f.cmd.Flags().Changed("shuffle") {
		return nil
	}
	return &f.shuffle
}

func (f *requestFlags) readLosses(path string) (*coinbet.Losses, error) {
	if f.shuffleSeed() == nil {
		return f.files.Read(f.cmd, path)
	}
	losses, err := f.files.ReadInMemory(f.cmd, path)
	if err != nil {
		return nil, err
	}
	return losses.Shuffled(f.shuffle)
}

// request reads the posterior and the prior of the given hypotheses. The library checks the rest.
func (f *requestFlags) request(of lossfile.Hypotheses) (req coinbet.Request, err error) {
	req, given := f.req, f.cmd.Flags().Changed
	req.Side, req.Posterior.Asserted = coinbet.Side(f.side), given("kl")
	if given("weights") {
		if req.Posterior.Weights, err = readDistribution(f.cmd, f.files.Posterior, f.weights, of, of.M()); err != nil {
			return req, fmt.Errorf("--weights: %w", err)
		}
	}
	if given("prior") {
		req.Posterior.Prior, err = readPrior(f.cmd, f.files, f.prior, of)
	}
	return req, err
}

// readPrior returns a distribution over all the file's columns, picked or not.
func readPrior(cmd *cobra.Command, files *fileflags.Flags, path string, of lossfile.Hypotheses) ([]float64, error) {
	prior, err := readDistribution(cmd, files.Prior, path, of, max(of.M(), of.Description().Pool))
	if err != nil {
		return nil, fmt.Errorf("--prior: %w", err)
	}
	return prior, nil
}

type weightsReader func(cmd *cobra.Command, path string, of lossfile.Hypotheses) ([]float64, error)

func readDistribution(cmd *cobra.Command, read weightsReader, path string, of lossfile.Hypotheses,
	count int) ([]float64, error) {
	switch path {
	case "":
		return nil, errors.New("give a file, or the word " + uniform)
	case uniform:
		return coinbet.Uniform(count), nil
	}
	return read(cmd, path, of)
}
