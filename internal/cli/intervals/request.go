package intervals

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/format/grid"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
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

const questionMethodHelp = "one `name` from coinbet methods (default gaffke)"

func addDirectionFlags(cmd *cobra.Command, higher, lower *bool) {
	cmd.Flags().BoolVar(higher, "higher-is-better", false, "the numbers are scores, such as accuracies")
	cmd.Flags().BoolVar(lower, "lower-is-better", false, "the numbers are losses, whatever their names say")
}

// requestFlags are what the commands that read losses share.
type requestFlags struct {
	*output
	req           coinbet.Request
	higher, lower bool
	methods       []string
	shuffle       uint64
}

// addTableFlags adds the flags that every question about a table has.
func addTableFlags(out *output) *requestFlags {
	f, flags := &requestFlags{output: out}, out.cmd.Flags()
	f.files = fileflags.Add(f.cmd)
	addDirectionFlags(f.cmd, &f.higher, &f.lower)
	flags.Float64Var(&f.req.Delta, "delta", 0.05, "the total `probability` that the interval misses")
	flags.StringVar((*string)(&f.req.Side), "side", string(coinbet.Both), "the `ends` wanted: both, upper or lower")
	flags.BoolVar(&f.req.KnownRange, "known-range", false, "--range was fixed in advance, although a loss lies on its end")
	return f
}

// addSampleFlags adds those for the method and the rows' order.
func addSampleFlags(cmd *cobra.Command, methodHelp string) *requestFlags {
	f, flags := addTableFlags(addOutputFlags(cmd)), cmd.Flags()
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
	cmd.Flags().String("grid", "", "report on the first n rows of a random order, for `sizes` such as 100,1000 or 2^1..2^15")
	return f
}

func (f *requestFlags) addPosteriorFlags() {
	flags := f.cmd.Flags()
	flags.String("weights", "", "the posterior: a `file` of m numbers, or uniform (the default with --prior)")
	flags.String("prior", "", "the prior that KL is computed from: a `file`, or uniform")
	flags.Float64Var(&f.req.Posterior.KL, "kl", 0, "the posterior's KL from its prior, in `nats`, taken on trust")
}

func (f *requestFlags) given(flag string) bool { return f.cmd.Flags().Changed(flag) }

// sizes returns nil without --grid.
func (f *requestFlags) sizes() ([]int, error) {
	if !f.given("grid") {
		return nil, nil
	}
	sizes, err := grid.Parse(f.cmd.Flag("grid").Value.String())
	return sizes, badOption("grid", err)
}

// oneMethod returns the method that --method names, or else the given one.
func (f *requestFlags) oneMethod(otherwise coinbet.Method) (coinbet.Method, error) {
	switch {
	case len(f.methods) == 0:
		return otherwise, nil
	case len(f.methods) > 1 || strings.EqualFold(f.methods[0], "all"):
		return otherwise, notice.Refuse("one-method", "this question takes one method, chosen in advance: "+
			"the best of several answers errs more often than δ")
	}
	return methods.Lookup(f.methods[0])
}

// answer asks a question of an input, by gaffke unless --method says otherwise.
func (f *requestFlags) answer(q coinbet.Question, in coinbet.Input) (coinbet.Result, error) {
	method, err := f.oneMethod(classic.Gaffke)
	if err != nil {
		return coinbet.Result{}, err
	}
	return method.Answering(q).BoundInput(f.cmd.Context(), in, f.req)
}

// directed returns a description with the direction that the flags state.
func (f *requestFlags) directed(d coinbet.Description) coinbet.Description {
	d.HigherIsBetter, d.LowerIsBetter = f.higher, f.lower
	return d
}

// readTable reads files as one table. With shuffle, or --shuffle, the rows are put in a random order.
func (f *requestFlags) readTable(paths []string, shuffle bool) (*coinbet.Losses, error) {
	shuffle = shuffle || f.given("shuffle")
	f.files.Options.InMemory = shuffle
	losses, err := f.files.Read(f.cmd, paths...)
	if err == nil {
		losses, err = losses.Described(f.directed(losses.Description()))
	}
	if err == nil && shuffle {
		losses, err = losses.Shuffled(f.shuffle)
	}
	if err == nil {
		losses, err = f.weighted(losses)
	}
	if err != nil {
		return nil, err
	}
	return losses, f.readFrom(losses, paths)
}

// badOption names the option whose value could not be read. A refusal keeps its own code.
func badOption(flag string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%[2]w: %[1]w", err, notice.Refuse("bad-"+flag, "%s", notice.Option{Flag: flag}))
}
