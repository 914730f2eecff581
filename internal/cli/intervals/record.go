package intervals

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// RecordCommand returns coinbet runs record.
func RecordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record",
		Short: "Store a figure that was computed elsewhere",
		Long: `Store a figure that was computed elsewhere, such as a rival's published bound, with its source.

Tables mark it, and runs verify lists it as not checkable. Give it the experiment and the parameters of its row.`,
		Example: `  coinbet runs record --method pbb --upper 0.1367 --delta 0.035 --source "Table 1 of their paper" --param dataset=mnist`,
		Args:    cobra.NoArgs,
	}
	var record coinbet.Record
	out, flags := addOutputFlags(cmd), cmd.Flags()
	flags.StringVar(&record.Method, "method", "", "the method's `name` in tables")
	flags.StringVar(&record.Source, "source", "", "where the figure stands, in `words`")
	flags.IntVar(&record.N, "n", 0, "its `number` of examples, if stated")
	flags.String("range", "", "the `low,high` of the losses (default 0,1)")
	flags.Float64Var(&record.Delta, "delta", 0, "the `probability` of a miss that its source states")
	addDirectionFlags(cmd, &record.Description.HigherIsBetter, &record.Description.LowerIsBetter)
	addOptionalNumber(cmd, &record.Lower, "lower", "its lower `end`")
	addOptionalNumber(cmd, &record.Upper, "upper", "its upper `end`")
	addOptionalNumber(cmd, &record.Empirical, "empirical", "its empirical `loss`, if stated")
	addOptionalNumber(cmd, &record.KL, "kl", "its KL in `nats`, if stated")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if record.Method == "" || record.Source == "" || record.Lower == nil && record.Upper == nil || !flags.Changed("delta") {
			return notice.Refuse("record-incomplete", "a record needs %s, %s, the %s that its source states, and %s or %s",
				notice.Option{Flag: "method"}, notice.Option{Flag: "source"}, notice.Option{Flag: "delta"},
				notice.Option{Flag: "upper"}, notice.Option{Flag: "lower"})
		}
		if record.Description.Range, err = rangeFlag(cmd); err != nil {
			return err
		}
		r, err := coinbet.Recorded(record)
		if err != nil {
			return err
		}
		return out.report(r)
	}
	return cmd
}
