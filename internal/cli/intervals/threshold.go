package intervals

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/threshold"
)

type thresholdFlags struct {
	*requestFlags
	score, truth, risk string
}

func thresholdCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "threshold FILE --at-most A",
		Short: "Choose the boldest threshold whose risk is at most a limit",
		Long: `Choose the boldest candidate whose risk is at most A, with probability 1 − δ.

FILE has a column of losses for each candidate, in an order fixed in advance: the safest first. Or it has a score
and a 0/1 truth for each example, which is flagged when its score is at least the threshold. The risk is then

  false-negative   the share of the positives that are not flagged
  false-positive   the share of the negatives that are flagged
  false-discovery  the share of negatives among the flagged

The exit status is 3 if no candidate can be certified.`,
		Example: `  coinbet threshold scores.csv --score p --truth label --risk false-negative --at-most 0.05
  coinbet threshold losses.csv --at-most 0.1 --figure risk.svg`,
		Args: oneFile,
	}
	f := &thresholdFlags{requestFlags: addTableFlags(addOutputFlags(cmd))}
	settings, flags := addOptionFlags(cmd, threshold.Question.Settings), cmd.Flags()
	f.addFigureFlag("the risk")
	flags.StringSliceVar(&f.methods, "method", nil, questionMethodHelp)
	flags.StringVar(&f.score, "score", "", "the `name` of the column of scores; --range is theirs")
	flags.StringVar(&f.truth, "truth", "", "the `name` of the column that is 1 for a positive, and 0 for a negative")
	flags.StringVar(&f.risk, "risk", "", "the `name` of the risk: false-negative, false-positive or false-discovery")
	cmd.MarkFlagsRequiredTogether("score", "truth", "risk")
	cmd.MarkFlagsMutuallyExclusive("score", "loss")
	cmd.MarkFlagsMutuallyExclusive("score", "columns")
	cmd.MarkFlagsMutuallyExclusive("score", "lower-is-better")
	_ = flags.MarkHidden("side") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.req.Settings = settings.given(); f.req.Settings["at_most"] == "" || f.req.Side == coinbet.Lower {
			return notice.Refuse("bad-limit", "give the upper limit on the risk with %s", notice.Option{Flag: "at-most"})
		}
		if err := f.checkFigure(args); err != nil {
			return err
		}
		in, err := f.read(args)
		if err != nil {
			return err
		}
		r, err := f.answer(threshold.Question, in)
		if err != nil {
			return err
		}
		err = f.reportAs(strings.TrimSpace(coinbet.Results{r}.Text()+"\n"+f.inWords(r)), func(_ int, line *record) {
			if f.score != "" {
				line.add(coinbet.Facts{"choice": r.Conclusions["choice"]}, asNumberOrText)
			}
		}, r)
		if err = cmp.Or(err, f.draw(func() (coinbet.Curve, error) { return threshold.Curve(r) })); err == nil && r.Members == nil {
			return shell.ErrNotPassed
		}
		return err
	}
	return cmd
}

func (f *thresholdFlags) read(paths []string) (coinbet.Input, error) {
	if f.score == "" {
		losses, err := f.readTable(paths, false)
		return losses.Input(), err
	}
	columns, err := f.files.ReadColumns(f.cmd, paths[0], f.score, f.truth)
	if err != nil {
		return coinbet.Input{}, err
	}
	in, err := threshold.Scores(columns[0], columns[1], f.risk)
	if err != nil {
		return in, err
	}
	in.Description.Reading = coinbet.Facts{"score": f.score, "truth": f.truth}
	maps.Copy(in.Description.Reading, columns[0].Description().Reading)
	delete(in.Description.Reading, "loss")
	return in, f.readFrom(in.Losses, paths)
}

// inWords gives the choice, its guarantee and its costs.
func (f *thresholdFlags) inWords(r coinbet.Result) string {
	limit, choice := r.Request.Settings["at_most"], r.Conclusions["choice"]
	switch {
	case r.Members == nil:
		return fmt.Sprintf("No candidate can be certified to have a risk of at most %s.", limit)
	case f.score == "":
		return fmt.Sprintf("Choose %s. With probability 1 − δ, its expected loss on new examples is at most %s.", choice, limit)
	}
	shares := map[string]string{
		threshold.FalseNegative: "of the positives are not flagged", threshold.FalsePositive: "of the negatives are flagged",
		threshold.FalseDiscovery: "of the flagged are negatives",
	}
	costs := r.Members[0].Conclusions
	seen := []string{costs["flagged"] + " of all examples are flagged"}
	for _, other := range []string{threshold.FalseNegative, threshold.FalsePositive} {
		if share := costs[strings.ReplaceAll(other, "-", "_")]; share != "" {
			seen = append(seen, share+" "+shares[other])
		}
	}
	return fmt.Sprintf("Flag an example when %s ≥ %s. With probability 1 − δ, on new examples at most %s %s.\n"+
		"In this sample, %s.", f.score, choice, limit, shares[f.risk], strings.Join(seen, ", and "))
}
