package intervals

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/internal/format/overwrite"
	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/methods"
)

func optimizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "optimize FILE...",
		Short: "Find the posterior with the lowest upper end",
		Long: `Find the posterior over FILE's columns whose upper end is lowest, and store its interval.
With --higher-is-better it is the one whose lower end is highest.

The bound holds for all posteriors at once, so fitting one to these losses costs only its KL from the prior.
The method mixture usually gets lower than coinbet, and lower still with --side upper, which spends all of δ on
that end. Choose the method and the side before you look.

The weights are rounded so that every processor finds the same ones.`,
		Example: `  coinbet optimize losses.csv --prior uniform --out weights.txt
  coinbet bound losses.csv --prior uniform --weights weights.txt --method all
  coinbet optimize losses.csv --method mixture --side upper`,
		Args: oneModel,
	}
	var weightsPath, methodName string
	f := addTableFlags(addOutputFlags(cmd))
	f.files.Joins = true
	cmd.Flags().StringVar(&methodName, "method", coinbet.CoinBetting.Name, "the method's `name`: coinbet or mixture")
	prior := cmd.Flags().String("prior", uniform, "the prior over all the file's columns: a `file`, or uniform")
	cmd.Flags().StringVar(&weightsPath, "out", "", "write the weights to this `file`, for bound --weights")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if weightsPath != "" {
			target := overwrite.Target{
				Path: weightsPath, Force: f.template.Force, Ours: holdsWeights,
				Sources: append([]string{*prior, shell.Database(cmd)}, args...),
			}
			if err := target.Check(); err != nil {
				return err
			}
		}
		method, err := methods.Lookup(methodName)
		if err != nil {
			return err
		}
		losses, err := f.readTable(args, false)
		if err == nil {
			f.req.Posterior.Prior, err = f.distribution("prior", losses.Input())
		}
		if err != nil {
			return err
		}
		r, err := method.OptimizeInput(cmd.Context(), losses.Input(), f.req)
		if err != nil {
			return err
		}
		withWeights := func(_ int, line *record) { line.Names, line.Weights = r.Description.Names, r.Weights() }
		err = f.reportAs(coinbet.Results{r}.Text()+"\n\n"+posteriorTable(r), withWeights, r)
		if weightsPath != "" {
			err = errors.Join(err, writeWeights(weightsPath, r.Request.Posterior.Weights))
		}
		return err
	}
	return cmd
}

// writeWeights writes one weight to a line, at full precision, or a NumPy array if the path ends in .npy.
func writeWeights(path string, weights []float64) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".npy") {
			return errors.Join(npy.WriteHeader(w, len(weights)), binary.Write(w, binary.LittleEndian, weights))
		}
		for _, weight := range weights {
			if _, err := fmt.Fprintln(w, weight); err != nil {
				return err
			}
		}
		return nil
	})
}

// holdsWeights reports whether a file is what --out writes: one column with no header, which sums to 1.
func holdsWeights(path string) bool {
	table, err := lossfile.ReadWith(path, lossfile.Options{Header: lossfile.Absent, Warn: func(coinbet.Notice) {}})
	return err == nil && table.M() == 1 && math.Abs(table.Means()[0]*float64(table.N())-1) < 1e-9 &&
		(table.N() == 1 || !table.Binary())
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
	table := texttable.Table{Header: []string{"hypothesis", "weight", "empirical"}}
	for _, j := range order[:min(r.M, shownWeights)] {
		name := "column " + strconv.Itoa(j+1)
		if d.Names != nil {
			name = d.Names[j]
		} else if d.Picked != nil {
			name = "column " + strconv.Itoa(d.Picked[j]+1)
		}
		table.Add(name, fmt.Sprintf("%.6g", weights[j]), fmt.Sprintf("%.6g", d.Range.Loss(means[j])))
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
