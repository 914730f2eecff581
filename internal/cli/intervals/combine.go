package intervals

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func combineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "combine ID[/MEMBER][:FACTOR]...",
		Short: "Add stored intervals, at the sum of their δ",
		Long: `Compute the interval for a weighted sum of stored runs' targets, and store it as a run of its own.

It holds at the sum of the runs' δ, with the weakest of their guarantees, if the factors and the δ were fixed before
the data were seen. A factor is 1 if left out, and may be negative. The first characters of an id are enough.
ID/2 is the second interval of a family, such as a comparison. It counts at the whole family's δ.`,
		Example: `  coinbet combine 3f9a:0.5 77c1 --target "loss of the last posterior"
  coinbet combine 3f9a 77c1:-1`,
	}
	out := addOutputFlags(cmd)
	words := cmd.Flags().String("target", "", "the `words` that name the sum in tables (default: weighted sum, "+
		"with the factors)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("combine needs the ids of stored runs: coinbet runs list shows them")
		}
		archive, err := store.OpenReadOnly(shell.Database(cmd))
		if err != nil {
			return err
		}
		terms, err := readTerms(archive, args)
		if err = errors.Join(err, archive.Close()); err != nil {
			return err
		}
		sum, err := coinbet.Combine(*words, terms...)
		if err != nil {
			return err
		}
		return out.report(sum)
	}
	return cmd
}

func readTerms(archive *store.Store, args []string) ([]coinbet.Term, error) {
	terms := make([]coinbet.Term, len(args))
	for i, arg := range args {
		prefix, text, scaled := strings.Cut(arg, ":")
		factor, err := strconv.ParseFloat(text, 64)
		if !scaled {
			factor = 1
		} else if err != nil {
			return nil, fmt.Errorf("the factor in %q is no number: write one such as %s:0.5", arg, prefix)
		}
		prefix, text, picked := strings.Cut(prefix, "/")
		member, err := strconv.Atoi(text)
		if picked && (err != nil || member < 1) {
			return nil, fmt.Errorf("the member in %q is no position from 1: write one such as %s/2", arg, prefix)
		}
		run, err := archive.Get(prefix)
		if err != nil {
			return nil, err
		}
		run.Losses = nil // only its figures are needed
		terms[i] = coinbet.Term{ID: run.ID, Member: member, Factor: factor, Result: run.Result}
	}
	return terms, nil
}
