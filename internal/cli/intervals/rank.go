package intervals

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/leaderboard"
)

func rankCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rank FILE [FILE...]",
		Short: "Give each model its interval and its range of ranks",
		Long: `Make a leaderboard: each model's interval, and the best and the worst rank that it can have, best first.
All of them hold together at δ.

Give a file with a column for each model, a long one with --model, or a file for each model.
With --by, the models are ranked by their mean over the groups.`,
		Example: `  coinbet rank errors.csv
  coinbet rank results.csv --model model --loss correct --higher-is-better --by task
  coinbet rank logs/*.jsonl --loss acc --higher-is-better --group doc_id`,
		Args: fixedModels,
	}
	f := addSampleFlags(cmd, questionMethodHelp)
	f.files.Compares = true
	settings := addOptionFlags(cmd, leaderboard.Ranks.Settings)
	cmd.Flags().String("weights", "", groupWeightsHelp)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		losses, err := f.readTable(paths, false)
		if err != nil {
			return err
		}
		f.req.Settings = settings.given()
		r, err := f.answer(leaderboard.Ranks, losses.Input())
		if err != nil {
			return err
		}
		named := func(_ int, line *record) { line.family["name"] = line.family["model"] }
		return f.reportAs(coinbet.Results{r}.Text(), named, r)
	}
	return cmd
}
