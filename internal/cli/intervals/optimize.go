package intervals

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/methods"
)

func optimizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "optimize FILE",
		Short: "Find the posterior with the lowest upper end",
		Long: `Find the posterior over FILE's columns whose upper end is lowest, and store its interval.

The bound holds for all posteriors at once, so fitting one to these losses costs only its KL from the prior.
The method mixture usually gets lower than coinbet, and lower still with --side upper, which spends all of δ on
that end. Choose the method and the side before you look.

The weights are rounded so that every processor finds the same ones.`,
		Example: `  coinbet optimize losses.csv --prior uniform --out weights.txt
  coinbet bound losses.csv --prior uniform --weights weights.txt --method all
  coinbet optimize losses.csv --method mixture --side upper`,
		Args: oneFile,
	}
	var (
		delta                  float64
		priorPath, weightsPath string
		methodName, side       string
	)
	files, out := fileflags.Add(cmd), addOutputFlags(cmd)
	addDelta(cmd, &delta)
	cmd.Flags().StringVar(&methodName, "method", coinbet.CoinBetting.Name, "the method's `name`: coinbet or mixture")
	cmd.Flags().StringVar(&side, "side", string(coinbet.Both), "the `ends` wanted: both or upper")
	cmd.Flags().StringVar(&priorPath, "prior", uniform, "the prior over all the file's columns: a `file`, or uniform")
	cmd.Flags().StringVar(&weightsPath, "out", "", "write the weights to this `file`, for bound --weights")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseOverwriting(weightsPath, args[0], priorPath, shell.Database(cmd)); err != nil {
			return err
		}
		method, err := methods.Lookup(methodName)
		if err != nil {
			return err
		}
		losses, err := files.Read(cmd, args[0])
		if err != nil {
			return err
		}
		prior, err := readPrior(cmd, files, priorPath, losses)
		if err != nil {
			return err
		}
		r, err := method.Optimize(cmd.Context(), losses, prior, delta, coinbet.Side(side))
		if err != nil {
			return err
		}
		runs := out.runsOf(coinbet.Results{r}, args[0], files)
		if out.json {
			err = out.printJSON(runs, true)
		} else {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n\n%s\n", coinbet.Results{r}.Text(), posteriorTable(r))
		}
		if weightsPath != "" {
			err = errors.Join(err, lossfile.WriteWeights(weightsPath, r.Request.Posterior.Weights))
		}
		return errors.Join(err, out.save(runs))
	}
	return cmd
}

func refuseOverwriting(path string, inputs ...string) error {
	target, err := os.Stat(path)
	for _, input := range inputs {
		if source, inputErr := os.Stat(input); err == nil && inputErr == nil && os.SameFile(target, source) {
			return fmt.Errorf("--out would overwrite %s, which this command reads; name another file", input)
		}
	}
	return nil
}

const shownWeights = 20

// posteriorTable lists the heaviest hypotheses.
func posteriorTable(r coinbet.Result) string {
	weights, means, d := r.Weights(), r.Losses.Means(), r.Description
	order := make([]int, r.M)
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	low, high := d.Range.Ends()
	table := texttable.Table{Header: []string{"hypothesis", "weight", "empirical"}}
	for _, j := range order[:min(r.M, shownWeights)] {
		name := "column " + strconv.Itoa(j+1)
		if d.Names != nil {
			name = d.Names[j]
		} else if d.Picked != nil {
			name = "column " + strconv.Itoa(d.Picked[j]+1)
		}
		table.Add(name, fmt.Sprintf("%.6g", weights[j]), fmt.Sprintf("%.6g", low+means[j]*(high-low)))
	}
	if r.M > shownWeights {
		rest := 0.0
		for _, j := range order[shownWeights:] {
			rest += weights[j]
		}
		table.Add(fmt.Sprint("the other ", r.M-shownWeights), fmt.Sprintf("%.6g", rest), "")
	}
	return table.String()
}
