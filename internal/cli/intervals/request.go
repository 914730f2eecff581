package intervals

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one file of losses, or - for standard input, but got %d arguments; see %s --help",
			cmd.Name(), len(args), cmd.CommandPath())
	}
	return nil
}

// oneModel takes a file, or several that are read as one.
func oneModel(cmd *cobra.Command, args []string) error {
	return oneFile(cmd, args[:min(1, len(args))])
}

// fixedModels checks the arguments of a question about several models, which has no posterior.
func fixedModels(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s takes a file with a column for each model, or a file for each; see %s --help",
			cmd.Name(), cmd.CommandPath())
	}
	if cmd.Flags().Changed("weights") && !cmd.Flags().Changed("by") {
		return notice.Refuse("weights-need-groups", "%s weighs the groups of %s; the models themselves are fixed",
			notice.Option{Flag: "weights"}, notice.Option{Flag: "by"})
	}
	return nil
}

const uniform = "uniform"

func addDelta(cmd *cobra.Command, delta *float64) {
	cmd.Flags().Float64Var(delta, "delta", 0.05, "the total `probability` that the interval misses")
}

// directionFlags say which way is better.
type directionFlags struct{ higher, lower bool }

func addDirectionFlags(cmd *cobra.Command) *directionFlags {
	f := new(directionFlags)
	cmd.Flags().BoolVar(&f.higher, "higher-is-better", false, "the numbers are scores, such as accuracies")
	cmd.Flags().BoolVar(&f.lower, "lower-is-better", false, "the numbers are losses, whatever their names say")
	return f
}

func (f *directionFlags) apply(d coinbet.Description) coinbet.Description {
	d.HigherIsBetter, d.LowerIsBetter = f.higher, f.lower
	return d
}

// requestFlags are what the commands that read losses share.
type requestFlags struct {
	cmd                  *cobra.Command
	files                *fileflags.Flags
	direction            *directionFlags
	req                  coinbet.Request
	weights, prior, grid string
	methods              []string
	shuffle              uint64
}

// addTableFlags adds the flags that every question about a table has.
func addTableFlags(cmd *cobra.Command) *requestFlags {
	f, flags := &requestFlags{cmd: cmd, files: fileflags.Add(cmd), direction: addDirectionFlags(cmd)}, cmd.Flags()
	addDelta(cmd, &f.req.Delta)
	flags.StringVar((*string)(&f.req.Side), "side", string(coinbet.Both), "the `ends` wanted: both, upper or lower")
	flags.BoolVar(&f.req.KnownRange, "known-range", false, "--range was fixed in advance, although a loss lies on its end")
	return f
}

// addSampleFlags adds those for the method and the rows' order.
func addSampleFlags(cmd *cobra.Command, methodHelp string) *requestFlags {
	f, flags := addTableFlags(cmd), cmd.Flags()
	flags.StringSliceVar(&f.methods, "method", nil, methodHelp)
	flags.Uint64Var(&f.shuffle, "shuffle", 0, "put the rows in the random order of this `seed` (default 0 where order matters)")
	flags.BoolVar(&f.req.InOrder, "in-order", false, "take the rows in the file's order, as for a log that grows")
	cmd.MarkFlagsMutuallyExclusive("shuffle", "in-order")
	return f
}

func addRequestFlags(cmd *cobra.Command) *requestFlags {
	f := addSampleFlags(cmd, "`names` from coinbet methods, or all that apply (default: by the input; coinbet for a table)")
	f.addPosteriorFlags()
	cmd.Flags().BoolVar(&f.req.Posterior.Draws, "draws", false, "the columns are independent draws from the posterior; needs --kl")
	cmd.Flags().StringVar(&f.grid, "grid", "", "report on the first n rows of a random order, for `sizes` such as 100,1000 or 2^1..2^15")
	return f
}

func (f *requestFlags) addPosteriorFlags() {
	flags := f.cmd.Flags()
	flags.StringVar(&f.weights, "weights", "", "the posterior: a `file` of m numbers, or uniform (the default with --prior)")
	flags.StringVar(&f.prior, "prior", "", "the prior that KL is computed from: a `file`, or uniform")
	flags.Float64Var(&f.req.Posterior.KL, "kl", 0, "the posterior's KL from its prior, in `nats`, taken on trust")
}

// sizes returns nil without --grid.
func (f *requestFlags) sizes() ([]int, error) {
	if !f.cmd.Flags().Changed("grid") {
		return nil, nil
	}
	sizes, err := grid.Parse(f.grid)
	if err != nil {
		return nil, badOption("grid", err)
	}
	return sizes, nil
}

// readTable reads files and folders as one table.
func (f *requestFlags) readTable(paths []string) (*coinbet.Losses, error) {
	f.files.Joins = true
	return f.readModels(paths, false)
}

// readModels reads one file, or a file for each model. With shuffle, or --shuffle, the rows are put in a random order.
func (f *requestFlags) readModels(paths []string, shuffle bool) (*coinbet.Losses, error) {
	read := f.files.Read
	if shuffle = shuffle || f.cmd.Flags().Changed("shuffle"); shuffle {
		read = f.files.ReadInMemory
	}
	losses, err := read(f.cmd, paths...)
	if err == nil {
		losses, err = losses.Described(f.direction.apply(losses.Description()))
	}
	if err != nil || !shuffle {
		return losses, err
	}
	return losses.Shuffled(f.shuffle)
}

// request reads the posterior and the prior of the given hypotheses. The library checks the rest.
func (f *requestFlags) request(of fileflags.Hypotheses) (req coinbet.Request, err error) {
	req, given := f.req, f.cmd.Flags().Changed
	req.Posterior.Asserted = given("kl")
	if given("weights") {
		if req.Posterior.Weights, err = readDistribution(f.cmd, f.files.Posterior, f.weights, of, of.M()); err != nil {
			return req, badOption("weights", err)
		}
	}
	if given("prior") {
		req.Posterior.Prior, err = readPrior(f.cmd, f.files, f.prior, of)
	}
	return req, err
}

// readPrior returns a distribution over all the file's columns, picked or not.
func readPrior(cmd *cobra.Command, files *fileflags.Flags, path string, of fileflags.Hypotheses) ([]float64, error) {
	prior, err := readDistribution(cmd, files.Prior, path, of, max(of.M(), of.Description().Pool))
	if err != nil {
		return nil, badOption("prior", err)
	}
	return prior, nil
}

type weightsReader func(cmd *cobra.Command, path string, of fileflags.Hypotheses) ([]float64, error)

func readDistribution(cmd *cobra.Command, read weightsReader, path string, of fileflags.Hypotheses,
	count int) ([]float64, error) {
	switch path {
	case "":
		return nil, errors.New("give a file, or the word " + uniform)
	case uniform:
		return coinbet.Uniform(count), nil
	}
	return read(cmd, path, of)
}

// badOption names the option whose value could not be read. A refusal keeps its own code.
func badOption(flag string, err error) error {
	return fmt.Errorf("%[2]w: %[1]w", err, notice.Refuse("bad-"+flag, "%s", notice.Option{Flag: flag}))
}
